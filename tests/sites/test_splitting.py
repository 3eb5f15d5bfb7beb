"""Queries that a site caps or refuses are asked in parts, with no option given."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice

import pytest

from deepwell import IncompleteError, SiteError, UsageError, query
from deepwell.sites.site import Site
from tests.support.limited_site import FORM, LAST_DAY, LimitedSite, register
from tests.support.registry import page


def ids(records):
    return sorted(record["id"] for record in records)


def searches(server):
    return [asked for asked in server.asked("/results") if not asked.get("page")]


def run(saved, web, terms=(), **options):
    return query(saved.site, terms, web=web, learns=False, **options)


@pytest.mark.parametrize("past_cap", ["refuses", "true total", "cap as total", "no total"])
def test_everything_comes_from_a_site_that_needs_a_term(limited, web, past_cap):
    site = LimitedSite(past_cap=past_cap, needs_term="no term")
    results = run(limited(site), web)
    assert ids(results) == ids(site.rows)
    assert results.evidence.whole.reasons[0].startswith(
        "the parts cover every value of founded, and "
    )


def test_a_new_site_whose_form_needs_a_term_in_the_browser(serve, web):
    check = "if (![...new FormData(this).values()].join('')) { alert('Fill one in'); return false }"
    site = LimitedSite(register(60), form=FORM.replace("<form", f'<form onsubmit="{check}"'))
    # The latest window has too few records to guess the columns from.
    site.rows[0]["founded"] = str(LAST_DAY.replace(year=LAST_DAY.year + 2, day=1))
    records = query(serve(site).url, web=web, learns=False).all()
    assert ids(records) == ids(site.rows)
    assert all(record["town"] and record["founded"] for record in records)


def test_records_with_no_date_are_reached_by_another_key(limited, web):
    site = LimitedSite(register(90, undated=0.1), past_cap="refuses")
    results = run(limited(site, ["founded", "town"]), web)
    assert ids(results) == ids(site.rows)
    assert "every value of town" in results.evidence.whole.reasons[0]


def test_records_that_no_key_reaches_fail_the_run(limited, web):
    site = LimitedSite(register(150, undated=0.1))
    with pytest.raises(IncompleteError, match=r"has 150 results, and its parts gave 1\d\d"):
        run(limited(site, ["founded"]), web).all()


def test_a_record_of_the_whole_query_that_no_part_has_fails_the_run(limited, web):
    site = LimitedSite(register(90), past_cap="no total")
    site.rows[4]["town"] = "Unlisted"
    with pytest.raises(IncompleteError, match="has records that are in no part"):
        run(limited(site, ["town"]), web).all()


def test_a_cap_at_an_odd_count(limited, web):
    site = LimitedSite(cap=37)
    assert ids(run(limited(site), web)) == ids(site.rows)


def test_a_day_that_is_over_the_cap_takes_a_second_key(limited, web):
    site = LimitedSite(register(100, days=2), cap=30)
    assert ids(run(limited(site, ["founded", "town"]), web)) == ids(site.rows)
    with pytest.raises(IncompleteError, match=f"founded={LAST_DAY}..{LAST_DAY} still stops at 30"):
        run(limited(site, ["founded"]), web).all()


def test_prefixes_reach_digits_accents_and_signs(limited, web):
    site = LimitedSite(register(70, odd_names=0.3), 30, "cap as total", needs_term="no term")
    assert ids(run(limited(site, ["name"]), web)) == ids(site.rows)


def test_a_name_that_is_too_common_for_any_prefix_fails_the_run(limited, web):
    rows = register(60)
    for row in rows[:45]:
        row["name"] = "Lee"
    rows[45]["name"], rows[46]["name"] = "Leeann", "Leeanna"
    with pytest.raises(IncompleteError, match="name=Lee has more records than its parts gave"):
        run(limited(LimitedSite(rows, past_cap="refuses"), ["name"]), web, "name=Lee").all()


def test_a_key_that_no_column_shows_still_tests_the_parts(limited, web):
    site = LimitedSite(register(90, townless=0.2), cap=None, needs_term="no term")
    saved = limited(
        lambda asked: re.sub(r">\d{4}-\d\d-\d\d", ">", site(asked)), ["founded", "town"]
    )
    assert ids(run(saved, web, "founded=", split=["town"])) == ids(site.rows)


def test_a_record_is_known_under_the_link_of_another_search(limited, web):
    site, searches_so_far = LimitedSite(register(90)), count()

    def answer(asked):
        return re.sub(r'(/firm/\w+)"', rf'\1?search={next(searches_so_far)}"', site(asked))

    assert ids(run(limited(answer), web)) == ids(site.rows)


def test_a_box_that_matches_inside_a_name_is_no_key(limited, web):
    class Containing(LimitedSite):
        def matching(self, asked):
            return [row for row in self.rows if asked.get("name").lower() in row["name"].lower()]

    saved = limited(Containing(needs_term="no term", order="name"), ["name"])
    with pytest.raises(SiteError, match="at least one search term"):
        run(saved, web).all()
    assert len(searches(saved.server)) <= 4


def test_a_key_that_the_site_ignores_is_passed_over(limited, web):
    class Dateless(LimitedSite):
        def matching(self, asked):
            return [row for row in self.rows if asked.get("town") in ("", row["town"])]

    site = Dateless(register(90))
    assert ids(run(limited(site), web)) == ids(site.rows)


def test_an_open_end_that_is_never_found_is_unproven(limited, web):
    site = LimitedSite(register(60, days=300), dates=("too wide",), needs_term="no term")
    with pytest.raises(IncompleteError, match="give the range yourself") as caught:
        run(limited(site, ["founded"]), web).all()
    assert ids(caught.value.records) == ids(site.rows)
    years = f"founded={LAST_DAY.year - 2}..{LAST_DAY.year}"
    assert ids(run(limited(site, ["founded"]), web, years)) == ids(site.rows)


def test_a_refusal_for_another_cause_is_told_at_once(limited, web):
    saved = limited(
        lambda asked: page(FORM + '<p role="alert">Invalid name.</p>' * bool(asked.pairs))
    )
    with pytest.raises(SiteError, match="Invalid name"):
        run(saved, web, "name=x1").all()
    assert len(searches(saved.server)) <= 4


def test_no_split_is_kept_with_the_site_until_a_key_is_named(limited, web, tmp_path):
    site = LimitedSite(register(90))
    results = run(limited(site), web, split=False)
    with pytest.raises(IncompleteError, match="states 90 results but gave 40"):
        results.all()
    results.site.save(tmp_path / "site.json")
    assert Site.load(tmp_path / "site.json").no_split
    by_town = query(tmp_path / "site.json", split=["town"], web=web, learns=False)
    assert ids(by_town) == ids(site.rows)


def test_a_named_key_that_cannot_divide_is_told_before_any_record(limited, web):
    results = run(limited(LimitedSite()), web, split=["colour"])
    with pytest.raises(UsageError, match="colour"):
        next(results)


@pytest.mark.parametrize(("limit", "most_searches"), [(30, 1), (50, 7)])
def test_a_limit_ends_the_split(limited, web, limit, most_searches):
    saved = limited(LimitedSite(register(900)))
    results = run(saved, web, limit=limit)
    assert len(results.all()) == limit and results.complete
    assert len(searches(saved.server)) <= most_searches


def test_progress_names_the_cause_the_part_and_the_estimate(limited, web):
    results = run(limited(LimitedSite()), web)
    assert len(list(islice(results, 60))) == 60
    split = results.split
    assert (split.reason, split.key) == ("The site stops at 40 results.", "founded")
    assert split.part.startswith("founded=20") and split.estimate == 150


def test_a_repeat_does_not_open_its_page_again(limited, web):
    site = LimitedSite(register(45), cap=20)

    def answer(asked):
        number = asked.path.removeprefix("/firm/")
        own = page(f"<h2>{number}</h2><dl><dt>Owner<dd>Owner of {number}<dt>ID<dd>{number}</dl>")
        return own if asked.path.startswith("/firm/") else site(asked)

    saved = limited(answer)
    assert ids(run(saved, web, detail="auto")) == ids(site.rows)
    opened = [asked.path for asked in saved.server.log if asked.path.startswith("/firm/")]
    # One page is opened twice, to see if it changes by itself.
    assert len(opened) <= len(site.rows) + 1


def test_the_form_is_fetched_for_each_part_only_if_the_site_needs_that(limited, web):
    site, visitors = LimitedSite(), []

    def needing_a_visit(asked):
        if asked.path == "/":
            visitors.append(1)
        elif not asked.get("page") and not (visitors and visitors.pop()):
            return page("<p>Your session has expired.</p>")
        return site(asked)

    saved = limited(site)
    assert ids(run(saved, web)) == ids(site.rows)
    assert len(saved.server.asked("/")) < len(searches(saved.server)) - 3
    assert ids(run(limited(needing_a_visit), web)) == ids(site.rows)


@pytest.mark.parametrize("stop", [25, 50, 110])
@pytest.mark.parametrize("keys", [["founded", "town"], ["name"]], ids=["dates", "prefixes"])
def test_a_split_resumes(limited, web, tmp_path, keys, stop):
    site = LimitedSite(register(130, days=6), cap=30, past_cap="cap as total")
    site = replace(site, needs_term="no term") if stop > 25 else site
    saved, options = limited(site, keys), {"journal": tmp_path / "resume"}
    with run(saved, web, **options) as first, suppress(IncompleteError):
        assert len(list(islice(first, stop))) == stop
    assert ids(run(saved, web, resume=True, **options)) == ids(site.rows)
