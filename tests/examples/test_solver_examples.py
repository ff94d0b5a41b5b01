import numpy as np
import pytest
import scaling
import solvers
from lasso_problems import draw, watch
from sklearn.linear_model import LassoLars


def least_objective(problem):
    rows = len(problem.b)
    x = LassoLars(problem.penalty / rows, fit_intercept=False).fit(problem.A, problem.b).coef_
    return np.sum((problem.b - problem.A @ x) ** 2) / 2 + problem.penalty * np.abs(x).sum()


def iterations(name, solver):
    return watch(draw(*solvers.PROBLEMS[name]), solver, 1e-4)[-1].iteration


@pytest.mark.parametrize("solver", solvers.SOLVERS)
def test_every_plotted_gap_bounds_the_excess(solver):
    problem = draw("Gaussian", 30, 80, 10)
    checks, least = watch(problem, solver, solvers.TOL), least_objective(problem)
    assert checks[-1].relative_gap <= solvers.TOL
    assert checks[-1].objective == pytest.approx(least, rel=solvers.TOL)
    assert all(1 - least / check.objective <= check.relative_gap + 1e-12 for check in checks)


def test_a_limit_ends_a_fit_at_its_first_check():
    assert len(watch(draw(*solvers.PROBLEMS["F"]), "ista", solvers.TOL, limit=-1)) == 1


@pytest.mark.parametrize("name", ["E", "F"])
def test_fftlasso_suits_smooth_and_positive_columns(name):
    assert 2 * iterations(name, "fft") < iterations(name, "fista")


def test_the_published_fftlasso_needs_more_iterations_than_the_scaled():
    assert iterations("A", "fft-lifted") > 3 * iterations("A", "fft")


def test_the_scaling_experiment_measures_the_fit_that_it_names():
    problem = draw("Gaussian", 64, 128, scaling.DIVISOR)
    last = watch(problem, "fft", scaling.TOL)[-1]
    assert scaling.measure("fft", 64, 128).iterations == last.iteration
