"""What a careful user would write in NumPy for a sparse principal component: the best of 40 starts
of truncated power iteration, each followed by a search over swaps. With a C, each start grows
greedily instead."""

import numpy as np
from scipy import linalg

from bench.workloads import Array

STARTS, MOST_ITERATIONS = 40, 200


def _top(S: Array, support: Array) -> tuple[float, Array]:
    values, vectors = np.linalg.eigh(S[np.ix_(support, support)])
    return float(values[-1]), vectors[:, -1]


def _power_iteration(S: Array, k: int, start: int) -> Array:
    """It ends once the support repeats, since the swaps solve on the support anyway."""
    product, support = S[start], np.array([start])
    for _ in range(MOST_ITERATIONS):
        previous, support = support, np.sort(np.argpartition(-abs(product), k - 1)[:k])
        if np.array_equal(previous, support):
            break
        x = product[support]
        product = x / (np.linalg.norm(x) or 1) @ S[support]
    return support


def _swap_search(S: Array, support: Array) -> tuple[float, Array, Array]:
    """A swap is scored by the best vector in the plane of the new variable and the rest."""
    diagonal = S.diagonal()
    while True:
        value, x = _top(S, support)
        rows = S[support]
        product = x @ rows
        norms = np.maximum(1 - x**2, 1e-14)
        rest = ((value - 2 * x * product[support] + x**2 * diagonal[support]) / norms)[:, None]
        coupling = (product - x[:, None] * rows) ** 2 / norms[:, None]
        scores = (rest + diagonal) / 2 + np.sqrt((rest - diagonal) ** 2 / 4 + coupling)
        scores[:, support] = -np.inf
        leaving, entering = np.unravel_index(scores.argmax(), scores.shape)
        swapped = np.append(np.delete(support, leaving), entering)
        if scores[leaving, entering] <= value * (1 + 1e-12):
            return value, support, x
        support = swapped


def yardstick(S: Array, k: int, seed: int = 0) -> Array:
    starts = np.random.default_rng(seed).choice(len(S), min(STARTS, len(S)), replace=False)
    found = (_swap_search(S, _power_iteration(S, k, start)) for start in starts)
    _, support, x = max(found, key=lambda result: result[0])
    component = np.zeros(len(S))
    component[support] = x
    return component


def _plane_values(diagonal: Array, Av: Array, Cv: Array, vAv: Array, vCv: Array) -> Array:
    """The best value in the plane of each v and each variable, where C has a unit diagonal."""
    coupling, norms = Av - Cv * diagonal, np.maximum(vCv - Cv**2, 1e-14)
    rest = (vAv - Cv * (Av + coupling)) / norms
    return np.asarray(
        (rest + diagonal) / 2 + np.sqrt((rest - diagonal) ** 2 / 4 + coupling**2 / norms)
    )


def _grow_and_swap(A: Array, C: Array, k: int, start: int) -> tuple[float, list[int], Array]:
    support, diagonal = [start], A.diagonal().copy()
    while True:
        A_rows, C_rows = A[support], C[support]
        values, vectors = linalg.eigh(A_rows[:, support], C_rows[:, support], check_finite=False)
        value, x = values[-1], vectors[:, -1]
        Ax, Cx, w = x @ A_rows, x @ C_rows, x[:, None]
        if len(support) < k:
            scores = _plane_values(diagonal, Ax[None], Cx[None], value, np.ones(1))
        else:
            vAv = value + w * (w * diagonal[support, None] - 2 * Ax[support, None])
            vCv = 1 + w * (w - 2 * Cx[support, None])
            scores = _plane_values(diagonal, Ax - w * A_rows, Cx - w * C_rows, vAv, vCv)
        scores[:, support] = -np.inf
        leaving, entering = np.unravel_index(scores.argmax(), scores.shape)
        if len(support) == k:
            if scores[leaving, entering] <= value * (1 + 1e-9):
                return value, support, x
            del support[leaving]
        support.append(int(entering))


def general_yardstick(A: Array, C: Array, k: int, seed: int = 0) -> Array:
    unit = 1 / np.sqrt(C.diagonal())
    A, C = (M * unit * unit[:, None] for M in (A, C))
    starts = np.random.default_rng(seed).choice(len(A), min(STARTS, len(A)), replace=False)
    _, support, x = max((_grow_and_swap(A, C, k, start) for start in starts), key=lambda r: r[0])
    vector = np.zeros(len(A))
    vector[support] = x
    return np.asarray(vector * unit)
