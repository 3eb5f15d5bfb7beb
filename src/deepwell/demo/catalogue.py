"""The catalogue's books, its pages, and its server."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from itertools import product
from urllib.parse import parse_qsl, urlencode, urlsplit

from deepwell.errors import UsageError

SUBJECTS = ("Fiction", "History", "Nature", "Poetry", "Travel")
_THINGS = ("River", "Lantern", "Garden", "Harbour", "Compass", "Winter", "Meadow")
_TITLES = (
    "The Last {}", "A {} in the North", "Notes on the {}", "Beyond the {}", "The {} Keeper",
    "{} & Stone", "Letters from the {}", "The Quiet {}", "Under the {}", "An Account of the {}",
    "The Salt {}", "{} Songs",
)  # fmt: skip
_GIVEN = ("Ada", "Bruno", "Chiara", "Dmitri", "Elif", "Farid", "Grete", "Hana", "Inès")
_FAMILY = ("Okafor", "Lindqvist", "Marsh", "Tanaka", "Varga", "Whitlock", "Núñez", "Adler")
_PUBLISHERS = ("Heron Press", "Tern & Teal", "Plover Books")


@dataclass(frozen=True)
class Book:
    """One entry of the catalogue."""

    number: int
    title: str
    author: str
    year: int
    subject: str
    on_shelf: bool
    publisher: str
    pages: int


BOOKS = [
    Book(
        number=n,
        title=title.format(thing),
        author=f"{_GIVEN[n * 4 % 9]} {_FAMILY[n * 3 % 8]}",
        year=1950 + n * 37 % 75,
        subject=SUBJECTS[n % 5],
        on_shelf=n % 4 != 0,
        publisher=_PUBLISHERS[n % 3],
        pages=96 + n * 53 % 400,
    )
    for n, (title, thing) in enumerate(product(_TITLES, _THINGS), 1)
]
_PAGE_SIZE = 5
_FORM = f"""<h1>Search the catalogue</h1>
<form action="/search"><table>
<tr><td>Title</td><td><input name="ti" size="40"></td></tr>
<tr><td>Author</td><td><input name="au" size="40"></td></tr>
<tr><td></td><td><input type="radio" name="am" value="part" checked> part of the name
  <input type="radio" name="am" value="exact"> exact name</td></tr>
<tr><td>Subject</td><td><select name="su"><option value="">Any subject</option>
  {"".join(f"<option>{subject}</option>" for subject in SUBJECTS)}</select></td></tr>
<tr><td>Year</td><td><input name="y1" size="6"> to <input name="y2" size="6"></td></tr>
<tr><td></td><td><input type="checkbox" name="av" value="1"> On the shelf</td></tr>
<tr><td></td><td><button>Search</button></td></tr>
</table></form>"""


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 9 else default


def _matches(book: Book, query: dict[str, str]) -> bool:
    author, name = query.get("au", "").casefold(), book.author.casefold()
    return (
        query.get("ti", "").casefold() in book.title.casefold()
        and (author in ("", name) if query.get("am") == "exact" else author in name)
        and query.get("su", "") in ("", book.subject)
        and _number(query.get("y1", ""), 0) <= book.year <= _number(query.get("y2", ""), 9999)
        and (book.on_shelf or "av" not in query)
    )


def _entry(book: Book) -> str:
    shelf = '<span class="shelf">On the shelf</span>' if book.on_shelf else ""
    return f"""<li class="book"><a class="title" href="/book/{book.number}">{escape(book.title)}</a>
<p><span class="author">{book.author}</span> · <span class="year">{book.year}</span></p>
<span class="subject">{book.subject}</span> {shelf}</li>"""


def _results(query: dict[str, str]) -> str:
    found = [book for book in BOOKS if _matches(book, query)]
    page = max(_number(query.get("page", ""), 1), 1)
    start = (page - 1) * _PAGE_SIZE
    shown = found[start : start + _PAGE_SIZE]
    if not shown:
        return "<h1>Results</h1><p>No books match your search.</p>"
    links = [
        f'<a href="?{escape(urlencode(query | {"page": str(target)}))}">{label}</a>'
        for label, target, exists in (
            ("‹ Previous", page - 1, page > 1),
            ("Next ›", page + 1, start + _PAGE_SIZE < len(found)),
        )
        if exists
    ]
    return f"""<h1>Results</h1><p>Showing {start + 1}–{start + len(shown)} of {len(found)}</p>
<ol class="books">{"".join(map(_entry, shown))}</ol><nav class="pager">{" ".join(links)}</nav>"""


def _details(book: Book) -> str:
    facts = {"Author": book.author, "Publisher": book.publisher, "Pages": str(book.pages)}
    rows = "".join(f"<dt>{name}</dt><dd>{escape(value)}</dd>" for name, value in facts.items())
    return f"<h1>{escape(book.title)}</h1><dl>{rows}</dl>"


class _Handler(BaseHTTPRequestHandler):
    """Serves the search form, the result pages and the detail pages."""

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        number = _number(address.path.removeprefix("/book/"), 0)
        status, content = 200, _FORM
        if address.path == "/search":
            content = _results(dict(parse_qsl(address.query)))
        elif 1 <= number <= len(BOOKS):
            content = _details(BOOKS[number - 1])
        elif address.path != "/":
            status, content = 404, "<h1>Not found</h1>"
        frame = files("deepwell.demo").joinpath("frame.html").read_text(encoding="utf-8")
        body = frame.replace("<!--content-->", content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def demo_site(port: int = 0) -> Iterator[str]:
    """Serve the catalogue on loopback, and yield the URL of its search page."""
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
    except (OSError, OverflowError) as error:
        raise UsageError(f"Cannot listen on port {port}: {error}. Choose another.") from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
