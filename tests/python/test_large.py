"""Matrices past 2^31 entries. They need about 6 GB, so only `make test-long` runs them."""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pauca import Lasso, SparsePCA, convolutional_encode, orthogonal_mp

pytestmark = pytest.mark.skipif("PAUCA_LARGE" not in os.environ, reason="run by make test-long")

SHAPES = [(2**11, 2**20 + 64), (2**22 + 64, 2**9)]


def planted(shape, order):
    """Zeros, but for three columns that are orthogonal and non-zero only in their last rows."""
    X = np.zeros(shape, np.int8, order)
    columns = [0, shape[1] // 2, shape[1] - 1]
    X[-4:, columns] = [[1, 2, 3], [-1, 2, -3], [1, -2, -3], [-1, -2, 3]]
    return X, columns


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", SHAPES)
def test_the_last_entries_count(shape, order):
    X, columns = planted(shape, order)
    truth = np.array([3.0, -2, 1])
    y = X[:, columns] @ truth

    def assert_holds(coef, expected):
        assert list(np.flatnonzero(coef)) == columns
        assert_allclose(coef[columns], expected)

    shrunk = truth - np.sign(truth) / [4, 16, 36]
    assert_holds(Lasso(1 / len(y)).fit(X, y).coef_, shrunk)
    assert_holds(orthogonal_mp(X, y, n_nonzero_coefs=3), truth)
    assert SparsePCA(n_nonzero=1).fit(X).components_[0, -1] == 1


def test_a_million_pixels_in_32_filters():
    filters = np.eye(64)[::2].reshape(32, 8, 8)
    image = np.zeros((1024, 1024))
    image[-1, -1] = 3
    result = convolutional_encode(image, filters, 1, tol=1e-8)
    assert result.objective == pytest.approx(2.5)
    assert result.x.sum() == pytest.approx(2, rel=1e-3)
