"""How each contender finds a sparse vector, from the same input."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bench.eigen.workloads import Task
from bench.eigen.yardstick import general_yardstick, yardstick
from bench.library import Library, stopwatch
from bench.workloads import Array


class Contender(Library):
    """A setting says whether BLAS is held to one thread, which can be quicker on short products."""

    settings: tuple[bool, ...] = (False, True)

    def solve(self, task: Task) -> Array:
        """The first component, or the last vector of a sweep."""
        raise NotImplementedError

    def warm_up(self, task: Task) -> None:
        self.solve(Task("pca", np.random.default_rng(0).normal(size=(20, 10)), None, 3, {}))

    def timed(self, task: Task, setting: bool) -> tuple[float, Array]:
        with threadpool_limits(1, "blas") if setting else nullcontext():
            return stopwatch(self.solve, task)

    def assess(self, task: Task, setting: bool, result: Array) -> dict[str, Any]:
        return {"fit": {"value": task.value(result), "non-zeros": np.count_nonzero(result)}}


class Pauca(Contender):
    distribution = "pauca"
    settings = (False,)

    def timed(self, task: Task, setting: bool) -> tuple[float, Array]:
        if task.options.get("as_frame"):
            import pandas

            task = replace(task, X=pandas.DataFrame(task.X), options={})
        return super().timed(task, setting)

    def solve(self, task: Task) -> Array:
        import pauca

        options: dict[str, Any] = {"n_nonzero": task.nonzeros, **task.options}
        if task.kind == "eig":
            found: Any = pauca.sparse_eig(task.X, task.y, **options)
            return np.asarray((found[-1] if isinstance(found, list) else found).x)
        if task.kind == "cca":
            pairs = pauca.SparseCCA(**options).fit(task.X, task.y)
            return np.asarray(np.r_[pairs.x_weights_, pairs.y_weights_][:, 0])
        estimator = pauca.SparsePCA if task.kind == "pca" else pauca.SparseFDA
        return np.asarray(estimator(**options).fit(task.X, task.y).components_[0])


class Yardstick(Contender):
    distribution = "numpy"

    def solve(self, task: Task) -> Array:
        assert isinstance(task.nonzeros, int)
        A, C = task.pencil()
        if C is not None:
            return general_yardstick(A, C, task.nonzeros)
        x = first = yardstick(A, task.nonzeros)
        for _ in range(1, task.options.get("n_components", 1)):
            product = A @ x
            A -= np.outer(product, product / (x @ product))
            x = yardstick(A, task.nonzeros)
        return first

    def version(self) -> str:
        return f"in NumPy {super().version()}"


class Abess(Contender):
    distribution = "abess"

    def solve(self, task: Task) -> Array:
        from abess import SparsePCA

        model = SparsePCA(support_size=task.nonzeros)
        fitted = model.fit(Sigma=task.X) if task.kind == "eig" else model.fit(task.X)
        return np.asarray(fitted.coef_[:, 0])


CONTENDERS: dict[str, Contender] = {"pauca": Pauca(), "yardstick": Yardstick(), "abess": Abess()}
