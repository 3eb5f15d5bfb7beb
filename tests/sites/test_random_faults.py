"""On sites with random combinations of faults, an answer is right or the run says that it is not."""

import random
import re

import pytest

from deepwell import IncompleteError, SiteError, query
from tests.support.faulty_site import FAULTS, KINDS, TOWNS, TRADES, FaultySite
from tests.support.server import Server

SITES = 150


@pytest.fixture(scope="module")
def served(web):
    """One server whose site can be swapped, and its form as read once in the browser."""
    server = Server(FaultySite())
    results = query(server.url, "name=mill", web=web)
    results.all()
    assert results.site.submit == "http"
    yield server, results.site.model_copy(update=UNLEARNED | {"facts": type(results.site.facts)()})
    server.close()


UNLEARNED = {"wrapper": None, "unread_markup": None, "profile": None, "paging": "unseen"}


def random_query(pick, rows):
    """The terms, and the same conditions for `FaultySite.matching`."""
    names = [*KINDS, *KINDS, pick.choice(rows)["name"], pick.choice(rows)["name"], "zebra"]
    offered = {"name": pick.choice(names), "town": pick.choice(TOWNS), "trade": pick.choice(TRADES)}
    asked = {
        key: value
        for key, value in offered.items()
        if pick.random() < (0.75 if key == "name" else 0.25)
    }
    terms = [f"{key}={value}" for key, value in asked.items()]
    if pick.random() < 0.2:
        asked |= {"since": "2003-02-05", "until": "2008-11-03"}
        terms.append("founded=2003-02-05..2008-11-03")
    return terms, asked


def outcomes(served, web, seed, most_faults):
    """Asks one site twice, the second time by what the first query saved."""
    (server, saved), pick = served, random.Random(seed)
    server.answer = site = FaultySite(
        pick.sample(FAULTS, pick.randint(min(most_faults, 1), most_faults)),
        count=pick.randrange(30, 170),
        size=pick.choice((7, 10, 20)),
        cap=pick.choice((20, 25, 30, 50)),
        states_total=pick.random() < 0.6,
        cards=pick.random() < 0.4,
    )
    for _ in range(2):
        terms, asked = random_query(pick, site.rows)
        results = query(saved, terms, web=web)
        try:
            found = [re.search(r"[RX]-\d+|$", repr(record))[0] for record in results]
        except (IncompleteError, SiteError) as error:
            yield "flagged", (site.faults, terms, str(error))
            continue
        either = {row["id"] for row in site.changed}
        wanted = [row["id"] for row in site.matching(**asked) if row["id"] not in either]
        is_exact = sorted(each for each in found if each not in either) == sorted(wanted)
        yield "exact" if is_exact else "wrong", (seed, site.faults, terms, len(found), len(wanted))
        saved = results.site


def test_no_answer_is_silently_wrong(served, web):
    seen = [each for seed in range(SITES) for each in outcomes(served, web, seed, 4)]
    assert [case for outcome, case in seen if outcome == "wrong"] == []
    # Refusing everything would pass the first test.
    assert sum(outcome == "exact" for outcome, _ in seen) > 0.6 * len(seen)


def test_a_site_with_no_fault_raises_no_alarm(served, web):
    seen = [each for seed in range(SITES // 5) for each in outcomes(served, web, seed, 0)]
    assert [case for outcome, case in seen if outcome != "exact"] == []
