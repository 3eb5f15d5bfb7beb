"""A link that may lead to a document, and how much its markup and words promise that."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from urllib.parse import parse_qsl, urlsplit

from deepwell.fetching.messages import Request
from deepwell.language import actions, documents
from deepwell.language.columns import DOCUMENT_WORDS
from deepwell.language.matching import name_words, split_identifiers
from deepwell.language.regex import regex
from deepwell.pages.links import link_target
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.downloads.addresses import last_segment, lasting_address, shape_of
from deepwell.sites.downloads.file_types import HTML_TYPES, is_document_name
from deepwell.sites.downloads.headings import column_of, heading_of
from deepwell.sites.routes.paging.next_request import postback_request
from deepwell.sites.routes.safety import link_labels

Rank = Literal["certain", "likely", "possible"]
"""Whether a link's markup says that it is a document, its words do, or neither does."""

EMBEDDED = "embed[src], object[data], iframe[src], frame[src]"
_CONTROLS = "a, area, button, input[type=submit i], input[type=image i], [onclick], [data-href]"
ANCHORS = f"{_CONTROLS}, {EMBEDDED}"
_SCRIPTED = ("href", "onclick")
_CALL_WITH_ID = regex(r"\w\([^()]*\d\d")
_ITEMS = "tr, li, dd"
_ANCESTORS_IN_A_PLACE = 3
# A longer text is a title, whose words say nothing of the link.
_MOST_WORDS_OF_A_CAPTION = 4


@dataclass(frozen=True, eq=False)
class Anchor:
    """A link, a button or an embedded object on a page."""

    element: Element
    view: VisiblePage
    record_title: str = ""
    """What names its file, if it was made from a record's value and so has no text of its own."""

    @property
    def page_url(self) -> str:
        return self.view.page.url or ""

    @cached_property
    def url(self) -> str | None:
        """Return the address that it opens, or None if a form or a script does the work."""
        element = self.element
        source = element.attr("src") or element.attr("data")
        target = (source or "") if element.matches(EMBEDDED) else link_target(element)
        target = target.partition("#")[0].strip()
        return resolve_url(self.view.page.base_url, target) if target else None

    @cached_property
    def address(self) -> str:
        """Return its lasting address, or "" if it has none."""
        return lasting_address(self.url) if self.url else ""

    @cached_property
    def request(self) -> Request | None:
        """Return what a click sends. A form is sent only if its words speak of a document."""
        if self.url:
            return Request(self.url)
        return postback_request(self.element, self.view) if self._posts_for_document() else None

    @property
    def gives_id_to_script(self) -> bool:
        """Return True for `openFile(4711)`, and False for `window.print()` or a menu's toggle."""
        return any(_CALL_WITH_ID.search(self.element.attr(name) or "") for name in _SCRIPTED)

    @cached_property
    def labels(self) -> list[str]:
        button_text = self.element.attr("value") if self.element.tag == "input" else None
        return [*filter(None, [button_text]), *link_labels(self.element)]

    @property
    def label(self) -> str:
        return self.labels[0] if self.labels else ""

    @cached_property
    def context(self) -> str:
        """Return the text of the table row or list item that it is in, or else its own."""
        return text_of(self.item or self.element)

    @property
    def title(self) -> str:
        """Return the text that names its file best."""
        own = self.record_title or self.element.attr("download") or self.label
        is_generic = actions.OPENS_RECORD.fullmatch(own) or documents.DOCUMENT.fullmatch(own)
        return (self.context.replace(own, "").strip() or own) if is_generic or not own else own

    @cached_property
    def item(self) -> Element | None:
        """Return the table row or list item that it is in."""
        return self.element.closest(_ITEMS)

    @property
    def begins_item(self) -> bool:
        """Return whether its text comes first in a row or list item that has more."""
        is_first = bool(self.label) and self.context.startswith(self.label)
        return is_first and self.context != self.label

    @property
    def is_first_link_of_item(self) -> bool:
        """Return whether it is the first link of an item with other text. Commands come later."""
        is_first = self.item is not None and self.item.select_one(ANCHORS) == self.element
        return is_first and self.context != self.label

    @cached_property
    def position(self) -> str:
        """Return its place, with how many links come before it there."""
        parent = self.element.parent
        siblings = parent.select(ANCHORS) if parent else []
        return f"{self.place} {siblings.index(self.element) if self.element in siblings else 0}"

    @cached_property
    def place(self) -> str:
        """Return its nearest tags, with the number of its table column."""
        around = [self.element, *self.element.ancestors][: _ANCESTORS_IN_A_PLACE + 1]
        tags = "<".join(node.tag for node in around if isinstance(node, Element))
        return f"{tags} {column_of(self.element)}"

    @cached_property
    def shape(self) -> str:
        """Return its address, or else the name that it is sent under, without the ids."""
        if self.url:
            return shape_of(self.url)
        return " ".join(word for word in name_words(self.identifier) if not word.isdecimal())

    @cached_property
    def is_declared(self) -> bool:
        """Return whether its extension, `download` attribute or type is that of a document."""
        if not self.url:
            return False
        media_type = (self.element.attr("type") or "").lower()
        has_type = "/" in media_type and not media_type.startswith(HTML_TYPES)
        has_attribute = self.element.attr("download") is not None
        return self.has_extension or has_attribute or (has_type and "+xml" not in media_type)

    @cached_property
    def speaks_of_document(self) -> bool:
        """Return whether its text or its address says that it gives a document."""
        if not self.url or self.element.matches("embed, object"):
            return True
        values = (value for _, value in parse_qsl(urlsplit(self.url).query))
        own_words = set(_last_words(self.url)) - set(_last_words(self.page_url))
        return (
            self.is_labelled_document
            or any(map(DOCUMENT_WORDS.fullmatch, self.captions))
            or any(map(is_document_name, values))
            or any(map(documents.DOCUMENT.has, own_words))
        )

    @property
    def promises_document(self) -> bool:
        return self.is_declared or self.speaks_of_document

    @property
    def says_open(self) -> bool:
        """Return whether its text begins with "View" or the like."""
        return any(map(actions.OPENS_RECORD.match, self.captions))

    @property
    def is_near_document_word(self) -> bool:
        """Return whether a part of its text, its icon or its heading speaks of documents."""
        icons = (part.attr(name) for part in self.element.select("*") for name in ("class", "src"))
        icon_words = split_identifiers(*(name.rpartition("/")[2] for name in icons if name))
        return documents.DOCUMENT.search(*self.captions, icon_words, heading_of(self.element))

    @property
    def has_extension(self) -> bool:
        return is_document_name(last_segment(self.url or ""))

    @property
    def captions(self) -> list[str]:
        """Return those of its texts that are short enough to be the site's own."""
        return [text for text in self.labels if len(text.split()) <= _MOST_WORDS_OF_A_CAPTION]

    @property
    def is_labelled_document(self) -> bool:
        """Return whether its text is a file's name, or says "Download" or the like."""
        return (
            is_document_name(self.label)
            or bool(documents.FORMAT_NOTE.search(self.label))
            or documents.DOWNLOAD.search(*self.captions)
            or any(map(documents.DOCUMENT.fullmatch, self.captions))
        )

    @property
    def is_labelled_one_file(self) -> bool:
        """Return whether its whole text is a file's name or "Download", and so means no page."""
        return is_document_name(self.label) or documents.DOWNLOAD.fullmatch(self.label)

    @property
    def identifier(self) -> str:
        """Return the name under which a button or a postback link is sent."""
        arguments = (self.element.attr("href") or "").partition("(")[2]
        return arguments or self.element.attr("name") or ""

    def _posts_for_document(self) -> bool:
        """Return whether a button's or a postback link's words show that it gives a document."""
        if self.is_labelled_document:
            return True
        if not documents.DOCUMENT.search(
            split_identifiers(self.identifier), heading_of(self.element)
        ):
            return False
        # A command follows the title of its row, and does not begin it.
        return self.says_open or self.begins_item


@dataclass(frozen=True)
class DocumentLink:
    """An anchor that is worth a request."""

    anchor: Anchor
    request: Request
    rank: Rank

    @property
    def kind(self) -> tuple[str, str, bool]:
        """Return what it shares with the links that lead to the same sort of thing."""
        return self.anchor.place, self.anchor.shape, self.rank == "certain"


def _last_words(url: str) -> list[str]:
    """Return the words of an address's query, and of its last segment that is no id or name."""
    path, _, query = shape_of(url).partition("/")[2].partition("?")
    segments = [segment for segment in path.split("/") if not segment.startswith("*")]
    return name_words(" ".join([*segments[-1:], query]))
