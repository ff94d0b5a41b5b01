"""The benchmark's Lasso problems. Needs only NumPy and SciPy.

>>> problem = WORKLOADS["wide/20"].build(seed=0)
>>> problem.X, problem.y, problem.alphas
"""

import gzip
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]
Data = tuple[Any, Array]  # X, dense or sparse, and y

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
PATH_LENGTH = 100


@dataclass(frozen=True)
class Problem:
    """scikit-learn's elastic net objective at each of `alphas`, from the largest down."""

    X: Any
    y: Array
    alphas: Array
    alpha_max: float
    l1_ratio: float
    intercept: bool
    weights: Array | None
    folds: int  # of consecutive rows; 0 for no cross-validation

    @property
    def row_weights(self) -> Array:
        """The weights in the objective, which sum to 1."""
        weights = np.ones(len(self.y)) if self.weights is None else self.weights
        return np.asarray(weights / weights.sum())


@dataclass(frozen=True)
class Workload:
    about: str
    data: Callable[[np.random.Generator], Data]
    divisor: float  # the last penalty is alpha_max over this
    path: bool = False
    l1_ratio: float = 1.0
    intercept: bool = False
    weighted: bool = False
    folds: int = 0

    def build(self, seed: int = 0) -> Problem:
        """Raises FileNotFoundError where a real data set is absent."""
        rng = np.random.default_rng(seed)
        X, y = self.data(rng)
        weights = rng.uniform(0.2, 2.0, len(y)) if self.weighted else None
        problem = Problem(X, y, np.empty(0), 0, self.l1_ratio, self.intercept, weights, self.folds)
        v = problem.row_weights
        residual = y - v @ y if self.intercept else y
        alpha_max = float(np.abs(X.T @ (v * residual)).max()) / self.l1_ratio
        grid = np.geomspace(alpha_max, alpha_max / self.divisor, PATH_LENGTH)
        return replace(problem, alphas=grid if self.path else grid[-1:], alpha_max=alpha_max)


def standardised(values: Array) -> Array:
    centred = np.asfortranarray(values - values.mean(axis=0))
    centred /= centred.std(axis=0)
    return centred


def response(X: Any, rng: np.random.Generator) -> Array:
    """A few columns plus noise. Its variance is 1, or glmnet would rescale the ridge penalty."""
    n, p = X.shape
    support = rng.choice(p, max(20, p // 100), replace=False)
    signal = X[:, support] @ rng.standard_normal(len(support))
    return standardised(signal + signal.std() / 3 * rng.standard_normal(n))


def gaussian(n: int, p: int, rho: float, rng: np.random.Generator) -> Data:
    """Standardised columns with AR(1) correlation rho, column-major."""
    columns = rng.standard_normal((p, n))
    for j in range(1, p):
        columns[j] = rho * columns[j - 1] + np.sqrt(1 - rho**2) * columns[j]
    X = standardised(columns.T)
    return X, response(X, rng)


def gaussian_rows(n: int, p: int, rho: float, rng: np.random.Generator) -> Data:
    """The same as most users hold it: row-major and uncentred."""
    X, y = gaussian(n, p, rho, rng)
    return np.add(X, rng.standard_normal(p), order="C"), y + 3


def wide_float32(rng: np.random.Generator) -> Data:
    X, y = wide(rng)
    return X.astype(np.float32), y.astype(np.float32)


def scattered(layout: str, rng: np.random.Generator) -> Data:
    n, p, density = 20_000, 100_000, 0.001
    count = round(n * p * density)
    rows, cols = (rng.integers(size, size=count, dtype=np.int32) for size in (n, p))
    X = sparse.csc_matrix((rng.standard_normal(count), (rows, cols)), shape=(n, p))
    return X.asformat(layout), response(X, rng)


def genotypes(rng: np.random.Generator) -> Data:
    n, p = 2000, 20_000
    X = rng.binomial(2, rng.uniform(0.05, 0.5, p), (n, p)).astype(np.uint8)
    return X, response(X, rng)


def fashion(rng: np.random.Generator) -> Data:
    def images(name: str, count: int) -> Array:
        with gzip.open(FASHION_MNIST / f"{name}-images-idx3-ubyte.gz") as file:
            file.seek(16)
            pixels = np.frombuffer(file.read(784 * count), np.uint8).reshape(count, 784)
        return np.asarray(pixels.T / np.linalg.norm(pixels, axis=1))

    return images("train", 20_000), images("t10k", 100)[:, rng.integers(100)].copy()


def public_dense(name: str, _: np.random.Generator) -> Data:
    with np.load(PUBLIC_DATA / f"{name}.npz") as file:
        return standardised(file["X"].astype(float)), standardised(file["y"].astype(float))


def news(_: np.random.Generator) -> Data:
    counts = sparse.load_npz(PUBLIC_DATA / "news_basehock.npz").astype(float)
    X = sparse.csc_matrix(counts @ sparse.diags(1 / sparse.linalg.norm(counts, axis=0)))
    X.sort_indices()
    return X, standardised(np.load(PUBLIC_DATA / "news_basehock.y.npy").astype(float))


wide = partial(gaussian, 1000, 20_000, 0.6)
wide_rows = partial(gaussian_rows, 1000, 20_000, 0.6)
tall = partial(gaussian, 50_000, 500, 0.6)
tall_rows = partial(gaussian_rows, 50_000, 500, 0.6)
collinear = partial(gaussian, 100, 10_000, 0.9)
csc = partial(scattered, "csc")

MAIN = {
    "wide/20": Workload("1000 x 20000, rho 0.6", wide, 20),
    "wide/100": Workload("1000 x 20000, rho 0.6", wide, 100),
    "wide-rows/20": Workload("1000 x 20000, rho 0.6, row-major", wide_rows, 20, intercept=True),
    "wide-path": Workload("1000 x 20000, rho 0.6", wide, 100, path=True),
    "tall-path": Workload("50000 x 500, rho 0.6", tall, 1000, path=True),
    "collinear-path": Workload("100 x 10000, rho 0.9", collinear, 100, path=True),
    "sparse/20": Workload("20000 x 100000, density 0.001", csc, 20),
    "sparse-path": Workload("20000 x 100000, density 0.001", csc, 30, path=True),
    "fashion/1000": Workload("784 x 20000 unit-norm Fashion-MNIST images", fashion, 1000),
    "snp-path": Workload(
        "1814 x 10346 mouse genotypes, standardised", partial(public_dense, "mice_snp"), 20, True
    ),
    "spectra-path": Workload(
        "60 x 401 gasoline spectra, standardised", partial(public_dense, "gasoline"), 1000, True
    ),
    "text-path": Workload("1993 x 4862 sparse word counts, unit norm", news, 100, path=True),
    "tiny/20": Workload("100 x 200, rho 0", partial(gaussian, 100, 200, 0.0), 20),
    "collinear-cv": Workload("100 x 10000, rho 0.9", collinear, 100, path=True, folds=5),
}

OTHER = {
    "square/100": Workload("2000 x 2000, rho 0.6", partial(gaussian, 2000, 2000, 0.6), 100),
    "wide/2": Workload("1000 x 20000, rho 0.6", wide, 2),
    "tall/100": Workload("50000 x 500, rho 0.6", tall, 100),
    "tall-rows/100": Workload("50000 x 500, rho 0.6, row-major", tall_rows, 100, intercept=True),
    "csr/20": Workload(
        "20000 x 100000, density 0.001, CSR", partial(scattered, "csr"), 20, intercept=True
    ),
    "float32/20": Workload("1000 x 20000, rho 0.6, float32", wide_float32, 20),
    "uint8/20": Workload("2000 x 20000 uint8 genotypes, row-major", genotypes, 20, intercept=True),
    "enet-path": Workload("1000 x 20000, rho 0.6", wide, 20, path=True, l1_ratio=0.5),
    "weighted/20": Workload(
        "1000 x 20000, rho 0.6, row-major", wide_rows, 20, intercept=True, weighted=True
    ),
    "tall-cv": Workload(
        "20000 x 200, rho 0.6, row-major",
        partial(gaussian_rows, 20_000, 200, 0.6),
        1000,
        path=True,
        intercept=True,
        folds=5,
    ),
}

SETS = {"main": MAIN, "other": OTHER}
WORKLOADS = MAIN | OTHER
