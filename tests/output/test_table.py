"""The table that a terminal gets."""

import io
import random
import re

import pytest
from rich.cells import cell_len

from deepwell import diff
from deepwell.output.table import write_table

ESCAPES = re.compile(r"\x1b\[[\d;]*m|\x1b\]8;[^\x1b]*\x1b\\")
RECORD = {
    "reference": "24/0012/FUL",
    "proposal": "Two dwellings\nand a garage, " * 6,
    "received": "12 September 2024",
    "link": "https://example.org/online-applications/details.do?activeTab=summary&key=AB12",
    "_source": "https://example.org/",
}


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def printed(monkeypatch):
    def on_terminal(records, width):
        monkeypatch.setenv("COLUMNS", str(width))
        monkeypatch.setenv("TERM", "xterm")
        terminal = Terminal()
        write_table(records, terminal)
        return terminal.getvalue()

    return on_terminal


def lines_of(output):
    return ESCAPES.sub("", output).splitlines()


@pytest.mark.parametrize("width", [60, 80, 110, 140])
def test_a_record_is_one_line_with_its_date_whole_and_its_address_as_a_link(printed, width):
    output = printed([RECORD] * 3, width)
    rows = [line for line in lines_of(output) if line.startswith("24/0012/FUL")]
    assert lines_of(output)[2:5] == rows
    assert all("12 September 2024" in row and len(row) <= width for row in rows)
    assert f";{RECORD['link']}\x1b\\" in output
    assert "Long values are cut." in lines_of(output)[5]


def test_no_line_is_wider_than_the_terminal_and_no_column_is_dropped_silently(printed):
    pick = random.Random(1)
    values = ["", "7", "2024-06-01T10:00:00+02:00", "東京都" * 9, RECORD["link"], "word " * 30]
    for _ in range(40):
        record = {f"c{number}": pick.choice(values) for number in range(pick.randint(1, 14))}
        width = pick.randint(40, 160)
        lines = lines_of(printed([record], width))
        assert max(map(cell_len, lines)) <= width
        named = set(re.findall(r"c\d+", " ".join(lines)))
        assert named >= {name for name, value in record.items() if value}
        assert lines[2].count("2024-") == lines[2].count(values[2])


def test_a_pipe_gets_every_value_whole():
    stream = io.StringIO()
    write_table([RECORD], stream)
    _, _, row = stream.getvalue().splitlines()
    assert RECORD["link"] in row and row.count("a garage") == 6


def test_a_change_shows_its_old_value_even_in_a_column_that_has_no_room(printed):
    old = {f"column_{number}": "a value of some length" * 2 for number in range(9)}
    changes = diff([old | {"id": "1", "fee": "£40"}], [old | {"id": "1", "fee": None}])
    lines = lines_of(printed(changes, 80))
    assert lines[2].startswith("changed")
    assert lines[3] == "    fee: £40 → (empty)"


def test_a_sites_text_cannot_drive_the_terminal(printed):
    record = {"a\x1b[2J": "[red]\x1b]0;x\x07", "link": "https://example.org/\x1b\\\x9b2J"}
    output = printed([record, {"a\x1b[2J": "b", "link": "file:///etc/passwd"}], 80)
    assert not re.search("[\x07\x1b\x9b]", ESCAPES.sub("", output))
    assert "[red]" in output and ";file:" not in output
