"""`typed` in queries, `extract`, combined files and the servers."""

from datetime import date

import jsonschema
import pytest

from deepwell import IncompleteError, Page, Site, combine, extract, query, read_records, write
from deepwell.server.service import load_endpoints
from deepwell.sites.site import SiteFacts
from deepwell.wrappers.values.typed_fields import with_types
from tests.support.registry import Registry, page, table, wrapper
from tests.support.server import Answer

DAYS = [date(2024, 1 + n % 12, 1 + n // 2) for n in range(25)]
"""Only the last shows which number is the day."""
ISO_DAYS = [day.isoformat() for day in DAYS]


class Dated(Registry):
    broken_page = None

    def __init__(self, template="%d/%m/%Y", currency="£"):
        super().__init__(len(DAYS))
        for firm, day in zip(self.rows, DAYS, strict=True):
            firm.update(founded=day.strftime(template), town=f"{currency}{day.day}.50")

    def results(self, asked, number):
        if number == self.broken_page:
            return Answer("Gone", status=404)
        return super().results(asked, number)


@pytest.fixture
def saved(serve, tmp_path):
    def save(registry, name="firms", **settings):
        url, path = f"{serve(registry).url}/results", tmp_path / f"{name}.json"
        Site(url=url, submit="none", paging="http", wrapper=wrapper(), **settings).save(path)
        return path

    return save


def founded(records):
    return [record["founded"] for record in records]


def test_the_last_page_settles_the_first(saved, cli, tmp_path):
    done = cli("query", saved(Dated()), "--typed", "-o", "a.jsonl", "-o", "a.parquet")
    assert done.returncode == 0, done.stderr
    records = read_records(tmp_path / "a.jsonl")
    assert founded(records) == ISO_DAYS
    assert [records[0][key] for key in ("id", "town", "_units")] == ["001", 1.5, {"town": "£"}]
    assert founded(read_records(tmp_path / "a.parquet")) == ISO_DAYS


def test_a_limit_leaves_text_unless_the_sites_format_is_known(saved):
    assert founded(query(saved(Dated()), typed=True, limit=2)) == ["01/01/2024", "01/02/2024"]
    site = saved(Dated(), facts=SiteFacts(date_formats={"since": "{d}/{m}/{Y}"}))
    assert founded(query(site, typed=True, limit=2)) == ISO_DAYS[:2]


def test_a_resumed_run_is_settled_as_a_whole(saved, tmp_path):
    registry = Dated()
    site, registry.broken_page = saved(registry), 3
    options = {"typed": True, "journal": tmp_path / "a.resume", "learns": False}
    with pytest.raises(IncompleteError) as caught:
        query(site, **options).all()
    assert [caught.value.records[1][key] for key in ("town", "founded")] == [1.5, "01/02/2024"]
    registry.broken_page = None
    assert founded(query(site, resume=True, **options)) == ISO_DAYS


def test_each_combined_site_has_its_own_order_and_currency(saved):
    both = combine([saved(Dated(), "a"), saved(Dated("%m/%d/%Y", "$"), "b")])
    results = query(both, typed=True)
    records = results.all()
    assert founded(records) == ISO_DAYS * 2
    assert [records[n]["_units"] for n in (0, -1)] == [{"town": "£"}, {"town": "$"}]
    assert set(results.date_columns) == {"founded"}


def test_keys_and_fields_with_a_type_are_left_alone(saved):
    first = next(query(saved(Dated()), typed=True, key=["id", "founded"], learns=False))
    assert (first["founded"], first["town"]) == ("01/01/2024", 1.5)
    pages = [Page(page(table(Dated().rows)))]
    records = extract(pages, with_types(wrapper(), {"town": "integer"}, pages), typed=True)
    first = next(records)
    assert (first["founded"], first["town"]) == ("2024-01-01", "£1.50")


def test_extract_gives_its_dates_to_the_writer(tmp_path):
    import pyarrow.parquet as pq

    write(extract(Page(page(table(Dated().rows))), typed=True), tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet")["founded"].to_pylist() == DAYS


@pytest.mark.parametrize("broken_page", [None, 3])
def test_all_replies_to_a_query_have_the_same_types(saved, web, broken_page):
    registry = Dated()
    registry.broken_page = broken_page
    (endpoint,) = load_endpoints([saved(registry)], web, typed=True)
    replies = [endpoint.answer([], 7, None)]
    while replies[-1].next:
        replies.append(endpoint.answer([], 7, replies[-1].next))
    records = [record for reply in replies for record in reply.records]
    assert founded(records) == (founded(registry.rows[:20]) if broken_page else ISO_DAYS)
    assert replies[-1].complete == (not broken_page)
    jsonschema.validate(records[0], endpoint.record_schema)
