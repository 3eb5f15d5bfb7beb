"""Exit 0 needs evidence that the query was asked, the list is whole and its rows were read."""

import json
from contextlib import suppress

import pytest

from deepwell import FetchError, IncompleteError, Site
from deepwell.sites.site import SiteFacts
from tests.support.asking import query
from tests.support.faulty_site import FaultySite
from tests.support.registry import FORM, Registry, link, own_fields, page, row, table, wrapper
from tests.support.server import Answer, Server

SPAN = {"since": "2003-02-05", "until": "2008-11-03"}
FOUNDED = "founded=2003-02-05..2008-11-03"


@pytest.fixture(scope="module")
def register(web):
    """Swaps a site in behind one address, and gives its form as already read."""
    server = Server(FaultySite())
    results = query(server.url, "name=mill", web=web, learns=True)
    results.all()
    unlearned = results.site.but(wrapper=None, unread_markup=None, profile=None, facts=SiteFacts())

    def serve_with(*faults, **settings):
        server.answer = FaultySite(faults, **settings)
        return server.answer, unlearned

    yield serve_with
    server.close()


def ids(records):
    return sorted(record["id"] for record in records)


def test_no_control_query_is_sent_when_the_pages_suffice(register, web):
    site, saved = register()
    results = query(saved, ["name=mill", "town=Birch"], web=web)
    records = results.all()
    assert ids(records) == ids(site.matching("mill", "Birch"))
    assert len(site.searches) == 1
    assert {name: proof["status"] for name, proof in results.evidence.model_dump().items()} == {
        "asked": "shown",
        "whole": "shown",
        "read": "shown",
    }


def test_each_record_cites_its_page(register, web):
    _, saved = register()
    records = query(saved, "name=mill", web=web).all()
    assert "name=mill" in records[0]["_page"] and "page=" not in records[0]["_page"]
    assert records[10]["_page"].endswith("page=2")


@pytest.mark.parametrize(
    ("fault", "terms", "claim", "message"),
    [
        ("ignores name", ["name=mill"], "asked", "same list for a nonsense word"),
        ("ignores town", ["town=Birch"], "asked", "a record's 'town' is"),
        ("ignores trade", ["trade=export"], "asked", "Unproven: The list is the same without"),
        ("everything if none", ["name=zebra"], "asked", "same list for a nonsense word"),
        ("next drops query", ["name=mill"], "asked", "From page 2 on, the site drops name=mill"),
        ("next drops query", ["trade=export"], "asked", "the site drops trade=export"),
        ("cap as total", ["name=mill"], "whole", "stops at 25 results"),
        ("cap as total", [], "whole", "finds records that it lacks"),
        ("odd row", ["name=mill"], "read", "looks like a record"),
    ],
)
def test_what_a_control_query_or_the_rows_contradict(register, web, fault, terms, claim, message):
    site, saved = register(fault, states_total=fault == "cap as total")
    results = query(saved, terms, split=False, web=web)
    with pytest.raises(IncompleteError, match=message):
        results.all()
    assert getattr(results.evidence, claim).status != "shown"
    assert len(site.searches) <= 6


@pytest.mark.parametrize("states_total", [True, False])
@pytest.mark.parametrize(
    "fault",
    ["deletion", "insertion", "lapse", "tabs", "letters", "page box", "session", "overlap", "adverts", "subtotals", "suggestions"],
)  # fmt: skip
def test_what_a_careful_person_would_get_past(register, web, fault, states_total):
    site, saved = register(fault, states_total=states_total)
    wanted = ids(site.matching("mill"))
    found = ids(query(saved, "name=mill", web=web))
    assert [each for each in found if each != "R-9999"] == wanted


def test_a_shifting_order_is_mended_by_reading_again(register, web):
    site, saved = register("ties at random", "numbered rows", count=70)
    assert ids(query(saved, "name=mill", web=web)) == ids(site.matching("mill"))
    assert len(site.searches) > 1


@pytest.mark.parametrize(
    ("faults", "terms", "asked", "fact"),
    [
        ((), ["trade=export"], {"trade": "export"}, {"heeded": ("trade",)}),
        (("day first",), [FOUNDED], SPAN, {"date_formats": {"founded": "{d}/{m}/{Y}"}}),
        (("silent if none",), ["name=zebra"], {"name": "zebra"}, {}),
    ],
)
def test_a_site_file_remembers_what_was_established(
    register, web, tmp_path, faults, terms, asked, fact
):
    site, saved = register(*faults, count=123)
    first = query(saved, terms, web=web)
    assert ids(first) == ids(site.matching(**asked))
    assert 1 < len(site.searches) <= 6
    assert first.site.facts.model_dump().items() >= fact.items()
    first.site.save(tmp_path / "site.json")
    site.searches.clear()
    assert ids(query(tmp_path / "site.json", terms, web=web)) == ids(site.matching(**asked))
    assert len(site.searches) == 1


def test_a_round_count_that_is_no_cap_is_checked_once(register, web):
    site, saved = register(count=100)
    site.rows = [*site.matching("mill")[:20], *site.matching("forge")]
    first = query(saved, "name=mill", web=web)
    assert len(first.all()) == 20
    assert "a wider query shows that 20 is no cap" in first.evidence.whole.reasons
    site.searches.clear()
    assert len(query(first.site, "name=mill", web=web).all()) == 20
    assert len(site.searches) == 1


@pytest.mark.parametrize("cards", [True, False])
@pytest.mark.parametrize("faults", [(), ("jumps to a lone record",), ("needs a term",)])
def test_one_result_has_the_columns_of_a_full_list(register, web, faults, cards):
    site, saved = register(*faults, cards=cards)
    name = site.rows[7]["name"]
    full = next(
        each
        for each in query(saved, "town=" + site.rows[7]["town"], web=web)
        if name in each.values()
    )
    (alone,) = query(saved, {"name": name}, web=web)
    assert alone.keys() == full.keys()
    assert all(alone[key] == full[key] for key in full if not key.startswith("_"))


def test_unproven_can_be_accepted_and_contrary_evidence_cannot(register, web):
    _, saved = register("ignores trade", "ignores town", count=123)
    results = query(saved, "trade=export", accept_unproven=True, web=web)
    assert len(results.all()) == 123
    assert results.evidence.asked.status == "unproven"
    with pytest.raises(IncompleteError, match="'town' is"):
        query(saved, "town=Birch", accept_unproven=True, web=web).all()


def test_a_limit_does_not_excuse_an_ignored_condition(register, web):
    _, saved = register("ignores name")
    with pytest.raises(IncompleteError, match="nonsense word"):
        query(saved, "name=mill", limit=3, web=web).all()


def test_the_command_names_the_proof_or_what_is_unproven(register, cli, tmp_path):
    _, saved = register("ignores trade", count=123)
    saved.save(tmp_path / "site.json")
    assert cli("query", "site.json").stderr.endswith("the count matches the site's total.\n")
    refused = cli("query", "site.json", "trade=export")
    assert refused.returncode == 3 and "--accept-unproven" in refused.stderr
    accepted = cli("query", "site.json", "trade=export", "--accept-unproven", "--save", "ok.json")
    assert accepted.returncode == 0 and "accepted though unproven" in accepted.stderr
    assert Site.load(tmp_path / "ok.json").accept_unproven


def test_longer_ids_are_no_change_of_layout(serve, web):
    def answer(asked):
        start = 10 if asked.get("name") == "mill" else 100
        rows = "".join(
            f"<tr><td>{n}<td>{asked.get('name')} works {n}<td>{'USA' if n % 2 else 'Japan'}"
            for n in range(start, start + 23)
        )
        listed = f"<p>23 results</p><table><tr><th>Reg<th>Name<th>Origin{rows}</table>"
        return page(FORM if asked.path == "/" else listed)

    first = query(serve(answer).url, "name=mill", web=web)
    first.all()
    assert len(query(first.site, "name=forge", web=web).all()) == 23


def test_text_that_a_guess_has_no_field_for_is_reported(serve, web):
    def results(asked, number):
        note = '<p class="note">Struck off</p>' * (number == 2)
        rows = Registry(14).rows[10 * number - 10 :][:10]
        cards = (
            f'<li><h3><a href="/{r["id"]}">{r["name"]}</a></h3><p>{r["town"]}</p>{note}'
            for r in rows
        )
        return page(
            f"<p>14 results</p><ul>{''.join(cards)}</ul>" + link(asked, 2, "Next") * (number == 1)
        )

    with pytest.raises(IncompleteError, match='page 2 shows "Struck off"'):
        query(serve(Registry(results=results)).url, "name=works", web=web).all()


@pytest.mark.parametrize("given", [wrapper(), None])
def test_rows_for_another_spelling_are_not_the_answer(serve, web, given):
    notice = '<p>Showing results for "mill". Search instead for mil1</p><p>7 results</p>'
    server = serve(
        lambda asked: page(FORM if asked.path == "/" else notice + table(Registry(14).rows[1::2]))
    )
    with pytest.raises(IncompleteError, match="answered another query"):
        query(server.url, "name=mil1", wrapper=given, web=web).all()


@pytest.mark.parametrize("changes", [True, False])
def test_resuming_notices_that_earlier_pages_have_changed(serve, web, tmp_path, changes):
    registry = Registry()
    options = {"wrapper": wrapper(), "journal": tmp_path / "run.resume", "web": web}
    server = serve(registry)
    with query(server.url, "name=works", **options) as interrupted:
        [next(interrupted) for _ in range(35)]
    if changes:
        registry.rows[2] = registry.rows[2] | {"id": "900", "name": "New Works"}
    server.log.clear()
    assert own_fields(query(server.url, "name=works", resume=True, **options)) == registry.rows
    assert any(asked.get("page") == "2" for asked in server.log) == changes


@pytest.mark.parametrize(
    "form",
    [
        '<form method="post" action="/order">{}<button>Next</button></form>',
        '<form method="post" action="/results">{}<input type="submit" name="go" value="Next"></form>',
        """{}<button onclick="fetch('/order', {{method: 'POST'}})">Next</button>""",
    ],
)
def test_the_next_step_of_an_order_is_not_pressed(serve, web, form):
    rows = table(Registry(7).rows).replace("<tr><td>", '<tr><td><input type="checkbox" checked> ')
    server = serve(
        lambda asked: page(FORM if asked.path == "/" else "<p>7 results</p>" + form.format(rows))
    )
    assert len(query(server.url, "name=works", web=web).all()) == 7
    assert all(asked.method == "GET" for asked in server.log)


def scripted(serve, registry, body):
    """A page whose script gets `rows(name)` from the server as a list of `<tr>`."""
    fetch = "const rows = async (name) => (await fetch('/rows?name=' + name)).json();"

    def answer(asked):
        if asked.path != "/rows":
            return page(body.replace("<script>", f"<script>{fetch}")) if asked.path == "/" else None
        found = json.dumps([*map(row, registry.matching(asked))])
        return Answer(found, headers={"Content-Type": "application/json"})

    return serve(answer)


BOX = '<form id="f"><label>Name <input name="name"></label> <button>Search</button></form>'


def test_the_list_from_before_the_query_is_not_its_answer(serve, web):
    # The answer is asked for late, and by no timer that a quiet page could be told from.
    body = f"""{BOX}{table([])}<script>
        const show = async (name) => (firms.tBodies[0].innerHTML = (await rows(name)).join(''));
        show('');
        f.onsubmit = (event) => {{ event.preventDefault();
          firms.animate([], 1500).onfinish = () => show(f.elements.name.value); }};</script>"""
    registry = Registry(8)
    found = query(scripted(serve, registry, body).url, "name=mill", web=web)
    assert own_fields(found) == registry.rows[1::2]


def test_a_pager_of_arrow_buttons(serve, web):
    arrow = '<button><svg width="9" height="9"></svg></button>'
    body = f"""{BOX}{table([])}<div id="p"><span id="span"></span>{arrow * 4}</div><script>
        let all = [], start = 0; const buttons = p.querySelectorAll('button');
        const draw = () => {{ firms.tBodies[0].innerHTML = all.slice(start, start + 10).join('');
          span.textContent = `${{start + 1}}-${{Math.min(start + 10, all.length)}} of ${{all.length}}`;
          buttons.forEach((b, at) => (b.disabled = at < 2 ? !start : start + 10 >= all.length)); }};
        buttons[2].onclick = () => {{ start += 10; draw(); }};
        buttons[3].onclick = () => {{ start = 20; draw(); }};
        f.onsubmit = async (e) => {{ e.preventDefault(); all = await rows(f.elements.name.value); draw(); }};
        </script>"""
    registry = Registry(27)
    assert (
        own_fields(query(scripted(serve, registry, body).url, "name=works", web=web))
        == registry.rows
    )


def test_tabs_that_a_script_opens(serve, web):
    body = f"""{BOX}<div role="tablist" id="tabs"></div>{table([])}<script>
        let all = []; const towns = ['Alder', 'Birch', 'Cedar'];
        const draw = (open) => {{ const of = (town) => all.filter((row) => row.includes(town));
          tabs.innerHTML = towns.map((town) => `<button role="tab" aria-selected="${{town === open}}"
            onclick="draw('${{town}}')">${{town}} (${{of(town).length}})</button>`).join('');
          firms.tBodies[0].innerHTML = of(open).join(''); }};
        f.onsubmit = async (e) => {{ e.preventDefault(); all = await rows(f.elements.name.value); draw('Alder'); }};
        </script>"""
    registry = Registry(22)
    assert ids(query(scripted(serve, registry, body).url, "name=works", web=web)) == ids(
        registry.rows
    )


@pytest.mark.parametrize(
    "opens", ["location.href = url", "history.pushState(0, '', url); firms.remove()"]
)
def test_enter_does_not_open_the_top_hit_of_an_overlay(serve, web, opens):
    body = f"""<form role="search"><input type="search" id="box" placeholder="Search"></form>
        <p id="count"></p>{table([])}<script>
        box.oninput = async () => {{ const found = await rows(box.value);
          count.textContent = found.length + ' results'; firms.tBodies[0].innerHTML = found.join(''); }};
        box.onkeydown = (event) => {{ if (event.key !== 'Enter') return; event.preventDefault();
          const url = firms.querySelector('a').href; {opens}; }};</script>"""
    registry = Registry(14)
    server = scripted(serve, registry, body)
    assert own_fields(query(server.url, "mill", web=web)) == registry.rows[1::2]
    assert not any(asked.path.startswith("/firm/") for asked in server.log)


def test_a_value_that_a_script_changes_on_a_later_page(serve, web):
    registry = Registry(23)
    script = "<script>document.querySelectorAll('[data-town]').forEach((e) => (e.textContent = e.dataset.town))</script>"

    def answer(asked):
        html = registry(asked)
        if asked.get("page") == "2":
            html = html.replace("<td>Birch</td>", '<td data-town="Birch">[hidden]</td>')
        return html and html + script

    results = query(serve(answer).url, "name=works", web=web)
    assert own_fields(results) == registry.rows
    assert results.site.submit == "browser"


def test_a_failed_request_is_not_called_a_changed_layout(serve, web):
    script = (
        "<script>f.onsubmit = (e) => { e.preventDefault(); fetch('/rows?name=mill'); }</script>"
    )
    body = page(BOX + table(Registry(8).rows) + script)
    server = serve(lambda asked: body if asked.path == "/" else Answer("", 403))
    with pytest.raises(FetchError, match="HTTP 403"):
        query(server.url, "name=mill", wrapper=wrapper(), web=web).all()


@pytest.mark.parametrize(
    ("notice", "terms", "message"),
    [
        ("Founded 1 Jan 1991 to 31 Dec 1999", ["founded=1990-01-01..1999-12-31"], "another query"),
        ("Further records are withheld from guests.", ["name=works"], "withheld"),
    ],
)
def test_a_notice_that_the_answer_is_a_part(serve, web, notice, terms, message):
    body = page(f"<p>{notice}</p>" + table(Registry(11).rows[4:]))
    server = serve(lambda asked: page(FORM) if asked.path == "/" else body)
    with pytest.raises(IncompleteError, match=message):
        query(server.url, terms, wrapper=wrapper(), web=web).all()


def test_a_box_for_the_first_record_to_show(serve, web):
    class Offsets(Registry):
        def results(self, asked, number):
            start, found = int(asked.get("start") or 1), self.matching(asked)
            box = f"""<form action="/results"><input type="hidden" name="name" value="works">
                Start at record <input name="start" value="{start}"> <button>Go</button></form>"""
            return page(f"<p>{len(found)} results</p>{table(found[start - 1 :][:10])}{box}")

    registry = Offsets(27)
    assert own_fields(query(serve(registry).url, "name=works", web=web)) == registry.rows


def test_an_overlays_link_to_all_results_is_followed(serve, web):
    overlay = """<div role="search"><input type="search" id="box" placeholder="Search">
        <ul id="hits"></ul></div><script>box.oninput = () => (hits.innerHTML = [1, 2, 3].map(
          (n) => `<li><a href="/firm/00${n}">Works ${n}</a>`).join('')
          + `<li><a href="/results?name=${box.value}">See all 14 results</a>`);</script>"""
    registry = Registry(14, form=overlay)
    assert own_fields(query(serve(registry).url, "works", web=web)) == registry.rows


def pin(site, firm, *, on_every_page=False):
    """Put a firm at the head of each of a site's lists, under a badge."""
    plain, results = site._list, site._results
    pinned = site._row(firm, 0).replace("<h3>", "<strong>Firm of the month</strong><h3>")

    def pinned_list(rows, before):
        listed = plain(rows, before)
        return listed.replace(">", f">{pinned}", 1) if on_every_page or not before else listed

    def never_empty(*asked):
        return results(*asked).replace("<p>No results found.</p>", pinned_list([], 0))

    site._list, site._results = pinned_list, never_empty


@pytest.mark.parametrize("on_every_page", [False, True])
@pytest.mark.parametrize("states_total", [False, True])
@pytest.mark.parametrize("place", [None, 3, 12])
def test_a_pinned_row_is_given_once_and_only_if_it_answers(
    register, web, place, states_total, on_every_page
):
    site, saved = register(cards=True, states_total=states_total)
    wanted = site.matching(town="Birch")
    stranger = next(firm for firm in site.rows if firm not in wanted)
    pin(site, stranger if place is None else wanted[place], on_every_page=on_every_page)
    records = query(saved, "town=Birch", web=web, learns=False).all()
    assert ids(records) == ids(wanted)


def test_a_pinned_row_is_no_answer_to_a_query_that_has_none(register, web):
    site, saved = register(cards=True, states_total=False)
    site.rows = [firm for firm in site.rows if firm["town"] != "Birch"]
    pin(site, site.rows[0])
    assert query(saved, "town=Birch", web=web, learns=False).all() == []


def test_a_first_row_that_only_hides_the_word_is_kept(register, web):
    site, saved = register(cards=True, states_total=False)
    wanted, plain = site.matching("mill"), site._row
    site._row = lambda row, rank: plain(row | {"name": "Renamed"} if rank == 1 else row, rank)
    assert ids(query(saved, "name=mill", web=web, learns=False).all()) == ids(wanted)


def test_an_unmarked_row_that_heads_several_lists_may_answer_them_all(register, web):
    site, saved = register(cards=True, states_total=False)
    wanted, plain = site.matching(town="Birch"), site._list
    joint = next(firm for firm in site.rows if firm not in wanted) | {"town": "Several"}
    site._list = lambda rows, before: plain(rows if before else [joint, *rows], before)
    found = []
    with suppress(IncompleteError):
        found.extend(query(saved, "town=Birch", web=web, learns=False))
    assert ids(found) == ids([joint, *wanted])


def test_a_table_that_only_a_later_page_has_is_told(serve, web):
    def table(headings, numbers):
        rows = "".join(f"<tr><td>24-{n}<td>In re Lot {n}<td>Open" for n in numbers)
        return f"<table><tr><th>{'<th>'.join(headings.split())}{rows}</table>"

    def answer(asked):
        if "later" in asked.path:
            return page(table("Number Case State", range(8, 12)) + table("Order Of Step", [70, 71]))
        return page(table("Number Case State", range(8)) + "<a href=/later>Next</a>")

    site = Site(url=serve(answer).url, submit="none", paging="http")
    with pytest.raises(IncompleteError, match="2 rows that look like records"):
        query(site, web=web, learns=False).all()


def test_links_that_nothing_shows_to_be_results_may_be_a_menu(serve, web):
    topics = ("planning", "housing", "parking", "licensing", "recycling")
    links = "".join(f"<li><a href=/{topic}>All that we publish on {topic}</a>" for topic in topics)
    server = serve(lambda asked: page(f"<ul>{links}</ul><p>{'Welcome to the town. ' * 20}"))
    results = query(Site(url=server.url, submit="none", paging="http"), web=web, learns=False)
    with pytest.raises(IncompleteError, match="may be a menu"):
        results.all()
