"""What each pursuit must satisfy, in plain NumPy and SciPy, with nothing from the solver."""

import numpy as np
from numpy.linalg import norm
from numpy.testing import assert_allclose
from scipy.optimize import linprog, nnls


def unit_columns(A):
    norms = norm(A, axis=0)
    return A / np.where(norms > 0, norms, 1)


def greedy_fit(A, b, count=None, tol=0.0, positive=False):
    """The fitted signal and the support of matching pursuit, refitting from scratch each step."""
    atoms, support, residual = unit_columns(A), [], b
    while len(support) != count and residual @ residual > tol:
        scores = residual @ atoms if positive else abs(residual @ atoms)
        if scores.max() <= 1e-12 * norm(b):
            break
        support.append(scores.argmax())
        chosen = atoms[:, support]
        x = nnls(chosen, b)[0] if positive else np.linalg.lstsq(chosen, b)[0]
        assert x[-1] != 0, "the reference itself is stuck"
        support, residual = list(np.compress(x != 0, support)), b - chosen @ x
    return b - residual, sorted(support)


def assert_stationary(A, B, penalties, X, positive=False, lasso=True):
    """Column k of X meets the optimality conditions for column k of B, or B's only one.

    Least-angle regression meets them except for the signs.
    """
    norms = norm(A, axis=0)
    correlations = A.T @ (B - A @ X)
    slack = 1e-9 * penalties + 1e-11 * np.outer(norms, norm(B, axis=0) + norms @ abs(X))
    assert not (positive and (X < 0).any())
    assert ((correlations if positive else abs(correlations)) <= penalties + slack).all()
    along = correlations * np.sign(X) if lasso else abs(correlations)
    assert (along >= penalties - slack)[X != 0].all()


def assert_path_stationary(A, b, path, **kind):
    """At every knot and half way to the next, which shows that no knot is missing."""
    alphas, active, coefs = path
    assert (np.diff(alphas) < 0).all()
    assert not coefs[:, 0].any()
    assert set(np.flatnonzero(coefs[:, -1])) <= set(active)
    assert len(set(active)) == len(active)
    penalties = len(b) * np.r_[alphas, (alphas[1:] + alphas[:-1]) / 2]
    points = np.c_[coefs, (coefs[:, 1:] + coefs[:, :-1]) / 2]
    assert_stationary(A, b[:, None], penalties, points, **kind)


def least_l1_norm(A, b, positive=False):
    """Basis pursuit as a linear program."""
    signed = A if positive else np.c_[A, -A]
    return linprog(np.ones(signed.shape[1]), A_eq=signed, b_eq=b).fun


def assert_least_l1_norm(A, b, bound, result):
    """x is feasible, and its residual, scaled to be dual feasible, proves that none is smaller."""
    residual, l1_norm = b - A @ result.x, abs(result.x).sum()
    assert_allclose([norm(residual), result.residual_norm], bound, rtol=1e-8)
    largest = abs(residual @ A).max()
    assert_allclose(result.penalty, largest, rtol=1e-7)
    assert_allclose((b @ residual - bound * norm(residual)) / largest, l1_norm, rtol=1e-7)
    assert 0 <= result.gap <= 1e-8 * l1_norm
