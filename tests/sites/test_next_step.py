import pytest

from deepwell import Page
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.next_step import next_step


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ('<a href="?p=3">Suivant »</a>', "?p=3"),
        ('<a href="?p=3">« التالي</a>', "?p=3"),
        ('<a href="?p=1">Prev</a> <a href="?p=3"><img src="a.gif" alt="next"></a>', "?p=3"),
        ('<p class="pager"><a href="?p=3">›</a> <a href="?p=9">»</a></p>', "?p=3"),
        ('<p><a href="?p=1">1</a> 2 <a href="?p=3">3</a> <a href="?p=11">Next</a></p>', "?p=3"),
        ('<p><a href="?s=0">1-20</a> <b>21-40</b> <a href="?s=40">41-55</a></p>', "?s=40"),
        ('<p><a href="?p=9">9</a> <b>10</b> <a href="?p=11">...</a></p>', "?p=11"),
        ('<a href="?page=3">← Older entries</a> <a href="?page=1">Newer entries →</a>', "?page=3"),
        ('<link rel="next" href="?page=3">', "?page=3"),
        ('<p><a href="?p=1">1</a> <b>2</b> <a href="?p=2">»</a></p>', None),
        ('<li class="disabled"><a href="?p=3">Next</a></li>', None),
        ('<a href="?p=3" hidden>Next</a>', None),
        ('<div class="carousel"><a href="#" class="next">›</a></div>', None),
        ('<a href="?month=5">Next month</a>', None),
        ('<a href="/games/7">Next Generation</a>', None),
        ('<p>Show <b>10</b> <a href="?n=20">20</a> <a href="?n=50">50</a></p>', None),
        ('<a href="https://other.example/?p=3">Next</a>', None),
        ('<a href="/logout?p=3">Next</a>', None),
        ('<a href="?action=delete&p=3">Next</a>', None),
        ('<form action="/checkout" method="post"><button>Next</button></form>', None),
        ("<form><button>Delete and show next</button></form>", None),
    ],
)
def test_the_next_page_or_its_absence(html, wanted):
    step = next_step(VisiblePage(Page(html, url="https://firms.example/list?p=2")))
    assert (step and step.element.attr("href", "a button")) == wanted


def test_page_numbers_that_only_a_script_makes_pressable():
    numbers = '<div class="a-page a-current-page">1</div><div class="a-page">2</div>'
    page = Page(f"<div>{numbers}</div>", url="https://firms.example/", scripted=True)
    assert next_step(VisiblePage(page), position=1).element.text == "2"


HIDDEN = '<form method="post"><input type="hidden" name="page" value="2"><button>{}</button></form>'


@pytest.mark.parametrize(
    ("html", "is_taken"),
    [
        ('<a href="?q=mill&z=10"><img src="r.gif"></a>', True),
        ('<a href="?q=mill&startAt=11">Ifuatayo</a>', True),
        ('<a href="?q=mill&all=1">Show all 23 results</a>', True),
        (HIDDEN.format("Continue"), True),
        ('<a href="?q=mill&p=1">Ifuatayo</a>', True),
        ('<a href="?q=mill&cursor=QUJD">Continue</a>', True),
        ("<button disabled><svg/></button> 1 / 3 <button><svg/></button>", True),
        ("<p class=pager><button><i>chevron_right</i></button>", True),
        ("<button><svg/></button> 1 / 1 <button><svg/></button>", False),
        ('<a href="?q=mill&kurasa=2&panga=jina">→</a>', True),
        ('<a href="/list/kurasa/2/?q=mill"><img src="r.gif"></a>', True),
        ('<p class="pager"><a href="?q=mill&baada=a91f03c2">Endelea</a>', True),
        ('<a href="?q=mill&vote=2"><img src="up.gif"></a>', False),
        ('<a href="?q=mill&hifadhi=a91f03c2"><img src="disk.gif"></a>', False),
        ('<p class="pager"><a href="?q=mill&page=2&do=archive">Kumbukumbu</a>', False),
        ('<a href="/list/taka/2?q=mill">Futa</a>', False),
        ('<a href="/other/2/?q=mill"><img src="r.gif"></a>', False),
        ('<table><tr><th><a href="?q=mill&o=2">▲</a></table>', False),
        (HIDDEN.format("Endelea").replace("page", "hatua"), False),
        ('<a href="?q=mill&cursor=QUJD">Previous</a>', False),
        ('<a href="?q=mill&town=10">Alder</a>', False),
        ('<a href="?q=mill&n=10">10</a>', False),
        ('<a href="?q=mill&after=2020-01-01">This decade</a>', False),
        ("Rated <span>1 / 5</span> <button><svg/></button>", False),
        ('<a href="?start=10">Ifuatayo</a>', False),
        ('<a href="?all=1">Show all</a>', False),
        (HIDDEN.format("Delete"), False),
    ],
)
def test_a_control_known_by_its_request(html, is_taken):
    view = VisiblePage(Page(html, url="https://firms.example/list?q=mill"))
    assert bool(next_step(view, position=1, given=10)) == is_taken
