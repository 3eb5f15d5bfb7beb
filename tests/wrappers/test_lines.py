from deepwell.pages.page import Page
from deepwell.wrappers import Wrapper, describe
from deepwell.wrappers.lines import lines_of
from tests.wrappers.books import BOOKS, LINED_LAYOUTS, nodes, taught


def lines(markup):
    return lines_of(Page(markup)).page.document.select("p")


def test_breaks_and_blocks_end_lines_and_gaps_start_paragraphs():
    found = lines("a<br>b<br><br><b>c<dl><dt>d<dd>e</dl><script>x</script><pre>f\n-----\ng</pre>")
    numbered = [(line.text, line.attr("data-line")) for line in found]
    assert numbered == list(zip("abcdefg", "1211111", strict=True))
    assert [line.attr("class") for line in found[2:]] == ["plain-line", "dt", "dd", "pre", "pre"]
    assert [bool(line.select("b")) for line in found[2:4]] == [True, False]


def test_columns_are_cut_where_every_line_has_a_gap():
    found = lines("<pre>Ann Lee    12  Oslo\nBo              Rio\nCyd Marlow  7  New York</pre>")
    cells = [[cell.text.strip() for cell in line.children] for line in found]
    assert cells == [["Ann Lee", "12", "Oslo"], ["Bo", "", "Rio"], ["Cyd Marlow", "7", "New York"]]


def test_a_wrapper_of_lines_is_saved_and_points_at_the_real_page(tmp_path):
    shown = LINED_LAYOUTS["columns of plain text"](BOOKS)
    taught(shown, *BOOKS[:2]).save(tmp_path / "w.json")
    wrapper = Wrapper.load(tmp_path / "w.json")
    found = wrapper.read(shown)
    assert found.records == BOOKS and wrapper.skipped(shown) == []
    assert found.field_nodes[3]["year"] == list(nodes(shown, "pre")[0].children)
    assert "".join(node.text for node in found.nodes[5]).split()[0] == "Kim"
    assert all(statement.english and not statement.xpath for statement in describe(wrapper))


def test_a_long_preformatted_table_is_learned():
    books = [book | {"title": f"{book['title'][:9]} {n}"} for n in range(20) for book in BOOKS]
    shown = LINED_LAYOUTS["columns of plain text"](books)
    assert taught(shown, *books[:2]).extract(shown) == books
