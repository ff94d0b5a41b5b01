"""Every mix of storage, type and options reaches an optimum that the certificate confirms."""

import warnings
from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from certificate import Problem, assert_path_solved, assert_solved
from pauca import ElasticNet, enet_path
from problems import DTYPES, STORAGES, as_dtype, regression, response

SMALL = st.tuples(st.integers(1, 40), st.integers(1, 40))
# Large enough for threads, for screening in int8, and for the tall problems' Gram matrix.
LARGE = st.sampled_from([(200, 6000), (67, 9001), (5003, 130), (400, 700)])

QUIRKS = ["zeros", "duplicate", "constant", "empty", "scales", "means", "outlier"]


@dataclass
class Example:
    X: np.ndarray = field(repr=False)
    y: np.ndarray = field(repr=False)
    storage: str
    alpha: float
    fit_intercept: bool
    options: dict
    sample_weight: np.ndarray | None

    def stored(self):
        return STORAGES[self.storage](self.X)

    def fit(self, **params):
        model = ElasticNet(self.alpha, fit_intercept=self.fit_intercept, **self.options, **params)
        return model.fit(self.stored(), self.y, self.sample_weight)


def distort(X, quirks, dtype, rng):
    rows, cols = X.shape
    if "zeros" in quirks:
        X[rng.random(X.shape) < 0.7] = 0
    if "outlier" in quirks:
        X[rng.integers(rows, size=cols), np.arange(cols)] *= 300
    if dtype.startswith("float"):
        if "means" in quirks:
            X += 10 ** rng.uniform(0, 4, cols)
        if "scales" in quirks:
            X *= 10 ** rng.uniform(-3, 3, cols)
    if "constant" in quirks:
        X[:, rng.integers(cols)] = 0.7
    if "empty" in quirks:
        X[:, rng.integers(cols)] = 0
    if "duplicate" in quirks:
        X[:, rng.integers(cols, size=cols // 3)] = X[:, rng.integers(cols, size=cols // 3)]
    return as_dtype(X, dtype)


def draw_multipliers(draw, rng, size, extremes):
    """None, or values near 1 of which a few take the extremes."""
    if not draw(st.booleans()):
        return None
    values = rng.uniform(0.2, 3, size)
    for extreme in draw(st.lists(st.sampled_from(extremes), unique=True)):
        values[rng.integers(size, size=min(size // 4, 9))] = extreme
    return values


@st.composite
def examples(draw, shapes, fractions):
    rows, cols = draw(shapes)
    seed = draw(st.integers(0, 2**16))
    rng = np.random.default_rng(seed)
    X, y = regression(rows, cols, seed=seed, correlation=draw(st.sampled_from([0, 0.6, 0.99])))
    quirks = draw(st.lists(st.sampled_from(QUIRKS), unique=True))
    X = distort(X, quirks, draw(st.sampled_from(DTYPES)), rng)
    y *= draw(st.sampled_from([1, 1e-30, 1e30]))

    fit_intercept = draw(st.booleans())
    weights = draw_multipliers(draw, rng, rows, [0, 100])
    options = {
        "standardize": draw(st.booleans()),
        "positive": draw(st.booleans()),
        "penalty_factor": draw_multipliers(draw, rng, cols, [0, np.inf]),
    }
    problem = Problem(X, y, fit_intercept=fit_intercept, sample_weight=weights, **options)
    l1 = problem.penalties(1)[0]
    largest = np.max(abs(problem.b @ problem.A)[l1 > 0] / l1[l1 > 0], initial=0)
    alpha = float(largest) * draw(st.sampled_from(fractions))
    options["l1_ratio"] = draw(st.sampled_from([1.0, 1.0, 0.999, 0.5, 0.0]))
    storage = draw(st.sampled_from(list(STORAGES)))
    return Example(X, y, storage, alpha, fit_intercept, options, weights)


@settings(max_examples=500)
@given(examples(SMALL, [0.3, 0.03, 1e-4, 1.0, 2.0, 0.0]))
def test_small_fits(example):
    assert_solved(example.fit(), example.X, example.y, example.sample_weight)


@settings(max_examples=30)
@given(examples(LARGE, [0.3, 0.03]))
def test_large_fits(example):
    assert_solved(example.fit(), example.X, example.y, example.sample_weight)


@settings(max_examples=60)
@given(examples(SMALL, [0.3, 0.1]))
def test_coordinate_descent(example):
    assert_solved(example.fit(solver="cd"), example.X, example.y, example.sample_weight)


def check_path(example):
    options = example.options | {"sample_weight": example.sample_weight}
    alphas = example.alpha * np.geomspace(30, 1, 8)
    path = enet_path(example.stored(), example.y, alphas=alphas, **options)
    np.testing.assert_array_equal(path[0], alphas)
    assert_path_solved(path, example.X, example.y, **options)


@settings(max_examples=100)
@given(examples(SMALL, [0.03, 1e-4]))
def test_small_paths(example):
    check_path(example)


@settings(max_examples=10)
@given(examples(LARGE, [0.05]))
def test_large_paths(example):
    check_path(example)


def check_early_stop(example, params):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        early = example.fit(**params)
    assert [w.category for w in caught] == ([] if early.converged_ else [ConvergenceWarning])

    problem = Problem(
        example.X,
        example.y,
        fit_intercept=example.fit_intercept,
        sample_weight=example.sample_weight,
        **example.options,
    )
    best = example.fit().coef_
    objective = problem.objective(example.alpha, early.coef_, early.intercept_)
    excess = objective - problem.objective(example.alpha, best)
    floor = problem.floor(best) + problem.floor(early.coef_) + 1e-13 * objective
    assert excess <= early.dual_gap_ + floor
    assert not early.converged_ or excess <= early.tol * objective + floor


EARLY_STOPS = st.sampled_from(
    [{"max_iter": 1}, {"max_iter": 3}, {"max_iter": 2, "solver": "cd"}, {"tol": 0.1}]
)


@settings(max_examples=200)
@given(examples(SMALL, [0.03, 1e-4, 0.0]), EARLY_STOPS)
def test_small_early_stops_carry_a_true_gap(example, params):
    check_early_stop(example, params)


@settings(max_examples=10)
@given(examples(LARGE, [0.03]), EARLY_STOPS)
def test_large_early_stops_carry_a_true_gap(example, params):
    check_early_stop(example, params)


@pytest.mark.parametrize(("layout", "l1_ratio"), [("csc", 1.0), ("csr", 0.5)])
def test_sparse_problem_with_a_large_support(layout, l1_ratio):
    rng = np.random.default_rng(0)
    X = sparse.random_array((2500, 4000), density=0.004, format=layout, rng=rng)
    y = response(X, rng, signals=1500)
    model = ElasticNet(2e-4, l1_ratio=l1_ratio).fit(X, y)
    assert np.count_nonzero(model.coef_) > 1500
    assert_solved(model, X, y)
