"""Finds the indexes of a page: rows of links, one for each letter, year or month.

An index may divide the list, filter it, or belong to something else. Only its pages can tell.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from urllib.parse import parse_qsl, unquote, urldefrag, urlsplit

from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import is_file_address
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.model import Index, SectionStep
from deepwell.sites.routes.paging.clickables import Clickable, clickables
from deepwell.sites.routes.paging.index_labels import (
    YEAR,
    IndexLabel,
    index_label,
    is_index_text,
    split_count,
)
from deepwell.sites.routes.paging.marks import marked_label, means_all
from deepwell.sites.routes.paging.next_step import is_usable
from deepwell.sites.routes.paging.query_links import QueryLinks
from deepwell.sites.routes.safety import may_be_command

_LEVELS_TO_A_ROW = 4
_MOST_TEXTS_OF_A_ROW = 600
_MOST_ODD_LINKS = 2
# Letters such as Å and Č stand where their alphabet has them.
_LEAST_SHARE_IN_ORDER = 0.75
_START_PAGE = regex(r"(?:/(?:index|default|home))?(?:\.\w+)?/?$", re.IGNORECASE)


@dataclass
class _IndexRow:
    """The links of one index."""

    holder: Element
    label: IndexLabel
    """Of its first link."""
    links: list[Clickable]
    odd: Sequence[Clickable] = ()
    """Those of them whose labels are of another kind."""


def find_indexes(
    view: VisiblePage, records: Sequence[Node], query: QueryLinks, total: int | None
) -> list[SectionStep]:
    """Return a step for each link of each index that may divide the page's list.

    `total` is what the page states. The months of the open year come first, and letters last.
    """
    controls = [control for control in clickables(view, set(records)) if _may_lead_on(control)]
    rows = sorted(_rows(controls), key=_rank)
    return [step for row in rows for step in _steps(row, records, query, total)]


def is_only_an_index(rows: Sequence[Sequence[Node]]) -> bool:
    """Return whether most of the rows that a guess has taken are only the labels of an index."""
    texts = [" ".join(map(text_of, row)) for row in rows]
    labels = sum(map(is_index_text, texts))
    # Links such as "Minutes 2024" all have the same words.
    found = filter(None, (index_label(text.casefold()) for text in texts))
    labels = max([labels, *Counter(label.wording for label in found).values()])
    return 2 * labels > len(rows)


def _may_lead_on(control: Clickable) -> bool:
    """Return whether a control may bring another page. A link may be in a menu that is closed."""
    if control.url:
        return bool(control.label) and not is_file_address(control.url)
    if not _label_of(control):
        return False
    # A link to a place on the page shows nothing new.
    view, href = control.view, control.element.attr("href") or ""
    places = view.page.document.select("[id], a[name]") if href.startswith("#") else ()
    named = (place for place in places if href[1:] in (place.attr("id"), place.attr("name")))
    return view.shows(control.element) and not any(map(view.shows, named))


def _rank(row: _IndexRow) -> int:
    if row.label.kind == "month":
        return 2 if row.label.year else 0
    return 1 if row.label.kind == "year" else 3


def _rows(controls: Sequence[Clickable]) -> Iterator[_IndexRow]:
    labels = {control: label for control in controls if (label := _label_of(control))}
    done: set[Clickable] = set()
    for control, label in labels.items():
        if control in done:
            continue
        kin = [other for other in labels if _is_alike(labels[other], label)]
        holder = _holder(control, label, kin)
        alike = [link for link in kin if holder and holder in link.element.ancestors]
        done.update(alike)
        if not holder and label.kind == "year" and str(label.year) in (control.url or ""):
            yield _IndexRow(control.element, label, [control])  # As "Archive 2023" may stand alone.
        elif holder and (label.kind != "letter" or _is_alphabetical(alike)):
            inside = [link for link in controls if holder in link.element.ancestors]
            odd = _odd_links([link for link in inside if link not in alike], label, alike)
            yield _IndexRow(holder, label, [*alike, *odd], odd)


def _label_of(control: Clickable) -> IndexLabel | None:
    address = urlsplit(control.url or "")
    has_value = bool(address.query or re.search(r"\d", address.path))
    label = index_label(control.label, may_be_month=has_value)
    # The months of a calendar show days, not the list.
    return None if label and label.kind == "month" and control.context == "other" else label


def _is_alike(one: IndexLabel | None, other: IndexLabel) -> bool:
    return one is not None and (one.kind, one.wording) == (other.kind, other.wording)


def _holder(link: Clickable, label: IndexLabel, kin: Sequence[Clickable]) -> Element | None:
    """Return the nearest ancestor with a second label of this kind, be that a link or not."""
    for outer in islice(link.element.ancestors, _LEVELS_TO_A_ROW):
        names = {_name(other) for other in kin if outer in other.element.ancestors}
        if isinstance(outer, Element) and (len(names) > 1 or _names_in(outer, label) - names):
            return outer
    return None


def _name(link: Clickable) -> str:
    return split_count(link.label)[0]


def _names_in(holder: Element, like: IndexLabel) -> set[str]:
    """Return the labels of this kind among an element's texts. One text may have several."""
    texts = [text.casefold() for text in islice(holder.stripped_strings, _MOST_TEXTS_OF_A_ROW)]
    pieces = [piece.strip() for text in texts for piece in re.split(r"[:|,·]", text)]
    if like.kind == "letter":
        pieces += [word for piece in pieces if is_index_text(piece) for word in piece.split()]
    labels = filter(None, map(index_label, pieces))
    return {label.name for label in labels if _is_alike(label, like)}


def _is_alphabetical(links: Sequence[Clickable]) -> bool:
    names = map(_name, links)
    keys = [match_key(name) for name in dict.fromkeys(names) if name[0].isalpha()]
    in_order = [one <= other for one, other in pairwise(keys)]
    return sum(in_order) >= _LEAST_SHARE_IN_ORDER * len(in_order)


def _shape(link: Clickable) -> str:
    """Return what a link's address has in common with those of the rest of its index."""
    if not link.url:
        return "script"
    address, own = urlsplit(link.url), _name(link)

    def masked(word: re.Match[str]) -> str:
        return "*" if word[0].isdecimal() or word[0] in own.split() else word[0]

    path = re.sub(r"\d+|[^\W\d_]+", masked, unquote(address.path).casefold())
    names = sorted({name for name, _ in parse_qsl(address.query, keep_blank_values=True)})
    return f"{path}?{'&'.join(names)}"


def _usual_shape(links: Sequence[Clickable]) -> str:
    return Counter(map(_shape, links)).most_common(1)[0][0]


def _odd_links(
    others: Sequence[Clickable], label: IndexLabel, alike: Sequence[Clickable]
) -> list[Clickable]:
    """Return the few links such as "Other" or "Earlier" that have the address of an index."""
    shape = _usual_shape(alike)

    def belongs(link: Clickable) -> bool:
        own, url = index_label(link.label), link.url
        if (own and own.kind != label.kind) or not url or _may_act(link, url):
            return False
        if not shape.endswith("?"):
            return _shape(link) == shape
        return _shape(link).endswith("?") and _folder(_shape(link)) == _folder(shape)

    found = [link for link in others if not means_all(link.label) and belongs(link)]
    # Several would be a menu that the index is a part of.
    odd = found if len(found) <= _MOST_ODD_LINKS else []
    return [*odd, *(link for link in others if means_all(link.label))]


def _may_act(link: Clickable, url: str) -> bool:
    return may_be_command(link.element, url, link.view.page.url)


def _folder(shape: str) -> str:
    return shape.rstrip("/?").rpartition("/")[0]


def _steps(
    row: _IndexRow, records: Sequence[Node], query: QueryLinks, total: int | None
) -> list[SectionStep]:
    current = _current(row)
    links = [link for link in row.links if not means_all(link.label)]
    counts = dict(split_count(link.label) for link in links)
    counts |= dict([split_count(current)] if current else [])
    their_total = None if None in counts.values() else sum(filter(None, counts.values()))
    if not links or _shows_all(row, current, query, total, their_total):
        return []
    names = [split_count(current)[0]] if current else list(counts)
    is_asked = any(match_key(name) in query.asked for name in names)
    others = [link for link in links if link.label != current and _is_other_page(link)]
    others = [link for link in others if _keeps(link, row, query, is_asked=is_asked)]
    if not others:
        return []
    url = others[0].url
    is_carried = not url or query.is_carried_by(url)
    is_below = is_carried and _is_below(url, query.url)
    index = Index(
        name=f"{row.label.kind} {_usual_shape(links)}",
        is_marked=bool(current) and is_carried,
        stays_with_list=is_below or bool(current and url and query.is_beside(url)),
        has_other_years=is_carried and _has_other_years(row, records),
        total=their_total,
    )
    counted = ((link, split_count(link.label)[1]) for link in others)
    return [
        SectionStep(
            label=link.label, url=link.url, count=count, index=index, is_odd=link in row.odd
        )
        for link, count in counted
        if count != 0
    ]


def _current(row: _IndexRow) -> str | None:
    """Return the label of the one that is open: marked as such, or the only one that is no link."""
    label = marked_label(row.holder, row.links)
    if label and (means_all(label) or _is_alike(index_label(label), row.label)):
        return label
    # Letters with no records may be bare text too, so a trial still has to bear this out.
    plain = _names_in(row.holder, row.label) - set(map(_name, row.links))
    return plain.pop() if len(plain) == 1 else None


def _shows_all(
    row: _IndexRow,
    current: str | None,
    query: QueryLinks,
    total: int | None,
    their_total: int | None,
) -> bool:
    """Return whether the page shows that its list already has all that the index leads to."""
    if current and means_all(current):
        return True
    if total and their_total and (total == their_total or (query.sent and total > their_total)):
        return True
    # Pressing a filter changes the list in the browser, so it takes more than a guess.
    return not current and total is not None and not row.links[0].url


def _is_other_page(link: Clickable) -> bool:
    is_here = link.url and urldefrag(link.url).url == urldefrag(link.view.page.url or "").url
    return is_usable(link) and not is_here


def _keeps(link: Clickable, row: _IndexRow, query: QueryLinks, *, is_asked: bool) -> bool:
    """Return whether a link may answer the query. `is_asked` says that a term names its label."""
    if not link.url:
        return not is_asked
    changed = query.changed_by(link.url)
    if row.label.kind != "month" and not query.sent:
        # A year in the address is the user's choice. A letter or an id is where the list opens.
        replaced = dict(parse_qsl(urlsplit(link.url).query))
        changed = {(name, old) for name, old in changed if name not in replaced or YEAR.search(old)}
    if changed:
        return False
    # The site may keep the query in its session.
    return query.is_carried_by(link.url) or (query.is_beside(link.url) and not is_asked)


def _is_below(link: str | None, url: str) -> bool:
    """Return whether a link has each word of a page's path, any of which may be its filter."""
    if not link:
        return True
    ours = re.findall(r"[^\W\d_]+", _START_PAGE.sub("", unquote(urlsplit(url).path).casefold()))
    address = urlsplit(link)
    theirs = re.findall(r"[^\W\d_]+", unquote(f"{address.path}?{address.query}").casefold())
    return all(word in theirs or index_label(word) for word in ours)


def _has_other_years(row: _IndexRow, records: Sequence[Node]) -> bool:
    """Return whether an index names years, and none of them is the latest that a record shows."""
    labels = filter(None, (index_label(link.label) for link in row.links))
    theirs = {label.year for label in labels if label.year}
    shown = (YEAR.findall(re.sub(r"[-/.,]", " ", text_of(record))) for record in records)
    return bool(theirs) and theirs.isdisjoint(max(years) for years in shown if years)
