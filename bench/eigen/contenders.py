"""How each contender finds a sparse principal component, from the same input."""

import json
import subprocess
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bench.contenders import Library, stopwatch
from bench.eigen.workloads import Task
from bench.eigen.yardstick import yardstick
from bench.workloads import Array

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "release" / "pauca"


class Contender(Library):
    """A setting says whether BLAS is held to one thread, which can be quicker on short products."""

    settings: tuple[bool, ...] = (True, False)

    def takes(self, task: Task) -> bool:
        return True

    def solve(self, task: Task) -> Array:
        raise NotImplementedError

    def warm_up(self, task: Task) -> None:
        self.solve(Task(np.random.default_rng(0).normal(size=(20, 10)), False, 3))

    def timed(self, task: Task, setting: bool) -> tuple[float, Array]:
        with threadpool_limits(1, "blas") if setting else nullcontext():
            return stopwatch(self.solve, task)

    def assess(self, task: Task, setting: bool, result: Array) -> dict[str, Any]:
        measures = {"variance": task.variance(result), "non-zeros": np.count_nonzero(result)}
        return {"fit": {name: np.array(value) for name, value in measures.items()}}


class Pauca(Contender):
    distribution = "pauca"
    settings = (False,)

    def solve(self, task: Task) -> Array:
        import pauca

        if task.is_covariance:
            return pauca.sparse_eig(task.X, n_nonzero=task.nonzeros).x
        return np.asarray(pauca.SparsePCA(n_nonzero=task.nonzeros).fit(task.X).components_[0])


class CommandLine(Contender):
    """The whole process, from a .npy file in the page cache to its JSON. It must be built first."""

    settings = (False,)

    def takes(self, task: Task) -> bool:
        return PROGRAM.exists()

    def warm_up(self, task: Task) -> None:
        pass

    def timed(self, task: Task, setting: bool) -> tuple[float, Any]:
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            np.save(file.name, task.X)
            command = [PROGRAM, "eig" if task.is_covariance else "pca", file.name]
            return stopwatch(subprocess.check_output, [*command, f"-k{task.nonzeros}", "--json"])

    def assess(self, task: Task, setting: bool, result: Any) -> dict[str, Any]:
        return {"fit": {"variance": json.loads(result)["vectors"][0]["value"]}}


class Yardstick(Contender):
    distribution = "numpy"

    def solve(self, task: Task) -> Array:
        return yardstick(task.covariance(), task.nonzeros)

    def version(self) -> str:
        return f"in NumPy {super().version()}"


class Abess(Contender):
    distribution = "abess"

    def takes(self, task: Task) -> bool:
        """It computes every eigenvalue of a covariance, and refuses one that rounding has made
        indefinite, as all but the smallest here are."""
        return not (task.is_covariance and len(task.X) > 1000)

    def solve(self, task: Task) -> Array:
        from abess import SparsePCA

        model = SparsePCA(support_size=task.nonzeros)
        fitted = model.fit(Sigma=task.X) if task.is_covariance else model.fit(task.X)
        return np.asarray(fitted.coef_[:, 0])


PEERS = {"yardstick": Yardstick(), "abess": Abess()}
CONTENDERS: dict[str, Contender] = {"pauca": Pauca(), "command line": CommandLine(), **PEERS}
