"""Paths, tests, filters and compound filters.

From Julien Carme, "Web Wrapper Specification Using Compound Filter Learning" (2006). A filter
is a path and a test: it selects a node if the path leads from it to one that passes the test.
The learner works on `Filter`. A wrapper holds `And`, `Or` and `Not` of `StoredFilter`.
"""

from typing import Annotated, Any, Final, Literal, NamedTuple, Self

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

from deepwell.language.regex import regex

TEXT_STEP = "text()"
ANY_LEVEL = -1
LONGEST_QUOTE = 1000
NEAREST: Final = "nearest"
PLAIN_NAME = regex(r"[A-Za-z_][A-Za-z0-9_.-]*")
_STEP = regex(rf"(\*|{PLAIN_NAME.pattern})(?:\[(-?[1-9][0-9]{{0,5}})\])?")
_MOST_STEPS = 32


class StoredModel(BaseModel):
    """A part of a wrapper file: immutable, strict about keys, and written without defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_serializer(mode="wrap")
    def _without_defaults(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        return {
            key: value
            for key, value in write(self).items()
            if key == "version" or getattr(self, key) != fields[key].default
        }


class PathStep(NamedTuple):
    """One step of a stored path, such as `td[2]`."""

    tag: str
    position: int | None
    """Among the siblings that `tag` matches; -1 is the last."""
    far: bool
    """Whether any number of levels may lie between this step and the one before."""


def steps_of(path: str) -> list[PathStep]:
    """Return the steps of a path such as `a//td[2]`. Raise ValueError if it is malformed."""
    steps, far = [], False
    for part in path.split("/") if path else ():
        if match := _STEP.fullmatch(part):
            steps.append(PathStep(match[1].lower(), int(match[2]) if match[2] else None, far))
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
QuotedText = Annotated[str, Field(max_length=LONGEST_QUOTE, pattern=r"^[^\x00]*$")]
Shift = int | Literal["before", "after", "*", "nearest"]


class StoredFilter(StoredModel):
    """A filter in a wrapper file. It may name every step of its path, and have several tests."""

    up: Annotated[str, AfterValidator(_checked_path)] = ""
    """The node itself, then its ancestors: `a/td[2]/tr`."""
    shift: Shift = 0
    """The move among sibling elements: -1, 2, any `before`, any `after`, or `*` for either.

    `nearest` goes back to the first sibling with the tag that `down` starts with. If `down` goes
    on, that sibling must have text there.
    """
    down: Annotated[str, AfterValidator(_checked_path)] = ""
    """The sibling reached (or a child, with no shift), then its descendants."""
    text: QuotedText | None = None
    attribute: Name | None = None
    value: QuotedText | None = None
    starts_with: QuotedText | None = None
    """How the attribute's value starts or, with no attribute, the text."""
    has_class: Annotated[str, Field(pattern=r"^[^ \t\r\n\x00]+$", max_length=1000)] | None = None
    column: QuotedText | None = None
    """The heading of the table column that the cell stands in."""
    figure: QuotedText | None = None
    """A part of the text, with no spaces and with `9` for each digit: `9-9` is in `17-196`."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.value is not None and not self.attribute:
            raise ValueError("'value' needs an 'attribute'")
        if self.up == TEXT_STEP or (self.down == TEXT_STEP and self.shift not in (-1, 1)):
            raise ValueError(f"{TEXT_STEP} stands only in 'down', with a 'shift' of -1 or 1")
        if isinstance(self.shift, int) and abs(self.shift) > 1000:
            raise ValueError("'shift' is at most 1000")
        return self


class Path(NamedTuple):
    """A walk from a node: up `level` ancestors to one that matches `step`, sideways, then down."""

    level: int = 0
    step: str = "*"
    shift: Shift = 0
    down: str = ""


class Test(NamedTuple):
    """A property of the node that a path reaches. The default is the null test."""

    kind: Literal[
        "", "text", "starts_with", "attribute", "value", "has_class", "column", "figure"
    ] = ""
    attribute: str = ""
    value: str = ""


class Filter(NamedTuple):
    """A path and a test, as the learner generates them by the thousand."""

    path: Path
    test: Test = Test()

    def stored(self) -> StoredFilter:
        """Return the filter as a wrapper file holds it."""
        (level, step, shift, down), (kind, attribute, value) = self
        up = ("*//" if level == ANY_LEVEL else "*/" * level) + step
        path = {"up": "" if up == "*" else up, "shift": shift, "down": down}
        test = {"attribute": attribute or None} | ({kind: value} if value else {})
        return StoredFilter.model_validate(path | test)


class And(StoredModel):
    """Selects the nodes that all its parts select. With no parts, it selects every node."""

    all: tuple["CompoundFilter", ...]


class Or(StoredModel):
    """Selects the nodes that any of its parts selects."""

    any: tuple["CompoundFilter", ...] = Field(min_length=1)


class Not(StoredModel):
    """Selects the nodes that none of its parts selects."""

    none: tuple["CompoundFilter", ...] = Field(min_length=1)


def _kind_of(rule: object) -> str:
    keys = rule if isinstance(rule, dict) else getattr(rule, "__dict__", ())
    return next((f"<{key}>" for key in ("all", "any", "none") if key in keys), "<filter>")


CompoundFilter = Annotated[
    Annotated[StoredFilter, Tag("<filter>")]
    | Annotated[And, Tag("<all>")]
    | Annotated[Or, Tag("<any>")]
    | Annotated[Not, Tag("<none>")],
    Discriminator(_kind_of),
]
ALWAYS = And(all=())


def parts_of(rule: And | Or | Not) -> tuple[CompoundFilter, ...]:
    return rule.all if isinstance(rule, And) else rule.any if isinstance(rule, Or) else rule.none


def size_of(rule: CompoundFilter) -> int:
    """Return how many filters a rule holds."""
    return 1 if isinstance(rule, StoredFilter) else sum(map(size_of, parts_of(rule)))
