"""The benchmark's sparse PCA problems."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from bench.workloads import Array, Data, gaussian, gaussian_rows, public_dense


@dataclass(frozen=True)
class Task:
    X: Array  # the data, or their covariance
    is_covariance: bool
    nonzeros: int

    def covariance(self) -> Array:
        return self.X if self.is_covariance else np.cov(self.X, rowvar=False)

    def variance(self, component: Array) -> float:
        used = np.flatnonzero(component)
        x = component[used] / np.linalg.norm(component)
        if self.is_covariance:
            return float(x @ self.X[np.ix_(used, used)] @ x)
        return float(np.var(self.X[:, used] @ x, ddof=1))


@dataclass(frozen=True)
class Workload:
    about: str
    data: Callable[[np.random.Generator], Data]
    nonzeros: int = 20
    is_covariance: bool = False

    def build(self, seed: int = 0) -> Task:
        """Raises FileNotFoundError where a real data set is absent."""
        X, _ = self.data(np.random.default_rng(seed))
        given = np.cov(X, rowvar=False) if self.is_covariance else X
        return Task(given, self.is_covariance, self.nonzeros)


def _real(name: str, shape: str, nonzeros: int = 20) -> dict[str, Workload]:
    data = partial(public_dense, name)
    return {
        f"{name}/{nonzeros}": Workload(shape, data, nonzeros),
        f"{name}-cov/{nonzeros}": Workload("its covariance", data, nonzeros, is_covariance=True),
    }


WORKLOADS = {
    **_real("colon", "62 x 2000"),
    **_real("golub", "38 x 3051"),
    **_real("madelon", "2600 x 500"),
    **_real("riboflavin", "71 x 4088", 50),
    **_real("leukemia72", "72 x 7129", 5),
    **_real("eyedata", "120 x 200", 10),
    **_real("yaleb32", "2414 x 1024", 30),
    "chain/30": Workload(
        "500 x 3000, rho 0.6, row-major", partial(gaussian_rows, 500, 3000, 0.6), 30
    ),
    "noise/12": Workload("150 x 1200, rho 0", partial(gaussian, 150, 1200, 0.0), 12),
    "tall/15": Workload("20000 x 300, rho 0.8", partial(gaussian, 20_000, 300, 0.8), 15),
}
