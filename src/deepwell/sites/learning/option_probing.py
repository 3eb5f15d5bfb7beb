"""Learns what a request carries for each option of one condition."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Condition, Form
from deepwell.sites.routes.api.edits import (
    FIRST,
    SECOND,
    difference,
    filled_edits,
    templated_edits,
    variables_in,
)
from deepwell.sites.routes.api.model import Edit, Edits
from deepwell.sites.routes.api.parameters import asked_of
from deepwell.sites.routes.api.pointers import as_text, leaves, nodes
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.choices import means_any
from deepwell.sites.terms.partition import option_terms
from deepwell.sites.terms.syntax import Term
from deepwell.values.labels import without_count

_MOST_TRIED_SINGLY = 24


Probe = Callable[[Term], list[Edit]]
"""Returns how a term changes the request of a page that was just loaded."""


class OptionProbing:
    """`replies` are the JSON that the page has loaded, which may list the options' ids."""

    def __init__(
        self, condition: Condition, form: Form, probe: Probe, replies: Sequence[Any]
    ) -> None:
        self.check: Term | None = None
        """An option to check the condition by, along with others."""
        self._condition, self._form, self._probe, self._replies = condition, form, probe, replies
        offered = [option for option in condition.domain.options if not means_any(option)]
        terms = option_terms(condition) if offered else []
        self._options: dict[str, tuple[Choice, Term]] = {
            without_count(option.label or option.value): (option, term)
            for option, term in zip(offered, terms, strict=True)
        }
        self._is_distinct = len(self._options) == len(offered)
        self._seen: dict[str, list[Edit]] = {}

    def run(self) -> tuple[dict[str, Edits], dict[str, Any]]:
        """Return the edits for each shape of value, and each option's id by its label."""
        labels = [label for label, (option, _) in self._options.items() if not option.selected]
        if not labels or not self._is_distinct:
            return {}, {}
        # An option with a space or a sign shows best what is made of a label.
        oddest = max(labels[::-1], key=lambda label: len(re.findall(r"\W", label)))
        samples = list(dict.fromkeys([labels[len(labels) // 2], labels[0], oddest, labels[-1]]))
        if not self._try(samples[0]):
            return {}, {}
        has_two = samples[1:] and self._try(samples[1])
        template, ids = self._template(*samples[:2]) if has_two else ((), {})
        for label in samples[2:]:
            self._add(label, template, ids)
        if template and (rule := next(self._rules(ids), None)) and len(ids) == len(samples):
            ids = rule
        elif len(labels) <= _MOST_TRIED_SINGLY:
            for label in labels:
                if label not in self._seen:
                    self._add(label, template, ids)
        literal = {label: tuple(edits) for label, edits in self._seen.items() if label not in ids}
        # Options that send the same request are told apart in the page.
        if len(set(map(repr, self._seen.values()))) < len(self._seen):
            return {}, {}
        shapes = {f"option {label}": edits for label, edits in literal.items()}
        self.check = self._options[samples[-1] if samples[-1] in self._seen else samples[0]][1]
        if template:
            shapes["one"] = template
        if template and (several := self._several(samples[:2], ids)):
            shapes["several"] = several
        return shapes, {} if ids == {label: label for label in self._options} else ids

    def _try(self, label: str) -> list[Edit]:
        if edits := self._probe(self._options[label][1]):
            self._seen[label] = edits
        return edits

    def _template(self, one: str, other: str) -> tuple[Edits, dict[str, Any]]:
        """Return the edits that give both options' requests from an id, and their ids."""
        ours, theirs = self._seen[one], self._seen[other]
        for own in self._candidates(one, ours, theirs):
            template = templated_edits(ours, {FIRST: own})
            found = _id_in(template, theirs) if FIRST in variables_in(template) else None
            if found is not None:
                return template, {one: own, other: found}
        return (), {}

    def _candidates(self, label: str, ours: list[Edit], theirs: list[Edit]) -> Iterator[Any]:
        """Yield what may be an option's id, the likeliest first."""
        mine, others = _values(ours), _values(theirs)
        differing = [(mine[at], others[at]) for at in mine if others.get(at, mine[at]) != mine[at]]
        names = label, self._options[label][0].value
        for own, other in differing:
            if as_text(own) in names or not isinstance(own, str):
                yield own
            else:
                yield from (name for name in names if name and name in own)
                yield from [own] * (not re.search(r"[\s:=]", own))
                yield difference(as_text(other), own)[1]

    def _add(self, label: str, template: Edits, ids: dict[str, Any]) -> None:
        """Try one more option, and note its id if the template gives its request."""
        found = _id_in(template, self._try(label))
        if found is not None and found not in ids.values():
            ids[label] = found

    def _rules(self, ids: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Yield the ids of all options, by each rule that gives the ones that were seen."""
        labels, is_number = list(self._options), type(next(iter(ids.values()))) is int
        tables: list[dict[str, Any]] = [
            {label: option.value for label, (option, _) in self._options.items()},
            {label: label for label in labels},
            {label: label.lower() for label in labels},
            *self._listed_ids(),
            *({label: at for at, label in enumerate(labels, start)} for start in (0, 1)),
        ]
        for table in tables:
            if all(as_text(table.get(label)) == as_text(one) for label, one in ids.items()):
                with suppress(ValueError, TypeError):
                    yield {label: int(v) if is_number else as_text(v) for label, v in table.items()}

    def _listed_ids(self) -> Iterator[dict[str, Any]]:
        """Yield each pairing of the labels with another value, in the lists that were loaded."""
        for _, items in (pair for reply in self._replies for pair in nodes(reply)):
            if isinstance(items, list) and items and all(isinstance(one, dict) for one in items):
                for name in (k for k, v in items[0].items() if as_text(v) in self._options):
                    named = [one for one in items if as_text(one.get(name)) in self._options]
                    yield from ({as_text(o[name]): o.get(key) for o in named} for key in items[0])

    def _several(self, labels: Sequence[str], ids: dict[str, Any]) -> Edits:
        ordered = [label for label in self._options if label in labels]
        term = Term(self._condition.key, ",".join(self._options[one][1].value for one in ordered))
        try:
            asked = asked_of(self._form, bind(self._form, [term])[0])
        except UsageError:
            return ()
        variables = dict(zip((FIRST, SECOND), map(ids.get, asked.labels), strict=False))
        template = templated_edits(self._probe(term), variables) if SECOND in variables else ()
        return template if variables_in(template) >= {FIRST, SECOND} else ()


def _values(edits: Sequence[Edit]) -> dict[str, Any]:
    return leaves([edit.value for edit in edits])


def _id_in(template: Edits, edits: Sequence[Edit]) -> Any:
    """Return the id with which a template gives these edits, or None."""
    values, mark = _values(edits), f"${{{FIRST}}}"
    for at, text in _values(template).items():
        if isinstance(text, str) and mark in text and at in values:
            before, _, after = text.partition(mark)
            pattern = re.escape(before) + "(.+?)" + re.escape(after).replace(re.escape(mark), r"\1")
            match = re.fullmatch(pattern, as_text(values[at]))
            found = values[at] if text == mark else match and match[1]
            kept = {name: f"${{{name}}}" for name in re.findall(r"\$\{(.*?)\}", repr(template))}
            return found if filled_edits(template, kept | {FIRST: found}) == list(edits) else None
    return None
