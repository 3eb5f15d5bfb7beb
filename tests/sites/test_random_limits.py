"""Seeded registers with caps, refusals and missing values never give a part as if it were all."""

import random
from contextlib import suppress

import pytest

from deepwell import IncompleteError, SiteError, query
from tests.support.limited_site import LAST_DAY, LimitedSite, register

SEEDS = range(30)
KEYS = (
    ["founded", "town", "name"],
    ["founded", "town"],
    ["founded", "name"],
    ["founded"],
    ["name"],
)
YEARS = f"{LAST_DAY.year - 5}-01-01..{LAST_DAY}"
QUERIES = ({}, {}, {}, {"town": "Birch"}, {"name": "S"}, {"founded": YEARS})
DATE_RULES = ((), (), ("open end",), ("too wide",), ("future",), ("stops at midnight",))


def draw(seed):
    """Return a site, the keys that its form has, a query's terms, and whether values are missing."""
    pick = random.Random(seed)
    keys = pick.choice(KEYS)
    asked = (terms for terms in QUERIES if set(terms) <= set(keys))
    terms = pick.choice(list(asked))
    missing = pick.choice(({}, {}, {"undated": 0.1}, {"townless": 0.1}))
    # Where one key is all that can narrow a query, nothing can show a record that lacks it.
    if len(set(keys) - {"town"} if "town" in terms else keys) == 1:
        missing = {}
    rows = register(
        pick.randrange(40, 160),
        seed,
        days=pick.choice((12, 400, 3000)),
        odd_names=pick.choice((0, 0.1)),
        **missing,
    )
    site = LimitedSite(
        rows,
        cap=pick.choice((None, 20, 25, 30, 50)),
        past_cap=pick.choice(("refuses", "true total", "cap as total", "no total")),
        size=pick.choice((10, 25)),
        needs_term=pick.choice(("", "no term", "no term", "none")),
        dates=pick.choice(DATE_RULES),
        knows_words=pick.random() < 0.6,
        uses_alerts=pick.random() < 0.5,
        order=pick.choice(("id", "name", "founded")),
        trims=pick.random() < 0.5,
        folds_accents=pick.random() < 0.5,
    )
    return site, keys, terms, bool(missing)


def right_ids(site, terms):
    since = terms.get("founded", "")[:10]
    return sorted(
        firm["id"]
        for firm in site.rows
        if terms.get("town") in (None, firm["town"])
        and firm["name"].startswith(terms.get("name", ""))
        and firm["founded"] >= since
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_complete_run_has_the_whole_register(limited, web, seed):
    site, keys, terms, lacks_values = draw(seed)
    results = query(limited(site, keys).site, terms, web=web, learns=False)
    ids = []
    with suppress(IncompleteError, SiteError):
        ids.extend(record["id"] for record in results)
    right = right_ids(site, terms)
    assert len(ids) == len(set(ids)) and set(ids) <= set(right)
    if results.complete:
        assert sorted(ids) == right
    else:
        # A site may refuse the queries that would show where its records end, or what they lack.
        refuses_proof = site.past_cap == "refuses" or {"too wide", "future"} & set(site.dates)
        is_only_unproven = results.evidence.whole.status == "unproven" and sorted(ids) == right
        assert lacks_values or (refuses_proof and is_only_unproven), results.problems
