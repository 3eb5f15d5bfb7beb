"""Runs one of the command's own servers."""

import subprocess
from contextlib import contextmanager

from tests.conftest import DEEPWELL


@contextmanager
def running(*arguments):
    """Gives the address that the command prints first."""
    with subprocess.Popen(
        [DEEPWELL, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
