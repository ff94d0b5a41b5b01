"""Lasso and ElasticNet: warm starts, several responses, early stops, callbacks and prediction."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

import pauca
from certificate import Problem, assert_solved, problem_of
from pauca import ElasticNet, Lasso, lasso_path
from problems import STORAGES, regression, response


@pytest.fixture
def hard():
    return regression(50, 200, correlation=0.95, signals=30)


def several_responses(X):
    rng = np.random.default_rng(1)
    return np.column_stack([response(X, rng), np.full(len(X), 2.0), 1e6 * response(X, rng)])


def test_weights_act_as_repeated_rows(data):
    X, y = data
    counts = np.random.default_rng(0).integers(0, 4, len(y))
    weighted = ElasticNet(0.1, standardize=True, tol=1e-13).fit(X, y, sample_weight=counts)
    repeated = ElasticNet(0.1, standardize=True, tol=1e-13)
    repeated.fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(weighted.coef_, repeated.coef_, atol=1e-6)
    assert_allclose(weighted.intercept_, repeated.intercept_, atol=1e-6)


def test_a_scalar_weight_changes_nothing(data):
    assert_solved(Lasso(0.1).fit(*data, sample_weight=3), *data)


def test_standardising_makes_units_irrelevant(data):
    X, y = data
    units = np.geomspace(1e-8, 1e8, X.shape[1])
    plain = Lasso(0.1, tol=1e-13).fit(X / X.std(axis=0), y)
    scaled = Lasso(0.1, tol=1e-13, standardize=True).fit(X * units, y)
    assert_allclose(scaled.coef_ * units * X.std(axis=0), plain.coef_, atol=1e-6)


@pytest.mark.parametrize("storage", ["rows", "columns", "csc", "csr"])
@pytest.mark.parametrize("order", "CF")
def test_several_responses_are_fitted_separately(data, storage, order):
    X, _ = data
    Y = np.asarray(several_responses(X), order=order)
    model = ElasticNet(0.1).fit(STORAGES[storage](X), Y)
    assert model.converged_ is True
    for y, *fit in zip(Y.T, model.coef_, model.intercept_, model.dual_gap_, strict=True):
        problem_of(model, X, y).assert_optimal(0.1, *fit)
    assert_allclose(model.predict(X), X @ model.coef_.T + model.intercept_)


@pytest.mark.parametrize("several", [False, True])
def test_warm_start_from_the_optimum_saves_iterations(hard, several):
    X, y = hard
    y = np.column_stack([y, -y]) if several else y
    model = Lasso(0.01, warm_start=True).fit(X, y)
    cold, optimum = np.array(model.n_iter_), model.coef_
    assert np.all(model.fit(X, y).n_iter_ < cold)
    assert_allclose(model.coef_, optimum, atol=1e-5)
    assert_array_equal(model.set_params(warm_start=False).fit(X, y).n_iter_, cold)


@pytest.mark.parametrize(
    "change",
    [
        {"alpha": 0.01},
        {"alpha": 100.0},
        {"positive": True},
        {"standardize": True},
        {"penalty_factor": np.tile([np.inf, 1.0], 100)},
    ],
    ids=lambda change: next(iter(change)),
)
def test_warm_start_solves_the_new_problem_and_spares_the_old_result(hard, change):
    model = Lasso(0.1, warm_start=True).fit(*hard)
    first, saved = model.coef_, model.coef_.copy()
    assert_solved(model.set_params(**change).fit(*hard), *hard)
    assert_array_equal(first, saved)


def test_warm_start_refuses_another_shape(data):
    X, y = data
    model = Lasso(0.1, warm_start=True).fit(X, y)
    with pytest.raises(ValueError, match="warm_start"):
        model.fit(X[:, 1:], y)


def test_an_early_stop_warns_once_at_the_caller_with_the_gap_and_a_remedy(hard):
    X, y = hard
    with pytest.warns(ConvergenceWarning) as caught:
        model = Lasso(1e-3, max_iter=1).fit(X, np.column_stack([y, 2 * y, 0 * y]))
    (warning,) = caught
    assert warning.filename == __file__
    for part in ["2 of 3 fits", f"{model.dual_gap_.max():.3g}", "max_iter"]:
        assert part in str(warning.message)
    assert model.converged_ is False
    assert model.n_iter_[:2] == [1, 1]


def test_callback_follows_the_fit(hard):
    records = []
    model = Lasso(0.01, callback=lambda *record: records.append(record)).fit(*hard)
    iterations, objectives, gaps, seconds = np.array(records).T
    assert np.all(np.diff(iterations) >= 0)
    assert np.all(np.diff(seconds) >= 0)
    optimum = float(problem_of(model, *hard).objective(0.01, model.coef_))
    assert np.all(objectives - gaps <= optimum * (1 + 1e-12))
    assert objectives[-1] == pytest.approx(optimum, rel=1e-10)
    assert (iterations[-1], gaps[-1]) == (model.n_iter_, model.dual_gap_)


def test_callback_may_fit_another_model(hard, data):
    inner = []
    outer = Lasso(0.01, callback=lambda *_: inner.append(Lasso(0.1).fit(*data))).fit(*hard)
    assert_solved(outer, *hard)
    assert_solved(inner[-1], *data)


def test_an_exception_in_the_callback_ends_the_fit_and_keeps_the_last_one(hard):
    calls = []

    def fail(*record):
        calls.append(record)
        raise LookupError("from the callback")

    model = Lasso(0.1, warm_start=True).fit(hard[0], -hard[1]).set_params(callback=fail)
    saved = model.coef_.copy()
    with pytest.raises(LookupError, match="from the callback"):
        model.fit(*hard)
    assert len(calls) == 1
    assert_array_equal(model.coef_, saved)


def test_profile_names_the_phases(hard):
    Lasso(0.01).fit(*hard)
    profile = pauca.last_profile()
    assert all(isinstance(name, str) and seconds >= 0 for name, seconds in profile.items())
    assert sum(profile.values()) > 0


@pytest.mark.parametrize("dependence", [1, 1e-3, 1e-6, 0])
@pytest.mark.parametrize(("alpha", "tol"), [(0, 1e-8), (1e-7, 1e-8), (1e-3, 0)])
def test_a_rough_gram_matrix_leaves_no_trace(alpha, tol, dependence):
    X, y = regression(900, 320)
    X[:, -1] = X[:, 0] - X[:, 1] + dependence * X[:, -1]
    model = Lasso(alpha, tol=tol).fit(X, y)
    assert model.converged_
    problem_of(model, X, y).assert_optimal(alpha, model.coef_, model.intercept_)


def test_the_grid_is_exact_beside_many_unpenalised_columns():
    X, y = regression(900, 320)
    factors = np.arange(320) < 20
    alphas = lasso_path(X, y, alphas=1, penalty_factor=factors)[0]
    expected = Problem(X, y, fit_intercept=False, penalty_factor=factors).largest_alpha()
    assert_allclose(alphas, expected, 1e-11)


def test_an_elastic_net_may_outgrow_the_column_cache():
    X, y = regression(250, 14_000)
    model = ElasticNet(1, l1_ratio=1e-4).fit(X, y)
    assert np.count_nonzero(model.coef_) > 13_000
    assert_solved(model, X, y)
