"""How each contender finds a sparse principal component, from the same input."""

from contextlib import nullcontext
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bench.contenders import Library, stopwatch
from bench.eigen.workloads import Task
from bench.eigen.yardstick import yardstick
from bench.workloads import Array


class Contender(Library):
    """A setting says whether BLAS is held to one thread, which can be quicker on short products."""

    settings: tuple[bool, ...] = (True, False)

    def takes(self, task: Task) -> bool:
        return task.method == "auto"

    def solve(self, task: Task) -> Array:
        raise NotImplementedError

    def warm_up(self, task: Task) -> None:
        self.solve(Task(np.random.default_rng(0).normal(size=(20, 10)), False, 3, task.method))

    def timed(self, task: Task, setting: bool) -> tuple[float, Array]:
        with threadpool_limits(1, "blas") if setting else nullcontext():
            return stopwatch(self.solve, task)

    def assess(self, task: Task, setting: bool, result: Array) -> dict[str, Any]:
        measures = {"variance": task.variance(result), "non-zeros": np.count_nonzero(result)}
        return {"fit": {name: np.array(value) for name, value in measures.items()}}


class Pauca(Contender):
    distribution = "pauca"
    settings = (False,)

    def takes(self, task: Task) -> bool:
        return True

    def solve(self, task: Task) -> Array:
        import pauca

        options = {"n_nonzero": task.nonzeros, "method": task.method}
        if task.is_covariance:
            return pauca.sparse_eig(task.X, **options).x
        return pauca.SparsePCA(**options).fit(task.X).components_[0]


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
        return super().takes(task) and not (task.is_covariance and len(task.X) > 1000)

    def solve(self, task: Task) -> Array:
        from abess import SparsePCA

        model = SparsePCA(support_size=task.nonzeros)
        return (model.fit(Sigma=task.X) if task.is_covariance else model.fit(task.X)).coef_[:, 0]


CONTENDERS: dict[str, Contender] = {"pauca": Pauca(), "yardstick": Yardstick(), "abess": Abess()}
