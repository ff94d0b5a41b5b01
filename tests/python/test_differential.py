"""Seeded random problems, awkward on purpose, through every solver and against independent checks.

CI runs a slice. `make test-long` sets PAUCA_TRIALS to 100,000, and PAUCA_SEED starts elsewhere.
"""

import os
import warnings

import numpy as np
import pytest
from numpy.linalg import norm

from certificate import assert_path_solved, problem_of
from pauca import Convolution, ElasticNet, bpdn, enet_path, lars_path, orthogonal_mp, sparse_encode
from problems import DENSE_STORAGES, DTYPES, EVERY_STORAGE, as_dtype, convolution_matrix, regression
from pursuit_checks import assert_path_stationary, assert_stationary, unit_columns
from splitting_checks import SPLITTING

FIRST, TRIALS = int(os.environ.get("PAUCA_SEED", "0")), int(os.environ.get("PAUCA_TRIALS", "1000"))
BATCH, LARGE_BATCH = 250, 6


class Dice:
    def __init__(self, seed, large=False):
        self.large = large
        self.rng = np.random.default_rng(seed)

    def one_of(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def rarely(self):
        return self.rng.random() < 0.2


def spoil_columns(dice, X):
    """May make X sparse, repeat some of its columns, or make one constant."""
    rng, cols = dice.rng, X.shape[1]
    if dice.rarely():
        X[rng.random(X.shape) < 0.7] = 0
    if dice.rarely():
        copies, originals = rng.integers(cols, size=(2, 1 + cols // 3))
        X[:, copies] = X[:, originals] * rng.choice([-1, 1], copies.size)
    if dice.rarely():
        X[:, rng.integers(cols)] = dice.one_of(0, 0.75)


def awkward_matrix(dice):
    rng = dice.rng
    rows, cols = rng.integers((160, 200), (900, 1300)) if dice.large else rng.integers(1, 30, 2)
    X, y = regression(rows, cols, seed=rng, correlation=dice.one_of(0, 0.6, 0.99))
    if dice.large and dice.one_of(True, False):  # a dense model
        y = y + 3 * rng.standard_normal(rows)
    if dice.rarely():  # rank deficient
        X = X[:, : 1 + cols // 4] @ rng.integers(-2, 3, (1 + cols // 4, cols)).astype(float)
        X = np.round(64 * X) / 64 if dice.rarely() else X
    if dice.rarely():  # ties
        X, y = np.round(X), np.round(y)
    spoil_columns(dice, X)
    return X, y


def stored_problem(dice):
    """The matrix as an array, as pauca gets it, and the response."""
    X, y = awkward_matrix(dice)
    rng = dice.rng
    if dice.rng.random() < 0.1 and not dice.large:
        filters, boundary = X[:3, : len(X)], dice.one_of("circular", "zero")
        operator = Convolution(filters, len(X), boundary=boundary)
        return convolution_matrix(filters, (len(X),), boundary).toarray(), operator, y
    storage = dice.one_of(*([*DENSE_STORAGES, "csc"] if dice.large else EVERY_STORAGE))
    dtype = dice.one_of("float64", dice.one_of(*DTYPES))
    if dtype.startswith("float"):
        X = X + dice.rarely() * 10 ** rng.uniform(0, 4, X.shape[1])
        X = X * 2.0 ** (dice.rarely() * rng.integers(-20, 20, X.shape[1]))
        X = X * 2.0 ** (dice.rarely() * rng.integers(-60, 60))
    X = as_dtype(X, dtype)
    X = X.astype(float) if "operator" in storage else X
    return X, EVERY_STORAGE[storage](X), y * 2.0 ** (dice.rarely() * rng.integers(-200, 200))


def check_lasso(dice):
    """Whatever it reports, the gap must cover its distance from the best answer that is known."""
    (X, stored, y), rng = stored_problem(dice), dice.rng
    rows, cols = X.shape
    solver = dice.one_of("auto", "auto", "auto", "cd", "lars", "irls", dice.one_of(*SPLITTING))
    solver = "auto" if dice.large else solver
    free = [] if solver in [*SPLITTING, "lars"] else [0]
    weights = np.r_[1, rng.choice([0, 0.3, 1, 100], rows - 1)] if dice.rarely() else None
    options = {
        "l1_ratio": 1 if solver == "lars" else dice.one_of(1, 1, 0.999, 0.5, 0),
        "fit_intercept": dice.one_of(True, False),
        "standardize": dice.one_of(True, False),
        "positive": solver != "irls" and dice.rarely(),
        "penalty_factor": rng.choice([*free, 0.5, 1, 1, 3, np.inf], cols)
        if dice.rarely()
        else None,
    }
    problem = problem_of(ElasticNet(**options), X, y, weights)
    l1 = problem.factors * problem.scales
    largest = float(np.max(abs(problem.b @ problem.A)[l1 > 0] / l1[l1 > 0], initial=0)) or 1
    shares = (0.003, 0.03, 0.1) if dice.large else (*free, 1e-4, 0.03, 0.03, 0.3, 0.3, 1, 2)
    alpha = largest * dice.one_of(*shares)
    max_iter = 2 if dice.rarely() else (None if solver in ("auto", "lars") else 300)

    model = ElasticNet(alpha, solver=solver, max_iter=max_iter, **options).fit(stored, y, weights)
    best = ElasticNet(alpha, **options).fit(X, y, weights)
    # A ridge far below rounding leaves nearly dependent columns unpenalised, which may be refused.
    resolvable = options["l1_ratio"] > 0 or alpha > 1e-30
    assert best.converged_ or not resolvable
    objective = problem.objective(alpha, model.coef_, model.intercept_)
    least = problem.objective(alpha, best.coef_)
    floor = problem.floor(best.coef_) + problem.floor(model.coef_) + 1e-13 * objective
    assert problem.gap(alpha, best.coef_) <= max(1e-8 * least, best.dual_gap_ * 1.01) + floor
    assert objective - least <= model.dual_gap_ + floor
    assert objective - least <= model.tol * objective + floor or not model.converged_
    assert model.converged_ or solver != "auto" or max_iter or not resolvable


def check_path(dice):
    X, stored, y = stored_problem(dice)
    options = {
        "l1_ratio": dice.one_of(1, 1, 0.5),
        "standardize": dice.one_of(True, False),
        "positive": dice.rarely(),
        "sample_weight": np.r_[1, dice.rng.choice([0, 1], len(y) - 1)] if dice.rarely() else None,
    }
    alphas, coefs, gaps = enet_path(stored, y, alphas=60, eps=dice.one_of(0.03, 0.3), **options)
    some = dice.rng.choice(len(alphas), 8, replace=False)
    assert_path_solved((alphas[some], coefs[:, some], gaps[some]), X, y, **options)


def pursuit_problem(dice):
    A, b = awkward_matrix(dice)
    A = A * 2.0 ** (dice.rarely() * dice.rng.integers(-7, 8, A.shape[1]))
    A, b = (array * 2.0 ** (dice.rarely() * dice.rng.integers(-60, 60)) for array in (A, b))
    return A, EVERY_STORAGE[dice.one_of(*EVERY_STORAGE)](A), b


def check_lars(dice):
    (A, stored, b), positive = pursuit_problem(dice), dice.rarely()
    path = lars_path(stored, b, method="lasso", positive=positive, max_iter=10**4)
    assert_path_stationary(A, b, path, positive=positive)


def check_coding(dice):
    (A, stored, b), positive = pursuit_problem(dice), dice.rarely()
    penalty = dice.one_of(0.5, 0.01) * abs(b @ A).max()
    codes = sparse_encode([b, -b], stored.T, alpha=penalty, positive=positive)
    assert_stationary(A, np.c_[b, -b], penalty, codes.T, positive)


def check_omp(dice):
    """Ties leave its choices open, but the fit is least squares, and beats the best atom alone."""
    A, stored, b = pursuit_problem(dice)
    count = dice.rng.integers(A.shape[1]) + 1
    x = orthogonal_mp(stored, b, n_nonzero_coefs=count).reshape(-1)
    pulls = abs((b - A @ x) @ unit_columns(A))
    rounding = 1e-11 * (norm(b) + norm(A, axis=0) @ abs(x))
    assert np.count_nonzero(x) <= count
    assert (pulls[x != 0] <= rounding).all()
    assert norm(b - A @ x) ** 2 <= (b @ b - abs(b @ unit_columns(A)).max() ** 2) + rounding * norm(
        b
    )


def check_bpdn(dice):
    A, stored, b = pursuit_problem(dice)
    atoms = unit_columns(A)
    least = norm(b - atoms @ np.linalg.lstsq(atoms, b, 1e-9)[0])
    bound = least + dice.one_of(0.9, 0.3, 0.01) * (norm(b) - least) + 1e-9 * norm(b)
    result = bpdn(stored, b, max_residual=bound)
    residual, size = b - A @ result.x, abs(result.x).sum()
    assert norm(residual) <= bound * (1 + 1e-8)
    if size > 0:
        norms = norm(A, axis=0)
        rounding = 1e-15 * (norm(b) + norms @ abs(result.x))  # in the residual
        largest = (abs(residual @ A) - rounding * norms).max()
        dual = b @ residual - bound * norm(residual) + rounding * (norm(b) + bound)
        assert (size * (1 - 1e-7) - result.gap) * largest <= dual


CHECKS = [*6 * [check_lasso], check_path, check_lars, check_coding, check_omp, check_bpdn]
# These have the shadow, blended sweeps and Gram matrices in integers.
LARGE_CHECKS = [check_lasso, check_lasso, check_path]


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("first", range(FIRST, FIRST + TRIALS, BATCH))
def test_no_wrong_answer_passes_as_right(first, large):
    checks, failures = LARGE_CHECKS if large else CHECKS, {}
    for seed in range(first, first + (LARGE_BATCH if large else BATCH)):
        check = checks[seed % len(checks)]
        try:
            with warnings.catch_warnings(action="ignore"):
                check(Dice(seed, large))
        except (AssertionError, ValueError) as error:
            failures[seed] = f"{check.__name__}: {error}"[:300]
    assert not failures, "\n".join(f"seed {seed}, {why}" for seed, why in failures.items())
