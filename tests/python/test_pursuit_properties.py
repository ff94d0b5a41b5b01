"""Pursuits on awkward dictionaries, in every storage, against independent checks."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.linalg import norm
from numpy.testing import assert_allclose
from scipy.optimize import nnls

from pauca import LassoLars, bpdn, lars_path, orthogonal_mp, sparse_encode
from problems import EVERY_STORAGE, mixtures, regression
from pursuit_checks import (
    assert_least_l1_norm,
    assert_path_stationary,
    assert_stationary,
    greedy_fit,
    least_l1_norm,
    unit_columns,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*was not reached:pauca.EarlyEndWarning")

SMALL = st.tuples(st.integers(1, 25), st.integers(1, 40))
# Wide enough for screening, and tall enough for the Gram matrix.
LARGE = st.sampled_from([(100, 2000), (37, 5001), (700, 60)])

# Greedy choices among these stay unique, up to copies.
PLAIN_QUIRKS = ["duplicates", "empty", "scales", "units", "single"]
QUIRKS = [*PLAIN_QUIRKS, "ties", "blocks"]


@dataclass
class Example:
    A: np.ndarray = field(repr=False)
    B: np.ndarray = field(repr=False)
    storage: str
    dtype: str

    @property
    def b(self):
        return self.B[:, 0]

    def stored(self):
        return EVERY_STORAGE[self.storage](self.A.astype(self.dtype))


@st.composite
def examples(draw, shapes, quirks=QUIRKS, signals=1):
    (rows, cols), seed = draw(shapes), draw(st.integers(0, 10**6))
    quirks, storage = (
        draw(st.sets(st.sampled_from(quirks))),
        draw(st.sampled_from([*EVERY_STORAGE])),
    )
    rng = np.random.default_rng(seed)
    A = regression(rows, cols, seed=seed, correlation=draw(st.sampled_from([0, 0.8])))[0]
    B = mixtures(A, signals, rng, noise=0.3)
    if "ties" in quirks:
        A, B = np.round(A), np.round(B)
    if "duplicates" in quirks:
        copies, originals = rng.integers(cols, size=(2, cols // 3))
        A[:, copies] = A[:, originals] * rng.choice([-1, 1], cols // 3)
    if "empty" in quirks:
        A[:, rng.integers(cols)] = 0
    if "scales" in quirks:
        A *= 2.0 ** rng.integers(-7, 8, cols)  # powers of two keep copies exactly parallel
    if "blocks" in quirks and cols < 50:  # every event happens twice at once
        A, B = np.kron(np.eye(2), A), np.r_[B, B]
    if "units" in quirks:
        A, B = A * 2.0 ** rng.integers(-30, 30), B * 2.0 ** rng.integers(-30, 30)
    dtype = "float32" if "single" in quirks and "operator" not in storage else "float64"
    return Example(A.astype(dtype).astype(float), B, storage, dtype)


def either_size(*args, **kwargs):
    """One example in eight is large."""
    shapes = st.integers(0, 7).flatmap(lambda k: LARGE if k == 7 else SMALL)
    return examples(shapes, *args, **kwargs)


def check_greedy(example, codes, **limits):
    for b, x in zip(example.B.T, codes, strict=True):
        fitted, support = greedy_fit(example.A, b, **limits)
        assert norm(example.A @ x - fitted) <= 1e-8 * norm(b)
        assert np.count_nonzero(x) == len(support)
        assert not (limits.get("positive") and (x < 0).any())


@settings(max_examples=120)
@given(either_size(PLAIN_QUIRKS), st.integers(1, 12), st.booleans())
def test_omp_to_a_count(example, count, positive):
    count = min(count, example.A.shape[1])
    x = orthogonal_mp(example.stored(), example.b, n_nonzero_coefs=count, positive=positive)
    check_greedy(example, x.reshape(1, -1), count=count, positive=positive)


@settings(max_examples=80)
@given(either_size(PLAIN_QUIRKS), st.sampled_from([2, 0.3, 0.02, 1e-3]), st.booleans())
def test_omp_to_a_tolerance(example, share, positive):
    tol = share * example.b @ example.b
    x = orthogonal_mp(example.stored(), example.b, tol=tol, positive=positive)
    check_greedy(example, x.reshape(1, -1), tol=tol, positive=positive)


@settings(max_examples=60)
@given(examples(SMALL))
def test_positive_omp_ends_at_non_negative_least_squares(example):
    x = orthogonal_mp(example.stored(), example.b, tol=0, positive=True).reshape(-1)
    assert (x >= 0).all()
    least = nnls(unit_columns(example.A), example.b)[1]
    assert abs(norm(example.b - example.A @ x) - least) <= 1e-8 * norm(example.b)


@settings(max_examples=200)
@given(either_size(), st.sampled_from(["lar", "lasso", "positive"]))
def test_path_is_stationary_to_its_end(example, kind):
    method, positive = "lar" if kind == "lar" else "lasso", kind == "positive"
    path = lars_path(example.stored(), example.b, method=method, positive=positive)
    assert path[0][-1] == 0
    assert_path_stationary(example.A, example.b, path, positive=positive, lasso=kind != "lar")


@settings(max_examples=60)
@given(either_size(["empty", "scales", "units"]), st.integers(1, 12), st.booleans())
def test_path_stops_at_exactly_k(example, count, lasso):
    assume(count < min(example.A.shape))
    method = "lasso" if lasso else "lar"
    path = lars_path(example.stored(), example.b, method=method, n_nonzero_coefs=count)
    assert np.count_nonzero(path[2][:, -1]) == len(path[1]) == count
    assert_path_stationary(example.A, example.b, path, lasso=lasso)


@settings(max_examples=60)
@given(either_size(), st.sampled_from([2, 0.5, 0.01]), st.booleans(), st.booleans())
def test_lasso_lars_with_an_intercept(example, share, positive, fit_path):
    A, b = example.A - example.A.mean(axis=0), example.b - example.b.mean()
    assume(norm(b) > 0)
    penalty = share * abs(b @ A).max()
    model = LassoLars(penalty / len(b), positive=positive, fit_path=fit_path)
    x = model.fit(example.stored(), example.b).coef_.reshape(-1)
    assert_stationary(A, b[:, None], penalty, x[:, None], positive)
    mean_error = np.mean(model.predict(example.stored()).ravel() - example.b)
    assert abs(mean_error) <= 1e-10 * (norm(example.b) + norm(example.A, axis=0) @ abs(x))


@settings(max_examples=100)
@given(either_size(), st.sampled_from([0.9, 0.3, 0.01]))
def test_bpdn_closes_its_duality_gap(example, share):
    A, b = example.A, example.b
    atoms = unit_columns(A)
    least = norm(b - atoms @ np.linalg.lstsq(atoms, b)[0])
    assume(least < 0.99 * norm(b))
    bound = least + share * (norm(b) - least)
    assert_least_l1_norm(A, b, bound, bpdn(example.stored(), b, max_residual=bound))


@settings(max_examples=60)
@given(examples(SMALL, ["duplicates", "empty", "ties", "blocks"]), st.booleans())
def test_basis_pursuit_solves_the_linear_program(example, positive):
    A = example.A
    b = A @ (np.arange(A.shape[1]) % 3)
    least = least_l1_norm(A, b, positive)
    result = bpdn(example.stored(), b, max_residual=0, positive=positive)
    assert norm(b - A @ result.x) <= 1e-10 * norm(b)
    assert not (positive and (result.x < 0).any())
    assert_allclose(abs(result.x).sum(), least, rtol=1e-8)
    assert 0 <= result.gap <= 1e-8 * least


BATCH_SHAPES = st.sampled_from([(8, 5), (16, 40), (33, 130)])


@pytest.mark.parametrize("signals", [1, 300])
@settings(max_examples=8)
@given(st.data(), st.booleans())
def test_batches_by_omp(signals, data, positive):
    example = data.draw(examples(BATCH_SHAPES, PLAIN_QUIRKS, signals))
    arguments = {"algorithm": "omp", "n_nonzero_coefs": 4, "positive": positive}
    codes = sparse_encode(example.B.T, example.stored().T, **arguments)
    check_greedy(example, codes, count=4, positive=positive)


@pytest.mark.parametrize("signals", [1, 300])
@settings(max_examples=30)
@given(st.data(), st.sampled_from([0.3, 0.01]), st.booleans())
def test_batches_by_the_lasso(signals, data, share, positive):
    example = data.draw(examples(BATCH_SHAPES, QUIRKS, signals))
    penalty = share * abs(example.b @ example.A).max()
    codes = sparse_encode(example.B.T, example.stored().T, alpha=penalty, positive=positive)
    assert_stationary(example.A, example.B, penalty, codes.T, positive)
