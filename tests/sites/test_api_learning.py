"""What is learned from a site's requests and replies. No site is needed to test it."""

import json
import time
from datetime import date, timedelta

import pytest

from deepwell.fetching.messages import Request, Response
from deepwell.sites.learning.probing import is_same_request
from deepwell.sites.routes.api.dating import has_recent_date
from deepwell.sites.routes.api.edits import applied, diff
from deepwell.sites.routes.api.layout import record_of, unshown_kinds
from deepwell.sites.routes.api.layout_learning import learn_layout
from deepwell.sites.routes.api.paging import learn_paging
from deepwell.sites.routes.api.replies import Reply, names_total
from deepwell.sites.routes.api.request_tree import request_of, tree_of
from deepwell.sites.routes.reading.envelope import failure_in, promises_more


@pytest.mark.parametrize(
    ("url", "body", "kind"),
    [
        ("http://a.test/find?q=oak%20ash&tag=a&tag=b", b"", ""),
        ("http://a.test/find?f%5B0%5D%5Bk%5D=a&f%5B1%5D%5Bk%5D=b&g%5B7%5D=c", b"", ""),
        ("http://a.test/find", b"q=oak+ash&page=2", "application/x-www-form-urlencoded"),
        ("http://a.test/graphql", b'{"variables":{"q":"oak","first":10}}', "application/json"),
    ],
)
def test_a_request_is_the_same_after_it_was_a_tree(url, body, kind):
    request = Request(url, "POST" if body else "GET", body, (("content-type", kind),) * bool(kind))
    assert request_of(tree_of(request)) == request


def test_conditions_that_each_take_the_first_index_are_numbered_in_turn():
    def tree(query):
        return tree_of(Request(f"http://a.test/find?{query}"))

    asked = ["f[0][field]=town&f[0][value]=Brill", "f[0][field]=name&f[0][value]=oak"]
    edits = [edit for one in asked for edit in diff(tree(""), tree(one))]
    assert applied(tree(""), edits) == tree(f"{asked[0]}&{asked[1].replace('0', '1')}")


def test_a_blank_value_that_the_second_page_left_out_is_still_sent():
    first, second = (Request(f"http://a.test/find?q=oak&{more}") for more in ("town=", "page=2"))
    reply = Reply(Response(first.url, 200), "/body")
    paging = learn_paging(tree_of(first), tree_of(second), second.url, reply, 10)
    assert [edit.at for edit in paging.edits] == ["/query/page"]


def paging_of(first, second, body, headers=()):
    urls = [f"http://a.test/find?{query}" for query in (first, second)]
    reply = Reply(Response(urls[0], 200, headers, json.dumps(body).encode()), "/body/items")
    return learn_paging(*(tree_of(Request(url)) for url in urls), urls[1], reply, 10)


@pytest.mark.parametrize("second", ["page=2&sig=77b0", "page=3&sig=a41c", "page=1&sig=a41c"])
def test_a_second_request_that_nothing_explains_teaches_no_paging(second):
    assert paging_of("page=1&sig=a41c", second, {"items": [{"id": 5}]}) is None


def test_a_signed_link_to_the_next_page_is_taken_from_the_reply():
    link = "/find?page=2&sig=77b0"
    requests = "page=1&sig=a41c", "page=2&sig=77b0"
    assert paging_of(*requests, {"items": [], "more": link}).cursor == "/body/more"
    header = (("link", f'<{link}>; rel="next"'),)
    assert paging_of(*requests, {"items": []}, header).cursor == "/headers/link next"


def test_a_last_id_that_equals_the_page_size_is_not_taken_for_an_offset():
    body = {"items": [{"id": n} for n in range(1, 11)]}
    assert paging_of("after=0", "after=10", body).cursor == "/last/id"
    assert paging_of("offset=0", "offset=10", body).cursor is None


def test_which_members_are_named_like_a_total():
    totals = ["/total", "/meta/totalCount", "/hits/total/value", "/numFound", "/nbHits"]
    others = ["/total_pages", "/pageCount", "/took", "/value", "/totalSize/unit"]
    assert list(filter(names_total, totals + others)) == totals


@pytest.mark.parametrize(
    ("failed", "healthy"),
    [
        ({"error": "Busy"}, {"error": None}),
        ({"errors": [{"message": "Busy"}]}, {"errors": []}),
        ({"errorCode": "17"}, {"errorCode": "0"}),
        ({"success": False}, {"success": True}),
        ({"ok": 0}, {"ok": 1}),
        ({"status": "FAILED"}, {"status": "OK"}),
        ({"status": 500}, {"status": 200}),
        ({"status": "error"}, {"items": [{"status": "error"}]}),
    ],
)
def test_a_reply_that_reports_a_failure_and_its_healthy_twin(failed, healthy):
    assert json.loads(failure_in(failed)) == failed
    assert failure_in(healthy) is None


def test_only_a_true_flag_outside_the_records_promises_more():
    assert promises_more({"data": {"firms": {"pageInfo": {"hasNextPage": True}}}})
    assert not promises_more({"has_more": False, "items": [{"more": True}]})


def layout_for(values, texts):
    items = [{"name": f"Firm {'abcd'[at]}", "value": value} for at, value in enumerate(values)]
    records = [
        {"name": item["name"], "cell": text} for item, text in zip(items, texts, strict=True)
    ]
    return learn_layout(list(zip(items, records, strict=True)))


@pytest.mark.parametrize(
    ("values", "texts", "new", "expected"),
    [
        ([1250.5, 30, 7.25], ["$1,250.50", "$30.00", "$7.25"], 98765.4, "$98,765.40"),
        ([125050, 3000, 725], ["1.250,50 €", "30,00 €", "7,25 €"], 9876540, "98.765,40 €"),
        (
            ["2021-03-04", "2020-11-25", "2019-03-17"],
            ["4 Mar 2021", "25 Nov 2020", "17 Mar 2019"],
            "1999-11-02",
            "2 Nov 1999",
        ),
        ([1, 2, 1, 2], ["Open", "Shut", "Open", "Shut"], 2, "Shut"),
        (
            [["a1", "b2"], ["c3"], ["d4", "e5"]],
            ["a1; b2", "c3", "d4; e5"],
            ["x", "y", "z"],
            "x; y; z",
        ),
        ([31, 47, 58], ["/firm/31/view", "/firm/47/view", "/firm/58/view"], 602, "/firm/602/view"),
    ],
    ids=["money", "cents", "date", "label", "list", "link"],
)
def test_a_field_is_written_for_a_value_that_was_not_seen(values, texts, new, expected):
    layout, item = layout_for(values, texts), {"name": "Firm z", "value": new}
    assert not unshown_kinds(layout, item)
    assert record_of(layout, item) == {"name": "Firm z", "cell": expected}


@pytest.mark.parametrize("new", [None, 0, -4, 10**11, 2.5, True, "n/a", [7], {"amount": 7}])
def test_a_kind_of_value_that_the_page_has_not_drawn_is_noticed(new):
    layout = layout_for([31, 47, 58], ["31", "47", "58"])
    assert unshown_kinds(layout, {"name": "Firm z", "value": new})


def test_a_column_that_the_objects_do_not_hold_gives_no_layout():
    assert layout_for([31, 31, 31], ["Ashby", "Brill", "Corby"]) is None


def test_a_text_is_written_without_the_marks_around_the_words_that_were_found():
    values = [f"[[Oak]] {trade}" for trade in ("Works", "Mill", "Yard")]
    layout = layout_for(values, ["Oak Works", "Oak Mill", "Oak Yard"])
    assert record_of(layout, {"name": "Firm z", "value": "Old [[Elm]]"})["cell"] == "Old Elm"


@pytest.mark.parametrize("second", ["town=York&row=19", "after=York,19"])
def test_no_part_of_a_cursor_is_a_constant(second):
    items = [{"id": n, "town": "York" if n > 13 else "Wells"} for n in range(10, 20)]
    assert set(paging_of("", second, {"items": items}).cursors) == {"/last/town", "/last/id"}


def test_a_cursor_is_not_taken_from_a_member_that_equals_it_by_chance():
    items = [{"rank": 38 - n, "id": n} for n in range(10, 20)]
    assert paging_of("", "after=19", {"items": items}) is None


@pytest.mark.parametrize(
    ("one", "other"),
    [("2024-02-03", "2024-03-02"), (["10", "20"], ["20", "10"]), ("a or b", "b or a")],
)
def test_requests_are_compared_exactly(one, other):
    assert not is_same_request({"query": {"q": one}}, {"query": {"q": other}})


def test_only_the_clauses_of_several_conditions_may_come_in_another_order():
    def request(text):
        return {"query": {"q": text}}

    ours = request("day>2024-02-03 and town=Brill")
    assert is_same_request(ours, request("town=Brill and day>2024-02-03"), ["/query/q"])
    assert not is_same_request(ours, request("day>2024-03-02 and town=Brill"), ["/query/q"])


def test_which_dates_of_a_request_may_be_worked_out_from_today():
    day = date.today() - timedelta(days=30)
    moving = [str(day), f"{day:%d.%m.%Y}", f"filed<{day:%Y%m%d}", int(time.time()) - 86400]
    assert all(has_recent_date({"until": value}) for value in [*moving, date.today().year])
    assert not has_recent_date({"since": "1900-01-01", "api-version": str(day), "size": 100})
