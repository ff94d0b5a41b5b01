"""The extension checks every buffer itself, whatever the Python around it does."""

import sys

import numpy as np
import pytest

from pauca import _native
from problems import regression

X, Y = regression(8, 3)
GRID = 3, None, 0.1
ROWS = np.arange(8)


def problem(X=X, y=Y, weights=None, factors=None, start=None):
    return X, y, (1.0, True, False, False, 1e-8, 0, "auto", weights, factors, start, (0, 0)), None


def fit(responses=1, coef=None, **parts):
    return _native.lasso(problem(**parts), responses, 0.1, np.empty(3) if coef is None else coef)


def cross_validate(folds=2, starts=(0, 4, 8), rows=ROWS, coef_length=3):
    lists = np.array(starts), rows
    choice = False, np.ones(1), folds, lists, lists
    return _native.lasso_cv(problem(), GRID, choice, np.empty(coef_length))


def test_the_unspoiled_calls_succeed():
    assert fit()[0][-1] is True
    assert cross_validate()[0][-1] is True


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"y": Y[1:]}, "y has 7 values"),
        ({"y": Y.astype(np.float32)}, "y has a type"),
        ({"y": Y[::-1]}, "contiguous"),
        ({"y": None}, "bytes-like"),
        ({"weights": np.ones(7)}, "sample_weight has 7 values"),
        ({"factors": np.ones(2)}, "penalty_factor has 2 values"),
        ({"start": np.ones(2)}, "start has 2 values"),
        ({"coef": np.empty(2)}, "coef has 2 values"),
        ({"coef": np.frombuffer(bytes(24))}, "read-only"),
        ({"responses": 2}, "y has 8 values"),
        ({"responses": 2, "y": np.r_[Y, Y]}, "coef has 3 values"),
        ({"X": X.ravel()}, "X has a type"),
        ({"X": X[::-1]}, "X has a type"),
        ({"X": X.astype(np.int16)}, "X has a type"),
        ({"X": X.astype(X.dtype.newbyteorder())}, "X has a type"),
        ({"X": (False, 8, -2, Y, ROWS, ROWS)}, "shape"),
        ({"X": (False, 8, 3, Y, ROWS, ROWS[:4].astype(np.int32))}, "indptr has a type"),
        ({"X": (False, 8, 3, Y, Y, ROWS[:4])}, "indices has a type"),
    ],
)
def test_fit_checks_its_buffers(parts, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fit(**parts)


@pytest.mark.parametrize(
    "parts",
    [
        {"folds": 3},
        {"folds": -1, "starts": np.empty(0, np.int64)},
        {"starts": (0, 4, 9)},
        {"starts": (0, 9, 8)},
        {"starts": (-1, 4, 8)},
        {"starts": (0, 6, 4)},
        {"rows": ROWS + 1},
        {"rows": ROWS.astype(np.int32)},
        {"coef_length": 2},
    ],
)
def test_cross_validation_checks_its_buffers(parts):
    with pytest.raises((ValueError, TypeError), match=r"cv|rows|coef"):
        cross_validate(**parts)


PURSUIT = _native.OMP, False, False, 1, 0.0, 0.0, 0.0, 0, 0


def too_short(_vectors):
    return np.ones(2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: _native.encode(X, Y, PURSUIT, None), "has a type"),
        (lambda: _native.encode(X, Y[None, 1:], PURSUIT, None), "7"),
        (lambda: _native.pursuit_path(X, Y[1:], PURSUIT, None), "signal has 7 values"),
        (lambda: _native.bpdn((X, Y, PURSUIT, None), np.empty(2)), "x has 2 values"),
        (lambda: fit(X=(8, 3, too_short, too_short, None)), "product has 2 values"),
        (lambda: fit(X=(8, 3, too_short, too_short, Y)), "column_norms has 8 values"),
        (lambda: fit(X=(8, -3, too_short, too_short, None)), "shape"),
    ],
)
def test_pursuits_and_operators_check_their_buffers(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


FILTERS = np.eye(2, 3)


def bank(filters=FILTERS, axes=((8, 0),), mask=None):
    return filters, axes, _native.CIRCULAR, mask


def convolve(count=1, length=16, image=8, **parts):
    _native.convolve(bank(**parts), False, count, np.ones(length), np.empty(image))


def encode(signals=Y, masks=None, length=16):
    options = False, 1e-4, 0, "auto", masks
    _native.convolutional_encode(bank(), signals, 1, 0.1, options, (0, 0), None, np.empty(length))


def classify(labels=ROWS % 2, lengths=(8, 16, 64, 24)):
    results = map(np.empty, lengths, (np.int64, float, float, float))
    _native.classify(X, labels, 2, X, (0.1, True, 1e-4, 0), (0, 0), tuple(results))


@pytest.mark.parametrize(
    ("call", "parts", "message"),
    [
        (convolve, {"length": 8}, "vectors has 8 values"),
        (convolve, {"image": 16}, "product has 16 values"),
        (convolve, {"count": -1}, "vectors has 16 values"),
        (convolve, {"filters": Y}, "filters has a type"),
        (convolve, {"filters": np.ones((2, 3), np.float32)}, "filters has a type"),
        (convolve, {"filters": np.ones((1,) * 5), "axes": ((1, 0),) * 4}, "filters has a type"),
        (convolve, {"axes": ((-8, 0),)}, "shape"),
        (convolve, {"mask": np.ones(7, bool)}, "mask has 7 values"),
        (convolve, {"mask": np.ones(8)}, "mask has a type"),
        (encode, {"signals": Y[1:]}, "signal has 7 values"),
        (encode, {"masks": np.ones(7, bool)}, "mask has 7 values"),
        (encode, {"length": 8}, "x has 8 values"),
        (classify, {"labels": ROWS[1:] % 2}, "labels has 7 values"),
        (classify, {"labels": ROWS}, "label"),
        (classify, {"lengths": (7, 16, 64, 24)}, "predicted has 7 values"),
        (classify, {"lengths": (8, 8, 64, 24)}, "residuals has 8 values"),
        (classify, {"lengths": (8, 16, 24, 24)}, "codes has 24 values"),
        (classify, {"lengths": (8, 16, 64, 8)}, "occlusions has 8 values"),
    ],
)
def test_convolution_and_classification_check_their_buffers(call, parts, message):
    call()
    with pytest.raises((ValueError, TypeError), match=message):
        call(**parts)


def test_buffers_are_given_back_after_success_and_failure():
    matrix, y, weights = X.copy(), Y.copy(), np.ones(8)
    before = [sys.getrefcount(array) for array in (matrix, y, weights)]
    fit(X=matrix, y=y, weights=weights)
    _native.lasso_path(problem(matrix, y, weights), GRID)
    for factors in [np.ones(2), -np.ones(3)]:
        with pytest.raises(ValueError, match="penalty_factor"):
            fit(X=matrix, y=y, weights=weights, factors=factors)
    assert [sys.getrefcount(array) for array in (matrix, y, weights)] == before
