"""What a query shows on a terminal while it runs, and its advice when records are missing."""

import os
import re
import subprocess
from contextlib import suppress

import pytest

from deepwell import IncompleteError, Site, Wrapper, query
from tests.conftest import DEEPWELL
from tests.support.registry import Registry, firms, link, wrapper

ERASE_LINE = "\x1b[2K"


def saved(server, taught=None):
    url = server.url + "/results"
    return Site(url=url, wrapper=taught or wrapper(), submit="none", paging="http")


@pytest.mark.parametrize("format", ["table", "jsonl"])
def test_a_status_line_comes_first_and_is_erased_before_records(serve, tmp_path, format):
    saved(serve(Registry(27))).save(tmp_path / "site.json")
    reader, terminal = os.openpty()
    command = [DEEPWELL, "query", "site.json", "--format", format]
    options = {"stdout": terminal, "stderr": terminal, "env": os.environ | {"TERM": "xterm"}}
    shown = b""
    with subprocess.Popen(command, cwd=tmp_path, **options) as process:
        os.close(terminal)
        with os.fdopen(reader, "rb", buffering=0) as screen, suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    text = shown.decode()
    assert process.returncode == 0
    assert text.index("Asking 127.0.0.1") < text.index("Works 1")
    lines = [line.rpartition(ERASE_LINE)[2] for line in text.split("\n")]
    records = [line for line in lines if "Works" in line]
    assert len(records) == 27 and not any(re.search("━|pages?\\b,", line) for line in records)


def problems_of(site):
    with pytest.raises(IncompleteError) as raised:
        query(site, learns=False).all()
    return " ".join(raised.value.problems)


class PagerGoesBack(Registry):
    def pager(self, asked, number, last):
        return link(asked, 1 if number == 2 else number + 1, "Next")


class NoPager(Registry):
    def pager(self, asked, number, last):
        return ""


class CountsHiddenRecords(Registry):
    def results(self, asked, number):
        return super().results(asked, number).replace("47 results", "49 results")


@pytest.mark.parametrize(
    ("site", "advice", "may_be_cap"),
    [
        (PagerGoesBack(), "leads back to an earlier page", False),
        (CountsHiddenRecords(), "may count records that it does not list", False),
        (NoPager(), "If it has a next page, pick that control", True),
        (Registry(cap=30), "but gave 30.", True),
    ],
)
def test_the_advice_for_a_short_list_fits_its_cause(serve, site, advice, may_be_cap):
    message = problems_of(saved(serve(site)))
    assert advice in message and "--split" not in message
    assert ("narrow the query" in message) == may_be_cap


class WithClosedFirms(Registry):
    def results(self, asked, number):
        return re.sub(r"<tr>(?=<td>0\d4<)", '<tr class="closed">', super().results(asked, number))


def test_rows_that_the_user_dropped_are_not_taken_for_a_cap(serve):
    taught = wrapper().model_dump(exclude_defaults=True)
    is_record = taught["records"]["where"]
    taught["records"]["where"] = {"all": [is_record, {"none": [{"has_class": "closed"}]}]}
    site = saved(serve(WithClosedFirms()), Wrapper.model_validate(taught))
    message = problems_of(site)
    assert 'the wrapper leaves out 5 of them, such as "004 Mill Works 4' in message
    assert "narrow" not in message and "--split" not in message
    assert len(query(site, accept_unproven=True, learns=False).all()) == 42


@pytest.mark.parametrize("dropped", [[4], [4, 17, 46]])
def test_a_rejected_row_counts_towards_the_total(serve, dropped):
    quotes = [{"record": {"texts": [firms(47)[place]["name"]]}} for place in dropped]
    taught = wrapper().model_dump(exclude_defaults=True) | {"exceptions": quotes}
    results = query(saved(serve(Registry()), Wrapper.model_validate(taught)), learns=False)
    assert len(results.all()) == 47 - len(dropped)
    assert f"less {len(dropped)} that you dropped" in results.evidence.read.reasons[0]
