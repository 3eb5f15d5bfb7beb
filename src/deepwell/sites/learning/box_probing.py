"""Learns what a request carries for the text, the numbers or the dates of one condition."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from deepwell import clock
from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.language.matching import name_words
from deepwell.sites.learning.option_probing import Probe
from deepwell.sites.routes.api.edits import PLACEHOLDER, filled_edits, templated_edits, variables_in
from deepwell.sites.routes.api.model import Edits, NotShownError
from deepwell.sites.routes.api.parameters import Asked, asked_of
from deepwell.sites.routes.api.pointers import leaves, name_of
from deepwell.sites.terms.binding import bind, scope_key, takes_range
from deepwell.sites.terms.dates import holds_dates
from deepwell.sites.terms.menus import steps_of
from deepwell.sites.terms.syntax import Term
from deepwell.values.numbers import write_number

# Each kind of text is learned from one value, and then checked with another.
_TEXT = ("Qz'x \"é\\ 1&%_*(+/-", "K\\w \"o'ü 7+")
_WORDS = ("Qzx Wvk", "Jmp Ü Ho")
_WORD = ("QzxWvk", "jmpho")
_DIGITS, _MORE_DIGITS, _ZEROS_FIRST = "72005", "9876543210", "0042"
_NUMBERS = (117, 183, 121, 179)
# Days and months of one digit show how they are padded.
_DAYS = ("03-04", "09-07", "02-13", "11-25")


class BoxProbing:
    """`items` are some of the site's objects, whose numbers a box is likely to take."""

    def __init__(self, condition: Condition, form: Form, probe: Probe, items: Any) -> None:
        self.check: Term | None = None
        """A value to check the condition by, along with others."""
        self._condition, self._form, self._probe, self._items = condition, form, probe, items
        self._shapes: dict[str, Edits] = {}
        self._sample: Term | None = None
        """The first value that gave a template."""

    def run(self) -> dict[str, Edits]:
        """Return the edits for each shape of value. A shape with none must not be replayed."""
        form, condition = self._form, self._condition
        is_date = holds_dates(form, condition)
        values = (
            [f"{clock.today().year - 1}-{day}" for day in _DAYS] if is_date else self._numbers()
        )
        if takes_range(form, condition):
            for span in ("{}..{}", "{}..", "..{1}"):
                self._learn(span.format(*values[:2]), span.format(*values[2:]))
        elif is_date or form.control(condition.control_ids[0]).type in ("number", "range"):
            self._learn(values[0], values[2])
        else:
            self._learn_texts()
        self._learn_variants()
        return self._shapes if self._sample else {}

    def _learn_texts(self) -> None:
        """Learn each kind of text by itself, since a page may send digits or a phrase elsewhere."""
        if not self._learn(*_TEXT):
            self._learn(*_WORDS)
        self._learn(*_WORD)
        if not (template := self._learn(_DIGITS, _MORE_DIGITS)):
            return
        if not self._gives(template, _MORE_DIGITS):
            self._shapes[self._shape(self._term(_DIGITS))] = ()
        elif self._gives(template, _ZEROS_FIRST):
            self._shapes[self._shape(self._term(_ZEROS_FIRST))] = template

    def _learn(self, value: str, other: str) -> Edits:
        """Learn and return the template for a value's shape. `other` is one to check it by."""
        term = self._term(value)
        try:
            shape = self._shape(term)
        except (UsageError, NotShownError):
            return ()
        edits = self._probe(term)
        asked = self._asked(term)
        known = (one for one in self._shapes.values() if one and _filled(one, asked) == edits)
        template = self._shapes[shape] = next(known, ()) or _template(edits, asked)
        if template and not self._sample:
            self._sample, self.check = term, self._term(other)
        return template

    def _learn_variants(self) -> None:
        """Learn the other operators and scopes, for the values that are all sent in one way."""
        if not (sample := self._sample):
            return
        own = self._shapes[self._shape(sample)]
        plain = self._suffix(sample)
        shapes = {name.removesuffix(plain): one == own for name, one in self._shapes.items()}
        for term in self._variants(sample):
            with suppress(UsageError, NotShownError):
                if self._shape(term) not in self._shapes:
                    template = _template(self._probe(term), self._asked(term))
                    for name, is_alike in shapes.items():
                        self._shapes[name + self._suffix(term)] = template if is_alike else ()

    def _variants(self, sample: Term) -> Iterator[Term]:
        if not takes_range(self._form, self._condition):
            for operator in self._condition.operators:
                yield replace(sample, operator=operator.label or operator.value)
        for scope in self._condition.scopes:
            yield replace(sample, key=scope_key(scope))

    def _gives(self, template: Edits, value: str) -> bool:
        term = self._term(value)
        return _filled(template, self._asked(term)) == self._probe(term)

    def _term(self, value: str) -> Term:
        return Term(self._condition.key, value)

    def _asked(self, term: Term) -> Asked:
        return asked_of(self._form, bind(self._form, [term])[0])

    def _shape(self, term: Term) -> str:
        return self._asked(term).shapes[0]

    def _suffix(self, term: Term) -> str:
        return self._asked(term).suffix

    def _numbers(self) -> Sequence[str]:
        """Return a low and a high number that the condition will take, and then two more."""
        menus = [sorted(set(steps_of(part).values())) for part in self._condition.domain.parts]
        if len(menus) == 2 and all(len(steps) > 1 for steps in menus):
            # The first and the last option may be the ones that the menus start with.
            lows, highs = (steps[1:-1] if steps[3:] else steps for steps in menus)
            return list(map(write_number, (lows[0], highs[-1], lows[1], highs[-1])))
        words = set(name_words(self._condition.key))
        found = {
            int(value)
            for at, value in leaves(self._items if isinstance(self._items, list) else []).items()
            if type(value) in (int, float)
            and value > 1
            and not words.isdisjoint(name_words(name_of(at)))
        }
        inner = sorted(found)[1:-1]
        numbers = (inner[0], inner[-1], inner[1], inner[-2]) if len(inner) > 3 else _NUMBERS
        return list(map(str, numbers))


def _template(edits: Sequence[Any], asked: Asked) -> Edits:
    """Return the edits with placeholders, or none if they do not have all that was asked."""
    template = templated_edits(edits, asked.variables)
    wanted = {name.partition("|")[0] for name in asked.variables}
    return template if variables_in(template) >= wanted else ()


def _filled(template: Edits, asked: Asked) -> list[Any] | None:
    """Return the edits that a template gives for a value, or None if it needs another kind."""
    others = (
        name for name in PLACEHOLDER.findall(repr(template)) if name.startswith(("token", "now"))
    )
    try:
        return filled_edits(
            template, {name: f"${{{name}}}" for name in others} | dict(asked.variables)
        )
    except NotShownError:
        return None
