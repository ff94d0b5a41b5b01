"""Coding many signals: scikit-learn's results, in less memory."""

import inspect
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import decomposition
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from pauca import SparseCoder, orthogonal_mp, sparse_encode
from problems import DENSE_STORAGES, EVERY_STORAGE, as_operator, sparse_signals
from pursuit_checks import assert_stationary

D, X = (array.T for array in sparse_signals(30, 50, 12))
ALGORITHMS = ["lasso_lars", "lasso_cd", "lars", "omp", "threshold"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("limits", [{}, {"alpha": 0.3, "n_nonzero_coefs": 2}])
def test_agrees_with_scikit_learn(algorithm, limits):
    ours = sparse_encode(X, D, algorithm=algorithm, **limits)
    theirs = decomposition.sparse_encode(X, D, algorithm=algorithm, **limits)
    assert ours.any()
    assert_allclose(ours, theirs, atol=1e-6 if algorithm == "lasso_cd" else 1e-12, strict=True)


@pytest.mark.parametrize("algorithm", ["lasso_lars", "threshold"])
@pytest.mark.parametrize("option", ["split_sign", "positive_code"])
def test_the_coder_agrees_with_scikit_learn(algorithm, option):
    params = {"transform_algorithm": algorithm, "transform_alpha": 0.3, option: True}
    ours, theirs = SparseCoder(D, **params), decomposition.SparseCoder(D, **params)
    code = ours.transform(X)
    assert_allclose(code, theirs.transform(X), atol=1e-12, strict=True)
    assert_allclose(ours.inverse_transform(code), theirs.inverse_transform(code), strict=True)


def test_every_argument_is_accepted():
    parameters = inspect.signature(decomposition.sparse_encode).parameters.values()
    arguments = {p.name: p.default for p in parameters if p.kind == p.KEYWORD_ONLY}
    arguments |= {"gram": D @ D.T, "cov": D @ X.T, "init": np.ones((12, 50))}
    assert_array_equal(sparse_encode(X, D, **arguments), sparse_encode(X, D))
    theirs = decomposition.SparseCoder(D)
    assert_allclose(SparseCoder(**theirs.get_params()).transform(X), theirs.transform(X))


def test_max_iter_counts_steps_for_lasso_lars_alone():
    limited = sparse_encode(X, D, alpha=0.01, max_iter=2)
    assert_allclose(limited, decomposition.sparse_encode(X, D, alpha=0.01, max_iter=2))
    assert_stationary(
        D.T, X.T, 0.01, sparse_encode(X, D, algorithm="lasso_cd", alpha=0.01, max_iter=2).T
    )


def test_a_tolerance_bounds_the_squared_residual():
    code = SparseCoder(D, transform_tol=0.2).transform(X)
    assert_array_equal(code, orthogonal_mp(D.T, X.T, tol=0.2).T)
    code = sparse_encode(X, D, algorithm="lars", tol=0.2)
    assert_allclose(np.sum((X - code @ D) ** 2, axis=1), 0.2)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("split_sign", [False, True])
@pytest.mark.parametrize("storage", ["rows", "csr", "operator-with-norms"])
def test_sparse_output_holds_the_same_code(algorithm, split_sign, storage):
    coder = SparseCoder(EVERY_STORAGE[storage](D), transform_algorithm=algorithm)
    plain = sparse_encode(X, D, algorithm=algorithm)
    dense = coder.set_params(split_sign=split_sign).transform(X)
    code = coder.set_params(sparse_output=True).transform(X)
    assert (code.format, code.has_canonical_format) == ("csr", True)
    assert code.nnz == np.count_nonzero(plain)
    assert_array_equal(code.toarray(), dense)
    for form in [code, dense]:
        assert_allclose(coder.inverse_transform(form), plain @ D, atol=1e-12, strict=True)


def test_sparse_output_follows_the_configured_interface():
    assert type(sparse_encode(X, D, sparse_output=True)) is sparse.csr_matrix
    with sklearn.config_context(sparse_interface="sparray"):
        code = sparse_encode(X, D, sparse_output=True)
    assert (type(code), code.indices.dtype) == (sparse.csr_array, np.int32)


@pytest.mark.parametrize("storage", DENSE_STORAGES)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_neither_the_input_nor_the_code_is_held_twice(storage, dtype):
    atoms, signals = (
        DENSE_STORAGES[storage](a.T.astype(dtype)) for a in sparse_signals(256, 300, 1000)
    )
    atoms.flags.writeable = signals.flags.writeable = False
    tracemalloc.start()
    code = sparse_encode(signals, atoms, algorithm="omp", n_nonzero_coefs=8, sparse_output=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000 * 16 + 1000 * 64 < atoms.nbytes
    assert code.dtype == dtype
    widened = orthogonal_mp(atoms.T.astype(float), signals.T.astype(float), n_nonzero_coefs=8)
    assert_allclose(code.toarray(), widened.T, rtol=1e-6)


@pytest.mark.parametrize("algorithm", ["omp", "lasso_lars"])
def test_threads_do_not_change_the_code(algorithm):
    atoms, signals = (array.T for array in sparse_signals(32, 100, 2000))
    one, three = (sparse_encode(signals, atoms, algorithm=algorithm, n_jobs=n) for n in (1, 3))
    assert_array_equal(one, three)


def test_the_coder_works_in_a_pipeline_with_frames():
    frame = pd.DataFrame(X).add_prefix("pixel")
    coder = SparseCoder(D, split_sign=True)
    pipeline = make_pipeline(clone(coder)).set_output(transform="pandas").fit(frame)
    result = pickle.loads(pickle.dumps(pipeline)).transform(frame)
    assert list(result.columns) == [f"sparsecoder{k}" for k in range(100)]
    assert_array_equal(result, coder.transform(X))
    assert (pipeline[0].n_components_, pipeline[0].n_features_in_) == (50, 30)
    with pytest.raises(ValueError, match="feature names"):
        pipeline.transform(frame.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"algorithm": "mp"}, "algorithm must be one of"),
        ({"algorithm": "omp", "n_nonzero_coefs": 51}, "n_nonzero_coefs must be .* 50"),
        ({"algorithm": "lars", "n_nonzero_coefs": 0}, "n_nonzero_coefs must be"),
        ({"algorithm": "omp", "tol": -1}, "tol must be"),
        ({"algorithm": "threshold", "tol": 1}, "tol is for"),
        ({"alpha": -1}, "alpha must be"),
        ({"max_iter": 0}, "max_iter must be"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        sparse_encode(X, D, **arguments)
    coder = SparseCoder(D, **{f"transform_{name}": value for name, value in arguments.items()})
    for method in [coder.fit, coder.transform]:
        with pytest.raises(ValueError, match=f"^transform_{message}"):
            method(X)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("signals", "atoms", "message"),
    [
        (X, D.T, "X has 30 features, but the dictionary has 50"),
        (X[0], D, "X: Expected 2D"),
        (X, D[:0], "dictionary: Found array with 0"),
        (as_operator(X), D, "X must be an array or a sparse matrix"),
        (np.r_[X, X * np.nan], D, "X contains NaN"),
        (X, np.r_[D, D * np.inf], "dictionary contains infinity"),
        (X, D * 1j, "dictionary: Complex"),
    ],
)
def test_bad_data_is_named(algorithm, signals, atoms, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sparse_encode(signals, atoms, algorithm=algorithm)


def test_a_code_of_the_wrong_width_cannot_be_inverted():
    with pytest.raises(ValueError, match="X has 50 columns, but a code has 100"):
        SparseCoder(D, split_sign=True).inverse_transform(np.ones((2, 50)))


@pytest.mark.parametrize("storage", ["csr", "csc-64", "csr-untidy"])
@pytest.mark.parametrize("count", [1, 60])
def test_sparse_signals_give_the_codes_of_dense_ones(storage, count):
    A, Y = sparse_signals(12, 30, count)
    X = np.where(abs(Y.T) > 0.4, Y.T, 0)
    codes = sparse_encode(EVERY_STORAGE[storage](X), A.T, alpha=0.1)
    assert_array_equal(codes, sparse_encode(X, A.T, alpha=0.1))


@pytest.mark.parametrize("noise", [0.3, 1e-3, 1e-7])
@pytest.mark.parametrize("shape", [(25, 130), (70, 333)])
def test_screened_omp_takes_the_strongest_atom_among_near_ties(shape, noise):
    A, Y = sparse_signals(*shape, 400, noise=noise)
    twins = A[:, :40] + 1e-5 * np.random.default_rng(1).standard_normal((len(A), 40))
    A[:, -40:] = twins / np.linalg.norm(twins, axis=0)
    residuals = Y
    for count in range(1, 7):
        codes = sparse_encode(Y.T, A.T, algorithm="omp", n_nonzero_coefs=count)
        strongest = abs(residuals.T @ A).argmax(axis=1)
        assert codes[np.arange(len(codes)), strongest].all()
        residuals = Y - A @ codes.T
