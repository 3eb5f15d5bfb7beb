"""Real third-party applications, in real Chromium."""

import json
import re

import pytest

import deepwell


def printed(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def tickets(records):
    return sorted((record["id"], record["title"], record["status"]) for record in records)


def test_roundup_with_a_wrapper_from_two_rows(applications, cli, web, tmp_path):
    roundup = applications("roundup")
    beacons = [row for row in roundup.rows if "beacon" in row["title"]]
    resolved = [row for row in beacons if row["status"] == "resolved"]
    listing = roundup.url.replace("@template=search", "@columns=id,activity,title,status&@sort=id")
    examples = [{name: row[name] for name in ("id", "title", "status")} for row in roundup.rows[:2]]
    (tmp_path / "e.json").write_text(json.dumps([{"page": listing, "records": examples}]))
    assert cli("learn", "e.json", "-o", "w.json").returncode == 0

    records = printed(cli("query", roundup.url, "title=beacon", "--wrapper", "w.json"))
    assert (len(records), tickets(records)) == (106, tickets(beacons))
    conditions = {"Title": "beacon", "status": "RESOLVED"}
    records = deepwell.query(roundup.url, conditions, wrapper=tmp_path / "w.json", web=web).all()
    assert (len(records), tickets(records)) == (15, tickets(resolved))


@pytest.mark.parametrize("name", ["roundup", "roundup_redesigned"])
def test_roundup_with_no_wrapper(applications, web, name):
    roundup = applications(name)
    results = deepwell.query(roundup.url, "title=beacon", web=web)
    assert tickets(results) == tickets(row for row in roundup.rows if "beacon" in row["title"])
    assert (results.total, results.site.submit) == (106, "http")
    assert deepwell.query(results.site, "title=zeppelin", web=web).all() == []
    assert deepwell.query(roundup.url, "title=zeppelin", web=web).all() == []


def test_datasette(applications, web):
    datasette = applications("datasette")
    records = deepwell.query(datasette.url, "horsepower:gt=150", web=web).all()
    wanted = [row for row in datasette.rows if (row["horsepower"] or 0) > 150]
    assert [(r["id"], r["name"]) for r in records] == [(str(r["id"]), r["name"]) for r in wanted]
    assert [r["miles_per_gallon"] is None for r in records] == [
        not r["miles_per_gallon"] for r in wanted
    ]
    assert deepwell.query(datasette.url, "horsepower:gt=999", web=web).all() == []


def test_sphinx(applications, web):
    sphinx = applications("sphinx")
    titles = [record["title"] for record in deepwell.query(sphinx.url, "municipal", web=web)]
    assert sorted(titles) == sorted(
        row["name"] for row in sphinx.rows if "Municipal" in row["name"]
    )


def test_django_after_a_login(applications, cli, web, tmp_path):
    django = applications("django")
    refused = cli("query", django.url, "regional")
    assert refused.returncode == 1 and "deepwell login" in refused.stderr
    with web.live(django.url) as tab:
        tab.evaluate_navigating(
            "id_username.value = id_password.value = 'admin'; id_username.form.submit()"
        )
        tab.settle()
        tab.storage_state().save(tmp_path / "state.json")
    assert cli("login", django.url, "--from", "state.json").returncode == 0

    records = printed(cli("query", django.url, "regional"))
    wanted = [row for row in django.rows if "regional" in f"{row['name']} {row['city']}".lower()]
    assert [record["iata"] for record in records] == sorted(row["iata"] for row in wanted)
    after_login = django.log.read_text().partition("POST /admin/login/")[2]
    assert "q=regional" in after_login
    assert not re.search("POST|logout|/add/|/delete/", after_login)
