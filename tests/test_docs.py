"""The manual's examples run, and its links and option tables are current."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from deepwell import demo_site, read_records
from deepwell.cli.main import app
from scripts.update_options import current_pages

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run_examples(page, language, interpreter, folder):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with demo_site() as url:
        source = "\n".join(blocks).replace("http://127.0.0.1:8765/", url)
        done = subprocess.run(
            [*interpreter, source],
            cwd=folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_tutorial(tmp_path):
    assert "Hana Tanaka" in run_examples("docs/tutorial.md", "sh", ["bash", "-e", "-c"], tmp_path)
    books = read_records(tmp_path / "library.sqlite")
    assert len(books) == 84
    assert all(isinstance(book["year"], int) and book["publisher"] for book in books)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples(page, tmp_path):
    assert "The Last River" in run_examples(page, "python", [sys.executable, "-c"], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_use_options_that_exist(page):
    commands = get_command(app).commands
    for name, rest in re.findall(r"^deepwell (\w+)(.*)", page.read_text(), re.M):
        if options := re.findall(r" (--?[a-z][a-z-]*)", rest.partition(" #")[0].partition("|")[0]):
            known = {option for parameter in commands[name].params for option in parameter.opts}
            assert known.issuperset(options), f"deepwell {name}{rest}"


def test_the_option_tables_are_current():
    stale = [page.name for page, text in current_pages().items() if page.read_text() != text]
    assert not stale, "Run: python scripts/update_options.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M) if anchor else ()
        assert not anchor or anchor in [h.lower().replace(" ", "-") for h in headings], anchor
