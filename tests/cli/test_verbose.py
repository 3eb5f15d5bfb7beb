"""`-v` prints the log on stderr as plain text, and changes nothing else."""

import os
import subprocess
from contextlib import suppress

import pytest
from typer.main import get_command

from deepwell.cli.main import app
from tests.conftest import DEEPWELL
from tests.support.registry import firms, page, table

# The log names the page, so this reaches it as a site's text would.
NAME = "[red]a\x1b[2J\nb.html"
LOGGED = "[bulk] Guessed the wrapper from [red]a\ufffd[2J b.html, the first page with a list"


@pytest.fixture(autouse=True)
def saved_page(tmp_path):
    (tmp_path / NAME).write_text(page(table(firms(4))))


def test_every_command_has_the_option():
    for command in get_command(app).commands.values():
        assert ["--verbose", "-v"] in [parameter.opts for parameter in command.params]


def test_the_log_goes_to_stderr_only_when_asked_for(cli):
    quiet, verbose = cli("extract", NAME), cli("extract", NAME, "-v")
    assert quiet.stderr == ""
    assert LOGGED in verbose.stderr.splitlines()
    assert verbose.stdout == quiet.stdout != ""


def test_the_log_is_plain_text_beside_a_progress_bar(tmp_path):
    reader, terminal = os.openpty()
    command = [DEEPWELL, "extract", "--verbose", NAME, "-o", "out.jsonl"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    shown = b""
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=terminal) as process:
        os.close(terminal)
        with os.fdopen(reader, "rb", buffering=0) as screen, suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    assert process.returncode == 0
    assert LOGGED in shown.decode() and "1 page" in shown.decode()
    assert b"\x1b[2J" not in shown
