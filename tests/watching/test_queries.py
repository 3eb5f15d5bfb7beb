"""Watches of moving windows, edited queries, batches and combined files."""

from datetime import date, timedelta

import pytest

from deepwell import Site, combine
from tests.support.limited_site import LimitedSite, register
from tests.support.registry import page
from tests.support.watching import news


def one_a_day(count):
    days = (date.today() - timedelta(age) for age in range(count))
    return [firm | {"founded": str(day)} for firm, day in zip(register(count), days, strict=True)]


@pytest.fixture
def register_with(limited, tmp_path):
    """Saves a register with a query. Gives its server."""

    def save(source, *terms, name="court.json"):
        served = limited(source)
        served.site.but(query=terms).save(tmp_path / name)
        return served.server

    return save


def without_field(path, name):
    site = Site.load(path)
    fields = tuple(field for field in site.wrapper.fields if field.name != name)
    wrapper = site.wrapper.model_copy(update={"fields": fields})
    site.but(wrapper=wrapper, unread_markup=None).save(path)


@pytest.mark.parametrize("kind", ["dated", "undated", "split"])
def test_a_record_that_leaves_the_window_is_not_removed(
    kind, register_with, run, days_pass, tmp_path
):
    source = LimitedSite(one_a_day(60), cap=25 if kind == "split" else None)
    server = register_with(source, "founded=-42d..")
    if kind == "undated":
        without_field(tmp_path / "court.json", "founded")
    assert len(run().changes) == 43
    days_pass(5)
    del source.rows[10]
    server.log.clear()
    found = run()
    assert news(found, "id") == [("removed", "F000010", None)]
    assert (found.sites[0].left, found.sites[0].status) == (5, "complete")
    starts = {asked.get("since") for asked in server.log}
    assert (str(date.today() - timedelta(42)) in starts) == (kind == "undated")


def test_a_window_that_the_site_moves(register_with, run):
    source = LimitedSite([firm | {"name": "Last 9 days"} for firm in one_a_day(9)], cap=None)
    register_with(source, "name=Last 9 days")
    run()
    del source.rows[7:], source.rows[3]
    assert news(run(), "id") == [("removed", "F000003", None)]


def test_an_edited_query_removes_only_what_the_site_has_dropped(register_with, run):
    source = LimitedSite(register(37), cap=None)
    alder, birch = ([f for f in source.rows if f["town"] == town] for town in ("Alder", "Birch"))
    register_with(source, "town=Alder")
    run()
    source.rows.remove(alder[0])
    register_with(source, "town=Birch")
    added = [("added", firm["id"], None) for firm in birch]
    assert news(run(), "id") == [*added, ("removed", alder[0]["id"], None)]


def test_each_query_of_a_batch_has_its_own_records(register_with, run):
    source = LimitedSite(register(37), cap=None)
    register_with(source)
    assert len(run(each="town").changes) == 37
    gone = source.rows.pop()
    rows = [{"town": gone["town"]}, {"town": "Nowhere"}]
    found = run(queries=rows)
    assert news(found, "_query") == [("removed", f"town={gone['town']}", None)]
    assert found.sites[0].problems[0].startswith("town=Nowhere: ")


def test_a_site_of_a_combination_fails_by_itself(limited, serve, run, tmp_path):
    site = limited(LimitedSite(cap=None)).site
    sources = {name: LimitedSite(register(37), cap=None) for name in ("north", "south")}
    servers = {name: serve(source) for name, source in sources.items()}
    for name, server in servers.items():
        site.but(url=server.url).save(tmp_path / f"{name}.json")
    combine([tmp_path / "north.json", tmp_path / "south.json"]).save(tmp_path / "all.json")
    assert {change["town"] for change in run("all.json", conditions="town=Birch").changes} == {
        "Birch"
    }
    sources["north"].rows.remove(next(f for f in sources["north"].rows if f["town"] == "Birch"))
    servers["south"].answer = lambda asked: None
    found = run("all.json", conditions="town=Birch")
    assert news(found, "_site") == [("removed", "north", None)]
    assert [site.status for site in found.sites] == ["complete", "failed"]


class ShowsLoneHits(LimitedSite):
    def results(self, asked):
        found = self.matching(asked)
        if len(found) != 1:
            return super().results(asked)
        facts = "".join(f"<dt>{name.title()}<dd>{value}" for name, value in found[0].items())
        return page(f"<h2>{found[0]['name']}</h2><dl>{facts}</dl>")


def test_a_lone_hit_is_the_same_record_as_its_row(register_with, run):
    source = ShowsLoneHits(register(9), cap=None)
    first, second = (firm | {"name": f"Quarry {firm['id']}"} for firm in register(11)[9:])
    register_with(source, "name=Quarry")
    assert run().sites[0].status == "complete"
    source.rows.append(first)
    assert news(run(), "id") == [("added", first["id"], None)]
    source.rows.append(second)
    assert news(run(), "id") == [("added", second["id"], None)]
    source.rows.remove(first)
    assert news(run(), "id") == [("removed", first["id"], None)]


def test_records_that_answer_another_query_are_not_stored(register_with, run):
    source = LimitedSite(register(37), cap=None)
    register_with(source, "town=Alder")
    run()
    source.matching = lambda asked: source.rows
    found = run()
    assert (found.changes, found.sites[0].status) == ([], "failed")
