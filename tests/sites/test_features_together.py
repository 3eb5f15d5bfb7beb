"""Lone hits, splits, detail pages, batches and resuming, where one meets another."""

import json
from contextlib import suppress

import pandas as pd
import pytest

from deepwell import Example, IncompleteError, Page, UsageError, learn, query, repair
from tests.support.faulty_site import FaultySite, page
from tests.support.server import Server


def own_page(firm):
    """Its first heading is the same for every firm, and no other page has it."""
    facts = {key.title(): firm[key] for key in ("id", "town", "founded")} | {"Owner": owner(firm)}
    listed = "".join(f"<dt>{caption}<dd>{value}" for caption, value in facts.items())
    return page(f"<h2>Company details</h2><h3>{firm['name']}</h3><dl>{listed}</dl>")


def owner(firm):
    return f"Keeper {firm['id'][2:]}"


class WithOwners(FaultySite):
    """Goes straight to a firm's own page if it is the only hit."""

    def __init__(self, *faults, cards=False):
        super().__init__({"jumps to a lone record", *faults}, count=60, cards=cards)

    def _own_page(self, number):
        return own_page(next(firm for firm in self.rows if firm["id"] == number))


FIRMS = WithOwners().rows
LONE = FIRMS[7]
DETAIL = learn([Example(Page(own_page(firm)), [{"owner": owner(firm)}]) for firm in FIRMS[:2]])
LONE_QUERIES = {
    "by name": {"name": LONE["name"]},
    "with no words": {"founded": f"{LONE['founded']}..{LONE['founded']}"},
}


@pytest.fixture(scope="module")
def saved(web):
    """Gives a server with a fresh site, and that site as a query for its mills saved it."""
    learned = {}

    def serve_with(*faults, cards=False):
        if cards not in learned:
            server = Server(WithOwners(cards=cards))
            results = query(server.url, "name=mill", web=web)
            results.all()
            learned[cards] = server, results.site
        server, site = learned[cards]
        server.answer = WithOwners(*faults, cards=cards)
        return server, site

    yield serve_with
    for server, _ in learned.values():
        server.close()


def fields(record):
    return {key: value for key, value in record.items() if not key.startswith("_")}


def ids(records):
    return [record["id"] for record in records]


@pytest.mark.parametrize("asked", LONE_QUERIES)
@pytest.mark.parametrize("cards", [False, True], ids=["table", "cards"])
@pytest.mark.parametrize(
    "options",
    [{}, {"split": ["town"]}, {"detail": DETAIL}, {"split": ["town"], "detail": DETAIL}],
    ids=["plain", "split", "detail", "split and detail"],
)
def test_a_lone_hit_is_the_record_that_the_list_has(saved, web, tmp_path, options, cards, asked):
    server, site = saved(cards=cards)
    listed = query(site, {"name": LONE["name"].split()[1]}, web=web, **options)
    (in_list,) = [fields(record) for record in listed if record["id"] == LONE["id"]]
    listed.site.save(tmp_path / "site.json")
    assert LONE["name"] in in_list.values()
    assert in_list.get("owner") == (owner(LONE) if "detail" in options else None)
    server.log.clear()
    records = query(tmp_path / "site.json", LONE_QUERIES[asked], web=web).all()
    assert list(map(fields, records)) == [in_list]
    assert server.asked(f"/firm/{LONE['id']}")


def test_a_part_of_a_split_that_has_one_hit_gives_it_once(saved, web):
    server, site = saved("cap", cards=True)
    register = server.answer
    first_in_cedar, *others = register.matching(town="Cedar")
    register.rows = [firm for firm in register.rows if firm not in others]
    records = query(site, [], split=["town"], web=web).all()
    assert sorted(ids(records)) == ids(register.rows)
    assert server.asked(f"/firm/{first_in_cedar['id']}")


def test_resuming_a_batch_asks_only_the_row_that_was_refused(saved, cli, tmp_path):
    server, site = saved()
    site.save(tmp_path / "site.json")
    command = ["query", "site.json", "--queries", "sheet.csv", "-o", "out.jsonl"]

    def answer(asked):
        is_refused = asked.get("name") == "x"
        refusal = page('<p class="error">Please enter at least 3 characters.</p>')
        return refusal if is_refused else register(asked)

    def run(second_row, *options):
        (tmp_path / "sheet.csv").write_text(f"name\nforge\n{second_row}\ndairy\n")
        server.log.clear()
        done = cli(*command, *options)
        return done, {asked.get("name") for asked in server.asked("/results")}

    def written(name):
        return ids(map(json.loads, (tmp_path / name).read_text().splitlines()))

    register, server.answer = server.answer, answer
    forges, quarries, dairies = (ids(register.matching(w)) for w in ("forge", "quarry", "dairy"))
    done, _ = run("x")
    assert done.returncode == 3 and "name=x" in done.stderr
    assert written("out.partial.jsonl") == forges + dairies
    done, asked = run("x", "--resume")
    assert (done.returncode, asked) == (3, {"x"})
    assert written("out.partial.jsonl") == forges + dairies
    done, asked = run("quarry", "--resume")
    assert done.returncode == 0, done.stderr
    assert "quarry" in asked and asked.isdisjoint({"forge", "dairy", "x"})
    assert written("out.jsonl") == forges + quarries + dairies
    assert not list(tmp_path.glob("out*resume*"))


def test_a_site_saved_with_a_split_and_details_is_repaired(saved, web):
    server, site = saved("cap")
    results = query(site, [], split=["town"], detail=DETAIL, web=web)
    before = list(map(fields, results))
    assert sorted(record["owner"] for record in before) == list(map(owner, FIRMS))
    server.answer = WithOwners("cap", cards=True)
    repaired = repair(results.site, web=web)
    assert (repaired.lost_fields, repaired.lost_conditions) == ([], [])
    assert list(map(fields, query(repaired.site, web=web))) == before


@pytest.mark.parametrize("faults", [(), ("cap",)], ids=["complete", "incomplete"])
def test_a_second_pass_over_results_is_an_error(saved, web, faults):
    results = query(saved(*faults)[1], [], split=False, web=web)
    with suppress(IncompleteError):
        list(results)
    for second_pass in (list, pd.DataFrame, type(results).all):
        with pytest.raises(UsageError, match="have been read"):
            second_pass(results)


def loop_over(results):
    for _ in results:
        pass


@pytest.mark.parametrize("consume", [pd.DataFrame, loop_over])
def test_an_incomplete_error_has_the_records_however_they_were_read(saved, web, consume):
    server, site = saved("cap")
    with pytest.raises(IncompleteError, match="states 60 results but gave 25") as caught:
        consume(query(site, [], split=False, web=web))
    assert ids(caught.value.records) == ids(FIRMS[: server.answer.cap])
