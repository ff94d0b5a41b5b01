"""Every solver of the Lasso that runs on the device, against proven bounds and the CPU."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from certificate import Problem
from pauca import Convolution, ElasticNet, Lasso, LassoCV, enet_path
from problems import (
    DTYPES,
    STORAGES,
    as_dtype,
    as_operator,
    convolution_matrix,
    filter_bank,
    regression,
    spikes,
)
from splitting_checks import SPLITTING, assert_fit_within_gap, assert_within_gap

each_solver = pytest.mark.parametrize("solver", ["auto", "cd", *SPLITTING])
# The main engine, a solver that only multiplies, one that factorises and one that transforms.
each_kind_of_solver = pytest.mark.parametrize("solver", ["auto", "fista", "dl-admm", "fft"])

pytestmark = pytest.mark.filterwarnings("ignore::pauca.GridEdgeWarning")


def check(device, X, y, *, stored=None, weights=None, fraction=0.15, **params):
    """The limit on iterations turns a solver that never converges into a warning, which fails."""
    alpha = fraction * Problem(X, y, standardize=params.get("standardize", False)).largest_alpha()
    model = ElasticNet(alpha, **{"l1_ratio": 1, "tol": 1e-7, "max_iter": 20_000} | params)
    model.set_params(device=device).fit(X if stored is None else stored, y, weights)
    assert_fit_within_gap(model, X, y, weights)


@each_solver
@pytest.mark.parametrize("shape", [(61, 25), (32, 90)], ids=["tall", "wide"])
def test_each_solver(device, solver, shape):
    check(device, *regression(*shape), solver=solver)


@each_kind_of_solver
@pytest.mark.parametrize("storage", ["rows", "columns"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_each_type_and_order(device, solver, storage, dtype):
    values, y = regression(37, 50)
    X = as_dtype(values, dtype)
    check(device, X, y, stored=STORAGES[storage](X), solver=solver)


@each_solver
@pytest.mark.parametrize("storage", ["padded-rows", "padded-columns", "csc", "csr-untidy"])
def test_padded_and_sparse_matrices(device, solver, storage):
    X, y = regression(41, 30)
    X[abs(X) < 0.7] = X[:, 3] = 0
    check(device, X, y, stored=STORAGES[storage](X), solver=solver)


@each_solver
@pytest.mark.parametrize("boundary", ["circular", "zero"])
def test_a_convolution_as_x(device, solver, boundary):
    filters, grid = filter_bank(2, (3, 2)), (7, 6)
    mask = None if boundary == "circular" else np.arange(42).reshape(grid) % 5 != 0
    layout = {"boundary": boundary, "origin": "center", "mask": mask}
    X = convolution_matrix(filters, grid, **layout)
    check(device, X, spikes(X)[0], stored=Convolution(filters, grid, **layout), solver=solver)


@pytest.mark.parametrize("boundary", ["circular", "zero"])
def test_a_convolution_with_long_filters_as_x(device, boundary):
    filters = filter_bank(2, (150,))
    X = convolution_matrix(filters, (307,), boundary)
    for solver in ("auto", "fista", "fft"):
        stored = Convolution(filters, 307, boundary=boundary)
        check(device, X, spikes(X)[0], stored=stored, solver=solver)


@each_kind_of_solver
def test_an_operator_of_the_callers_is_refused(device, solver):
    if device == "cpu":
        pytest.skip("the CPU takes any operator")
    X, y = regression(20, 10)
    with pytest.raises(ValueError, match="operator"):
        Lasso(0.1, solver=solver, device=device).fit(as_operator(X), y)


OPTIONS = {
    "no-intercept": {"fit_intercept": False},
    "weights": {"weights": np.arange(43) % 3, "standardize": True},
    "positive": {"positive": True},
    "elastic-net": {"l1_ratio": 0.5, "penalty_factor": np.resize([1, 2, 0.5, np.inf], 30)},
}


@each_solver
@pytest.mark.parametrize("options", OPTIONS)
def test_options(device, solver, options):
    check(device, *regression(43, 30), solver=solver, **OPTIONS[options])


@pytest.mark.parametrize("solver", ["auto", "cd"])
def test_unpenalised_columns(device, solver):
    check(device, *regression(43, 30), solver=solver, penalty_factor=np.arange(30) % 9)


@each_kind_of_solver
@pytest.mark.parametrize("shape", [(211, 4001), (5003, 130)], ids=["wide", "tall"])
def test_problems_of_many_blocks(device, solver, shape):
    X, y = regression(*shape, signals=20)
    check(device, X + 5, y, solver=solver, tol=1e-6)


@each_solver
def test_a_path(device, solver):
    X, y = regression(37, 45)
    grid = {"l1_ratio": 0.9, "alphas": 4, "eps": 0.1, "max_iter": 20_000}
    alphas, coefs, gaps = enet_path(X, y, solver=solver, device=device, tol=1e-7, **grid)
    expected, exact, _ = enet_path(X, y, tol=1e-13, **grid)
    assert_allclose(alphas, expected, rtol=1e-12)
    problem = Problem(X, y, l1_ratio=0.9, fit_intercept=False)
    for alpha, coef, gap, best in zip(alphas, coefs.T, gaps, exact.T, strict=True):
        lower = problem.objective(alpha, best) - problem.gap(alpha, best)
        assert_within_gap(problem.objective(alpha, coef), gap, lower, 1e-7)


@each_kind_of_solver
@pytest.mark.parametrize("shape", [(60, 90), (2003, 40)], ids=["wide", "tall"])
def test_cross_validation(device, solver, shape):
    X, y = regression(*shape)
    on_cpu = LassoCV(alphas=4, eps=0.03, cv=3, max_iter=20_000).fit(X, y)
    model = clone(on_cpu).set_params(solver=solver, device=device).fit(X, y)
    assert_allclose(model.mse_path_, on_cpu.mse_path_, rtol=1e-2)
    assert model.alpha_ == pytest.approx(on_cpu.alpha_)
    assert_fit_within_gap(model, X, y)


@each_kind_of_solver
def test_several_responses_and_a_warm_start(device, solver):
    X, y = regression(60, 25)
    Y = np.c_[y, y[::-1], 0 * y]
    model = Lasso(0.3, solver=solver, device=device, warm_start=True, max_iter=20_000)
    for alpha in (0.3, 0.2):
        model.set_params(alpha=alpha).fit(X, Y)
        assert_allclose(model.coef_, Lasso(alpha).fit(X, Y).coef_, atol=1e-3)


@pytest.mark.parametrize("solver", SPLITTING)
def test_the_first_iterates_are_those_of_the_cpu(device, solver):
    X, y = regression(31, 20)
    with pytest.warns(ConvergenceWarning):
        model, on_cpu = (
            Lasso(0.02, solver=solver, max_iter=9, device=name).fit(X, y)
            for name in (device, "cpu")
        )
    assert_fit_within_gap(model, X, y)
    assert_allclose(model.coef_, on_cpu.coef_, atol=1e-8)


def test_calls_from_several_threads_after_one_was_cancelled(device):
    X, y = regression(60, 25)
    with pytest.raises(ZeroDivisionError):
        Lasso(0.1, solver="fft", device=device, callback=lambda *_: 1 / 0).fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: check(device, X, y, solver=name), ["auto", *SPLITTING[:-1]]))
