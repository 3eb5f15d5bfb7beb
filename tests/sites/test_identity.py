"""Which rows are the same record: across lists, across routes, and between the pages of a list."""

import pytest

from deepwell import Page
from deepwell.sites.evidence.tally import Repeats
from deepwell.sites.identity.record_id import id_of_object, id_of_own_page, ids_of_rows, own_part
from deepwell.sites.identity.repeats import PageHistory, gained, is_same_page
from deepwell.sites.identity.seen import Seen

SITE = "http://a.test"


def ids(*rows, before=0, address="/find"):
    """The ids of a table's rows. Each is a record, whose `link` and `heading` are in no cell."""
    markup = ""
    for row in rows:
        cells = [value for key, value in row.items() if key not in ("link", "heading")]
        if "link" in row:
            cells[-1] = f'<a href="{row["link"]}">{cells[-1]}</a>'
        markup += "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells)
    spans = [[row] for row in Page(f"<table>{markup}</table>").document.select("tr")]
    return ids_of_rows(rows, spans, (), SITE + address, before)


def firm(name, query=""):
    return {"name": name, "link": f"{SITE}/firm/{name}{query}"}


def linked(names):
    """A page with a linked row for each letter."""
    return ids(*map(firm, names))


def plain(names):
    """The same with nothing that identifies a row."""
    return ids(*({"name": name} for name in names))


def ranked(names, before=0):
    rows = ({"rank": f"{n}."} | firm(name) for n, name in enumerate(names, before + 1))
    return ids(*rows, before=before)


def new_in_last(*lists, **settings):
    """Whether each record of the last list is new, after the lists before it."""
    seen = Seen(**settings)
    for each in lists:
        seen.start_list()
        are_new = [seen.add(record_id) for record_id in each]
    return are_new


def test_a_record_keeps_its_identity_at_another_rank():
    assert new_in_last(ranked("abc"), ranked("cda")) == [False, True, False]
    assert new_in_last(ranked("abc", before=20), ranked("cda")) == [False, True, False]


def test_a_number_that_does_not_count_the_rows_tells_records_apart():
    def lots(*numbers):
        return ids(*({"lot": str(number), "name": "Oak"} for number in numbers))

    assert new_in_last(lots(4, 9), lots(9, 12)) == [False, True]


def test_an_id_that_happens_to_count_the_rows_is_still_an_id():
    def lots(*pairs):
        return ids(*({"id": str(number), "name": name} for number, name in pairs))

    assert new_in_last(lots((1, "Oak"), (2, "Ash")), lots((2, "Ash"), (7, "Oak"))) == [False, True]


@pytest.mark.parametrize("start", [0, 1])
def test_a_counter_in_a_link_is_no_part_of_the_record(start):
    def counted(names):
        return ids(*(firm(name, f"?pos={n}") for n, name in enumerate(names, start)))

    assert new_in_last(counted("abc"), counted("cda")) == [False, True, False]


def test_an_id_in_a_link_tells_rows_that_look_alike_apart():
    def permits(*numbers):
        return ids(*(firm("Permit", f"?no={number}") for number in numbers))

    assert new_in_last(permits(31, 47), permits(47, 58)) == [False, True]


@pytest.mark.parametrize("carried", ["?q={}", "?back=%2Ffind%3Fq%3D{}"])
def test_the_query_that_a_link_carries_is_no_part_of_the_record(carried):
    def found(word, names):
        rows = (firm(name, carried.format(word)) for name in names)
        return ids(*rows, address=f"/find?q={word}")

    assert new_in_last(found("oak", "ab"), found("ash", "bc")) == [False, True]


def test_a_records_age_is_no_part_of_it_but_its_date_is():
    def posted(when):
        return ids({"posted": when, "name": "Oak"})

    assert new_in_last(posted("2 minutes ago"), posted("3 minutes ago")) == [False]
    assert new_in_last(posted("2021-03-01"), posted("2021-03-02")) == [True]


def test_equal_records_within_a_list_are_all_given():
    assert new_in_last(plain("aab")) == [True, True, True]


def test_a_later_list_gives_only_the_equal_records_that_it_has_more_of():
    assert new_in_last(plain("aab"), plain("aaab")) == [False, False, True, False]
    assert new_in_last(plain("aa"), plain("a"), plain("aa")) == [False, False]


def test_equal_rows_under_different_headings():
    def under(heading):
        return ids({"heading": heading, "name": "Oak"})

    assert new_in_last(under("Alder"), under("Birch"), by_heading=True) == [True]
    assert new_in_last(under("Alder"), under("Alder"), by_heading=True) == [False]


def objects(*records, **members):
    return [id_of_object(record | members, record, record.get("link")) for record in records]


def test_a_record_is_known_by_whichever_route_it_came():
    by_api = objects(firm("a"), firm("b"))
    assert new_in_last(by_api, linked("bc")) == [False, True]
    assert new_in_last(linked("bc"), by_api) == [True, False]


def test_equal_records_are_counted_across_routes():
    assert new_in_last(objects({"name": "a"}, {"name": "a"}), plain("aaa")) == [False, False, True]


def test_an_objects_score_is_no_part_of_it_but_its_hidden_id_is():
    assert new_in_last(objects(firm("a"), score=3), objects(firm("a"), score=8)) == [False]
    one, other = (id_of_object({"id": n, "name": "a"}, {"name": "a"}, n) for n in (1, 2))
    assert new_in_last([one], [other]) == [True]


def test_a_record_is_known_on_its_own_page_by_its_address():
    own_page = [id_of_own_page({"name": "A Ltd", "link": None}, f"{SITE}/firm/a")]
    assert new_in_last(linked("ab"), own_page) == [False]
    assert new_in_last(linked("bc"), own_page) == [True]
    assert new_in_last(own_page, linked("ab")) == [False, True]


def test_records_that_share_a_link_to_something_else_are_different_by_any_route():
    def in_alder(name):
        return {"name": name, "town": "Alder", "link": f"{SITE}/town/alder"}

    assert new_in_last(objects(in_alder("a")), ids(in_alder("a"), in_alder("b"))) == [False, True]
    assert new_in_last(ids(in_alder("a")), ids(in_alder("b"))) == [True]


def test_a_record_with_another_snippet_is_like_the_one_that_was_given():
    def hits(snippet, names):
        return ids(*({"snippet": f"{snippet} {name}"} | firm(name) for name in names))

    seen = Seen.of(hits("an oak", "ab"))
    assert [seen.has(hit) for hit in hits("an ash", "bc")] == [False, False]
    assert [seen.has_like(hit) for hit in hits("an ash", "bc")] == [True, False]


def test_records_are_remembered_once_their_keys_have_left_the_memory(monkeypatch):
    monkeypatch.setattr("deepwell.sites.identity.key_counts.MOST_KEYS_IN_MEMORY", 2)
    assert new_in_last(plain("aabcde"), plain("aaaef")) == [False, False, True, False, True]


def history_of(*pages):
    history = PageHistory()
    for page in pages:
        history.add(page)
    return history


@pytest.mark.parametrize(
    ("names", "new", "repeats"),
    [
        ("ghi", [0, 1, 2], Repeats(0)),
        ("agh", [1, 2], Repeats(1, "pinned")),
        ("ghc", [0, 1], Repeats(1, "pinned")),
        ("fgh", [1, 2], Repeats(1, "edge")),
        ("fghi", [1, 2, 3], Repeats(1, "extra")),
        ("gbh", [0, 2], Repeats(1, "scattered")),
        ("def", [], Repeats(3)),
        ("abc", [], Repeats(3)),
    ],
)
def test_where_a_pages_repeats_stand(names, new, repeats):
    history, page = history_of(linked("abc"), linked("def")), linked(names)
    assert history.new(page, appends=False) == new
    assert history.repeats(page, new) == repeats


def test_a_repeat_is_known_at_its_new_rank():
    history, page = history_of(ranked("abc")), ranked("cde", before=3)
    assert history.new(page, appends=False) == [1, 2]
    assert history.repeats(page, [1, 2]) == Repeats(1, "edge")


def test_a_row_with_no_id_that_an_earlier_page_had_is_kept_but_in_doubt():
    history = history_of(plain("abc"))
    assert history.new(plain("dbe"), appends=False) == [0, 1, 2]
    assert history.has_equal_elsewhere(plain("dbe"))
    assert not history.has_equal_elsewhere(plain("def"))


def test_a_list_with_equal_rows_on_one_page_may_have_them_across_pages():
    history = history_of(plain("aab"))
    assert history.new(plain("bca"), appends=False) == [0, 1, 2]
    assert not history.has_equal_elsewhere(plain("bca"))


@pytest.mark.parametrize(
    ("later", "new"), [("abcde", [3, 4]), ("bcde", [2, 3]), ("abca", [3]), ("abc", [])]
)
def test_a_list_that_grows_or_scrolls_gains_only_its_new_rows(later, new):
    assert gained(plain(later), plain("abc")) == new


def test_a_row_that_changes_in_place_is_not_gained():
    before = ids({"views": "7"} | firm("a"), {"views": "9"} | firm("b"))
    after = ids({"views": "8"} | firm("a"), {"views": "9"} | firm("b"), {"views": "1"} | firm("c"))
    assert gained(after, before) == [2]


def test_a_page_is_the_same_with_new_tokens_in_its_links_unless_only_links_differ():
    def visit(token, names):
        return ids(*(firm(name, f"?t={token}{at}x") for at, name in enumerate(names)))

    assert is_same_page(visit("k", "abc"), visit("m", "abc"))
    assert not is_same_page(visit("k", "abc"), visit("k", "abd"))
    assert not is_same_page(visit("k", "aaa"), visit("m", "aaa"))


def test_a_link_is_the_same_whatever_words_it_highlights():
    carried = ["q=Mill works", "page=2"]
    assert own_part("/firm?id=2&mark[]=mill&mark[]=works", carried) == "/firm?id=2"
    assert own_part("/firm?id=millpond", carried) == "/firm?id=millpond"


def test_a_row_that_gets_its_values_as_it_scrolls_into_view_is_not_new():
    def view(numbers, filled):
        records = [
            {"time": "4 s" if n in filled else "…", "link": f"https://firms.example/{n}"}
            for n in numbers
        ]
        cells = "".join(f"<p>{record['time']} {record['link']}</p>" for record in records)
        spans = [[row] for row in Page(cells).document.select("p")]
        return ids_of_rows(records, spans, (), "https://firms.example/")

    assert gained(view(range(3, 9), range(3, 7)), view(range(6), range(3))) == [3, 4, 5]
