import json
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace

import pytest
from hypothesis import settings

from deepwell import query
from deepwell.fetching.client import Web
from deepwell.sites.site import SiteFacts
from tests.support.limited_site import LimitedSite
from tests.support.server import Server
from tests.support.waits import SHORT_WAITS, set_waits

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DEEPWELL = str(Path(sys.executable).with_name("deepwell"))


@pytest.fixture(scope="session")
def web():
    """One real Chromium for the whole run."""
    with Web() as shared:
        yield shared


@pytest.fixture(scope="session", autouse=True)
def short_waits():
    """Shortens the waits of this process. Gives their real lengths."""
    real = {name: resolve_name(name) for name in SHORT_WAITS}
    set_waits(SHORT_WAITS)
    return real


@pytest.fixture
def real_waits(short_waits, monkeypatch):
    """For a test of how long deepwell waits, or of software that takes its own time."""
    set_waits(short_waits, monkeypatch.setattr)


@pytest.fixture(autouse=True)
def own_sessions(tmp_path, monkeypatch):
    """No test reads or writes the user's stored logins."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    """A record's page that fails is asked for again at once."""
    monkeypatch.setattr("deepwell.sites.details.patience.RETRY_SECONDS", 0)


@pytest.fixture
def serve():
    """Starts loopback servers, and stops them after the test."""
    servers = []

    def start(answer, **options):
        servers.append(Server(answer, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture(scope="session")
def applications():
    """Real third-party applications, each started when it is first asked for."""
    running = {}

    def start(name):
        if name not in running:
            script = Path(__file__).parent / "applications" / "serve.py"
            process = subprocess.Popen([sys.executable, script, name], stdout=subprocess.PIPE)
            running[name] = process, json.loads(process.stdout.readline())[name]
        facts = running[name][1]
        truth = Path(facts["rows"])
        rows, log = json.loads(truth.read_text()), truth.with_name("server.log")
        return SimpleNamespace(url=facts["url"], rows=rows, log=log)

    yield start
    for process, _ in running.values():
        process.terminate()
        process.communicate()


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


@pytest.fixture(scope="session")
def limited(web):
    """Serves a `LimitedSite`. Gives its server and a saved site that has only these keys."""
    server = Server(LimitedSite(cap=None))
    results = query(server.url, "town=Alder", web=web)
    results.all()

    def serve_with(site, keys=("founded", "town", "name")):
        server.answer, server.log = site, []
        form = results.site.form
        kept = tuple(condition for condition in form.conditions if condition.key in keys)
        form = form.model_copy(update={"conditions": kept})
        saved = results.site.but(form=form, query=(), profile=None, facts=SiteFacts())
        return SimpleNamespace(site=saved, server=server)

    yield serve_with
    server.close()


@pytest.fixture
def days_pass(monkeypatch):
    """Moves on the day from which relative dates are counted."""
    passed = []

    class Later(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(sum(passed))

    monkeypatch.setattr("deepwell.sites.engine.split.clock", Later)
    monkeypatch.setattr("deepwell.watching.reading.clock", Later)
    return passed.append
