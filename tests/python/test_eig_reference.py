"""Recorded optima of sparse PCA on public data, which is kept beside the repository."""

import csv
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from eigen_reference import cca_pencil, fda_pencil
from pauca import SparsePCA, sparse_eig

DATA = Path(__file__).parents[3] / "shared" / "data"
if not DATA.is_dir():
    pytest.skip("the public data sets of ../shared/data are absent", allow_module_level=True)


def test_pitprops():
    S = np.loadtxt(DATA / "pitprops.csv", delimiter=",", skiprows=1)
    optima = list(csv.DictReader((DATA / "pitprops_optimal.csv").read_text().splitlines()))
    for k, swept in enumerate(sparse_eig(S, n_nonzero=range(1, 14)), 1):
        for result in swept, sparse_eig(S, n_nonzero=k):
            assert result.optimal
            assert_allclose([result.value, result.bound], float(optima[k - 1]["variance"]), 1e-11)
            assert " ".join(map(str, result.support + 1)) == optima[k - 1]["support"]


@pytest.mark.parametrize(
    ("name", "variance"), [("colon", 18.6928), ("golub", 16.3845), ("madelon", 6.2229)]
)
def test_the_best_of_forty_starts_is_reached(name, variance):
    """The figures are those of truncated power iteration and swaps, in NumPy."""
    X = np.load(DATA / f"{name}.npz")["X"].astype(float)
    model = SparsePCA(n_nonzero=20).fit(X / X.std(axis=0))
    assert model.explained_variance_[0] > variance - 5e-5


@pytest.mark.parametrize("k", [4, 10])
@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("task", ["pca", "fda", "cca"])
def test_no_comparator_beats_auto(task, positive, k):
    with np.load(DATA / "nutrimouse.npz") as file:
        X, Y, diet = file["X"].astype(float), file["Y"].astype(float), file["diet"]
    A, C = {
        "pca": (np.corrcoef(X.T), None),
        "fda": fda_pencil(X[:, :36], diet),
        "cca": cca_pencil(X[:, :30], Y[:, 1:]),
    }[task]
    best, *others = (
        sparse_eig(A, C, n_nonzero=k, method=method, positive=positive).value
        for method in ["auto", "dec-b", "dec-c", "cwa", "trf", "qmm", *["tpm"] * (C is None)]
    )
    assert best >= max(others) * (1 - 1e-10)
