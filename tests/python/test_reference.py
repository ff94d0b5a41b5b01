"""Recorded optima on public data, which is kept beside the repository."""

import csv
from functools import lru_cache
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.preprocessing import normalize

from pauca import Lasso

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
