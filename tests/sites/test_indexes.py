"""A list that goes on under a link for each year, month or letter is read whole, and no other."""

import calendar
from urllib.parse import quote, unquote

import pytest

from deepwell import IncompleteError, Site
from tests.support.asking import query
from tests.support.registry import page
from tests.support.server import Answer, redirect

YEARS = ["2024", "2023", "2022", "2021"]
NAMES = ["3 Rivers", "Abbey", "Alder", "Birch", "Cedar", "Maple", "Willow", "Ängby"]
RULINGS = [
    {
        "number": f"R-{500 - n}",
        "name": f"{NAMES[n % 8]} {('Mill', 'Forge', 'Quay')[n % 3]}",
        "decided": f"{YEARS[n // 13]}-{12 - n % 13 // 5 * 4:02}-{28 - n % 13:02}",
    }
    for n in range(52)
]
ALL = sorted(one["number"] for one in RULINGS)


def of(start, field="decided"):
    return [one for one in RULINGS if one[field].startswith(start)]


def table(rows, headings=("Number", "Name", "Decided")):
    if not rows:
        return "<p>No results found.</p>"
    lines = "".join(
        f'<tr><td><a href="/ruling/{one["number"]}">{one["number"]}</a>'
        f"<td>{one['name']}<td>{one['decided']}"
        for one in rows
    )
    return f"<table><tr>{''.join(f'<th>{text}' for text in headings)}{lines}</table>"


def paged(asked, rows, size=10, counts=False):
    number = int(asked.get("page", "1"))
    kept = "".join(f"{name}={quote(value)}&" for name, value in asked.pairs if name != "page")
    onward = f'<a href="?{kept}page={number + 1}">Next</a>' if number * size < len(rows) else ""
    count = f"<p>{len(rows)} results</p>" if counts else ""
    return count + table(rows[number * size - size : number * size]) + onward


def links(labels, href, current=None, mark="{}"):
    each = (
        mark.format(label) if label == current else f'<a href="{href.format(label)}">{label}</a>'
        for label in labels
    )
    return f"<p>{' | '.join(each)}</p>"


def last_part(asked):
    return unquote(asked.path).rstrip("/").rpartition("/")[2].removesuffix(".html")


def year_of(asked, usual="2024"):
    return next((year for year in YEARS if year in asked.target), usual)


def plain_current(asked):
    year = year_of(asked)
    return links(YEARS, "/rulings-{}.html", year) + table(of(year))


def unmarked_with_pagers(asked):
    return links(YEARS, "/rulings/{}") + paged(asked, of(year_of(asked)), counts=True)


def pagers_with_no_totals(asked):
    year = year_of(asked)
    return links(YEARS[::-1], "/rulings?year={}", year, "<b>{}</b>") + paged(asked, of(year))


def tabs_at_other_paths(asked):
    year = year_of(asked)
    tabs = "".join(
        f'<li class="{"active" * (y == year)}"><a href="/y/{y}">Rulings {y}</a>' for y in YEARS
    )
    return f'<ul class="nav-tabs">{tabs}</ul>{table(of(year))}'


def archive_of_older_years(asked):
    items = "".join(
        f'<li><a href="/rulings/archive/{y}">{y}/{int(y) % 100 + 1}</a>' for y in YEARS[1:]
    )
    return f"{table(of(year_of(asked)))}<aside><h3>Archive</h3><ul>{items}</ul></aside>"


def latest_and_archive(asked):
    year = year_of(asked, None)
    rows = paged(asked, of(year)) if year else table(RULINGS[:10])
    return rows + links(YEARS, "/archive/{}")


def redirected(asked):
    if not asked.get("year"):
        return redirect("/rulings?year=2024")
    return links(YEARS, "?year={}") + table(of(asked.get("year")))


def only_years(asked):
    if year := year_of(asked, None):
        return f'<a href="/rulings">Back</a>{table(of(year))}'
    items = "".join(f'<li><a href="/rulings/{year}">{year}</a>' for year in ["2025", *YEARS])
    return "<p>No results found.</p>" if "2025" in asked.path else f"<ul>{items}</ul>"


def months_within_years(asked):
    year, month = year_of(asked), int(asked.get("m", "12"))
    names = " ".join(
        name if n == month else f'<a href="/rulings?y={year}&m={n}">{name}</a>'
        for n in (4, 8, 12)
        for name in [calendar.month_abbr[n]]
    )
    return links(YEARS, "/rulings?y={}", year) + f"<p>{names}</p>" + table(of(f"{year}-{month:02}"))


def sliding_years(asked):
    at = YEARS.index(year := year_of(asked))
    return links(YEARS[max(at - 1, 0) : at + 2], "/rulings/{}", year) + table(of(year))


def overlapping_years(asked):
    at = 13 * YEARS.index(year_of(asked))
    return links(YEARS, "/rulings/{}") + table(RULINGS[at : at + 16])


def one_ruling_so_far(asked):
    year = year_of(asked, None)
    rows = [one for one in of(year) if one != RULINGS[0]] if year else RULINGS[:1]
    return links(["2025", *YEARS], "/rulings/{}", year or "2025") + table(rows)


def years_and_earlier(asked):
    rows = of("2022") + of("2021") if "earlier" in asked.path else of(year_of(asked))
    return links([*YEARS[:2], "earlier"], "/rulings/{}") + table(rows)


def only_the_year_before(asked):
    before = int(year := year_of(asked)) - 1
    return table(of(year)) + f'<a href="/rulings/{before}">« {before}</a>' * (str(before) in YEARS)


def year_in_the_session(asked):
    year = year_of(asked, None) or asked.headers.get("cookie", "y=2024")[2:]
    rows = of(year)[10:] if asked.get("page") else of(year)[:10]
    onward = "" if asked.get("page") else '<a href="/rulings?page=2">Next</a>'
    body = f"{links(YEARS, '/rulings?y={}')}<p>13 results</p>{table(rows)}{onward}"
    return Answer(page(body), headers={"Set-Cookie": f"y={year}"})


def of_letter(letter):
    return of("3" if letter in ("0-9", "other") else letter.upper(), "name")


def some_letters_unlinked(asked):
    letter = asked.get("l", "A")
    row = " ".join(
        f'<a href="?l={quote(one)}">{one}</a>' if of_letter(one) and one != letter else one
        for one in ["0-9", *"ABCDELMNWXÄ"]
    )
    return f"<div>{row}</div>" + paged(asked, of_letter(letter))


def all_letters_linked(asked):
    letter = last_part(asked).replace("rulings", "a")
    row = "".join(f'<li><a href="/rulings/{one}.html">{one.upper()}</a>' for one in "abcdmwzä")
    row += '<li><a href="/rulings/other.html">Other</a>'
    return f"<ul>{row}</ul>{table(of_letter(letter))}"


def only_letters(asked):
    letter = asked.get("l")
    row = links([*"ABCDMWÄ"], "?l={}").replace("<p>", '<p><a href="?l=3">#</a> | ')
    return row + (table(of_letter(letter)) if letter else "<p>Pick a letter.</p>")


@pytest.fixture
def read(serve, web):
    """Returns the sorted numbers that an address gives, and the targets that were asked for."""

    def run(body, path="/rulings"):
        def answer(asked):
            content = body(asked)
            return page(content) if isinstance(content, str) else content

        server = serve(answer)
        results = query(Site(url=server.url + path, submit="none", paging="http"), web=web)
        numbers = sorted(record["number"] for record in results)
        return numbers, [one.target for one in server.log if one.path != "/robots.txt"]

    return run


@pytest.mark.parametrize(
    "body",
    [
        plain_current,
        unmarked_with_pagers,
        pagers_with_no_totals,
        tabs_at_other_paths,
        archive_of_older_years,
        latest_and_archive,
        redirected,
        only_years,
        months_within_years,
        sliding_years,
        overlapping_years,
        one_ruling_so_far,
        years_and_earlier,
        only_the_year_before,
        year_in_the_session,
        some_letters_unlinked,
        all_letters_linked,
        only_letters,
    ],
)
def test_a_list_at_several_addresses_is_read_whole(read, body):
    assert read(body)[0] == ALL


def test_a_letter_in_the_address_is_no_filter_and_a_year_is(read):
    assert read(some_letters_unlinked, "/rulings?l=B")[0] == ALL
    numbers, asked = read(redirected, "/rulings?year=2022")
    assert numbers == sorted(one["number"] for one in of("2022"))
    assert len(asked) == 1


def filtered_by_year(asked):
    return links(YEARS, "?year={}") + paged(asked, of(asked.get("year")), counts=True)


def test_links_that_filter_a_whole_list_are_tried_once(serve, web):
    server = serve(lambda asked: page(filtered_by_year(asked)))
    results = query(Site(url=server.url, submit="none", paging="http"), web=web)
    assert len(results.all()) == len(RULINGS)
    assert sum("year" in one.target for one in server.log) == 2
    server.log.clear()
    assert len(query(results.site, web=web).all()) == len(RULINGS)
    assert not any("year" in one.target for one in server.log)


def test_a_resumed_list_goes_on_to_its_other_years(serve, web, tmp_path):
    def body(asked):
        return page(links(YEARS, "/rulings/{}") + paged(asked, of(year_of(asked)), size=3))

    server = serve(body)
    site = Site(url=f"{server.url}/rulings", submit="none", paging="http")
    options = {"journal": tmp_path / "run.resume", "web": web}
    with query(site, **options) as interrupted:
        [next(interrupted) for _ in range(11)]
    server.log.clear()
    assert sorted(record["number"] for record in query(site, resume=True, **options)) == ALL
    assert "/rulings?page=2" not in [one.target for one in server.log]


MILLS = [one for one in RULINGS if "Mill" in one["name"]]


def category(rows, years=YEARS, current=None):
    def body(asked):
        year = year_of(asked, None)
        return paged(asked, of(year) if year else rows) + links(years, "/{}/", current)

    return body


@pytest.mark.parametrize(
    ("rows", "years"),
    [
        (MILLS, YEARS),
        (MILLS, YEARS[1:]),
        ([*MILLS[:3], *MILLS[-3:]], YEARS[1:]),
        ([*RULINGS[:10], *MILLS[5:]], YEARS),
    ],
)
def test_the_archive_of_the_whole_site_is_no_part_of_one_category(read, rows, years):
    numbers, _ = read(category(rows, years), "/category/mills")
    assert numbers == sorted(one["number"] for one in rows)


@pytest.mark.parametrize(
    "body", [category(MILLS[:5], YEARS[1:]), category(RULINGS[:3]), category(MILLS, current="2024")]
)
def test_an_archive_that_may_be_the_whole_sites_is_said_and_not_merged(serve, web, body):
    server = serve(lambda asked: page(body(asked)))
    site = Site(url=f"{server.url}/category/mills", submit="none", paging="http")
    given = []
    with pytest.raises(IncompleteError, match="archive of the whole site"):
        given.extend(query(site, web=web))
    assert 0 < len(given) <= len(MILLS)


def with_other_columns(years, current=None):
    def body(asked):
        year = year_of(asked)
        is_other = year in years and year in asked.target
        rows = table(of(year), ("Report", "Author", "Printed")) if is_other else table(of(year))
        return rows + links(YEARS, "/rulings/{}", current)

    return body


def test_years_of_other_columns_are_not_merged(read):
    numbers, asked = read(with_other_columns(YEARS))
    assert numbers == sorted(one["number"] for one in of("2024"))
    assert len(asked) <= 5


@pytest.mark.parametrize("body", [with_other_columns(["2021"]), with_other_columns(YEARS, "2024")])
def test_a_year_of_the_list_that_has_other_columns_is_said(read, body):
    with pytest.raises(IncompleteError, match=r"under '202\d' were not read"):
        read(body)


def test_a_year_that_fails_is_said(read):
    def body(asked):
        return Answer("Not found", 404) if "2022" in asked.path else plain_current(asked)

    with pytest.raises(IncompleteError, match="2022"):
        read(body)


FORM = f"""<form action="/find"><label>Name <input name="name"></label>
<label>Year <select name="year"><option value="">Any<option>{"<option>".join(YEARS)}</select></label>
<button>Search</button></form>"""


def searchable(asked):
    """Hits come by letter, and each page has links to whole years too."""
    if asked.path == "/":
        return page(FORM)
    name, year, letter = asked.get("name"), asked.get("year"), asked.get("l", "A")
    hits = [one for one in of(year) if name.lower() in one["name"].lower()]
    letters = links([*"ABCMWÄ"], f"/find?name={name}&year={year}&l={{}}", letter, "<b>{}</b>")
    shown = [one for one in hits if one["name"][0] == letter]
    return page(letters + table(shown) + links(YEARS, "/find?year={}"))


def test_only_the_links_that_keep_the_query_are_followed(serve, web):
    server, site = serve(searchable), None
    for terms, wanted in (
        ("name=mill", [one for one in RULINGS if "Mill" in one["name"]]),
        ("name=maple", of("Maple", "name")),
        ("year=2022", of("2022")),
    ):
        results = query(site or server.url, terms, web=web)
        numbers = {record["number"] for record in results}
        assert numbers == {one["number"] for one in wanted if one["name"][0].isalpha()}
        site = results.site.but(submit="http", http_keys=None, paging="http")
    assert not any(one.get("year") in ("2024", "2023", "2021") for one in server.log)
