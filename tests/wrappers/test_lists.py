"""Which rows of a page a guess takes for its list."""

import calendar

import pytest

from deepwell import IncompleteError, Page, Wrapper, extract, guess

TOPICS = ["Rules", "Forms", "Fees", "Judges", "Juries", "Careers", "Library", "Contacts"]
MENU = "<ul>{}</ul>".format(
    "".join(
        f"<li><a href=/{part}>{part}</a><ul>"
        + "".join(f"<li><a href=/{part}/{t}>{t} for {part}</a><p>All on {t}</p>" for t in TOPICS)
        + "</ul>"
        for part in ("visitors", "lawyers", "students")
    )
)
PARTIES = ["Alder", "Birch", "Cedar", "Dune", "Elm", "Fern", "Gorse"]
LINK = "<a href=/op/{number}.pdf>{name}</a>"


def cases(start, count):
    return [
        {
            "number": f"24-{101 + 7 * n}",
            "name": f"{PARTIES[n % 7]} v. {PARTIES[(3 * n + 1) % 5]}",
            "date": f"March {n // 3 + 1}, 2024",
        }
        for n in range(start, start + count)
    ]


def framed(content, source="page.html"):
    note = "<p>Opinions are posted on the day that they are filed.</p>"
    address = "<p>1 Court Street<br>Northby<br>555-0100</p>"
    return Page(f"<div>{MENU}</div><div id=text>{note}{content}</div><div>{address}</div>", source)


def each(row, rows, between=""):
    return between.join(row.format(**case) for case in rows)


def by_date(rows, draw):
    groups = [rows[at : at + 3] for at in range(0, len(rows), 3)]
    return "".join(draw(group[0]["date"], group) for group in groups)


def side_by_side(rows):
    cells = [f"<td>{{number}}<td>{LINK}<td>{{date}}".format(**case) for case in rows]
    body = "".join(f"<tr>{''.join(cells[at : at + 2])}" for at in range(0, len(cells), 2))
    return f"<table><tr>{'<th>No.<th>Case<th>Filed' * 2}{body}</table>"


def hand_edited(date, group):
    rows = ("<p>{}</p>", "<p><span><font>{}</font></span></p>")
    entries = (rows[at % 2].format(f"{LINK} {{number}}".format(**c)) for at, c in enumerate(group))
    return f"<p><b>{date}</b></p>{''.join(entries)}"


LAYOUTS = {
    "lines": lambda rows: f"<font>{each(f'{{number}} {LINK} {{date}}<br>', rows)}</font>",
    "lines under a date": lambda rows: by_date(
        rows, lambda date, group: f"<p><b>{date}</b>{each(f'<br>{{number}} {LINK}', group)}</p>"
    ),
    "paragraphs of lines": lambda rows: each(f"{{number}}<br>{LINK}<br>{{date}}", rows, "<br><br>"),
    "a pre": lambda rows: "<pre>{}</pre>".format(
        each(f"{{number}}. <b>{LINK}</b>\n  - filed {{date}}\n\n", rows)
    ),
    "lines in a cell after their date": lambda rows: "<table>{}</table>".format(
        by_date(
            rows, lambda d, group: f"<tr><td>{d}<td>{each(f'{LINK} {{number}}', group, '<br>')}"
        )
    ),
    "two records in a row": side_by_side,
    "paragraphs in unlike markup": lambda rows: by_date(rows, hand_edited),
    "paragraphs between rules": lambda rows: each(
        f"<p><b>{{date}}</b></p><p>{LINK}</p><p>{{number}}</p>", rows, "<hr>"
    ),
}


def assert_has(found, wanted):
    assert len(found) == len(wanted)
    for record, case in zip(found, wanted, strict=True):
        assert all(value in str(record) for value in case.values())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_records_that_are_not_one_element_each(layout):
    draw = LAYOUTS[layout]
    saved = Wrapper.model_validate_json(guess(framed(draw(cases(0, 9)))).to_json())
    for rows in cases(0, 9), cases(9, 7):
        assert_has(saved.extract(framed(draw(rows))), rows)


def test_the_lines_of_records_are_not_records():
    page = framed(each(f"<p>{LINK}<br>Filed {{date}}<br>Decided {{date}}</p>", cases(0, 5)))
    assert len(guess(page).extract(page)) == 5


def test_two_spaces_in_one_line_of_a_pre_are_no_columns():
    rows = cases(0, 6)
    wrapper = guess(framed(LAYOUTS["a pre"](rows)))
    found = wrapper.extract(framed(LAYOUTS["a pre"]([rows[0] | {"name": "In re  Ash"}])))
    assert found[0]["title"] == "In re Ash"


def test_names_that_only_broken_markup_has():
    page = framed('<ahref="x" b"c=1>See</a><br>' + LAYOUTS["lines"](cases(0, 4)))
    assert_has(guess(page).extract(page), cases(0, 4))


@pytest.mark.parametrize("count", [1, 2])
def test_a_few_filings_outweigh_a_long_menu(count):
    page = framed(f"<ul>{each(f'<li>{LINK} <i>{{number}}</i> {{date}}', cases(0, count))}</ul>")
    assert_has(guess(page).extract(page), cases(0, count))


@pytest.mark.parametrize(
    ("day", "event"),
    [
        ("<div>{}</div>", "<div class=event><a href=/{number}>{name}</a> <i>9:30</i></div>"),
        ("<b>{}</b>", "<p><a href=/{number}>{name}</a></p>"),
        ("{}", "<br>9:30 <a href=/{number}>{name}</a>"),
    ],
)
def test_each_event_of_a_month_is_a_record_with_its_day(day, event):
    events = [
        case | {"day": str(number)}
        for case, number in zip(cases(0, 5), (2, 9, 9, 16, 30), strict=True)
    ]

    def cell(number):
        own = each(event, (one for one in events if one["day"] == str(number)))
        return f"<td class={'today' if number == 16 else 'plain'}>{day.format(number or '')}{own}"

    weeks = "".join(f"<tr>{''.join(map(cell, week))}" for week in calendar.monthcalendar(2024, 4))
    page = framed(f"<table><tr><th>{'<th>'.join(calendar.day_abbr)}{weeks}</table>")
    found = guess(page).extract(page)
    assert [record["group"] for record in found] == [one["day"] for one in events]
    assert_has(found, [{"name": one["name"]} for one in events])


def table(headings, row, rows):
    return f"<table><tr><th>{'<th>'.join(headings)}{each(f'<tr>{row}', rows)}</table>"


OPEN = table(["Number", "Case", "Filed"], "<td>{number}<td>{name}<td>{date}", cases(0, 6))
CLOSED = table(["Number", "Filed", "Result"], "<td>{number}<td>{date}<td>Upheld", cases(6, 1))


def test_the_values_of_a_second_table_stand_under_their_own_headings():
    page = framed(OPEN + CLOSED)
    found = guess(page).extract(page)
    assert len(found) == 7
    assert [list(record.values()) for record in (found[0], found[-1])] == [
        ["24-101", "Alder v. Birch", "March 1, 2024", None],
        ["24-143", None, "March 3, 2024", "Upheld"],
    ]


def test_tables_of_dated_documents_are_one_list_under_any_headings():
    first = table(["No.", "Case", "Filed"], f"<td>{{number}}<td>{LINK}<td>{{date}}", cases(0, 6))
    second = table(["Day", "Order"], f"<td>{{date}}<td>{{number}} {LINK}", cases(6, 3))
    page = framed(first + second)
    assert len(guess(page).extract(page)) == 9


def test_a_table_in_a_sidebar_is_no_second_table():
    side = table(["Code", "Office", "Shut"], "<td>{number}<td>{name}<td>{date}", cases(9, 2))
    page = framed(f"{OPEN}<aside>{side}</aside>")
    assert len(guess(page).extract(page)) == 6


def test_a_table_that_only_a_later_page_has_is_not_passed_over_in_silence():
    later = table(["Number", "Case", "Filed"], "<td>{number}<td>{name}<td>{date}", cases(7, 4))
    with pytest.raises(IncompleteError, match="a table that the guessed wrapper does not read"):
        list(extract([framed(OPEN), framed(later + CLOSED)]))


def test_a_bold_date_over_the_next_group_is_no_value_of_the_record_before():
    row = f"<font>{LINK} {{number}}</font><br>"
    rows = cases(0, 12)
    groups = (rows[:3], rows[3:6], rows[6:9], rows[9:])
    listed = "".join(f"<b>{group[0]['date']}</b><br>{each(row, group)}<br>" for group in groups)
    page = framed(f"<p><font>Opinions</font></p>{listed}")
    assert_has(guess(page).extract(page), rows)


def test_a_menu_that_is_built_like_a_list_of_links_is_no_part_of_it():
    menu = "".join(f"<li><a href=/{topic}.htm>{topic}</a>" for topic in TOPICS * 3)
    links = each("<li><a href=/opinion?id={number}>{name}</a>", cases(0, 6))
    page = Page(f"<div><ul>{menu}</ul></div><div><ul>{links}</ul></div>")
    assert_has(guess(page).extract(page), [{"name": case["name"]} for case in cases(0, 6)])
    assert guess(Page(f"<ul>{menu}</ul><p>Nothing has been filed.")) is None


def test_dates_with_no_links_outweigh_a_few_headlines():
    headlines = each("<li><a href=/news/{number}>Hearing in {name}</a> <i>{date}</i>", cases(9, 4))
    dates = each("<li>{date} - Regular meeting at 7:00 pm", cases(0, 24)[::3])
    page = Page(f"<div><ol>{dates}</ol></div><div><ul>{headlines}</ul></div>")
    assert len(guess(page).extract(page)) == 8


def test_the_letters_over_a_date_picker_are_no_shared_headings():
    page = framed(table("ECF", "<td>1<td>2<td>3", cases(0, 2)) + OPEN)
    assert len(guess(page).extract(page)) == 6


def test_a_table_that_stood_there_before_the_query_is_no_part_of_the_answer():
    page = framed(OPEN + CLOSED)
    assert len(guess(page, unlike=framed(CLOSED), words=["alder"]).extract(page)) == 6
    assert len(guess(page, unlike=framed(CLOSED)).extract(page)) == 7


def news(rows):
    card = "<div class=news><h3><a href=/news/{number}>{name}</a></h3><p>Posted {date}</p></div>"
    return f"<div>{each(card, rows)}</div>"


def firms(*names):
    rows = (f"<li><a href=/firm/{name}>{name} Mill</a> <span>Northby</span>" for name in names)
    return f"<ol>{''.join(rows)}</ol>"


def test_the_list_is_what_differs_from_the_page_before():
    before, after = framed(news(cases(0, 20))), framed(news(cases(0, 20)) + firms(*PARTIES[:3]))
    assert len(guess(after, unlike=before).extract(after)) == 3


def test_a_list_that_no_query_has_changed_is_still_the_list():
    listed = news(cases(0, 20))
    after = framed(f"<ul><li><a href=?all>Remove</a> <b>Year: 2024</b></ul>{listed}")
    assert len(guess(after, unlike=framed(listed)).extract(after)) == 20


def test_what_all_pages_have_is_no_list():
    pages = [framed(news(cases(0, 6)) + firms(*PARTIES[at : at + 3])) for at in (0, 3)]
    assert [record["title"] for record in extract(pages)] == [f"{p} Mill" for p in PARTIES[:6]]
    with pytest.raises(IncompleteError, match="has no list"):
        list(extract([framed(f"<p>About {name}.</p>") for name in PARTIES[:2]]))


def test_two_copies_of_a_page_both_have_its_list():
    pages = [framed(f"<p>Updated at {hour}:00</p>{news(cases(0, 3))}") for hour in (8, 9)]
    assert len(list(extract(pages))) == 6


def test_a_guess_that_may_be_a_menu_says_so():
    with pytest.raises(IncompleteError, match=r"may be a menu.*deepwell learn"):
        list(extract([framed("")]))


def test_a_few_bare_links_to_documents_are_not_doubted():
    notice = "<p>{}</p>".format("Opinions may be revised until they are printed. " * 8)
    page = Page(f"<h1>Opinions</h1>{notice}<ul>{each(f'<li>{LINK}', cases(0, 6))}</ul>")
    assert [one["title"] for one in extract([page])] == [case["name"] for case in cases(0, 6)]


def test_a_footer_is_doubted_though_it_is_most_of_the_page():
    column = "<div class=part><h4>{0}</h4><p>All that the court says about its {0}</p>{1}</div>"
    links = "".join(f"<a href=/{topic}>{topic}</a> " for topic in TOPICS[:3])
    page = Page(
        f"<h1>Court</h1><footer>{''.join(column.format(t, links) for t in TOPICS)}</footer>"
    )
    with pytest.raises(IncompleteError, match="may be a menu"):
        list(extract([page]))


def guessed(markup):
    page = Page(markup)
    return guess(page).extract(page)


def test_rows_of_two_structures_that_take_turns_are_one_record():
    rows = each(f"<tr><td>{LINK}<td>{{date}}<tr><td>Affirmed<td><i>{{number}}</i>", cases(0, 6))
    records = guessed(f"<table>{rows}</table>")
    assert [one["reference"] for one in records] == [case["number"] for case in cases(0, 6)]


def test_every_other_row_with_a_further_link_is_still_a_record():
    row = "<li><h4>{name}</h4><a href=/{number}.pdf>Opinion</a>"
    dissent = " <a href=/d/{number}.pdf>Dissent</a>"
    rows = ((row + dissent * (n % 2)).format(**case) for n, case in enumerate(cases(0, 8)))
    assert len(guessed(f"<ul>{''.join(rows)}</ul>")) == 8


def test_bold_rows_head_groups_though_a_total_is_bold_too():
    rows = by_date(
        cases(0, 6),
        lambda date, group: f"<tr><td><b>{date}</b><td>" + each("<tr><td>{name}<td>20", group),
    )
    records = guessed(f"<table><tr><th>Case<th>Fee{rows}<tr><td><b>Total</b><td>120</table>")
    assert [one["group"] for one in records] == [case["date"] for case in cases(0, 6)]


def test_short_lists_of_terms_under_headings_are_one_list():
    entry = "<dt><a href=/c/{number}>{number}</a><dd>{name}"
    lists = by_date(
        cases(0, 6), lambda date, group: f"<h2>{date}</h2><dl>{each(entry, group)}</dl>"
    )
    assert [one["group"] for one in guessed(lists)] == [case["date"] for case in cases(0, 6)]


def test_a_table_of_properties_is_no_list_though_all_its_values_are_words():
    rows = "".join(f"<tr><th>{topic}<td>Ask the clerk about the {topic}" for topic in TOPICS)
    assert guess(Page(f"<table>{rows}</table>")) is None


def test_two_bare_links_to_numbered_documents_are_a_list():
    assert (
        len(guessed(f"<ul>{each('<li><a href=/{number}.pdf>{number}</a>', cases(0, 2))}</ul>")) == 2
    )


def test_documents_are_not_the_records_if_their_meetings_time_would_be_lost():
    links = "".join(
        f"<li><a href=/{kind}/{{number}}.pdf>{kind} for {{number}} of {{date}}</a>"
        for kind in ("Agenda", "Minutes")
    )
    meeting = f"<div class=meeting><h3>{{name}}</h3><p>10:00 am</p><ul>{links}</ul></div>"
    assert [one.get("time") for one in guessed(each(meeting, cases(0, 6)))] == ["10:00 am"] * 6


def test_a_column_that_one_table_lacks_is_null_in_all_its_rows():
    row = f"<tr><td>{{date}}<td>{LINK}<td>{{number}}"
    records = guessed(
        f"<table><tr><th>Date<th>Case<th>Docket{each(row, cases(0, 7))}</table>"
        f"<table><tr><th>Date filed<th>Case name<th>Docket{each(row, cases(7, 3))}</table>"
    )
    assert [bool(one["case_name"]) for one in records] == [False] * 7 + [True] * 3
