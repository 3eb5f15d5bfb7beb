"""The manual's examples run, and its links and option tables are current."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.request import urlopen

import pytest
from typer.main import get_command

from deepwell import demo_site, query, read_records
from deepwell.cli.main import app
from scripts.update_options import current_pages

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
DEMO_URL = "http://127.0.0.1:8765/"
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


def run_examples(page, language, interpreter, folder):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)
    with demo_site() as url:
        source = "\n".join(blocks).replace(DEMO_URL, url)
        done = subprocess.run(
            [*interpreter, source],
            cwd=folder,
            env=ENVIRONMENT,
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


@pytest.fixture(scope="module")
def example_files(tmp_path_factory, web):
    """The demo's address, and a folder with the files that the command pages assume."""
    folder = tmp_path_factory.mktemp("examples")
    with demo_site() as url:
        search, results = (urlopen(url + path).read() for path in ("", "search?ti=river"))
        pages = {"search": search, "saved/a": search, "results": results, "more/old/b": results}
        for case in range(3):
            pages[f"cases/{case}"] = f"<dl><dt>Number<dd>C-{case}<dt>Judge<dd>J{case}</dl>".encode()
        for name, body in pages.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.html").write_bytes(body)
        (folder / "examples.csv").write_text("title\nThe Last River\nA River in the North\n")
        (folder / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\treader\t7\n")
        with query(url, "title=river", web=web) as found:
            found.all()
        found.site.save(folder / "library.json")
        found.site.wrapper.save(folder / "books.json")
        yield url, folder


@pytest.mark.parametrize("name", get_command(app).commands)
def test_the_examples_on_a_commands_page(name, example_files, tmp_path):
    url, folder = example_files[0], shutil.copytree(example_files[1], tmp_path / "examples")
    text = "".join(
        re.findall(r"```sh\n(.*?)```", (ROOT / f"docs/commands/{name}.md").read_text(), re.S)
    )
    assert f"deepwell {name}" in text
    with socket.create_server(("127.0.0.1", 0)) as free:
        text = re.sub(r"\b8000\b", str(free.getsockname()[1]), text.replace(DEMO_URL, url))
    options = {"cwd": folder, "env": ENVIRONMENT | {"XDG_CONFIG_HOME": str(tmp_path)}, "text": True}
    with ExitStack() as servers:
        for line in text.replace("\\\n", "").splitlines():
            if line.startswith(("deepwell serve", "deepwell studio")):
                command = [*shlex.split(line, comments=True), *["--no-open"] * (name == "studio")]
                server = servers.enter_context(
                    subprocess.Popen(command, stdout=subprocess.PIPE, **options)
                )
                servers.callback(server.terminate)
                assert "http://" in server.stdout.readline()
            else:
                done = subprocess.run(
                    ["bash", "-c", line], capture_output=True, input="", **options
                )
                assert done.returncode == 0, f"{line}\n{done.stderr}"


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
