"""The faulty register as a page whose script asks a JSON endpoint, with that kind of site's faults."""

import json
from dataclasses import dataclass

from tests.support.faulty_site import FaultySite, page
from tests.support.server import Answer

API_FAULTS = (
    "ignores name",
    "ignores town",
    "ignores trade",
    "ignores most",
    "cap",
    "cap as total",
    "ties at random",
    "insertion",
    "deletion",
    "lapse",
    "overlap",
    "everything if none",
    "silent if none",
    "jumps to a lone record",
    "dead next",
    "empty for good",
    "next after every full page",
    "fails once",
    "fails for good",
    "renames a member",
)
FAILURES = ({"ok": False}, {"error": "The index is busy"}, {"notice": "Upstream took too long"})
"""What a failed reply has that a true one has not. Each comes with HTTP 200 and no rows."""

SCRIPT = """<div id="list"></div><script>
const settings = SETTINGS, list = document.getElementById("list");
let asked;
function drawn(firm) {
  const values = {...firm, town: firm.town ?? firm.place};
  const name = `<a href="/firm/${firm.id}">${firm.name}</a>`;
  if (!settings.cards)
    return `<tr><td>${firm.id}<td>${name}` + settings.columns.map((key) => `<td>${values[key]}`).join("");
  const facts = ["id", ...settings.columns].map((key) => `<p class="${key}">${values[key]}</p>`);
  return `<li class="firm"><h3>${name}</h3>${facts.join("")}</li>`;
}
async function load(page) {
  let query = new URLSearchParams({...asked, page, size: 10}).toString();
  if (settings.signed) query += "&check=" + [...query].reduce((sum, c) => (sum * 31 + c.charCodeAt()) % 99991, 0);
  const reply = await (await fetch("/api?" + query)).json();
  if (settings.jumps && page == 1 && reply.items.length == 1) return location.assign("/firm/" + reply.items[0].id);
  const rows = reply.items.map(drawn).join("");
  list.innerHTML = !rows && !settings.silent ? "<p>No results found.</p>" :
    (reply.total ? `<p>${reply.total} results found</p>` : "") +
    (settings.cards ? `<ul class="firms">${rows}</ul>` : `<table><thead><tr>${settings.head}</thead><tbody>${rows}</table>`) +
    (reply.next_page ? `<button onclick="load(${reply.next_page})">Next</button>` : "");
}
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  asked = Object.fromEntries(new FormData(event.target));
  load(1);
};
</script>"""


def checksum(text):
    total = 0
    for character in text:
        total = (total * 31 + ord(character)) % 99991
    return total


@dataclass
class FaultyApiSite(FaultySite):
    """Its page asks for ten firms at a time, and `size` is the most that the endpoint gives."""

    signed: bool = False
    """Whether each request needs a checksum, so that only the page's own script can ask."""
    failure: int = 0
    """Which of `FAILURES` it sends."""

    def __call__(self, asked):
        if asked.path == "/":
            form = self.form.replace('size="10"', 'type="date"')
            return page(form + SCRIPT.replace("SETTINGS", json.dumps(self._settings())))
        if asked.path.startswith("/firm/"):
            return super().__call__(asked)
        if asked.path != "/api":
            return None
        query, _, check = asked.target.partition("?")[2].partition("&check=")
        if self.signed and check != str(checksum(query)):
            return Answer("Bad checksum", 403)
        size = min(int(asked.get("size")), self.size)
        reply = self._reply(dict(asked.pairs), self._served_page(int(asked.get("page"))), size)
        if not self.states_total:
            del reply["total"]
        return Answer(json.dumps(reply), headers={"Content-Type": "application/json"})

    def _settings(self):
        return {
            "cards": self.cards,
            "columns": self.columns,
            "head": "".join(f"<th>{key.title()}" for key in ("id", "name", *self.columns)),
            "signed": self.signed,
            "jumps": "jumps to a lone record" in self.faults,
            "silent": "silent if none" in self.faults,
        }

    def _reply(self, given, number, size):
        found = self._found(given, number)
        reply = {"ok": True, "page": number, "total": 0, "next_page": None, "items": []}
        if self._fails(number):
            return reply | FAILURES[self.failure]
        capped = self._capped(found)
        return reply | {
            "total": len(capped if "cap as total" in self.faults else found),
            "next_page": number + 1 if self._offers_next(len(capped), number, size) else None,
            "items": [self._object(row, number) for row in self._cut(capped, number, size)[0]],
        }

    def _fails(self, number):
        if "fails for good" in self.faults:
            return number >= self.bad_page
        # Nobody could tell a first page that fails with a mere notice from one with no results.
        struck = self.bad_page if "notice" in FAILURES[self.failure] else self.bad_page - 1
        is_first_visit = number == struck and self._visits[number] == 1
        return "fails once" in self.faults and is_first_visit

    def _object(self, row, number):
        members = {key: row[key] for key in ("id", "name", *self.columns)}
        if "renames a member" in self.faults and number >= self.bad_page:
            members["place"] = members.pop("town")
        return members
