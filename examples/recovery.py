"""Random sparse recovery problems, after Elad (2010), Sparse and Redundant Representations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NOISE = 0.1  # its standard deviation


@dataclass(frozen=True)
class Trial:
    """b = A truth + noise."""

    A: Floats
    b: Floats
    truth: Floats

    @property
    def noise_energy(self) -> float:
        """The expected squared norm of the noise."""
        return len(self.b) * NOISE**2

    def error(self, x: Floats) -> float:
        return float(np.linalg.norm(x - self.truth) / np.linalg.norm(self.truth))

    def support_distance(self, x: Floats) -> float:
        """0 if x has the true support, 1 if it shares none of it."""
        shared = np.count_nonzero(x * self.truth)
        return float(1 - shared / max(np.count_nonzero(x), np.count_nonzero(self.truth)))

    def refit(self, x: Floats) -> Floats:
        """Least squares on the support of x."""
        support, fitted = np.flatnonzero(x), np.zeros_like(x)
        fitted[support] = np.linalg.lstsq(self.A[:, support], self.b)[0]
        return fitted


def draw(rows: int, atoms: int, nonzeros: int, rng: np.random.Generator) -> Trial:
    A = rng.uniform(-1, 1, (rows, atoms))
    A /= np.linalg.norm(A, axis=0)
    truth = np.zeros(atoms)
    support = rng.choice(atoms, nonzeros, replace=False)
    truth[support] = rng.uniform(1, 2, nonzeros) * rng.choice([-1, 1], nonzeros)
    return Trial(A, A @ truth + NOISE * rng.standard_normal(rows), truth)


def standard_error(samples: Floats) -> Floats:
    """Of the mean over the first axis."""
    return np.asarray(samples.std(axis=0, ddof=1) / np.sqrt(len(samples)))
