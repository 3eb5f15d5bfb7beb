"""Part is never passed off as the whole."""

import re
from contextlib import nullcontext, suppress
from itertools import count

import pytest

from deepwell import Example, FetchError, IncompleteError, Page, SiteError, learn
from deepwell.sites.routes.reading.totals import read_stated
from tests.support.asking import query
from tests.support.registry import FORM, Registry, link, own_fields, page, table, wrapper
from tests.support.server import CUT, Answer, redirect

WRAPPER = wrapper()
LOGIN = '<form method="post">User <input name="u"> Password <input type="password" name="p"></form>'


@pytest.mark.parametrize(
    ("line", "total"),
    [
        ("Showing 1 to 10 of 1,234 entries", 1234),
        ("1..10 out of 106", 106),
        ("Treffer 1 - 10 von 1.234", 1234),
        ("1 234 résultats", 1234),
        ("Found 37 companies", 37),
        ("37 companies found", 37),
        ("179 results (3376 total)", 179),
        ("Showing the first 500 of 812", 812),
        ("Results (58)", 58),
        ("47 matching documents", 47),
        ("共 58 条", 58),
        ("Show 50 results per page", None),
        ("Page 1 of 12", None),
        ("2 items", None),
        ("(1-10/300) Per page: 10", 300),
        ("Searched 3,376 records in 0.02 seconds", None),
        ("The register holds 3,376 entries", None),
        ("23 of 47 firms match", 23),
        ("10 of 47 matches", 47),
        ("10 of 47 results matching mill", 47),
        ("1000+ results", None),
        ("Open 9:00 - 17:00, since 1999", None),
    ],
)
def test_the_stated_total(line, total):
    assert read_stated([line], 10).total == total


def asking(serve, web, results, **options):
    server = serve(lambda asked: page(FORM) if asked.path == "/" else results)
    return query(server.url, "name=mill", split=False, web=web, **options)


SUGGESTED = "<h2>Popular</h2><ul>" + "".join(
    f'<li><a href="/topic/{n}">Popular topic number {n}</a> <span>{n} firms here</span></li>'
    for n in range(2, 9)
)


@pytest.mark.parametrize("given", [WRAPPER, None])
@pytest.mark.parametrize(
    "results",
    [
        page("<p>No firms match your search. Please enter other words.</p>"),
        page("<p>Keine Treffer</p>" + SUGGESTED),
        page(table([]).replace("<tbody>", "<tbody><tr><td colspan=4>No records found")),
        Answer(page("0 results"), 404),
    ],
)
def test_no_results_is_complete(serve, web, results, given):
    found = asking(serve, web, results, wrapper=given)
    assert found.all() == []
    assert found.complete


class Silent(Registry):
    """Answers a search that finds nothing with an empty table, under the words in `said`."""

    def results(self, asked, number):
        empty = page(self.said.format(asked.get("name")) + table([]))
        return super().results(asked, number) if self.matching(asked) else empty


UNKNOWN_WORDS = ["", "<h2>Searching for {}</h2>", "<p>Hakuna matokeo ya {}.</p>"]


@pytest.mark.parametrize("given", [WRAPPER, None])
@pytest.mark.parametrize("said", UNKNOWN_WORDS)
def test_an_empty_list_is_no_results_if_another_query_fills_it(serve, web, said, given):
    assert query(serve(Silent(said=said)).url, "name=zebra", wrapper=given, web=web).all() == []


@pytest.mark.parametrize(
    ("said", "given"), [*zip(UNKNOWN_WORDS, [WRAPPER, WRAPPER, None], strict=True)]
)
def test_an_empty_list_is_unproven_if_no_query_fills_it(serve, web, said, given):
    with pytest.raises(IncompleteError, match="Unproven: No list of results"):
        site = serve(Silent(0, said=said))
        query(site.url, "name=zebra", wrapper=given, split=False, web=web).all()


@pytest.mark.parametrize("given", [WRAPPER, None])
@pytest.mark.parametrize(
    ("results", "message"),
    [
        (page(LOGIN), "login page"),
        (page("<p>Unusual traffic. Are you a robot?</p>"), "blocks the query"),
        (page(f'<p class="error">Enter at least 5 letters.</p>{FORM}'), "at least 5 letters"),
        (page("<p>A database error occurred.</p>"), "reports a fault"),
        (Answer("Gone", 410), "HTTP 410"),
    ],
)
def test_what_only_looks_like_no_results(serve, web, results, message, given):
    with pytest.raises(SiteError, match=message):
        asking(serve, web, results, wrapper=given).all()


def test_a_wrapper_that_no_longer_fits(serve, web):
    cards = "".join(
        f'<div class="c"><a href="/{n}">Mill Works {n}</a><p>Alder</p></div>' for n in range(5)
    )
    with pytest.raises(IncompleteError, match="no longer fits"):
        asking(serve, web, page(cards), wrapper=WRAPPER).all()


def test_a_wrapper_from_one_record_does_not_skip_rows_unseen(serve, web):
    def striped(rows):
        items = (f'<p class="{("dim", "pale")[n % 2]}">{r["name"]}</p>' for n, r in enumerate(rows))
        return page(f"<div>{''.join(items)}</div><p>Help")

    rows = Registry(18).rows[1::2]
    thin = learn([Example(Page(striped(rows[:1])), [{"name": rows[0]["name"]}])], single=False)
    with pytest.raises(IncompleteError, match="4 rows that look like records"):
        asking(serve, web, striped(rows), wrapper=thin).all()


def test_results_that_are_only_pictures_are_not_no_results(serve, web):
    pictures = "".join(f'<a href="/firm/{n}"><img src="/{n}.png"></a>' for n in range(4))
    with pytest.raises(IncompleteError, match="No list of results"):
        asking(serve, web, page(pictures)).all()


@pytest.mark.parametrize("style", ["", "<style>ul { display: none }</style>"])
def test_two_results_are_not_lost_to_a_longer_list(serve, web, style):
    rows = Registry(4).rows[1::2]
    found = "".join(f'<li><a href="/{r["id"]}">{r["name"]}</a> <i>{r["town"]}</i>' for r in rows)
    answer = page(f"{style}<ol>{found}</ol>{SUGGESTED}")
    assert [record["title"] for record in asking(serve, web, answer)] == [r["name"] for r in rows]


def test_an_empty_table_under_an_unknown_message_is_not_no_results(serve, web):
    message = "<p>Ombi lako halikuweza kushughulikiwa kwa sasa. " * 4
    with pytest.raises(IncompleteError, match="No list of results"):
        asking(serve, web, page(message + table([]))).all()


def test_one_records_own_page_is_not_read_as_a_list(serve, web):
    facts = "".join(f'<li><a href="/f/{n}">Filing number {n}</a> <i>199{n}</i>' for n in range(5))
    answers = {"/": page(FORM), "/firm": page(f"<h2>Mill Works</h2><ul>{facts}</ul>")}
    server = serve(lambda asked: answers.get(asked.path) or Answer("", 302, {"Location": "/firm"}))
    with pytest.raises(IncompleteError, match="one record's own page"):
        query(server.url, "name=mill", web=web).all()


def listed(server, web, **options):
    return query(f"{server.url}/results", use_form=False, wrapper=WRAPPER, web=web, **options)


def test_a_short_run_keeps_what_it_has(serve, web):
    with pytest.raises(IncompleteError, match=r"states 47 results but gave 20.*narrow") as caught:
        listed(serve(Registry(cap=20)), web).all()
    assert len(caught.value.records) == 20


def test_a_silent_cap_is_noticed(serve, web):
    with pytest.raises(IncompleteError, match="Exactly 500"):
        listed(serve(Registry(600, cap=500, size=250, states_total=False)), web).all()


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("<p>More results are available. Please narrow your search.", "stopped at 15"),
        ("<p>Sign in to see all results", "stopped at 15"),
        ("<h2>23 firms</h2>", "seems to count 23"),
        ('<li>Firms (23)<li><a href="?people">People (40)</a>', "seems to count 23"),
        ("<p>… and 8 more", "seems to count 23"),
        ("<b>Fatal error</b>: Maximum execution time exceeded", "Page 1 says"),
        ('<a href="https://other.example/results?page=2">Next</a>', "on another site"),
        ('<aside><li><a href="?town=2">Alder</a> (37 results)</aside>', None),
        ("<h2>15 firms</h2><p>30 days<p>Refine your search<p>Sign in to see all offers", None),
    ],
)
def test_a_page_that_shows_it_is_not_the_whole(serve, web, ending, message):
    server = serve(lambda _: page(table(Registry(15).rows) + ending))
    results = query(f"{server.url}/results", use_form=False, wrapper=WRAPPER, web=web)
    with pytest.raises(IncompleteError, match=message) if message else nullcontext():
        results.all()
    assert results.count == 15


def test_more_results_on_the_next_page_are_no_cap(serve, web):
    def pager(asked, number, last):
        return f"<p>More results are available</p>{link(asked, number + 1, 'Next')}" * (
            number < last
        )

    assert len(listed(serve(Registry(23, pager=pager, states_total=False)), web).all()) == 23


def test_a_page_that_ends_in_the_middle_of_its_list(serve, web):
    registry = Registry(states_total=False)

    def answer(asked):
        html = f"{registry(asked)}</body></html>"
        return html[:700] if asked.get("page") == "2" else html

    with pytest.raises(IncompleteError, match="Page 2 ends in the middle"):
        listed(serve(answer), web).all()


def test_the_users_limit_is_no_fault(serve, web):
    server = serve(Registry())
    results = listed(server, web, limit=15)
    assert len(results.all()) == 15
    assert results.complete and results.limited
    assert len(server.asked("/results")) == 2


@pytest.mark.parametrize(
    "marked",
    [
        lambda cells, rank: f"<td>{rank}.</td>{cells}",
        lambda cells, rank: re.sub(r"(/firm/\d+)", rf"\1?hit={rank - 1}", f"<td></td>{cells}"),
    ],
    ids=["in a column", "in the links"],
)
def test_split_knows_a_record_under_another_rank(serve, web, marked):
    registry = Registry(70, cap=30)

    def answer(asked):
        ranks = count(10 * int(asked.get("page", "1")) - 9)
        html = (registry(asked) or "").replace("<th>ID", "<th>Row</th><th>ID")
        return re.sub(r"<tr>(<td>.*?</tr>)", lambda row: f"<tr>{marked(row[1], next(ranks))}", html)

    records = own_fields(query(serve(answer).url, split=["town"], web=web))
    assert sorted(records, key=lambda record: record["id"]) == registry.rows


@pytest.mark.parametrize(("last_says", "complete"), [("exactly 23", True), ("about 90", False)])
def test_an_estimate_gives_way_to_a_later_count(serve, web, last_says, complete):
    def pager(asked, number, last):
        if number == last:
            return f"<p>21-23 of {last_says} matches</p>"
        return f"<p>1-10 of about 90 matches</p>{link(asked, number + 1, 'Next')}"

    results = query(serve(Registry(23, pager=pager, states_total=False)).url, "works", web=web)
    with suppress(IncompleteError):
        results.all()
    assert (results.count, results.complete) == (23, complete)


def faulty(registry, *faults):
    """Page 2 meets each fault in turn."""
    left = list(faults)
    return lambda asked: left.pop(0) if asked.get("page") == "2" and left else registry(asked)


@pytest.mark.parametrize("fault", [Answer("", 429, {"Retry-After": "1"}), Answer("", 503), CUT])
def test_passing_faults_are_waited_out(serve, web, fault, real_waits):
    registry = Registry()
    server = serve(faulty(registry, fault))
    assert own_fields(listed(server, web)) == registry.rows
    first, second = (asked.at for asked in server.log if asked.get("page") == "2")
    assert second - first >= (1 if fault is not CUT and fault.status == 429 else 0.5)


def test_a_lasting_fault_keeps_the_first_page(serve, web):
    with pytest.raises(IncompleteError, match="HTTP 503") as caught:
        listed(serve(faulty(Registry(), *[Answer("", 503)] * 9)), web).all()
    assert len(caught.value.records) == 10


@pytest.mark.parametrize(
    "answer",
    [
        "",
        None,
        page("<p>The register is closed for the night.</p>"),
        page(table(Registry().rows[:10])),
    ],
    ids=["blank", "404", "notice", "page 1 again"],
)
def test_a_dead_end_after_a_full_page_is_not_the_end(serve, web, answer):
    with pytest.raises(IncompleteError, match=r"[Pp]age 2"):
        listed(serve(faulty(Registry(states_total=False), *[answer] * 9)), web).all()


def test_an_empty_page_in_the_middle_is_read_again(serve, web):
    gap = page(table([]) + '<a href="/results?page=3">Next</a>')
    assert len(listed(serve(faulty(Registry(states_total=False), gap)), web).all()) == 47


def test_a_session_that_expires_midway(serve, web):
    answer = faulty(Registry(states_total=False), redirect("/login"))
    server = serve(lambda asked: page(LOGIN) if asked.path == "/login" else answer(asked))
    with pytest.raises(IncompleteError, match=r"Page 2 is missing.*login page"):
        listed(server, web).all()


def test_a_posted_query_is_not_sent_again_after_a_cut(serve, web):
    form = FORM.replace("<form", '<form method="post"')
    server = serve(lambda asked: page(form) if asked.path == "/" else CUT)
    with pytest.raises(FetchError, match="broke"):
        query(server.url, "name=mill", web=web).all()
    assert len(server.asked("/results")) == 1
