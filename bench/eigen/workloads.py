"""The benchmark's problems, in the tables that show them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy import sparse

from bench.workloads import PUBLIC_DATA, Array, Data, gaussian, gaussian_rows, public_dense

Kind = Literal["eig", "pca", "fda", "cca"]
Source = Callable[[np.random.Generator], Data]


@dataclass(frozen=True)
class Task:
    kind: Kind
    X: Any  # the data; for "eig", A
    y: Any  # the labels, the second view, or C; or None
    nonzeros: int | range
    options: dict[str, Any]

    def pencil(self, used: Any = slice(None)) -> tuple[Array, Array | None]:
        """A and C, on some of the variables. Two classes are assumed."""
        if self.kind == "eig":
            return self.X[used][:, used], None if self.y is None else self.y[used][:, used]
        if self.kind == "pca":
            return _covariance(self.X[:, used]), None
        if self.kind == "fda":
            return _fisher(self.X[:, used], self.y)
        S = _covariance(np.hstack([self.X, self.y])[:, used])
        in_x = (np.arange(self.X.shape[1] + self.y.shape[1]) < self.X.shape[1])[used]
        across = in_x[:, None] != in_x
        return S * across, _with_ridge(S * ~across)

    def value(self, vector: Array) -> float:
        used = np.flatnonzero(vector)
        (A, C), x = self.pencil(used), vector[used]
        return float(x @ A @ x / (x @ x if C is None else x @ C @ x))


def _covariance(X: Any) -> Array:
    if not sparse.issparse(X):
        return np.cov(X, rowvar=False)
    rows, mean = X.shape[0], X.mean(axis=0)
    return np.asarray(((X.T @ X).toarray() - rows * np.outer(mean, mean)) / (rows - 1))


def _with_ridge(C: Array) -> Array:
    np.fill_diagonal(C, C.diagonal() * (1 + 1e-6) + 1e-12)
    return C


def _fisher(X: Any, y: Array) -> tuple[Array, Array]:
    first, second = X[np.flatnonzero(y)], X[np.flatnonzero(~y)]
    difference = first.mean(axis=0) - second.mean(axis=0)
    return np.outer(difference, difference), _with_ridge(_covariance(first) + _covariance(second))


@dataclass(frozen=True)
class Workload:
    about: str
    kind: Kind
    data: Source
    nonzeros: int | range = 20
    options: dict[str, Any] = field(default_factory=dict)
    peers: tuple[str, ...] = ("yardstick",)
    has_c: bool = False  # for "eig": FDA's pair, in place of the covariance

    def build(self, seed: int) -> Task:
        """Raises FileNotFoundError where a real data set is absent."""
        X, response = self.data(np.random.default_rng(seed))
        y: Any = response >= max(np.median(response), np.unique(response)[1])
        if self.kind == "cca":
            X, y = (np.ascontiguousarray(half) for half in np.array_split(X, 2, axis=1))
        if self.kind == "eig":
            X, y = _fisher(X, y) if self.has_c else (_covariance(X), None)
        return Task(self.kind, X, y, self.nonzeros, self.options)


def factors(n: int, p: int, rng: np.random.Generator) -> Data:
    """Row-major noise, and twelve factors that each load on about thirty columns."""
    loadings = rng.standard_normal((12, p)) * (rng.random((12, p)) < min(0.25, 30 / p))
    scores = rng.standard_normal((n, 12))
    X = 0.7 * scores @ loadings + rng.standard_normal((n, p))
    return X / X.std(axis=0), scores[:, :3].sum(axis=1) + rng.standard_normal(n)


def _converted(convert: Callable[[Any], Any], data: Source, rng: np.random.Generator) -> Data:
    X, y = data(rng)
    return convert(X), y


def _genotypes(_: np.random.Generator) -> Data:
    with np.load(PUBLIC_DATA / "mice_snp.npz") as file:
        return file["X"], file["y"]


def _words(name: str, layout: str, _: np.random.Generator) -> Data:
    counts = sparse.csr_array(sparse.load_npz(PUBLIC_DATA / f"{name}.npz"), dtype=float)
    return counts.asformat(layout), np.load(PUBLIC_DATA / f"{name}.y.npy")


def _real(name: str, shape: str, nonzeros: int, kind: Kind = "pca") -> Workload:
    return Workload(shape, kind, partial(public_dense, name), nonzeros)


def _with_abess(workload: Workload) -> Workload:
    """It returns a dense vector on wide data, and refuses a singular covariance."""
    return replace(workload, peers=("yardstick", "abess"))


def _alone(workload: Workload, **options: Any) -> Workload:
    return replace(workload, options=options, peers=())


PRINCIPAL = {
    "colon/20": _real("colon", "62 x 2000", 20),
    "colon-cov/20": _real("colon", "its covariance", 20, "eig"),
    "golub/20": _real("golub", "38 x 3051", 20),
    "madelon/20": _with_abess(_real("madelon", "2600 x 500", 20)),
    "madelon-cov/20": _with_abess(_real("madelon", "its covariance", 20, "eig")),
    "riboflavin/50": _real("riboflavin", "71 x 4088", 50),
    "leukemia72/5": _real("leukemia72", "72 x 7129", 5),
    "leukemia72-cov/5": _real("leukemia72", "its covariance", 5, "eig"),
    "eyedata/10": _real("eyedata", "120 x 200", 10),
    "yaleb32/30": _with_abess(_real("yaleb32", "2414 x 1024", 30)),
    "chain/30": Workload("500 x 3000, rho 0.6", "pca", partial(gaussian_rows, 500, 3000, 0.6), 30),
    "noise/12": Workload("150 x 1200, rho 0", "pca", partial(gaussian, 150, 1200, 0.0), 12),
    "tall/15": _with_abess(
        Workload("20000 x 300, rho 0.8", "pca", partial(gaussian, 20_000, 300, 0.8), 15)
    ),
}

_SMALL, _USUAL, _LARGE = (
    partial(factors, *shape) for shape in [(120, 40), (400, 2000), (400, 20_000)]
)
_ANALYSES: list[Kind] = ["pca", "fda", "cca"]
_PCA = Workload("400 x 2000", "pca", _USUAL)
_EIG = Workload("2000 variables", "eig", _USUAL)

SIZES = {
    "eig-small/5": Workload("40 variables", "eig", _SMALL, 5),
    "eig/20": _EIG,
    "eig-large/20": Workload("6400 variables", "eig", partial(factors, 400, 6400)),
    "eig-with-c/20": replace(_EIG, has_c=True),
    **{
        name: workload
        for kind in _ANALYSES
        for name, workload in {
            f"{kind}-small/5": Workload("120 x 40", kind, _SMALL, 5),
            f"{kind}/20": replace(_PCA, kind=kind),
            f"{kind}-large/20": Workload("400 x 20000", kind, _LARGE, peers=()),
        }.items()
    },
    "fda-colon/10": _real("colon", "62 x 2000", 10, "fda"),
    "fda-madelon/20": _real("madelon", "2600 x 500", 20, "fda"),
    "cca-eyedata/10": _real("eyedata", "120 x 200", 10, "cca"),
}

OPTIONS = {
    "components/20": replace(_PCA, about="400 x 2000, 4 components", options={"n_components": 4}),
    "many/150": replace(_PCA, nonzeros=150),
    "most/1000": _alone(replace(_PCA, nonzeros=1000)),
    "positive/20": _alone(_PCA, positive=True),
    "one-thread/20": _alone(_PCA, n_jobs=1),
    "float32/20": _alone(replace(_PCA, data=partial(_converted, np.float32, _USUAL))),
    "column-major/20": _alone(replace(_PCA, data=partial(_converted, np.asfortranarray, _USUAL))),
    "data-frame/20": _alone(_PCA, as_frame=True),
    "uint8/20": Workload("mice_snp, 1814 x 10346", "pca", _genotypes, peers=()),
    "csr/20": Workload(
        "news_basehock, 1993 x 4862", "pca", partial(_words, "news_basehock", "csr")
    ),
    "fda-csc/20": Workload("we8there, 6166 x 2640", "fda", partial(_words, "we8there", "csc")),
    "widest/20": Workload("200 x 100,000", "pca", partial(factors, 200, 100_000), peers=()),
    "sweep/2-40": _alone(replace(_EIG, nonzeros=range(2, 41))),
    "dec-b/40": _alone(replace(_EIG, nonzeros=40), method="dec-b"),
    "dec-b-with-c/40": _alone(
        replace(_EIG, nonzeros=40, has_c=True), method="dec-b", check_definite=False
    ),
    "exact/10": _alone(_real("madelon", "madelon's covariance", 10, "eig"), method="exact"),
}

TABLES = {"principal": PRINCIPAL, "sizes": SIZES, "options": OPTIONS}
