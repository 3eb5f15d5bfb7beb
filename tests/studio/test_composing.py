"""Two corrections in a row: neither undoes the other, here or on a page that is not open."""

import json

import pytest

from deepwell.pages.saved import read_file
from deepwell.studio.confirmation import UnconfirmedError
from tests.studio.player import Player


def field(name, **source):
    return {"name": name, "sources": [source]}


@pytest.fixture
def site(tmp_path):
    """Writes pages of list items and a wrapper for them. Gives their paths."""

    def write(pages, *fields, records=(("tag", "li"),)):
        paths = [tmp_path / f"{number}.html" for number in range(len(pages))]
        for path, items in zip(paths, pages, strict=True):
            path.write_text(f"<ul>{''.join(items)}</ul>")
        wrapper = {"records": records and dict(records), "fields": fields}
        (tmp_path / "w.json").write_text(json.dumps(wrapper))
        return paths, tmp_path / "w.json"

    return write


def product(number, price):
    return f"<li><h3><a href=/{number}>A fine product, number {number}</a></h3>{price}"


@pytest.fixture
def shop(site):
    usual = [product(n, f"<b class=price>Now ${n}.50 incl. VAT</b>") for n in range(1, 4)]
    offers = [product(n, f"<ins class=offer>${n}.50 incl. VAT</ins>") for n in range(4, 6)]
    sold = [product(n, "<b class='price sold'>Now sold</b>") for n in range(6, 8)]
    pages = [usual, [usual[0].replace("1", "9"), *offers, *sold]]
    return site(pages, field("name", tag="h3"), field("price", where={"has_class": "price"}))


def values(wrapper, path, name):
    return [record[name] for record in wrapper.extract(read_file(path))]


@pytest.mark.parametrize("by", ["typing", "dragging"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_trim_and_a_click_on_a_gap_in_either_order(shop, by, order, tmp_path):
    player = Player(*shop)
    trim = {"action": "set_trim", "before": " incl"}
    if by == "dragging":
        trim = {"action": "add", "part": "Now $1.50", "confirmed": True, **player.at(0, "b")}
    for step in [trim, {"action": "add", **player.at(1, "ins")}][::order]:
        player.do(field="price", **step)
    assert player.column("price", 1)[:3] == ["Now $9.50", "$4.50", "$5.50"]
    assert "fine product" not in str(player.save(tmp_path / "saved.json").fields)


def test_a_value_that_lacks_the_start_of_a_trim_still_follows_its_end(shop):
    player = Player(*shop)
    player.do("set_trim", field="price", after="Now ")
    player.do("add", field="price", **player.at(1, "ins"))
    player.do("set_trim", field="price", after="Now ", before=" incl")
    assert player.column("price", 1)[:3] == ["$9.50", "$4.50", "$5.50"]


def test_rejecting_a_value_and_clicking_it_again_leaves_the_trim(site):
    pages = [[f"<li><a>{kind}: Topic {n}</a>" for n in range(4)] for kind in "QA"]
    paths, wrapper = site(pages, field("title", tag="a"))
    player = Player(paths[:1], wrapper)
    player.do("set_trim", field="title", after=": ")
    trimmed = player.session.wrapper
    for action in "reject", "add":
        player.do(action, field="title", **player.at(0, "a", 1))
    assert (player.session.wrapper.fields, player.session.wrapper.exceptions) == (
        trimmed.fields,
        (),
    )


def test_correcting_the_like_of_a_rejected_value_keeps_a_gap_fix(shop, tmp_path):
    player = Player(*shop)
    player.do("add", field="price", **player.at(1, "ins"))
    player.do("reject", field="price", **player.at(1, ".sold"))
    assert player.dispatcher.question()["kind"] == 'has the class "sold"'
    player.do("generalise")
    assert player.column("price", 1)[1:] == ["$4.50 incl. VAT", "$5.50 incl. VAT", None, None]
    player.forget("Now sold")
    assert player.column("price", 1)[3:] == ["Now sold", "Now sold"]


@pytest.mark.parametrize("reopens", [False, True])
@pytest.mark.parametrize("nth", [0, 1])
def test_a_click_on_a_value_of_a_rejected_kind_asks_first(shop, tmp_path, nth, reopens):
    player = Player(*shop)
    before = player.session.wrapper.fields
    player.do("reject", field="price", **player.at(1, ".sold"))
    player.do("generalise")
    if reopens:
        player.save(tmp_path / "saved.json")
        player = Player(shop[0], tmp_path / "saved.json")
    click = {"field": "price", **player.at(1, ".sold", nth)}
    with pytest.raises(UnconfirmedError, match='has the class "sold"'):
        player.do("add", **click)
    assert player.column("price", 1)[3:] == [None, None]
    player.do("add", confirmed=True, **click)
    assert player.column("price", 1)[3:] == [None if nth else "Now sold", "Now sold"]
    assert player.session.wrapper.fields == before


def test_a_rejected_kind_outlasts_an_edited_xpath(shop):
    player = Player(*shop)
    player.do("reject", field="price", **player.at(1, ".sold"))
    player.do("generalise")
    player.do("edit_rule", name="price", xpath="//b | //ins")
    assert player.column("price", 1)[2:] == ["$5.50 incl. VAT", None, None]


def test_another_value_in_a_rejected_cell_leaves_its_kind_rejected(site):
    usual = [product(n, f"<b class=price>${n}.50</b>") for n in range(1, 5)]
    sold = [product(n, "<b class='price sold'>Sold</b>") for n in (5, 6)]
    paths, wrapper = site(
        [[*usual, f"{sold[0]} <i>$5.00</i>", sold[1]]],
        field("name", tag="h3"),
        field("price", tag="b"),
    )
    player = Player(paths, wrapper)
    player.do("reject", field="price", **player.at(0, ".sold"))
    player.do("generalise")
    player.do("add", field="price", **player.at(0, "i"))
    assert player.column("price")[4:] == ["$5.00", None]


def test_forgetting_the_first_click_of_a_field_keeps_its_trim(shop):
    player = Player(*shop)
    player.do("delete", field="price")
    player.do("add_field", name="price", group="", **player.at(0, "b"))
    player.do("set_trim", field="price", after="Now ")
    player.do("add", field="price", **player.at(1, "ins"))
    player.forget("1.50", confirmed=True)
    assert player.editor()["fields"][1]["trim"]["after"] == "Now "
    assert player.column("price", 1)[1] == "$4.50 incl. VAT"


def test_a_rejection_tells_equal_titles_apart_by_the_id_in_their_links(site):
    def page(first, query):
        titles = (f"Minutes of the meeting on {topic}" for topic in ("roads", "parks", "taxes"))
        link = "<li><a href='/show?id={}&q={}'>{}</a>"
        return [link.format(first + n, query, title) for n, title in enumerate(titles)]

    paths, wrapper = site([page(1, "a"), page(4, "a"), page(1, "b")], field("title", tag="a"))
    player = Player(paths[:1], wrapper)
    player.do("reject_record", page=0, row=player.editor()["rows"][1]["key"])
    assert [len(values(player.session.wrapper, path, "title")) for path in paths] == [2, 3, 2]


def test_what_a_page_taught_survives_corrections_on_another(shop, tmp_path):
    (first, second), saved = shop[0], tmp_path / "saved.json"
    player = Player(*shop)
    player.do("add", field="price", **player.at(1, "ins"))
    player.do("reject", field="price", **player.at(1, ".sold"))
    player.save(saved)
    again = Player([first], saved)
    again.do("add", field="price", part="Now $1.50", confirmed=True, **again.at(0, "b"))
    again.do("add", field="price", **again.at(0, "b", 1))
    wanted = ["Now $9.50", "$4.50", "$5.50", None, "Now sold"]
    assert values(again.save(saved), second, "price") == wanted
    again.forget("A fine product, number 6")
    assert values(again.save(saved), second, "price")[3] == "Now sold"


def test_forgetting_a_trim_keeps_the_field(shop):
    player = Player(*shop)
    before = player.session.wrapper.fields
    player.do("add", field="price", part="$1.50", confirmed=True, **player.at(0, "b"))
    player.do("add_field", name="number", group="", part="1", **player.at(0, "a"))
    assert player.column("number") == ["1", "2", "3"]
    player.forget("1")
    player.forget("$1.50")
    assert player.session.wrapper.fields[:2] == before
    assert player.column("number") == player.column("name")


def test_a_dropped_row_takes_its_kind_only_if_the_user_agrees(site, tmp_path):
    def page(first):
        items = [product(first + n, "") for n in range(4)]
        return [items[0], items[1].replace("<li>", "<li class=video>"), *items[2:]]

    paths, wrapper = site([page(10), page(20)], field("name", tag="h3"))
    player = Player(paths[:1], wrapper)
    player.do("reject_record", page=0, row=player.editor()["rows"][1]["key"])
    assert len(player.session.wrapper.extract(read_file(paths[1]))) == 4
    assert player.dispatcher.question()["kind"] == 'has the class "video"'
    player.do("generalise")
    assert len(player.session.wrapper.extract(read_file(paths[1]))) == 3
    assert not player.session.wrapper.skipped(read_file(paths[1]))


def test_a_dropped_kind_of_row_leaves_no_values_to_the_row_before(site):
    rows = [f"<li class='head {'video' * (n % 3 == 1)}'>Item {n}<li><i>{n}</i>" for n in range(7)]
    records = {"where": {"has_class": "head"}, "siblings": 1}
    player = Player(*site([rows], field("tags", tag="i") | {"repeated": True}, records=records))
    player.do("reject_record", page=0, row=player.editor()["rows"][1]["key"])
    player.do("generalise")
    assert player.column("tags") == ["0", "2", "3", "5", "6"]


def test_a_record_with_no_text_is_named_by_its_picture(site):
    pages = [[f"<li><img src=/{page}{n}.png>" for n in range(3)] for page in "ab"]
    paths, wrapper = site(pages, field("image", tag="img", read="attribute", attribute="src"))
    player = Player(paths, wrapper)
    player.do("reject_record", page=0, row=player.editor()["rows"][1]["key"])
    assert [len(player.column("image", page)) for page in (0, 1)] == [2, 3]


def test_one_of_two_equal_rows_is_dropped_and_a_copy_elsewhere_is_asked_about(site):
    paths, wrapper = site(
        [["<li><b>Oak</b>", "<li><b>Elm</b>", "<li><b>Oak</b>"], ["<li><b>Elm</b>"]],
        field("name", tag="b"),
    )
    player = Player(paths, wrapper)
    player.do("reject_record", page=0, row=player.editor()["rows"][2]["key"])
    assert player.column("name") == ["Oak", "Elm"]
    with pytest.raises(UnconfirmedError, match="remove 1 row"):
        player.do("reject_record", page=0, row=player.editor()["rows"][1]["key"])


def test_a_nested_value_is_rejected_in_its_own_records_alone(site):
    offers = "<p><i>Ann</i><u>$9</u><p><i>Bob</i><u>$9</u>"
    inner = [field("shop", tag="i"), field("price", tag="u")]
    nested = {"name": "offers", "records": {"tag": "p"}, "fields": inner}
    player = Player(*site([[product(n, offers) for n in (1, 2)]], field("name", tag="h3"), nested))
    player.do("reject", field="offers.price", **player.at(0, "u", 3))
    records = player.session.wrapper.extract(player.session.result_pages[0])
    assert [one["price"] for record in records for one in record["offers"]] == [*["$9"] * 3, None]


def test_a_page_that_is_one_record_stays_one_and_keeps_its_rejection_to_itself(site):
    facts = "<li><b>Judge</b> <i>Elm</i><li><b>Court</b> <i>High</i><li><b>Year</b> <i>2020</i>"
    paths, wrapper = site(
        [[f"<h1>Case {n}</h1>{facts}"] for n in (1, 2)],
        field("judge", tag="i"),
        field("case", tag="h1"),
        records=None,
    )
    player = Player(paths[:1], wrapper)
    player.do("reject", field="judge", **player.at(0, "i"))
    assert [values(player.session.wrapper, path, "judge") for path in paths] == [[None], ["Elm"]]
    player.do("clear")
    player.do("add_field", name="court", group="", **player.at(0, "i", 1))
    assert player.column("court") == ["High"]
