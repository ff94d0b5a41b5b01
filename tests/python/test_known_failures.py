"""Faults that users of other sparse solvers have reported, sought in every solver at once."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import pauca
from interpreter import linux_only, run

RNG = np.random.default_rng(0)
BITS = (RNG.random((30, 12)) < 0.4).astype(float)
BITS[:, 0] = np.arange(30) % 2
Y = BITS[:, :3] @ [3, -2, 1] + RNG.normal(0, 0.1, 30)
CLASSES = np.arange(30) % 3

# Each takes the matrix, and the first of Y and of CLASSES for its rows.
SOLVERS = {
    "Lasso": lambda X, y, _: pauca.Lasso(0.02).fit(X, y).coef_,
    "splitting": lambda X, y, _: pauca.Lasso(0.02, solver="fista", tol=1e-13).fit(X, y).coef_,
    "LassoCV": lambda X, y, _: pauca.LassoCV(cv=3, alphas=10).fit(X, y + np.cos(9 * y)).coef_,
    "enet_path": lambda X, y, _: pauca.enet_path(X, y, alphas=5)[1],
    "lars_path": lambda X, y, _: pauca.lars_path(X, y, max_iter=3)[2],
    "orthogonal_mp": lambda X, y, _: pauca.orthogonal_mp(X, y, n_nonzero_coefs=3),
    "bpdn": lambda X, y, _: pauca.bpdn(X, y, noise=0.3).x,
    "sparse_encode": lambda X, y, _: pauca.sparse_encode(y[None, :12], X, alpha=0.5),
    "classifier": lambda X, _, c: (
        pauca.SparseRepresentationClassifier(0.3, tol=1e-12).fit(X, c).residuals(BITS[:3] + 0.1)
    ),
    "SparsePCA": lambda X, *_: pauca.SparsePCA(2, n_nonzero=3).fit(X).components_,
    "SparseFDA": lambda X, _, c: pauca.SparseFDA(n_nonzero=3).fit(X, c).components_,
    "SparseCCA": lambda X, y, _: pauca.SparseCCA(n_nonzero=3).fit(X, y[:, None]).x_weights_,
}
every_solver = pytest.mark.parametrize("name", SOLVERS)


def solve(name, X=BITS, y=Y):
    return SOLVERS[name](X, y[: X.shape[0]], CLASSES[: X.shape[0]])


def frozen(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def untidy(kind):
    """Each entry is split in two, and each line's indices fall."""
    tidy = kind(BITS)
    order = np.concatenate(
        [np.tile(line[::-1], 2) for line in np.split(np.arange(tidy.nnz), tidy.indptr[1:-1])]
    )
    return kind((tidy.data[order] / 2, tidy.indices[order], 2 * tidy.indptr), tidy.shape)


@every_solver
def test_any_array_gives_the_same_answer(name):
    expected = solve(name)
    assert np.count_nonzero(expected) > 1
    strided = np.repeat(BITS, 2, axis=1)[:, ::2]
    for X in frozen(BITS), strided, BITS.astype(np.int64), BITS.astype(bool):
        assert_allclose(solve(name, X, frozen(Y)), expected, atol=1e-6)


@every_solver
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_array])
def test_untidy_sparse_input_gives_the_dense_answer_and_is_left_untidy(name, kind):
    X, y, dense = untidy(kind), Y.copy(), BITS.copy()
    assert_allclose(solve(name, X, y), solve(name, dense, y), atol=1e-6)
    for part in "data", "indices", "indptr":
        assert_array_equal(getattr(X, part), getattr(untidy(kind), part))
    assert_array_equal(dense, BITS)
    assert_array_equal(y, Y)


@every_solver
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_empty_input_is_an_error(name, store):
    for X in BITS[:0], BITS[:, :0]:
        with pytest.raises(ValueError, match=r"\b(0|no|empty)\b"):
            solve(name, store(X))


@linux_only
def test_a_forked_child_gets_the_same_answers():
    expected = list(map(solve, SOLVERS))
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        for found, answer in zip(pool.map(solve, SOLVERS, timeout=60), expected, strict=True):
            assert_array_equal(found, answer)


def test_deflation_past_the_rank_of_a_view_gives_no_nan():
    other = np.repeat(Y[:, None], 3, axis=1)
    model = pauca.SparseCCA(3, n_nonzero=4).fit(BITS, other)
    assert model.correlations_[0] > 0.9
    assert np.isfinite(np.r_[model.x_weights_, model.y_weights_, [model.correlations_]]).all()


def test_a_singular_covariance_within_classes():
    X, classes = np.c_[BITS[:6], BITS[:6]], CLASSES[:6]
    model = pauca.SparseFDA(n_nonzero=10).fit(X, classes)
    assert np.isfinite(model.transform(X)).all()
    assert_array_equal(model.predict(X), classes)


@linux_only
def test_first_calls_compile_nothing_and_take_the_memory_that_they_need():
    """As dense matrices, X would take 3.2 GB, and the convolution 137 GB."""
    script = """
        import sys
        from scipy import sparse

        rng = np.random.default_rng(0)
        X = sparse.random_array((20_000, 20_000), density=1e-4, rng=rng, format="csc")
        y = 5 + X[:, :50].sum(axis=1)
        image, filters = np.eye(256), rng.standard_normal((4, 5, 5))
        events = ("subprocess.Popen", "os.posix_spawn", "os.system", "os.fork")
        sys.addaudithook(lambda event, _: event in events and print(event))
        before = status("VmRSS")
        pauca.Lasso(1e-3, standardize=True).fit(X, y)
        pauca.OrthogonalMatchingPursuit(n_nonzero_coefs=3).fit(X, y)
        pauca.LassoLars(1e-3, max_iter=3).fit(X, y)
        code = pauca.convolutional_encode(image, filters, 3).x
        print(status("VmHWM") - before, code.any())
        print(any(name in sys.modules for name in ("numba", "llvmlite", "cffi", "Cython")))
    """
    kilobytes, *rest = run(script)
    assert rest == ["True", "False"]
    assert int(kilobytes) < 64_000
