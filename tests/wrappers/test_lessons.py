import pytest

from deepwell.errors import LearningError, UsageError
from deepwell.pages.page import Page
from deepwell.wrappers import Lesson, Wrapper
from deepwell.wrappers.filters import Not, parts_of
from tests.wrappers.books import (
    BOOKS,
    CARDS,
    LAYOUTS,
    LINED_LAYOUTS,
    LOOSE_LAYOUTS,
    nodes,
    page,
    taught,
)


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


def test_several_kinds_are_rejected_one_by_one():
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


def test_a_wider_pick_of_a_value_replaces_it():
    shown = items(*(f"<p>by <a>Writer {n}</a></p>" for n in range(4)))
    lesson = Lesson(shown)
    lesson.add("by", shown.document.select_one("article a"))
    lesson.add("by", shown.document.select_one("article p"))
    assert lesson.wrapper.extract(shown) == [{"by": f"by Writer {n}"} for n in range(4)]


def test_an_edited_rule_is_one_step_and_other_fields_keep_their_examples():
    shown = CARDS(BOOKS)
    lesson = Lesson(shown)
    for field in ("title", "author"):
        lesson.add(field, holding(shown, BOOKS[3][field]))
    data = lesson.wrapper.model_dump(mode="json")
    data["fields"][1]["sources"][0]["cut"] = {"after": {"text": " "}}
    lesson.revise(Wrapper.model_validate(data))
    assert lesson.wrapper.extract(shown)[0] == {"title": "Dune", "author": "Herbert"}
    assert [click.text for click in lesson.examples if click.given] == ["The Trial", "Kafka"]

    lesson.select("title", shown.document.select(".year"))
    assert texts(lesson, "title") == [book["year"] for book in BOOKS]
    lesson.clear()
    assert lesson.wrapper is None
    for _ in range(3):
        lesson.undo()
    assert lesson.wrapper.extract(shown)[0] == {"title": "Dune", "author": "Frank Herbert"}


@pytest.mark.parametrize("layout", ["cards", "table"])
def test_a_new_field_is_named_after_its_heading_or_class(layout):
    shown = LAYOUTS[layout](BOOKS)
    lesson = Lesson(shown)
    assert [lesson.name_for(holding(shown, text)) for text in BOOKS[0].values()] == [*BOOKS[0]]
    lesson.add("title", holding(shown, "Dune"))
    assert lesson.name_for(holding(shown, "Emma")) == "title_2"
    assert lesson.name_for(holding(shown, "Emma"), "href") == "link"


def test_with_overrule_a_later_click_takes_the_place_of_an_earlier_one():
    shown = items(*(f"<p class={kind}>{kind} {n}</p>" for n, kind in enumerate(["a", "b"] * 3)))
    first, second = shown.document.select("article p")[:2]
    lesson = Lesson(shown, overrule=True)
    lesson.add("name", shown.document.select_one("h2"))
    lesson.add("note", first)
    lesson.add("note", second)
    lesson.reject("note", second)
    assert texts(lesson, "note") == ["a 0", "a 2", "a 4"]
    lesson.add("note", second)
    assert len(texts(lesson, "note")) == 6
    lesson.reject_record(first)
    assert "Item 0" not in texts(lesson, "name")
    lesson.add("note", first)
    assert len(texts(lesson, "name")) == 6


ADVERT = "<li class='result paid'><h3><a href=/ad>Buy now</a></h3><p class=author>Acme</p>"


def reopened(lesson, tmp_path, *pages):
    lesson.wrapper.save(tmp_path / "w.json")
    return Lesson(pages, Wrapper.load(tmp_path / "w.json"))


@pytest.mark.parametrize("layout", ["cards", "table", "grid"])
def test_rejecting_an_ordinary_value_keeps_the_rest_here_and_on_other_pages(layout):
    draw = LAYOUTS[layout]
    shown = draw(BOOKS[:6])
    lesson = Lesson(shown, taught(shown, *BOOKS[:2]))
    lesson.reject("year", holding(shown, "1925"))
    assert lesson.wrapper.extract(shown) == [*BOOKS[:3], BOOKS[3] | {"year": None}, *BOOKS[4:6]]
    assert lesson.wrapper.extract(draw(BOOKS[4:])) == BOOKS[4:]


@pytest.mark.parametrize("layout", ["cards", "table"])
@pytest.mark.parametrize("at", [0, 3, 5])
def test_a_rejected_record_takes_no_other_page_s_record_with_it(layout, at):
    draw, others = LAYOUTS[layout], [book for book in BOOKS if book is not BOOKS[at]]
    shown = draw(BOOKS[:6])
    lesson = Lesson(shown, taught(shown, *BOOKS[1:3]))
    lesson.reject_record(holding(shown, BOOKS[at]["title"]))
    assert lesson.wrapper.extract(shown) == others[:5]
    assert lesson.wrapper.extract(draw(others[:6])) == others[:6]


def test_rejections_come_back_with_the_file_and_outlast_the_next_click(tmp_path):
    markup = CARDS(BOOKS).body.replace("</ol>", f"{ADVERT}</ol>")
    shown = Page(markup)
    lesson = Lesson(shown, taught(CARDS(BOOKS), *BOOKS[:2]))
    lesson.reject_record(holding(shown, "Buy now"))
    lesson.reject("author", nodes(shown, ".author")[7])
    wanted = [*BOOKS[:7], BOOKS[7] | {"author": None}, BOOKS[8]]

    shown = Page(markup)
    again = reopened(lesson, tmp_path, shown)
    refused = [(one.field, one.node) for one in again.examples if one.verdict == "is not"]
    assert refused == [("", nodes(shown, ".paid")[0]), ("author", nodes(shown, ".author")[7])]
    assert again.wrapper.fields == lesson.wrapper.fields
    again.add("author", nodes(shown, ".author")[4])
    again.retract("author", nodes(shown, ".author")[4])
    assert again.wrapper.extract(shown) == wanted


def test_a_rejection_waits_for_the_page_that_shows_it(tmp_path):
    first, second = CARDS(BOOKS[:4]), CARDS(BOOKS[4:])
    lesson = Lesson([first, second], taught(first, *BOOKS[:2]))
    lesson.reject("year", holding(second, "1957"))

    again = reopened(lesson, tmp_path, first)
    again.add("year", holding(first, "1922"))
    again.rename("year", "printed")
    assert [(one.field, one.node) for one in again.examples[-1:]] == [("printed", None)]
    again.add_page(second)
    assert texts(again, "printed") == [b["year"] for b in BOOKS if b["year"] != "1957"]


def test_a_guessed_rule_is_amended_and_generalised_only_on_request():
    shown = items(*(f"<p class='price {'old' * (n % 3 == 1)}'>{n}</p>" for n in range(6)))
    price = {"name": "price", "sources": [{"tag": "p"}]}
    fields = [{"name": "name", "sources": [{"tag": "h2"}]}, price]
    start = Wrapper.model_validate({"records": {"tag": "article"}, "fields": fields})
    lesson, old = Lesson(shown, start), shown.document.select("article .old")
    lesson.reject("price", old[0])
    assert [(one.before, one.after) for one in lesson.changes()] == [(("1",), ())]
    assert [one.before for one in lesson.generalisation()] == [("4",)]
    lesson.retract("price", old[0])
    assert lesson.wrapper.fields == start.fields
    lesson.reject("price", old[0])
    lesson.generalise()
    assert texts(lesson, "price") == ["0", "2", "3", "5"]


def test_a_rejected_reply_gives_nothing_to_the_comment_around_it():
    def comment(text, *replies):
        return f"<div class=comment><p>{text}</p>{''.join(replies)}</div>"

    shown = page(comment("", comment("spam"), comment("yes")) + comment("no"))
    fields = [{"name": "text", "sources": [{"tag": "p"}]}]
    records = {"where": {"has_class": "comment"}}
    lesson = Lesson(shown, Wrapper.model_validate({"records": records, "fields": fields}))
    lesson.reject_record(holding(shown, "spam"))
    assert lesson.wrapper.extract(shown) == [{"text": "yes"}, {"text": "no"}]


def test_a_removed_page_leaves_its_corrections_in_the_rules():
    first, second = CARDS(BOOKS[:4]), CARDS(BOOKS[4:])
    lesson = Lesson([first, second], taught(first, *BOOKS[:2]))
    lesson.reject("year", holding(second, "1957"))
    lesson.remove_page(second)
    lesson.add("year", holding(first, "1922"))
    assert lesson.pages == [first] and len(lesson.wrapper.exceptions) == 1
    gaps = [record["year"] is None for record in lesson.wrapper.extract(second)]
    assert gaps == [book["year"] == "1957" for book in BOOKS[4:]]


def test_preformatted_lines_are_taught_by_parts():
    shown = LINED_LAYOUTS["columns of plain text"](BOOKS)
    lesson = Lesson(shown)
    for field, value in BOOKS[2].items():
        lesson.add(field, nodes(shown, "pre")[0].children[0], part=value)
    lesson.add("title", nodes(shown, "pre")[0], part="Kim")
    assert lesson.wrapper.extract(shown)[-len(BOOKS) :] == BOOKS
    lesson.reject_record(lesson.wrapper.read(shown).nodes[-1][0])
    assert lesson.wrapper.extract(shown)[-1] == BOOKS[-2]
    with pytest.raises(UsageError, match="within one line"):
        lesson.reject("title", nodes(shown, "pre")[0])
    lesson.reject_cell("author", lesson.wrapper.read(shown).nodes[-1][0])
    assert lesson.wrapper.extract(shown)[-8:] == [*BOOKS[:7], BOOKS[7] | {"author": None}]


def test_a_missed_record_widens_the_rule_and_keeps_the_kinds_of_other_pages():
    def listed(*kinds):
        return page("".join(f"<div class={k}><h3>{k} {n}</h3></div>" for n, k in enumerate(kinds)))

    shown, other = listed("book", "book", "film", "book"), listed("map", "book", "film")
    records = {"tag": "div", "where": {"any": [{"has_class": "book"}, {"has_class": "map"}]}}
    fields = [{"name": "title", "sources": [{"tag": "h3"}]}]
    lesson = Lesson(shown, Wrapper.model_validate({"records": records, "fields": fields}))
    lesson.add("title", holding(shown, "film 2"))
    assert [one["title"] for one in lesson.wrapper.extract(other)] == ["map 0", "book 1", "film 2"]


def test_a_rejection_outlasts_an_age_but_spares_a_later_record_with_its_title():
    def meetings(month, age):
        names = ["City Council Regular Meeting", "Planning Commission", "Board of Library Trustees"]
        rows = (f"<li><h3>{x}</h3><p>2024-{month}-1{n}<p>{age} ago" for n, x in enumerate(names))
        return Page(f"<ul>{''.join(rows)}</ul>")

    shown, fields = meetings("01", "2 hours"), [{"name": "name", "sources": [{"tag": "h3"}]}]
    lesson = Lesson(shown, Wrapper.model_validate({"records": {"tag": "li"}, "fields": fields}))
    lesson.reject_record(shown.document.select_one("h3"))
    later = meetings("01", "3 days"), meetings("02", "2 hours")
    assert [len(lesson.wrapper.extract(one)) for one in later] == [2, 3]


def test_a_missed_value_of_a_list_does_not_double_the_others():
    shown = items(*["<p><i>a</i></p><p><i>b</i></p><p class=last><i>c</i></p>"] * 3)
    tags = {"name": "tags", "repeated": True, "sources": [{"tag": "p", "where": {"shift": 1}}]}
    start = Wrapper.model_validate({"records": {"tag": "article"}, "fields": [tags]})
    lesson = Lesson(shown, start)
    lesson.add("tags", shown.document.select_one(".last i"))
    assert lesson.wrapper.extract(shown) == [{"tags": ["a", "b", "c"]}] * 3
