"""A device that is too small is an error, after which it still works."""

import ctypes
from contextlib import contextmanager

import numpy as np
import pytest

from pauca import Lasso, convolutional_encode
from problems import filter_bank, regression
from splitting_checks import assert_fit_within_gap


@contextmanager
def only_free(size):
    """Holds the rest of the first GPU's memory, through the driver."""
    driver = ctypes.CDLL("libcuda.so.1")
    context, block = ctypes.c_void_p(), ctypes.c_uint64()
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    assert driver.cuInit(0) == 0
    assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxSetCurrent(context) == 0
    assert driver.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) == 0
    assert driver.cuMemAlloc_v2(ctypes.byref(block), ctypes.c_size_t(free.value - size)) == 0
    try:
        yield
    finally:
        assert driver.cuMemFree_v2(block) == 0


def fit_a_large_matrix(device):
    X = np.random.default_rng(0).integers(0, 256, (2**11, 2**18), np.uint8)  # 512 MiB
    Lasso(100, solver="fista", max_iter=1, device=device).fit(X, X[:, 0])


def code_a_large_image(device):
    signal = np.random.default_rng(0).standard_normal((1024, 1024))  # x takes 1 GiB
    convolutional_encode(signal, filter_bank(128, (8, 8)), 0.1, max_iter=1, device=device)


@pytest.mark.parametrize("call", [fit_a_large_matrix, code_a_large_image])
def test_too_little_memory(device, call):
    if device == "cpu":
        pytest.skip("only a GPU's memory can be taken away")
    X, y = regression(60, 25)
    small = Lasso(0.1, solver="fft", device=device).fit(X, y)  # loads the GPU's libraries
    with only_free(2**28), pytest.raises(MemoryError, match=r"cuda.*memory"):
        call(device)
    assert_fit_within_gap(small.fit(X, y), X, y)
