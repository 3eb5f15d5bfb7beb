"""A taught value stays with its caption when other rows come, go and move."""

import random

import pytest

from deepwell.pages.page import Page
from deepwell.wrappers import Example, learn

# Each layout is what opens the rows, one row, and what closes them.
LAYOUTS = {
    "th": ("<table>", "<tr><th>{}<td>{}", "</table>"),
    "plain cells": ("<table>", "<tr><td>{}<td>{}", "</table>"),
    "colon cell": ("<table>", "<tr><td><b>{}</b><td>:<td>{}", "</table>"),
    "spacer cell": ("<table>", "<tr><td>{}:<td>&nbsp;<td><b>{}</b>", "</table>"),
    "row above": ("<table>", "<tr><th>{}<tr><td>{}", "</table>"),
    "dt": ("<dl>", "<dt>{}<dd><span>{}</span>", "</dl>"),
    "label": ("<div>", "<p><label>{}</label> <span>{}</span>", "</div>"),
    "classes": ("<div>", "<div class=k>{}</div><div class=v>{}</div>", "</div>"),
    "bare pairs": ("<div>", "<div><div>{}</div><div>{}</div></div>", "</div>"),
    "headings": ("<div>", "<h4>{}</h4><p>{}</p>", "</div>"),
    "bold lead-in": ("<div>", "<p><b>{}</b> {}", "</div>"),
    "bold lines": ("<div>", "<b>{}:</b> {}<br>", "</div>"),
    "colon after bold": ("<div>", "<b>{}</b>: {}<br>", "</div>"),
    "text before": ("<div>", "{}: <i>{}</i><br>", "</div>"),
    "same text": ("<ul>", "<li>{}: {}", "</ul>"),
    "bare lines": ("<p>", "{}: {}<br>", "</p>"),
}
CAPTIONS = ["Judge", "Date of the last hearing held", "Clerk", "Form 2 signed by", "Appeal judge"]
FIELDS = dict(zip("abcde", CAPTIONS, strict=True))
NAMES = ["Alder", "Birch", "Cedar", "Elm", "Fern", "Gorse", "Heath", "Ivy", "Kelp", "Larch"]


def full_record(draw):
    return {field: " ".join(draw.sample(NAMES, 3)) for field in FIELDS}


def rows(layout, record, draw=None):
    """Return a record's rows. Given `draw`, they are shuffled and two others are among them."""
    opening, row, closing = LAYOUTS[layout]
    pairs = [(FIELDS[field], value) for field, value in record.items() if value]
    if draw:
        pairs += [("Usher", "Moss Reed"), ("Venue", "Oak Hall")]
        draw.shuffle(pairs)
    return opening + "".join(row.format(*pair) for pair in pairs) + closing


def with_gaps(draw):
    return full_record(draw) | dict.fromkeys(draw.sample(sorted(FIELDS), 2))


@pytest.mark.parametrize("pages", [1, 2])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_record_page_gives_each_value_by_its_caption(layout, pages):
    draw = random.Random(layout)
    taught = [full_record(draw) for _ in range(pages)]
    wrapper = learn([Example(Page(f"<h1>File</h1>{rows(layout, one)}"), [one]) for one in taught])
    for _ in range(8):
        record = with_gaps(draw)
        assert wrapper.extract(Page(f"<h1>File</h1>{rows(layout, record, draw)}")) == [record]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_list_gives_each_value_by_its_caption(layout):
    def listing(records, draw=None):
        cards = (f"<section class=file>{rows(layout, one, draw)}</section>" for one in records)
        return Page("".join(cards))

    draw = random.Random(layout)
    taught = [full_record(draw) for _ in range(4)]
    wrapper = learn([Example(listing(taught), taught[:2])])
    records = [with_gaps(draw) for _ in range(8)]
    assert wrapper.extract(listing(records, draw)) == records


def test_a_term_names_all_its_definitions():
    def page(*parties):
        named = "".join(f"<dd>{party}" for party in parties)
        return Page(f"<dl><dt>Court<dd>High<dt>Parties{named}<dt>Judge<dd>Elm</dl>")

    wrapper = learn([Example(page("Ames"), [{"parties": ["Ames"]}])], single=True)
    assert wrapper.extract(page("Ash", "Birch", "Cole")) == [{"parties": ["Ash", "Birch", "Cole"]}]


def test_equal_values_go_to_the_captions_that_name_their_fields():
    def page(received, decided):
        return Page(f"<table><tr><th>Received<td>{received}<tr><th>Decided<td>{decided}</table>")

    wrapper = learn([Example(page("2 May", "2 May"), [{"decided": "2 May"}])], single=True)
    assert wrapper.extract(page("3 May", "9 June")) == [{"decided": "9 June"}]


def test_a_value_of_several_lines_is_learned_beside_bare_text():
    def page(shelves, year):
        cells = f"<tr><td>Shelf<td>{'<br>'.join(shelves)}<tr><td>Year<td>{year}<br>reprinted"
        return Page(f"<table>{cells}</table>")

    examples = [
        Example(page(["A 1", "B 2"], "1977"), [{"shelf": "A 1 B 2", "year": "1977"}]),
        Example(page(["C 3", "D 4"], "1981"), [{"shelf": "C 3 D 4", "year": "1981"}]),
    ]
    assert learn(examples).extract(page(["E 5"], "1990")) == [{"shelf": "E 5", "year": "1990"}]
