"""Reads a record's page with its wrapper, and the further pages of the tables in it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from deepwell import limits
from deepwell.pages.page import Page
from deepwell.pages.tree import Node
from deepwell.records import Record
from deepwell.sites.details.loading import DetailMissingError, PageLoader
from deepwell.sites.details.patience import OpenedPage
from deepwell.sites.details.tabs import TabFinder
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.paging.clickables import Clickable
from deepwell.sites.routes.paging.next_step import NextPage, next_controls
from deepwell.wrappers import Wrapper

# A control that has led nowhere for so many records, such as "Next record", is not tried again.
_FRUITLESS_TRIES = 2


@dataclass
class PageValues:
    """What a wrapper reads on one of a record's pages."""

    fields: Record = field(default_factory=dict)
    """Empty if the wrapper finds nothing."""
    nodes: dict[str, list[Node]] = field(default_factory=dict)
    """For each field that is a list, the nodes of its items."""
    problems: list[str] = field(default_factory=list)
    """The values that do not fit their types."""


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


class InnerPager:
    """Turns the pages of the tables inside records."""

    def __init__(self, loader: PageLoader) -> None:
        self._loader = loader
        self._fruitless: Counter[str] = Counter()
        self._proven: set[str] = set()
        """The kinds of control that have turned a table's page."""

    def read_on(
        self, values: PageValues, wrapper: Wrapper, first: OpenedPage, finder: TabFinder
    ) -> list[Document]:
        """Add the rows on further pages to the lists in `values`, and return those pages."""
        further: list[Document] = []
        # The fields that share their nodes are the columns of one table.
        tables: dict[Node, list[str]] = {}
        for name, nodes in values.nodes.items():
            if nodes:
                tables.setdefault(nodes[0], []).append(name)
        for names in tables.values():
            table = _Table(names, wrapper, finder, values, first.document)
            while self._turn(table):
                further.append(table.document)
                if table.number > limits.PAGES_PER_INNER_TABLE:
                    raise DetailMissingError(
                        f"its table '{names[0]}' has over {limits.PAGES_PER_INNER_TABLE:,} pages, "
                        "the limit."
                    )
        return further

    def _turn(self, table: "_Table") -> bool:
        """Add a table's next page. Return False if it has none, and raise if that has failed."""
        step = table.next_control()
        if not step or (self._fruitless[step.kind] >= _FRUITLESS_TRIES and not step.certain):
            return False
        control = Clickable(step.element, "next", table.document.view)
        if not table.finder.is_about_record(control):
            return False
        is_promised = step.certain or step.kind in self._proven
        for _ in range(2 if is_promised else 1):
            document = self._loader.follow(control, table.document)
            if table.document.is_live and not document.is_live and document.view.has_scripts:
                document = self._loader.draw(document)
            if table.add(document):
                self._proven.add(step.kind)
                return True
            # Many pagers still offer "Next" on their last page.
            if table.is_repeated_by(document) and not step.certain:
                return False
        if is_promised:
            raise DetailMissingError(
                f"page {table.number + 1} of its table '{table.names[0]}' could not be read."
            )
        self._fruitless[step.kind] += 1
        return False


class _Table:
    """A table inside a record, as far as it has been read. Its rows are added to `values`."""

    def __init__(
        self,
        names: Sequence[str],
        wrapper: Wrapper,
        finder: TabFinder,
        values: PageValues,
        document: Document,
    ) -> None:
        self.names, self.finder, self.document = names, finder, document
        self.number = 1
        self._wrapper, self._values = wrapper, values
        self._latest = values
        self._pages = [self._rows(values)]

    def _rows(self, values: PageValues) -> list[tuple[object, ...]]:
        columns = (_as_list(values.fields.get(name)) for name in self.names)
        return list(zip(*columns, strict=False))

    def next_control(self) -> NextPage | None:
        """Return the control that may turn this table's page, and is nearer to no other table."""
        nodes = self._latest.nodes.get(self.names[0])
        if not nodes:
            return None
        given = len(self._values.fields[self.names[0]])
        controls = next_controls(self.document.view, nodes, self.number, None, given)
        own = (one for one in controls if self._nearest_table(one) == nodes[0])
        return next((control for control in own if not control.tentative), None)

    def _nearest_table(self, control: NextPage) -> Node | None:
        """Return the first row of the table that a control stands with, or else below."""
        starts = {nodes[0] for nodes in self._latest.nodes.values() if nodes}
        for holder in control.element.ancestors:
            inside = [
                node for node in holder.descendants if node in starts or node == control.element
            ]
            if len(inside) > 1:
                place = inside.index(control.element)
                return inside[place - 1] if place else inside[1]
        return None

    def add(self, document: Document) -> bool:
        """Take a page if it is about the same record and has further rows. Return whether it is."""
        found = read_values(self._wrapper, document.view.page)
        rows = self._rows(found)
        if not rows or rows in self._pages or not self._is_same_record(found):
            return False
        # "Show more" gives the earlier rows again.
        earlier = self._rows(self._values)
        start = len(earlier) if rows[: len(earlier)] == earlier else 0
        for name in self.names:
            added = _as_list(found.fields[name])[start:]
            self._values.fields[name] = [*self._values.fields[name], *added]
        self._values.problems += found.problems
        self._pages.append(rows)
        self._latest, self.document = found, document
        self.number += 1
        return True

    def is_repeated_by(self, document: Document) -> bool:
        return self._rows(read_values(self._wrapper, document.view.page)) in self._pages

    def _is_same_record(self, found: PageValues) -> bool:
        """Return whether most single values agree. One of them may be the page's number."""
        own = self._values.fields
        names = [name for name in own if name not in self._values.nodes and found.fields.get(name)]
        differing = [name for name in names if found.fields[name] != own[name]]
        return len(differing) <= 1 and len(differing) < max(len(names), 1)


def _as_list(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]
