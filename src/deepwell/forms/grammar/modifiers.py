"""Controls that say how or where another control's value is matched.

[Title v] [        ]              Author [        ]           Sort by [Date v] [Descending v]
[column v] [> v] [        ]       ( ) exact  ( ) starts with
"""

import re
from collections.abc import Callable, Hashable, Iterator

from deepwell.forms.grammar import words
from deepwell.forms.grammar.reading import Reading, share, stage, then
from deepwell.forms.matching import words_of
from deepwell.parsing import Instance, Production, Relation
from deepwell.parsing.grammar import Rule

_SYMBOL = re.compile(r"[<>=≤≥≠!]{1,2}|(\+/?-|±).*")
_MOST_CONTROLS_APART = 8
_DEAREST = 4.0

Test = Callable[[Reading, Reading], bool]


def is_sort(it: Reading) -> bool:
    name = it.first.name_text
    named = words.SORT.occur_in(it.caption, name) or name == "order"
    directed = len(it.labels) > 3 and share(words.DIRECTION.occur_in, it.labels) >= 0.3
    return it.kind == "enum" and (named or directed or share(words.SORT.occur_in, it.labels) > 0.5)


def is_general(it: Reading) -> bool:
    """Whether a box is for any words at all, rather than for one attribute."""
    return it.kind == "text" and any(map(_is_general_text, (it.caption, it.first.name_text)))


def _is_general_text(text: str) -> bool:
    telling = [word for word in words_of(text) if not words.FILLER.has(word) and not word.isdigit()]
    generic = [word for word in telling if words.SEARCH.has(word) or words.KEYWORD.has(word)]
    is_phrase = " " in text and len(text) > 6 and words.KEYWORD.occur_in(text.replace("(s)", ""))
    return is_phrase or 0 < len(generic) == len(telling)


def _can_modify(it: Reading) -> bool:
    plain = it.kind in ("enum", "flag") and not it.operators and not it.scopes
    return plain and not it.in_matrix and bool(it.labels)


def _says_how(label: str) -> bool:
    return words.MATCHING.occur_in(label) or words.LOGIC.make_up(label) or _compares(label)


def _compares(label: str) -> bool:
    if _SYMBOL.fullmatch(label):
        return True
    return words.COMPARING.occur_in(label) and not any(map(str.isdigit, label))


def _is_operator(it: Reading) -> bool:
    if not _can_modify(it) or is_sort(it):
        return False
    if it.kind == "flag":
        label = it.labels[0]
        return words.MATCHING.occur_in(label) or words.SCOPE_FLAG.occur_in(label)
    telling = sum(map(_says_how, it.labels[:40]))
    named = words.OPERATOR_NAME.occur_in(it.first.name_text) and len(it.labels) < 9
    named = named and (telling > 0 or words.MATCHING.make_up(it.caption))
    return named or (telling > 1 and share(_says_how, it.labels) >= 0.5)


def _is_scope(it: Reading) -> bool:
    if not _can_modify(it) or it.kind == "flag" or is_sort(it) or len(it.labels) < 2:
        return False
    fields = share(words.FIELDS.occur_in, it.labels)
    if words.SCOPE_CAPTION.occur_in(it.caption, it.first.name_text):
        return fields >= 0.2
    return fields >= 0.4 and (fields * len(it.labels) > 1.5 or not it.caption_text)


def _is_direction(it: Reading) -> bool:
    return (
        _can_modify(it) and len(it.labels) < 4 and share(words.DIRECTION.occur_in, it.labels) > 0.6
    )


def _apart(subject: Reading, modifier: Reading) -> int:
    """How many other controls stand between the two in reading order."""
    ranks = [widget.rank for widget in subject.all_widgets]
    return max(modifier.first.rank - max(ranks), min(ranks) - modifier.last.rank, 1) - 1


def _cost(subject: Reading, modifier: Reading) -> float:
    follows = modifier.first.rank > subject.first.rank
    in_row = subject.box.same_row(modifier.first.box)
    apart = _apart(subject, modifier)
    shared = set(words_of(subject.caption)) & set(words_of(modifier.caption))
    stem = subject.first.name_text.partition(" ")[0] + " "
    # What stands apart, under a caption of its own, governs the form's general box.
    governs = is_general(subject) and modifier.caption_text is not None
    return (
        (1 if follows else 1.5 if subject.caption_text else 0.8)
        + 0.8 * (not in_row)
        + apart * (0.2 if governs else 0.5)
        + max(subject.box.y_gap(modifier.box), 0) / (1000 if governs else 200)
        - 0.9 * governs
        - 1.5 * bool(shared)
        - 1.5 * (len(subject.first.name_text) > 2 and modifier.first.name_text.startswith(stem))
    )


def _scopes(subject: Reading, modifier: Reading) -> bool:
    return subject.kind == "text" and _is_scope(modifier) and not _is_operator(modifier)


def _operates(subject: Reading, modifier: Reading) -> bool:
    if subject.kind == "flag" or not _can_modify(modifier):
        return False
    adjoins = _apart(subject, modifier) == 0
    if is_sort(subject) or words.GROUPING.occur_in(subject.caption):
        return subject.kind == "enum" and _is_direction(modifier)
    if subject.kind == "enum":
        many = subject.first.type in ("select-multiple", "checkbox")
        fits = many or share(_compares, modifier.labels) >= 0.5
        usable = adjoins and modifier.kind == "enum" and not _is_operator(subject)
        return usable and fits and _is_operator(modifier)
    if adjoins and modifier.kind == "enum" and share(words.UNITS.make_up, modifier.labels) > 0.6:
        return True
    return (adjoins or subject.kind == "text") and _is_operator(modifier)


def _hangs_under(subject: Reading, modifier: Reading) -> bool:
    """The paper's TextOp: uncaptioned radios right after a box that names an attribute."""
    if subject.kind != "text" or not subject.caption_text or modifier.first.type != "radio":
        return False
    specific = not is_general(subject) and not words.SEARCH.occur_in(subject.caption)
    close = subject.box.distance(modifier.box) < 25 and len(modifier.widgets) > 1
    return specific and close and not modifier.caption and _can_modify(modifier)


def _is_builder_row(column: Reading, operator: Reading, value: Reading) -> bool:
    in_row = column.box.same_row(value.box) or not (operator.caption_text or value.caption_text)
    picks_column = column.first.lists and not _is_operator(column) and not is_sort(column)
    # AND and OR join rows; they do not compare a column with a value.
    compares = operator.first.lists and share(words.LOGIC.make_up, operator.labels) < 1
    typed = value.kind in ("text", "date")
    return in_row and picks_column and compares and typed and _is_operator(operator)


def _builder_row(column: Reading, operator: Reading, value: Reading) -> Reading:
    named = value.named_as(column) if column.caption_text and not value.caption_text else value
    return named.but(scopes=(column,), operators=(operator,), cost=-9)


def _modified(head: str, base: str, slot: str, test: Test, link: Relation, name: str) -> Production:
    def build(subject: Reading, modifier: Reading) -> Reading:
        cost = _cost(subject, modifier)
        leads = modifier.first.rank < subject.first.rank and modifier.caption_text is not None
        if leads and not subject.caption_text and _apart(subject, modifier) == 0:
            subject = subject.named_as(modifier)
        return subject.but(cost=cost, **{slot: (*getattr(subject, slot), modifier)})

    def where(subject: Reading, modifier: Reading) -> bool:
        return test(subject, modifier) and _cost(subject, modifier) < _DEAREST

    return Production(head, f"{base} {base}", link(0, 1), where=where, build=build, name=name)


def _surroundings(subject: Instance) -> Iterator[Hashable]:
    it: Reading = subject.value
    if it.kind != "flag":
        yield from range(it.first.rank - _MOST_CONTROLS_APART, it.first.rank)
        yield from range(it.last.rank + 1, it.last.rank + _MOST_CONTROLS_APART + 1)


def _modifier_ranks(modifier: Instance) -> list[Hashable]:
    it: Reading = modifier.value
    if not _can_modify(it):
        return []
    has_units = share(words.UNITS.make_up, it.labels) > 0.6
    likely = has_units or _is_operator(it) or _is_scope(it) or _is_direction(it)
    return [it.first.rank, it.last.rank] if likely else []


near = Relation(_surroundings, _modifier_ranks)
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
    ),
    # A subject may have up to three operators: "all words", "titles only", "match case".
    *_operator_stage("Refined", "Operated"),
    *_operator_stage("Condition", "Refined"),
]
