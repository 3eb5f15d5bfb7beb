import subprocess
import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from deepwell.fetching.browser.chromium import ARGUMENTS, installed_browser
from tests.studio.user import User
from tests.support import waits

COMMAND = [sys.executable, "-P", waits.__file__, "studio"]


@pytest.fixture(scope="module")
def browser():
    """The user's own browser. Playwright's blocking API must not outlive these tests."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed_browser(), args=ARGUMENTS)


@pytest.fixture
def launch(tmp_path):
    """Starts the command in a scratch folder. Gives its process and its address."""
    with ExitStack() as running:

        def start(*arguments):
            command = [*COMMAND, *map(str, arguments), "--no-open"]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path)
            running.enter_context(process)
            running.callback(process.terminate)
            return process, process.stdout.readline().strip()

        yield start


@pytest.fixture
def studio(browser, launch):
    """Starts the command, and opens its address."""
    users = []

    def start(*arguments):
        tab = browser.new_page(viewport={"width": 1280, "height": 800})
        users.append(User(tab, launch(*arguments)[1]))
        return users[-1]

    yield start
    for user in users:
        user.tab.close()
        assert not user.script_errors
