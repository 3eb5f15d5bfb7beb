import pytest

from deepwell.errors import LearningError, UsageError
from deepwell.wrappers import Lesson, Wrapper
from deepwell.wrappers.rules import AnyOf, Not, parts_of
from tests.wrappers.books import BOOKS, CARDS, LAYOUTS, LOOSE_LAYOUTS, nodes, page, taught


def texts(lesson, field):
    return [node.text for node in lesson.selection(field)]


def kinds_in(rule):
    inner = parts_of(rule) if not hasattr(rule, "up") else ()
    return {type(rule)}.union(*map(kinds_in, inner))


def holding(shown, text):
    return next(n for n in shown.document.descendants if getattr(n, "data", "").strip() == text)


def items(*insides):
    return page(
        "".join(f"<article><h2>Item {n}</h2>{one}</article>" for n, one in enumerate(insides))
    )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("record", [0, 4])
def test_a_click_for_each_field_teaches_a_list(layout, record):
    shown = LAYOUTS[layout](BOOKS)
    lesson = Lesson(shown)
    for field, value in BOOKS[record].items():
        lesson.add(field, holding(shown, value))
    assert lesson.wrapper.extract(shown) == BOOKS


def test_a_concept_that_needs_or():
    shown = items(
        *(
            f"<p class={kind}>{kind}</p>"
            for kind in ["sale", "rent", "note", "swap", "rent", "sale", "gift"]
        )
    )
    lesson, found = Lesson(shown), nodes(shown, "article p")
    lesson.add("name", nodes(shown, "h2")[0])
    for at in 0, 1:
        lesson.add("deal", found[at])
    for at in 2, 3, 6:
        lesson.reject("deal", found[at])
    assert texts(lesson, "deal") == ["sale", "rent", "rent", "sale"]
    assert AnyOf in kinds_in(lesson.wrapper.fields[1].sources[0].where)


def test_a_concept_that_needs_not():
    looks = ["", "", "class=struck", "", "class=struck", ""]
    shown = items(*(f"<p {look}>{n}</p>" for n, look in enumerate(looks)))
    lesson, found = Lesson(shown), nodes(shown, "article p")
    lesson.add("name", nodes(shown, "h2")[0])
    lesson.add("price", found[0])
    lesson.reject("price", found[2])
    assert texts(lesson, "price") == ["0", "1", "3", "5"]
    assert Not in kinds_in(lesson.wrapper.fields[1].sources[0].where)


def test_undo_and_redo():
    shown = CARDS(BOOKS)
    lesson = Lesson(shown)
    lesson.add("title", nodes(shown, "h3")[0])
    first = lesson.wrapper
    lesson.add("link", nodes(shown, "h3")[0], attribute="href")
    lesson.undo()
    assert lesson.wrapper == first
    lesson.redo()
    assert lesson.wrapper.extract(shown)[1]["link"] == "https://books.example/book/1815"
    lesson.undo()
    lesson.undo()
    assert (lesson.wrapper, lesson.can_undo, lesson.can_redo) == (None, False, True)


def test_contradictory_examples_are_named_and_change_nothing():
    shown = CARDS(BOOKS)
    lesson = Lesson(shown)
    lesson.add("title", nodes(shown, "h3")[0])
    with pytest.raises(LearningError, match=r"'Dune' cannot both be a title and be rejected"):
        lesson.reject("title", nodes(shown, "h3 a")[0])
    assert len(lesson.selection("title")) == len(BOOKS)
    lesson.retract("title", nodes(shown, "h3")[0])
    assert lesson.wrapper is None


def test_parts_of_bare_text():
    shown = LOOSE_LAYOUTS["sentences"](BOOKS)
    lesson = Lesson(shown)
    lesson.add("title", holding(shown, "Dune"))
    for field in "author", "year":
        lesson.add(field, holding(shown, "by Frank Herbert (1965)"), part=BOOKS[0][field])
    assert lesson.wrapper.extract(shown) == BOOKS


def test_a_second_value_in_a_record_makes_a_list():
    shown = items("<i>a</i><i>b</i>", "", "<i>c</i><i>d</i><i>e</i>")
    lesson = Lesson(shown)
    lesson.add("name", nodes(shown, "h2")[0])
    for node in nodes(shown, "i")[:2]:
        lesson.add("tags", node)
    assert [r["tags"] for r in lesson.wrapper.extract(shown)] == [["a", "b"], [], ["c", "d", "e"]]
    lesson.set_repeated("tags", False)
    assert [r["tags"] for r in lesson.wrapper.extract(shown)] == ["a", None, "c"]


def test_nested_records_and_their_names_and_types():
    shown = items(
        "<ul><li><i>Ann</i><b>9</b><li><i>Bob</i><b>8</b></ul>",
        "<ul><li><i>Cy</i><b>7</b></ul>",
        "",
    )
    lesson = Lesson(shown)
    lesson.add("name", nodes(shown, "h2")[0])
    lesson.add("offers.shop", nodes(shown, "i")[0])
    lesson.add("offers.price", nodes(shown, "b")[1])
    lesson.set_type("offers.price", "integer")
    lesson.rename("offers", "deals")
    lesson.delete("deals.shop")
    found = [record["deals"] for record in lesson.wrapper.extract(shown)]
    assert found == [[{"price": 9}, {"price": 8}], [{"price": 7}], []]
    with pytest.raises(UsageError, match="taken"):
        lesson.rename("name", "deals")


def test_a_click_on_a_group_heading():
    shown = page(
        "<div class=found><h2>Old</h2><p><b>Emma</b><p><b>Kim</b><h2>New</h2><p><b>Dune</b><p><b>It</b></div>"
    )
    lesson = Lesson(shown)
    lesson.add("title", nodes(shown, "b")[0])
    lesson.add("age", nodes(shown, "h2")[1])
    assert [record["age"] for record in lesson.wrapper.extract(shown)] == [
        "Old",
        "Old",
        "New",
        "New",
    ]


def test_a_detail_page_from_a_click_in_its_table():
    shown = page(
        "<h1>Dune</h1><table><tr><th>Author<td>Herbert<tr><th>Year<td>1965<tr><th>Pages<td>412</table>"
    )
    lesson = Lesson(shown)
    lesson.set_single(True)
    lesson.add("year", nodes(shown, "td")[1])
    lesson.add("author", nodes(shown, "td")[0])
    assert lesson.wrapper.extract(shown) == [{"year": "1965", "author": "Herbert"}]


def test_a_guess_is_corrected_on_a_second_page():
    first = CARDS(BOOKS)
    advert = "<li class='result paid'><h3><a href=/ad>Buy now</a></h3></ol>"
    second = page(CARDS(BOOKS[:3]).body.replace("</ol>", advert))
    lesson = Lesson.from_guess(first)
    lesson.add_page(second)
    lesson.reject_record(nodes(second, ".paid a")[0])
    assert [len(lesson.wrapper.extract(one)) for one in (first, second)] == [len(BOOKS), 3]


def test_a_saved_wrapper_comes_back_with_its_examples(tmp_path):
    shown = CARDS(BOOKS)
    taught(shown, BOOKS[3], BOOKS[5]).save(tmp_path / "w.json")
    saved = Wrapper.load(tmp_path / "w.json")
    lesson = Lesson(shown, saved)
    assert lesson.wrapper.fields == saved.fields
    assert [click.text for click in lesson.examples if click.field == "title"] == [
        "The Trial",
        "Kim",
    ]
    lesson.add("link", nodes(shown, "h3 a")[1], attribute="href")
    assert lesson.wrapper.fields[:3] == saved.fields


def test_the_doubtful_node_is_the_odd_one():
    shown = items(
        "<b class=price>$1</b>",
        "<b class=price>$2</b>",
        "<b class=note>sold</b>",
        "<b class=price>$4</b>",
    )
    lesson = Lesson(shown)
    lesson.add("name", nodes(shown, "h2")[0])
    lesson.add("price", nodes(shown, "b")[0])
    doubt = lesson.doubtful()
    assert (doubt.field, doubt.node.text) == ("price", "sold")
