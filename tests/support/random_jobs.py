"""Draws a faulty site and a job for it from a seed, and knows that job's right answer."""

import random
from collections import Counter
from dataclasses import dataclass, field

from tests.support.faulty_api_site import API_FAULTS, FAILURES, FaultyApiSite
from tests.support.faulty_site import ACRE_OPTIONS, FAULTS, KINDS, TOWNS, TRADES, FaultySite

HARMLESS = ("jumps to a lone record", "next after every full page")
"""These look like faults, but the site gives every row."""
PASSING = {"insertion", "deletion", "lapse", "ties at random", "fails once"}
"""A second try may not meet these."""
SPLITS = (["town"], ["acres"], ["founded"], ["town", "trade"], ["acres", "founded"])


@dataclass(frozen=True)
class Kind:
    """What a saved site depends on. `route` is `http`, `api` or `browser`."""

    route: str
    cards: bool = False
    states_total: bool = True

    def site(self, faults=(), **settings):
        settings |= {"cards": self.cards, "states_total": self.states_total, "menus": True}
        if self.route == "http":
            return FaultySite(faults, **settings)
        return FaultyApiSite(faults, signed=self.route == "browser", **settings)


@dataclass
class Job:
    """One query or a batch. Conditions are as `FaultySite.matching` takes them."""

    conditions: dict
    rows: list | None = None
    each: str | None = None
    split: list = field(default_factory=list)

    def arguments(self):
        queries = self.rows and [terms_of(row) for row in self.rows]
        options = {"queries": queries, "each": self.each, "split": self.split}
        return {"conditions": terms_of(self.conditions), **options}

    @property
    def needs_a_drawn_form(self):
        """Whether it lists a menu's options or sets a range of menus, which replay does not."""
        rows = self.rows or [self.conditions]
        return bool(self.each) or any("least" in row or "most" in row for row in rows)

    def right_rows(self, site):
        rows = self.rows or [{}]
        if self.each:
            options = {"town": TOWNS, "trade": TRADES}[self.each]
            rows = [{self.each: option} for option in options]
        return [firm for row in rows for firm in site.matching(**self.conditions, **row)]


@dataclass
class Case:
    seed: int
    kind: Kind
    faults: list
    settings: dict
    job: Job = None
    left_out: list = field(default_factory=list, repr=False)
    """The ids of firms that are taken off the register, so that the job's last page is full."""
    stop: int = 0
    """After how many records a run is interrupted."""

    def site(self):
        """A site that nobody has asked yet."""
        site = self.kind.site(self.faults, **self.settings)
        site.rows = [row for row in site.rows if row["id"] not in self.left_out]
        return site


def terms_of(conditions):
    terms = [f"{key}={conditions[key]}" for key in ("name", "town", "trade") if key in conditions]
    for key, low, high in (("founded", "since", "until"), ("acres", "least", "most")):
        if low in conditions or high in conditions:
            terms.append(f"{key}={conditions.get(low, '')}..{conditions.get(high, '')}")
    return terms


def draw_case(seed, kinds, *, is_healthy, has_browser):
    pick = random.Random(seed)
    kind = pick.choice(kinds)
    is_scripted = kind.route != "http"
    faults = [fault for fault in HARMLESS if pick.random() < (0.6 if is_healthy else 0.25)]
    if not is_healthy:
        faults += pick.sample(API_FAULTS if is_scripted else FAULTS, pick.choice((1, 1, 2, 3)))
    settings = {
        "count": pick.randrange(30, 70 if kind.route == "browser" else 170),
        "size": pick.choice((10, 20) if is_scripted else (7, 10, 20)),
        "cap": pick.choice((20, 25, 30, 50)),
        "bad_page": pick.choice((2, 3)),
    }
    if is_scripted:
        settings["failure"] = pick.randrange(len(FAILURES))
    case = Case(seed, kind, faults, settings)
    case.job = draw_job(pick, case.site().rows)
    while is_scripted and not has_browser and case.job.needs_a_drawn_form:
        case.job = draw_job(pick, case.site().rows)
    right = case.job.right_rows(case.site())
    if len(right) > settings["size"] and pick.random() < 0.4:
        case.left_out = [row["id"] for row in right[: len(right) % settings["size"]]]
    case.stop = pick.randint(1, len(right) + 1)
    return case


def draw_job(pick, firms):
    job = Job(draw_conditions(pick, firms))
    if pick.random() < 0.3:
        job.split = pick.choice(SPLITS)
    batch = pick.random()
    if batch < 0.12:
        job.each = pick.choice(("town", "trade"))
        job.conditions.pop(job.each, None)
    elif batch < 0.24:
        rows = [draw_conditions(pick, firms) for _ in range(3)]
        distinct = [row for at, row in enumerate(rows) if row and row not in rows[:at]]
        job.conditions, job.rows = {}, distinct or None
    # A split on a condition that the form presets needs a value from the user.
    for conditions in job.rows or [job.conditions]:
        if "acres" in job.split and "most" not in conditions:
            conditions.setdefault("least", ACRE_OPTIONS[0])
    return job


def draw_conditions(pick, firms):
    firm, lone = pick.choice(firms), pick.random()
    if lone < 0.1:
        return {"name": firm["name"]}
    if lone < 0.2:
        return {"since": firm["founded"], "until": firm["founded"]}
    conditions = {}
    if pick.random() < 0.55:
        conditions["name"] = pick.choice([*KINDS, *KINDS, "zebra"])
    if pick.random() < 0.2:
        conditions["town"] = pick.choice(TOWNS)
    if pick.random() < 0.2:
        conditions["trade"] = pick.choice(TRADES)
    if pick.random() < 0.15:
        conditions |= {"since": "2003-02-05", "until": "2008-11-03"}
    if pick.random() < 0.3:
        least, most = sorted(pick.choices(ACRE_OPTIONS, k=2), key=float)
        ends = ({"least": least}, {"most": most}, {"least": least, "most": most})
        conditions |= pick.choice(ends)
    return conditions


def mistakes(records, job, site):
    """How records differ from a job's right answer. A firm that came or went may be there or not."""
    either = {row["id"] for row in site.changed}
    firms = {row["id"]: row for row in [*site.rows, *site.changed]}
    # An odd row shows nothing but its id and its name.
    shown = ("name",) if "odd row" in site.faults else ("name", *site.columns)
    found, wrong = Counter(), []
    for record in records:
        values = [str(value) for key, value in record.items() if not key.startswith("_")]
        firm = next((firms[value] for value in values if value in firms), None)
        if not firm or any(firm[key] not in values for key in shown):
            wrong.append(f"misread {values}")
        elif firm["id"] not in either:
            found[firm["id"]] += 1
    right = Counter(row["id"] for row in job.right_rows(site) if row["id"] not in either)
    missing = [f"missing {firm}" for firm in right - found]
    return [*wrong, *missing, *(f"extra {firm}" for firm in found - right)]
