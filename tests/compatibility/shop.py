"""The made-up shop that the stored files describe. They depend on its markup, so do not edit it.

It answers in process at a fixed address, because site and resume files hold the address.
"""

from urllib.parse import urlencode

import httpx2

from deepwell import Web

URL = "http://shop.example/"
AISLES = ("Garden", "Kitchen", "Office")
PAGE_SIZE = 5
CAP = 15
ITEMS = [
    {
        "code": f"{n:03}",
        "name": f"{('Oak', 'Tin')[n % 2]} {('Box', 'Tray', 'Stand', 'Rack', 'Bin')[n % 5]} {n}",
        "aisle": AISLES[n % 3],
        "price": f"${n * 7 % 40 + 3}.50",
        "added": f"{n % 28 + 1} March 2020",
    }
    for n in range(1, 27)
]

FIELDS = f"""<p><label>Name <input name="name"></label></p>
<p><label>Aisle <select name="aisle"><option value="">Any</option>
{"".join(f"<option>{aisle}</option>" for aisle in AISLES)}</select></label></p>
<p><button>Search</button></p>"""
SCRIPT = """<div id="out"></div><script>
const form = document.forms[0], out = document.getElementById("out");
async function show(page) {
  const query = new URLSearchParams(new FormData(form));
  out.innerHTML = await (await fetch(`/fragment?${query}&page=${page}`)).text();
}
form.onsubmit = (event) => { event.preventDefault(); show(1); };
</script>"""


def page(content):
    return f"<!doctype html><title>Shop</title><main><h1>Shop</h1>{content}</main>"


def table(items):
    rows = "".join(
        f'<tr><td>{item["code"]}<td><a href="/item/{item["code"]}">{item["name"]}</a>'
        f"<td>{item['aisle']}<td>{item['price']}<td>{item['added']}</tr>"
        for item in items
    )
    head = "<tr><th>Code<th>Name<th>Aisle<th>Price<th>Added</tr>"
    return f'<table id="items"><thead>{head}</thead><tbody>{rows}</tbody></table>'


def details(item):
    facts = f"<dt>Maker<dd>Works no. {item['code']}<dt>Weight<dd>{int(item['code']) * 30} g"
    return f"<h2>{item['name']}</h2><dl>{facts}</dl>"


def lines(items):
    text = "\n".join(f"{item['code']}  {item['name']:16}{item['price']}" for item in items)
    return f"<pre>{text}</pre>"


def cards(items):
    """Return a list with nested offers, in which every fourth entry is an advert."""
    entries = []
    for item in items:
        n = int(item["code"])
        offers = "".join(
            f'<li><b class="seller">Seller {n}{"abc"[k]}</b> <i class="cost">${n + k}.00</i></li>'
            for k in range(n % 2 + 2)
        )
        entries.append(
            f'<div class="card{" advert" * (n % 4 == 0)}"><h3>{item["name"]}</h3>'
            f'<p>Code {item["code"]} ({item["aisle"]})</p><ul class="offers">{offers}</ul></div>'
        )
    return f'<div class="cards">{"".join(entries)}</div>'


def results(query, *, scripted=False, cap=None):
    found = [
        item
        for item in ITEMS
        if query.get("name", "").lower() in item["name"].lower()
        and query.get("aisle", "") in ("", item["aisle"])
    ]
    if not found:
        return "<p>No items match your search.</p>"
    number = int(query.get("page", 1))
    shown = found[:cap][(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    pager = f'<a href="?{urlencode({**query, "page": number + 1})}">Next</a>'
    if scripted:
        pager = f'<button onclick="show({number + 1})">Next</button>'
    has_next = number * PAGE_SIZE < len(found[:cap])
    return f"<p>{len(found)} results</p>{table(shown)}{pager * has_next}"


def markup(path, query):
    match path.strip("/").split("/"):
        case [""]:
            return page(f'<form action="/results">{FIELDS}</form>')
        case ["results"]:
            return page(results(query))
        case ["capped"]:
            return page(f'<form action="/capped/results">{FIELDS}</form>')
        case ["capped", "results"]:
            return page(results(query, cap=CAP))
        case ["app"]:
            return page(f"<form>{FIELDS}</form>{SCRIPT}")
        case ["fragment"]:
            return results(query, scripted=True)
        case ["item", code]:
            return page(details(ITEMS[int(code) - 1]))
    return None


def connect(requested):
    """Return a `Web` that reaches only the shop, and appends each URL to `requested`."""

    def respond(request):
        requested.append(str(request.url))
        html = markup(request.url.path, dict(request.url.params))
        return httpx2.Response(200, html=html) if html else httpx2.Response(404)

    return Web(transport=httpx2.MockTransport(respond), resolver=lambda _: ["127.0.0.1"])
