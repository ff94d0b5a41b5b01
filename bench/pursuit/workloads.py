"""The benchmark's pursuit problems, and how well a solution fits one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy import sparse

from bench.workloads import Array, gaussian

SIGNALS, NONZEROS, NOISE, PENALTY = 20_000, 10, 0.05, 0.15


@dataclass(frozen=True)
class Task:
    """The arrays are laid out so that no contender has to copy them."""

    kind: Literal["omp", "lasso", "lars", "bpdn"]
    X: Array  # column-major, with the atoms in columns
    signals: Array  # row-major, one in each row
    nonzeros: int | None = None
    penalty: float = 0.0  # lambda in |b - X w|^2 / 2 + lambda |w|_1
    max_residual: float = 0.0

    def first(self, count: int | None) -> "Task":
        return replace(self, signals=self.signals[:count])

    def fit(self, codes: Any) -> dict[str, Array]:
        """Measures of each signal's code, a row of `codes`, in double."""
        codes = sparse.csr_array(codes, dtype=float)
        squared = np.sum((self.signals - codes @ self.X.T) ** 2, axis=1)
        l1 = abs(codes).sum(axis=1)
        if self.kind == "bpdn":
            return {"l1 norm": l1, "residual": squared**0.5}
        if self.kind != "omp":
            return {"objective": squared / 2 + self.penalty * l1}
        atoms = {} if self.nonzeros else {"atoms": codes.count_nonzero(axis=1)}
        return {"squared residual": squared, **atoms}


@dataclass(frozen=True)
class Workload:
    about: tuple[str, str, str]  # the dictionary, the job and the signals
    task: Callable[[np.random.Generator], Task]

    def build(self, seed: int = 0) -> Task:
        return self.task(np.random.default_rng(seed))


def mixtures(
    shape: tuple[int, int], count: int, nonzeros: int, noise: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Unit-norm Gaussian atoms, and noisy signals with Gaussian weights on a few of them."""
    rows, atoms = shape
    X = rng.standard_normal((atoms, rows)).T
    X /= np.linalg.norm(X, axis=0)
    chosen = np.concatenate([rng.choice(atoms, nonzeros, replace=False) for _ in range(count)])
    weights, starts = rng.standard_normal(len(chosen)), nonzeros * np.arange(count + 1)
    codes = sparse.csr_array((weights, chosen, starts), shape=(count, atoms))
    return X, codes @ X.T + noise * rng.standard_normal((count, rows))


def coding(
    stop: Literal["count", "noise", "penalty"],
    shape: tuple[int, int],
    count: int = SIGNALS,
    dtype: type = np.float64,
    nonzeros: int = NONZEROS,
) -> Workload:
    def task(rng: np.random.Generator) -> Task:
        X, signals = (a.astype(dtype) for a in mixtures(shape, count, nonzeros, NOISE, rng))
        if stop == "count":
            return Task("omp", X, signals, nonzeros=nonzeros)
        if stop == "noise":
            return Task("omp", X, signals, max_residual=NOISE * shape[0] ** 0.5)
        return Task("lasso", X, signals, penalty=PENALTY)

    job = {
        "count": f"OMP to {nonzeros} atoms",
        "noise": "OMP to the noise level",
        "penalty": f"the Lasso at penalty {PENALTY}",
    }[stop]
    size = "{} x {}".format(*shape) + (", float32" if dtype is np.float32 else "")
    return Workload((size, job, f"{count} of {nonzeros} atoms"), task)


def lars(rows: int, atoms: int, rng: np.random.Generator) -> Task:
    X, y = gaussian(rows, atoms, 0.6, rng)
    return Task("lars", X, y[None], penalty=float(np.abs(y @ X).max()) / 100)


def bpdn(rows: int, atoms: int, nonzeros: int, noise: float, rng: np.random.Generator) -> Task:
    X, signals = mixtures((rows, atoms), 1, nonzeros, noise, rng)
    return Task("bpdn", X, signals, max_residual=noise * rows**0.5)


SMALL, LARGE = (64, 256), (256, 1024)

MAIN = {
    "omp-64": coding("count", SMALL),
    "omp-256": coding("count", LARGE),
    "coding-64": coding("penalty", SMALL),
    "coding-256": coding("penalty", LARGE),
    "lars": Workload(
        ("500 x 5000, rho 0.6", "every knot down to alpha_max/100", "1, as for the Lasso"),
        partial(lars, 500, 5000),
    ),
    "bpdn": Workload(
        ("1000 x 4000", "BPDN to the noise level", "1 of 100 atoms, with noise 0.01"),
        partial(bpdn, 1000, 4000, 100, 0.01),
    ),
}

OTHER = {
    "omp-128": coding("count", (128, 2048), 5000),
    "coding-128": coding("penalty", (128, 2048), 5000),
    "omp-400": coding("count", (400, 2000), 1000, nonzeros=40),
    "coding-400": coding("penalty", (400, 2000), 500, nonzeros=40),
    "omp-few": coding("count", (200, 700), 200),
    "omp-float32": coding("count", LARGE, dtype=np.float32),
    "coding-float32": coding("penalty", SMALL, dtype=np.float32),
    "omp-noise": coding("noise", SMALL),
    "omp-single": coding("count", LARGE, 1),
    "coding-single": coding("penalty", LARGE, 1),
}

WORKLOADS = MAIN | OTHER
