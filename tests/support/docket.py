"""A made-up list of cases that a test changes between two runs. Each has a page of its own."""

from html import escape

from deepwell import Example, Page, Site, learn
from deepwell.sites.details.plan import DetailPlan
from tests.support.registry import page
from tests.support.server import Answer

PARTIES = ("Abara", "Brandt", "Cole", "Dunn", "Okoro", "Sable", "Yates")


def case(number, **changes):
    return {
        "ref": f"C-{number:03}",
        "party": f"{PARTIES[number % 7]} {['Farms', 'Homes', 'Mills'][number % 3]} {number}",
        "status": "Open",
        "judge": f"Judge {PARTIES[number % 5]}",
    } | changes


class Docket:
    """Ten cases a page. `extra` gives further cells, and `address` the link of a case."""

    size = 10

    def __init__(self, count=23, columns=("ref", "party", "status")):
        self.rows = [case(number) for number in range(1, count + 1)]
        self.columns = columns
        self.failing = set()
        """The references of cases, and the numbers of pages, that cannot be had."""
        self.extra = lambda row, place: {}
        self.address = lambda row, place: f"/case/{row['ref']}"

    def cells(self, row, place):
        return {name: row[name] for name in self.columns} | self.extra(row, place)

    def table(self, rows, before=0):
        lines = []
        for place, row in enumerate(rows, before + 1):
            cells = {name: escape(text) for name, text in self.cells(row, place).items()}
            if address := self.address(row, place):
                cells["party"] = f'<a href="{escape(address)}">{cells["party"]}</a>'
            tags = (f'<td class="{name}">{text}</td>' for name, text in cells.items())
            lines.append(f"<tr>{''.join(tags)}</tr>")
        head = "".join(f"<th>{name}</th>" for name in self.cells(case(1), 1))
        return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(lines)}</tbody></table>"

    def listing(self, number):
        if not self.rows:
            return page("<p>No cases match your search.</p>")
        start = (number - 1) * self.size
        table = self.table(self.rows[start : start + self.size], start)
        has_next = start + self.size < len(self.rows)
        pager = f'<a href="/cases?page={number + 1}">Next</a>' if has_next else ""
        return page(f"<p>{len(self.rows)} results</p>{table}{pager}")

    def own_page(self, row):
        facts = "".join(f"<dt>{name.title()}<dd>{escape(value)}" for name, value in row.items())
        paper = f'<p><a href="/papers/{row["ref"]}.pdf">Order</a></p>'
        return page(f"<h2>{escape(row['party'])}</h2><dl>{facts}</dl>{paper}")

    def __call__(self, asked):
        kind, _, ref = asked.path.strip("/").partition("/")
        number = int(asked.get("page", "1"))
        if (number if kind == "cases" else ref) in self.failing:
            return Answer("Not found", 404)
        if kind == "cases":
            return self.listing(number)
        if kind == "papers":
            return Answer(f"%PDF-1.4 {ref}\n%%EOF", headers={"Content-Type": "application/pdf"})
        return next((self.own_page(row) for row in self.rows if row["ref"] == ref), None)

    def site(self, url, *, takes_link=True, details=False, key=()):
        """Return a saved site for this list, which needs no browser."""
        rows = [case(number) for number in range(1, 7)]
        examples = [self.cells(row, place) for place, row in enumerate(rows[:3], 1)]
        for place, example in enumerate(examples, 1):
            if takes_link and (address := self.address(rows[place - 1], place)):
                example["link"] = url + address
        wrapper = learn([Example(Page(page(self.table(rows)), url=f"{url}/cases"), examples)])
        plan = DetailPlan(is_guessed=details)
        options = {"submit": "none", "paging": "http", "detail_plan": plan, "key": key}
        return Site(url=f"{url}/cases", wrapper=wrapper, **options)
