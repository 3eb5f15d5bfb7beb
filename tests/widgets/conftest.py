from functools import partial

import pytest

from tests.widgets.register import Register


@pytest.fixture
def register(serve, web):
    return partial(Register, serve, web)
