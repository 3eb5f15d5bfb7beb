"""A lesson with the pages that it is taught on: the results, or the records' own pages."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from deepwell.errors import UsageError
from deepwell.files import describe_errors
from deepwell.pages.tree import Element, Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.drivers.html import PageRecords, read
from deepwell.studio.sanitize import InertPage
from deepwell.wrappers import Lesson, Wrapper
from deepwell.wrappers.description import RECORDS
from deepwell.wrappers.patterns import Field


@dataclass(frozen=True, eq=False)
class Shown:
    """A page on a desk. The browser knows it by its number, and its nodes by theirs."""

    number: int
    view: VisiblePage
    inert: InertPage

    def node(self, number: int) -> Node:
        if not 0 <= number < len(self.inert.nodes):
            raise UsageError("That is not on the page. Reload the studio's tab.")
        return self.inert.nodes[number]

    def numbers(self, nodes: Sequence[Node]) -> list[int]:
        return [self.inert.numbers[node] for node in nodes if node in self.inert.numbers]


@dataclass(eq=False)
class Desk:
    lesson: Lesson
    pages: list[Shown] = field(default_factory=list)
    at: int = 0

    @property
    def shown(self) -> Shown:
        return self.pages[self.at]

    def lay(self, shown: Shown) -> None:
        self.lesson.add_page(shown.view.page)
        self.pages.append(shown)
        self.at = len(self.pages) - 1

    def readings(self) -> list[PageRecords]:
        wrapper = self.lesson.wrapper
        return [read(shown.view, wrapper) for shown in self.pages]

    def edit_rule(self, name: str, rule: str) -> None:
        """Replace the records' rule, or a field's, with one written as in a wrapper file."""
        assert self.lesson.wrapper
        data = self.lesson.wrapper.model_dump(mode="json")
        try:
            holder, key = rule_place(data, name)
            holder[key] = json.loads(rule)
            edited = Wrapper.model_validate(data)
            sources = (s for n, _, one in leaves(edited.fields) if n == name for s in one.sources)
            if any(source.cut and source.cut.split for source in sources):
                holder["repeated"] = True
            self.lesson.revise(Wrapper.model_validate(data))
        except ValidationError as error:
            raise UsageError(f"That is not a valid rule:\n{describe_errors(error)}") from error
        except (json.JSONDecodeError, RecursionError) as error:
            raise UsageError(f"The rule is not valid JSON: {error}.") from error

    def edit_xpath(self, name: str, xpath: str) -> None:
        """Have the lesson learn a rule that takes what an XPath selects on this page."""
        # A rule selects elements; what is read from them is a setting of its own.
        ending = re.search(r"/(?:text\(\)|@([\w-]+))\s*$", xpath)
        try:
            found = self.shown.view.page.document.xpath(xpath[: ending.start() if ending else None])
        except (ValueError, TypeError) as error:
            raise UsageError(f"That is not a valid XPath: {error}.") from error
        elements = [n for n in found if isinstance(n, Element)] if isinstance(found, list) else []
        if not elements:
            raise UsageError("That XPath selects no element of this page. Try one such as //li/a.")
        self.lesson.select(name, elements, ending[1] if ending else None)


def rule_place(wrapper: dict[str, Any], name: str) -> tuple[dict[str, Any], str]:
    """Where a statement's rule stands in a wrapper's data."""

    def places(holder: dict[str, Any], prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
        for one in holder.get("fields", ()):
            yield prefix + one["name"], one
            yield from places(one, f"{prefix}{one['name']}.")

    holder = {RECORDS: wrapper, **dict(places(wrapper, ""))}.get(name)
    if holder is None:
        raise UsageError(f"There is no field '{name}'.")
    return holder, "records" if "fields" in holder else "sources"


def leaves(fields: Sequence[Field], group: str = "") -> Iterator[tuple[str, str, Field]]:
    """Each field that holds values: its full name, the group that it is in, and itself."""
    for one in fields:
        name = f"{group}.{one.name}" if group else one.name
        if one.fields:
            yield from leaves(one.fields, name)
        else:
            yield name, group, one
