"""Proves a solution optimal in NumPy, in extended precision, with nothing from the solver."""

import numpy as np
from scipy import sparse

EPS = np.finfo(np.float64).eps


class Problem:
    """The elastic net as min |b - Aw|^2 / 2 + sum_j l1_j |w_j| + l2_j w_j^2 / 2."""

    def __init__(
        self,
        X,
        y,
        *,
        l1_ratio=1.0,
        fit_intercept=True,
        standardize=False,
        positive=False,
        sample_weight=None,
        penalty_factor=None,
    ):
        X = X.astype(float).toarray() if sparse.issparse(X) else X
        X, y = np.asarray(X, np.longdouble), np.asarray(y, np.longdouble)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
        X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        v = weights / np.sum(weights, dtype=np.longdouble)

        # Measuring from the first row makes the mean of a constant column exact.
        x_mean, y_mean = X[0] + v @ (X - X[0]), y[0] + v @ (y - y[0])
        deviations = np.sqrt(v @ (X - x_mean) ** 2)
        self.scales = np.where(standardize & (deviations > 0), deviations, 1)
        self.x_mean, self.y_mean = (x_mean, y_mean) if fit_intercept else (0 * x_mean, 0)
        self.A = np.sqrt(v)[:, None] * (X - self.x_mean)
        self.b = np.sqrt(v) * (y - self.y_mean)
        self.norms = np.sqrt(np.sum(self.A**2, axis=0))

        factors = np.ones(X.shape[1]) if penalty_factor is None else np.asarray(penalty_factor)
        self.allowed = np.isfinite(factors)
        self.factors = np.where(self.allowed, factors, 0).astype(np.longdouble)
        self.l1_ratio, self.positive = l1_ratio, positive

    def penalties(self, alpha):
        l1 = alpha * self.l1_ratio * self.factors * self.scales
        return l1, alpha * (1 - self.l1_ratio) * self.factors * self.scales**2

    def residual(self, w):
        support = np.flatnonzero(w)
        return self.b - self.A[:, support] @ w[support]

    def objective(self, alpha, coef, intercept=None):
        """Without an intercept, that of the best one."""
        w = np.asarray(coef, np.longdouble)
        assert not w[~self.allowed].any(), "an excluded column is in the model"
        assert not (self.positive and (w < 0).any()), "a coefficient is negative"
        l1, l2 = self.penalties(alpha)
        r = self.residual(w)
        offset = 0 if intercept is None else intercept - (self.y_mean - self.x_mean @ w)
        return (r @ r + offset**2) / 2 + l1 @ abs(w) + l2 @ w**2 / 2

    def noise(self, w):
        """How well float64 can know each column's correlation with the residual."""
        return 8 * EPS * self.norms * (np.sqrt(self.b @ self.b) + self.norms @ abs(w))

    def floor(self, coef):
        """The excess that rounding alone explains, in the coefficients and the intercept."""
        w = abs(np.asarray(coef, np.longdouble))
        return self.noise(w) @ w + (8 * EPS * (abs(self.y_mean) + abs(self.x_mean) @ w)) ** 2

    def gap(self, alpha, coef):
        """The duality gap at the residual, made feasible by a projection and a scaling."""
        w = np.asarray(coef, np.longdouble)
        l1, l2 = self.penalties(alpha)
        r, noise = self.residual(w), self.noise(w)

        def pull(g):
            return np.where(
                self.allowed, np.maximum((g if self.positive else abs(g)) - noise, 0), 0
            )

        free = self.allowed & (l1 == 0) & (l2 == 0) & (self.norms > 0)
        theta, held = r, np.zeros_like(free)
        while (pulling := free & ~held & (pull(theta @ self.A) > 0)).any():
            held |= pulling | (free & (w != 0))
            theta = self.orthogonal_part(r, held)
        g = theta @ self.A

        def gap_at(t):
            ridged = l2 > 0
            conjugate = np.maximum(t * pull(g) - l1, 0)[ridged] ** 2 / (2 * l2[ridged])
            fit = np.sum((r - t * theta) ** 2) / 2
            return fit + l1 @ abs(w) + l2 @ w**2 / 2 + conjugate.sum() - t * (g @ w)

        over = (l1 > 0) & (pull(g) > l1)
        scaled = gap_at(np.min(l1[over] / pull(g)[over], initial=1))
        return scaled if self.l1_ratio == 1 else min(scaled, gap_at(1))

    def orthogonal_part(self, r, columns):
        if columns.any():
            basis = self.A[:, columns] / self.norms[columns]
            for _ in range(3):  # LAPACK works in float64, so refine
                r = r - basis @ np.linalg.lstsq(basis.astype(float), r.astype(float), 1e-12)[0]
        return r

    def largest_alpha(self):
        """The least penalty that keeps the penalised columns out, if signs are free."""
        l1 = self.penalties(1)[0]
        r = self.orthogonal_part(self.b, self.allowed & (self.factors == 0) & (self.norms > 0))
        return float(np.max(abs(r @ self.A)[l1 > 0] / l1[l1 > 0]))

    def assert_optimal(self, alpha, coef, intercept=0.0, reported_gap=0.0, tol=1e-8):
        objective = self.objective(alpha, coef, intercept)
        allowance = tol * objective + self.floor(coef)
        excess = self.gap(alpha, coef) + objective - self.objective(alpha, coef)
        assert excess <= allowance
        assert 0 <= reported_gap <= allowance


def problem_of(model, X, y, sample_weight=None):
    return Problem(
        X,
        y,
        l1_ratio=getattr(model, "l1_ratio_", getattr(model, "l1_ratio", 1.0)),
        fit_intercept=model.fit_intercept,
        standardize=model.standardize,
        positive=model.positive,
        sample_weight=sample_weight,
        penalty_factor=model.penalty_factor,
    )


def assert_solved(model, X, y, sample_weight=None):
    """A fitted estimator holds the optimum of its own problem, and says so."""
    alpha = model.alpha_ if hasattr(model, "alpha_") else model.alpha
    assert model.converged_
    problem = problem_of(model, X, y, sample_weight)
    problem.assert_optimal(alpha, model.coef_, model.intercept_, model.dual_gap_, model.tol)


def assert_path_solved(path, X, y, **options):
    problem = Problem(X, y, fit_intercept=False, **options)
    alphas, coefs, gaps = path
    assert coefs.shape == (X.shape[1], len(alphas))
    for alpha, coef, gap in zip(alphas, coefs.T, gaps, strict=True):
        problem.assert_optimal(alpha, coef, reported_gap=gap)
