"""Whatever a user types or edits gives a result or a message, never a traceback.

Refusing every input would satisfy that, so each test also has valid inputs that must be accepted,
and a least share of its random inputs that must reach the last assertion.
"""

import copy
import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import deepwell
from deepwell import DeepwellError, Page, Site, Wrapper
from deepwell.fetching.cookies import StorageState
from deepwell.pages.visible import VisiblePage
from deepwell.server.schemas import parameters_of, record_schema, reply_schema
from deepwell.sites.engine.batch import read_queries
from deepwell.sites.engine.journal import Journal
from deepwell.sites.routes.paging.next_step import next_step
from deepwell.sites.routes.reading.totals import read_stated
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import bind, condition_of
from deepwell.sites.terms.control_values import control_values
from deepwell.sites.terms.syntax import parse_query
from tests.sites.test_conditions import FORM
from tests.support.registry import Registry, firms, own_fields, page, table, wrapper
from tests.support.server import Server

ODD = st.sampled_from(
    ["", " ", "'\"", "td[", "../*", "²", "٣", "9" * 5000, "\0", "\ud800", "http://[", "-1"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 10**20) | st.floats() | st.text(max_size=5) | ODD,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


def pieces(*words, most=6):
    return st.lists(st.sampled_from(words) | ODD, max_size=most).map("".join)


def fuzz(check, strategy, *, least_share):
    """Run `check` on random inputs. It may raise `DeepwellError`, but not for too many of them."""
    tried, accepted = [], []

    @settings(max_examples=300, suppress_health_check=list(HealthCheck))
    @given(strategy)
    def attempt(value):
        tried.append(value)
        with suppress(DeepwellError):
            check(value)
            accepted.append(value)

    attempt()
    assert len(accepted) >= least_share * len(tried)


def places(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    return [place for key in keys for place in [(data, key), *places(data[key])]]


@st.composite
def edited(draw, original):
    """Return the data with one part replaced, removed or swapped for another of its parts."""
    data = copy.deepcopy(original)
    everywhere = places(data)
    holder, key = everywhere[draw(st.integers(0, len(everywhere) - 1))]
    other, other_key = everywhere[draw(st.integers(0, len(everywhere) - 1))]
    holder[key] = draw(VALUES | st.just(copy.deepcopy(other[other_key])))
    if draw(st.integers(0, 4)) == 0:
        del holder[key]
    return data


@pytest.fixture(scope="module")
def form(web):
    return deepwell.read_forms(Page(FORM), web=web)[0]


@pytest.fixture(scope="module")
def site(web):
    server = Server(Registry(4))
    results = deepwell.query(server.url, "name=works", wrapper=wrapper(), web=web)
    results.all()
    yield results.site.to_data()
    server.close()


def test_query_terms(form):
    def check(terms):
        bindings = bind(form, parse_query(terms))
        for binding in bindings:
            assert control_values(form, condition_of(form, binding.key), binding) is not None
        assert len(conditions_in_force(form, bindings)) >= len(bindings)
        return bindings

    assert len(check(["title=dune", "in_stock=yes", "price=2..31"])) == 3
    keys = st.sampled_from(
        ["", "title", "pages", "price", "printed", "added", "format", "in_stock"]
    )
    operators = st.sampled_from(["=", "==", ":gt=", ">=", "<=", ":=", ""])
    values = pieces("..", "2004", "-", "02", "31", "/", ",", "yes", "0000", ".", most=5)
    terms = st.tuples(keys, operators, values).map("".join)
    fuzz(check, st.lists(terms, min_size=1, max_size=3), least_share=0.1)


def test_wrapper_files(tmp_path):
    def check(data):
        (tmp_path / "w.json").write_text(json.dumps(data))
        loaded = Wrapper.load(tmp_path / "w.json")
        assert deepwell.describe(loaded)
        records = loaded.extract(Page(page(table(firms(2)))))
        assert all(list(record) == loaded.field_names for record in records)
        return records

    wrappers = wrapper(), deepwell.guess(Page(page(table(firms(4)))))
    originals = [json.loads(each.to_json()) for each in wrappers]
    for data in originals:
        assert own_fields(check(data)) == firms(2)
        assert own_fields(check(data | {"fields": data["fields"][::-1], "examples": []})) == firms(
            2
        )
    fuzz(check, st.one_of(map(edited, originals)), least_share=0.25)


def test_site_files(site, tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPWELL_BROWSER", "no-such-browser")
    # These are not edited, so that nothing but the test's own server is asked.
    fixed = {"url": site["url"], "submit": "http", "paging": "http"}

    def check(data):
        (tmp_path / "s.json").write_text(json.dumps(data | fixed))
        loaded = Site.load(tmp_path / "s.json")
        assert reply_schema(record_schema(loaded)) and isinstance(parameters_of(loaded), dict)
        assert deepwell.check(loaded).status
        records = deepwell.query(loaded, ["town=birch", "founded=..2000"]).all()
        assert all(record["_source"] == site["url"] for record in records)
        return records

    editable = {key: value for key, value in site.items() if key not in fixed}
    for data in (editable, editable | {"rate": 1000, "key": ["id"]}):
        assert [record["id"] for record in check(data)] == ["001", "004"]
    fuzz(check, edited(editable), least_share=0.25)


def read_journal(path):
    return Journal(path, "j", resume=True)


JOURNAL_HEADER = '{"version":1,"job":"j"}\n'


@pytest.mark.parametrize(
    ("read", "name", "valid", "least_share"),
    [
        (read_queries, "a.csv", "town\nBirch\n", 0.01),
        (StorageState.load, "a.json", '{"cookies": []}', 0.01),
        (read_journal, "a.resume", JOURNAL_HEADER, 0.4),
        (deepwell.read_records, "a.csv", "town\nBirch\n", 0.4),
        (deepwell.read_records, "a.jsonl", '{"town": "Birch"}\n', 0.01),
        # Random text is never a valid file in a binary format.
        (deepwell.read_records, "a.db", None, 0),
        (deepwell.read_records, "a.parquet", None, 0),
    ],
)
def test_other_files(tmp_path, read, name, valid, least_share):
    path = tmp_path / name

    def check(text):
        path.write_text(text, errors="replace")
        assert read(path) is not None

    if valid:
        path.write_text(valid)
    else:
        deepwell.write([{"town": "Birch"}], path)
    assert read(path)
    texts = pieces(*'a,;\t"\n={}[]', '"cookies":', JOURNAL_HEADER, most=12)
    fuzz(check, texts, least_share=least_share)


def test_result_pages():
    def check(html):
        visible = VisiblePage(Page(html.encode(errors="replace"), url="https://firms.example/"))
        step = next_step(visible, position=1)
        assert step is None or step.element.tag
        assert all(total >= 0 for total in read_stated(visible.lines(), 0).totals)

    markup = "<a href=", "?p=", ">", "</a>", "<b>", "<base href="
    fuzz(check, pieces(*markup, "Next", "2", "1", " of ", "results", "-", most=12), least_share=1)
