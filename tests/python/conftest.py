import pytest
from hypothesis import settings

from problems import regression

pytest.register_assert_rewrite("certificate", "pursuit_checks", "splitting_checks")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def data():
    return regression(60, 25)
