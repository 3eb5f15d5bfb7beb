"""A made-up register of firms, whose parts each test swaps for its own."""

from datetime import date, timedelta
from html import escape
from urllib.parse import urlencode

from deepwell import Example, Page, learn

TOWNS = ("Alder", "Birch", "Cedar")


def firms(count):
    return [
        {
            "id": f"{n:03}",
            "name": f"{('Mill', 'Forge')[n % 2]} Works {n}",
            "town": TOWNS[n % 3],
            "founded": str(date(1990, 1, 1) + timedelta(days=n * 97 % 9000)),
        }
        for n in range(1, count + 1)
    ]


def row(firm):
    name = f'<a href="/firm/{firm["id"]}">{escape(firm["name"])}</a>'
    cells = (firm["id"], name, firm["town"], firm["founded"])
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def table(rows):
    head = "<tr><th>ID</th><th>Name</th><th>Town</th><th>Founded</th></tr>"
    return (
        f'<table id="firms"><thead>{head}</thead><tbody>{"".join(map(row, rows))}</tbody></table>'
    )


def page(content):
    menu = (
        '<nav><a href="/">Search</a> <a href="/about">About</a> <a href="/logout">Log out</a></nav>'
    )
    return f"<!doctype html><title>Firms</title>{menu}<main><h1>Register</h1>{content}</main>"


FIELDS = f"""
<p><label>Name <input name="name"></label></p>
<p><label>Town <select name="town"><option value="">Any</option>
{"".join(f"<option>{town}</option>" for town in TOWNS)}</select></label></p>
<p>Founded <input type="date" name="since"> to <input type="date" name="until"></p>
<p><button>Search</button></p>"""
FORM = f'<form action="/results">{FIELDS}</form>'


def wrapper():
    rows = firms(6)
    return learn([Example(Page(page(table(rows))), rows[:2])])


def own_fields(records):
    return [
        {name: record[name] for name in ("id", "name", "town", "founded")} for record in records
    ]


def link(asked, number, label):
    query = urlencode({**dict(asked.pairs), "page": number})
    return f'<a href="/results?{escape(query)}">{label}</a>'


class Registry:
    """Ten firms a page, with a stated total and a next link."""

    size = 10
    cap = None
    states_total = True
    form = FORM

    def __init__(self, count=47, **changes):
        self.rows = firms(count)
        vars(self).update(changes)

    def matching(self, asked):
        return [
            firm
            for firm in self.rows
            if asked.get("name").lower() in firm["name"].lower()
            and asked.get("town") in ("", firm["town"])
            and asked.get("since") <= firm["founded"] <= (asked.get("until") or "9999")
        ]

    def pager(self, asked, number, last):
        return link(asked, number + 1, "Next") if number < last else ""

    def results(self, asked, number):
        found = self.matching(asked)
        if not found:
            return page("<p>No firms match your search.</p>")
        total = f"<p>{len(found)} results</p>" if self.states_total else ""
        found = found[: self.cap]
        shown = found[(number - 1) * self.size : number * self.size]
        return page(total + table(shown) + self.pager(asked, number, -(-len(found) // self.size)))

    def __call__(self, asked):
        if asked.path == "/":
            return page(self.form)
        if asked.path == "/results":
            return self.results(asked, int(asked.get("page", "1")))
        if asked.path.startswith("/firm/"):
            number = asked.path.removeprefix("/firm/")
            return page(
                f"<h2>Firm {number}</h2><dl><dt>Owner<dd>Owner of "
                f"{number}<dt>Name<dd>F{number}</dl>"
            )
        return None
