"""A register whose script asks a JSON endpoint and draws the table."""

import json
import secrets

from tests.support.server import Answer

TOWNS = {11: "Ashby", 27: "Brill", 42: "Corby"}
TRADES = ("Bakery", "Garage", "Florist", "Tailor")
LICENCES = [
    {
        "id": 9000 + n,
        "name": f"{TRADES[n % 4]} {['North', 'South', 'Market'][n % 3]} {n}",
        "town": list(TOWNS)[n % 7 % 3],
        "fee": 950.5 + 17 * n,
        "issued": f"2021-{n % 12 + 1:02}-{n % 27 + 1:02}",
        "inspector": f"unshown {n}",
    }
    for n in range(240)
]
PAGE = """<!doctype html><meta name=csrf content=TOKEN><h1>Licences</h1>
<form><label>Name <input id=name></label>
<label>Town <select id=town><option value="">Any town</option>OPTIONS</select></label>
<button>Search</button></form><p id=count></p>
<table><thead><tr><th>Name<th>Town<th>Fee<th>Issued</thead><tbody></tbody></table>
<button id=next>Next</button>
<script>
const $ = (id) => document.getElementById(id), towns = TOWNS;
const token = document.querySelector("meta[name=csrf]").content;
let asked = {}, page = 1, reply;
async function load() {
  reply = await (await (SEND)).json();
  $("count").textContent = reply.total + " results";
  $("next").disabled = !reply.after;
  document.querySelector("tbody").innerHTML = reply.html ?? reply.items.map((one) =>
    `<tr><td><a href="/licence/${one.id}">${one.name}</a><td>${towns[one.town ?? one.place] ?? "Out of county"}` +
    (one.fee === null ? "<td>Waived" : `<td>$${one.fee.toLocaleString("en-US", {minimumFractionDigits: 2})}`) +
    `<td>${one.issued.split("-").reverse().join(".")}`).join("");
}
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  asked = {};
  if ($("name").value) asked.q = $("name").value;
  if ($("town").value) asked.town = +$("town").value;
  page = 1;
  load();
};
$("next").onclick = () => (page++, load());
load();
</script>"""
BY_PAGE_NUMBER = "fetch('/api?' + new URLSearchParams({...asked, page, size: 10}))"
BY_FRAGMENT = "fetch('/api?' + new URLSearchParams({...asked, page, size: 10, view: 'rows'}))"
BY_CURSOR = """fetch('/api', {method: 'POST',
  headers: {'Content-Type': 'application/json', 'X-CSRF-Token': token},
  body: JSON.stringify({...asked, size: 10, after: page > 1 ? reply.after : null})})"""


def shown(licence):
    return (
        licence["name"],
        TOWNS[licence["town"]],
        f"${licence['fee']:,.2f}",
        ".".join(licence["issued"].split("-")[::-1]),
    )


def table_row(licence):
    name, *others = shown(licence)
    cells = (f'<a href="/licence/{licence["id"]}">{name}</a>', *others)
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def as_json(value, status=200, **headers):
    return Answer(json.dumps(value), status, {"Content-Type": "application/json", **headers})


def matching(word="", town=None):
    found = (one for one in LICENCES if word.lower() in one["name"].lower())
    return [one for one in found if town in (None, one["town"])]


class ScriptedSite:
    """With `word_key` changed, the endpoint and its script use another name for the keyword."""

    def __init__(self, send=BY_PAGE_NUMBER):
        self.send, self.word_key, self.tokens = send, "q", []
        self.refuses = lambda asked: False
        self.edit = lambda reply, start: reply
        """Changes the reply whose first record has this index."""

    def __call__(self, asked):
        if asked.path == "/":
            self.tokens.append(secrets.token_hex(15) + "a1")
            options = "".join(f"<option value={code}>{name}" for code, name in TOWNS.items())
            page = PAGE.replace("TOKEN", self.tokens[-1]).replace("OPTIONS", options)
            page = page.replace("TOWNS", json.dumps(TOWNS)).replace("SEND", self.send)
            return page.replace("asked.q", f"asked.{self.word_key}")
        if asked.path != "/api":
            return None
        is_post = asked.method == "POST"
        sent = json.loads(asked.body) if is_post else dict(asked.pairs)
        if self.refuses(sent) or (is_post and asked.headers.get("x-csrf-token") not in self.tokens):
            return Answer("No", 403)
        found = matching(sent.get(self.word_key, ""), int(sent.get("town", 0)) or None)
        size = min(int(sent["size"]), 50)
        start = int((sent["after"] or "c0")[1:]) if is_post else (int(sent["page"]) - 1) * size
        after = f"c{start + size}" if start + size < len(found) else None
        reply = {"total": len(found), "after": after, "items": found[start : start + size]}
        if "view" in sent:
            reply["html"] = "".join(map(table_row, reply.pop("items")))
        return as_json(self.edit(reply, start))
