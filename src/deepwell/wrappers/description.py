"""States a wrapper's rules in English, each with its XPath."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deepwell.language.regex import regex
from deepwell.wrappers.filters import (
    ALWAYS,
    NEAREST,
    TEXT_STEP,
    And,
    CompoundFilter,
    Not,
    PathStep,
    StoredFilter,
    parts_of,
    steps_of,
)
from deepwell.wrappers.patterns import (
    ANY_BLOCK,
    NEW_LINE,
    Field,
    Pattern,
    Records,
    Selector,
    Substring,
)
from deepwell.wrappers.rejection import Exclusion
from deepwell.wrappers.wrapper import Wrapper
from deepwell.wrappers.xpath import records_xpath, source_xpath, span_xpath

RECORDS = "_records"
_SPOKEN_VOWEL = regex(r"[aeio]|h[1-6r]$|li$")


class Statement(NamedTuple):
    """One rule of a wrapper, in English and as XPath."""

    name: str
    """`_records`, a field's name, or `offers.price` for a nested one."""
    english: str
    xpath: str
    """XPath 1.0 for the elements that the rule selects, before they are read and cut.

    Empty for a wrapper that reads lines or table columns, which are no elements of the page.
    """


def _ordinal(number: int) -> str:
    if number < 0:
        return "last" if number == -1 else f"{_ordinal(-number)} last"
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    return "first" if number == 1 else f"{number}{ending or 'th'}"


def _noun(step: PathStep) -> str:
    tag = "element" if step.tag == "*" else f"<{step.tag}>"
    if step.position:
        return f"the {_ordinal(step.position)} {tag}"
    return f"{'an' if step.tag == '*' or _SPOKEN_VOWEL.match(step.tag) else 'a'} {tag}"


def _upward(steps: list[PathStep]) -> list[str]:
    hops, levels = [], 0
    for at, step in enumerate(steps):
        levels += bool(at)
        if step.tag == "*" and not step.position and at < len(steps) - 1:
            continue
        if step.far:
            hops.append(f"is inside {_noun(step)}")
        elif levels:
            depth = "directly" if levels == 1 else f"{levels} levels"
            hops.append(f"is {depth} inside {_noun(step)}")
        elif step.tag != "*" or step.position:
            hops.append(f"is {_noun(step)}")
        levels = 0
    return hops


def _sideways(rule: StoredFilter, noun: str) -> str:
    if rule.shift == NEAREST:
        return f"has, as the nearest of its kind before it, {noun}"
    if isinstance(rule.shift, str):
        sides = {"*": "beside", "before": "somewhere after", "after": "somewhere before"}
        return f"stands {sides[rule.shift]} {noun}"
    gap = "right" if abs(rule.shift) == 1 else f"{abs(rule.shift)} places"
    return f"stands {gap} {'after' if rule.shift < 0 else 'before'} {noun}"


def _tests(rule: StoredFilter) -> list[str]:
    tests = []
    if rule.has_class is not None:
        tests.append(f'has the class "{rule.has_class}"')
    if rule.value is not None:
        tests.append(f'has {rule.attribute}="{rule.value}"')
    elif rule.attribute and not rule.starts_with:
        tests.append(f"has the attribute {rule.attribute}")
    if rule.starts_with:
        subject = f"has its {rule.attribute} start" if rule.attribute else "starts"
        tests.append(f'{subject} with "{rule.starts_with}"')
    if rule.text is not None:
        tests.append(f'reads "{rule.text}"')
    if rule.figure is not None:
        tests.append(f'has digits as in "{rule.figure}"')
    if rule.column is not None:
        tests.append(f'is in the column "{rule.column}"')
    return tests


def _filter(rule: StoredFilter, tag: str) -> str:
    hops = [] if rule.up == tag else _upward(steps_of(rule.up))
    down = [] if rule.down == TEXT_STEP else steps_of(rule.down)
    if rule.shift:
        first = _noun(down.pop(0)) if down else "text" if rule.down else "an element"
        hops.append(_sideways(rule, first))
    hops += [f"{'contains' if step.far else 'holds'} {_noun(step)}" for step in down]
    return " that ".join(filter(None, [*hops, " and ".join(_tests(rule))])) or "is anywhere"


def _rule(rule: CompoundFilter, tag: str, *, inner: bool = False) -> str:
    if isinstance(rule, StoredFilter):
        return _filter(rule, tag)
    parts = [_rule(part, tag, inner=True) for part in parts_of(rule)]
    if isinstance(rule, Not):
        text = ", or that ".join(parts)
        return f"is not one that {text}" if len(parts) == 1 else f"is not one (that {text})"
    text = (", and " if isinstance(rule, And) else ", or ").join(parts) or "is anywhere"
    return f"({text})" if inner and len(parts) > 1 else text


def describe_filter(rule: CompoundFilter) -> str:
    """Return what a rule says of an element, such as `has the class "price"`."""
    return _rule(rule, "*")


def _pattern(pattern: Pattern) -> str:
    noun = "element" if pattern.tag == "*" else f"<{pattern.tag}>"
    return noun if pattern.where == ALWAYS else f"{noun} that {_rule(pattern.where, pattern.tag)}"


def _records(records: Records | None) -> str:
    if records is None:
        return "The page is one record."
    run = ", with its siblings up to the next one" if records.siblings else ""
    return f"Each {_pattern(records)}{run}."


def describe_cut(cut: Substring) -> str:
    """Return what a cut keeps, such as `the part before the first ","`."""
    sides = {"after": cut.after, "before": cut.before}
    parts = [f'{side} the {_ordinal(at.nth)} "{at.text}"' for side, at in sides.items() if at]
    steps = [f"the part {' and '.join(parts)}"] if parts else []
    if cut.template:
        template = cut.template.replace("\n", "⏎")
        steps.append(f'the {_ordinal(cut.nth)} part of "{template}"')
    elif cut.shape:
        piece = "number" if cut.shape == "9" else f'piece shaped "{cut.shape}"'
        steps.append(f"the {_ordinal(cut.nth)} {piece}")
    if cut.split:
        steps.append(f'the pieces between "{cut.split}"')
    return ", then ".join(steps) or "all of it"


def _source(source: Selector, field: Field) -> str:
    stops = " or ".join(tag if tag in (ANY_BLOCK, NEW_LINE) else f"<{tag}>" for tag in source.until)
    limit = f" (as far as a {stops})" if stops else ""
    reading = {
        "text": "the text of",
        "own": "the text directly in",
        "lead": f"the text{limit} at the start of",
        "after": f"the text{limit} after",
        "before": f"the text{limit} before",
        "attribute": f"the {source.attribute} of",
        "link": "the address of the first link in, or else the text of,",
        "document": "the address, if it is a document's, of",
    }[source.read]
    which = "the nearest earlier" if field.inherited else "each" if field.repeated else "the"
    cut = f"; keep {describe_cut(source.cut)}" if source.cut else ""
    hidden = ", with its hidden parts" if source.verbatim else ""
    without = "".join(f", without any {_pattern(pattern)}" for pattern in source.without)
    label = "" if source.label is None else f', or its text if that is more than "{source.label}"'
    return f"{reading} {which} {_pattern(source)}{hidden}{without}{label}{cut}"


def _fields(
    fields: Sequence[Field], records: Records | None, within: str, prefix: str
) -> Iterator[Statement]:
    for field in fields:
        name = prefix + field.name
        if field.records:
            outer = span_xpath(records, within)
            yield Statement(name, _records(field.records), records_xpath(field.records, outer))
            yield from _fields(field.fields or (), field.records, outer, f"{name}.")
            continue
        joint = "; and " if field.repeated else "; failing that, "
        text = joint.join(_source(source, field) for source in field.sources)
        article = "an" if field.type == "integer" else "a"
        kind = "" if field.type == "text" else f"; as {article} {field.type}"
        xpath = " | ".join(source_xpath(source, field, records, within) for source in field.sources)
        yield Statement(name, f"{text[0].upper()}{text[1:]}{kind}.", xpath)


def _exception(exception: Exclusion) -> str:
    parts = [] if exception.value is None else [f'"{exception.value}"']
    if quote := exception.record:
        shown = " and ".join(f'"{text}"' for text in (*quote.texts, *quote.attributes))
        which = f"the {_ordinal(quote.nth)}" if quote.nth else "any"
        parts.append(f"{which} record that shows {shown}")
    kind = None if exception.field else exception.kind_filter  # A field's rule states its own.
    alike = f", and any that {describe_filter(kind.none[0])}" if kind else ""
    return " in ".join(parts) + alike


def _with_exceptions(statement: Statement, exceptions: Sequence[Exclusion]) -> Statement:
    own = [
        _exception(exception)
        for exception in exceptions
        if (exception.field or RECORDS) == statement.name
    ]
    if not own:
        return statement
    return statement._replace(english=f"{statement.english} Except for {'; '.join(own)}.")


def describe(wrapper: Wrapper) -> list[Statement]:
    """Return a statement for the records, then one for each field."""
    first = Statement(RECORDS, _records(wrapper.records), records_xpath(wrapper.records))
    found = [first, *_fields(wrapper.fields, wrapper.records, "", "")]
    found = [_with_exceptions(statement, wrapper.exceptions) for statement in found]
    first = found[0]
    if not (wrapper.lines or wrapper.nested_lines or wrapper.sideways):
        return found
    view = (
        "table column counts as a <tr>" if wrapper.sideways else "line of the page counts as a <p>"
    )
    found[0] = first._replace(english=f"Each {view}. {first.english}")
    return [statement._replace(xpath="") for statement in found]
