"""A register that gives only a little at a time, in the ways that real portals do."""

import random
import unicodedata
from dataclasses import dataclass, field
from datetime import date, timedelta

from tests.support.registry import TOWNS, link, page, table

SURNAMES = [
    "Abbot",
    "Baker",
    "Brook",
    "Cole",
    "Dale",
    "Marsh",
    "Martin",
    "Mason",
    "Sable",
    "Salt",
    "Sands",
    "Shaw",
    "Stone",
    "Young",
]
ODD_NAMES = ("3 Oaks", "Émile", "Øster", "S & S", "S. Lee", "Sánchez", "'t Hoen", "Ma-Lin")
LAST_DAY = date.today() - timedelta(days=200)
KNOWN_WORDS = {
    "none": "No firms match your search.",
    "too many": "Too many results. Please narrow your search.",
    "no term": "Please enter at least one search term.",
    "open end": "You must enter both dates.",
    "too wide": "The dates must be at most one year apart.",
    "future": "A date in the future is invalid.",
}
UNKNOWN_WORDS = {
    "none": "Hakuna kampuni.",
    "too many": "Matokeo ni mengi mno.",
    "no term": "Jaza sehemu moja.",
    "open end": "Jaza tarehe zote mbili.",
    "too wide": "Kipindi ni kirefu mno.",
    "future": "Tarehe hiyo haijafika.",
}
FORM = f"""<form action="/results">
<p><label>Name <input name="name"></label></p>
<p><label>Town <select name="town"><option value="">Any</option>
{"".join(f"<option>{town}</option>" for town in TOWNS)}</select></label></p>
<p>Founded <input type="date" name="since"> to <input type="date" name="until"></p>
<p><button>Search</button></p></form>"""


def register(count, seed=0, *, days=1500, undated=0, townless=0, odd_names=0):
    """Firms with these shares of missing dates, of towns that the menu lacks, and of odd names."""
    pick = random.Random(seed)
    return [
        {
            "id": f"F{number:06}",
            "name": f"{pick.choice(ODD_NAMES if pick.random() < odd_names else SURNAMES)} "
            f"{pick.choice(('Farms', 'Homes', 'Mills', 'Works', 'Yards'))} {number}",
            "town": "Unlisted" if pick.random() < townless else pick.choice(TOWNS),
            "founded": ""
            if pick.random() < undated
            else str(LAST_DAY - timedelta(pick.randrange(days))),
        }
        for number in range(count)
    ]


@dataclass
class LimitedSite:
    """Its name box matches the start of a name.

    Past the `cap`, it refuses, or cuts the list and states the true total, the cap or nothing.
    """

    rows: list = field(default_factory=lambda: register(150), repr=False)
    cap: int | None = 40
    past_cap: str = "true total"
    size: int = 20
    needs_term: str = ""
    """What it says to an empty search, as a key of its words."""
    dates: tuple = ()
    """Any of "open end", "too wide" and "future", which it refuses, and "stops at midnight"."""
    knows_words: bool = True
    uses_alerts: bool = True
    order: str = "id"
    trims: bool = False
    folds_accents: bool = False
    form: str = field(default=FORM, repr=False)

    def matching(self, asked):
        start = self._spelled(asked.get("name").strip() if self.trims else asked.get("name"))
        since, until = asked.get("since"), asked.get("until")
        if until and "stops at midnight" in self.dates:
            until = str(date.fromisoformat(until) - timedelta(1))
        found = [
            firm
            for firm in self.rows
            if (
                not (since or until)
                or (firm["founded"] and since <= firm["founded"] <= (until or "9"))
            )
            and asked.get("town") in ("", firm["town"])
            and (not start or self._spelled(firm["name"]).startswith(start))
        ]
        return sorted(found, key=lambda firm: firm[self.order], reverse=self.order == "founded")

    def _spelled(self, text):
        if self.folds_accents:
            letters = unicodedata.normalize("NFD", text)
            text = "".join(letter for letter in letters if not unicodedata.combining(letter))
        return text.lower()

    def _complaint(self, asked):
        since, until = asked.get("since"), asked.get("until")
        if not (since or until):
            return "" if asked.get("name") or asked.get("town") else self.needs_term
        if "future" in self.dates and max(since, until) > str(date.today()):
            return "future"
        if not (since and until):
            return "open end" if {"open end", "too wide"} & set(self.dates) else ""
        is_wide = (date.fromisoformat(until) - date.fromisoformat(since)).days > 366
        return "too wide" if is_wide and "too wide" in self.dates else ""

    def _say(self, key):
        message = (KNOWN_WORDS if self.knows_words else UNKNOWN_WORDS)[key]
        return page(f'<p role="alert">{message}</p>' if self.uses_alerts else f"<p>{message}</p>")

    def results(self, asked):
        if complaint := self._complaint(asked):
            return self._say(complaint)
        found = self.matching(asked)
        given = found[: self.cap]
        if not found or (self.past_cap == "refuses" and len(given) < len(found)):
            return self._say("too many" if found else "none")
        count = len(found if self.past_cap == "true total" else given)
        total = "" if self.past_cap == "no total" else f"<p>{count} results</p>"
        number = int(asked.get("page", "1"))
        pager = link(asked, number + 1, "Next") if number * self.size < len(given) else ""
        return page(total + table(given[(number - 1) * self.size : number * self.size]) + pager)

    def __call__(self, asked):
        if asked.path == "/":
            return page(self.form)
        return self.results(asked) if asked.path == "/results" else None
