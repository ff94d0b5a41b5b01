"""Convolution is the matrix of its definition, on its own and under every solver."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, ndimage
from scipy.sparse.linalg import LinearOperator, lsqr
from sklearn.model_selection import KFold

import pauca
from pauca import Convolution
from problems import convolution_matrix, filter_bank, spikes
from splitting_checks import SPLITTING, assert_fit_within_gap

pytestmark = pytest.mark.filterwarnings("ignore::pauca.GridEdgeWarning")


@settings(max_examples=100)
@given(st.data(), st.lists(st.integers(1, 11), min_size=1, max_size=3), st.integers(1, 3))
def test_products_match_the_definition(data, grid, count):
    rng = np.random.default_rng(data.draw(st.integers(0, 2**16)))
    size = [data.draw(st.integers(1, length)) for length in grid]
    layout = {
        "boundary": data.draw(st.sampled_from(["circular", "zero"])),
        "origin": data.draw(st.sampled_from([0, "center", rng.integers(size)])),
        "mask": data.draw(st.sampled_from([None, rng.random(grid) < 0.7])),
    }
    filters = rng.standard_normal((count, *size))
    A, matrix = Convolution(filters, grid, **layout), convolution_matrix(filters, grid, **layout)
    assert A.shape == matrix.shape
    X, Y = rng.standard_normal((A.shape[1], 3)), rng.standard_normal((A.shape[0], 3))
    assert_allclose(A @ X, matrix @ X, atol=1e-11, strict=True)
    assert_allclose(A.T @ Y, matrix.T @ Y, atol=1e-11, strict=True)


def test_one_filter_gives_a_circulant_or_a_toeplitz_matrix():
    column = np.r_[3.0, -1, 2, np.zeros(4)]
    assert_allclose(Convolution(column[:3], 7) @ np.eye(7), linalg.circulant(column), atol=1e-14)
    A = Convolution(column[:3], 7, boundary="zero")
    assert_allclose(A @ np.eye(7), linalg.toeplitz(column, np.zeros(7)), atol=1e-14)


@pytest.mark.parametrize(("boundary", "mode"), [("circular", "wrap"), ("zero", "constant")])
@pytest.mark.parametrize("size", [(3,), (4,), (11,), (3, 5), (4, 2), (6, 7), (2, 3, 4)])
def test_the_center_agrees_with_ndimage(boundary, mode, size):
    rng = np.random.default_rng(0)
    x, h = rng.standard_normal((11, 7, 5)[: len(size)]), rng.standard_normal(size)
    A = Convolution(h, x.shape, boundary=boundary, origin="center")
    assert_allclose(A @ x.ravel(), ndimage.convolve(x, h, mode=mode).ravel(), atol=1e-13)


FILTERS, GRID = filter_bank(3, (3, 2)), (7, 5)
MASK = np.arange(35).reshape(GRID) % 6 != 0
LAYOUTS = {
    "circular": {},
    "zero": {"boundary": "zero", "origin": "center"},
    "masked": {"mask": MASK, "origin": 1},
}
Y = spikes(convolution_matrix(FILTERS, GRID))[0] + 0.2


def both(layout):
    matrix = convolution_matrix(FILTERS, GRID, **LAYOUTS[layout]).toarray()
    return Convolution(FILTERS, GRID, **LAYOUTS[layout]), matrix


def test_it_is_a_linear_operator():
    A, matrix = both("masked")
    x, X = np.arange(105), np.arange(210, dtype=np.float32).reshape(105, 2)
    assert isinstance(A, LinearOperator)
    assert A.T.T is A.H.H is A
    for actual, expected in [
        (A.matvec(x), matrix @ x),
        (A.matvec(x[:, None]), matrix @ x[:, None]),
        (A.matmat(X), matrix @ X),
        (A.matmat(X[:, :0]), np.empty((35, 0))),
        (A.rmatvec(Y), Y @ matrix),
        (A.rmatmat(X[:35]), matrix.T @ X[:35]),
        (A.T.rmatvec(x.tolist()), matrix @ x),
        (Y @ A, Y @ matrix),
        ((2 * A @ A.T) @ Y, 2 * matrix @ matrix.T @ Y),
        (lsqr(A, Y, atol=1e-14, btol=1e-14)[0], np.linalg.lstsq(matrix, Y)[0]),
    ]:
        assert_allclose(actual, expected, atol=1e-10, strict=True)
    with pytest.raises(ValueError, match="Complex"):
        A @ (1j * x)
    with pytest.raises(ValueError, match="dimension"):
        A @ Y


def test_it_keeps_its_own_arguments_and_pickles():
    filters, mask = FILTERS.copy(), MASK.copy()
    A = Convolution(filters, GRID, boundary="zero", origin="center", mask=mask)
    expected = A.T @ Y
    filters[:], mask[:] = 0, False
    assert_array_equal(pickle.loads(pickle.dumps(A)).T @ Y, expected)
    assert_array_equal(pickle.loads(pickle.dumps(A.T)) @ Y, expected)
    assert (A.grid, A.origin, A.boundary) == (GRID, (1, 1), "zero")


@pytest.mark.parametrize("mask", [MASK.astype(int), 1.0 * MASK, MASK.tolist(), MASK.copy("F")])
def test_a_mask_may_hold_zeros_and_ones(mask):
    assert_array_equal(Convolution(FILTERS, GRID, mask=mask).mask, MASK, strict=True)


def predicting(model, **fit_params):
    return lambda A: model.fit(A, Y, **fit_params).predict(A)


CALLS = {
    "omp": lambda A: A @ pauca.orthogonal_mp(A, np.c_[Y, -Y], n_nonzero_coefs=5),
    "lars_path": lambda A: pauca.lars_path(A, Y, method="lasso", n_nonzero_coefs=9)[2],
    "bpdn": lambda A: pauca.bpdn(A, Y, max_residual=0.8 * np.linalg.norm(Y)).x,
    "lasso_path": lambda A: pauca.lasso_path(A, Y, alphas=4, eps=0.05, tol=1e-13)[1],
    "sparse_encode": lambda A: pauca.sparse_encode([Y, Y[::-1]], A.T, alpha=0.1),
    "Lars": predicting(pauca.Lars(n_nonzero_coefs=5)),
    "Lasso": predicting(pauca.Lasso(0.003, tol=1e-13)),
    "weighted": predicting(
        pauca.ElasticNet(0.01, standardize=True, tol=1e-13), sample_weight=np.arange(35) % 3
    ),
    "unpenalised": predicting(pauca.Lasso(0.003, penalty_factor=np.arange(105) > 1, tol=1e-13)),
    "LassoCV": predicting(pauca.LassoCV(alphas=4, eps=0.05, tol=1e-13)),
    "splitter": predicting(pauca.ElasticNetCV(alphas=4, eps=0.05, cv=KFold(3), tol=1e-13)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", CALLS)
def test_solvers_give_what_they_do_for_the_matrix(name, layout):
    A, matrix = both(layout)
    assert_allclose(CALLS[name](A), CALLS[name](matrix), atol=1e-5, strict=True)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("solver", ["auto", "cd", "lars", "irls", *SPLITTING])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_every_lasso_solver(layout, solver, fit_intercept):
    A, matrix = both(layout)
    model = pauca.Lasso(0.005, solver=solver, fit_intercept=fit_intercept).fit(A, Y)
    assert model.converged_
    assert_fit_within_gap(model, matrix, Y)


def test_solvers_do_not_call_back_for_products(monkeypatch):
    A, matrix = both("zero")
    monkeypatch.setattr(Convolution, "_matmat", None)
    for name in ["lars_path", "bpdn", "lasso_path", "sparse_encode"]:
        assert_allclose(CALLS[name](A), CALLS[name](matrix), atol=1e-5)


def test_the_transpose_serves_as_x_and_decodes():
    A, matrix = both("zero")
    y = np.cos(np.arange(105))
    assert_fit_within_gap(pauca.Lasso(0.003).fit(A.T, y), matrix.T, y)
    assert_allclose(pauca.SparseCoder(A.T).inverse_transform([y]), [matrix @ y], atol=1e-13)


def test_a_product_leaves_the_profile_of_the_last_fit():
    A, _ = both("zero")
    model = pauca.Lasso(0.005).fit(A, Y)
    profile = pauca.last_profile()
    model.predict(A)
    assert pauca.last_profile() == profile


BAD_ARGUMENTS = {
    "filters": [
        *(FILTERS[0, 0], FILTERS[None], FILTERS[:0], FILTERS[:, :0], 1.0, None, "text"),
        *(FILTERS * np.nan, FILTERS * np.inf, FILTERS * 1j, np.ones((8, 5)), np.ones((2, 7, 6))),
    ],
    "shape": [(), (7, 0), (7, -5), (7.0, 5), "75", None, (7, 5, 1, 1), (2**40, 2**40), 7],
    "boundary": ["wrap", "Circular", 0, None],
    "origin": [-1, 2, (3, 0), (0,), (0, 0, 0), 0.5, "centre", None, True, 2**70],
    "mask": [MASK.T, MASK.ravel(), True, 2 * MASK, MASK / 2, MASK * np.nan, MASK * 1j, "text"],
}


@pytest.mark.parametrize(
    ("name", "value"), [(name, value) for name in BAD_ARGUMENTS for value in BAD_ARGUMENTS[name]]
)
def test_construction_names_a_bad_argument(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        Convolution(**{"filters": FILTERS, "shape": GRID, name: value})


def test_a_grid_beyond_the_limit_is_refused():
    with pytest.raises(ValueError, match="points"):
        Convolution(np.ones((1, 1, 1)), (2**20,) * 3)


def test_filters_larger_than_the_grid_are_refused():
    with pytest.raises(ValueError, match="filters are larger"):
        Convolution(FILTERS, (2, 5))
