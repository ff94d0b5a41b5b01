"""Each workload writes its files in the current folder, at a multiple of its usual size.

The scripts leave their solvers at the defaults, which stop short of pauca's exact answers.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import scipy.io
import scipy.sparse
from sklearn import linear_model
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.preprocessing import normalize, scale
from spgl1 import spg_bpdn
from sporco.admm.cbpdn import ConvBPDN

from bench.library import THREADS, load_spams
from bench.workloads import Array

Generator = np.random.Generator
Reader = Callable[..., pd.DataFrame]
spams = load_spams()


@dataclass(frozen=True)
class Job:
    arguments: str
    shape: tuple[int, ...]
    script: Callable[[Reader], object] | None = None  # given pandas's quicker reader
    before: str = ""  # a command that makes its model


def write(path: str, columns: dict[str, Any]) -> None:
    pyarrow.csv.write_csv(pa.table(columns), path)


def named(X: Array) -> dict[str, Any]:
    return {f"x{j}": column for j, column in enumerate(X.T)}


def sized(size: float, rows: int, columns: int) -> tuple[int, int]:
    return round(rows * size**0.5), round(columns * size**0.5)


def measurements(rng: Generator, rows: int, columns: int) -> tuple[Array, Array]:
    """Columns that share a few factors, to five decimals, and a target that needs twelve."""
    X = rng.normal(size=(rows, 7)) @ rng.normal(size=(7, columns)) / 4
    X += rng.normal(size=(rows, columns))
    return X.round(5), X[:, :12] @ rng.normal(size=12) + rng.normal(size=rows)


def table(rng: Generator, rows: int, columns: int) -> tuple[int, int]:
    X, y = measurements(rng, rows, columns)
    write("data.csv", {**named(X), "y": y})
    return X.shape


def split(frame: pd.DataFrame) -> tuple[Array, Array]:
    y = frame.pop("y").to_numpy()
    return frame.to_numpy(), y


def standardised(frame: pd.DataFrame) -> tuple[Array, Array]:
    X, y = split(frame)
    return scale(X), y


def lasso(rng: Generator, size: float) -> Job:
    return Job(
        "lasso data.csv --target y -o model.json --report report.html",
        table(rng, *sized(size, 1900, 330)),
        lambda read: linear_model.LassoCV().fit(*standardised(read("data.csv"))),
    )


def lasso_genotypes(rng: Generator, size: float) -> Job:
    rows, columns = sized(size, 430, 5200)
    X = rng.binomial(2, rng.uniform(0.1, 0.5, columns), (rows, columns)).astype(np.int8)
    y = X[:, :12] @ rng.normal(size=12) + rng.normal(size=rows)
    names, order = np.char.add("s", np.arange(rows).astype(str)), rng.permutation(rows)
    write("data.csv", {"id": names, **named(X)})
    write("trait.csv", {"id": names[order], "y": y[order]})

    def script(read: Reader) -> object:
        frame = read("data.csv", index_col=0)
        trait = read("trait.csv", index_col=0).loc[frame.index, "y"]
        return linear_model.Lasso(0.15).fit(scale(frame.to_numpy()), trait)

    return Job("lasso data.csv --target trait.csv --alpha 0.15", X.shape, script)


def sparse_table(rng: Generator, size: float) -> tuple[Any, Array]:
    shape = sized(size, 8300, 21_000)
    X = scipy.sparse.random_array(shape, density=0.0017, rng=rng, format="csr")
    X.data = X.data.round(4)
    return X, X[:, :40] @ rng.normal(0, 5, 40) + rng.normal(0, 0.1, shape[0])


def lasso_libsvm(rng: Generator, size: float) -> Job:
    X, y = sparse_table(rng, size)
    dump_svmlight_file(X, y, "data.svm")

    def script(_: Reader) -> object:
        X, y = load_svmlight_file("data.svm")
        return linear_model.Lasso(5e-4).fit(X.tocsc().astype(float), y)

    return Job("lasso data.svm --alpha 5e-4 --no-standardize", X.shape, script)


def lars(rng: Generator, size: float) -> Job:
    return Job(
        "lars data.csv --target y",
        table(rng, *sized(size, 3700, 140)),
        lambda read: linear_model.LassoLars(0, max_iter=10**6).fit(*standardised(read("data.csv"))),
    )


def omp_transposed(rng: Generator, size: float) -> Job:
    X, y = measurements(rng, *sized(size, 180, 3300))
    write("data.csv", {"gene": [*named(X), "y"], **named(np.c_[X, y].T)})
    model = linear_model.OrthogonalMatchingPursuit(n_nonzero_coefs=15)
    return Job(
        "omp data.csv --transpose --target y -k 15",
        X.shape[::-1],
        lambda read: model.fit(*split(read("data.csv", index_col=0).T)),
    )


def bpdn(rng: Generator, size: float) -> Job:
    shape = table(rng, *sized(size, 370, 1450))
    return Job(
        "bpdn data.csv --target y --noise 1.1",
        shape,
        lambda read: spg_bpdn(*split(read("data.csv")), 1.1 * shape[0] ** 0.5),
    )


def encode(rng: Generator, size: float) -> Job:
    signals = rng.normal(size=(round(7700 * size), 81)).round(5)
    write("data.csv", named(signals))
    write("atoms.csv", named(normalize(rng.normal(size=(300, 81)))))

    def script(read: Reader) -> None:
        S, D = (np.asfortranarray(read(name).to_numpy().T) for name in ("data.csv", "atoms.csv"))
        codes = spams.omp(S, D, L=8, numThreads=THREADS).tocoo()
        write("codes.csv", {"signal": codes.col, "atom": codes.row, "value": codes.data})

    return Job("encode data.csv --dictionary atoms.csv -k 8", signals.shape, script)


def deconvolve(rng: Generator, size: float) -> Job:
    shape, filters = sized(size, 110, 140), normalize(rng.normal(size=(6, 49))).reshape(6, 7, 7)
    codes = rng.normal(size=(6, *shape)) * (rng.random((6, *shape)) < 0.004)
    image = np.fft.irfft2((np.fft.rfft2(codes) * np.fft.rfft2(filters, shape)).sum(0), shape)
    np.save("image.npy", image + rng.normal(0, 0.02, shape))
    np.save("filters.npy", filters)

    def script(_: Reader) -> None:
        D, image = np.moveaxis(np.load("filters.npy"), 0, -1), np.load("image.npy")
        x = ConvBPDN(D, image, 0.1, dimK=0).solve().squeeze()
        write("codes.csv", {**named(np.argwhere(x)), "value": x[x != 0]})

    return Job("deconvolve image.npy --filters filters.npy --alpha 0.1", shape, script)


def classify(rng: Generator, size: float) -> Job:
    bases, counts = rng.normal(size=(12, 4, 90)), sized(size, 480, 110)
    for name, count in zip(("data.csv", "test.csv"), counts, strict=True):
        y = np.arange(count) % 12
        X = np.einsum("ik,ikj->ij", rng.normal(size=(count, 4)), bases[y])
        write(name, {**named((X + rng.normal(0, 0.3, X.shape)).round(5)), "y": y})

    def script(read: Reader) -> object:
        (X, y), (S, _) = split(read("data.csv")), split(read("test.csv"))
        X, S = normalize(X), normalize(S)
        A = np.asfortranarray(np.vstack([X, np.eye(90)]).T)
        codes = spams.lasso(np.asfortranarray(S.T), A, lambda1=0.01, numThreads=THREADS).T.toarray()
        x, clean = codes[:, : len(X)], S - codes[:, len(X) :]
        misses = [np.linalg.norm(clean - x[:, y == c] @ X[y == c], axis=1) for c in range(12)]
        return np.argmin(misses, axis=0)

    return Job("classify data.csv test.csv --target y", counts, script)


def pca(rng: Generator, size: float) -> Job:
    shape = table(rng, *sized(size, 310, 1800))
    return Job("pca data.csv --ignore y -k 12 --components 2 --scores scores.csv", shape)


def fda(rng: Generator, size: float) -> Job:
    X, y = measurements(rng, *sized(size, 410, 1300))
    write("data.csv", {**named(X), "y": np.digitize(y, np.quantile(y, [0.3, 0.7]))})
    return Job("fda data.csv --target y -k 9", X.shape)


def cca(rng: Generator, size: float) -> Job:
    X, _ = measurements(rng, *sized(size, 900, 640))
    write("data.csv", named(X[:, X.shape[1] // 5 :]))
    write("other.csv", named(X[:, : X.shape[1] // 5]))
    return Job("cca data.csv other.csv -k 10", X.shape)


def eig(rng: Generator, size: float) -> Job:
    A = np.corrcoef(measurements(rng, 200, round(530 * size**0.5))[0].T)
    write("data.csv", named(A))
    return Job("eig data.csv -k 11", A.shape)


def predict(rng: Generator, size: float) -> Job:
    def script(read: Reader) -> None:
        model = json.loads(Path("model.json").read_text())
        frame = read("data.csv", usecols=list(model["coef"]))
        write("out.csv", {"prediction": frame @ pd.Series(model["coef"]) + model["intercept"]})

    shape = table(rng, round(14_000 * size), 43)
    return Job("predict model.json data.csv", shape, script, "omp data.csv --target y -k 12 -o -")


def convert_from_csv(rng: Generator, size: float) -> Job:
    shape = table(rng, round(9100 * size), 66)
    return Job("convert data.csv out.npy", shape, lambda read: np.save("out.npy", read("data.csv")))


def convert_to_csv(rng: Generator, size: float) -> Job:
    np.save("data.npy", X := rng.normal(size=(round(5300 * size), 57)))
    return Job(
        "convert data.npy out.csv", X.shape, lambda _: write("out.csv", named(np.load("data.npy")))
    )


def convert_sparse(rng: Generator, size: float) -> Job:
    scipy.io.mmwrite("data.mtx", X := sparse_table(rng, size)[0])
    return Job(
        "convert data.mtx out.mtx",
        X.shape,
        lambda _: scipy.io.mmwrite("out.mtx", scipy.io.mmread("data.mtx", spmatrix=False).tocsc()),
    )


WORKLOADS = {
    make.__name__.replace("_", "-"): make
    for make in (
        *(lasso, lasso_genotypes, lasso_libsvm, lars, omp_transposed, bpdn, encode, deconvolve),
        *(classify, pca, fda, cca, eig, predict),
        *(convert_from_csv, convert_to_csv, convert_sparse),
    )
}
