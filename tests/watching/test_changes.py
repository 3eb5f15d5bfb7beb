"""What counts as a change, and which pages a watch opens to find it."""

import random

import pytest

from deepwell import Site
from deepwell.digests import digest
from tests.support.docket import Docket, case
from tests.support.watching import news, select

THREE_CHANGES = [
    ("added", "Sable Farms 96", None),
    ("changed", "Sable Mills 5", {"status": "Open"}),
    ("removed", "Cole Mills 2", None),
]


def change_three(docket):
    docket.rows[4]["status"] = "Closed"
    del docket.rows[1]
    docket.rows.insert(0, case(96))


def opened(server):
    paths = [asked.path for asked in server.log if asked.path.startswith(("/case/", "/papers/"))]
    server.log.clear()
    return sorted(set(paths))


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (("ref", "party", "status"), {"key": ("party",)}),
        (("ref", "party", "status"), {"takes_link": False}),
        (("party", "status"), {}),
        (("party", "status"), {"takes_link": False}),
    ],
    ids=["key", "reference", "link", "link that no field takes"],
)
def test_a_changed_record_is_known_by(columns, options, saved, run):
    saved(docket := Docket(columns=columns), **options)
    assert [kind for kind, _, _ in news(run(), "party")] == ["added"] * 23
    change_three(docket)
    random.Random(1).shuffle(docket.rows)
    assert news(run(), "party") == THREE_CHANGES
    assert not run().changes


def test_equal_rows_are_counted(saved, run):
    docket = Docket(4, columns=("party", "status"))
    docket.address = lambda row, place: None
    saved(docket)
    docket.rows += [case(4), case(4)]
    assert len(run().changes) == 6
    docket.rows.pop()
    assert news(run(), "party") == [("removed", "Okoro Homes 4", None)]


def with_ranks(docket, day):
    docket.extra = lambda row, place: {"no": f"{place}."}
    docket.address = lambda row, place: f"/case/{row['ref']}?position={place - 1}"


def with_ages(docket, day):
    age = f"{day + 2} days ago"
    docket.extra = lambda row, place: {"seen": age, "note": f"Filed {age} by a clerk"}


def with_tokens(docket, day):
    def address(row, place):
        token = digest([day, place])
        return f"/case/{row['ref']}?sid={token}&z={token}"

    docket.address = address


def with_search_numbers(docket, day):
    docket.address = lambda row, place: f"/case/{row['ref']}?search={day + 70}"


def with_page_numbers(docket, day):
    docket.address = lambda row, place: f"/case/{row['ref']}?page={(place + 9) // 10}"


@pytest.mark.parametrize(
    "noise", [with_ranks, with_ages, with_tokens, with_search_numbers, with_page_numbers]
)
def test_what_differs_on_every_visit_is_no_change(noise, saved, run):
    docket = Docket(13, columns=("party", "status"))
    noise(docket, 0)
    server = saved(docket, details=True)
    run()
    opened(server)
    noise(docket, 1)
    change_three(docket)
    docket.rows.insert(0, docket.rows.pop())
    assert news(run(), "party") == THREE_CHANGES
    assert opened(server) == ["/case/C-005", "/case/C-096"]


def test_an_age_that_becomes_a_date_is_no_change(saved, run):
    docket = Docket(4)
    docket.extra = lambda row, place: {"filed": f"{place + 3} days ago"}
    saved(docket)
    run()
    docket.extra = lambda row, place: {"filed": f"{place} March 2024"}
    assert not run().changes
    docket.extra = lambda row, place: {"filed": "2 days ago"}
    run()
    docket.extra = lambda row, place: {"filed": "Struck out on 3 March 2024"}
    assert len(run().changes) == 4


@pytest.mark.parametrize("address", ["/files/{}/{}.pdf", "/file?id={}{}"])
def test_links_that_all_lead_to_new_files_are_changes(address, saved, run):
    docket = Docket(4)
    docket.address = lambda row, place: address.format(2024, place)
    saved(docket)
    run()
    docket.address = lambda row, place: address.format(2025, place)
    assert [list(before) for _, _, before in news(run())] == [["link"]] * 4


def test_a_record_that_comes_back_keeps_its_history(saved, run, tmp_path):
    saved(docket := Docket(5))
    run()
    docket.rows[0]["status"] = "Stayed"
    run()
    docket.rows.pop(0)
    run()
    docket.rows.append(case(1, status="Closed"))
    assert news(run()) == [("added", "C-001", None)]
    history = "select record_id, status, json_extract(record, '$.status') from history"
    assert select(tmp_path / "state.sqlite", f"{history} where key = 'C-001'") == [
        (1, "replaced", "Open"),
        (1, "replaced", "Stayed"),
        (1, "listed", "Closed"),
    ]


def test_only_new_and_changed_rows_have_their_pages_and_documents_fetched(saved, run, tmp_path):
    server, folder = saved(docket := Docket(8), details=True), tmp_path / "papers"
    run(download=folder)
    opened(server)
    change_three(docket)
    docket.rows[-1]["judge"] = "Judge Marsh"
    found = run(download=folder)
    assert news(found, "party") == THREE_CHANGES
    assert all(change["judge"] and len(change["_files"]) == 1 for change in found.changes)
    assert set(opened(server)) - {"/papers/C-005.pdf"} == {
        "/case/C-005",
        "/case/C-096",
        "/papers/C-096.pdf",
    }
    assert not run(download=folder, recheck="1h").changes
    assert not opened(server)
    select(tmp_path / "state.sqlite", "update records set pages_read_at = '2020-01-01T00:00:00Z'")
    assert news(run(recheck="2w")) == [("changed", "C-008", {"judge": "Judge Dunn"})]


def test_a_page_that_fails_is_no_change_and_is_tried_again(saved, run):
    server = saved(docket := Docket(8), details=True)
    run()
    docket.failing = {"C-003"}
    docket.rows[2]["judge"] = "Judge Marsh"
    docket.rows.pop()
    failed = run(recheck="0")
    assert (failed.changes, failed.sites[0].status) == ([], "incomplete")
    assert not run().changes
    docket.failing = set()
    opened(server)
    assert news(run()) == [
        ("changed", "C-003", {"judge": "Judge Dunn"}),
        ("removed", "C-008", None),
    ]
    assert opened(server) == ["/case/C-003"]


def test_an_incomplete_run_removes_nothing(saved, run):
    saved(docket := Docket())
    run()
    change_three(docket)
    docket.failing = {2}
    assert news(run(), "party") == THREE_CHANGES[:2]
    docket.failing = set()
    assert not run(limit=5).changes
    assert news(run(), "party") == THREE_CHANGES[2:]


def test_a_blank_page_removes_nothing_though_unproven_runs_are_accepted(saved, run):
    server = saved(docket := Docket(3))
    run()
    server.answer = lambda asked: ""
    found = run(accept_unproven=True)
    assert (found.changes, found.sites[0].status) == ([], "failed")
    server.answer, docket.rows = docket, []
    assert [kind for kind, _, _ in news(run(accept_unproven=True))] == ["removed"] * 3


def test_a_new_record_with_an_old_ones_row_number_is_no_change_of_it(saved, run):
    docket = Docket(6, columns=("party", "status"))
    docket.address = lambda row, place: None
    docket.extra = lambda row, place: {"no": str(place)}
    saved(docket)
    run()
    docket.rows[-1] = case(50, status="New")
    assert [kind for kind, _, _ in news(run(), "party")] == ["added", "removed"]


def test_a_key_that_two_records_share_still_pairs_the_changed_one(saved, run):
    saved(docket := Docket(4), key=("ref",))
    docket.rows.append(case(2, party="Marsh"))
    run()
    docket.rows[-1]["status"] = "Closed"
    assert news(run(), "party") == [("changed", "Marsh", {"status": "Open"})]


def test_an_ignored_field_opens_no_page(saved, run):
    server = saved(docket := Docket(4), details=True)
    run()
    opened(server)
    docket.rows[0]["status"] = "Closed"
    assert not run(ignore="status").changes
    assert not opened(server)


def test_ignored_and_newly_taught_fields_are_no_change(saved, run, tmp_path):
    server = saved(docket := Docket(5), takes_link=False)
    run()
    docket.site(server.url).save(tmp_path / "court.json")
    docket.rows[0]["status"] = "Closed"
    assert not run(ignore=["status"]).changes
    assert "link" in Site.load(tmp_path / "court.json").field_names


def test_types_are_given_to_old_values_too(saved, run):
    docket = Docket(5)
    docket.extra = lambda row, place: {"claim": row.get("claim", f"${place},500.00")}
    saved(docket)
    run()
    docket.rows[0]["claim"] = "$9,000.00"
    assert news(run(typed=True), "claim") == [("changed", 9000, {"claim": 1500})]


def test_a_key_that_is_no_field_is_named(saved, run):
    saved(Docket(3))
    assert "Did you mean 'party'?" in run(key="parti").sites[0].problems[0]
