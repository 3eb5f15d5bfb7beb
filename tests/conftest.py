import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from deepwell.pages.web import Web

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DEEPWELL = str(Path(sys.executable).with_name("deepwell"))


@pytest.fixture(scope="session")
def web():
    """One real Chromium for the whole run."""
    with Web() as shared:
        yield shared


@pytest.fixture
def cli(tmp_path):
    """Runs the installed command in a scratch folder."""

    def run(*arguments, **options):
        command = [DEEPWELL, *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, timeout=180, **options
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
