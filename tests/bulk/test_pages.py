"""Many pages, from folders, globs and archives."""

import gzip
import json
import logging
import os
import signal
import subprocess
from dataclasses import dataclass

import pytest

from deepwell import FileError, IncompleteError, LimitError, Page, extract, limits
from deepwell.bulk.jobs import PageOutcome
from deepwell.bulk.processes import run_in_processes
from tests.conftest import DEEPWELL
from tests.support.crawl import write_warc
from tests.support.registry import FORM, firms, own_fields, page, table, wrapper

WRAPPER = wrapper()
ROWS = firms(360)
PAGES = [page(table(ROWS[at : at + 3])).encode() for at in range(0, 360, 3)]


def crawl(path, pages=PAGES):
    write_warc(path, [(f"https://firms.example/{n}", body) for n, body in enumerate(pages)])
    return path


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "saved/a_files").mkdir(parents=True)
    (tmp_path / "saved/deep").mkdir()
    (tmp_path / "saved/a.html").write_bytes(PAGES[0])
    (tmp_path / "saved/a_files/advert.html").write_bytes(PAGES[9])
    (tmp_path / "saved/b.HTM.gz").write_bytes(gzip.compress(PAGES[1]))
    (tmp_path / "saved/notes.txt").write_text("not a page")
    crawl(tmp_path / "saved/deep/c.warc", PAGES[2:4])
    return tmp_path / "saved"


def test_a_folder(folder):
    records = list(extract(folder, WRAPPER))
    assert own_fields(records) == ROWS[:12]
    assert records[0]["_source"] == str(folder / "a.html") and "_fetched_at" not in records[0]
    assert records[-1]["_source"] == "https://firms.example/1" and records[-1]["_fetched_at"]


def test_a_glob(folder):
    assert own_fields(extract(f"{folder}/**/*.warc", WRAPPER)) == ROWS[6:12]
    with pytest.raises(FileError, match="no saved pages"):
        list(extract(f"{folder}/*.nothing", WRAPPER))


@pytest.mark.parametrize("given", [WRAPPER, None])
def test_two_processes_give_what_one_does(tmp_path, given):
    path = crawl(tmp_path / "crawl.warc.gz")
    records = list(extract(path, given, jobs=2))
    assert records == list(extract(path, given, jobs=1))
    assert own_fields(records) == ROWS


def test_one_bad_page_does_not_stop_the_rest(folder, cli):
    (folder / "a2.html").write_bytes(b"%PDF-1.7")
    (folder / "a3.html.gz").write_bytes(gzip.compress(PAGES[5])[:40])
    done = cli("extract", folder)
    assert (done.returncode, len(done.stdout.splitlines())) == (3, 12)
    assert "a2.html is a PDF" in done.stderr and "a3.html.gz" in done.stderr


@dataclass
class KillingJob:
    def run(self, source, web):
        if source == "fatal":
            os.kill(os.getpid(), signal.SIGKILL)
        return PageOutcome([{"page": source}])


class LoggingJob:
    def run(self, source, web):
        logging.getLogger("deepwell.bulk").info("Read %s", source)
        return PageOutcome()


def test_a_page_that_kills_its_process_does_not_stop_the_rest():
    outcomes = list(run_in_processes(KillingJob(), iter(["a", "fatal", "b", "c"]), 2, 1))
    assert [outcome.records or outcome.problems for outcome in outcomes] == [
        [{"page": "a"}],
        ["The process reading fatal was killed."],
        [{"page": "b"}],
        [{"page": "c"}],
    ]


def test_worker_processes_log_through_the_parent_in_page_order(caplog):
    caplog.set_level(logging.INFO, "deepwell")
    list(run_in_processes(LoggingJob(), iter("abcde"), 2, 2))
    assert caplog.messages == [f"Read {name}" for name in "abcde"]


def test_a_crawl_has_more_than_pages(tmp_path):
    write_warc(
        tmp_path / "a.warc.gz",
        [
            ("https://firms.example/logo", b"\x89PNG", "200 OK", "image/png"),
            ("https://firms.example/old", PAGES[1], "404 Not Found", "text/html"),
            (
                "https://firms.example/1",
                PAGES[0].replace(b"Works", "Wörks".encode("cp850")),
                "200 OK",
                "text/html; charset=ibm866",
            ),
            ("https://firms.example/2", b"", "503 Unavailable", "text/html"),
        ],
    )
    records = []
    with pytest.raises(IncompleteError, match="/2 answered HTTP 503"):
        records.extend(extract(tmp_path / "a.warc.gz", WRAPPER))
    assert [record["name"] for record in records] == [
        "Forge WФrks 1",
        "Mill WФrks 2",
        "Forge WФrks 3",
    ]


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_an_archive_that_is_cut_short_never_passes_as_whole(tmp_path, name):
    complete = crawl(tmp_path / name, PAGES[:2]).read_bytes()
    last = len(crawl(tmp_path / name, PAGES[:1]).read_bytes())
    for length in range(last + 30, len(complete) - 3, 7):
        (tmp_path / name).write_bytes(complete[:length])
        with pytest.raises(IncompleteError):
            list(extract(tmp_path / name, WRAPPER))


def test_an_archive_zipped_as_one_file(tmp_path):
    (tmp_path / "a.warc.gz").write_bytes(gzip.compress(crawl(tmp_path / "a.warc").read_bytes()))
    assert own_fields(extract(tmp_path / "a.warc.gz", WRAPPER)) == ROWS


def test_pages_of_different_sites_get_their_own_guess():
    cards = "".join(
        f'<div class="card"><a href="/{n}">Long title number {n}</a><p>Text {n}</p></div>'
        for n in range(6)
    )
    records = list(
        extract([Page(PAGES[0]), Page(f"<main>{cards}</main>"), Page(page("No results"))])
    )
    assert len(records) == 9 and "Long title number 5" in records[-1].values()


def test_a_page_that_the_wrapper_does_not_fit_is_reported():
    listing = Page(
        page(
            "<ul>"
            + "".join(f'<li><a href="/{n}">Mill Works {n}</a> in Alder</li>' for n in range(6))
        )
    )
    with pytest.raises(IncompleteError, match="finds nothing"):
        list(extract(listing, WRAPPER))
    assert list(extract(Page(page(table([]))), WRAPPER)) == []


def test_a_single_file_archive(tmp_path):
    head = b'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="x"\r\n\r\n--x\r\n'
    part = b"Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\nContent-Location: https://firms.example/\r\n\r\n"
    (tmp_path / "a.mhtml").write_bytes(
        head + part + PAGES[0].replace(b"=", b"=3D") + b"\r\n--x--\r\n"
    )
    assert next(extract(tmp_path / "a.mhtml"))["link"] == "https://firms.example/firm/001"


def test_a_file_that_inflates_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 2**20)
    (tmp_path / "a.html.gz").write_bytes(gzip.compress(bytes(2**24)))
    with pytest.raises(LimitError, match="larger than"):
        list(extract(tmp_path / "a.html.gz"))


def test_forms_of_a_folder_on_two_cores(tmp_path, cli):
    for number in range(12):
        (tmp_path / f"{number:02}.html").write_text(page(FORM.replace("Name", f"Name{number}")))
    done = cli("forms", ".", "--json", "--jobs", 2)
    keys = [
        json.loads(line)["forms"][0]["conditions"][0]["key"] for line in done.stdout.splitlines()
    ]
    assert (done.returncode, keys) == (0, [f"name{number}" for number in range(12)])


def test_standard_input(cli):
    records = map(json.loads, cli("extract", "-", input=PAGES[0].decode()).stdout.splitlines())
    assert own_fields(records) == ROWS[:3]


def test_a_closed_pipe_ends_quietly(tmp_path):
    command = [DEEPWELL, "extract", crawl(tmp_path / "a.warc", PAGES * 20)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
