"""Reads a record's page with its wrapper, and the further pages of the tables in it."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from deepwell import limits
from deepwell.language import counting
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.records import Record
from deepwell.shares import HALF
from deepwell.sites.details.checking import OpenedPage
from deepwell.sites.details.loading import DetailMissingError
from deepwell.sites.details.patience import PageWanted, PatientLoader
from deepwell.sites.details.record_opener import OpenedRecord
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.paging.clickables import Clickable
from deepwell.sites.routes.paging.next_step import NextPage, is_usable, next_controls
from deepwell.wrappers import Wrapper

# A control that has led to another record so many times, as "Next case" does, is not tried again.
_FRUITLESS_TRIES = 2
_LONGEST_COUNTER = 120


@dataclass
class PageValues:
    """What a wrapper reads on one of a record's pages."""

    fields: Record = field(default_factory=dict)
    """Empty if the wrapper finds nothing."""
    nodes: dict[str, list[Node]] = field(default_factory=dict)
    """For each field that is a list, the nodes of its items."""
    problems: list[str] = field(default_factory=list)
    """The values that do not fit their types."""

    def tables(self) -> list[tuple[str, ...]]:
        """Return the names of the lists that have items. Those that share nodes are one table."""
        by_start: dict[Node, list[str]] = {}
        for name, nodes in self.nodes.items():
            if nodes:
                by_start.setdefault(nodes[0], []).append(name)
        return list(map(tuple, by_start.values()))

    def rows(self, table: Sequence[str]) -> list[tuple[object, ...]]:
        return list(zip(*(_as_list(self.fields.get(name)) for name in table), strict=False))


def read_values(wrapper: Wrapper, page: Page, before: Page | None = None) -> PageValues:
    """Return a page's values. A wrapper that finds several records gives a list for each field."""
    found = wrapper.read(page)
    # The rows that were opened earlier may still be open.
    earlier = wrapper.extract(before) if before else []
    places = [at for at, record in enumerate(found.records) if record not in earlier]
    if not places:
        return PageValues()
    if len(places) == 1:
        record, nodes = found.records[places[0]], found.field_nodes[places[0]]
        lists = {name: nodes[name] for name, value in record.items() if isinstance(value, list)}
        return PageValues(record, lists, found.problems)
    columns = {name: [found.records[at][name] for at in places] for name in wrapper.field_names}
    rows = [node for at in places for node in found.nodes[at]]
    return PageValues(columns, dict.fromkeys(columns, rows), found.problems)


class WholePage:
    """The values of a record's page, with the rows that its tables have on further pages."""

    def __init__(self, wrapper: Wrapper, first: OpenedPage) -> None:
        self.wrapper, self.first = wrapper, first
        self.first_values = read_values(wrapper, first.page, first.before)
        self.values = PageValues(dict(self.first_values.fields), {}, [*self.first_values.problems])
        self.further: list[Document] = []
        tables = self.first_values.tables()
        self._seen = {table: [self.first_values.rows(table)] for table in tables}
        """For each table, the rows of each of its pages."""

    def add(self, found: PageValues, document: Document) -> bool:
        """Take the rows that are new on a further page. Return whether it had any."""
        grown = [
            table for table, pages in self._seen.items() if found.rows(table) not in [[], *pages]
        ]
        for table in grown:
            rows, earlier = found.rows(table), self.values.rows(table)
            self._seen[table].append(rows)
            # "Show more" gives the earlier rows again.
            start = len(earlier) if rows[: len(earlier)] == earlier else 0
            for name in table:
                added = _as_list(found.fields[name])[start:]
                self.values.fields[name] = [*self.values.fields[name], *added]
        if grown:
            self.values.problems += found.problems
            self.further.append(document)
        return bool(grown)

    def differs_from(self, found: PageValues) -> bool:
        """Return whether most of another page's single values are not this page's."""
        own, lists = self.first_values.fields, self.first_values.nodes
        names = [name for name in own if name not in lists and found.fields.get(name)]
        return sum(found.fields[name] != own[name] for name in names) > HALF * len(names)


class InnerPager:
    """Turns the pages of the tables inside records. Each page shows which table it continues."""

    def __init__(self, patient: PatientLoader) -> None:
        self._patient = patient
        self._wrong_records: Counter[str] = Counter()

    def read_on(self, whole: WholePage, record: OpenedRecord) -> None:
        """Add the rows of all further pages. Raise if some are missing."""
        pending = deque([(whole.first.document, whole.first_values, 1)])
        while pending:
            origin, values, number = pending.popleft()
            for step in self._steps(origin, values, number, record):
                opened = self._load(step, origin, whole, record)
                found = read_values(whole.wrapper, opened.page)
                is_another = self._is_another_record(opened, found, whole)
                if is_another and not step.certain:
                    self._wrong_records[step.kind] += 1
                elif not is_another and whole.add(found, opened.document):
                    pending.append((opened.document, found, number + 1))
                elif step.certain or not (found.fields or self._is_whole(opened)):
                    table = values.tables()[0][0]
                    raise DetailMissingError(
                        f"page {number + 1} of its table '{table}' has failed."
                    )
            if len(whole.further) > limits.PAGES_PER_INNER_TABLE:
                most = limits.PAGES_PER_INNER_TABLE
                raise DetailMissingError(f"a table in it has over {most:,} pages, the limit.")
        _raise_if_short(whole)

    def has_anonymous_step(self, whole: WholePage, record: OpenedRecord) -> bool:
        """Return whether a page has a way to more rows whose address does not name the record."""
        origin = whole.first.document
        steps = self._steps(origin, whole.first_values, 1, record)
        controls = (Clickable(step.element, "", origin.view) for step in steps)
        return not all(map(record.finder.names_record, controls))

    def _steps(
        self, origin: Document, values: PageValues, number: int, record: OpenedRecord
    ) -> list[NextPage]:
        """Return the controls of a page that may bring more rows for one of its tables."""
        steps: dict[object, NextPage] = {}
        for table in values.tables():
            nodes, count = values.nodes[table[0]], len(values.rows(table))
            found = next_controls(origin.view, nodes, number, None, count * number)
            for step in [*found, *_links_to_all(origin, nodes, count)]:
                if self._is_worth_trying(step, origin, record):
                    steps.setdefault(step.url or step.kind, step)
        return list(steps.values())

    def _is_worth_trying(self, step: NextPage, origin: Document, record: OpenedRecord) -> bool:
        control, finder = Clickable(step.element, "", origin.view), record.finder
        if step.tentative or finder.leads_elsewhere(control):
            return False
        return self._wrong_records[step.kind] < _FRUITLESS_TRIES

    def _load(
        self, step: NextPage, origin: Document, whole: WholePage, record: OpenedRecord
    ) -> OpenedPage:
        control = Clickable(step.element, text_of(step.element), origin.view)
        load = partial(self._patient.loader.follow, control, origin)
        label = f"{whole.first.label}, further pages".lstrip(", ")
        return self._patient.load(PageWanted(load, partial(record.later_page, label)))

    def _is_another_record(self, opened: OpenedPage, found: PageValues, whole: WholePage) -> bool:
        seen, first = opened.recognition, whole.first.recognition
        shows_row = seen.share >= first.share > 0 and not seen.is_another
        return not shows_row and (seen.is_another or whole.differs_from(found))

    def _is_whole(self, opened: OpenedPage) -> bool:
        """Return whether a page with no values is the record's own, and only past its last row."""
        checker = self._patient.checker
        return checker.is_identified(opened) and not checker.fault(opened)


def _counters(nodes: Sequence[Node], count: int) -> Iterator[tuple[Element, int]]:
    """Yield each text beside a table that says "1 to `count` of N" or the like, with its N."""
    table = nodes[0].closest("table") or nodes[0].parent
    for holder in filter(None, (table, table and table.parent)):
        for side in (holder.previous_siblings, holder.next_siblings):
            for element in islice((node for node in side if isinstance(node, Element)), 2):
                if total := _stated_total(text_of(element).casefold(), count):
                    yield element, total


def _stated_total(text: str, count: int) -> int | None:
    match = counting.SPAN_OF.search(text) or counting.SHOWING_OF.search(text)
    if not match or len(text) > _LONGEST_COUNTER:
        return None
    *_, last, total = (int(re.sub(r"\D", "", number)) for number in match.groups() if number)
    return total if last == count < total else None


def _links_to_all(origin: Document, nodes: Sequence[Node], count: int) -> Iterator[NextPage]:
    """Yield a lone link in a table's counter, as in "Showing 3 of 8. View all"."""
    for counter, _ in _counters(nodes, count):
        links = [Clickable(one, text_of(one), origin.view) for one in counter.select("a")]
        if len(links) == 1 and is_usable(links[0]):
            yield NextPage(links[0].element, links[0].url, "it stands by the count", appends=True)


def _raise_if_short(whole: WholePage) -> None:
    first = whole.first_values
    for table in first.tables():
        count = len(whole.values.rows(table))
        for _, total in _counters(first.nodes[table[0]], len(first.rows(table))):
            if count < total:
                raise DetailMissingError(f"its table '{table[0]}' gave {count} of {total} rows.")


def _as_list(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]
