"""ISTA, FISTA, ADMM and FFTLasso as solvers of the Lasso's estimators and paths."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from certificate import Problem
from pauca import ElasticNet, Lasso, LassoCV, lasso_path
from problems import DTYPES, EVERY_STORAGE, as_dtype, regression
from splitting_checks import SPLITTING, assert_fit_within_gap

each_solver = pytest.mark.parametrize("solver", SPLITTING)


@each_solver
@pytest.mark.parametrize("shape", [(60, 25), (31, 80), (53, 53), (2, 5), (7, 1)])
@pytest.mark.parametrize("storage", ["rows", "csc", "operator"])
def test_converges_at_its_defaults(solver, shape, storage):
    X, y = regression(*shape)
    model = Lasso(0.1, solver=solver).fit(EVERY_STORAGE[storage](X), y)
    assert model.converged_
    assert_fit_within_gap(model, X, y)


@each_solver
def test_a_case_worked_by_hand(solver):
    X, y = [[1, 0, 2], [2, 1, 0], [0, 1, 1], [1, -1, 0]], [1, 2, 3, 4]
    model = Lasso(1 / 4, fit_intercept=False, solver=solver, tol=1e-13).fit(X, y)
    assert_allclose(model.coef_, [16 / 13, 0, 4 / 13], rtol=1e-5)


@settings(max_examples=150)
@given(st.data(), st.sampled_from(SPLITTING), st.integers(3, 31), st.integers(1, 30))
def test_every_option_and_storage(data, solver, rows, cols):
    def one_of(*choices):
        return data.draw(st.sampled_from(choices))

    seed = data.draw(st.integers(0, 2**16))
    rng = np.random.default_rng(seed)
    X, y = regression(rows, cols, seed=seed, correlation=one_of(0, 0.6))
    l1_ratio = one_of(1, 0.5, 0)
    units = one_of(1, 1e-30, 1e30) if l1_ratio == 1 else 1  # a ridge does not scale with y
    X, y = as_dtype(X, one_of(*DTYPES)), units * y
    weights = one_of(None, np.r_[1, 1, rng.integers(0, 3, rows - 2)])
    options = {
        "fit_intercept": one_of(True, False),
        "standardize": one_of(True, False),
        "positive": one_of(False, True),
        "penalty_factor": one_of(None, np.r_[1, rng.choice([0.5, 2, np.inf], cols - 1)]),
    }
    largest = Problem(X, y, sample_weight=weights, **options).largest_alpha() or 1
    alpha = largest * one_of(0.3, 0.05, 2)
    model = ElasticNet(alpha, l1_ratio=l1_ratio, solver=solver, tol=1e-6, **options)
    model.fit(EVERY_STORAGE[one_of(*EVERY_STORAGE)](X), y, weights)
    assert model.converged_
    assert_fit_within_gap(model, X, y, weights)


@each_solver
@pytest.mark.filterwarnings("ignore::pauca.GridEdgeWarning")
def test_paths_cross_validation_and_several_responses(solver):
    X, y = regression(37, 20)
    grid = {"alphas": 5, "eps": 0.02}
    assert_allclose(
        lasso_path(X, y, solver=solver, **grid)[1], lasso_path(X, y, **grid)[1], atol=1e-3
    )
    grid = {"alphas": [1, 0.3, 0.1], "cv": 3}
    model = LassoCV(solver=solver, **grid).fit(X, y)
    assert_allclose(model.mse_path_, LassoCV(**grid).fit(X, y).mse_path_, rtol=1e-2)
    assert_fit_within_gap(model, X, y)
    Y = np.c_[y, y[::-1]]
    assert_allclose(
        Lasso(0.1, solver=solver).fit(X, Y).coef_, Lasso(0.1).fit(X, Y).coef_, atol=1e-3
    )


@each_solver
def test_a_warm_start_saves_iterations(solver, data):
    model = Lasso(0.1, solver=solver, warm_start=True)
    cold = model.fit(*data).n_iter_
    assert model.fit(*data).n_iter_ < cold
    assert_fit_within_gap(model, *data)


@each_solver
def test_an_early_stop_warns_and_reports_a_true_gap(solver, data):
    with pytest.warns(ConvergenceWarning, match="max_iter=3") as caught:
        model = Lasso(0.1, solver=solver, max_iter=3).fit(*data)
    assert (len(caught), model.n_iter_, model.converged_) == (1, 3, False)
    assert_fit_within_gap(model, *data)


@each_solver
def test_the_callback_sees_each_check_of_the_gap(solver, data):
    seen = []
    model = Lasso(0.1, solver=solver, callback=lambda *record: seen.append(record)).fit(*data)
    iterations, objectives, gaps, _ = np.transpose(seen)
    assert_array_equal(iterations, np.arange(0, model.n_iter_ + 1, 10))
    assert gaps[-1] == pytest.approx(model.dual_gap_, abs=1e-12)  # which is computed afresh
    assert (objectives - gaps <= objectives[-1] * (1 + 1e-14)).all()


@pytest.mark.parametrize("solver", ["pl-admm", "dl-admm"])
def test_admm_ends_with_the_exact_solution_on_its_support(solver):
    X, y = regression(60, 150)
    model = Lasso(0.1, solver=solver, tol=1e-6).fit(X, y)
    assert_allclose(model.coef_, Lasso(0.1).fit(X, y).coef_, atol=1e-6)


@pytest.mark.parametrize("spread", [1, 1e-3])
def test_admm_converges_on_a_rounded_metric_or_replaces_it(spread):
    """With nearly parallel columns, its margin would hide the small eigenvalues."""
    X, y = regression(260, 1100)
    X = X[:, :1] + spread * X
    model = Lasso(0.1 * spread, solver="dl-admm", max_iter=1000).fit(X, y)
    assert model.converged_
    assert_fit_within_gap(model, X, y)


@each_solver
def test_unpenalised_columns_are_refused_by_name(solver, data):
    with pytest.raises(ValueError, match=f"{solver}.*alpha|alpha.*{solver}"):
        Lasso(0, solver=solver).fit(*data)
    with pytest.raises(ValueError, match=f"{solver}.*penalty_factor|penalty_factor.*{solver}"):
        Lasso(solver=solver, penalty_factor=np.arange(25)).fit(*data)


def test_a_lifted_problem_too_large_for_memory_is_refused():
    X = EVERY_STORAGE["csc"](([1.0, 2.0], ([0, 1], [0, 1])), shape=(10**6, 10**6))
    with pytest.raises((MemoryError, ValueError), match="fft-lifted"):
        Lasso(1e-9, solver="fft-lifted").fit(X, np.arange(10.0**6))


@each_solver
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_results_do_not_depend_on_the_number_of_threads(solver):
    X, y = regression(101, 3000)
    fits = [Lasso(0.3, solver=solver, max_iter=5, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 2)]
    assert_array_equal(fits[0].coef_, fits[1].coef_)
    assert fits[0].dual_gap_ == fits[1].dual_gap_
