"""A rule that runs as CSS selects what its XPath does."""

import pytest

from deepwell.pages.page import Page
from deepwell.wrappers.css import class_selector
from deepwell.wrappers.patterns import Records, Selector
from deepwell.wrappers.xpath import records_xpath, select

# With no doctype the page is in quirks mode. One item stands inside another.
PAGE = Page(
    """<ul class="list"><li class="a hit"><b class="hit">1</b><b class="Hit">2</b>
    <ol class="list"><li class="hit"><p><b class="x\thit">3</b></p></ol>
    <li class="hits"><b class="a.b">4</b></ul><b class="hit">5</b>"""
)


@pytest.mark.parametrize(
    ("tag", "where", "css"),
    [
        ("b", {"has_class": "hit"}, 'b[class~="hit"]'),
        ("*", {"has_class": "a.b"}, '*[class~="a.b"]'),
        ("li", {"up": "*/ol", "has_class": "list"}, 'ol[class~="list"] > li'),
        ("b", {"up": "b/*/*", "has_class": "list"}, '*[class~="list"] > * > b'),
        ("*", {"up": "b/*", "has_class": "hit"}, None),
        ("b", {"up": "*//*", "has_class": "list"}, None),
        ("b", {"up": "*[1]", "has_class": "hit"}, None),
        ("b", {"has_class": "hit", "text": "1"}, None),
        ("b", {"has_class": 'a"]'}, None),
    ],
)
def test_css_agrees_with_xpath(tag, where, css):
    records, field = Records(tag=tag, where=where), Selector(tag=tag, where=where)
    document = PAGE.document
    expected = document.xpath(records_xpath(records))
    assert class_selector(records) == css
    assert select(records, document) == expected
    inside = [one for one in expected if one.parent.closest("li")]
    assert select(field, document, document.select("li")) == inside
