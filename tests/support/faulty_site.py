"""A made-up register with any combination of the faults that make scrapers silently wrong."""

import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from html import escape
from urllib.parse import urlencode

from tests.support.server import Answer, redirect

KINDS = ("Mill", "Forge", "Dairy", "Quarry")
TOWNS = ("Alder", "Birch", "Cedar")
TRADES = ("export", "retail")
ACRE_OPTIONS = ("1", "1.5", "2", "2.5", "3", "4", "10", "11", "15")
ACRES = (*ACRE_OPTIONS, "1.2", "3.5", "10.5")
FORM = f"""<form action="/results">
<p><label>Name <input name="name"></label></p>
<p><label>Town <select name="town"><option value="">Any</option>
{"".join(f"<option>{town}</option>" for town in TOWNS)}</select></label></p>
<p><label>Trade <select name="trade"><option value="">Any</option>
{"".join(f"<option>{trade}</option>" for trade in TRADES)}</select></label></p>
<p>Founded <input name="since" size="10"> to <input name="until" size="10"></p>
<p><button>Search</button></p></form>"""
# Neither menu has a blank option, so both are sent with every query.
MENUS = f"""<p>Acres <select name="least">{"".join(f"<option>{n}" for n in ACRE_OPTIONS)}</select>
to <select name="most">{"".join(f"<option>{n}" for n in ACRE_OPTIONS[:-1])}
<option selected>{ACRE_OPTIONS[-1]}</select></p>"""
CONDITIONS = ("name", "town", "trade", "since", "until", "least", "most")

FAULTS = (
    "ignores name",
    "ignores town",
    "ignores trade",
    "day first",
    "cap",
    "cap as total",
    "next drops query",
    "session",
    "ties at random",
    "insertion",
    "deletion",
    "lapse",
    "adverts",
    "subtotals",
    "suggestions",
    "tabs",
    "letters",
    "page box",
    "numbered rows",
    "overlap",
    "everything if none",
    "silent if none",
    "jumps to a lone record",
    "odd row",
    "breaks off",
    "needs a term",
    "ignores most",
    "dead next",
    "empty for good",
    "next after every full page",
)


def firms(count):
    pick, sizes = random.Random(count), random.Random(-count - 1)
    return [
        {
            "id": f"R-{5000 + n}",
            "name": f"{pick.choice('BHT')}{'aeiou'[n % 5]}{'klmnrst'[n // 5 % 7]}{'aeiou'[n // 35 % 5]}x"
            f" {pick.choice(KINDS)}",
            "town": pick.choice(TOWNS),
            "founded": str(date(2001, 1, 1) + timedelta(pick.randrange(4000))),
            "trade": pick.choice(TRADES),  # No page shows it.
            "acres": sizes.choice(ACRES),
        }
        for n in range(count)
    ]


def page(content):
    return (
        "<!doctype html><html><title>Firms</title><body><nav><a href='/'>Search</a></nav>"
        f"<main><h1>Register</h1>{content}</main></body></html>"
    )


@dataclass
class FaultySite:
    faults: frozenset = frozenset()
    count: int = 120
    size: int = 10
    cap: int = 25
    states_total: bool = True
    cards: bool = False
    menus: bool = False
    """Whether firms show their acres, and the form has a range of two menus for them."""
    bad_page: int = 3
    """The page at which a fault of paging strikes."""
    searches: list = field(default_factory=list)
    """The parameters of each request for a first page."""

    def __post_init__(self):
        self.faults = frozenset(self.faults)
        self.rows = firms(self.count)
        self.changed = []
        """The rows that came or went while the site was read."""
        self._sessions, self._random, self._visits = [], random.Random(1), Counter()

    def matching(self, name="", town="", trade="", since="", until="", least="", most=""):
        return [
            row
            for row in self.rows
            if name.lower() in row["name"].lower()
            and town in ("", row["town"])
            and trade in ("", row["trade"])
            and since <= row["founded"] <= (until or "9999")
            and float(least or 0) <= float(row["acres"]) <= float(most or "inf")
        ]

    @property
    def columns(self):
        """What a row shows after its id and its name."""
        return ("town", "founded", "acres") if self.menus else ("town", "founded")

    @property
    def form(self):
        return FORM.replace("<p><button>", f"{MENUS}<p><button>") if self.menus else FORM

    def __call__(self, asked):
        if asked.path == "/":
            return page(self.form)
        if asked.path.startswith("/firm/"):
            return self._own_page(asked.path.removeprefix("/firm/"))
        given = dict(asked.pairs)
        number = int(given.pop("page", "") or 1)
        view = {name: given.pop(name) for name in ("tab", "letter") if name in given}
        if number == 1 and not view:
            self.searches.append(given)
        if "session" in self.faults and "name" in given:
            self._sessions.append(given)
            return redirect("/results", **{"Set-Cookie": f"search={len(self._sessions) - 1}"})
        if "session" in self.faults:
            given = self._sessions[int(asked.headers["cookie"].partition("=")[2])]
        if "needs a term" in self.faults and not any(map(given.get, CONDITIONS[:5])):
            return page('<p class="error">Please enter a search term.</p>')
        return self._results(given, view, number)

    def _heeded(self, given):
        asked = {key: given.get(key, "") for key in CONDITIONS}
        for key in ("since", "until") if "day first" in self.faults else ():
            parts = asked[key].split("/")
            is_date = len(parts) == 3 and int(parts[1]) <= 12
            asked[key] = "-".join(reversed(parts)) if is_date else ""
        return {key: value for key, value in asked.items() if f"ignores {key}" not in self.faults}

    def _change(self, found):
        """Once, as page 2 is first asked for, the top row goes or a new one comes."""
        if not self.changed and "deletion" in self.faults:
            self.changed.append(found[0])
            self.rows.remove(found[0])
        elif not self.changed and "insertion" in self.faults:
            self.changed.append(found[0] | {"id": "R-9999"})
            self.rows.insert(0, self.changed[0])

    def _found(self, given, number):
        """The whole list, as it stands when this page of it is asked for."""
        faults = self.faults
        if number == 2 and (found := self.matching(**self._heeded(given))):
            self._change(found)
        found = self.matching(**self._heeded(given))
        self._visits[number] += 1
        if "lapse" in faults and number == self.bad_page and self._visits[number] == 1:
            return []
        if "empty for good" in faults and number >= self.bad_page:
            return []
        if not found and "everything if none" in faults and number == 1:
            return self.rows
        return found

    def _served_page(self, number):
        return min(number, self.bad_page - 1) if "dead next" in self.faults else number

    def _capped(self, found):
        return found[: self.cap] if self.faults & {"cap", "cap as total"} else found

    def _cut(self, rows, number, size):
        """One page's rows, and how many stand before them."""
        if "ties at random" in self.faults:
            rows = sorted(self._random.sample(rows, len(rows)), key=lambda row: row["founded"][:4])
        start = (number - 1) * size
        before = max(start - ("overlap" in self.faults), 0)
        return rows[before : start + size], before

    def _offers_next(self, count, number, size):
        if "next after every full page" in self.faults:
            return number * size <= count
        return number * size < count

    def _results(self, given, view, number):
        faults, number = self.faults, self._served_page(number)
        found = self._found(given, number)
        if not found:
            empty = self._list([], 0) if "silent if none" in faults else "<p>No results found.</p>"
            return page(empty + self._suggestions("You might also like"))
        if len(found) == 1 and "jumps to a lone record" in faults:
            return redirect(f"/firm/{found[0]['id']}")
        true_count = len(found)
        found = self._capped(found)
        kept = {} if faults & {"session", "next drops query"} else given
        top, part = self._sections(found, {} if "session" in faults else given, view)
        total = len(part) if top or "cap as total" in faults else true_count
        top += f"<p>{total} results found</p>" * self.states_total
        rows, before = self._cut(part, number, self.size)
        pager = self._pager(kept | view, number, len(part))
        html = page(top + self._list(rows, before) + pager + self._suggestions("Related firms"))
        is_broken_page = number == (2 if len(part) > self.size else 1)
        if "breaks off" in faults and is_broken_page and len(rows) > 3:
            return html[: html.index(rows[3]["id"])]
        return html

    def _sections(self, found, given, view):
        for fault, name, key in (("tabs", "tab", "town"), ("letters", "letter", "name")):
            if fault not in self.faults:
                continue
            width = 1 if fault == "letters" else None
            groups = Counter(sorted(row[key][:width] for row in found))
            current = view.get(name, next(iter(groups)))
            labels = {v: v if width else f"{v} ({count})" for v, count in groups.items()}
            links = " ".join(
                f"<b>{label}</b>" if value == current else _link(given | {name: value}, label)
                for value, label in labels.items()
            )
            part = [row for row in found if row[key][:width] == current]
            return f'<div class="{"index" if width else "tabs"}">{links}</div>', part
        return "", found

    def _pager(self, kept, number, count):
        pages = -(-count // self.size)
        if "page box" in self.faults and pages > 1:
            hidden = "".join(
                f'<input type="hidden" name="{k}" value="{escape(v)}">' for k, v in kept.items()
            )
            box = f'Page <input name="page" value="{number}"> of {pages} <button>Go</button>'
            return f'<form action="/results">{hidden}{box}</form>'
        if self._offers_next(count, number, self.size):
            return f"<p>{_link(kept | {'page': number + 1}, 'Next')}</p>"
        return ""

    def _list(self, rows, before):
        items = [self._row(row, at) for at, row in enumerate(rows, before + 1)]
        if "odd row" in self.faults and before and len(rows) > 2:
            odd, tag = rows[1], "li" if self.cards else "tr"
            inner = f"<div><strong>{odd['name']}</strong> <em>{odd['id']}</em></div>"
            items[1] = (
                f"<{tag} class='premium'>{inner if self.cards else f'<td colspan=4>{inner}'}</{tag}>"
            )
        if "adverts" in self.faults and len(rows) > 3:
            items.insert(2, self._row(self._other(0), "", "firm sponsored"))
        if self.cards:
            return f'<ul class="firms">{"".join(items)}</ul>'
        if "subtotals" in self.faults and rows:
            items.append(f"<tr><td>Page total<td><td><td>{len(rows)}</tr>")
        head = "<th>#" * ("numbered rows" in self.faults) + "<th>ID<th>Name"
        head += "".join(f"<th>{key.title()}" for key in self.columns)
        return f"<table><thead><tr>{head}</thead><tbody>{''.join(items)}</tbody></table>"

    def _row(self, row, rank, kind="firm"):
        name = f'<a href="/firm/{row["id"]}">{row["name"]}</a>'
        if self.cards:
            facts = "".join(f'<p class="{key}">{row[key]}</p>' for key in ("id", *self.columns))
            return f'<li class="{kind}"><h3>{name}</h3>{facts}</li>'
        cells = [rank] * ("numbered rows" in self.faults) + [
            row["id"],
            name,
            *(row[key] for key in self.columns),
        ]
        return f'<tr class="{kind}">{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'

    def _other(self, number):
        name = f"Zed {('Homes', 'Cars', 'Loans')[number]}"
        facts = {"town": "Elm", "founded": "1999-01-01", "acres": "7"}
        return {"id": f"X-{100 + number}", "name": name, **facts}

    def _suggestions(self, heading):
        if "suggestions" not in self.faults:
            return ""
        rows = "".join(self._row(self._other(n), "") for n in range(3))
        return f"<h2>{heading}</h2>" + (
            f'<ul class="firms">{rows}</ul>' if self.cards else f"<table>{rows}</table>"
        )

    def _own_page(self, number):
        row = next((row for row in self.rows if row["id"] == number), None)
        if not row:
            return Answer("", 404)
        facts = "".join(f"<dt>{key.title()}<dd>{row[key]}" for key in ("id", *self.columns))
        return page(f"<h2>{row['name']}</h2><dl>{facts}</dl>")


def _link(parameters, label):
    return f'<a href="/results?{escape(urlencode(parameters))}">{label}</a>'
