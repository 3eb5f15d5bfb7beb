"""A wrapper, and its file."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, JsonValue, ValidationError, field_serializer, model_validator

from deepwell.credentials import redact, without_tokens
from deepwell.errors import FileError
from deepwell.files import check_size, describe_errors, read_json, write_json
from deepwell.pages.page import Page, as_page
from deepwell.pages.tree import Node
from deepwell.records import Record
from deepwell.wrappers.extraction import Extraction, read_page, skipped_rows, spans_of
from deepwell.wrappers.filters import StoredModel
from deepwell.wrappers.lines import Lines, lines_of
from deepwell.wrappers.patterns import Field, Records, distinct_fields, leaf_fields
from deepwell.wrappers.rejection import Exclusion, Rejection, title_of
from deepwell.wrappers.row_spans import FilledRows, filled_rows
from deepwell.wrappers.sideways import Transposed


class Wrapper(StoredModel):
    """The rules that turn a site's pages into records."""

    version: Literal[1] = 1
    lines: bool = False
    """Whether the rules apply to the page's lines, as `lines.py` gives them, and not its tree."""
    nested_lines: bool = False
    """Whether they apply to its lines within their blocks."""
    sideways: bool = False
    """Whether the rules apply to the page's tables with their rows and columns swapped."""
    row_spans: bool = False
    """Whether a cell that spans rows counts in each of them under any heading row."""
    records: Records | None = None
    """None when the whole page is one record."""
    fields: Annotated[tuple[Field, ...], AfterValidator(distinct_fields)]
    exceptions: tuple[Exclusion, ...] = ()
    """The records and values that a user has rejected. They are left out, whatever the rules."""
    examples: tuple[dict[str, JsonValue], ...] = ()
    """The text of a few records that it was taught. Extraction does not use them."""
    rejected: tuple[Rejection, ...] = ()
    """Notes of what the rules were taught to leave out. Such a row does not count as skipped."""

    @model_validator(mode="before")
    @classmethod
    def _is_bounded(cls, data: Any) -> Any:
        check_size(data)
        return data

    @field_serializer("examples")
    def _without_tokens(self, examples: tuple[Record, ...]) -> object:
        return without_tokens(examples)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Return the wrapper in a wrapper file or a site file."""
        data = read_json(Path(path))
        if not isinstance(data, dict):
            raise FileError(f"{path} is not a wrapper. Make one from examples with deepwell learn.")
        if "url" in data and isinstance(data.get("wrapper"), dict):
            data = data["wrapper"]  # A site file's own.
        if isinstance(data.get("version"), int) and data["version"] > 1:
            raise FileError(f"{path} is of a newer version. Upgrade deepwell to open it.")
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise FileError(f"{path} is not a valid wrapper:\n{describe_errors(error)}") from error

    def save(self, path: str | Path) -> None:
        write_json(Path(path), redact(self.model_dump(mode="json")))

    def to_data(self) -> dict[str, JsonValue]:
        """Return what its file holds, as JSON values."""
        return redact(self.model_dump(mode="json"))

    def to_json(self) -> str:
        return json.dumps(self.to_data(), indent=2, ensure_ascii=False)

    @property
    def field_names(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def typed_fields(self) -> list[str]:
        """Return the full name of each field that has been given a type."""
        return [name for name, _, field in leaf_fields(self.fields) if field.type != "text"]

    @property
    def date_fields(self) -> list[str]:
        return [field.name for field in self.fields if field.type == "date"]

    def read(self, page: object, *, with_nodes: bool = True) -> Extraction:
        """Return the page's records, with any problems and, if wanted, their nodes."""
        page = as_page(page)
        filled = filled_rows(page) if self.row_spans else None
        page = filled.page if filled else page
        view = self._view(page)
        page = view.page if view else page
        found = read_page(self.records, self.fields, page, self.exceptions, with_nodes=with_nodes)
        if view:
            _use_real_nodes(found, view)
        if filled:
            _use_real_nodes(found, filled)
        return found

    def extract(self, page: object) -> list[Record]:
        """Return the page's records in page order. `page` is anything that `as_page` takes."""
        return self.read(page, with_nodes=False).records

    def _view(self, page: Page) -> Lines | Transposed | None:
        """Return the form of the page that the rules apply to, or None for its own tree."""
        if self.lines or self.nested_lines:
            return lines_of(page, nested=self.nested_lines)
        return Transposed(page) if self.sideways else None

    def skipped(self, page: Page) -> list[Node]:
        """Return possible lost records: rows with no value, and similar unselected rows."""
        if self.sideways:
            return []
        if self.row_spans and (filled := filled_rows(page)):
            return filled.real(self.skipped(filled.page))
        lines = (
            lines_of(page, nested=self.nested_lines) if self.lines or self.nested_lines else None
        )
        rows = skipped_rows(
            self.records, self.fields, lines.page if lines else page, self.exceptions
        )
        rejected = {one.text for one in self.rejected if not one.field}
        rows = [row for row in rows if not (rejected and title_of([row]) in rejected)]
        if not lines:
            return [*rows]
        # Every line is a sibling of the records, so only one that stands among them counts.
        taken = {span[0] for span in spans_of(self.records, lines.page)}
        order = {line: at for at, line in enumerate(lines.page.document.iter_elements("p"))}
        places = [order[line] for line in taken if line in order] or [0]
        among = range(min(places), max(places))
        return [lines.own([row])[0] for row in rows if order.get(row, -1) in among]


def _use_real_nodes(found: Extraction, view: Lines | Transposed | FilledRows) -> None:
    """Replace the nodes of a view with those of the page that it was made from."""
    found.nodes = [view.own(span) for span in found.nodes]
    found.dropped = [view.own(span) for span in found.dropped]
    found.field_nodes = [
        {name: view.real(nodes) for name, nodes in one.items()} for one in found.field_nodes
    ]


WrapperLike = Wrapper | str | Path


def wrapper_of(wrapper: WrapperLike) -> Wrapper:
    """Return the wrapper itself, or the one in a file."""
    return wrapper if isinstance(wrapper, Wrapper) else Wrapper.load(wrapper)
