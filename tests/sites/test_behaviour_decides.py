"""What a site does settles its pager, its total and its "no results", whatever its words."""

import json
import re
from contextlib import nullcontext

import pytest

from deepwell import IncompleteError, SiteError
from deepwell.errors import QueryRejectedError
from deepwell.language import counting, messages, paging
from deepwell.sites.evidence.tally import Repeats, ReportedTotal, Tally
from deepwell.sites.routes.reading.totals import read_stated
from tests.support.asking import query
from tests.support.registry import FIELDS, Registry, firms, link, own_fields, page, table, wrapper
from tests.support.server import Answer, redirect

WRAPPER = wrapper()


@pytest.fixture
def no_words(monkeypatch):
    """Empties every pattern for paging, totals and messages."""
    for module in (paging, counting, messages):
        for name, value in vars(module).items():
            if hasattr(value, "pattern"):
                monkeypatch.setattr(module, name, re.compile(r"(?!)"))
    monkeypatch.setattr(counting, "TOTALS", ())


class Stemming(Registry):
    def matching(self, asked):
        stem = asked.get("name").lower().removesuffix("ing")
        return [firm for firm in self.rows if stem in firm["name"].lower()]


class SessionPaging(Registry):
    """The next link has only a page number, and the session keeps the search."""

    form = f'<form method="post" action="/results">{FIELDS}</form>'

    def __init__(self):
        super().__init__()
        self.searches = []

    def pager(self, asked, number, last):
        return f'<a href="/results?page={number + 1}">Next</a>' if number < last else ""

    def __call__(self, asked):
        if asked.method == "POST":
            self.searches.append(asked)
            return redirect("/results", **{"Set-Cookie": f"search={len(self.searches) - 1}"})
        if asked.path == "/results":
            search = self.searches[int(asked.headers["cookie"].removeprefix("search="))]
            return self.results(search, int(asked.get("page", "1")))
        return super().__call__(asked)


class Offering(Registry):
    def results(self, asked, number):
        offer = '<p>Did you mean <a href="/results?name=mile">mile</a>?</p>'
        return super().results(asked, number).replace("<table", f"{offer}<table")


class Overlapping(Registry):
    def results(self, asked, number):
        found = self.matching(asked)
        shown = found[max((number - 1) * 10 - 1, 0) : number * 10]
        return page(table(shown) + self.pager(asked, number, -(-len(found) // 10)))


@pytest.mark.parametrize(
    ("site", "word", "wanted"),
    [
        (Stemming(), "milling", slice(1, None, 2)),
        (Registry(200, size=50), "mill", slice(1, None, 2)),
        (Registry(), "works", slice(None)),
        (Registry(80, states_total=False), "mill", slice(1, None, 2)),
        (SessionPaging(), "mill", slice(1, None, 2)),
        (Offering(), "mill", slice(1, None, 2)),
        (Overlapping(), "mill", slice(1, None, 2)),
        (Registry(), "zebra", slice(0)),
    ],
    ids=["stems", "round", "all", "full", "session", "offer", "overlap", "none"],
)
def test_honest_sites_need_no_word_list(serve, web, no_words, site, word, wanted):
    assert own_fields(query(serve(site).url, word, web=web)) == site.rows[wanted]


def ask(serve, web, site, *terms, **options):
    return query(serve(site).url, *terms, wrapper=WRAPPER, web=web, **options)


def dead_next(asked, number, last):
    """A "Next" that belongs to a box of news, and then the list's own pager."""
    news = f'<a href="/results?name=mill&page={number}&news=2">Next</a>'
    return news + (link(asked, number + 1, "Ifuatayo") if number < last else "")


def skipping_next(asked, number, last):
    """The link to page 2 is broken, and "Next" leads two pages on."""
    numbers = [
        f"<b>{n}</b>" if n == number else link(asked, 1 if n == 2 else n, n)
        for n in range(1, last + 1)
    ]
    return f'<p class="pager">{" ".join(numbers)} {link(asked, number + 2, "Next")}</p>'


def test_the_next_candidate_is_tried_when_a_control_brings_nothing(serve, web):
    site = Registry(pager=dead_next, states_total=False)
    assert own_fields(ask(serve, web, site, "mill")) == site.rows[1::2]


def test_a_candidate_that_skips_a_page_is_not_taken(serve, web):
    site = Registry(pager=skipping_next, states_total=False)
    with pytest.raises(IncompleteError, match="link to page 2 shows the page before"):
        list(ask(serve, web, site, "mill"))


def test_a_dead_button_gives_way_to_another_in_the_browser(serve, web):
    rows = Registry().rows[1::2]
    pages = [f"<p>Jumla 23</p>{table(rows[at : at + 10])}" for at in range(0, 23, 10)]
    results = f"""<div id="list"></div><button>Next</button>
        <p class="pager"><button onclick="show(at + 1)">›</button></p>
        <script>const pages = {json.dumps(pages)}; let at;
        const show = (n) => n < pages.length && (list.innerHTML = pages[at = n]); show(0)</script>"""
    site = Registry(results=lambda asked, number: page(results))
    assert own_fields(ask(serve, web, site, "mill")) == rows


def test_a_link_to_another_list_is_not_the_next_page(serve, web):
    class Tabbed(Registry):
        def results(self, asked, number):
            other = '<a href="/results?name=mill&aina=2">Nyingine</a>'
            if asked.get("aina"):
                return page(table(firms(40)[17::2][:6]) + other)
            return page(table(self.matching(asked)) + other)

    site = Tabbed(16)
    assert own_fields(ask(serve, web, site, "mill")) == site.rows[1::2]


def test_a_filter_that_unlinks_itself_leaves_the_list_unproven(serve, web):
    class Filtered(Registry):
        def results(self, asked, number):
            if asked.get("hali"):
                return page(table(firms(40)[21::2][:4]))
            other = f'<a href="/results?name={asked.get("name")}&hali=2">Zilizofungwa</a>'
            return page(table(self.matching(asked)) + other)

    with pytest.raises(IncompleteError, match="may lead to another list"):
        list(ask(serve, web, Filtered(20), "mill"))


class Counting(Registry):
    states_total = False

    def results(self, asked, number):
        line = f"<p>{self.line(len(self.matching(asked)))}</p>"
        return super().results(asked, number).replace("<table", f"{line}<table")


def test_a_count_that_changes_with_the_query_is_the_total(serve, web):
    site = Counting(line="Jumla: {}".format, cap=21)
    with pytest.raises(IncompleteError, match="states 23 results but gave 21"):
        list(ask(serve, web, site, "mill"))


def test_such_a_total_shows_the_end_after_a_full_page(serve, web):
    site = Counting(40, line="Jumla: {}".format, form=Registry.form.replace("select", "p"))
    site.pager = lambda asked, number, last: link(asked, number + 1, "Next")
    results = ask(serve, web, site, "name=mill")
    assert own_fields(results) == site.rows[1::2]
    assert "the count matches the site's total" in results.evidence.whole.reasons


def test_a_count_that_stays_for_any_query_is_no_total(serve, web):
    site = Counting(line=lambda count: "3,376 records")
    server = serve(site)
    results = query(server.url, "mill", wrapper=WRAPPER, web=web)
    assert own_fields(results) == site.rows[1::2]
    server.log.clear()
    assert len(list(query(results.site, "forge", web=web))) == 24
    assert {asked.get("name") for asked in server.asked("/results")} == {"forge"}


def test_a_total_that_a_reordered_list_shares_still_counts(serve, web):
    class Reordered(Registry):
        def matching(self, asked):
            return self.rows if asked.get("name") else self.rows[::-1]

    with pytest.raises(IncompleteError, match="states 47 results but gave 37"):
        list(ask(serve, web, Reordered(cap=37), "works", split=False))


def test_a_year_that_the_rows_show_is_no_total(serve, web):
    site = Counting(line=lambda count: f"{1990 + count % 2} notices")
    assert own_fields(ask(serve, web, site, "mill")) == site.rows[1::2]


@pytest.mark.parametrize(
    ("lines", "total", "hint"),
    [
        (["Record Count: 254"], 254, None),
        (["139 items « ‹ | of 7"], 139, None),
        (["Jumla 254"], None, 254),
        (["11-20 kati ya 254", "Ukurasa 26"], None, 254),
        (["Jumla 254", "Toleo 312"], None, None),
        (["Kesi F-254"], None, None),
        (["Sekunde 0.25", "45 ms"], None, None),
        ([f"{count} matches" for count in (12, 31, 11, 40)], None, None),
    ],
)
def test_the_counts_on_a_page(lines, total, hint):
    stated = read_stated(lines, 10)
    assert (stated.total, stated.hint) == (total, hint)


@pytest.mark.parametrize(
    ("pages", "needs_proof"),
    [([100, 100, 25], False), ([100, 100, 50], True), ([75, 75, 75], True)],
)
def test_only_a_full_last_page_or_a_limit_that_someone_chose_suggests_a_cap(pages, needs_proof):
    tally = Tally()
    for size in pages:
        tally.add_page(ReportedTotal(), size, Repeats())
    assert tally.needs_proof_of_no_cap == needs_proof


class Foreign(Registry):
    """Refuses a short word, and finds whole words only. It lists nothing for an empty query."""

    style = ""

    def results(self, asked, number):
        word = asked.get("name")
        if len(word) < 4:
            return page(f"<p {self.style}>Neno ni fupi mno.</p>")
        if not self.matching(asked):
            return page(f"<p {self.style}>Hakuna matokeo.</p>")
        return super().results(asked, number)


FORM_WITH_TEXT = f"<p>Kiwanda: forge, forge</p>{Registry.form}"


def test_none_in_unknown_words_is_the_page_for_nonsense(serve, web):
    site = Foreign(form=FORM_WITH_TEXT, style='role="alert" class="error"')
    assert list(query(serve(site).url, "zebra", web=web)) == []


@pytest.mark.parametrize(
    ("style", "error"), [("", IncompleteError), ('class="error"', QueryRejectedError)]
)
def test_a_refusal_in_unknown_words_is_quoted(serve, web, style, error):
    site = Foreign(form=FORM_WITH_TEXT, style=style)
    with pytest.raises(error, match="Neno ni fupi mno"):
        list(ask(serve, web, site, "mi"))


@pytest.mark.parametrize("is_broken", [False, True])
def test_status_404_means_none_only_if_another_search_finds_records(serve, web, is_broken):
    class NotFound(Registry):
        def results(self, asked, number):
            if self.matching(asked) and not is_broken:
                return super().results(asked, number)
            return Answer(
                page(f'<form><input name="name" value="{asked.get("name")}"></form>'), 404
            )

    with pytest.raises(SiteError, match="404") if is_broken else nullcontext():
        assert list(ask(serve, web, NotFound(), "zebra")) == []


def test_an_error_for_every_word_is_not_none_because_a_blank_query_lists_all(serve, web):
    class Down(Registry):
        def results(self, asked, number):
            down = page('<p class="alert-danger">Faharasa inajengwa upya.</p>')
            return down if asked.get("name") else super().results(asked, number)

    with pytest.raises(QueryRejectedError, match="Faharasa"):
        list(ask(serve, web, Down(), "mill"))


@pytest.mark.parametrize("is_down", [False, True])
def test_none_beside_words_of_a_fault_holds_only_if_the_search_works(serve, web, is_down):
    class Maintained(Registry):
        def results(self, asked, number):
            if self.matching(asked) and not is_down:
                return super().results(asked, number)
            return page("<p>Scheduled maintenance</p><p>0 results</p>")

    with pytest.raises(IncompleteError, match="maintenance") if is_down else nullcontext():
        assert list(ask(serve, web, Maintained(), "zebra")) == []


def test_a_refusal_is_not_taken_for_none_because_another_query_gives_a_list(serve, web):
    class Strict(Registry):
        def results(self, asked, number):
            if asked.get("name") == "works":
                return page("<p>Matokeo ni mengi mno.</p>")
            return super().results(asked, number)

    with pytest.raises(IncompleteError, match="Matokeo ni mengi mno"):
        list(ask(serve, web, Strict(), "works"))


def test_a_page_that_echoes_the_query_is_not_its_own_hit(serve, web):
    class LaidOut(Registry):
        def results(self, asked, number):
            found = self.matching(asked)
            menu = '<td><a href="/about">About us</a> <p>Open daily</p> <b>Version 2</b></td>'
            said = f'<td><p>Swali: <a href="/q">{asked.get("name")}</a></p>{table(found) * bool(found)}'
            return f"<table><tr>{menu}{said}</table>"

    assert list(query(serve(LaidOut(9)).url, "zebra", web=web)) == []


@pytest.mark.parametrize("first", [0, 1])
def test_a_box_of_offsets_counts_as_the_site_does(serve, web, first):
    class Offsets(Registry):
        def results(self, asked, number):
            start = int(asked.get("at", first))
            box = f"""<form action="/results"><input type="hidden" name="name" value="{asked.get("name")}">
                <p>Start at <input name="at" value="{start}"> <button>Go</button></p></form>"""
            return page(table(self.matching(asked)[start - first :][:10]) + box)

    site = Offsets()
    assert own_fields(ask(serve, web, site, "mill")) == site.rows[1::2]


def test_a_heading_that_echoes_the_query_is_no_unread_row(serve, web):
    def results(asked, number):
        cards = "".join(
            f'<div class="hit"><a href="/firm/{n}">Mill Works {n}</a> <i>Town {n}</i></div>'
            for n in range(7)
        )
        echo = f"<h2>Firms</h2> <small>for {asked.get('name')}</small> <b>by score</b>"
        return page(f'<div class="head">{echo}</div>{cards}')

    assert len(list(query(serve(Registry(results=results)).url, "mill", web=web))) == 7
