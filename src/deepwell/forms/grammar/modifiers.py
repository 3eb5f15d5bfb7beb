"""Controls that say how or where another control's value is matched.

[Title v] [        ]              Author [        ]           Sort by [Date v] [Descending v]
[column v] [> v] [        ]       ( ) exact  ( ) starts with
"""

from collections.abc import Callable, Hashable, Iterator

from deepwell.forms.grammar.attachment import (
    DEAREST,
    are_two_questions,
    attachment_cost,
    controls_between,
)
from deepwell.forms.grammar.reading import Reading, share, stage, then
from deepwell.forms.grammar.senses import (
    can_modify,
    compares,
    is_direction,
    is_general,
    is_operator,
    is_period,
    is_scope,
    is_sort,
    is_tolerance,
    is_unit,
    is_wordy_select,
)
from deepwell.forms.grammar.texts import has_digits
from deepwell.language import forms
from deepwell.parsing import Instance, Production, Relation
from deepwell.parsing.grammar import Rule

_MOST_CONTROLS_APART = 12
_MOST_OPERATORS = 6
_NUMBER_EMS = 5.6

Test = Callable[[Reading, Reading], bool]


def _scopes(subject: Reading, modifier: Reading) -> bool:
    if subject.kind != "text" or is_operator(modifier) or are_two_questions(subject, modifier):
        return False
    # A row with no caption of its own gets its meaning from the longer of its selects.
    names_row = len(modifier.labels) > 3 and not (subject.firmly_named or modifier.firmly_named)
    return is_scope(modifier) or (names_row and _repeats_beside(subject, modifier))


def _repeats_beside(subject: Reading, modifier: Reading) -> bool:
    in_row = subject.box.same_row(modifier.box) and controls_between(subject, modifier) <= 1
    return modifier.first.repeats and in_row and is_wordy_select(modifier)


def _placed_as_operator(subject: Reading, modifier: Reading) -> bool:
    """A short select in its subject's row, which its place or its name gives away."""
    is_short = len(modifier.labels) <= _MOST_OPERATORS
    if not (is_short and subject.box.same_row(modifier.box) and is_wordy_select(modifier)):
        return False
    leads, adjoins = (
        modifier.first.rank < subject.first.rank,
        not controls_between(subject, modifier),
    )
    if leads and adjoins and all(map(forms.POLARITY.fullmatch, modifier.labels)):
        return True
    if subject.kind == "enum" and leads and adjoins and not subject.caption_text:
        return forms.OPERATOR_NAME.search(modifier.first.name_text) and not is_operator(subject)
    if subject.kind == "enum" or (modifier.firmly_named and (subject.firmly_named or not leads)):
        return False
    own, other = subject.first.name_text, modifier.first.name_text
    is_named_after = other.startswith(own + " ") and not is_general(subject)
    says_so = is_named_after or forms.OPERATOR_NAME.search(other)
    # [at least v] [  3]
    is_number = subject.first.type in ("number", "date") or subject.first.ems < _NUMBER_EMS
    bounds = (
        leads and is_number and not subject.first.lists and not subject.first.sight["left"].texts
    )
    bounds = bounds and not (subject.first.placeholder or forms.PLACE.search(*subject.clues))
    return _repeats_beside(subject, modifier) or ((says_so or bounds) and adjoins)


def _is_pair_beside(subject: Reading, modifier: Reading) -> bool:
    """Two words with no caption, right after a select: which way it sorts, or counts from."""
    is_pair = len(modifier.options) == 2 and not has_digits("".join(modifier.labels))
    follows = modifier.first.rank == subject.last.rank + 1 and subject.first.lists
    reach = 40 if subject.box.same_row(modifier.box) else 10 * modifier.first.toggles
    is_close = subject.box.distance(modifier.box) < reach
    return is_pair and follows and is_close and not modifier.caption_text


def _operates(subject: Reading, modifier: Reading) -> bool:
    if subject.kind == "flag" or not can_modify(modifier):
        return False
    adjoins = controls_between(subject, modifier) == 0
    if is_sort(subject) or forms.GROUPING.search(subject.caption):
        is_placed = bool(subject.caption_text) and _is_pair_beside(subject, modifier)
        return subject.kind == "enum" and (is_placed or is_direction(modifier))
    if is_period(subject) and _is_pair_beside(subject, modifier):
        return True
    if all(map(forms.LOGIC.fullmatch, modifier.labels)) and are_two_questions(subject, modifier):
        return False
    if _placed_as_operator(subject, modifier):
        return True
    if subject.kind == "enum":
        many = subject.first.type in ("select-multiple", "checkbox")
        fits = many or share(compares, modifier.labels) >= 0.5
        is_choice = modifier.kind == "enum" or (many and forms.ANY.search(*modifier.labels))
        usable = adjoins and is_choice and not is_operator(subject)
        return usable and fits and is_operator(modifier)
    if adjoins and (is_unit(modifier) or is_tolerance(modifier)):
        return True
    ordered = adjoins and any(compares(it) or forms.LOGIC.fullmatch(it) for it in modifier.labels)
    return (ordered or subject.kind == "text") and is_operator(modifier)


def _hangs_under(subject: Reading, modifier: Reading) -> bool:
    """The paper's TextOp: uncaptioned radios right after a box that names an attribute."""
    if subject.kind != "text" or not subject.caption_text or modifier.first.type != "radio":
        return False
    specific = not is_general(subject) and not forms.SEARCH.search(subject.caption)
    few = 1 < len(modifier.widgets) < _MOST_OPERATORS
    close = few and subject.box.distance(modifier.box) < 25
    free = can_modify(modifier) and not modifier.caption and not is_direction(modifier)
    return specific and close and free and not forms.ANY.fullmatch(modifier.labels[0])


def _switches_on(radios: Reading, value: Reading) -> bool:
    """( ) Any time  ( ) Between [      ] and [      ]"""
    if radios.first.type != "radio" or not can_modify(radios) or value.firmly_named:
        return False
    leads_in = forms.LOW.search(radios.labels[-1]) or forms.QUANTITY.search(radios.labels[-1])
    return value.kind in ("range", "date") and leads_in and radios.box.distance(value.box) < 30


def _switched(radios: Reading, value: Reading) -> Reading:
    named = value.named_as(radios) if radios.caption else value.but(caption=radios.labels[-1])
    return named.but(operators=(radios,), cost=0)


def _is_builder_row(column: Reading, operator: Reading, value: Reading) -> bool:
    in_row = column.box.same_row(value.box) or not (operator.caption_text or value.caption_text)
    picks_column = column.first.lists and not is_operator(column) and not is_sort(column)
    # AND and OR join rows; they do not compare a column with a value.
    relates = operator.first.lists and share(forms.LOGIC.fullmatch, operator.labels) < 1
    typed = value.kind in ("text", "date")
    return in_row and picks_column and relates and typed and is_operator(operator)


def _builder_row(column: Reading, operator: Reading, value: Reading) -> Reading:
    named = value.named_as(column) if column.caption_text and not value.caption_text else value
    return named.but(scopes=(column,), operators=(operator,), cost=-9)


def _modified(head: str, base: str, slot: str, test: Test, link: Relation, name: str) -> Production:
    def build(subject: Reading, modifier: Reading) -> Reading:
        cost = attachment_cost(subject, modifier)
        text = modifier.caption_text
        heads_column = text and text.heading == "th" and not text.box.same_row(modifier.box)
        leads = modifier.first.rank < subject.first.rank and text and not heads_column
        if leads and not subject.caption_text and controls_between(subject, modifier) == 0:
            subject = subject.named_as(modifier)
        elif slot == "scopes" and not subject.caption_text and not subject.firmly_named:
            # "Search field 2", for screen readers, does not say what the box searches.
            subject = subject.but(caption="")
        return subject.but(cost=cost, **{slot: (*getattr(subject, slot), modifier)})

    def where(subject: Reading, modifier: Reading) -> bool:
        return test(subject, modifier) and attachment_cost(subject, modifier) < DEAREST

    return Production(head, f"{base} {base}", link(0, 1), where=where, build=build, name=name)


def _surroundings(subject: Instance) -> Iterator[Hashable]:
    it: Reading = subject.value
    if it.kind != "flag":
        yield from range(it.first.turn - _MOST_CONTROLS_APART, it.first.turn)
        yield from range(it.last.turn + 1, it.last.turn + _MOST_CONTROLS_APART + 1)


def _modifier_turns(modifier: Instance) -> list[Hashable]:
    it: Reading = modifier.value
    if not can_modify(it):
        return []
    in_company = any(it.first.sight[way].widget for way in ("left", "right"))
    placed = in_company and len(it.labels) <= (_MOST_OPERATORS if it.first.lists else 2)
    senses = (is_unit, is_tolerance, is_operator, is_scope, is_direction)
    likely = placed or it.first.repeats or any(sense(it) for sense in senses)
    return [it.first.turn, it.last.turn] if likely else []


near = Relation(_surroundings, _modifier_turns)
_NEAREST = "a modifier goes to its nearest subject"


def _operator_stage(head: str, base: str, *more: Production) -> list[Rule]:
    operator = _modified(head, base, "operators", _operates, near, "operator")
    return stage(head, base, _NEAREST, operator, *more)


RULES: list[Rule] = [
    *stage(
        "Scoped",
        "Hinted",
        _NEAREST,
        Production(
            "Scoped",
            "Hinted Hinted Hinted",
            then(0, 1),
            then(1, 2),
            where=_is_builder_row,
            build=_builder_row,
            name="query-builder row",
        ),
        _modified("Scoped", "Hinted", "scopes", _scopes, near, "scope"),
    ),
    *_operator_stage(
        "Operated",
        "Scoped",
        _modified("Operated", "Scoped", "operators", _hangs_under, then, "radios under a box"),
        Production(
            "Operated",
            "Scoped Scoped",
            then(0, 1),
            where=_switches_on,
            build=_switched,
            name="radios that switch a range on",
        ),
    ),
    # A subject may have up to three operators: "all words", "titles only", "match case".
    *_operator_stage("Refined", "Operated"),
    *_operator_stage("Condition", "Refined"),
]
