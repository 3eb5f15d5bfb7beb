"""A guess for record pages has the columns that a person would have typed, and no others."""

import pytest

from deepwell import Page, RecordGuess
from tests.wrappers.test_record_pages import extra, framed, guess_with, page_of

AUTHORS = ["Ann Reed", "Bo Holm", "Cy Marsh"]
TREES = ["Ash Farm", "Elm Yard", "Oak Barn", "Yew Lodge"]


def test_an_author_above_a_date_is_a_value():
    def message(number):
        return (
            f"<div id=q{number}{'xyz'[number % 3]}7><h2 class=author>{AUTHORS[number % 3]}</h2>"
            f"<div class=date>{number + 1} May 2020</div></div>"
        )

    guess, pages = guess_with(message, count=6)
    assert extra(guess, pages[4]) == {"author": "Bo Holm", "date": "5 May 2020"}


def test_the_authors_of_several_comments_are_values():
    def comments(number):
        return "".join(
            f"<div class=comment><b class=author>{AUTHORS[at % 3]}</b>"
            f"<div class=date>{at + 1} May 2020</div></div>"
            for at in (number, number + 1)
        )

    guess, pages = guess_with(comments, count=6)
    ((first, second),) = extra(guess, pages[0]).values()
    assert (first, second["author"]) == ({"author": "Ann Reed", "date": "1 May 2020"}, "Bo Holm")


def test_a_known_value_is_no_caption_though_every_sample_has_it():
    message = "<div><h2>Ann Reed</h2><div class=date>{} May 2020</div></div>"
    guess, pages = guess_with(message.format, known=[{"author": "Ann Reed"}] * 4)
    assert extra(guess, pages[2]) == {"date": "2 May 2020"}


def test_cards_of_other_records_give_no_field():
    def page(number):
        cards = "".join(
            f"<li><h3><a href=/shop/{name[:3]}_{at}/>{name}</a></h3><p>£{at}{number}</p>"
            for at, name in enumerate(TREES[:number])
        )
        body = page_of(number, more=f"<h2>Nyss visade</h2><ul>{cards}</ul>").body
        return Page(body, url=f"https://exbury.example/shop/plot_{number + 10}/")

    pages = list(map(page, range(5)))
    assert extra(RecordGuess(pages[:4]), pages[4]) == {}


@pytest.mark.parametrize(
    "part",
    [
        "<h2>About {0}</h2><p>It has {1} sheds.</p><h2>Size</h2><p>{1} acres</p>",
        "<p>{0} was last surveyed in: 199{1}</p><p>Size: {1} acres</p>",
    ],
)
def test_a_phrase_with_the_records_name_is_no_caption(part):
    pages = [framed(f"<h1>{name}</h1>{part.format(name, at)}") for at, name in enumerate(TREES)]
    guess = RecordGuess(pages[:3])
    names = guess.wrapper.field_names
    (record,) = guess.cover(pages[3]).extract(pages[3])
    assert list(record) == names
    assert len(names) == 3
    assert record["size"] == "3 acres"
    assert any("3 sheds" in value or "1993" in value for value in record.values())


def test_an_edit_form_gives_only_the_values_that_nothing_else_shows():
    form = (
        "<form method=post><p><label for=c>Comment</label><textarea id=c></textarea>"
        "<div><input type=checkbox id=p><label for=p>Public?</label><p>All can read it.</div>"
        "<p><small>Copies go to: the clerk</small>"
        "<p><label for=r>Number</label><input id=r value=PA-10{0}>"
        "<p><label for=d>Due</label><input id=d value=2030-01-0{0}></form>"
    )
    guess, pages = guess_with(form.format)
    assert extra(guess, pages[1]) == {"due": "2030-01-01"}


def test_a_forms_box_that_the_first_records_leave_empty_becomes_a_field():
    form = "<form><p><label>Rooms</label><input value='{}'><p><textarea></textarea></form>"
    guess, _ = guess_with(lambda _: form.format(""))
    assert extra(guess, page_of(9, more=form.format("10"))) == {"rooms": "10"}


def test_a_grid_after_a_switch_is_not_the_value_of_its_label():
    def versions(number):
        rows = "".join(
            f"<div role=row><div role=cell>V{at}</div><div role=cell>{number}{at} kB</div></div>"
            for at in range(2)
        )
        return (
            "<div><label>Compact view</label><button role=switch></button></div><div role=table>"
            "<div role=row><div role=columnheader>Version</div><div role=columnheader>Size</div>"
            f"</div>{rows}</div>"
        )

    guess, pages = guess_with(versions)
    members = [{"version": "V0", "size": "10 kB"}, {"version": "V1", "size": "11 kB"}]
    assert extra(guess, pages[1]) == {"version_list": members}


@pytest.mark.parametrize(
    "part",
    [
        "<h2><a href=/t/{0}>#{0}</a> <a href=/k>Kind{0}</a></h2>",
        "<p class=short>Fell {1} oaks at Mi…</p>",
        "<p><b>Du är här:</b> <a href=/>Hem</a> » <a href=/w/{0}>Ward {0}</a> » Plan</p>",
        "<div class=path><a href=/>Hem</a> » <a href=/w/{0}>Ward {0}</a></div>",
    ],
)
def test_repeats_and_breadcrumbs_give_no_field(part):
    known = [{"number": str(number), "kind": f"Kind{number}"} for number in range(4)]
    guess, pages = guess_with(lambda number: part.format(number, number + 2), known=known)
    assert extra(guess, pages[1]) == {}


def test_a_badge_that_follows_from_its_namesake_gives_no_field():
    stages = [("New", "open"), ("Assigned", "open"), ("Rejected", "closed")] * 2
    pages = [
        framed(f"<h1>Case {at}</h1><div class=status>{badge}</div><dl><dt>Status<dd>{stage}</dl>")
        for at, (stage, badge) in enumerate(stages)
    ]
    assert RecordGuess(pages).wrapper.field_names == ["title", "status"]


@pytest.mark.parametrize("usual", ["", "<div class=description>None given</div>"])
@pytest.mark.parametrize(
    ("late", "name", "value"),
    [
        ("<div class=description>Too tall</div>", "description", "Too tall"),
        ("<section><p>Called in.</p></section>", "details", "Called in."),
        (
            "<ul><li><a href=/plan.pdf>Plan</a></ul>",
            "documents",
            [{"name": "Plan", "url": "https://exbury.example/plan.pdf"}],
        ),
    ],
)
def test_a_text_that_the_first_pages_lack_becomes_a_field(usual, late, name, value):
    guess, pages = guess_with(lambda _: usual)
    assert extra(guess, pages[0]) == {}
    assert extra(guess, page_of(200, more=late)) == {name: value}
