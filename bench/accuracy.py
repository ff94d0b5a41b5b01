"""Objectives and duality gaps, recomputed in double by code that no contender shares."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from bench.workloads import Array, Problem


@dataclass(frozen=True)
class Solution:
    alphas: Array
    coefs: Any  # dense or sparse, with a column for each penalty


def _fit(problem: Problem, solution: Solution) -> tuple[Array, Array]:
    """The residuals and the objectives. The intercepts are the best for the coefficients."""
    coefs = sparse.csr_array(solution.coefs, dtype=float)
    if coefs.shape != (problem.X.shape[1], len(solution.alphas)):
        raise ValueError(f"{coefs.shape[1]} solutions for {len(solution.alphas)} penalties")
    support = np.flatnonzero(np.diff(coefs.indptr))
    W = coefs[support].toarray()
    v = problem.row_weights
    residuals = problem.y[:, None] - problem.X[:, support] @ W
    if problem.intercept:
        residuals -= v @ residuals
    ratio = problem.l1_ratio
    penalties = ratio * np.abs(W).sum(axis=0) + (1 - ratio) / 2 * (W**2).sum(axis=0)
    return residuals, v @ residuals**2 / 2 + solution.alphas * penalties


def objectives(problem: Problem, solution: Solution) -> Array:
    return _fit(problem, solution)[1]


def worst_relative_gap(problem: Problem, solution: Solution) -> float:
    residuals, primal = _fit(problem, solution)
    v = problem.row_weights
    l1, l2 = solution.alphas * problem.l1_ratio, solution.alphas * (1 - problem.l1_ratio)
    correlations = np.abs(problem.X.T @ (v[:, None] * residuals))
    if problem.l1_ratio == 1:
        residuals *= l1 / np.maximum(correlations.max(axis=0), l1)
        conjugate = 0.0
    else:
        conjugate = (np.maximum(correlations - l1, 0) ** 2).sum(axis=0) / (2 * l2)
    dual = (v * problem.y) @ residuals - v @ residuals**2 / 2 - conjugate
    return float(np.max((primal - dual) / primal))
