"""Recorded optima and paths on public data, which is kept beside the repository."""

import csv
from functools import lru_cache
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.preprocessing import normalize

from pauca import Lars, Lasso, LassoLars, SparseRepresentationClassifier

DATA = Path(__file__).parents[3] / "shared" / "data"
if not DATA.is_dir():
    pytest.skip("the public data sets of ../shared/data are absent", allow_module_level=True)

OPTIMA = list(csv.DictReader((DATA / "lasso_reference.csv").read_text().splitlines()))


@lru_cache(maxsize=1)
def load(name, centred):
    if (DATA / f"{name}.y.npy").exists():
        X, y = sparse.load_npz(DATA / f"{name}.npz"), np.load(DATA / f"{name}.y.npy")
    elif (DATA / f"{name}.npz").exists():
        with np.load(DATA / f"{name}.npz") as arrays:
            X, y = arrays["X"], arrays["y"]
    else:
        X, y = load_svmlight_file(DATA / name)
        X = X.toarray()
    X, y = X.astype(float), y.astype(float)
    return normalize(X - X.mean(axis=0) if centred else X, axis=0), y - y.mean()


@pytest.mark.parametrize("optimum", OPTIMA, ids=lambda row: f"{row['data']}-{row['fraction']}")
def test_reaches_the_optimum(optimum):
    X, y = load(optimum["data"], optimum["X_centred"] == "yes")
    penalty = float(optimum["lambda_max"]) * float(optimum["fraction"])
    coef = Lasso(penalty / len(y), fit_intercept=False).fit(X, y).coef_
    objective = np.sum((y - X @ coef) ** 2) / 2 + penalty * abs(coef).sum()
    assert objective == pytest.approx(float(optimum["objective"]), rel=1e-8)


def load_diabetes(name):
    if name == "diabetes":
        table = np.loadtxt(DATA / "diabetes_std.csv", delimiter=",", skiprows=1)
        return table[:, :-1], table[:, -1]
    with np.load(DATA / f"{name}.npz") as arrays:
        return arrays["X"], arrays["y"]


@pytest.mark.parametrize("name", ["diabetes", "diabetes64"])
@pytest.mark.parametrize("method", ["lar", "lasso"])
def test_finds_the_knots_of_the_r_package_lars(name, method):
    X, y = load_diabetes(name)
    knots = np.loadtxt(DATA / f"{name}_{method}_path.csv", delimiter=",", skiprows=1)
    penalties, coefs = knots[:, 1], knots[:, 5:].T
    model = (Lars() if method == "lar" else LassoLars(0)).fit(X, y)
    assert model.n_iter_ == len(knots) - 1
    assert_allclose(model.alphas_ * len(y), penalties, rtol=1e-7)
    assert_array_equal(model.coef_path_ != 0, coefs != 0)
    assert (abs(model.coef_path_ - coefs) <= 1e-7 * abs(coefs).max(axis=0)).all()


def test_recognises_the_faces_of_yale_b():
    with np.load(DATA / "yaleb32.npz") as arrays:
        X, y = arrays["X"], arrays["y"].ravel()
    predicted = SparseRepresentationClassifier().fit(X[::2], y[::2]).predict(X[1::2])
    assert np.count_nonzero(predicted == y[1::2]) >= 1187
