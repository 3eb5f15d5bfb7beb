"""Exceptions: the records and values that a user rejected, each named by what its record shows.

They stand beside a wrapper's rules and never in them, so neither changes when the other does.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from pydantic import Field, model_validator

from deepwell.credentials import without_tokens
from deepwell.pages.text import joined_text, text_of
from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.filters import Not, QuotedText, StoredModel

_LONGEST_QUOTE = 200
_LONGEST_TITLE = 100
SHORTEST_TITLE = 15
_QUOTED_ATTRIBUTES = ("href", "src", "data-src", "alt", "title", "value")

_Span = Sequence[Element]


class RecordQuote(StoredModel):
    """Names a record by what it shows, wherever it stands in a list."""

    texts: tuple[QuotedText, ...] = ()
    """Each is the whole text of an element in the record, or a bare text."""
    attributes: tuple[QuotedText, ...] = ()
    """Each is an address, one parameter of a link, a tooltip or the like, within the record."""
    nth: int | None = Field(default=None, ge=1)
    """Which one is meant, on a page where several records show all of these."""
    within: "RecordQuote | None" = None
    """For a nested record, the record around it."""

    @model_validator(mode="after")
    def _quotes_something(self) -> Self:
        if not (self.texts or self.attributes):
            raise ValueError("give 'texts' or 'attributes' that the record shows")
        return self


class Exclusion(StoredModel):
    """A record to drop, or a value to leave out, though the rules take it."""

    field: str = ""
    """Empty for a record, and the name of nested records for one of those."""
    record: RecordQuote | None = None
    """None for a group heading, which belongs to many records."""
    value: QuotedText | None = None
    """The value's text before any cut. None leaves the record's whole cell empty."""
    kind_filter: Not | None = None
    """A filter that refuses all of its kind. A lesson adds it to the rule, and takes it out."""

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if self.record is None and (self.value is None or not self.field):
            raise ValueError("give a 'record', or a 'field' and a 'value'")
        return self


class Rejection(StoredModel):
    """An entry of the key `rejected`: a note of something that the rules themselves leave out."""

    field: str = ""
    tag: str = ""
    text: str = ""
    record: str = ""


def quoted(text: str, length: int = _LONGEST_QUOTE) -> str:
    """Return the start of a text, without the session tokens in its links."""
    words = text[: 10 * length].split()
    cleaned = (without_tokens(word) if _may_hold_token(word) else word for word in words)
    return " ".join(cleaned)[:length].strip()


def _may_hold_token(text: str) -> bool:
    return "/" in text or "=" in text or "?" in text


def attributes_of(element: Element) -> Iterator[str]:
    """Yield the values of an element's attributes that may name its record."""
    for name in _QUOTED_ATTRIBUTES:
        if value := quoted(element.attr(name) or ""):
            yield value


def parameters_of(element: Element) -> list[str]:
    """Return each parameter in the query of a link's address, written as `?id=17`."""
    query = (element.attr("href") or "").partition("#")[0].partition("?")[2]
    return [quoted(f"?{parameter}") for parameter in query.split("&") if parameter]


def is_shown(quote: RecordQuote, span: _Span) -> bool:
    """Return whether a record has all the texts and attributes of a quote."""
    nodes = [node for element in span for node in (element, *element.descendants)]
    elements = [node for node in nodes if isinstance(node, Element)]
    texts = (quoted(node.text) for node in nodes if isinstance(node, Element | Text))
    attributes = (
        value for node in elements for value in (*attributes_of(node), *parameters_of(node))
    )
    return set(quote.texts) <= set(texts) and set(quote.attributes) <= set(attributes)


def may_show(quote: RecordQuote, texts: Sequence[str]) -> list[int]:
    """Return the numbers of the records whose texts have a quote's words. This test is quick."""
    found = list(range(len(texts)))
    for word in (word for text in quote.texts for word in text.split()):
        if not _may_hold_token(word):
            found = [number for number in found if word in texts[number]]
    return found


def quoted_records(quote: RecordQuote, spans: Mapping[int, _Span]) -> list[int]:
    """Return the numbers of the records that a quote names, among some of one page."""
    found = [number for number, span in spans.items() if is_shown(quote, span)]
    # A record shows all that a record inside it does, as a comment does its replies.
    around = {outer for number in found for outer in spans[number][0].ancestors}
    found = [number for number in found if around.isdisjoint(spans[number])]
    return found if quote.nth is None else found[quote.nth - 1 : quote.nth]


def title_link(nodes: Sequence[Node]) -> Node | None:
    """Return a record's longest link. Its text changes less than the rest, such as an age."""
    links = [link for node in nodes for link in node.select("a")]
    link = max(links, key=lambda one: len(text_of(one)), default=None)
    return link if link is not None and len(text_of(link)) >= SHORTEST_TITLE else None


def title_of(nodes: Sequence[Node]) -> str:
    """Return the text of a record's title link, or else its own, as a `Rejection` holds it."""
    link = title_link(nodes)
    return quoted(joined_text(nodes if link is None else [link]), _LONGEST_TITLE)
