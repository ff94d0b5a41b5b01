"""Small integer problems in which many events coincide, so that rounding decides their order."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pauca import bpdn, lars_path
from pursuit_checks import assert_path_stationary, least_l1_norm


def matrix(text):
    return np.loadtxt(text.strip().splitlines())


def twice(A):
    return np.kron(np.eye(2), A)


WIDE_LEFT = matrix("""
     2 -1 -2  3  0  0  0  2  0  0 -1  1 -3 -2  0 -2  0 -1  0
    -3  0  0  0 -1  0  0  1  1  0  0  0  1  0 -1  1 -2  1 -1
     0  0 -1  0 -1  0 -1 -1  2  1 -1  1 -1  1  0  0  2  1  0
""")
WIDE_RIGHT = matrix("""
    -2 -2  1  1  0  2  0  0  1  2  0 -1  1  0  3  0  0  0
     1  0 -2  0  0 -1  0 -2  1  0  0  0 -1  1 -1  1  0  3
     0 -1 -1  1 -1  0  0  2  1  1 -1  0 -2  1  1 -1  1  1
""")
SQUARE = matrix("""
    -2 -2 -1  0  0  0
     0 -1  0 -1  1  1
    -2  0 -2  1 -2  0
     0 -1  0  0 -2  0
     0  1  0  0  1  0
     3 -2  0  1  1  1
""")
DROPPING = matrix("""
    -1  0  1  2 -2 -1
     1 -1  0 -2 -2 -1
     0  2  1 -2 -1  0
     1 -1  1  2  0  1
     1  0  0  0  1  0
     0  0  0 -1  0  1
""")


@pytest.mark.parametrize("A", [twice(np.c_[WIDE_LEFT, WIDE_RIGHT]), SQUARE], ids=["wide", "square"])
def test_basis_pursuit_ignores_events_that_are_only_rounding(A):
    b = A @ (np.arange(A.shape[1]) % 3)
    result = bpdn(A, b, max_residual=0)
    least = least_l1_norm(A, b)
    assert_allclose(A @ result.x, b, atol=1e-12)
    assert_allclose(abs(result.x).sum(), least, rtol=1e-12)
    assert 0 <= result.gap <= 1e-8 * least


def test_atoms_that_leave_together_both_reach_zero():
    A, b = twice(DROPPING), np.tile([1.0, -1, 0, -2, -1, -1], 2)
    assert_path_stationary(A, b, lars_path(A, b, method="lasso"))
