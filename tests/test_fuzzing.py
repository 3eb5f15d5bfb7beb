"""Whatever a user types or edits gives a result or a message, never a traceback."""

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
from deepwell.server.schemas import parameters_of, reply_schema
from deepwell.sites.batch import read_queries
from deepwell.sites.checkpoints import CheckpointLog
from deepwell.sites.completeness.totals import read_stated
from deepwell.sites.paging.next_step import next_step
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import bind, condition_of
from deepwell.sites.terms.control_values import settings_for
from deepwell.sites.terms.syntax import parse_query
from tests.sites.test_conditions import FORM
from tests.support.registry import Registry, firms, page, table, wrapper
from tests.support.server import Server

thorough = settings(max_examples=300, suppress_health_check=list(HealthCheck))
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


def places(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    return [place for key in keys for place in [(data, key), *places(data[key])]]


def edited(draw, original):
    """The file with one part replaced, removed or swapped for another of its parts."""
    data = copy.deepcopy(original)
    everywhere = places(data)
    holder, key = everywhere[draw(st.integers(0, len(everywhere) - 1))]
    other, other_key = everywhere[draw(st.integers(0, len(everywhere) - 1))]
    holder[key] = draw(VALUES | st.just(copy.deepcopy(other[other_key])))
    if draw(st.integers(0, 4)) == 0:
        del holder[key]
    return json.dumps(data)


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


@thorough
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["", "title", "pages", "price", "printed", "added", "format", "in_stock"]
            ),
            st.sampled_from(["=", "==", ":gt=", ">=", "<=", ":=", ""]),
            pieces("..", "2004", "-", "02", "31", "/", ",", "yes", "0000", ".", most=5),
        ).map("".join),
        max_size=3,
    )
)
def test_query_terms(form, terms):
    with suppress(DeepwellError):
        bindings = bind(form, parse_query(terms))
        for binding in bindings:
            assert settings_for(form, condition_of(form, binding.key), binding) is not None
        assert len(conditions_in_force(form, bindings)) >= len(bindings)


@thorough
@given(st.data())
def test_wrapper_files(tmp_path, data):
    guessed = deepwell.guess(Page(page(table(firms(4))))) if data.draw(st.booleans()) else wrapper()
    (tmp_path / "w.json").write_text(edited(data.draw, json.loads(guessed.to_json())))
    with suppress(DeepwellError):
        loaded = Wrapper.load(tmp_path / "w.json")
        assert deepwell.describe(loaded)
        assert isinstance(loaded.extract(Page(page(table(firms(2))))), list)


@thorough
@given(st.data())
def test_site_files(site, web, tmp_path, monkeypatch, data):
    # The address stays, so that nothing but the test's own server is asked.
    rest = {key: value for key, value in site.items() if key not in ("url", "submit", "paging")}
    whole = json.loads(edited(data.draw, rest)) | {
        "url": site["url"],
        "submit": "http",
        "paging": "http",
    }
    (tmp_path / "s.json").write_text(json.dumps(whole))
    monkeypatch.setenv("DEEPWELL_BROWSER", "no-such-browser")
    with suppress(DeepwellError):
        loaded = Site.load(tmp_path / "s.json")
        assert reply_schema(loaded) and isinstance(parameters_of(loaded), dict)
        assert deepwell.check(loaded).status
        assert isinstance(deepwell.query(loaded, ["town=birch", "founded=..2000"]).all(), list)


@thorough
@given(
    pieces(
        "a",
        ",",
        ";",
        "\t",
        '"',
        "\n",
        "=",
        "{",
        "}",
        "[",
        "]",
        '"cookies":',
        '{"version":1,"job":"j"}\n',
        most=12,
    )
)
def test_other_files(tmp_path, text):
    readers = (
        read_queries,
        StorageState.load,
        deepwell.read_records,
        lambda path: CheckpointLog(path, "j", resume=True),
    )
    for name in ("a.csv", "a.jsonl", "a.db", "a.parquet"):
        for read in readers:
            (tmp_path / name).write_text(text, errors="replace")
            with suppress(DeepwellError):
                assert read(tmp_path / name) is not None


@thorough
@given(
    pieces(
        "<a href=",
        "?p=",
        ">",
        "</a>",
        "Next",
        "2",
        "1",
        " of ",
        "results",
        "<b>",
        "<base href=",
        "-",
        most=12,
    )
)
def test_result_pages(html):
    view = VisiblePage(Page(html.encode(errors="replace"), url="https://firms.example/"))
    step = next_step(view, position=1)
    assert step is None or step.element.tag
    assert all(total >= 0 for total in read_stated(view.lines(), 0).totals)
