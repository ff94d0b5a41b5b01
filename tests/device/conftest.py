"""These tests need a GPU, and a package that was built for one.

PAUCA_REQUIRE_GPU=1 makes them fail where they would skip. PAUCA_TEST_DEVICE=cpu runs them on the
CPU, to check the tests themselves.
"""

import os

import pytest

from pauca import Lasso

pytest.register_assert_rewrite("certificate", "splitting_checks")


@pytest.fixture(scope="session")
def device():
    if os.environ.get("PAUCA_REQUIRE_GPU") == "1":
        return "cuda"
    name = os.environ.get("PAUCA_TEST_DEVICE", "cuda")
    try:
        Lasso(0.1, device=name).fit([[0], [1]], [0, 1])
    except RuntimeError as error:
        pytest.skip(f"no GPU can be used: {error}")
    return name
