"""Editing one wrapper: a lesson, and the pages that it is labelled on."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from deepwell.errors import UsageError
from deepwell.files import describe_errors
from deepwell.pages.page import Page
from deepwell.pages.tree import Element, Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.reading.records import PageRecords, read
from deepwell.studio.sanitize import SanitizedPage
from deepwell.wrappers import Lesson, Wrapper
from deepwell.wrappers.description import RECORDS
from deepwell.wrappers.patterns import leaf_fields


def new_lesson(pages: Sequence[Page], start: Wrapper | None) -> Lesson:
    """Return a lesson in which a click overrules earlier ones, and changes the least it can."""
    return Lesson(pages, start, overrule=True, cautious=True)


@dataclass(frozen=True, eq=False)
class OpenPage:
    """A page open in the studio. The browser refers to it, and to its nodes, by number."""

    number: int
    view: VisiblePage
    sanitized: SanitizedPage

    def node(self, number: int) -> Node:
        if not 0 <= number < len(self.sanitized.nodes):
            raise UsageError("That is not on the page. Reload the studio's tab.")
        return self.sanitized.nodes[number]

    def numbers(self, nodes: Sequence[Node]) -> list[int]:
        return [self.sanitized.numbers[node] for node in nodes if node in self.sanitized.numbers]


@dataclass(eq=False)
class WrapperEditor:
    """The lesson and the open pages of one wrapper: that of the results, or of detail pages."""

    lesson: Lesson
    pages: list[OpenPage] = field(default_factory=list)
    index: int = 0

    @property
    def current(self) -> OpenPage:
        return self.pages[self.index]

    def add_page(self, page: OpenPage) -> None:
        self.lesson.add_page(page.view.page)
        self.pages.append(page)
        self.index = len(self.pages) - 1

    def remove_page(self, page: OpenPage) -> None:
        self.lesson.remove_page(page.view.page)
        shown, at = self.current, self.pages.index(page)
        self.pages.remove(page)
        self.index = max(at - 1, 0) if shown is page else self.pages.index(shown)

    def read_pages(self) -> list[PageRecords]:
        return [read(page.view, self.lesson.wrapper) for page in self.pages]

    def edit_rule(self, name: str, rule: str) -> None:
        """Replace the records' rule, or a field's, with one written as in a wrapper file."""
        assert self.lesson.wrapper
        data = self.lesson.wrapper.model_dump(mode="json")
        try:
            owner, key = locate_rule(data, name)
            owner[key] = json.loads(rule)
            edited = Wrapper.model_validate(data)
            fields = (each for known, _, each in leaf_fields(edited.fields) if known == name)
            if any(source.cut and source.cut.split for each in fields for source in each.sources):
                owner["repeated"] = True
            self.lesson.revise(Wrapper.model_validate(data))
        except ValidationError as error:
            raise UsageError(f"That is not a valid rule:\n{describe_errors(error)}") from error
        except (json.JSONDecodeError, RecursionError) as error:
            raise UsageError(f"The rule is not valid JSON: {error}.") from error

    def edit_xpath(self, name: str, xpath: str) -> None:
        """Learn a rule that selects what an XPath selects on the current page.

        It reads the attribute that the XPath ends in, or else text.
        """
        # A rule selects elements; what is read from them is a setting of its own.
        suffix = re.search(r"/(?:text\(\)|@([\w-]+))\s*$", xpath)
        path = xpath[: suffix.start()] if suffix else xpath
        try:
            found = self.current.view.page.document.xpath(path)
        except (ValueError, TypeError) as error:
            raise UsageError(f"That is not a valid XPath: {error}.") from error
        elements = [n for n in found if isinstance(n, Element)] if isinstance(found, list) else []
        if not elements:
            raise UsageError("That XPath selects no element of this page. Try one such as //li/a.")
        self.lesson.select(name, elements, (suffix and suffix[1]) or "")


def row_keys(found: PageRecords) -> list[str]:
    """Return a key for each row, made from its text and the number of equal rows before it."""
    seen: Counter[str] = Counter()
    keys = []
    for text in (fingerprint.text for fingerprint in found.ids):
        seen[text] += 1
        keys.append(f"{text}-{seen[text]}")
    return keys


def locate_rule(wrapper: dict[str, Any], name: str) -> tuple[dict[str, Any], str]:
    """Return the object in a wrapper's JSON that holds the named rule, and the rule's key."""

    def walk(owner: dict[str, Any], prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
        for each in owner.get("fields", ()):
            yield prefix + each["name"], each
            yield from walk(each, f"{prefix}{each['name']}.")

    owner = {RECORDS: wrapper, **dict(walk(wrapper, ""))}.get(name)
    if owner is None:
        raise UsageError(f"There is no field '{name}'.")
    return owner, "records" if "fields" in owner else "sources"
