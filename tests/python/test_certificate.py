"""The other tests rest on the certificate, so it must accept optima and reject anything else."""

import numpy as np
import pytest

from certificate import Problem

# Orthogonal columns of unit variance, with correlations 3, -2 and 0.5, have closed-form solutions.
X = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], float)
Y = X @ [3, -2, 0.5] + 7

OPTIMA = [
    (1.0, {}, [2, -1, 0]),
    (0.0, {}, [3, -2, 0.5]),
    (1.0, {"l1_ratio": 0.5}, [2.5 / 1.5, -1, 0]),
    (1.0, {"l1_ratio": 0.0, "positive": True}, [1.5, 0, 0.25]),
    (1.0, {"positive": True}, [2, 0, 0]),
    (0.0, {"positive": True}, [3, 0, 0.5]),
    (1.0, {"penalty_factor": [2, np.inf, 0]}, [1, 0, 0.5]),
]


@pytest.mark.parametrize(("alpha", "options", "optimum"), OPTIMA)
def test_accepts_only_the_optimum(alpha, options, optimum):
    problem = Problem(X, Y, **options)
    problem.assert_optimal(alpha, optimum, 7)
    with pytest.raises(AssertionError):
        problem.assert_optimal(alpha, optimum, 7.001)
    for step in [*np.eye(3) / 1000, -np.eye(3)[0] * optimum]:
        with pytest.raises(AssertionError):
            problem.assert_optimal(alpha, optimum + step, 7)


@pytest.mark.parametrize(("alpha", "options", "optimum"), OPTIMA)
@pytest.mark.parametrize("shrinkage", [0, 0.5, 1.5])
def test_gap_bounds_the_excess(alpha, options, optimum, shrinkage):
    problem = Problem(X, Y, **options)
    coef = shrinkage * np.array(optimum)
    excess = problem.objective(alpha, coef) - problem.objective(alpha, optimum)
    assert problem.gap(alpha, coef) >= excess * (1 - 1e-12) > 0
