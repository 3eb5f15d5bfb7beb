"""Texts that stand where a caption would, and are not one."""

import pytest

from tests.forms.markup import select, summary

BOX = "<input name=a value=cats>"
KINDS = select("b", "Books", "Films")

NON_CAPTIONS = {
    "a menu": "<a href=/1>Home</a> Shop <a href=/2>Help</a>",
    "a trail of links": "<a href=/1>Home</a> &gt; Results",
    "an echo of the query": "You asked for: <b>cats</b>",
    "a count": "Showing 1-20 of 356",
    "a greeting": "Welcome back! Today is Monday",
    "the last item of a list": "<ul><li>Adverts<li>Firms<li>Articles</ul>",
    "a divider": "- OR -",
}


@pytest.mark.parametrize("line", NON_CAPTIONS.values(), ids=NON_CAPTIONS)
def test_a_line_above_that_is_no_caption(read, line):
    assert summary(read(f"<div>{line}</div>{BOX}{KINDS}")) == ["None: text a", "None: enum b"]


NAMES = {
    "the title of the form": (
        f"<h2>Town library</h2>{BOX}{KINDS}<p>Year <input name=c><p>Shelf <input name=d>",
        ["None: text a", "None: enum b", "Year: text c", "Shelf: text d"],
    ),
    "small print under a caption": (
        f"<p><b>Format</b><br><small>Hold Ctrl to pick more than one</small><br>{KINDS}",
        ["Format: enum b"],
    ),
    "an example after the colon": ("Docket: e.g. 12-345 <input name=a>", ["Docket: text a"]),
    "the end of the line before": (
        f"At least <input name=a size=3> votes<br>{KINDS}",
        ["At least: text a", "None: enum b"],
    ),
    "a status beside a sort order": (
        f"Page 1 of 12 {select('a', 'Relevance', 'Newest')}",
        ["None: enum a"],
    ),
    "a prompt that a script clears": (
        """<input name=a value=Leita onfocus="if (value == 'Leita') value = ''">
        <input name=b value=Staður onblur="value ||= 'Staður'">""",
        ["Leita: text a", "Staður: text b"],
    ),
    "prompts over prices": (
        select("a", "Min price", "$5", "$9") + select("b", "Max price", "$5", "$9"),
        ["Min price: range a b"],
    ),
}


@pytest.mark.parametrize(("markup", "expected"), NAMES.values(), ids=NAMES)
def test_the_name_is_told_from_the_texts_around_it(read, markup, expected):
    assert summary(read(markup)) == expected
