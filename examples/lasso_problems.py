"""Random Lasso problems on which the splitting solvers differ, and a fit that is watched."""

import contextlib
import math
from dataclasses import dataclass

import numpy as np
from recovery import Floats

from pauca import Lasso

NOISE = 0.01  # its standard deviation


@dataclass(frozen=True)
class Problem:
    """Minimise |b - A x|^2 / 2 + penalty |x|_1."""

    A: Floats
    b: Floats
    penalty: float


@dataclass(frozen=True)
class Check:
    """What a solver reports each time that it measures its duality gap."""

    iteration: int
    objective: float
    relative_gap: float
    seconds: float


def draw(kind: str, rows: int, columns: int, divisor: float, seed: int = 0) -> Problem:
    """b mixes a tenth as many unit columns as there are rows. The penalty is lambda_max/divisor."""
    rng = np.random.default_rng(seed)
    atoms = (rng.random if kind == "positive" else rng.standard_normal)((columns, rows))
    if kind == "smooth":
        atoms = np.fft.irfft(np.fft.rfft(atoms) / (1 + np.arange(rows // 2 + 1) / 4), rows)
    atoms /= np.sqrt(np.einsum("ji,ji->j", atoms, atoms))[:, None]
    truth = np.zeros(columns)
    truth[rng.choice(columns, rows // 10, replace=False)] = rng.standard_normal(rows // 10)
    b = truth @ atoms + NOISE * rng.standard_normal(rows)
    return Problem(atoms.T, b, np.abs(atoms @ b).max() / divisor)


def watch(problem: Problem, solver: str, tol: float, limit: float = math.inf) -> list[Check]:
    """Fits until the gap is within tol, or for `limit` seconds."""
    rows, checks = len(problem.b), []

    def record(iteration: int, objective: float, gap: float, seconds: float) -> None:
        checks.append(Check(iteration, rows * objective, gap / objective, seconds))
        if seconds > limit:
            raise TimeoutError

    alpha = problem.penalty / rows
    model = Lasso(alpha, fit_intercept=False, solver=solver, tol=tol, callback=record)
    with contextlib.suppress(TimeoutError):
        model.fit(problem.A, problem.b)
    return checks
