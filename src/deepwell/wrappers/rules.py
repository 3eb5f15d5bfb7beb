"""Filters and compound filters.

From Julien Carme, "Web Wrapper Specification Using Compound Filter Learning" (2006). A filter
is a path and a test: it selects a node if the path leads from it to one that passes the test.
"""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    SerializerFunctionWrapHandler,
    Tag,
    model_serializer,
    model_validator,
)

TEXT_STEP = "text()"
PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_STEP = re.compile(rf"(\*|{PLAIN_NAME.pattern})(?:\[(-?[1-9][0-9]{{0,5}})\])?")
_MOST_STEPS = 32


class Data(BaseModel):
    """A part of a wrapper file: immutable, strict about keys, and written without defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_serializer(mode="wrap")
    def _without_defaults(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        return {
            key: value
            for key, value in write(self).items()
            if key == "version" or getattr(self, key) != fields[key].default
        }


class Step(NamedTuple):
    tag: str
    position: int | None
    """Among the siblings that `tag` matches; -1 is the last."""
    far: bool
    """Whether any number of levels may lie between this step and the one before."""


def steps_of(path: str) -> list[Step]:
    """`a//td[2]` as its steps."""
    steps, far = [], False
    for part in path.split("/") if path else ():
        if match := _STEP.fullmatch(part):
            steps.append(Step(match[1].lower(), int(match[2]) if match[2] else None, far))
        elif part or far or not steps:
            raise ValueError(f"'{part}' is not a step: write a tag or *, then perhaps [2] or [-1]")
        far = not part
    if far or len(steps) > _MOST_STEPS or path.count("//") > 1:
        raise ValueError(f"a path has at most {_MOST_STEPS} steps and one //, and ends in a step")
    return steps


def _checked_path(path: str) -> str:
    if path != TEXT_STEP:
        steps_of(path)
    return path


def _checked_name(name: str) -> str:
    if not PLAIN_NAME.fullmatch(name):
        raise ValueError(f"'{name}' is not a name of letters, digits and hyphens")
    return name.lower()


Name = Annotated[str, AfterValidator(_checked_name)]
TagName = Annotated[str, AfterValidator(lambda tag: tag if tag == "*" else _checked_name(tag))]
Words = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]
Shift = int | Literal["before", "after", "*"]


class Filter(Data):
    """A path (`up`, `shift`, `down`) and a test. With no test, it is the null test."""

    up: Annotated[str, AfterValidator(_checked_path)] = ""
    """The node itself, then its ancestors: `a/td[2]/tr`."""
    shift: Shift = 0
    """The move among sibling elements: -1, 2, any `before`, any `after`, or `*` for either."""
    down: Annotated[str, AfterValidator(_checked_path)] = ""
    """The sibling reached (or a child, with no shift), then its descendants."""
    text: Words | None = None
    attribute: Name | None = None
    value: Words | None = None
    starts_with: Words | None = None
    """How the attribute's value starts or, with no attribute, the text."""
    has_class: Annotated[str, Field(pattern=r"^[^ \t\r\n\x00]+$", max_length=1000)] | None = None
    column: Words | None = None
    """The heading of the table column that the cell stands in."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.value is not None and not self.attribute:
            raise ValueError("'value' needs an 'attribute'")
        if self.up == TEXT_STEP or (self.down == TEXT_STEP and self.shift not in (-1, 1)):
            raise ValueError(f"{TEXT_STEP} stands only in 'down', with a 'shift' of -1 or 1")
        if isinstance(self.shift, int) and abs(self.shift) > 1000:
            raise ValueError("'shift' is at most 1000")
        return self


class All(Data):
    """AND. With no parts, it selects every node."""

    all: tuple["Rule", ...]


class AnyOf(Data):
    """OR."""

    any: tuple["Rule", ...] = Field(min_length=1)


class Not(Data):
    """NOT: none of the parts holds."""

    none: tuple["Rule", ...] = Field(min_length=1)


def _kind_of(rule: object) -> str:
    keys = rule if isinstance(rule, dict) else getattr(rule, "__dict__", ())
    return next((f"<{key}>" for key in ("all", "any", "none") if key in keys), "<filter>")


Rule = Annotated[
    Annotated[Filter, Tag("<filter>")]
    | Annotated[All, Tag("<all>")]
    | Annotated[AnyOf, Tag("<any>")]
    | Annotated[Not, Tag("<none>")],
    Discriminator(_kind_of),
]
ALWAYS = All(all=())


def parts_of(rule: All | AnyOf | Not) -> tuple[Rule, ...]:
    return rule.all if isinstance(rule, All) else rule.any if isinstance(rule, AnyOf) else rule.none


def size_of(rule: Rule) -> int:
    """How many filters a rule holds."""
    return 1 if isinstance(rule, Filter) else sum(map(size_of, parts_of(rule)))
