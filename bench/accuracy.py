"""Objectives and duality gaps, recomputed in double by code that no contender shares."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from bench.workloads import Array, Problem


@dataclass(frozen=True)
class Solution:
    alphas: Array
    coefs: Any  # dense or sparse, with a column for each penalty, or for each response


def _factors(problem: Problem) -> Array:
    return np.ones(problem.X.shape[1]) if problem.factors is None else problem.factors


def _fit(problem: Problem, solution: Solution) -> tuple[Array, Array]:
    """The residuals and the objectives. The intercepts are the best for the coefficients."""
    coefs = sparse.csr_array(solution.coefs, dtype=float)
    Y = problem.y.reshape(len(problem.y), -1)
    if coefs.shape != (problem.X.shape[1], len(solution.alphas) * Y.shape[1]):
        raise ValueError(f"{coefs.shape[1]} solutions for {len(solution.alphas)} penalties")
    support = np.flatnonzero(np.diff(coefs.indptr))
    W = coefs[support].toarray()
    v = problem.row_weights
    residuals = Y - problem.X[:, support] @ W
    if problem.intercept:
        residuals -= v @ residuals
    ratio = problem.l1_ratio
    penalties = _factors(problem)[support] @ (ratio * np.abs(W) + (1 - ratio) / 2 * W**2)
    return residuals, v @ residuals**2 / 2 + solution.alphas * penalties


def objectives(problem: Problem, solution: Solution) -> Array:
    return _fit(problem, solution)[1]


def worst_relative_gap(problem: Problem, solution: Solution) -> float:
    residuals, primal = _fit(problem, solution)
    v = problem.row_weights
    l1, l2 = solution.alphas * problem.l1_ratio, solution.alphas * (1 - problem.l1_ratio)
    pulls = problem.X.T @ (v[:, None] * residuals) / _factors(problem)[:, None]
    correlations = pulls if problem.positive else np.abs(pulls)
    if problem.l1_ratio == 1:
        residuals *= l1 / np.maximum(correlations.max(axis=0), l1)
        conjugate = 0.0
    else:
        conjugate = _factors(problem) @ np.maximum(correlations - l1, 0) ** 2 / (2 * l2)
    dual = v @ (residuals * (problem.y.reshape(len(v), -1) - residuals / 2)) - conjugate
    return float(np.max((primal - dual) / primal))
