"""lasso_path and enet_path."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

import pauca
from certificate import Problem, assert_path_solved
from pauca import enet_path, lasso_path
from problems import regression


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("lasso_path", {}),
        ("lasso_path", {"positive": True, "alphas": 7, "eps": 0.1}),
        ("lasso_path", {"alphas": [0.1, 50, 0.01, 0.1]}),
        ("enet_path", {}),
        ("enet_path", {"l1_ratio": 0.9, "alphas": 1}),
    ],
)
def test_agrees_with_scikit_learn(data, name, params):
    ours = getattr(pauca, name)(*data, tol=1e-13, **params)
    theirs = getattr(linear_model, name)(*data, tol=1e-13, max_iter=10**5, **params)
    assert [part.shape for part in ours] == [part.shape for part in theirs]
    assert all(part.flags.writeable for part in ours)
    assert_allclose(ours[0], theirs[0], rtol=1e-12)
    assert_allclose(ours[1], theirs[1], atol=1e-6)


@pytest.mark.parametrize("standardize", [False, True])
def test_grid_starts_after_the_unpenalised_columns_are_fitted(data, standardize):
    X, y = data
    options = {
        "l1_ratio": 0.7,
        "standardize": standardize,
        "penalty_factor": np.r_[0, 0, np.inf, np.linspace(0.5, 2, 22)],
        "sample_weight": np.linspace(0, 1, 60),
    }
    alphas, coefs, _ = path = enet_path(X, y, alphas=20, eps=0.01, **options)
    largest = Problem(X, y, fit_intercept=False, **options).largest_alpha()
    assert_allclose(alphas, np.geomspace(largest, largest / 100, 20), rtol=1e-9)
    assert_array_equal(np.flatnonzero(coefs[:, 0]), [0, 1])
    assert np.count_nonzero(coefs[:, 1]) > 2
    assert_path_solved(path, X, y, **options)


@pytest.mark.parametrize("shape", [(100, 3000), (3000, 100)])
def test_default_path_runs_to_its_end(shape):
    X, y = regression(*shape, correlation=0.9)
    path = lasso_path(X, y)
    assert len(path[0]) == 100
    assert_path_solved(path, X, y)


def test_path_may_end_at_least_squares(data):
    coefs = lasso_path(*data, alphas=[0, 1])[1]
    assert_allclose(coefs[:, -1], np.linalg.lstsq(*data)[0], atol=1e-8)


def test_zero_response_gives_zeros(data):
    alphas, coefs, gaps = lasso_path(data[0], np.zeros(60))
    assert np.isfinite(alphas).all()
    assert_array_equal(coefs, np.zeros((25, 100)))
    assert not gaps.any()


@pytest.mark.parametrize(
    ("params", "count"),
    [
        ({"n_alphas": 7}, 7),
        ({"alphas": None}, 100),
        ({"alphas": None, "n_alphas": 7}, 7),
        ({"alphas": np.int32(3)}, 3),
        ({"alphas": [1, 2], "n_alphas": 7}, 2),
    ],
)
def test_ways_to_count_the_penalties(data, params, count):
    assert len(lasso_path(*data, **params)[0]) == count


def test_coef_init_saves_iterations():
    X, y = regression(50, 200, correlation=0.95, signals=30)
    _, coefs, _, cold = lasso_path(X, y, alphas=[0.01], return_n_iter=True)
    *path, warm = lasso_path(X, y, alphas=[0.01], coef_init=coefs[:, 0], return_n_iter=True)
    assert [type(count) for count in warm] == [int]
    assert warm[0] < cold[0]
    assert_path_solved(path, X, y)


def test_early_stops_warn_once_and_carry_true_gaps():
    X, y = regression(50, 200, correlation=0.95, signals=30)
    with pytest.warns(ConvergenceWarning, match="of 5 fits") as caught:
        alphas, coefs, gaps = lasso_path(X, y, alphas=5, max_iter=1)
    assert [warning.filename for warning in caught] == [__file__]
    problem = Problem(X, y, fit_intercept=False)
    optima = lasso_path(X, y, alphas=5)[1]
    for alpha, coef, optimum, gap in zip(alphas, coefs.T, optima.T, gaps, strict=True):
        assert problem.objective(alpha, coef) - problem.objective(alpha, optimum) <= gap + 1e-13


def test_verbose_prints_progress_to_standard_error(data, capsys):
    lines = []
    for verbose in [False, True, 2]:
        lasso_path(*data, verbose=verbose)
        printed = capsys.readouterr()
        assert printed.out == ""
        lines.append(printed.err.splitlines())
    silent, brief, full = lines
    assert 0 == len(silent) < len(brief) <= 11 < len(full)
    assert "100 of 100" in brief[-1]
