import os

import pytest
from hypothesis import HealthCheck, settings

from support.real_data import DATA

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings. CI fails without it; elsewhere the test is skipped."""
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the real recordings are absent: point GLOVEBENCH_DATA at them")
    return DATA
