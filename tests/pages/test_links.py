"""The address that a link or its script leads to."""

from html import escape

import pytest

from deepwell import Page, Wrapper
from deepwell.pages.links import link_target


def target(**attributes):
    written = " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())
    return link_target(Page(f"<a {written}>Order</a>").document.select_one("a"))


@pytest.mark.parametrize(
    ("script", "address"),
    [
        ("window.open('/files/9.pdf', 'paper')", "/files/9.pdf"),
        ('location.href = "case?id=9"; return false', "case?id=9"),
        ("document.location='/case/' + 9 + '/view'", "/case/9/view"),
        ("log('row'); popUp(this, 'show.aspx?id=9', 600)", "show.aspx?id=9"),
        (r"fetchPaper('\/files\/O\'Hara \u00e9.pdf')", "/files/O'Hara é.pdf"),
        ("window.open('/files/' + id + '.pdf')", ""),
        ("window.open('about:blank')", ""),
        ("showTab('history')", ""),
        ("$.post('/cases/9/follow')", ""),
        ("if (confirm('Sure?')) location.href='/cases/9/drop'", ""),
        ("__doPostBack('grid$row9','')", ""),
    ],
)
def test_a_script_leads_to_the_address_that_it_opens(script, address):
    assert target(href="#", onclick=script) == address
    assert target(href=f"javascript:{script}") == address


def test_a_real_href_counts_before_any_script():
    assert target(href="/case/9", onclick="window.open('/advert')") == "/case/9"
    assert target(href="#/case/9") == "#/case/9"


def test_a_wrapper_reads_the_address_and_can_still_cut_the_script():
    href = {"tag": "a", "read": "attribute", "attribute": "href"}
    cut = {"after": {"text": "', "}, "before": {"text": ")"}}
    fields = [
        {"name": "link", "sources": [href]},
        {"name": "id", "sources": [href | {"cut": cut}]},
    ]
    page = Page(
        """<a href="javascript:view('a.pdf', 9)">Order</a>""", url="https://example.org/list/"
    )
    assert Wrapper(fields=fields).extract(page) == [
        {"link": "https://example.org/list/a.pdf", "id": "9"}
    ]
