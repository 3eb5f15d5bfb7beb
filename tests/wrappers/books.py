"""A small catalogue, and pages that show it in any markup."""

from deepwell.pages.page import Page
from deepwell.wrappers import Example, learn

_ROWS = [
    ("Dune", "Frank Herbert", "1965"),
    ("Emma", "Jane Austen", "1815"),
    ("Ulysses", "James Joyce", "1922"),
    ("The Trial", "Franz Kafka", "1925"),
    ("Middlemarch, Vol. 1", "George Eliot", "1871"),
    ("Kim", "Rudyard Kipling", "1901"),
    ("On the Road", "Jack Kerouac", "1957"),
    ("Persuasion", "Jane Austen", "1817"),
    ("Dracula", "Bram Stoker", "1897"),
]
BOOKS = [dict(zip(("title", "author", "year"), row, strict=True)) for row in _ROWS]
_MENU = "".join(f"<li><a href=/{name}>{name}</a>" for name in ("Home", "About", "Books", "Help"))


def page(content):
    footer = "<p><a href=/terms>Terms of use</a> | <a href=/privacy>Privacy policy</a></p>"
    markup = f"<title>Search</title><div><ul>{_MENU}</ul></div><div>{content}</div>{footer}"
    return Page(markup, url="https://books.example/search")


def listing(row, before="", after=""):
    return lambda books: page(before + "".join(row.format(**book) for book in books) + after)


def in_threes(item, opening, closing, before="", after=""):
    def draw(books):
        rows = [books[at : at + 3] for at in range(0, len(books), 3)]
        items = ("".join(item.format(**book) for book in row) for row in rows)
        return page(before + "".join(opening + one + closing for one in items) + after)

    return draw


LINK = "<a href=/book/{year}>{title}</a>"
CARDS = listing(
    f"<li class=result><h3>{LINK}</h3><p class=author>{{author}}</p><p class=year>{{year}}</p>",
    "<ol class=results>",
    "</ol>",
)
TABLE = listing(
    f"<tr><td>{LINK}<td>{{author}}<td>{{year}}",
    "<table><tr><th>Title<th>Author<th>Year",
    "<tr><td colspan=3>Page <a href=?p=2>2</a></table>",
)
LAYOUTS = {
    "cards": CARDS,
    "table": TABLE,
    "table with a bold heading row": listing(
        f"<tr><td>{LINK}<td>{{author}}<td>{{year}}",
        "<table><tr><td><b>Title</b><td><b>Author</b><td><b>Year</b>",
        "</table>",
    ),
    "table made of divs": listing(
        f"<div class=line><div>{LINK}</div><div>{{author}}</div><div>{{year}}</div></div>",
        "<div class=grid><div class='line head'><div>Title</div><div>Author</div><div>Year</div></div>",
        "</div>",
    ),
    "dt and dd": listing(f"<dt>{LINK}<dd>{{author}}<dd>{{year}}", "<dl>", "</dl>"),
    "two rows each": listing(
        f"<tr><td>{LINK}<td>{{year}}<tr><td colspan=2>{{author}}<tr><td>&nbsp;",
        "<table>",
        "<tr><td colspan=2><a href=?p=2>Next</a></table>",
    ),
    "a table each": listing(
        f"<table><tr><td>Title:<td>{LINK}<tr><td>Author:<td>{{author}}<tr><td>Year:<td>{{year}}</table>"
    ),
    "headings and paragraphs": listing(
        f"<h3>{LINK}</h3><p>{{author}}</p><p class=y>{{year}}</p>", "<div>", "<p>Page 1</p></div>"
    ),
    "captioned lines": listing(
        "<b>Title:</b> {title}<br><b>Author:</b> {author}<br><b>Year:</b> {year}<hr>", "<hr>"
    ),
    "grid": in_threes(
        f"<div class=card><h5>{LINK}</h5><p class=by>{{author}}</p><small>{{year}}</small></div>",
        "<div class=row>",
        "</div>",
    ),
    "grid of cells": in_threes(
        f"<td>{LINK}<br><i>{{author}}</i><br><b>{{year}}</b>", "<tr>", "", "<table>", "</table>"
    ),
}
LOOSE_LAYOUTS = {
    "paragraphs, then a next link": listing(
        f"<p>{LINK}<br>{{author}}<br>{{year}}", after="<p><a href=?p=2>Next</a>"
    ),
    "sentences": listing(f"{LINK} by {{author}} ({{year}})<br>", "<p>", "</p>"),
    "bare lines": listing("{title} - {author} - {year}<br>", "<p>", "</p>"),
    "preformatted": listing(f"{{year}}  {LINK}    {{author}}\n", "<pre>", "</pre>"),
    "unclosed tags": listing(f"<font size=2>{LINK} <i>{{author}}</i> <b>{{year}}</b><br>"),
}
LINED_LAYOUTS = {
    "columns of plain text": listing(
        "{title:20} {author:17} {year}\n", f"<pre>{'Title':20} {'Author':17} Year\n", "</pre>"
    ),
    "captioned plain text": listing("TI: {title}\nAU: {author}\nPY: {year}\n\n", "<pre>", "</pre>"),
    "blocks of bare lines": listing("{title}<br>{author}<br>{year}<br><br>"),
    "unclosed lists": listing(f"<ul><li>{LINK} - {{author}}<br>{{year}}"),
}


def taught(shown, *records, **options):
    return learn([Example(shown, records)], **options)


def nodes(shown, selector):
    return shown.document.select(selector)
