"""Seeded random problems, awkward on purpose, for convolutional coding and the classifier.

Each answer is judged on the explicit matrix. CI runs a slice. PAUCA_TRIALS and PAUCA_SEED are as
in test_differential.py, with one problem here for every five there.
"""

import warnings

import numpy as np
import pytest
from scipy import special

from pauca import SparseRepresentationClassifier, convolutional_encode
from problems import DTYPES, STORAGES, as_dtype, convolution_matrix, subspaces
from splitting_checks import CODING_SOLVERS, primal_and_dual, unit_rows
from test_differential import FIRST, TRIALS, Dice

BATCH = 100


def assert_honest(A, b, alpha, x, report, tol, positive=False):
    """The reported gap must be at least the one that the scaled residual proves."""
    objective, gap, converged = report
    primal, dual = primal_and_dual(A, b, alpha, x, positive)
    dual = max(dual, 0)
    # A correlation is known to some roundings of b and Ax, and alpha must be told from that.
    longest = np.sqrt((A * A).sum(axis=0).max())
    blur = 1e-13 * (np.linalg.norm(b) + longest * abs(x).sum()) * longest / alpha
    slack = (1e-11 + blur) * primal + 1e-14 * (b @ b)
    assert abs(objective - primal) <= slack
    assert primal - dual <= gap + slack
    assert primal - dual <= tol * primal + slack or not converged


def awkward_filters(dice, size):
    rng = dice.rng
    filters = rng.standard_normal((rng.integers(1, 5), *size))
    if dice.rarely():  # smooth, so that shifts are nearly parallel
        filters = 1 + dice.one_of(0, 0.1) * filters
    if dice.rarely():  # ties
        filters = np.round(filters)
    if dice.rarely():
        filters[rng.random(filters.shape) < 0.7] = 0
    if dice.rarely():
        filters[-1] = dice.one_of(0, 1, -1) * filters[0]
    if dice.rarely():
        filters *= 2.0 ** rng.integers(-10, 10, (len(filters), *[1] * len(size)))
    return filters * 2.0 ** (dice.rarely() * rng.integers(-100, 100))


def check_convolutional_coding(dice):
    rng, solver = dice.rng, dice.one_of("auto", "auto", "cd", dice.one_of(*CODING_SOLVERS))
    longest = dice.one_of((70,), (70,), (20, 20), (20, 20), (6, 7, 9), dice.one_of((700,), (30,)))
    grid = tuple(rng.integers(1, np.add(longest, 1)))
    halved = solver == "cd" or not dice.rarely()
    size = tuple(rng.integers(1, np.add(grid, 2) // 2 + 1 if halved else np.add(grid, 1)))
    filters = awkward_filters(dice, size)
    layout = {
        "boundary": dice.one_of("circular", "zero"),
        "origin": dice.one_of(0, "center", rng.integers(size)),
        "mask": dice.one_of(None, None, rng.random(grid) < dice.one_of(0.1, 0.7, 0.95)),
    }
    A = convolution_matrix(filters, grid, **layout)
    x = rng.standard_normal(A.shape[1]) * (rng.random(A.shape[1]) < 0.05)
    noise = rng.standard_normal(A.shape[0])
    b = dice.one_of(A @ x / (abs(filters).max() or 1), noise, np.round(noise), 5 + noise)
    b = b * 2.0 ** (dice.rarely() * rng.integers(-200, 200))
    present = np.ravel(True if layout["mask"] is None else layout["mask"])
    b, signal = b * present, np.where(present, b, np.nan).reshape(grid)
    alpha = (abs(A.T @ b).max() or 1) * dice.one_of(1e-3, 0.03, 0.03, 0.3, 0.3, 1, 2)
    tol, positive = dice.one_of(1e-4, 1e-4, 1e-8), dice.rarely()
    max_iter = dice.one_of(2, 7, 25) if dice.rarely() else (None if solver == "auto" else 300)

    options = {"tol": tol, "positive": positive, "solver": solver, "max_iter": max_iter}
    found = convolutional_encode(signal, filters, alpha, **layout, **options)
    report = found.objective, found.gap, found.converged
    assert_honest(A, b, alpha, found.x.ravel(), report, tol, positive)
    assert found.converged or max_iter
    assert found.n_iter <= (max_iter or np.inf)


def check_classification(dice):
    rng = dice.rng
    sizes = rng.integers(1, (6, 10, 60, dice.one_of(4, 4, 4, 80)))
    X, y, samples, _ = subspaces(*sizes, corrupted=dice.one_of(0, 0.2), seed=rng)
    if dice.rarely():  # nearly parallel, as images are
        X, samples = X + 30, samples + 30
    if dice.rarely():
        X, samples = np.round(X), np.round(samples)
    if dice.rarely():
        X[rng.integers(len(X))] = dice.one_of(0, 1, -1) * X[0]
    if dice.rarely():
        samples[0] = dice.one_of(0 * X[0], X[0], np.eye(X.shape[1])[0])
    if dice.rarely():
        X, samples = (M * 2.0 ** rng.integers(-300, 300, (len(M), 1)) for M in (X, samples))
    else:
        X, samples = (as_dtype(M, dice.one_of(*DTYPES)) for M in (X, samples))
    model = SparseRepresentationClassifier(
        dice.one_of(1e-4, 0.01, 0.01, 0.3),
        occlusion=not dice.rarely(),
        max_iter=2 if dice.rarely() else None,
    )
    model.fit(STORAGES[dice.one_of(*STORAGES)](X), y)
    found = model.encode(STORAGES[dice.one_of(*STORAGES)](samples))

    A, B = unit_rows(X).T, unit_rows(samples)
    dictionary = np.c_[A, model.occlusion * np.eye(len(A))]
    reports = zip(found.objective, found.gap, found.converged, strict=True)
    for b, x, report in zip(B, np.c_[found.codes, found.occlusions], reports, strict=True):
        assert_honest(dictionary, b, model.alpha, x, report, model.tol)
    assert found.converged.all() or model.max_iter
    left = np.array([B - (found.codes * (y == label)) @ A.T for label in model.classes_])
    squares = 2 * special.huber(model.alpha, left) if model.occlusion else left**2
    np.testing.assert_allclose(found.residuals, np.sqrt(squares.sum(axis=2)).T, atol=1e-11)
    coded = found.codes.any(axis=1)
    assert (found.predicted == model.classes_[found.residuals.argmin(axis=1)])[coded].all()


CHECKS = [*3 * [check_convolutional_coding], check_classification]


@pytest.mark.parametrize("first", range(FIRST, FIRST + TRIALS // 5, BATCH))
def test_no_wrong_answer_passes_as_right(first):
    failures = {}
    for seed in range(first, first + BATCH):
        check = CHECKS[seed % len(CHECKS)]
        try:
            with warnings.catch_warnings(action="ignore"):
                check(Dice(seed))
        except (AssertionError, ValueError) as error:
            failures[seed] = f"{check.__name__}: {error}"[:300]
    assert not failures, "\n".join(f"seed {seed}, {why}" for seed, why in failures.items())
