"""The slides' examples, and the promise that a browser selects the same nodes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepwell.pages.page import Page
from deepwell.wrappers import describe
from deepwell.wrappers.filters import And, Not, Or, StoredFilter
from deepwell.wrappers.index.page_index import PageIndex
from deepwell.wrappers.learning.generation import FilterCache, generate
from deepwell.wrappers.patterns import Pattern, Records, Selector
from deepwell.wrappers.xpath import condition, records_xpath, select
from tests.wrappers.books import BOOKS, LAYOUTS, LOOSE_LAYOUTS, taught


def selected(markup, rule, tag="*"):
    return [node.text for node in select(Pattern(tag=tag, where=rule), Page(markup).document)]


def test_slides_example_1_left_brother_reads_price():
    rule = StoredFilter(up="li", shift=-1, down="li", text="Price")
    assert selected("<ul><li>Size<li>4<li>Price<li>$9<li>new</ul>", rule) == ["$9"]


def test_slides_example_2_attribute_value():
    rule = StoredFilter(attribute="id", value="description")
    assert selected("<p id=name>Dune<p id=description>Sand", rule) == ["Sand"]


def test_slides_example_3_path_from_the_root():
    markup = "<div><h1>inner</h1></div><h1>first</h1><h1>second</h1>"
    assert selected(markup, StoredFilter(up="h1[1]/body/html")) == ["first"]


def test_slides_compound_filter():
    markup = (
        "<table><tr><td>Cameras<tr><td>Model<tr><td>A1<tr><td>B2</table><table><tr><td>x</table>"
    )
    brother = StoredFilter(shift="*", down="tr", text="Cameras")
    rule = And(
        all=(brother, StoredFilter(up="tr/tbody/table/body"), Not(none=(StoredFilter(up="*[2]"),)))
    )
    assert selected(markup, rule) == ["Cameras", "A1", "B2"]


def test_a_column_is_found_by_its_heading_wherever_it_stands():
    markup = (
        "<table><tr><th>Name ▲<th>Age<tr><td>Ann<td>3</table>"
        "<table><tr><th>Age<th>Name<tr><td>4<td>Bob</table><table><tr><td>x<td>y</table>"
    )
    assert selected(markup, StoredFilter(column="Name"), "td") == ["Ann", "Bob"]


TEXTS = ["a", "it's", 'say "hi"', "'\" or \"'", "Price:", "x\xa0y", "] | //*["]
CLASSES = ["odd", "o'dd", "a-b"]
TAGS = ["div", "span", "b", "section"]


def element(tag, name, children):
    return f'<{tag} class="{name}" title="{name}">{"".join(children)}</{tag}>'


def table(cells):
    return "<table>" + "".join(f"<tr><th>{a}</th><td>{b}</td></tr>" for a, b in cells) + "</table>"


texts = st.sampled_from(TEXTS)
trees = st.recursive(
    texts | st.lists(st.tuples(texts, texts), min_size=1, max_size=3).map(table),
    lambda inner: st.builds(
        element, st.sampled_from(TAGS), st.sampled_from(CLASSES), st.lists(inner, max_size=4)
    ),
    max_leaves=12,
)
markups = st.lists(trees, min_size=2, max_size=4).map("".join)
steps = st.builds(
    "".join,
    st.tuples(st.sampled_from(["*", "*", *TAGS]), st.sampled_from(["", "", "[1]", "[2]", "[-1]"])),
)
paths = st.lists(steps, max_size=2).map("/".join) | st.builds("//".join, st.tuples(steps, steps))
tests = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"text": texts}),
    st.fixed_dictionaries({"starts_with": texts}),
    st.fixed_dictionaries({"column": texts}),
    st.fixed_dictionaries({"has_class": st.sampled_from(CLASSES)}),
    st.fixed_dictionaries({"attribute": st.just("title"), "value": st.sampled_from(CLASSES)}),
)
shifts = st.sampled_from([0, 0, 0, -1, 1, 2, "before", "after", "*"])
filters = st.builds(
    lambda up, shift, down, test: StoredFilter(up=up, shift=shift, down=down, **test),
    paths,
    shifts,
    st.just("") | paths,
    tests,
)
rules = st.recursive(
    filters,
    lambda inner: st.lists(inner, min_size=1, max_size=2).flatmap(
        lambda parts: st.sampled_from([And(all=parts), Or(any=parts), Not(none=parts)])
    ),
    max_leaves=3,
)
IN_BROWSER = """([markup, paths]) => {
  const page = new DOMParser().parseFromString(markup, "text/html");
  const all = [...page.querySelectorAll("*")];
  return JSON.stringify(paths.map(path => {
    const found = page.evaluate(path, page, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({length: found.snapshotLength}, (_, at) => all.indexOf(found.snapshotItem(at)));
  }));
}"""


@pytest.fixture(scope="module")
def in_browser(web):
    with web.open(Page("<p>")) as tab:
        yield lambda markup, paths: json.loads(tab.evaluate(IN_BROWSER, [markup, paths]))


def positions(shown, nodes):
    order = list(shown.document.iter_elements())
    return [order.index(node) for node in nodes]


@given(markups, st.lists(rules, min_size=6, max_size=6))
def test_exported_xpath_selects_the_same_nodes_in_a_browser(in_browser, markup, some):
    shown, patterns = Page(markup), [Records(where=rule) for rule in some]
    ours = [positions(shown, select(pattern, shown.document)) for pattern in patterns]
    assert in_browser(markup, [records_xpath(pattern) for pattern in patterns]) == ours


@pytest.mark.parametrize("layout", LAYOUTS | LOOSE_LAYOUTS)
def test_a_learned_wrappers_xpath_finds_every_record_and_value(in_browser, layout):
    shown = (LAYOUTS | LOOSE_LAYOUTS)[layout](BOOKS)
    wrapper = taught(shown, *BOOKS[:2])
    records, *fields = in_browser(shown.body, [rule.xpath for rule in describe(wrapper)])
    assert records == positions(shown, [span[0] for span in wrapper.read(shown).nodes])
    assert [len(found) for found in fields] == [len(BOOKS)] * 3


@settings(max_examples=15)
@given(markups)
def test_the_learners_bit_sets_agree_with_the_compiled_filters(markup):
    index, cache = PageIndex(Page(markup)), FilterCache()
    nodes = index.nodes[3:]
    examples = [(node, 1) for node in nodes[-3:] if node.depth > 2]
    for filter_, bits in generate(examples, nodes, cache).items():
        found = select(Pattern(where=filter_.stored()), index.page.document)
        for at, node in enumerate(nodes):
            # The learner reads the text of small elements only.
            if bits >> at & 1 or filter_.test.kind not in ("text", "starts_with", "column"):
                assert (node.element in found) == bool(bits >> at & 1), filter_


def test_each_column_test_of_a_rule_keeps_its_own_heading():
    markup = "<table><tr><th>A<th>B<tr><td>x<td>y<tr><td>z<td>x</table>"
    rule = Or(any=(StoredFilter(column="A", text="x"), StoredFilter(column="B")))
    assert selected(markup, rule, "td") == ["x", "y", "x"]


def test_a_cell_after_a_wide_one_is_in_no_column():
    markup = "<table><tr><th>A<th>B<th>C<tr><td>a<td>b<td>c<tr><td colspan=2>ab<td>c</table>"
    assert selected(markup, StoredFilter(column="B"), "td") == ["b"]


@given(markups, texts)
def test_a_plain_column_is_the_same_inside_records_as_in_a_browser(in_browser, markup, heading):
    shown, source = Page(markup), Selector(tag="td", where=StoredFilter(column=heading))
    found = select(source, shown.document, shown.document.select("body > *"))
    exported = f"/html/body/*/descendant::td[{condition(source.where)}]"
    assert in_browser(markup, [exported]) == [positions(shown, found)]
