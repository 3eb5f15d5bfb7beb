"""A saved site notices that its pages changed, and is repaired or says that it cannot be."""

import json
import re

import pytest

from deepwell import Example, IncompleteError, Page, SiteError, check, learn, query, repair
from tests.support.registry import Registry, own_fields, page, wrapper
from tests.support.server import Asked


def as_cards(html):
    html = re.sub(r"<thead>.*</thead>|</?tbody>", "", html).replace("table", "section")
    card = r'<div class="firm"><h3>\2</h3><p><i class="no">\1</i> <i class="at">\3</i> <time>\4</time></p></div>'
    return re.sub("<tr>" + "<td>(.*?)</td>" * 4 + "</tr>", card, html)


def swapped_values(html):
    return re.sub("(<tr>" + "<td>.*?</td>" * 2 + ")(<td>.*?</td>)(<td>.*?</td>)", r"\1\3\2", html)


def without_town(html):
    return re.sub(r"<t[dh]>(Town|Alder|Birch|Cedar)</t[dh]>", "", html)


def renamed_form(html):
    return html.replace('Name <input name="name"', 'Firm name <input name="firm"')


@pytest.fixture
def saved(serve, web):
    registry = Registry()
    server = serve(registry)
    results = query(server.url, "name=mill", wrapper=wrapper(), web=web)
    results.all()

    def change(edit):
        def answer(asked):
            asked.target = asked.target.replace("firm=", "name=")
            return (html := registry(asked)) and edit(html)

        server.answer = answer

    return results.site, registry, change


def test_new_data_is_no_change(saved, web):
    site, registry, _ = saved
    registry.rows[1]["town"] = "Alder"
    del registry.rows[3:9]
    assert check(site, web=web).status == "ok"
    assert len(query(site, "town=cedar", web=web).all()) == 13


@pytest.mark.parametrize(
    ("edit", "sign"),
    [
        (swapped_values, "'town' held text values, and now date"),
        (without_town, "'town'"),
        (as_cards, "no longer fits"),
        (renamed_form, "no longer has 'name'"),
        (lambda html: re.sub(r"(?s)<p><label>Town.*?</p>", "", html), "'town' is gone"),
        (lambda html: html.replace("<option>Birch", "<option selected>Birch"), "default of 'town'"),
    ],
)
def test_check_says_what_changed(saved, web, edit, sign):
    site, _, change = saved
    change(edit)
    report = check(site, web=web)
    assert report.status == "changed"
    assert sign in " ".join(report.changes)


def test_an_ordinary_query_does_not_pass_shifted_columns(saved, web):
    site, registry, change = saved
    change(swapped_values)
    with pytest.raises(IncompleteError, match=r"(?s)left empty: town, founded.*repair") as caught:
        query(site, "name=forge", web=web).all()
    blanked = [firm | {"town": None, "founded": None} for firm in registry.rows[::2]]
    assert own_fields(caught.value.records) == blanked


def test_a_redesign_is_repaired_under_the_old_keys(saved, web):
    site, registry, change = saved
    change(lambda html: renamed_form(as_cards(html)))
    repaired = repair(site, web=web)
    assert (repaired.lost_fields, repaired.lost_conditions) == ([], [])
    assert any("Firm name (firm)" in line for line in repaired.differences)
    assert own_fields(query(repaired.site, "name=forge", web=web)) == registry.rows[::2]
    assert check(repaired.site, web=web).status == "ok"


def with_ages(html, ages):
    """Adds two columns of values that move on by themselves."""
    html = html.replace("</tr></thead>", "<th>Added</th><th>Seen</th></tr></thead>")
    cells = "<td>{}</td><td>{}</td></tr>"
    return re.sub(
        r"(<tr><td>(\d+).*?)</tr>", lambda row: row[1] + cells.format(*ages(int(row[2]))), html
    )


def minutes(count):
    return f"{count} minute{'s' * (count > 1)} ago" if count else "just now"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lambda n: ("9 days ago", minutes(1)), lambda n: ("9 days ago", minutes(1 + (n < 12)))),
        (lambda n: ("9 days ago", minutes(n // 9)), lambda n: ("9 days ago", minutes(n // 9 + 1))),
        (lambda n: (minutes(3), minutes(2)), lambda n: (minutes(4), minutes(3))),
        (lambda n: ("vor 2 Tagen", "gestern"), lambda n: ("3.1.2020", "vor 2 Tagen")),
        (lambda n: ("old", f"round {n // 9}"), lambda n: ("old", f"round {(n // 9 + 1) % 3}")),
    ],
    ids=["some moved", "all moved", "one into the other", "into a date", "not in words of time"],
)
def test_values_that_move_on_are_no_change_and_are_repaired(serve, web, before, after):
    registry = Registry()
    server = serve(lambda asked: with_ages(registry(asked) or "", before))
    results = query(server.url, "name=mill", web=web)
    results.all()
    server.answer = lambda asked: with_ages(registry(asked) or "", after)
    assert check(results.site, web=web).changes == []

    def redesigned(asked):
        html = with_ages(registry(asked) or "", after).replace("Name</th>", "Firm</th>")
        return re.sub(r"(<tr>)(<t[dh]>.*?</t[dh]>)(.*?)(</tr>)", r"\1\3\2\4", html)

    server.answer = redesigned
    repaired = repair(results.site, web=web)
    assert repaired.lost_fields == []
    records = query(repaired.site, web=web).all()
    assert [(r["added"], r["seen"]) for r in records] == [after(n) for n in range(2, 48, 2)]


def test_detail_pages_are_repaired_too(saved, web):
    site, registry, change = saved
    pages = [Page(registry(Asked("GET", f"/firm/00{n}", {}, b""))) for n in (1, 2)]
    detail = learn([Example(p, [{"owner": f"Owner of 00{n}"}]) for n, p in enumerate(pages, 1)])
    results = query(site.but(profile=None), detail=detail, web=web)
    owners = [record["owner"] for record in results]
    change(
        lambda html: re.sub(r"<dl><dt>Owner<dd>(.*?)<dt>.*</dl>", r'<p class="who">\1</p>', html)
    )
    assert check(results.site, web=web).status == "changed"
    repaired = repair(results.site, web=web).site
    assert [record["owner"] for record in query(repaired, web=web)] == owners


def test_no_records_are_made_of_a_page_that_has_none(saved, web):
    site, _, change = saved
    notice = page(
        "<ul>" + "".join(f'<li><a href="/n/{n}">Notice {n}</a> Alder</li>' for n in range(9))
    )
    change(lambda html: notice if "<table" in html else html)
    with pytest.raises(SiteError, match=r"cannot be repaired.*studio"):
        repair(site, web=web)


def test_the_commands_suit_cron(saved, cli, tmp_path):
    site, _, change = saved
    site.save(tmp_path / "site.json")
    before = (tmp_path / "site.json").read_text()
    done = cli("check", "site.json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "ok")
    change(without_town)
    assert cli("check", "site.json").returncode == 3
    done = cli("repair", "site.json", "-o", "site.json")
    assert done.returncode == 3 and "No longer found: town" in done.stderr
    assert (tmp_path / "site.json").read_text() == before
    assert '"town"' not in json.dumps(
        json.loads((tmp_path / "site.partial.json").read_text())["wrapper"]["fields"]
    )
