"""Times pauca where it has no peer: on very wide data, along sweeps, in DEC and in proofs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.contenders import Library, stopwatch
from bench.report import megabytes, milliseconds
from bench.worker import Effort, Worker, save
from bench.workloads import Array, public_dense

HEADER = ["job", "input", "ms", "memory beyond the input, MB", "value", "proved"]


def _wide(rng: np.random.Generator) -> Array:
    X = rng.standard_normal((200, 100_000))
    X[:, 500:520] += rng.standard_normal((200, 1))
    return X


def _labels(X: Array) -> Any:
    return np.arange(len(X)) % 2


def _fda_pencil(rng: np.random.Generator) -> Array:
    X = rng.standard_normal((300, 2000))
    difference = X[0::2].mean(axis=0) - X[1::2].mean(axis=0)
    within = np.cov(X[0::2].T) + np.cov(X[1::2].T)
    return np.stack([np.outer(difference, difference), within + 2e-6 * np.eye(2000)])


def _real(name: str, rng: np.random.Generator) -> Array:
    return np.asarray(public_dense(name, rng)[0])


def _covariance(name: str, rng: np.random.Generator) -> Array:
    return np.cov(_real(name, rng).T)


@dataclass(frozen=True)
class Job:
    about: str
    data: Callable[[np.random.Generator], Array]
    call: Callable[[Any, Array], Any]  # from the package and the data, a result or a fit


def _eig(**options: Any) -> Callable[[Any, Array], Any]:
    return lambda pauca, S: pauca.sparse_eig(S, **options)


def _dec(method: str) -> Callable[[Any, Array], Any]:
    return lambda pauca, M: pauca.sparse_eig(*M, n_nonzero=40, method=method, check_definite=False)


def _cca_sweep(counts: range) -> Callable[[Any, Array], Any]:
    return lambda pauca, X: pauca.SparseCCA(n_nonzero=2).sweep(*np.hsplit(X, 2), n_nonzero=counts)


_NOISE = "the covariance of 300 x 2000 noise"
_SWEEPS = {
    "k = 40": range(40, 41),
    "k = 4, 8, ..., 40": range(4, 41, 4),
    "k = 2 to 40": range(2, 41),
}
JOBS = {
    "PCA, k = 20": Job("200 x 100,000", _wide, lambda p, X: p.SparsePCA(n_nonzero=20).fit(X)),
    "FDA, k = 20": Job(
        "the same", _wide, lambda p, X: p.SparseFDA(n_nonzero=20).fit(X, _labels(X))
    ),
    "CCA, k = 20": Job(
        "its halves", _wide, lambda p, X: p.SparseCCA(n_nonzero=20).fit(*np.hsplit(X, 2))
    ),
    "DEC-B, k = 40": Job(
        _NOISE,
        lambda rng: np.cov(rng.standard_normal((300, 2000)).T),
        _eig(n_nonzero=40, method="dec-b"),
    ),
    "DEC-B with C, k = 40": Job("FDA's pair for such noise", _fda_pencil, _dec("dec-b")),
    "DEC-C with C, k = 40": Job("the same", _fda_pencil, _dec("dec-c")),
    **{
        f"PCA sweep, {name}": Job(
            "colon's covariance", partial(_covariance, "colon"), _eig(n_nonzero=counts)
        )
        for name, counts in _SWEEPS.items()
    },
    **{
        f"CCA sweep, {name}": Job("madelon's halves", partial(_real, "madelon"), _cca_sweep(counts))
        for name, counts in _SWEEPS.items()
    },
    **{
        f"exact on {name}, k = {k}": Job(
            "its covariance",
            partial(_covariance, name),
            _eig(n_nonzero=k, method="exact", max_work=1_000_000),
        )
        for name, k in [("eyedata", 10), ("madelon", 10), ("colon", 5), ("golub", 20)]
    },
}


@dataclass(frozen=True)
class Task:
    X: Array
    job: str


class Pauca(Library):
    distribution = "pauca"

    def warm_up(self, task: Task) -> None:
        import pauca

        pauca.SparsePCA(n_nonzero=2).fit(np.eye(3))

    def timed(self, task: Task, setting: None) -> tuple[float, Any]:
        import pauca

        return stopwatch(JOBS[task.job].call, pauca, task.X)

    def assess(self, task: Task, setting: None, result: Any) -> dict[str, Any]:
        if hasattr(result, "objectives_"):
            return {"fit": {"value": result.objectives_[0], "optimal": result.optimal_[0]}}
        last = result[-1] if isinstance(result, list) else result
        return {"fit": {"value": last.value, "optimal": last.optimal}}


def cells(name: str, seed: int, worker: Worker, folder: Path) -> list[str]:
    """Raises FileNotFoundError where a real data set is absent."""
    task = Task(JOBS[name].data(np.random.default_rng(seed)), name)
    run = worker.run(save(task, folder), None, Effort(seconds=0.4), None)
    if run.failure:
        raise RuntimeError(f"{name} {run.failure}")
    measures = [milliseconds(run.seconds), megabytes(run.memory), f"{run.fit['value']:.4f}"]
    return [name, JOBS[name].about, *measures, "yes" if run.fit["optimal"] else "no"]
