"""The benchmark's Lasso problems. Needs only NumPy and SciPy.

>>> problem = WORKLOADS["wide/20"].build(seed=0)
>>> problem.X, problem.y, problem.alphas
"""

import gzip
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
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
    positive: bool = False
    factors: Array | None = None  # of the penalty, which average 1
    in_frame: bool = False

    @cached_property
    def table(self) -> Any:
        """X as the user holds it, for the libraries that take a data frame."""
        if not self.in_frame:
            return self.X
        from pandas import DataFrame

        return DataFrame(self.X, columns=[f"x{j}" for j in range(self.X.shape[1])])

    @property
    def is_plain(self) -> bool:
        """Whether it has one response and no penalty factors, as every peer can take."""
        return self.y.ndim == 1 and self.factors is None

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
    positive: bool = False
    factors: bool = False
    responses: int = 1
    in_frame: bool = False
    peers: str = ""  # the names of those that come near the fastest; empty for all

    def build(self, seed: int = 0) -> Problem:
        """Raises FileNotFoundError where a real data set is absent."""
        rng = np.random.default_rng(seed)
        X, y = self.data(rng)
        weights = rng.uniform(0.2, 2.0, len(y)) if self.weighted else None
        problem = Problem(X, y, np.empty(0), 0, self.l1_ratio, self.intercept, weights, self.folds)
        factors = rng.permutation(np.linspace(0.5, 1.5, X.shape[1])) if self.factors else None
        v = problem.row_weights
        pulls = (
            X.T @ (v * (y - v @ y if self.intercept else y)) / (1 if factors is None else factors)
        )
        alpha_max = float((pulls if self.positive else np.abs(pulls)).max()) / self.l1_ratio
        grid = np.geomspace(alpha_max, alpha_max / self.divisor, PATH_LENGTH)
        if self.responses > 1:
            y = np.array([y, *(response(X, rng) for _ in range(1, self.responses))]).T
        return replace(
            problem,
            y=y,
            alphas=grid if self.path else grid[-1:],
            alpha_max=alpha_max,
            positive=self.positive,
            factors=factors,
            in_frame=self.in_frame,
        )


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


def in_float32(n: int, p: int, rho: float, rng: np.random.Generator) -> Data:
    X, y = gaussian(n, p, rho, rng)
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


def public_text(name: str, _: np.random.Generator) -> Data:
    counts = sparse.load_npz(PUBLIC_DATA / f"{name}.npz").astype(float)
    X = sparse.csc_matrix(counts @ sparse.diags(1 / sparse.linalg.norm(counts, axis=0)))
    X.sort_indices()
    return X, standardised(np.load(PUBLIC_DATA / f"{name}.y.npy").astype(float).ravel())


wide = partial(gaussian, 1000, 20_000, 0.6)
tall = partial(gaussian, 50_000, 500, 0.6)
collinear = partial(gaussian, 100, 10_000, 0.9)
csc = partial(scattered, "csc")

WIDE, TALL = "1000 x 20000, rho 0.6", "50000 x 500, rho 0.6"
SPARSE = "20000 x 100000, density 0.001"


def synthetic(n: int, p: int, rho: float, divisor: float, **job: Any) -> Workload:
    """As most users have it: row-major, with an intercept."""
    data = partial(gaussian_rows, n, p, rho)
    return Workload(f"{n} x {p}, rho {rho}, row-major", data, divisor, intercept=True, **job)


MAIN = {
    "wide/20": Workload(WIDE, wide, 20),
    "wide/100": Workload(WIDE, wide, 100, peers="celer skglm adelie"),
    "wide-rows/20": synthetic(1000, 20_000, 0.6, 20, peers="celer skglm adelie"),
    "wide-path": Workload(WIDE, wide, 100, path=True, peers="adelie"),
    "tall-path": Workload(TALL, tall, 1000, path=True, peers="scikit-learn"),
    "collinear-path": Workload(
        "100 x 10000, rho 0.9", collinear, 100, path=True, peers="adelie glmnet SPAMS"
    ),
    "sparse/20": Workload(SPARSE, csc, 20),
    "sparse-path": Workload(SPARSE, csc, 30, path=True, peers="adelie glmnet"),
    "fashion/1000": Workload(
        "784 x 20000 unit-norm Fashion-MNIST images", fashion, 1000, peers="celer skglm"
    ),
    "snp-path": Workload(
        "1814 x 10346 mouse genotypes, standardised",
        partial(public_dense, "mice_snp"),
        20,
        True,
        peers="adelie glmnet",
    ),
    "spectra-path": Workload(
        "60 x 401 gasoline spectra, standardised",
        partial(public_dense, "gasoline"),
        1000,
        True,
        peers="glmnet SPAMS",
    ),
    "text-path": Workload(
        "1993 x 4862 sparse word counts, unit norm",
        partial(public_text, "news_basehock"),
        100,
        path=True,
        peers="skglm adelie glmnet",
    ),
    "tiny/20": Workload("100 x 200, rho 0", partial(gaussian, 100, 200, 0.0), 20),
    "collinear-cv": Workload(
        "100 x 10000, rho 0.9", collinear, 100, path=True, folds=5, peers="adelie glmnet"
    ),
}

SHAPES = {
    "small/100": synthetic(400, 24, 0.3, 100, peers="scikit-learn glmnet SPAMS"),
    "middling/10": synthetic(300, 3000, 0.3, 10, peers="scikit-learn celer skglm adelie"),
    "wide/2": Workload(WIDE, wide, 2, peers="scikit-learn adelie"),
    "vast/10": Workload(
        "2000 x 100000, rho 0.3, float32",
        partial(in_float32, 2000, 100_000, 0.3),
        10,
        peers="skglm",
    ),
    "square/100": Workload(
        "2000 x 2000, rho 0.6", partial(gaussian, 2000, 2000, 0.6), 100, peers="scikit-learn celer"
    ),
    "tall/100": Workload(TALL, tall, 100, peers="scikit-learn celer adelie"),
    "tall-rows/100": synthetic(50_000, 500, 0.6, 100, peers="scikit-learn"),
    "thin/100": synthetic(1_000_000, 50, 0.3, 100, peers="scikit-learn"),
    "crowded/1000": synthetic(10_000, 1500, 0.6, 1000, peers="scikit-learn"),
    "tall-cv": synthetic(20_000, 200, 0.6, 1000, path=True, folds=5, peers="scikit-learn"),
    "genes-cv": Workload(
        "71 x 4088 expression levels, standardised",
        partial(public_dense, "riboflavin"),
        100,
        path=True,
        folds=5,
        peers="glmnet",
    ),
    "reviews/10": Workload(
        "6166 x 2640 sparse bigram counts, unit norm",
        partial(public_text, "we8there"),
        10,
        peers="scikit-learn celer glmnet",
    ),
}

OPTIONS = {
    "csr/20": Workload(
        f"{SPARSE}, CSR", partial(scattered, "csr"), 20, intercept=True, peers="skglm glmnet"
    ),
    "float32/20": Workload(
        f"{WIDE}, float32", partial(in_float32, 1000, 20_000, 0.6), 20, peers="celer skglm"
    ),
    "uint8/20": Workload(
        "2000 x 20000 uint8 genotypes, row-major",
        genotypes,
        20,
        intercept=True,
        peers="scikit-learn skglm",
    ),
    "frame/30": synthetic(5000, 300, 0.3, 30, in_frame=True, peers="scikit-learn glmnet"),
    "weighted/20": synthetic(1000, 20_000, 0.6, 20, weighted=True, peers="celer skglm"),
    "positive/30": synthetic(500, 8000, 0.3, 30, positive=True, peers="celer skglm glmnet"),
    "factors/30": synthetic(800, 6000, 0.5, 30, factors=True, peers="celer adelie glmnet"),
    "enet/20": synthetic(600, 10_000, 0.5, 20, l1_ratio=0.1, peers="scikit-learn celer skglm"),
    "near-ridge/20": synthetic(500, 20_000, 0.3, 20, l1_ratio=0.002, peers="scikit-learn"),
    "enet-path": Workload(WIDE, wide, 20, path=True, l1_ratio=0.5, peers="adelie glmnet"),
    "responses/100": synthetic(10_000, 100, 0.3, 100, responses=50, peers="scikit-learn SPAMS"),
}

SETS = {"main": MAIN, "shapes": SHAPES, "options": OPTIONS}
WORKLOADS = MAIN | SHAPES | OPTIONS
