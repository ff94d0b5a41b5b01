"""Checks of pauca.Sharded, for mpirun. Each rank also holds the whole X, to compare with."""

import json
import os
import pickle
import signal
import sys
import time
import warnings
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit, TimeSeriesSplit

sys.path.append(str(Path(__file__).parents[1] / "python"))
from certificate import assert_path_solved, assert_solved, problem_of

if MPI.COMM_WORLD.size == 3 and MPI.COMM_WORLD.rank == 1:  # as on an older machine
    os.environ["PAUCA_KERNELS"] = "portable"

import pauca

TESTS = Path(__file__).parents[1]
COMM = MPI.COMM_WORLD
RANK, COUNT = COMM.rank, COMM.size
LAST = COUNT - 1
ROWS, COLUMNS = 0, 1


def problem(rows=60, cols=40, seed=0):
    """X holds small whole numbers, which every type stores exactly, and is half zeros."""
    rng = np.random.default_rng(seed)
    X = rng.integers(1, 100, (rows, cols)) * (rng.random((rows, cols)) < 0.5).astype(float)
    return X, 50 + X[:, :: cols // 5][:, :5] @ [2, -1, 1.5, -2, 1] + 20 * rng.normal(size=rows)


def own_range(length, empty=None):
    """Unequal shares, and none for the rank `empty`."""
    shares = np.cumsum([0, *(0 if rank == empty else rank + 1 for rank in range(COUNT))])
    return slice(*(length * shares // shares[-1])[RANK : RANK + 2])


def shard(X, axis, empty=None, is_sparse=False):
    """The Sharded X, in a different storage on each rank, and the rows of y that go with it."""
    own = own_range(X.shape[axis], empty)
    part = (X[:, own] if axis else X[own]).astype((float, np.float32, np.uint8, int)[RANK])
    forms = (sparse.csr_array, sparse.csc_matrix, sparse.coo_array) if is_sparse else ()
    forms = forms or (np.ascontiguousarray, np.asfortranarray)
    return pauca.Sharded(forms[RANK % len(forms)](part), COMM, axis), slice(None) if axis else own


def assert_alike_everywhere(*values):
    assert len(set(COMM.allgather(pickle.dumps(values)))) == 1, values


def assert_same_model(model, whole):
    assert_allclose(model.coef_, whole.coef_, rtol=0, atol=1e-6 * abs(whole.coef_).max())
    assert_allclose(model.intercept_, whole.intercept_, rtol=1e-6)
    assert model.n_features_in_ == whole.n_features_in_
    assert_alike_everywhere(model.coef_, model.intercept_, model.dual_gap_, model.n_iter_)


@contextmanager
def raises_everywhere(kind, words):
    error = None
    try:
        yield
    except BaseException as raised:
        error = raised
    assert isinstance(error, kind), repr(error)
    assert words in str(error), repr(error)
    assert_alike_everywhere(type(error), str(error))


def every_sharding():
    for k, (axis, is_sparse) in enumerate(product((ROWS, COLUMNS), (False, True))):
        yield axis, None, is_sparse
        yield axis, k % COUNT, is_sparse


def check_estimators_give_the_one_process_model():
    for (X, y), how in product((problem(), problem(40, 1200)), every_sharding()):
        rng = np.random.default_rng(1)
        factors = rng.choice([0.5, 1, 2, np.inf], X.shape[1])
        factors[-1] = 0
        weights = rng.random(len(y)) * (rng.random(len(y)) < 0.8)
        sharded, rows = shard(X, *how)
        for model, weighted in (
            (pauca.Lasso(50, n_jobs=1 + RANK % 2), False),
            (pauca.ElasticNet(3, standardize=True, penalty_factor=factors, tol=1e-13), True),
            (pauca.Lasso(500, positive=True, fit_intercept=False, tol=1e-13), True),
        ):
            whole = clone(model).fit(X, y, weights if weighted else None)
            model.fit(sharded, y[rows], weights[rows] if weighted else None)
            assert_same_model(model, whole)
            if RANK == LAST:
                assert_solved(model, X, y, weights if weighted else None)
        assert_allclose(model.predict(sharded), model.predict(X)[rows])
        score = model.score(sharded, y[rows], weights[rows])
        assert_allclose(score, model.score(X, y, weights))


def check_the_hard_cases():
    """The jobs of two, three and four ranks each take a third of them."""
    for path in sorted((TESTS / "cases").glob("*.json"))[COUNT % 3 :: 3]:
        case = json.loads(path.read_text())
        if case["task"] != "lasso" or "error" in case["expect"]:
            continue
        params = case["params"]
        X = np.array(case["X"], dtype=object).astype(params.pop("dtype", "float64"))
        y = np.array(case["y"], float)
        weights = np.array(params.pop("sample_weight", np.ones(len(y))), float)
        whole = pauca.ElasticNet(**params).fit(X, y, weights)
        problem = problem_of(whole, X, y, weights)
        least = problem.objective(whole.alpha, whole.coef_, whole.intercept_)
        for axis, form in product((ROWS, COLUMNS), (np.asarray, sparse.csr_array)):
            own = own_range(X.shape[axis])
            part, rows = (X[:, own], slice(None)) if axis else (X[own], own)
            model = clone(whole).fit(pauca.Sharded(form(part), COMM, axis), y[rows], weights[rows])
            objective = problem.objective(model.alpha, model.coef_, model.intercept_)
            assert objective <= least * (1 + 1e-8) + problem.floor(model.coef_), path.name


def check_several_responses_and_warm_starts():
    X, y = problem()
    Y = np.c_[y, X[:, 1] - y]
    for how in every_sharding():
        sharded, rows = shard(X, *how)
        model = pauca.Lasso(200, warm_start=True).fit(sharded, Y[rows], 2.0)
        model.set_params(alpha=20).fit(sharded, Y[rows])
        assert_same_model(model, pauca.Lasso(20).fit(X, Y))
        assert_allclose(model.predict(sharded), model.predict(X)[rows])
    assert_array_equal(pickle.loads(pickle.dumps(model)).coef_, model.coef_)


def check_paths():
    X, y = problem(40, 1200)
    for how, ratio in zip(every_sharding(), (1, 0.5) * 4, strict=True):
        sharded, rows = shard(X, *how)
        path = pauca.enet_path(sharded, y[rows], l1_ratio=ratio, alphas=12, eps=0.01)
        assert pauca.last_tallies()["bytes"] > 0
        assert_alike_everywhere(*path)
        assert_allclose(path[0], pauca.enet_path(X, y, l1_ratio=ratio, alphas=12, eps=0.01)[0])
        if RANK == LAST:
            assert_path_solved(path, X, y, l1_ratio=ratio)


def check_cross_validation():
    X, y = problem(90, 20)
    groups = np.arange(len(y)) % 7
    splitters = (3, KFold(3, shuffle=True, random_state=0), TimeSeriesSplit(2), GroupKFold(3))
    for how, cv in zip(every_sharding(), splitters + splitters[::-1], strict=True):
        sharded, rows = shard(X, *how)
        model = pauca.ElasticNetCV(l1_ratio=[0.5, 1], alphas=8, eps=1e-4, cv=cv, tol=1e-13)
        grouped = isinstance(cv, GroupKFold)
        with sklearn.config_context(enable_metadata_routing=grouped):
            whole = clone(model).fit(X, y, **({"groups": groups} if grouped else {}))
            model.fit(sharded, y[rows], **({"groups": groups[rows]} if grouped else {}))
        assert_allclose(model.mse_path_, whole.mse_path_, rtol=1e-6)
        assert_allclose([model.alpha_, model.l1_ratio_], [whole.alpha_, whole.l1_ratio_])
        assert_same_model(model, whole)

    sharded, rows = shard(X, ROWS)
    unseeded = pauca.LassoCV(alphas=[30.0], cv=KFold(3, shuffle=True)).fit(sharded, y[rows])
    assert_alike_everywhere(unseeded.mse_path_)
    with raises_everywhere(ValueError, "cv, whose folds count the rows of the whole X, must be"):
        pauca.LassoCV(cv=PredefinedSplit(groups[rows] % 2)).fit(sharded, y[rows])


def check_data_frames_keep_their_names():
    X, y = problem()
    frame = pd.DataFrame(X).add_prefix("x")
    for axis in ROWS, COLUMNS:
        own = own_range(X.shape[axis], empty=0)
        part, rows = (frame.iloc[:, own], slice(None)) if axis else (frame.iloc[own], own)
        model = pauca.Lasso(50).fit(pauca.Sharded(part, COMM, axis), y[rows])
        assert_array_equal(model.feature_names_in_, frame.columns)
        assert_same_model(model, pauca.Lasso(50).fit(frame, y))
    shuffled = pauca.Sharded(frame.iloc[:, ::-1] if RANK == LAST else frame, COMM, ROWS)
    with raises_everywhere(ValueError, "the same names and order on every rank"):
        pauca.Lasso().fit(shuffled, y)


def check_one_rank_with_bad_data():
    X, y = problem()
    holed, malformed = X.copy(), sparse.csc_array(X)
    holed[3, 2] = np.nan
    malformed.indices = malformed.indices[:-1]
    for axis, (kind, words, part, response) in product(
        (ROWS, COLUMNS),
        (
            (ValueError, f"on rank {LAST}: X contains NaN at row", holed, y),
            (ValueError, f"on rank {LAST}: y contains NaN", X, holed[:, 2]),
            (ValueError, f"on rank {LAST}: X and y have inconsistent", X, y[1:]),
            (ValueError, f"on rank {LAST}: X: Complex data", X * 1j, y),
            (ValueError, f"on rank {LAST}: X: Expected 2D array", X[0], y),
            (ValueError, f"on rank {LAST}: X.indices has", malformed, y),
            (ValueError, f"on rank {LAST}: Fitting requires y", X, None),
            (TypeError, "must be dense or sparse, not operators", aslinearoperator(X), y),
            (ValueError, f"X is sparse on rank {LAST} but dense on rank 0", sparse.csr_array(X), y),
            (ValueError, "X is split by", X[1:, 1:], y[1:]),
        ),
    ):
        sharded = pauca.Sharded(part if RANK == LAST else X, COMM, axis)
        for call in pauca.Lasso().fit, pauca.lasso_path, pauca.LassoCV(cv=KFold(2)).fit:
            with raises_everywhere(kind, words):
                call(sharded, response if RANK == LAST else y)
    model = pauca.Lasso().fit(X, y)
    with raises_everywhere(ValueError, "on rank 0: Input X contains NaN"):
        model.predict(pauca.Sharded(X if RANK else holed, COMM, ROWS))
    with raises_everywhere(ValueError, "but Lasso is expecting 40 features"):
        model.predict(pauca.Sharded(X, COMM, COLUMNS))
    with raises_everywhere(ValueError, "needs at least one row and one column"):
        model.fit(pauca.Sharded(X[:0], COMM, ROWS), y[:0])


def check_one_rank_with_other_arguments():
    X, y = problem()
    sharded = pauca.Sharded(X, COMM, COLUMNS)
    for words, odd in (
        ("alpha must be the same on every rank", {"alpha": 2}),
        ("on rank 0: alpha must be a real number", {"alpha": "1"}),
        ("on rank 0: tol must be finite", {"tol": -1}),
        ("on rank 0: solver 'fft' does not support an X that is sharded", {"solver": "fft"}),
        ("on rank 0: a sharded X does not support device 'cuda'", {"device": "cuda"}),
        ("on rank 0: penalty_factor must have one value", {"penalty_factor": np.ones(40)}),
    ):
        model = pauca.Lasso(**({} if RANK else odd))
        with raises_everywhere(ValueError, words):
            model.fit(sharded, y)
        assert not hasattr(model, "coef_")
    with raises_everywhere(ValueError, "y, as X is split by columns, must be the same"):
        pauca.Lasso().fit(sharded, y + RANK)
    with raises_everywhere(ValueError, "axis must be the same"):
        pauca.Lasso().fit(pauca.Sharded(X, COMM, RANK % 2), y)


def check_one_rank_that_stops():
    X, y = problem()

    class UnpicklableError(LookupError):
        pass

    def give_up(*_):
        raise UnpicklableError("enough")

    def press_control_c(*_):
        signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    for axis, (kind, words, callback) in product(
        (ROWS, COLUMNS),
        ((LookupError, "enough", give_up), (KeyboardInterrupt, "Keyboard", press_control_c)),
    ):
        sharded, rows = shard(X, axis)
        with raises_everywhere(kind, f"on rank {LAST}: {words}"):
            pauca.Lasso(callback=callback if RANK == LAST else None).fit(sharded, y[rows])

    # The signal reaches a rank while it is waiting for the others, inside MPI.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    with raises_everywhere(KeyboardInterrupt, "on rank 0"):
        signal.setitimer(signal.ITIMER_REAL, 0 if RANK else 0.1)
        time.sleep(0.3 if RANK else 0)
        pauca.Lasso().fit(sharded, y[rows])


def check_every_rank_warns():
    X, y = problem()
    sharded, rows = shard(X, ROWS)
    with raises_everywhere(ConvergenceWarning, "did not converge"):
        pauca.Lasso(1e-3, max_iter=1).fit(sharded, y[rows])


def check_other_solvers_refuse_by_name():
    X, y = problem()
    sharded = pauca.Sharded(X, COMM, ROWS)
    for call in (
        pauca.Lars().fit,
        pauca.OrthogonalMatchingPursuit().fit,
        pauca.SparsePCA(n_nonzero=2).fit,
        pauca.SparseRepresentationClassifier().fit,
        pauca.lars_path,
        pauca.orthogonal_mp,
        lambda A, b: pauca.bpdn(A, b, noise=1),
        lambda A, _: pauca.sparse_encode(X, A),
        lambda A, _: pauca.sparse_eig(A, n_nonzero=2),
    ):
        with raises_everywhere(TypeError, "a Sharded matrix is supported only by Lasso"):
            call(sharded, y)


def check_part_of_the_world():
    X, y = problem()
    half = COMM.Split(RANK % 2)
    own = np.array_split(X, half.size, axis=1)[half.rank]
    alpha = 30 + RANK % 2
    model = pauca.Lasso(alpha).fit(pauca.Sharded(own, half, COLUMNS), y)
    assert_solved(model, X, y)
    half.Free()


if __name__ == "__main__":
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", pauca.GridEdgeWarning)
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            check()
            COMM.Barrier()
            if RANK == 0:
                print(name, "passed", flush=True)
