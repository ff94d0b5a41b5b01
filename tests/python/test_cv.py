"""LassoCV and ElasticNetCV."""

import re

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    RepeatedKFold,
    ShuffleSplit,
    TimeSeriesSplit,
)

import pauca
from certificate import assert_solved, problem_of
from pauca import ElasticNet, ElasticNetCV, GridEdgeWarning, LassoCV
from problems import STORAGES, as_dtype, regression

TIGHT = 1e-13

ignore_edges = pytest.mark.filterwarnings("ignore::pauca.GridEdgeWarning")


@pytest.fixture
def data():
    """The rows do not divide evenly into five folds."""
    return regression(63, 30, noise=1.5)


def errors_of_separate_fits(model, X, y, splits, weights=None):
    """What mse_path_ should be, from fits that never see their test rows."""
    weights = np.ones(len(y)) if weights is None else weights
    shared = ["fit_intercept", "standardize", "positive", "penalty_factor", "tol"]
    single = ElasticNet(l1_ratio=getattr(model, "l1_ratio", 1.0))
    single.set_params(**{name: getattr(model, name) for name in shared})

    def error(alpha, train, test):
        single.set_params(alpha=alpha).fit(X[train], y[train], weights[train])
        return np.average((y[test] - single.predict(X[test])) ** 2, weights=weights[test])

    splits = list(splits)
    return np.array([[error(alpha, *split) for split in splits] for alpha in model.alphas_])


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("LassoCV", {}),
        ("LassoCV", {"cv": None, "alphas": [0.01, 1, 0.2, 10]}),
        ("LassoCV", {"cv": 3, "alphas": 20, "fit_intercept": False, "positive": True}),
        ("LassoCV", {"cv": ShuffleSplit(1, random_state=0), "alphas": 20}),
        ("LassoCV", {"alphas": [0.1]}),
        ("ElasticNetCV", {"alphas": 20}),
        ("ElasticNetCV", {"alphas": 20, "l1_ratio": [0.7]}),
        ("ElasticNetCV", {"alphas": 20, "l1_ratio": [0.2, 1, 0.7]}),
        ("ElasticNetCV", {"alphas": [0.01, 1, 0.2], "l1_ratio": [0.2, 0.9]}),
    ],
)
@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 2, 63)], ids=["plain", "weighted"])
@ignore_edges
def test_agrees_with_scikit_learn(data, name, params, weights):
    ours = getattr(pauca, name)(tol=TIGHT, **params).fit(*data, weights)
    theirs = getattr(linear_model, name)(tol=TIGHT, max_iter=10**5, **params).fit(*data, weights)
    assert hasattr(ours, "l1_ratio_") == hasattr(theirs, "l1_ratio_")
    for attribute in ["alpha_", "alphas_", "l1_ratio_", "mse_path_", "coef_", "intercept_"]:
        actual, expected = getattr(ours, attribute, 1.0), getattr(theirs, attribute, 1.0)
        assert_allclose(actual, expected, rtol=1e-6, atol=1e-6, strict=True, err_msg=attribute)


@pytest.mark.parametrize("storage", ["rows", "columns", "csc", "csr-untidy"])
@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((63, 30), "float64"), ((90, 6000), "float32"), ((2000, 60), "float64"), ((63, 900), "uint8")],
)
@ignore_edges
def test_agrees_with_separate_fits(storage, shape, dtype):
    X, y = regression(*shape)
    X = as_dtype(X + np.linspace(0, 1, len(X))[:, None], dtype)  # each fold has its own means
    rng = np.random.default_rng(0)
    weights = rng.integers(0, 4, len(y)).astype(float)
    factors = np.r_[0, np.inf, rng.uniform(0.5, 2, shape[1] - 2)]
    model = ElasticNetCV(
        l1_ratio=0.9, alphas=5, eps=0.02, cv=3, standardize=True, penalty_factor=factors, tol=1e-12
    ).fit(STORAGES[storage](X), y, weights)

    expected = errors_of_separate_fits(model, X, y, KFold(3).split(X), weights)
    assert_allclose(model.mse_path_, expected, rtol=1e-5)
    assert model.alpha_ == model.alphas_[expected.mean(axis=1).argmin()]
    assert model.alphas_[0] == pytest.approx(problem_of(model, X, y, weights).largest_alpha())
    assert_solved(model, X, y, weights)


ROWS = np.arange(63)
SPLITTERS = {
    "shuffled": KFold(4, shuffle=True, random_state=0),
    "repeated": RepeatedKFold(n_splits=2, n_repeats=2, random_state=0),
    "partial": ShuffleSplit(3, train_size=35, test_size=10, random_state=0),
    "time": TimeSeriesSplit(2, test_size=10),
    "leave-one-out": LeaveOneOut(),
    "masks": [(~test, test) for test in np.equal.outer(range(3), ROWS % 3)],
    "negative": [(ROWS[:40], [-1, -2, -3]), (-ROWS[1:40], [0, 1, 2])],
    "bootstrap": [(np.r_[ROWS[:40], 3, 3, 7], [50, 50, 51]), (ROWS[20:], ROWS[:30])],
}


@pytest.mark.parametrize("name", SPLITTERS)
@ignore_edges
def test_any_splitter_or_list_of_splits(data, name):
    cv = SPLITTERS[name]
    model = LassoCV(alphas=[1, 0.3, 0.1], cv=cv, standardize=True, tol=TIGHT).fit(*data)
    splits = cv if isinstance(cv, list) else cv.split(data[0])
    expected = errors_of_separate_fits(model, *data, splits)
    assert_allclose(model.mse_path_, expected, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("routing", [False, True])
def test_generator_of_splits_serves_one_fit(data, routing):
    model = LassoCV(cv=KFold(3).split(data[0]), tol=TIGHT)
    with sklearn.config_context(enable_metadata_routing=routing):
        model.fit(*data)
        assert_allclose(model.mse_path_, LassoCV(cv=3, tol=TIGHT).fit(*data).mse_path_, rtol=1e-5)
        with pytest.raises(ValueError, match="generator"):
            model.fit(*data)


def test_groups_are_routed_to_the_splitter(data):
    groups = ROWS % 7
    model = LassoCV(cv=GroupKFold(3))
    with pytest.raises(ValueError, match="enable_metadata_routing"):
        model.fit(*data, groups=groups)
    with sklearn.config_context(enable_metadata_routing=True):
        model.fit(*data, sample_weight=1 + ROWS % 2, groups=groups)
        with pytest.raises(TypeError, match="groups"):
            LassoCV(cv=3).fit(*data, groups=groups)
    explicit = LassoCV(cv=list(GroupKFold(3).split(*data, groups))).fit(*data, 1 + ROWS % 2)
    assert_array_equal(model.mse_path_, explicit.mse_path_)


def test_one_standard_error_rule(data):
    model = LassoCV(rule="1se").fit(*data)
    means = model.mse_path_.mean(axis=1)
    best = means.argmin()
    limit = means[best] + model.mse_path_[best].std(ddof=1) / np.sqrt(5)
    assert model.alpha_ == model.alphas_[means <= limit].max() > model.alphas_[best]
    assert_solved(model, *data)


@pytest.mark.parametrize("storage", ["rows", "columns", "csc"])
@pytest.mark.parametrize("shape", [(63, 30), (63, 4000), (3000, 30)])
@ignore_edges
def test_rows_outside_a_fold_do_not_leak_into_it(storage, shape):
    X, y = regression(*shape)
    first, second, third = np.array_split(np.arange(len(y)), 3)
    model = LassoCV(alphas=[1, 0.3], cv=[(first, second), (second, third)], standardize=True)
    before = model.set_params(tol=1e-12).fit(STORAGES[storage](X), y).mse_path_
    X[third] = 1e3 * X[third] + 1e4
    y[third] -= 1e4
    after = model.fit(STORAGES[storage](X), y).mse_path_
    assert_allclose(after[:, 0], before[:, 0], rtol=1e-5)
    assert np.all(after[:, 1] > 100 * before[:, 1])


def test_a_fold_without_weight_is_left_out(data):
    X, y = data
    weights = np.r_[np.zeros(13), np.ones(50)]
    model = LassoCV(tol=TIGHT).fit(X, y, weights)
    without = LassoCV(cv=4, tol=TIGHT).fit(X[13:], y[13:])
    assert np.isnan(model.mse_path_[:, 0]).all()
    assert_allclose(model.mse_path_[:, 1:], without.mse_path_, rtol=1e-5)
    assert model.alpha_ == pytest.approx(without.alpha_)


def test_no_fold_with_weight_on_both_sides_is_an_error(data):
    with pytest.raises(ValueError, match="weight"):
        LassoCV().fit(*data, np.r_[np.ones(13), np.zeros(50)])


@pytest.mark.parametrize("params", [{"eps": 0.5}, {"alphas": [1e-4, 1e-3, 1e-2]}])
def test_a_choice_at_the_edge_of_the_grid_warns(data, params):
    with pytest.warns(GridEdgeWarning, match="eps") as caught:
        model = LassoCV(**params).fit(*data)
    assert [warning.filename for warning in caught] == [__file__]
    assert model.alpha_ in model.alphas_[[0, -1]]


@ignore_edges
def test_early_stops_warn_once():
    X, y = regression(50, 200, correlation=0.95, signals=30)
    with pytest.warns(ConvergenceWarning, match="of 21 fits.*max_iter") as caught:
        model = LassoCV(alphas=4, max_iter=1).fit(X, y)
    assert [warning.category for warning in caught].count(ConvergenceWarning) == 1
    assert model.converged_ is False


def test_verbose_counts_every_fold(data, capsys):
    LassoCV(verbose=True).fit(*data)
    assert re.search(r"penalty (50[01]) of \1 ", capsys.readouterr().err)
