"""Small problems whose exact answers are known, at default settings."""

import json
from pathlib import Path

import numpy as np
import pytest

from certificate import problem_of
from pauca import ElasticNet
from problems import STORAGES

FOLDER = Path(__file__).parents[1] / "cases"
CASES = {path.stem: json.loads(path.read_text()) for path in sorted(FOLDER.glob("lasso_*.json"))}
REFUSED = [name for name, case in CASES.items() if "error" in case["expect"]]


def load(name):
    case = CASES[name]
    params = dict(case["params"])
    X = np.array(case["X"], dtype=object).astype(params.pop("dtype", "float64"))
    weights = params.pop("sample_weight", None)
    return ElasticNet(**params), X, np.array(case["y"], float), weights, case["expect"]


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("name", [name for name in CASES if name not in REFUSED])
def test_solves(name, storage):
    model, X, y, weights, expect = load(name)
    model.fit(STORAGES[storage](X), y, sample_weight=weights)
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


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("name", REFUSED)
def test_refuses(name, storage):
    model, X, y, weights, expect = load(name)
    with pytest.raises(ValueError, match=expect["error"]):
        model.fit(STORAGES[storage](X), y, sample_weight=weights)
