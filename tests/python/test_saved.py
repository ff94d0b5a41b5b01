"""pauca.load on data frames whose labels are not text. tests/cli has the round trips."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pauca


@pytest.fixture
def model(tmp_path):
    """y = 1 + 2 x_7157 + 3 x_1956"""
    coef = {"7157": 2, "1956": 3}
    sources = [
        {"name": name, "position": k, "predictor": k, "variables": [{"name": name}]}
        for k, name in enumerate(coef)
    ]
    columns = {"named": True, "columns": 2, "predictors": 2, "sources": sources}
    document = {"format": "pauca-model", "version": 1, "loss": "squared"}
    document |= {"input": columns, "coef": coef, "intercept": 1}
    (tmp_path / "model.json").write_text(json.dumps(document))
    return pauca.load(tmp_path / "model.json")


def test_integer_labels_are_names(model):
    assert_array_equal(model.predict(pd.DataFrame({1956: [10.0], 7157: [100.0]})), [231])
    with pytest.raises(ValueError, match="no column '7157'"):
        model.predict(pd.DataFrame({1956: [10.0], 672: [100.0]}))


def test_labels_that_only_count_are_positions(model):
    assert_array_equal(model.predict(pd.DataFrame(np.array([[100.0, 10.0]]))), [231])


def test_a_single_row_of_scalars_is_explained(model):
    with pytest.raises(ValueError, match="put one value in a list"):
        model.predict({"7157": 1, "1956": 2})
