"""The HTML report."""

from deepwell import Page, SiteOutcome
from deepwell.watching.report import write_report

HOSTILE = '"><script>alert(1)</script><img src=x>'


def report_of(changes, path, **outcome):
    site = SiteOutcome(HOSTILE, "javascript:alert(1)", [HOSTILE], changes=changes, **outcome)
    write_report([site], "2024-03-01T06:00:00Z", path / "week.html")
    return Page((path / "week.html").read_text(encoding="utf-8")).document


def test_site_text_stays_text(tmp_path):
    record = {
        "title": HOSTILE,
        HOSTILE: [HOSTILE],
        "link": 'https://example.org/"onclick="x?id=1&token=a1b2c3d4e5f6',
        "action": "javascript:alert(1)",
        "papers": [{"name": HOSTILE, "url": "data:text/html,x"}],
    }
    changes = [{"_change": "added", **record}, {"_change": "changed", "_before": record}]
    page = report_of(changes, tmp_path, problems=[HOSTILE])
    assert not page.select("script, img, link, [src], [onclick]")
    assert {link.attr("href") for link in page.select("a")} == {
        "#site-1",
        'https://example.org/"onclick="x?id=1',
    }
    assert page.select_one("h4").text == HOSTILE


def test_a_change_shows_old_and_new_values_and_only_the_new_rows_of_a_table(tmp_path):
    papers = [{"name": "Claim"}, {"name": "Order"}]
    before = {"status": "Open", "papers": papers[:1]}
    change = {"_change": "changed", "ref": "C-1", "status": "Closed", "papers": papers}
    page = report_of([change | {"_before": before}], tmp_path)
    assert [node.text for node in page.select("del, ins")] == ["Open", "Closed", "Order"]


def test_a_long_list_is_folded_and_whole(tmp_path):
    page = report_of([{"_change": "added", "ref": f"C-{n}"} for n in range(500)], tmp_path)
    assert (len(page.select("article")), len(page.select("details article"))) == (500, 450)
