"""A second made-up site, whose script draws JSON. Stored files depend on it, so do not edit it.

It has the shop's items under other captions, so that the two sites can be combined.
"""

import httpx2

from deepwell import Web
from tests.compatibility import shop

URL = "http://depot.example/"
SECTIONS = {4: "Garden", 7: "Kitchen", 9: "Office"}
LARGEST_PAGE = 10
STOCK = [
    {"id": 500 + n, "title": item["name"], "section": list(SECTIONS)[n % 3], "cost": n * 3 + 0.25}
    for n, item in enumerate(shop.ITEMS + shop.ITEMS[:12])
]

PAGE = """<!doctype html><title>Depot</title><h1>Depot</h1>
<form><p><label>Product name <input id="title"></label></p>
<p><label>Aisle <select id="section"><option value="">Any</option><option value="4">Garden</option>
<option value="7">Kitchen</option><option value="9">Office</option></select></label></p>
<p><button>Search</button></p></form><p id="count"></p>
<table><thead><tr><th>Code<th>Product name<th>Aisle<th>Price</thead><tbody></tbody></table>
<button id="next" disabled>Next</button>
<script>
const byId = (id) => document.getElementById(id);
const sections = {4: "Garden", 7: "Kitchen", 9: "Office"};
let asked, page;
async function show() {
  const address = "/stock?" + new URLSearchParams({...asked, page, size: 8});
  const reply = await (await fetch(address)).json();
  byId("count").textContent = `${reply.total} results`;
  byId("next").disabled = page * 8 >= reply.total;
  document.querySelector("tbody").innerHTML = reply.items.map((item) =>
    `<tr><td>${item.id}<td>${item.title}<td>${sections[item.section]}<td>$${item.cost}`).join("");
}
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  asked = {title: byId("title").value, section: byId("section").value};
  page = 1;
  show();
};
byId("next").onclick = () => { page += 1; show(); };
</script>"""


def stock(query):
    found = [
        item
        for item in STOCK
        if query.get("title", "").lower() in item["title"].lower()
        and query.get("section", "") in ("", str(item["section"]))
    ]
    size = min(int(query["size"]), LARGEST_PAGE)
    start = (int(query["page"]) - 1) * size
    return {"total": len(found), "items": found[start : start + size]}


def response(url):
    if url.host == "shop.example":
        html = shop.markup(url.path, dict(url.params))
        return httpx2.Response(200, html=html) if html else httpx2.Response(404)
    if url.path == "/stock":
        return httpx2.Response(200, json=stock(dict(url.params)))
    return httpx2.Response(200, html=PAGE) if url.path == "/" else httpx2.Response(404)


class NoWaiting:
    """Lets every request go at once. A `rate` would be saved in the site files."""

    def take(self, host, interval):
        return 0

    def hold(self, host, seconds):
        pass


def connect(requested, refused=()):
    """Return a `Web` that reaches only the two sites, and appends each URL to `requested`.

    The URLs in `refused` get status 403.
    """

    def respond(request):
        if str(request.url) in refused:
            return httpx2.Response(403)
        requested.append(str(request.url))
        return response(request.url)

    transport = httpx2.MockTransport(respond)
    return Web(transport=transport, resolver=lambda _: ["127.0.0.1"], rate_limiter=NoWaiting())
