import pytest

from deepwell.errors import LearningError, UsageError
from deepwell.pages.page import Page
from deepwell.wrappers import Example, learn
from tests.wrappers.books import (
    BOOKS,
    CARDS,
    LAYOUTS,
    LINED_LAYOUTS,
    LOOSE_LAYOUTS,
    TABLE,
    listing,
    page,
    taught,
)


@pytest.mark.parametrize("layout", LAYOUTS | LOOSE_LAYOUTS | LINED_LAYOUTS)
def test_two_examples_teach_pages_of_many_one_or_no_records(layout):
    draw = (LAYOUTS | LOOSE_LAYOUTS | LINED_LAYOUTS)[layout]
    wrapper = taught(draw(BOOKS[:6]), *BOOKS[:2])
    for books in BOOKS, BOOKS[7:8], []:
        assert wrapper.extract(draw(books)) == books


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_example_teaches_a_marked_up_list(layout):
    draw = LAYOUTS[layout]
    assert taught(draw(BOOKS[:6]), BOOKS[0]).extract(draw(BOOKS)) == BOOKS


@pytest.mark.parametrize("draw", [CARDS, TABLE])
def test_a_list_of_one_is_still_a_list(draw):
    assert taught(draw(BOOKS[:1]), BOOKS[0]).extract(draw(BOOKS)) == BOOKS


def test_a_missing_field_shifts_nothing():
    shown = CARDS(BOOKS[:4]).body.replace("<p class=author>James Joyce</p>", "")
    found = taught(Page(shown), *BOOKS[:2]).extract(Page(shown))
    assert found == [*BOOKS[:2], BOOKS[2] | {"author": None}, BOOKS[3]]


def test_reordered_columns_shift_nothing():
    moved = listing(
        "<tr><td>{year}<td>{author}<td><a href=/>{title}</a>",
        "<table><tr><th>Year<th>Author<th>Title",
        "</table>",
    )
    assert taught(TABLE(BOOKS), *BOOKS[:2]).extract(moved(BOOKS)) == BOOKS


def test_rows_that_look_different_on_a_later_page_are_kept():
    draw = listing(
        "<li class={look}><a href=/>{title}</a> <i>{author}</i>", "<ul class=found>", "</ul>"
    )
    wrapper = taught(
        draw([book | {"look": "plain"} for book in BOOKS]), {"title": "Dune"}, {"title": "Emma"}
    )
    assert len(wrapper.extract(draw([book | {"look": "starred"} for book in BOOKS]))) == len(BOOKS)


def test_rows_that_no_rule_takes_can_be_listed():
    wrapper = taught(CARDS(BOOKS), *BOOKS[:2])
    later = Page(CARDS(BOOKS[:3]).body.replace("</ol>", "<li class=result><b>Kim</b></ol>"))
    assert wrapper.skipped(CARDS(BOOKS)) == []
    assert [row.text for row in wrapper.skipped(later)] == ["Kim"]


def test_equal_records_and_equal_values_are_kept():
    books = [BOOKS[0], BOOKS[0], {"title": "1984", "author": "1984", "year": "1984"}, BOOKS[1]]
    assert taught(CARDS(books), *books[:3]).extract(CARDS(books)) == books


def test_optional_and_repeated_fields():
    shown = page(
        "<div class=hit><h2>Dune</h2><b>$9</b><a class=tag>sf</a><a class=tag>desert</a></div>"
        "<div class=hit><h2>Emma</h2></div>"
        "<div class=hit><h2>Kim</h2><a class=tag>spy</a><a class=tag>spy</a><a>more</a></div>"
    )
    records = [
        {"title": "Dune", "price": "$9", "tags": ["sf", "desert"]},
        {"title": "Emma", "price": None, "tags": []},
    ]
    kim = {"title": "Kim", "price": None, "tags": ["spy", "spy"]}
    assert taught(shown, *records).extract(shown) == [*records, kim]


def test_nested_records():
    def book(title, *offers):
        return {"title": title, "offers": [{"shop": s, "price": p} for s, p in offers]}

    books = [
        book("Dune", ("Ann", "$9"), ("Bob", "$8")),
        book("Emma", ("Ann", "$4")),
        book("Kim"),
        book("Ada", ("Cy", "$1"), ("Di", "$2"), ("Ed", "$3")),
    ]
    offer = "<li><i>{shop}</i> <b>{price}</b>"
    shown = page(
        "".join(
            f"<article><h2>{b['title']}</h2><ul>{''.join(offer.format(**o) for o in b['offers'])}</ul></article>"
            for b in books
        )
    )
    assert taught(shown, *books[:2]).extract(shown) == books


JOBS = [
    {"job": job, "place": place, "state": state, "priority": priority}
    for priority, job, place, state in [
        ("urgent", "Replace beacon", "Blake", "CO"),
        ("urgent", "Replace beacon", "Fort Ross", "AK"),
        ("urgent", "Mow grass", "Baton Rouge, Ryan", "LA"),
        ("bug", "Inspect fence & gates", "Port at Sea", "TX"),
        ("wish", "Paint", "Teller", "AK"),
        ("wish", "Replace beacon", "Westport", "NY"),
    ]
]


@pytest.mark.parametrize("pair", [(0, 1), (0, 3), (1, 5)])
def test_a_title_is_cut_in_three_and_a_heading_is_inherited(pair):
    rows, priority = [], None
    for number, job in enumerate(JOBS):
        if job["priority"] != priority:
            rows.append(f"<tr><th colspan=2>{(priority := job['priority'])}")
        rows.append(
            "<tr><td>{0}<td><a href=/{0}>{job} at {place}, {state}</a>".format(number, **job)
        )
    shown = page(f"<table><tr><th>ID<th>Title{''.join(rows)}</table>")
    assert taught(shown, *(JOBS[at] for at in pair)).extract(shown) == JOBS


def test_a_year_is_cut_from_brackets_and_may_be_absent():
    titles = ["Dune (1965)", "Emma (1815)", "Ulysses (1922)", "Kim", "It (Part 1) (1986)"]
    shown = page("<ul class=films>" + "".join(f"<li>{title}" for title in titles) + "</ul>")
    found = taught(
        shown, {"title": "Dune", "year": "1965"}, {"title": "Emma", "year": "1815"}
    ).extract(shown)
    assert found[3:] == [{"title": "Kim", "year": None}, {"title": "It (Part 1)", "year": "1986"}]


def test_a_list_is_split_from_one_text():
    shown = page(
        "<p><b>Dune</b><i>Tags: sf, desert</i><p><b>Emma</b><i>Tags: love</i><p><b>Kim</b><i>Tags: a, b c, d</i></p>"
    )
    wrapper = taught(
        shown, {"title": "Dune", "tags": ["sf", "desert"]}, {"title": "Emma", "tags": ["love"]}
    )
    assert wrapper.extract(shown)[2]["tags"] == ["a", "b c", "d"]


def test_values_match_as_people_copy_them():
    books = [
        BOOKS[0] | {"title": "Du<mark>ne</mark>&nbsp;\n II"},
        BOOKS[1] | {"title": "Emma’s"},
        BOOKS[2],
    ]
    wrapper = taught(CARDS(books), {"title": " DUNE II"}, {"title": "Emma's"})
    assert [r["title"] for r in wrapper.extract(CARDS(books))] == ["Dune II", "Emma’s", "Ulysses"]


@pytest.mark.parametrize("link", ["/book/1965", "https://books.example/book/1965"])
def test_links_are_values_and_are_made_absolute(link):
    found = taught(CARDS(BOOKS), {"title": "Dune", "link": link}).extract(CARDS(BOOKS))
    assert found[1] == {"title": "Emma", "link": "https://books.example/book/1815"}


@pytest.mark.parametrize("count", [1, 3])
def test_detail_pages_follow_captions_not_positions(count):
    def detail(book, extra=""):
        rows = f"{extra}<tr><th>Author<td>{book['author']}<tr><th>Year<td>{book['year']}"
        return page(f"<h1>{book['title']}</h1><table>{rows}</table>")

    wrapper = learn([Example(detail(book), [book]) for book in BOOKS[:count]])
    assert wrapper.extract(detail(BOOKS[5], "<tr><th>Series<td>None")) == [BOOKS[5]]


def test_a_wrapper_suits_a_page_and_its_browser_snapshot(web):
    served = Page(CARDS(BOOKS).body.replace("</h3>", "<noscript><img src=x alt=y></noscript></h3>"))
    with web.open(served) as tab:
        markup = tab.evaluate(
            "() => (document.body.className = 'js', document.documentElement.outerHTML)"
        )
    snapshot = Page(markup, scripted=True)
    assert taught(served, *BOOKS[:2]).extract(snapshot) == BOOKS
    assert taught(snapshot, *BOOKS[:2]).extract(served) == BOOKS


def test_a_value_that_is_not_there_names_the_field_and_the_closest_text():
    with pytest.raises(
        LearningError, match=r"author 'Frank Hebert' .* closest text is 'Frank Herbert'"
    ):
        taught(CARDS(BOOKS), {"title": "Dune", "author": "Frank Hebert"})


def test_values_from_different_records_are_refused():
    with pytest.raises(LearningError, match=r"Franz Kafka|Emma"):
        taught(CARDS(BOOKS), BOOKS[0], BOOKS[2], BOOKS[1] | {"author": "Franz Kafka"})


def test_examples_with_nothing_in_them_are_refused():
    with pytest.raises(UsageError, match="has no value"):
        taught(CARDS(BOOKS), {"title": None})
    with pytest.raises(LearningError, match="No example has a value for price"):
        taught(CARDS(BOOKS), {"title": "Dune", "price": None})


@pytest.mark.parametrize(
    "row",
    [
        "<a href=/b>{title}</a> by <a href=/b>{author}</a><br>",
        "<a href=/b>{title}</a> [<a href=/t>text</a>] [<a href=/p>pdf</a>]<br>",
        "<dt>Title<dd>{title}<dt>Author<dd>{author}",
    ],
)
def test_one_field_is_told_from_the_look_alikes_that_take_turns_with_it(row):
    draw = listing(row, "<dl>", "</dl>")
    wrapper = taught(draw(BOOKS[:5]), {"title": "Dune"}, {"title": "Emma"})
    assert wrapper.extract(draw(BOOKS)) == [{"title": book["title"]} for book in BOOKS]


@pytest.mark.parametrize("layout", ["table", "cards", "sentences"])
@pytest.mark.parametrize("second", [2, 3])
def test_the_records_between_two_examples_are_kept(layout, second):
    shown = (LAYOUTS | LOOSE_LAYOUTS)[layout](BOOKS)
    wrapper = taught(shown, {"title": "Dune"}, {"title": BOOKS[second]["title"]})
    assert wrapper.extract(shown) == [{"title": book["title"]} for book in BOOKS]


def test_odd_and_sparse_rows_are_kept():
    prices = ["$1.50", "$2.50", "Free", "$4.50", "Ask us", "$6.50"]
    shown = page("<ul class=found>" + "".join(f"<li><b>{price}</b>" for price in prices) + "</ul>")
    wrapper = taught(shown, {"price": "$1.50"}, {"price": "$2.50"})
    assert [record["price"] for record in wrapper.extract(shown)] == prices

    sparse = TABLE(BOOKS).body.replace("<td>Jane Austen<td>1817", "<td><td>")
    assert len(taught(Page(sparse), *BOOKS[:2]).extract(Page(sparse))) == len(BOOKS)


def test_an_absent_field_does_not_take_its_neighbour_s_value():
    draw = listing("<li><b>{title}</b> <span>{author}</span> <span>{year}</span>", "<ol>", "</ol>")
    shown = Page(draw(BOOKS).body.replace("<span>Franz Kafka</span>", ""))
    assert taught(shown, *BOOKS[:2]).extract(shown)[3] == BOOKS[3] | {"author": None}


def test_one_property_of_several_pages_is_not_a_list():
    def detail(book):
        return page("<ul>" + "".join(f"<li>{k.title()}: {v}" for k, v in book.items()) + "</ul>")

    wrapper = learn([Example(detail(book), [{"author": book["author"]}]) for book in BOOKS[:2]])
    assert wrapper.extract(detail(BOOKS[5])) == [{"author": "Rudyard Kipling"}]


def test_every_group_of_an_index_is_read():
    def draw(*groups):
        entries = ("".join(f"<a href=/b>{b['title']}</a><br>" for b in one) for one in groups)
        return page("".join(f"<h2>Shelf {n}</h2><div>{one}</div>" for n, one in enumerate(entries)))

    shown = draw(BOOKS[:1], BOOKS[1:3], BOOKS[3:6], BOOKS[6:])
    for second in "Emma", "Kim":
        wrapper = taught(shown, {"title": "Dune"}, {"title": second})
        assert wrapper.extract(draw(BOOKS[:4], BOOKS[4:])) == [{"title": b["title"]} for b in BOOKS]


def test_the_chosen_candidate_is_logged(caplog):
    with caplog.at_level("INFO", logger="deepwell"):
        taught(next(iter(LAYOUTS.values()))(BOOKS), *BOOKS[:2])
    assert f"Chose the wrapper (tree, {len(BOOKS)} records, cost " in caplog.text


def test_an_address_that_stands_only_in_a_script_can_be_taught():
    row = """<li><a href="javascript:void(0)" onclick="window.open('/f/{0}.pdf')">File {0}</a>"""
    shown = Page("<ul>" + "".join(map(row.format, range(4))), url="http://court.example/")
    files = [{"name": f"File {n}", "file": f"http://court.example/f/{n}.pdf"} for n in range(4)]
    assert learn([Example(shown, files[:2])]).extract(shown) == files
