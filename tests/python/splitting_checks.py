"""Holds an approximate solution and its reported gap against a proven bound on the minimum.

The main engine supplies a far better solution, whose gap is recomputed here. That gives a lower
bound which owes nothing to the solver in question, nor to its choice of a dual point.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special

from certificate import problem_of
from pauca import ElasticNet, Lasso
from problems import convolution_matrix

SPLITTING = ["ista", "fista", "pl-admm", "dl-admm", "fft", "fft-lifted"]
CODING_SOLVERS = ["auto", "cd", *SPLITTING[:-1]]

# How near the lower bound is to the minimum, relatively.
SLACK = 1e-9


def assert_within_gap(objective, gap, lower, tol, floor=0):
    """tol is None for a solver that was stopped early, whose gap must hold all the same."""
    assert objective - lower <= gap + SLACK * objective + floor
    assert gap >= 0
    assert tol is None or gap <= tol * objective * (1 + SLACK) + floor


def assert_fit_within_gap(model, X, y, sample_weight=None):
    """X is an array or a sparse matrix, whatever form of it the model was fitted to."""
    problem = problem_of(model, X, y, sample_weight)
    alpha = model.alpha_ if hasattr(model, "alpha_") else model.alpha
    names = "fit_intercept", "standardize", "positive", "penalty_factor"
    options = {name: getattr(model, name) for name in names}
    exact = ElasticNet(alpha, l1_ratio=problem.l1_ratio, tol=1e-13, **options)
    best = exact.fit(X, y, sample_weight).coef_
    lower = problem.objective(alpha, best) - problem.gap(alpha, best)
    objective = problem.objective(alpha, model.coef_, model.intercept_)
    tol = model.tol if model.converged_ else None
    assert_within_gap(objective, model.dual_gap_, lower, tol, problem.floor(best))


def primal_and_dual(A, b, alpha, x, positive=False):
    """|b - Ax|^2 / 2 + alpha |x|_1, and the lower bound on its minimum from the scaled residual."""
    assert not (positive and (x < 0).any()), "a coefficient is negative"
    r = b - A @ x
    pull = (A.T @ r if positive else abs(A.T @ r)).max()
    y = r * (alpha / max(pull, alpha))
    return r @ r / 2 + alpha * abs(x).sum(), b @ y - y @ y / 2


def assert_code_within_gap(A, b, alpha, x, objective, gap, tol, positive=False):
    exact = Lasso(alpha / len(b), fit_intercept=False, positive=positive, tol=1e-13).fit(A, b)
    lower = primal_and_dual(A, b, alpha, exact.coef_, positive)[1]
    assert objective == pytest.approx(primal_and_dual(A, b, alpha, x, positive)[0], rel=1e-10)
    assert_within_gap(objective, gap, lower, tol)


def assert_coded(result, signal, filters, alpha, *, tol=1e-4, mask=None, positive=False, **layout):
    """Takes the arguments that convolutional_encode did, but for those that steer its solver."""
    dims = filters.ndim - 1
    batch, grid = signal.shape[:-dims], signal.shape[-dims:]
    whole = convolution_matrix(filters, grid, **layout)
    present = np.broadcast_to(True if mask is None else mask != 0, signal.shape)
    assert result.x.shape == (*batch, len(filters), *grid)
    assert result.reconstruction.shape == signal.shape
    for field in (result.objective, result.gap, result.n_iter, result.converged):
        assert np.shape(field) == batch
    assert tol is None or np.all(result.converged)
    for k in np.ndindex(batch):
        x, kept = result.x[k].ravel(), present[k].ravel()
        image = whole @ x
        assert_allclose(
            result.reconstruction[k].ravel(), image, atol=1e-12 * abs(filters).max() * abs(x).sum()
        )
        A = sparse.csc_array(whole.multiply(kept[:, None]))
        b = np.where(kept, signal[k].ravel(), 0)
        objective, gap = np.asarray(result.objective)[k], np.asarray(result.gap)[k]
        assert_code_within_gap(A, b, alpha, x, objective, gap, tol, positive)


def unit_rows(X):
    X = X.toarray() if sparse.issparse(X) else X
    X = np.asarray(X, np.float64)
    norms = np.hypot.reduce(X, axis=1, keepdims=True, initial=0)
    return X / np.where(norms > 0, norms, 1)


def assert_represented(found, model, X, y, samples):
    """found is model.encode(samples), after model.fit(X, y)."""
    A, B = unit_rows(X).T, unit_rows(samples)
    dictionary, unknowns = A, found.codes
    if model.occlusion:
        dictionary, unknowns = np.c_[A, np.eye(len(A))], np.c_[found.codes, found.occlusions]
    else:
        assert not found.occlusions.any()
    tol = model.tol if model.max_iter is None else None
    assert tol is None or found.converged.all()
    for b, x, objective, gap in zip(B, unknowns, found.objective, found.gap, strict=True):
        assert_code_within_gap(dictionary, b, model.alpha, x, objective, gap, tol)

    classes = np.unique(y)
    left = np.array([B - (found.codes * (y == label)) @ A.T for label in classes])
    squares = 2 * special.huber(model.alpha, left) if model.occlusion else left**2
    assert_allclose(found.residuals, np.sqrt(squares.sum(axis=2)).T, atol=1e-12)
    commonest = np.unique(y, return_counts=True)[1].argmax()
    best = np.where(found.codes.any(axis=1), found.residuals.argmin(axis=1), commonest)
    assert_array_equal(found.predicted, classes[best])
