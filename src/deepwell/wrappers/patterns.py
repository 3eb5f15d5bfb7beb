"""The hierarchy of patterns: records, their fields, and how a field's text is read and cut."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self

import pydantic
from pydantic import AfterValidator, model_validator

from deepwell.wrappers.filters import ALWAYS, CompoundFilter, Name, QuotedText, StoredModel, TagName
from deepwell.wrappers.values.templates import slots_of

FieldType = Literal["text", "integer", "number", "price", "date", "url"]
ReadMode = Literal["text", "own", "lead", "after", "before", "attribute", "link", "document"]
Nth = Annotated[int, pydantic.Field(ge=-100, le=100)]
ANY_BLOCK = "block"
NEW_LINE = "newline"


class Pattern(StoredModel):
    """The elements with a tag that a rule selects."""

    tag: TagName = "*"
    where: CompoundFilter = ALWAYS


class Records(Pattern):
    """The elements at which records start."""

    siblings: int = pydantic.Field(default=0, ge=0, le=1000)
    """Above 0, a record runs on to the next one. The last takes about this many siblings."""


class Delimiter(StoredModel):
    """A text that a value follows or precedes."""

    text: QuotedText = pydantic.Field(min_length=1)
    nth: Nth = 1
    """Which occurrence; -1 is the last."""


def _checked_template(template: str) -> str:
    slots_of(template)
    return template


class Substring(StoredModel):
    """The part of a text that is the value. The steps apply in this order."""

    after: Delimiter | None = None
    before: Delimiter | None = None
    template: Annotated[QuotedText, AfterValidator(_checked_template)] | None = None
    """Slots between constant captions and separators, such as `{code} • {text}`."""
    shape: Annotated[str, pydantic.Field(min_length=1, max_length=40)] | None = None
    """`9` stands for a number, `a` for a run of letters, and any other sign for itself."""
    nth: Nth = 1
    """Which slot of that template, or which piece of that shape."""
    split: Annotated[str, pydantic.Field(min_length=1, max_length=40)] | None = None


class Selector(Pattern):
    """Selects the elements of a record that hold a field's values, and says how to read them."""

    itself: bool = False
    """Whether the record's own element may be selected, and not only those inside it."""
    read: ReadMode = "text"
    attribute: Name | None = None
    until: tuple[Name, ...] = ()
    """The tags that end a `lead`, `after` or `before` reading, or `block`, or `newline`."""
    verbatim: bool = False
    """Whether it reads the markup's text with its hidden parts, and not what a reader sees."""
    line_breaks: bool = False
    """Whether a line break stands between the element's lines, and not a space."""
    without: tuple[Pattern, ...] = ()
    """The elements within the text that it leaves out."""
    label: QuotedText | None = None
    """The usual text of a link whose address is read. An element that says more gives its text."""
    cut: Substring | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if (self.read == "attribute") != (self.attribute is not None):
            raise ValueError('"read": "attribute" and an "attribute" go together')
        return self


def check_field_name(name: str) -> str:
    if not name.strip() or name.startswith("_"):
        raise ValueError(f"'{name}' cannot name a field: a name is not empty and has no leading _")
    return name


def distinct_fields(fields: tuple["Field", ...]) -> tuple["Field", ...]:
    if not fields:
        raise ValueError("give at least one field")
    name, count = Counter(field.name for field in fields).most_common(1)[0]
    if count > 1:
        raise ValueError(f"two fields are named '{name}'")
    return fields


class Field(StoredModel):
    """A value, a list of values, or a list of nested records."""

    name: Annotated[str, AfterValidator(check_field_name)]
    type: FieldType = "text"
    decimal: Literal[".", ","] | None = None
    """The decimal mark of a number or price, where `1.234` would be ambiguous."""
    date_order: Literal["DMY", "MDY"] | None = None
    """How to read a date such as `01/02/2024`."""
    repeated: bool = False
    inherited: bool = False
    """Whether the value is that of the nearest group heading before the record."""
    sources: tuple[Selector, ...] = ()
    """The first source that gives a value counts; a repeated field takes them all."""
    records: Records | None = None
    fields: Annotated[tuple["Field", ...], AfterValidator(distinct_fields)] | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        nested = self.records is not None
        if nested != (self.fields is not None) or nested == bool(self.sources):
            raise ValueError("a field has either 'sources', or 'records' and 'fields'")
        return self


def leaf_fields(fields: Sequence[Field], group: str = "") -> Iterator[tuple[str, str, Field]]:
    """Yield (full name, group, field) for each field that is not itself a group."""
    for each in fields:
        name = f"{group}.{each.name}" if group else each.name
        if each.fields:
            yield from leaf_fields(each.fields, name)
        else:
            yield name, group, each
