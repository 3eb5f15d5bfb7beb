import pytest


@pytest.fixture(autouse=True)
def as_users_run_it(real_waits):
    """Real applications show that the waits are long enough."""
