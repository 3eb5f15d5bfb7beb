"""Draws a script-driven site from a seed: its envelope, its paging, a cell and a failure."""

import json
import random
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from tests.support.scripted_site import LICENCES, as_json
from tests.support.server import Answer, redirect

NAMES = (
    {"list": "items", "total": "total", "next": "next", "flag": "degraded", "status": "status"},
    {"list": "liste", "total": "count", "next": "weiter", "flag": "gekuerzt", "status": "zustand"},
    {"list": "filas", "total": "found", "next": "sigue", "flag": "parcial", "status": "estado"},
)
PAGINGS = {
    "page": "{page: at.page + 1}",
    "offset": "{skip: at.page * 10}",
    "token": "{mark: reply[names.next] ?? ''}",
    "token over gaps": "{mark: reply[names.next] ?? ''}",
    "two keys": "at.page ? {day: last.issued, row: last.id} : {}",
}
FAILURES = ("raised flag", "new flag", "other status", "notice", "refusal", "login", "renamed")
_SCANNED = 45


def _day(stamp):
    moment = datetime.fromtimestamp(stamp / 1000, UTC)
    return f"{moment.month}/{moment.day}/{moment.year}"


# Each cell as the page's script draws it, and as it should then be read.
CELLS = {
    "plain": ("one.serial", lambda one: str(one["serial"])),
    "padded": ("'L' + String(one.serial).padStart(6, '0')", lambda one: f"L{one['serial']:06}"),
    "grouped": ("one.serial.toLocaleString('en-US')", lambda one: f"{one['serial']:,}"),
    "capped": (
        "one.serial > 999 ? 'Many' : one.serial",
        lambda one: "Many" if one["serial"] > 999 else str(one["serial"]),
    ),
    "time stamp": (
        "new Date(one.stamp).toLocaleDateString('en-US', {timeZone: 'UTC'})",
        lambda one: _day(one["stamp"]),
    ),
    "another zone": (
        "new Date(one.stamp - 5 * 3600e3).toLocaleDateString('en-US', {timeZone: 'UTC'})",
        lambda one: _day(one["stamp"] - 5 * 3_600_000),
    ),
    "worked out": (
        "new Date(one.expires) < new Date() ? 'Expired' : 'Active'",
        lambda one: "Expired" if one["expires"] < str(date.today()) else "Active",
    ),
    "one code": (
        "one.grade == 'x' ? 'Barred' : 'Listed'",
        lambda one: "Barred" if one["grade"] == "x" else "Listed",
    ),
    "one code or nothing": (
        "one.grade == 'x' ? 'Barred' : ''",
        lambda one: "Barred" if one["grade"] == "x" else None,
    ),
    "stand-in": ("one.sign ?? one.inspector", lambda one: one["sign"] or one["inspector"]),
    "hidden by a flag": (
        "one.private ? 'Withheld' : one.sign ?? 'None'",
        lambda one: "Withheld" if one["private"] else one["sign"] or "None",
    ),
    "cut short": ("(one.sign ?? 'None').slice(0, 24)", lambda one: (one["sign"] or "None")[:24]),
    "a mark for one code": (
        "one.inspector + (one.grade == 'x' ? ' (barred)' : '')",
        lambda one: one["inspector"] + (" (barred)" if one["grade"] == "x" else ""),
    ),
}


def with_extremes(licence):
    """The first 120 licences are all alike. The others have values at every extreme."""
    n = licence["id"] - LICENCES[0]["id"]
    noon = datetime(2001, 1, 1, 12, tzinfo=UTC) + timedelta(days=53 * n)
    early = datetime(1969, 6, 1, tzinfo=UTC) + timedelta(hours=211 * (n - 120))
    is_odd = n >= 120
    return licence | {
        "serial": 7 ** (n % 11) if is_odd else 100 + 7 * n,
        "stamp": int((early if is_odd else noon).timestamp() * 1000),
        "expires": f"{2001 if is_odd and n % 3 else 2080 + n % 9}-03-14",
        "grade": "x" if is_odd and n % 5 == 0 else "a",
        "sign": None if is_odd and n % 7 == 0 else f"Sign {n}" + "s" * (n % 40 if is_odd else 0),
        "private": is_odd and n % 9 == 0,
    }


OBJECTS = list(map(with_extremes, LICENCES))
_BY_KEYS = sorted(OBJECTS, key=lambda one: (one["issued"], one["id"]))
PAGE = """<!doctype html><h1>Licences</h1>
<form><label>Name <input name=q></label><button>Search</button></form><p id=note></p>
<table hidden><thead><tr><th>Name<th>Number<th>Cell</thead><tbody></tbody></table>
<button id=more hidden>Next</button><script>
const names = NAMES;
let q, at, reply, last;
async function load() {
  const asked = await fetch("/api?" + new URLSearchParams({q, size: 10, ...(PAGING)}));
  const whole = await asked.json().catch(() => ({}));
  reply = whole.data ?? whole;
  const rows = reply[names.list] ?? [];
  last = rows.at(-1);
  at.page++;
  if (!rows.length && reply[names.next]) return load();
  note.textContent = reply.hinweis ?? (!rows.length ? "No results found." :
    reply[names.total] ? reply[names.total] + " results" : "");
  document.querySelector("table").hidden = !rows.length;
  document.querySelector("tbody").innerHTML =
    rows.map((one) => `<tr><td>${one.name ?? one.title}<td>${one.id}<td>${CELL}`).join("");
  more.hidden = !reply[names.next];
}
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  q = event.target.q.value, at = {page: 0}, reply = {};
  load();
  document.head.appendChild(document.createElement("script")).src = `/hint/${escape(q)}`;
};
more.onclick = load;
</script>"""


@dataclass
class BackEnd:
    """It fails only for the word `failing`, in the replies that reach past record `fails_at`."""

    names: dict
    paging: str
    is_nested: bool
    states_total: bool
    largest_page: int
    failure: str | None
    fails_at: int
    cell: str
    failing: str = "north"

    @classmethod
    def draw(cls, seed, **chosen):
        pick = random.Random(seed)
        drawn = cls(
            pick.choice(NAMES),
            pick.choice(list(PAGINGS)),
            is_nested=pick.random() < 0.5,
            states_total=pick.random() < 0.6,
            largest_page=pick.choice((10, 25, 100)),
            failure=pick.choice(FAILURES) if pick.random() < 0.6 else None,
            fails_at=pick.choice((0, 30)),
            cell=list(CELLS)[seed % len(CELLS)],
        )
        return replace(drawn, **chosen)

    @property
    def place(self):
        return "/body/data" if self.is_nested else "/body"

    def objects(self):
        return _BY_KEYS if self.paging == "two keys" else OBJECTS

    def matching(self, word):
        return [one for one in self.objects() if word.lower() in one["name"].lower()]

    def parameters(self, reply=None):
        """What the page sends for its first page, or for the one after a first reply."""
        if self.paging in ("page", "offset"):
            return (
                {"page": 2 if reply else 1} if self.paging == "page" else {"skip": 10 * bool(reply)}
            )
        inner = reply and reply.get("data", reply)
        if self.paging != "two keys":
            return {"mark": inner[self.names["next"]] if inner else ""}
        last = inner and inner[self.names["list"]][-1]
        return {"day": last["issued"], "row": last["id"]} if last else {}

    def __call__(self, asked):
        if asked.path == "/login":
            return "<form><label>Password <input type=password></label></form>"
        if asked.path.startswith("/hint/"):
            return Answer("", headers={"Content-Type": "text/javascript"})
        if asked.path != "/api":
            page = PAGE.replace("NAMES", json.dumps(self.names)).replace(
                "CELL", CELLS[self.cell][0]
            )
            return page.replace("PAGING", PAGINGS[self.paging])
        found, names = self.matching(asked.get("q")), self.names
        rows, mark = self._cut(asked, found)
        reply = {names["flag"]: False, names["status"]: "fine", names["list"]: rows}
        reply |= {names["total"]: len(found)} if self.states_total else {}
        reply |= {names["next"]: mark} if mark or self.paging in ("page", "offset") else {}
        is_struck = rows and found.index(rows[-1]) >= self.fails_at
        if self.failure and asked.get("q") == self.failing and is_struck:
            reply = self._failed(reply)
        if isinstance(reply, Answer):
            return reply
        return as_json({"data": reply, "took": len(rows)} if self.is_nested else reply)

    def _cut(self, asked, found):
        """Return a page's objects, and what says that there are more."""
        size = min(int(asked.get("size")), self.largest_page)
        if self.paging == "token over gaps":
            start, objects = int(asked.get("mark")[4:] or 0), self.objects()
            ids = {one["id"] for one in found}
            rows = [one for one in objects[start : start + _SCANNED] if one["id"] in ids][:size]
            end = objects.index(rows[-1]) + 1 if len(rows) == size else start + _SCANNED
            return rows, f"scan{end}" if end < len(objects) else None
        after = asked.get("day"), int(asked.get("row") or 0)
        start = {
            "page": (int(asked.get("page") or 1) - 1) * size,
            "offset": int(asked.get("skip") or 0),
            "token": int(asked.get("mark")[4:] or 0) // 7,
            "two keys": sum((one["issued"], one["id"]) <= after for one in found),
        }[self.paging]
        has_more = start + size < len(found)
        mark = (
            has_more
            if self.paging in ("page", "offset")
            else has_more and f"mark{7 * (start + size)}"
        )
        return found[start : start + size], mark

    def _failed(self, reply):
        """A failed reply ends the list, and its total is that of the part which it gives."""
        names, rows = self.names, reply[self.names["list"]]
        if self.failure == "renamed":
            renamed = [{"title" if k == "name" else k: v for k, v in o.items()} for o in rows]
            return reply | {names["list"]: renamed}
        if self.failure in ("refusal", "login"):
            return as_json({}, 403) if self.failure == "refusal" else redirect("/login")
        kept = rows[:3] if "flag" in self.failure or self.failure == "notice" else []
        reply = reply | {names["list"]: kept, names["next"]: None}
        reply |= {names["total"]: len(kept)} if self.states_total and not self.fails_at else {}
        return (
            reply
            | {
                "raised flag": {names["flag"]: True},
                "new flag": {"abgebrochen": True},
                "other status": {names["status"]: "busy"},
                "notice": {"hinweis": "Die Suche wurde vorzeitig beendet"},
            }[self.failure]
        )
