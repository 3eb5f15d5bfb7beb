"""Every kind of paging, on a real server and in real Chromium."""

import json
import re
from itertools import count

import pytest

from deepwell import Example, IncompleteError, Page, check, learn
from tests.support.asking import query
from tests.support.registry import (
    FIELDS,
    FORM,
    Registry,
    link,
    own_fields,
    page,
    row,
    table,
    wrapper,
)
from tests.support.server import Answer

WRAPPER = wrapper()


def numbers(asked, number, last):
    near = range(max(1, number - 2), min(last, number + 2) + 1)
    return (
        f"<div>{' '.join(f'<b>{n}</b>' if n == number else link(asked, n, n) for n in near)}</div>"
    )


def worded(label):
    return lambda asked, number, last: link(asked, number + 1, label) if number < last else ""


def carried(asked):
    return f'<input type="hidden" name="name" value="{asked.get("name")}">'


def buttons(asked, number, last):
    off = "disabled" if number == last else ""
    return f"""<form method="post" action="/results">{carried(asked)}
        <button name="wipe" value="1">Delete these</button>
        <button name="page" value="{number + 1}" {off}>Next</button></form>"""


def postback(asked, number, last):
    cells = (
        f"<td><span>{n}</span></td>"
        if n == number
        else f"""<td><a href="javascript:__doPostBack('grid','Page${n}')">{n}</a></td>"""
        for n in range(1, last + 1)
    )
    return f"""<form method="post" action="/results" id="f">{carried(asked)}
        <input type="hidden" name="__EVENTTARGET"><input type="hidden" name="__EVENTARGUMENT">
        <table><tr>{"".join(cells)}</tr></table></form>
        <script>function __doPostBack(t, a) {{
          f.__EVENTTARGET.value = t; f.__EVENTARGUMENT.value = a; f.submit(); }}</script>"""


def scripted(asked, number, last):
    go = f"location.href='/results?name={asked.get('name')}&page={number + 1}'"
    return f'<button onclick="{go}" aria-label="Next page">›</button>' if number < last else ""


def menu(button, script):
    def pager(asked, number, last):
        options = "".join(f"<option {'selected' * (n == number)}>{n}" for n in range(1, last + 1))
        return f'<form action="/results">{carried(asked)}Page <select name="page" {script}>{options}</select>{button}</form>'

    return pager


def clamped(asked, number, last):
    return link(asked, min(number + 1, last), "Next")


def endless(asked, number, last):
    return link(asked, number + 1, "Next")


class Posted(Registry):
    def __call__(self, asked):
        if argument := asked.get("__EVENTARGUMENT"):
            return self.results(asked, int(argument.removeprefix("Page$")))
        return super().__call__(asked)


@pytest.mark.parametrize(
    "pager",
    [
        numbers,
        worded("Nächste Seite"),
        worded("次へ"),
        worded("Ifuatayo"),
        buttons,
        postback,
        scripted,
        menu("<button>Go</button>", ""),
        menu("", 'onchange="form.submit()"'),
        clamped,
        endless,
    ],
)
def test_every_page_is_read_once(serve, web, pager):
    registry = Posted(pager=pager, states_total=False)
    server = serve(registry)
    results = query(server.url, "name=mill", wrapper=WRAPPER, web=web)
    assert own_fields(results) == registry.rows[1::2]
    turned = [a.get("page") or a.get("__EVENTARGUMENT")[-1:] for a in server.asked("/results")]
    assert turned.count("2") == 1 or pager is endless
    assert not any(asked.get("wipe") or asked.path == "/logout" for asked in server.log)
    again = query(results.site, "name=forge", web=web)
    assert own_fields(again) == registry.rows[::2]


APPEND = "document.querySelector('tbody').insertAdjacentHTML('beforeend', rows.join(''))"
FETCH = "const rows = await (await fetch('/rows?page=' + ++number)).json();"
DRAWN = {
    "load more": f"""{table([])}<button id="more">Load more</button><script>let number = 0;
        more.onclick = async () => {{ {FETCH} {APPEND}; more.hidden = rows.length < 10; }};
        more.click();</script>""",
    "load more, while old rows change": f"""{table([])}<button id="more">Load more</button><script>let number = 0;
        more.onclick = async () => {{ {FETCH} firms.querySelector('td:last-child')?.append('.');
          {APPEND}; more.hidden = rows.length < 10; }}; more.click();</script>""",
    "infinite": f"""<style>tr {{ height: 150px }}</style>{table([])}<p id="end">.</p><script>
        let number = 0; new IntersectionObserver(async ([entry]) => {{
          if (entry.isIntersecting) {{ {FETCH} {APPEND}; }} }}).observe(end);</script>""",
    "virtual": f"""<style>tr {{ height: 40px }} table {{ position: absolute; border-spacing: 0 }}</style>
        <div id="pane" style="height: 300px; overflow: auto; position: relative">
        <div id="tall">{table([])}</div></div><script>
        fetch('/rows').then((reply) => reply.json()).then((all) => {{
          tall.style.height = all.length * 40 + 40 + 'px';
          (pane.onscroll = () => {{
            const first = Math.floor(pane.scrollTop / 40);
            firms.style.top = first * 40 + 'px';
            firms.tBodies[0].innerHTML = all.slice(first, first + 9).join('');
          }})(); }});</script>""",
    "virtual, in pages": f"""<style>tr {{ height: 40px }} table {{ position: absolute; border-spacing: 0 }}</style>
        <div id="pane" style="height: 200px; overflow: auto; position: relative">
        <div id="tall">{table([])}</div></div><p id="span"></p><button id="next">Next</button><script>
        fetch('/rows').then((reply) => reply.json()).then((all) => {{
          let start = -15, rows;
          pane.onscroll = () => {{
            const first = Math.floor(pane.scrollTop / 40);
            firms.style.top = first * 40 + 'px';
            firms.tBodies[0].innerHTML = rows.slice(first, first + 7).join('');
          }};
          (next.onclick = () => {{
            rows = all.slice(start += 15, start + 15);
            tall.style.height = rows.length * 40 + 40 + 'px';
            span.textContent = `${{start + 1}} to ${{start + rows.length}} of ${{all.length}}`;
            next.disabled = start + 15 >= all.length;
            pane.onscroll();
          }})(); }});</script>""",
    "replaced in place": f"""{table([])}<ul class="pagination"><li class="next">›</li></ul><script>
        let number = 0; const next = document.querySelector('.next');
        next.addEventListener('click', async () => {{ {FETCH} firms.tBodies[0].innerHTML = rows.join('');
          next.classList.toggle('disabled', rows.length < 10); }}); next.click();</script>""",
    "late": f"""{table([])}<script>setTimeout(async () => {{
        const rows = await (await fetch('/rows')).json(); {APPEND}; }}, 1500);</script>""",
    "frame": '<iframe src="/inner" width="900" height="500"></iframe>',
    "shadow root": f"""<div id="host"></div><script>fetch('/rows').then((reply) => reply.json())
        .then((rows) => {{ const root = host.attachShadow({{mode: 'open'}});
          root.innerHTML = `{table([])}`; root.querySelector('tbody').innerHTML = rows.join(''); }});
        </script>""",
}


@pytest.mark.parametrize("kind", DRAWN)
@pytest.mark.parametrize("taught", [True, False])
def test_results_that_scripts_draw(serve, web, kind, taught):
    registry = Registry(34)

    def answer(asked):
        number = int(asked.get("page", "0"))
        if asked.path == "/results" and not registry.matching(asked):
            return registry(asked)
        rows = registry.rows[(number - 1) * 10 : number * 10] if number else registry.rows
        if asked.path == "/rows":
            return Answer(
                json.dumps([*map(row, rows)]), headers={"Content-Type": "application/json"}
            )
        if asked.path == "/inner":
            more = f'<a href="/inner?page={(number or 1) + 1}">Next</a>' * (number < 4)
            return table(rows[:10]) + more
        return page(DRAWN[kind]) if asked.path == "/results" else registry(asked)

    server = serve(answer)
    if taught:
        results = query(f"{server.url}/results", use_form=False, wrapper=WRAPPER, web=web)
    else:
        results = query(server.url, "name=works", web=web)
    assert own_fields(results) == registry.rows
    assert len(server.asked("/results")) <= 6


@pytest.mark.parametrize("kind", ["load more", "infinite"])
def test_a_long_growing_list_is_not_read_after_every_load(serve, web, kind, monkeypatch, caplog):
    monkeypatch.setattr("deepwell.sites.routes.browser_route._GROWTH_PER_READING", 1)
    registry = Registry(134)

    def answer(asked):
        rows = registry.rows[(int(asked.get("page", "0")) - 1) * 10 :][:10]
        return json.dumps([*map(row, rows)]) if asked.path == "/rows" else page(DRAWN[kind])

    with caplog.at_level("INFO"):
        results = query(serve(answer).url, use_form=False, wrapper=WRAPPER, web=web)
        assert own_fields(results) == registry.rows
    assert 3 < caplog.text.count("After page") < 10


def test_a_list_filtered_in_the_page_gives_only_the_rows_shown(serve, web):
    registry = Registry(12)
    script = """<script>document.forms[0].onsubmit = (event) => { event.preventDefault();
        for (const row of firms.tBodies[0].rows)
          row.hidden = !row.textContent.includes(event.target.elements.name.value); };</script>"""
    server = serve(lambda _: page(f"<form>{FIELDS}</form>{table(registry.rows)}{script}"))
    assert (
        own_fields(query(server.url, "name=Mill", wrapper=WRAPPER, web=web)) == registry.rows[1::2]
    )


def test_a_filter_that_leaves_what_no_guess_reads_is_not_an_empty_answer(serve, web):
    script = """<script>document.forms[0].onsubmit = (event) => { event.preventDefault();
        found.innerHTML = '<div>Mill Works 2</div>'; };</script>"""
    names = "".join(f"<div>{firm['name']}</div>" for firm in Registry(6).rows)
    server = serve(lambda _: page(f"<form>{FIELDS}</form><div id=found>{names}</div>{script}"))
    with pytest.raises(IncompleteError, match="No list of results"):
        query(server.url, "name=Mill", web=web).all()


def listing(serve, web, pages, total=""):
    def answer(asked):
        number = int(asked.get("page", "1"))
        more = link(asked, number + 1, "Next") if number < len(pages) else ""
        return page(total + pages[number - 1] + more)

    return query(f"{serve(answer).url}/results", use_form=False, wrapper=WRAPPER, web=web)


def test_a_record_pushed_over_a_page_edge_comes_once(serve, web):
    rows = Registry(7).rows
    found = listing(serve, web, [table(rows[:4]), table(rows[3:])], "7 results")
    assert own_fields(found) == rows


def test_a_record_pinned_to_every_page_comes_once(serve, web):
    rows = Registry(7).rows
    assert own_fields(listing(serve, web, [table(rows[:4]), table([rows[0], *rows[4:]])])) == rows


@pytest.mark.parametrize("pager", [numbers, worded("Next")])
def test_a_pager_in_a_row_of_the_table_is_no_record(serve, web, pager):
    registry = Registry(23)
    shown = Page(page(re.sub("<thead>.*</thead>", "", table(registry.rows[:4]))))
    taught = learn([Example(shown, [{"id": "001"}, {"id": "002"}])])

    def answer(asked):
        number = int(asked.get("page", "1"))
        rows = "".join(map(row, registry.rows[10 * number - 10 : 10 * number]))
        return page(f'<table id="firms">{rows}<tr><td colspan=4>{pager(asked, number, 3)}</table>')

    for given in taught, None:
        found = query(f"{serve(answer).url}/results", use_form=False, wrapper=given, web=web).all()
        assert [next(iter(record.values())) for record in found] == [r["id"] for r in registry.rows]


@pytest.mark.parametrize("count", [10, 23])
def test_a_list_that_shows_its_start_and_offers_all(serve, web, count):
    rows = Registry(count).rows

    def answer(asked):
        offer = '<a href="/results?q=w&all=1">View all</a>'
        return page(table(rows) if asked.get("all") else table(rows[:10]) + offer)

    assert own_fields(query(f"{serve(answer).url}/results?q=w", use_form=False, web=web)) == rows


def test_a_pager_among_bare_links_is_no_record(serve, web):
    names = [firm["name"] for firm in Registry(23).rows]

    def answer(asked):
        number = int(asked.get("page", "1"))
        links = (
            f'<a href="/firm/{name}">{name}</a><br>' for name in names[10 * number - 10 :][:10]
        )
        return page("<p>23 results</p>" + "".join(links) + worded("Next")(asked, number, 3))

    server = serve(lambda asked: answer(asked) if asked.path == "/results" else page(FORM))
    assert [record["title"] for record in query(server.url, "name=works", web=web)] == names


LINED = {
    "pre": lambda rows: "<pre>{}</pre>".format(
        "\n".join("{id}  {name:16}  {town:6}  {founded}".format(**firm) for firm in rows)
    ),
    "br": lambda rows: "".join(
        "{id}<br>{name}<br>{town}<br>{founded}<br><br>".format(**r) for r in rows
    ),
}


@pytest.mark.parametrize("layout", LINED)
@pytest.mark.parametrize("script", ["", "<script></script>"])
def test_records_that_are_lines_of_text(serve, web, layout, script):
    registry, draw = Registry(30), LINED[layout]
    taught = learn([Example(Page(page(draw(registry.rows[:6]))), registry.rows[:2])])

    def results(asked, number):
        found = registry.matching(asked)
        pager = worded("Next")(asked, number, -(-len(found) // 10))
        return page(f"{draw(found[10 * number - 10 :][:10])}<p>{pager}</p>{script}")

    registry.results = results
    found = query(serve(registry).url, "name=works", wrapper=taught, split=["town"], web=web)
    assert own_fields(found) == registry.rows
    assert check(found.site, web=web).changes == []
    one_full_page = query(found.site.url, "town=alder", wrapper=taught, web=web)
    assert own_fields(one_full_page) == registry.rows[2::3]


def with_links(html, parameters):
    return re.sub(r'(href="/firm/\d+)', lambda match: f"{match[1]}?{parameters}", html)


def test_links_that_carry_their_page_hide_no_repeat(serve, web):
    rows = Registry(7).rows
    pages = [table(rows[:4]), with_links(table(rows[3:]), "back=%2Fresults%3Fpage%3D2&page=2")]
    assert own_fields(listing(serve, web, pages, "7 results")) == rows


def test_records_that_differ_only_in_their_links_are_kept(serve, web):
    def shown(session):
        return table(Registry(1).rows).replace('href="/firm/001', f'href="/firm?session={session}')

    assert len(listing(serve, web, [shown(2019), shown(2020)]).all()) == 2


def test_a_more_link_that_lengthens_the_list_for_ever_ends(serve, web):
    rows = Registry(27).rows

    def answer(asked):
        size = int(asked.get("size", "10"))
        shown = with_links(table(rows[:size]), f"size={size}")
        return page(f'{shown}<a href="/results?size={2 * size}">more</a>')

    assert own_fields(query(f"{serve(answer).url}/results", use_form=False, web=web)) == rows


def test_a_last_page_that_comes_again_with_new_links_ends(serve, web):
    registry, visits = Registry(23), count()

    def answer(asked):
        number = int(asked.get("page", "1"))
        shown = table(registry.rows[10 * (min(number, 3) - 1) :][:10])
        return page(with_links(shown, f"visit={next(visits)}") + link(asked, number + 1, "Next"))

    found = query(f"{serve(answer).url}/results", use_form=False, web=web)
    assert own_fields(found) == registry.rows


def test_equal_records_are_kept_across_an_edge(serve, web):
    def plain(*towns):
        return (
            f"<table><tr><th>Town<th>Kind{''.join(f'<tr><td>{t}<td>mill' for t in towns)}</table>"
        )

    def answer(asked):
        second = plain("Birch", "Cedar")
        first = plain("Elm", "Alder", "Birch") + link(asked, 2, "Next")
        return page("<p>5 results</p>" + (second if asked.get("page") else first))

    records = query(f"{serve(answer).url}/results", use_form=False, web=web)
    assert [record["town"] for record in records] == ["Elm", "Alder", "Birch", "Birch", "Cedar"]


def test_a_key_that_repeats_drops_no_record(serve, web):
    rows = Registry(6).rows
    server = serve(
        lambda asked: page(
            table(rows[3:]) if asked.get("page") else table(rows[:3]) + link(asked, 2, "Next")
        )
    )
    assert own_fields(query(f"{server.url}/results", use_form=False, key=["town"], web=web)) == rows


def test_a_shifting_order_is_not_passed_off_as_whole(serve, web):
    rows = Registry(8).rows
    results = listing(
        serve, web, [table(rows[:4]), table([rows[4], rows[1], *rows[6:]])], "8 results"
    )
    with pytest.raises(IncompleteError, match="order shifts") as caught:
        results.all()
    assert len(caught.value.records) == 7


@pytest.mark.parametrize("states_total", [True, False])
def test_a_loop_ends(serve, web, states_total):
    def around(asked, number, last):
        return link(asked, number % last + 1, "Next")

    registry = Registry(23, pager=around, states_total=states_total)
    results = query(f"{serve(registry).url}/results", use_form=False, wrapper=WRAPPER, web=web)
    if states_total:
        assert len(results.all()) == 23
    else:
        with pytest.raises(IncompleteError, match="leads back to an earlier page"):
            results.all()
        assert results.count == 23
