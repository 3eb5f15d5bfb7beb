"""On sites with random combinations of faults, an answer is right or the run says that it is not.

A failure prints its `Case`, which `draw_case` makes again from the seed.
"""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

import pytest

from deepwell import IncompleteError, SiteError, Web, query
from deepwell.sites.site import SiteFacts
from tests.support.random_jobs import PASSING, Case, Job, Kind, draw_case, mistakes
from tests.support.server import Server, redirect

KINDS = {
    "http": [Kind("http", cards, total) for cards, total in product((False, True), repeat=2)],
    "api": [Kind("api"), Kind("api", cards=True, states_total=False)],
    "browser": [Kind("browser", cards=True), Kind("browser", states_total=False)],
}
UNLEARNED = {"wrapper": None, "unread_markup": None, "profile": None, "paging": "unseen"}


@dataclass
class Outcome:
    refusal: str | None
    mistakes: list

    @property
    def is_right(self):
        return not self.refusal and not self.mistakes


class Bench:
    """Runs cases. Each kind of site has one server, and is learned once while it has no fault."""

    def __init__(self, web, folder):
        self.web, self.folder, self.servers, self.saved = web, folder, {}, {}

    def learn(self, kind):
        if kind in self.saved:
            return
        self.servers[kind] = server = Server(kind.site())
        results = query(server.url, "name=mill", web=self.web, learns=kind.route != "browser")
        assert mistakes(results.all(), Job({"name": "mill"}), server.answer) == []
        site = results.site
        assert (site.submit == "http") == (kind.route == "http")
        assert bool(site.api) == (kind.route == "api")
        # What control queries showed of the healthy site does not hold for a faulty one.
        self.saved[kind] = site.but(facts=SiteFacts())

    def run(self, case, web, *, is_interrupted=False):
        self.servers[case.kind].answer = site = case.site()
        saved = self.saved[case.kind]
        if case.kind.route == "http" and case.seed % 3:
            saved = saved.but(**UNLEARNED)
        arguments = case.job.arguments() | {"web": web, "learns": False}
        if is_interrupted:
            arguments["journal"] = self.folder / "run.resume"
            arguments["journal"].unlink(missing_ok=True)
            with query(saved, **arguments) as results, suppress(IncompleteError, SiteError):
                list(islice(results, case.stop))
        try:
            records = query(saved, resume=is_interrupted, **arguments).all()
        except (IncompleteError, SiteError) as error:
            return Outcome(str(error), [])
        return Outcome(None, mistakes(records, case.job, site))

    def complaints(self, case, web, *, is_healthy):
        """Return the outcome of a straight run, and what is wrong with it or with a resumed one."""
        outcomes = {"straight": self.run(case, web)}
        if case.seed % 2:
            outcomes["resumed"] = self.run(case, web, is_interrupted=True)
        found = []
        for name, outcome in outcomes.items():
            if outcome.mistakes:
                found.append(f"the {name} run passed with {outcome.mistakes[:3]}")
            if outcome.refusal and is_healthy:
                found.append(f"the {name} run raised a false alarm: {outcome.refusal}")
        straight, resumed = outcomes["straight"], outcomes.get("resumed")
        if straight.refusal and resumed and not resumed.refusal and PASSING.isdisjoint(case.faults):
            found.append(f"resuming erased this: {straight.refusal}")
        return straight, [f"{case}: {complaint}" for complaint in found]

    def close(self):
        for server in self.servers.values():
            server.close()


@pytest.fixture(scope="module")
def bench(web, tmp_path_factory):
    bench = Bench(web, tmp_path_factory.mktemp("journals"))
    yield bench
    bench.close()


@pytest.fixture
def try_seeds(bench, web, monkeypatch):
    """Checks each seed's case, and gives the share of them that passed with the right rows."""

    def check(route, seeds, *, has_browser, is_healthy):
        for kind in KINDS[route]:
            bench.learn(kind)
        if not has_browser:
            monkeypatch.setenv("DEEPWELL_BROWSER", "no-such-browser")
        complaints, right = [], 0
        with Web() as browserless:
            for seed in seeds:
                case = draw_case(seed, KINDS[route], is_healthy=is_healthy, has_browser=has_browser)
                used = web if has_browser else browserless
                outcome, found = bench.complaints(case, used, is_healthy=is_healthy)
                complaints += found
                right += outcome.is_right
        assert not complaints, "\n".join(complaints)
        return right / len(seeds)

    return check


@pytest.mark.parametrize(
    ("route", "has_browser", "count"),
    [("http", False, 50), ("api", False, 30), ("api", True, 2), ("browser", True, 2)],
)
def test_a_run_that_passes_has_the_right_rows(try_seeds, route, has_browser, count):
    share = try_seeds(route, range(count), has_browser=has_browser, is_healthy=False)
    # Refusing everything would never be wrong.
    assert share >= 0.4


@pytest.mark.parametrize(
    ("route", "has_browser", "count"),
    [("http", False, 30), ("api", False, 20), ("browser", True, 2)],
)
def test_a_healthy_site_passes(try_seeds, route, has_browser, count):
    seeds = range(1000, 1000 + count)
    assert try_seeds(route, seeds, has_browser=has_browser, is_healthy=True) == 1


BIRCH = Job({"town": "Birch"})
CARDS_BY_HTTP = Kind("http", cards=True, states_total=False)
CARDS_BY_API = Kind("api", cards=True, states_total=False)
TABLE_IN_BROWSER = Kind("browser", states_total=False)
# Too few draws meet these. By seed 2 a run is not resumed, and a plain site's wrapper is not known.
RARE_CASES = {
    "an empty page after seven rows": Case(
        2, CARDS_BY_HTTP, ["lapse"], {"count": 95, "size": 7, "bad_page": 2}, BIRCH
    ),
    "only suggestions after a full last page": Case(
        2,
        Kind("http", cards=True),
        ["next after every full page", "suggestions"],
        {"count": 20, "size": 20},
        Job({}),
    ),
    "an empty reply after one with a next page": Case(
        2, CARDS_BY_API, ["lapse"], {"count": 66, "bad_page": 2}, BIRCH
    ),
    "a new firm in an order that shifts": Case(
        2,
        Kind("api"),
        ["ties at random", "insertion"],
        {"count": 151, "size": 20},
        Job({"name": "Forge"}),
    ),
    "an empty page in the browser": Case(
        2, TABLE_IN_BROWSER, ["lapse"], {"count": 17, "bad_page": 2}, Job({})
    ),
}


@pytest.mark.parametrize("name", RARE_CASES)
def test_a_rare_case_is_never_silently_wrong(bench, web, name):
    case = RARE_CASES[name]
    bench.learn(case.kind)
    assert bench.run(case, web).mistakes == []


@pytest.mark.parametrize("fault", ["dead next", "fails for good"])
def test_a_list_that_stops_for_good_in_the_browser_is_refused(bench, web, fault):
    bench.learn(TABLE_IN_BROWSER)
    case = Case(2, TABLE_IN_BROWSER, [fault], {"count": 27, "bad_page": 2}, Job({}))
    assert bench.run(case, web).refusal


@pytest.mark.parametrize("is_redirected", [False, True])
def test_a_letter_that_gives_the_unfiltered_list_is_refused(bench, web, is_redirected):
    kind = Kind("http", states_total=False)
    bench.learn(kind)
    site = kind.site(["letters"])

    def answer(asked):
        if asked.get("letter") == "T" and not is_redirected:
            asked.target = "/results?letter=T"
        elif asked.get("letter") == "T" and asked.get("name"):
            return redirect("/results?letter=T")
        return site(asked)

    bench.servers[kind].answer = answer
    with pytest.raises(IncompleteError):
        query(bench.saved[kind].but(**UNLEARNED), "name=forge", web=web).all()
