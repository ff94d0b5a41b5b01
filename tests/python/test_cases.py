"""Small problems whose exact answers are known, at default settings."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm

from certificate import problem_of
from pauca import ElasticNet, bpdn, lars_path, orthogonal_mp
from problems import EVERY_STORAGE

FOLDER = Path(__file__).parents[1] / "cases"
CASES = {path.stem: json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.json"))}


def cases(task, refused=False):
    """Runs a test on each case of a task, in every storage."""
    names = [
        name
        for name, case in CASES.items()
        if case["task"] == task and ("error" in case["expect"]) == refused
    ]
    assert names
    return pytest.mark.parametrize(("name", "storage"), [*product(names, EVERY_STORAGE)])


def load(name):
    case = CASES[name]
    params = dict(case["params"])
    X = np.array(case["X"], dtype=object).astype(params.pop("dtype", "float64"))
    weights = params.pop("sample_weight", None)
    return ElasticNet(**params), X, np.array(case["y"], float), weights, case["expect"]


@cases("lasso")
def test_solves(name, storage):
    model, X, y, weights, expect = load(name)
    model.fit(EVERY_STORAGE[storage](X), y, sample_weight=weights)
    assert model.converged_

    objective = problem_of(model, X, y, weights).objective(
        model.alpha, model.coef_, model.intercept_
    )
    allowance = 1e-8 * expect["objective"] or (1e-15 * abs(y).max()) ** 2
    assert abs(objective - expect["objective"]) <= allowance
    assert model.dual_gap_ >= objective - expect["objective"] * (1 + 1e-13)

    fitted = np.array(expect["fitted"])
    assert abs(model.predict(X) - fitted).max() <= 1e-6 * abs(fitted).max()
    effects = abs(X).max(axis=0)
    errors = effects * abs(model.coef_ - expect["coef"])
    assert errors.max() <= 1e-6 * np.max(effects * np.abs(expect["coef"]))


@cases("lasso", refused=True)
def test_refuses(name, storage):
    model, X, y, weights, expect = load(name)
    with pytest.raises(ValueError, match=expect["error"]):
        model.fit(EVERY_STORAGE[storage](X), y, sample_weight=weights)


def pursue(function, name, storage, **params):
    case = CASES[name]
    X, y = np.array(case["X"], float), np.array(case["y"], float)
    return X, y, function(EVERY_STORAGE[storage](X), y, **params, **case["params"]), case["expect"]


@cases("omp")
def test_omp(name, storage):
    X, y, coef, expect = pursue(orthogonal_mp, name, storage)
    assert list(np.flatnonzero(coef)) == expect["support"]
    assert abs(norm(y - X @ coef) - expect["residual_norm"]) <= 1e-13 * norm(y)


@cases("lars_path")
def test_lars_path(name, storage):
    X, y, (knots, _, coefs), expect = pursue(lars_path, name, storage, method="lasso")
    assert knots[-1] == 0
    for alpha, objective in zip(expect["alphas"], expect["objectives"], strict=True):
        coef = np.array([np.interp(-alpha, -knots, row) for row in coefs])
        actual = np.mean((y - X @ coef) ** 2) / 2 + alpha * abs(coef).sum()
        assert abs(actual - objective) <= 1e-10 * objective


@cases("bpdn")
def test_bpdn(name, storage):
    X, y, result, expect = pursue(bpdn, name, storage)
    assert norm(y - X @ result.x) <= CASES[name]["params"]["max_residual"] + 1e-12 * norm(y)
    assert abs(abs(result.x).sum() - expect["l1_norm"]) <= 1e-9 * expect["l1_norm"]
    assert 0 <= result.gap <= 1e-8 * expect["l1_norm"]


@cases("bpdn", refused=True)
def test_bpdn_refuses(name, storage):
    with pytest.raises(ValueError, match=CASES[name]["expect"]["error"]):
        pursue(bpdn, name, storage)
