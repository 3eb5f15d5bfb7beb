"""A script-driven register of firms. A test gives it the controls, which call `ask`."""

import json
from pathlib import Path

from deepwell import query
from tests.support.registry import firms
from tests.support.server import Answer

HERE = Path(__file__).parent
TOWNS = [f"Town {letter}{number}" for letter in "ABCD" for number in range(5)]
TRADES = ("Baker", "Cooper", "OK")
ROWS = [
    firm | {"town": TOWNS[n % len(TOWNS)], "trade": TRADES[n % 3], "staff": str(n * 7 % 100)}
    for n, firm in enumerate(firms(120))
]
PAGE = """<!doctype html><meta charset="utf-8"><title>Firms</title><h1>Register</h1>{controls}
<p id="total"></p><table><thead><tr><th>ID</th><th>Name</th><th>Town</th><th>{trade}</th>
<th>Founded</th><th>Staff</th></tr>{filters}</thead><tbody></tbody></table>
<script src="/widgets.js"></script><script>
const asked = {{}}, TOWNS = {towns}, TRADES = {trades};
async function ask(changes) {{
  const rows = await (await fetch("/rows?" + new URLSearchParams(Object.assign(asked, changes)))).json();
  total.textContent = rows.length ? `${{rows.length}} results` : "No results";
  document.querySelector("h1 ~ table > tbody").replaceChildren(...rows.map((row) => make("tr", {{}},
    ...["id", "name", "town", "trade", "founded", "staff"].map((key) => make("td", {{}}, row[key])))));
}}
ask();
{script}
</script>"""
TYPES = {".js": "text/javascript", ".css": "text/css"}


def matching(name="", town="", trade="", since="", until="", least="", most=""):
    return [
        row
        for row in ROWS
        if name.lower() in row["name"].lower()
        and all(
            not some or row[key] in some.split(",")
            for key, some in {"town": town, "trade": trade}.items()
        )
        and since <= row["founded"] <= (until or "9999")
        and int(least or 0) <= int(row["staff"]) <= int(most or 999)
    ]


class Register:
    def __init__(self, serve, web, controls, script="", *, filters="", trade="Trade"):
        lists = {"towns": json.dumps(TOWNS), "trades": json.dumps(TRADES)}
        self.page = PAGE.format(
            controls=controls, script=script, filters=filters, trade=trade, **lists
        )
        self.server, self.web = serve(self.answer), web
        self.url = self.server.url

    def answer(self, asked):
        file = HERE / asked.path.lstrip("/")
        if file.suffix in TYPES and file.is_file():
            return Answer(file.read_bytes(), headers={"Content-Type": TYPES[file.suffix]})
        if asked.path == "/rows":
            return json.dumps(matching(**dict(asked.pairs)))
        if asked.path == "/towns":
            return json.dumps(
                [t for t in TOWNS if t.lower().startswith(asked.get("starts").lower())][:5]
            )
        return self.page

    def gives(self, terms, *, site=None, **asked):
        """Checks that a query ends whole, with the rows for these parameters."""
        results = query(site or self.url, terms, web=self.web, learns=False)
        expected = [row["id"] for row in matching(**asked)]
        assert 0 < len(expected) < len(ROWS)
        assert [record["id"] for record in results.all()] == expected

    def searches(self):
        """Returns the requests for rows that had a condition."""
        return [each for each in self.server.asked("/rows") if any(v for _, v in each.pairs)]
