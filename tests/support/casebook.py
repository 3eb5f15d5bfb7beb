"""A made-up list of cases, each with tabs of its own. Tests swap its parts for theirs."""

from urllib.parse import urlencode

from deepwell import Site

PAGE_SIZE = 5
JUDGES = ("Abara", "Brandt", "Cole", "Dunn")
TABS = ("summary", "parties", "hearings")


def cases(count):
    return [
        {
            "number": f"C-{700 + 3 * n}",
            "title": f"Orchard {n} v. Mill {40 - n}",
            "judge": f"Judge {JUDGES[n % 4]} {n + 20}",
            "appeal": f"A/{50 + n}" if n % 3 == 1 else None,
            "claim": f"Unpaid rent for barn {n + 60}",
            "clerk": f"Clerk K{n + 80}",
            "parties": [
                {"name": f"Party {n}-{k}", "role": ("Claimant", "Defendant")[k % 2]}
                for k in range(1 + n % 3)
            ],
        }
        for n in range(count)
    ]


def grid(headings, rows):
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def facts(**values):
    pairs = (f"<dt>{name.title()}</dt><dd>{value}</dd>" for name, value in values.items() if value)
    return f"<dl>{''.join(pairs)}</dl>"


def page(content):
    menu = '<header><a href="/">Cases</a> <a href="/help">Help</a></header>'
    return (
        f"<!doctype html><title>Court</title>{menu}<main>{content}</main><footer>Tel: 555</footer>"
    )


def site(server, **fields):
    """A saved site that needs no browser."""
    return Site(url=f"{server.url}/", submit="none", paging="http", **fields)


class Casebook:
    def __init__(self, count=8):
        self.rows = cases(count)

    def __call__(self, asked):
        if asked.path == "/":
            return page(self.results(int(asked.get("page", 1))))
        case = next((row for row in self.rows if row["number"] == asked.get("id")), None)
        if case and asked.path == "/case":
            return page(self.record(case, asked.get("tab", "summary"), asked))
        return None

    def results(self, number):
        shown = self.rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        has_more = number * PAGE_SIZE < len(self.rows)
        onward = f'<p><a href="/?page={number + 1}">Next</a></p>' if has_more else ""
        table = grid(self.headings, map(self.cells, shown))
        return f"<p>{len(self.rows)} results</p>{table}{onward}"

    headings = ("Number", "Title")

    def cells(self, case):
        return f'<a href="{self.address(case)}">{case["number"]}</a>', case["title"]

    def address(self, case, **more):
        return "/case?" + urlencode({"id": case["number"], **more})

    def record(self, case, tab, asked):
        track = f'<p><a href="/track?id={case["number"]}">Track this case</a></p>'
        return (
            f"<h1>{case['number']}</h1>{track}{self.tabs(case, tab)}{self.panel(case, tab, asked)}"
        )

    def tabs(self, case, current):
        links = (f'<li><a href="{self.address(case, tab=tab)}">{tab.title()}</a>' for tab in TABS)
        return f'<ul class="tabs">{"".join(links)}</ul>'

    def panel(self, case, tab, asked):
        if tab == "summary":
            names = ("number", "appeal", "title", "judge", "claim")
            return facts(**{name: case[name] for name in names}, **case.get("more", {}))
        if tab == "parties":
            return self.parties(case, asked)
        return facts(clerk=case["clerk"], **case.get("hearing", {}))

    def parties(self, case, asked):
        return grid(("Name", "Role"), (party.values() for party in case["parties"]))
