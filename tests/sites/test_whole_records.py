"""Records with the values of their own pages: links, tabs, inner pages and pages that fail."""

import json
import re
from collections import Counter
from functools import partial

import pytest

from deepwell import (
    Example,
    IncompleteError,
    Page,
    Site,
    UsageError,
    check,
    combine,
    learn,
    query,
    repair,
)
from tests.support.casebook import TABS, Casebook, cases, facts, grid, page, site
from tests.support.server import Answer, Asked


def ask(server, web, detail="auto", **options):
    return query(site(server), detail=detail, web=web, learns=False, **options)


def own(record):
    return {name: value for name, value in record.items() if name[0] != "_" and name != "link"}


def without_link(records):
    return [{k: v for k, v in own(r).items() if not str(v).startswith("http")} for r in records]


def assert_whole(results, book):
    assert without_link(results.all()) == book.rows


def test_every_tab_is_read_with_no_teaching(serve, web):
    server = serve(book := Casebook())
    assert_whole(ask(server, web), book)
    assert not server.asked("/track")
    # The first tab only repeats the record's page, and two records show that. The first
    # hearings are so short that they might be a message, and are asked for again.
    tabs = Counter(asked.get("tab") for asked in server.asked("/case"))
    assert tabs == {"": 8, "summary": 2, "parties": 8, "hearings": 9}


def test_the_guess_is_saved_with_the_site(serve, web, tmp_path):
    server = serve(book := Casebook())
    results = ask(server, web)
    results.all()
    results.site.save(tmp_path / "site.json")
    assert Site.load(tmp_path / "site.json").detail_plan == results.site.detail_plan
    book.rows = book.rows[1:2]
    server.log.clear()
    assert_whole(query(tmp_path / "site.json", web=web), book)
    assert len(server.asked("/case")) == len(TABS)


class PlainLinks(Casebook):
    def tabs(self, case, current):
        links = (f'<a href="{self.address(case, tab=tab)}">{tab.title()}</a>' for tab in TABS)
        return f"<p>{' | '.join(links)}</p>"


class CountedTabs(Casebook):
    def tabs(self, case, current):
        def item(tab):
            label = f"Parties ({len(case['parties'])})" if tab == "parties" else tab.title()
            link = f'<a href="{self.address(case, tab=tab)}">{label}</a>'
            return f'<li class="active">{label}' if tab == current else f"<li>{link}"

        edit = f'<li><a href="/case/edit?id={case["number"]}">Edit</a>'
        return f'<ul class="nav nav-tabs">{"".join(map(item, TABS))}{edit}</ul>'


class OtherFormats(Casebook):
    """Offers each case as a feed and as text too."""

    def __call__(self, asked):
        if asked.get("as"):
            return Answer(f"Export: {asked.get('id')}", headers={"Content-Type": "text/plain"})
        return super().__call__(asked)

    def record(self, case, tab, asked):
        links = (
            f'<li><a href="{self.address(case)}&as={kind}">{kind}</a>' for kind in ("rss", "txt")
        )
        return f"{super().record(case, tab, asked)}<ul>{''.join(links)}</ul>"


class Panels(Casebook):
    def record(self, case, tab, asked):
        links = "".join(f'<a role="tab" href="#{name}">{name.title()}</a> ' for name in TABS)
        panels = (
            f'<div role="tabpanel" id="{name}" {"hidden" * (name != tab)}>'
            f"{self.panel(case, name, asked)}</div>"
            for name in TABS
        )
        return f'<h1>{case["number"]}</h1><div role="tablist">{links}</div>{"".join(panels)}'


class PostbackTabs(Casebook):
    def tabs(self, case, current):
        buttons = "".join(
            f'<button name="tab" value="{tab}">{tab.title()}</button>' for tab in TABS
        )
        number = f'<input type="hidden" name="id" value="{case["number"]}">'
        return (
            f'<form method="post" action="/case">{number}<div class="tabs">{buttons}</div></form>'
        )


class StyledTabs(Casebook):
    """Each tab names the same panel and has a class for when it is pressed. One is no tab."""

    def tabs(self, case, current):
        style = 'role="tab" aria-controls="main" class="active:underline"'
        links = (
            f'<a {style} href="{self.address(case, tab=tab)}#main">{tab.title()}</a>'
            for tab in TABS
        )
        other = self.address(self.rows[0], after=case["number"])
        return f'<div id="main">{" ".join(links)} <a href="{other}">Next case</a></div>'


class TabsOfTheSession(Casebook):
    """A tab's address does not name the case, and the site's menu is a strip of tabs too."""

    def __call__(self, asked):
        if asked.path == "/tab":
            return page(self.record(self.open, asked.get("name"), asked))
        return (
            page("<p>The court sits daily.</p>")
            if asked.path == "/about"
            else super().__call__(asked)
        )

    def tabs(self, case, current):
        self.open = case
        links = "".join(f'<li><a href="/tab?name={tab}">{tab.title()}</a>' for tab in TABS)
        return f'<ul class="tabs">{links}<li><a href="/about">About us</a></ul>'


@pytest.mark.parametrize(
    "kind",
    [PlainLinks, CountedTabs, Panels, PostbackTabs, OtherFormats, StyledTabs, TabsOfTheSession],
)
def test_tabs_in_other_markup(serve, web, kind):
    server = serve(book := kind())
    assert_whole(ask(server, web), book)
    assert not server.asked("/track") + server.asked("/case/edit")


class ScriptedTabs(Casebook):
    """A script fetches each panel when its tab is pressed, and the first at once."""

    def record(self, case, tab, asked):
        buttons = "".join(
            f'<button role="tab" id="{name}">{name.title()}</button>' for name in TABS
        )
        return f"""<h1>{case["number"]}</h1><div role="tablist">{buttons}</div><div id="panel"></div>
          <script>const show = async (tab) => {{
              panel.innerHTML = await (await fetch(`/panel?id={case["number"]}&tab=${{tab}}`)).text() }};
            for (const one of document.querySelectorAll("[role=tab]")) one.onclick = () => show(one.id);
            show("summary")</script>"""

    def __call__(self, asked):
        if asked.path != "/panel":
            return super().__call__(asked)
        case = next(row for row in self.rows if row["number"] == asked.get("id"))
        return self.panel(case, asked.get("tab"), asked)


def test_panels_that_a_script_loads(serve, web):
    server = serve(book := ScriptedTabs(3))
    assert_whole(ask(server, web), book)


def test_a_late_caption_becomes_a_column(serve, web):
    server = serve(book := Casebook(14))
    book.rows[12] |= {"more": {"costs": "Reserved"}, "hearing": {"room": "Court 4"}}
    results = ask(server, web)
    records = results.all()
    assert [(r.get("costs"), r.get("room")) for r in records[11:]] == [
        (None, None),
        ("Reserved", "Court 4"),
        (None, None),
    ]
    assert {"costs", "room"} <= set(results.columns)


def test_one_caption_with_two_meanings_gives_two_columns(serve, web):
    server = serve(book := Casebook(14))
    book.rows[1]["hearing"] = {"judge": "Judge Eze"}
    # The first page gains a caption that a tab already has.
    book.rows[12]["more"] = {"clerk": "Clerk of the registry"}
    records = ask(server, web).all()
    assert [r["judge"] for r in records] == [case["judge"] for case in book.rows]
    assert [r["clerk"] for r in records] == [case["clerk"] for case in book.rows]
    assert records[1]["hearings_judge"] == "Judge Eze"
    assert records[12]["detail_clerk"] == "Clerk of the registry"


class PagedParties(Casebook):
    """Shows two parties at a time, and has a link to the next case too."""

    def __init__(self):
        super().__init__(6)
        self.rows[4]["parties"] = [{"name": f"Heir {n}", "role": "Claimant"} for n in range(5)]

    def parties(self, case, asked):
        number = int(asked.get("p", 1))
        shown = case["parties"][2 * number - 2 : 2 * number]
        address = self.address(case, tab="parties", p=number + 1)
        onward = f'<a href="{address}">Next</a>' * (2 * number < len(case["parties"]))
        return grid(("Name", "Role"), (party.values() for party in shown)) + onward

    def record(self, case, tab, asked):
        following = self.rows[(self.rows.index(case) + 1) % len(self.rows)]
        link = f'<p><a href="{self.address(following, tab=tab)}">Next</a></p>'
        return link + super().record(case, tab, asked)


def test_the_further_pages_of_an_inner_table(serve, web):
    server = serve(book := PagedParties())
    assert_whole(ask(server, web), book)


@pytest.mark.parametrize("answer", [page("<p>Busy.</p>"), None], ids=["a notice", "404"])
def test_an_inner_page_that_fails_makes_the_run_incomplete(serve, web, answer):
    book = PagedParties()
    server = serve(lambda asked: answer if asked.get("p") == "2" else book(asked))
    with pytest.raises(IncompleteError, match=r"page 2 of its table 'parties'|404"):
        ask(server, web).all()


def test_an_inner_pager_may_rely_on_the_session(serve, web):
    book, session = PagedParties(), {}

    def answer(asked):
        if asked.path == "/more":
            address = book.address(session["case"], tab="parties", p=asked.get("p"))
            asked = Asked("GET", address, {}, b"")
        session["case"] = next((c for c in book.rows if c["number"] == asked.get("id")), None)
        return re.sub(r"/case\?id=[^\"]*&p=", "/more?p=", book(asked))

    assert_whole(ask(serve(answer), web), book)


def test_an_inner_table_is_held_to_its_count(serve, web):
    book = Casebook()
    book.rows[4]["parties"] += cases(3)[2]["parties"]

    def parties(case, asked, offers_all):
        count = len(case["parties"])
        if asked.get("all") or count <= 3:
            return grid(("Name", "Role"), (party.values() for party in case["parties"]))
        link = f'<a href="{book.address(case, tab="parties", all=1)}">View all</a>' * offers_all
        shown = grid(("Name", "Role"), (party.values() for party in case["parties"][:3]))
        return f"{shown}<p>Showing 3 of {count}. {link}</p>"

    book.parties = partial(parties, offers_all=True)
    assert_whole(ask(serve(book), web), book)
    book.parties = partial(parties, offers_all=False)
    with pytest.raises(IncompleteError, match="gave 3 of 5 rows"):
        ask(serve(book), web).all()


class JudgeFirst(Casebook):
    """A row's first link leads to its judge, whose page names the case too."""

    headings = ("Judge", "Number", "Title")

    def cells(self, case):
        judge = f'<a href="/judge?of={case["number"]}">{case["judge"]}</a>'
        return judge, *super().cells(case)

    def __call__(self, asked):
        if asked.path != "/judge":
            return super().__call__(asked)
        case = next(row for row in self.rows if row["number"] == asked.get("of"))
        return page(f"<h1>{case['judge']}</h1>{facts(latest=case['number'], room='Court 2')}")


def test_the_link_is_the_one_whose_page_shows_the_row(serve, web):
    server = serve(book := JudgeFirst())
    assert_whole(ask(server, web), book)
    assert len(server.asked("/judge")) == 1


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/servers/spawn/{number}">{number}</a>',
        '<a href="/x?id={number}">Start {number}</a>',
        '<a href="/x?id={number}">Delete <span class="sr-only">the case {number}</span></a>',
        '<a href="/deleteCase.do?id={number}">{number}</a>',
        '<a href="/x?id={number}">Käynnistä</a>',
        '<a href="/x?id={number}"><img src="data:," alt="Reserve"></a>',
    ],
)
def test_a_link_that_may_act_is_never_tried(serve, web, link):
    book = Casebook()
    book.headings = ("Number", "Title", "")
    book.cells = lambda case: (case["number"], case["title"], link.format(**case))
    server = serve(book)
    with pytest.raises(IncompleteError, match="safe to follow"):
        ask(server, web).all()
    assert {asked.path for asked in server.log} <= {"/", "/robots.txt"}


def test_a_cards_picture_and_its_author_do_not_hide_its_title(serve, web):
    book = Casebook()

    def card(case):
        link, judge = book.address(case), case["judge"].split()[1]
        picture = f'<div><a href="{link}"><img src="/{case["number"]}.png"></a></div>'
        names = f'<a href="{link}">{case["title"]}</a><p><a href="/judge/{judge}">{judge}</a></p>'
        return f'<div class="card">{picture}<div>{names}</div></div>'

    book.results = lambda _: f"<p>8 results</p><div>{''.join(map(card, book.rows))}</div>"
    server = serve(book)
    assert [r["claim"] for r in ask(server, web)] == [case["claim"] for case in book.rows]
    assert not [asked for asked in server.log if asked.path.startswith("/judge")]


def test_a_title_may_have_a_verb(serve, web):
    book = Casebook()
    book.rows[2]["title"] = "Stop notice"
    book.cells = lambda case: (
        case["number"],
        f'<a href="{book.address(case)}">{case["title"]}</a>',
    )
    assert_whole(ask(serve(book), web), book)


def test_rows_may_share_a_title_or_a_record(serve, web):
    book = Casebook()
    for case in book.rows[1:6]:
        case["title"] = "In re Orchard Trust"
    book.rows[7] = book.rows[6]
    book.headings = ("Number", "Title", "Party")
    names = iter(range(100, 200))
    book.cells = lambda case: (
        case["number"],
        f'<a href="{book.address(case)}">{case["title"]}</a>',
        f"Heir {next(names)}",
    )
    assert [r["claim"] for r in ask(serve(book), web)] == [case["claim"] for case in book.rows]


def test_rows_may_differ_only_in_a_column_that_their_pages_lack(serve, web):
    book = Casebook()
    book.rows[3]["title"] = book.rows[2]["title"]
    book.record = lambda case, *_: facts(title=case["title"], claim=case["claim"])
    assert [r["claim"] for r in ask(serve(book), web)] == [case["claim"] for case in book.rows]


def test_pages_that_never_show_their_rows_are_no_records(serve, web):
    book = Casebook()
    book.record = lambda case, *_: facts(notice="Huoltokatko", ticket=f"E-{id(case)}")
    with pytest.raises(IncompleteError, match="missing for 8 of the records"):
        ask(serve(book), web).all()


def test_a_tab_that_reports_a_fault_is_not_empty(serve, web):
    book = Casebook()
    parties, fault = book.parties, "<p>An error occurred.</p>"
    book.parties = lambda case, asked: fault if case is book.rows[7] else parties(case, asked)
    with pytest.raises(IncompleteError, match="An error occurred"):
        ask(serve(book), web).all()


def failing(book, number, tab, times, text="<h1>Bitte warten</h1><p>Gleich geht es weiter.</p>"):
    count = Counter()

    def answer(asked):
        is_hit = asked.get("id") == book.rows[number]["number"] and asked.get("tab") == tab
        count[is_hit] += 1
        return page(text) if is_hit and count[True] <= times else book(asked)

    return answer


@pytest.mark.parametrize("number", [0, 7])
@pytest.mark.parametrize("tab", ["", "parties"])
def test_a_page_that_fails_once_is_asked_again(serve, web, number, tab):
    book = Casebook()
    assert_whole(ask(serve(failing(book, number, tab, 1)), web), book)


@pytest.mark.parametrize("number", [0, 7])
def test_a_fault_under_the_records_heading_is_asked_again(serve, web, number):
    book = Casebook()
    text = f"<h1>{book.rows[number]['number']}</h1><p>Einen Moment bitte.</p>"
    assert_whole(ask(serve(failing(book, number, "", 1, text)), web), book)


@pytest.mark.parametrize("number", [0, 7])
@pytest.mark.parametrize("tab", ["", "parties"])
def test_a_page_that_keeps_failing_makes_the_run_incomplete(serve, web, number, tab):
    book = Casebook()
    with pytest.raises(IncompleteError, match="does not show the record") as failure:
        ask(serve(failing(book, number, tab, 9)), web).all()
    records = without_link(failure.value.records)
    assert not records.pop(number)["parties"]
    assert records == book.rows[:number] + book.rows[number + 1 :]


class Stateful(Casebook):
    """Holds one case open, and does nothing else until it is led back."""

    number, open = 1, None

    def __call__(self, asked):
        if asked.get("back"):
            self.open = None
        elif not self.open and asked.get("pick"):
            self.open = next(row for row in self.rows if row["number"] == asked.get("pick"))
        elif not self.open:
            self.number = self.number + 1 if asked.get("next") else 1
        if self.open:
            values = {name: self.open[name] for name in ("number", "judge", "claim")}
            content = facts(**values) + '<input type="submit" name="back" value="Back to results">'
        else:
            onward = '<input type="submit" name="next" value="Next">'
            content = self.results(self.number).replace('<a href="/?page=2">Next</a>', onward)
        return page(f'<form method="post" action="/">{content}</form>')

    headings = ("Number", "Title", "")

    def cells(self, case):
        button = f'<button name="pick" value="{case["number"]}">View</button>'
        return case["number"], case["title"], button


def test_a_site_that_holds_a_record_open_is_led_back(serve, web):
    server = serve(book := Stateful())
    assert [r["claim"] for r in ask(server, web)] == [case["claim"] for case in book.rows]
    # Once that is known, it is led back at once, and no record is asked for twice.
    assert sum(bool(asked.get("pick")) for asked in server.log) == len(book.rows) + 1


def taught(tab, *names):
    book, examples = Casebook(), []
    for case in book.rows[1:3]:
        markup = book(Asked("GET", book.address(case, tab=tab), {}, b""))
        examples.append(Example(Page(markup), [{name: case[name] for name in names}]))
    return learn(examples, single=True)


def test_taught_wrappers_find_their_tabs(serve, web):
    server = serve(book := Casebook())
    wrappers = [taught("summary", "number", "claim"), taught("hearings", "clerk")]
    records = ask(server, web, wrappers).all()
    assert [(r["detail_number"], r["claim"], r["clerk"]) for r in records] == [
        (case["number"], case["claim"], case["clerk"]) for case in book.rows
    ]
    assert Counter(asked.get("tab") for asked in server.asked("/case"))["parties"] == 3


def test_a_taught_wrapper_that_fits_no_tab_is_reported(serve, web):
    other = learn([Example(Page("<table><tr><th>Fee<td id=fee>9</table>"), [{"fee": "9"}])])
    with pytest.raises(IncompleteError, match="fits no tab of any record"):
        ask(serve(Casebook(3)), web, [taught("summary", "claim"), other]).all()


def test_a_taught_wrapper_that_fits_two_tabs_alike_is_reported(serve, web):
    book = Casebook(3)
    book.parties = lambda case, asked: facts(clerk=f"Party {case['clerk']}")
    with pytest.raises(IncompleteError, match="several alike"):
        ask(serve(book), web, [taught("summary", "claim"), taught("hearings", "clerk")]).all()


def test_a_guess_and_a_wrapper_do_not_go_together(serve, web):
    with pytest.raises(UsageError, match="alone"):
        ask(serve(Casebook()), web, ["auto", taught("summary", "claim")])


def test_a_resumed_run_keeps_its_columns(serve, cli, tmp_path):
    book = Casebook(14)
    book.rows[6]["more"] = {"costs": "Reserved"}
    server = serve(lambda asked: None if asked.get("page") == "3" else book(asked))
    site(server).save(tmp_path / "site.json")
    command = ("query", "site.json", "--detail", "auto", "-o", "cases.jsonl", "--resume")
    assert cli(*command).returncode == 3
    server.answer = book
    server.log.clear()
    assert cli(*command).returncode == 0
    records = list(map(json.loads, (tmp_path / "cases.jsonl").read_text().splitlines()))
    assert [record.pop("costs") for record in records] == [None] * 6 + ["Reserved"] + [None] * 7
    assert without_link(records) == cases(14)
    assert len(server.asked("/case")) == 4 * len(TABS)


def saved_after_a_run(server, web, detail):
    results = ask(server, web, detail)
    results.all()
    return results.site


def test_a_dropped_column_stays_out_while_the_guess_grows(serve, web):
    server = serve(book := Casebook())
    saved = saved_after_a_run(server, web, "auto")
    kept = tuple(field for field in saved.detail.fields if field.name != "claim")
    corrected = saved.but(
        detail=saved.detail.model_copy(update={"fields": kept}),
        detail_plan=saved.detail_plan.model_copy(update={"dropped": ("claim",)}),
    )
    book.rows[7]["more"] = {"costs": "Reserved"}
    last = query(corrected, web=web).all()[-1]
    assert last["costs"] == "Reserved"
    assert book.rows[7]["claim"] not in last.values()


def test_a_guess_follows_its_captions_into_new_markup(serve, web):
    server = serve(book := Casebook())
    saved = saved_after_a_run(server, web, "auto")
    server.answer = lambda asked: as_table(book(asked))
    assert_whole(query(saved, web=web), book)


def as_table(markup):
    for old, new in {"dl>": "table>", "<dt>": "<tr><th>", "dt>": "th>", "dd>": "td>"}.items():
        markup = markup and markup.replace(old, new)
    return markup


def test_a_guess_whose_captions_have_changed_is_repaired(serve, web):
    server = serve(book := Casebook())
    saved = saved_after_a_run(server, web, "auto")
    server.answer = lambda asked: (book(asked) or "").replace("<dt>", "<dt>Case ") or None
    with pytest.raises(IncompleteError, match="deepwell repair"):
        query(saved, web=web).all()
    repaired = repair(saved, web=web)
    assert "claim" in repaired.lost_fields
    claims = [record["case_claim"] for record in query(repaired.site, web=web)]
    assert claims == [case["claim"] for case in book.rows]


def test_a_saved_site_notices_that_its_tabs_are_gone(serve, web):
    server = serve(book := Casebook())
    saved = saved_after_a_run(server, web, "auto")
    book.tabs = lambda case, current: ""
    with pytest.raises(IncompleteError, match="no longer have their tabs"):
        query(saved, web=web).all()


def test_a_taught_tab_is_repaired(serve, web):
    server = serve(book := Casebook())
    saved = saved_after_a_run(
        server, web, [taught("summary", "claim"), taught("hearings", "clerk")]
    )
    server.answer = lambda asked: (as_table(book(asked)) or "").replace("Hearings", "Dates") or None
    assert check(saved, web=web).status == "changed"
    records = query(repair(saved, web=web).site, web=web)
    assert [record["clerk"] for record in records] == [case["clerk"] for case in book.rows]


def test_a_combination_takes_a_late_column(serve, web, tmp_path):
    books = {"north": Casebook(), "south": Casebook()}
    sites = [tmp_path / f"{name}.json" for name in books]
    for path, book in zip(sites, books.values(), strict=True):
        saved_after_a_run(serve(book), web, "auto" if path.stem == "south" else None).save(path)
    books["south"].rows[7]["more"] = {"costs": "Reserved"}
    records = query(combine(sites), detail="auto", web=web).all()
    assert [record["clerk"] for record in records] == [case["clerk"] for case in cases(8)] * 2
    assert [record.get("costs") for record in records] == [None] * 15 + ["Reserved"]
