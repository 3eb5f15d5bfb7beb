"""A row of a keyed table is gone only when no query that found it still does."""

import sqlite3
from contextlib import chdir, closing

import pytest

from deepwell import Site, combine, extract, query, write
from tests.support.registry import Registry, firms, page, table, wrapper
from tests.support.server import Server


@pytest.fixture(scope="module")
def saved(web):
    server = Server(Registry(12))
    results = query(server.url, "name=works", wrapper=wrapper(), web=web)
    results.all()
    yield server, results.site
    server.close()


@pytest.fixture
def registry(saved):
    saved[0].answer = Registry(12)
    return saved[0].answer


@pytest.fixture
def ask(saved, registry, web):
    def results(terms=None, site=saved[1], **options):
        return query(site, terms, web=web, **options)

    return results


@pytest.fixture
def gone_after(tmp_path):
    def store(records):
        write(records, tmp_path / "firms.db", key=["id"])
        return gone(tmp_path / "firms.db")

    return store


def gone(path):
    with closing(sqlite3.connect(path)) as database:
        rows = database.execute("select id from records where _gone_at is not null order by id")
        return [number for (number,) in rows]


def test_only_a_rows_own_query_marks_it(ask, registry, gone_after):
    assert gone_after(ask(["name=mill", "town=Alder"])) == []
    assert gone_after(ask("name=forge")) == []
    withdrawn = registry.rows.pop(5)
    assert gone_after(ask("name=forge")) == []
    assert gone_after(ask(["Town=Alder", "name=mill"])) == ["006"]
    registry.rows.append(withdrawn)
    assert gone_after(ask("town=Alder")) == []


def test_a_row_that_two_queries_found_is_gone_when_both_have_lost_it(ask, registry, gone_after):
    gone_after(ask("name=mill"))
    gone_after(ask("town=Alder"))
    registry.rows[5]["town"] = "Birch"
    assert gone_after(ask("town=Alder")) == []
    del registry.rows[5]
    assert gone_after(ask("name=mill")) == ["006"]


def test_each_query_of_a_batch_answers_for_its_own_rows(ask, registry, gone_after):
    gone_after(ask(queries=["name=mill works 2", "name=mill works 4", "name=forge"]))
    del registry.rows[1]
    assert gone_after(ask(queries=["name=forge"])) == []
    assert gone_after(ask(queries=["name=mill works 2", "name=forge"])) == ["002"]
    del registry.rows[0]
    assert gone_after(ask("name=forge")) == ["001", "002"]


def test_the_rows_of_an_option_that_is_no_longer_offered_are_gone(ask, registry, gone_after):
    gone_after(ask(each="town"))
    registry.form = registry.form.replace("<option>Alder</option>", "")
    assert gone_after(ask(each="town")) == ["003", "006", "009", "012"]


def test_a_part_of_the_results_marks_nothing(ask, gone_after):
    gone_after(ask("name=mill"))
    assert gone_after(ask("name=mill", limit=2)) == []
    begun = ask("name=mill")
    next(begun)
    assert gone_after(begun) == []


def test_records_without_their_query_mark_nothing(ask, gone_after):
    gone_after(ask("name=mill").all())
    assert gone_after(ask("name=forge").all()) == []


def test_another_combined_query_marks_nothing(saved, ask, registry, gone_after, tmp_path):
    files = [tmp_path / "north.json", tmp_path / "south.json"]
    for file in files:
        saved[1].save(file)
    gone_after(ask("name=mill", combine(files)))
    del registry.rows[1]
    assert gone_after(ask("name=forge", combine(files))) == []
    assert gone_after(ask("name=mill", combine(files))) == ["002", "002"]


def test_a_query_is_the_same_from_its_address_and_from_its_saved_site(serve, web, gone_after):
    rows = firms(7)
    server = serve(lambda _: f"<p>{len(rows)} results</p>{table(rows)}")
    first = query(server.url, wrapper=wrapper(), web=web)
    gone_after(first)
    rows.pop()
    assert gone_after(query(first.site, web=web)) == ["007"]


def test_an_address_that_all_queries_share_does_not_tell_a_rows_query(serve, web, gone_after):
    server = serve(lambda asked: page("<p>3 results</p>" + table(firms(3))))
    site = Site(url=f"{server.url}/list?do=search", submit="none", wrapper=wrapper())
    gone_after([{"id": "099", "_source": site.url, "_page": site.url}])
    assert gone_after(query(site, web=web)) == []


def test_extract_answers_for_the_pages_that_it_names(cli, tmp_path):
    def gone_after(name):
        done = cli("extract", name, "--wrapper", "w.json", "-o", "firms.db", "--key", "id")
        assert done.returncode == 0, done.stderr
        return gone(tmp_path / "firms.db")

    wrapper().save(tmp_path / "w.json")
    (tmp_path / "pages").mkdir()
    for name, start in (("pages/a.html", 0), ("pages/b.html", 2), ("c.html", 4)):
        (tmp_path / name).write_text(page(table(firms(6)[start : start + 2])))
    assert gone_after("pages") == gone_after("c.html") == []
    (tmp_path / "pages/b.html").unlink()
    assert gone_after("pages/") == ["003", "004"]


def test_the_same_relative_name_in_another_folder_is_another_query(gone_after, tmp_path):
    for folder, rows in (("january", firms(4)[:2]), ("february", firms(4)[2:])):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "list.html").write_text(page(table(rows)))
        with chdir(tmp_path / folder):
            assert gone_after(extract(["list.html"], wrapper())) == []
