"""Learns where each condition goes, by trying values in a page whose searches are not sent."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import date
from functools import partial
from typing import Any

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.language.matching import name_words
from deepwell.sites.learning.option_probing import OptionProbing, Probe
from deepwell.sites.routes.api.edits import (
    applied,
    diff,
    templated_edits,
    tokens_of,
    variables_in,
)
from deepwell.sites.routes.api.model import Api, Edit, Edits, NotShownError, Parameter
from deepwell.sites.routes.api.parameters import asked_of, query_edits
from deepwell.sites.routes.api.pointers import as_text, leaves, name_of, value_at, with_value
from deepwell.sites.routes.api.request_tree import Tree
from deepwell.sites.routes.api.stand_in_tab import StandInTab
from deepwell.sites.routes.api.tokens import clock
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import bind, takes_range
from deepwell.sites.terms.dates import holds_dates
from deepwell.sites.terms.ends import ends_in
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_MOST_PROBES = 80
_TABS = 3
_JOINERS = (None, " and ", " AND ", ", ", ",", " ", ";", " && ", "|", "")
# Each shape of text is tried with one value, and then checked with another.
_TEXTS = (("Qz'x \"é\\ 1&", "K\\w \"o'ü 7+"), ("Qzx Wvk", "Jmp Ü Ho"), ("qzxwvk", "jmpho"))
_NUMBERS = (117, 183, 121, 179)
_DAYS = ("03-14", "09-27", "02-03", "11-05")


class Probing:
    """Tries the conditions of one form. `abstracted` puts placeholders in a request."""

    def __init__(
        self,
        api: Api,
        form: Form,
        tab: StandInTab,
        abstracted: Callable[[Tree], Tree],
        replies: Sequence[Any],
    ) -> None:
        self._api, self._form, self._tab, self._abstracted = api, form, tab, abstracted
        self._replies = replies
        self._anchor: list[Term] = []
        self._base: Tree = {}
        self._probes = 0
        self._checks: dict[str, Term] = {}
        """For each condition that was learned, a value that it was not learned from."""

    def run(self, terms: Sequence[Term]) -> Api:
        """Return the API with the conditions that replay was shown to send as the browser does.

        `terms` are those of the query that it was found with.
        """
        tried = self._api.model_copy(update={"conditions": {}})
        # Some pages search only when they have a word.
        words = [term for term in terms if self._is_text(term)][:1]
        for self._anchor in ([], words)[: 1 + len(words)]:
            if base := self._tab.request_for(self._anchor):
                break
        else:
            return tried
        self._base = self._comparable(base, self._api.request)
        tried_conditions = [each for each in self._form.conditions if each.role != "page_size"]
        # Most of a probe is spent waiting for the page, so several run at once.
        with ThreadPoolExecutor(_TABS) as pool:
            parameters = list(pool.map(self._in_own_tab, tried_conditions))
        found = {each.key: one for each, one in zip(tried_conditions, parameters, strict=True)}
        conditions = {key: one for key, one in found.items() if one.shapes}
        changes = {"request": self._base, "query": tuple(map(str, self._anchor))}
        api = self._verified(tried.model_copy(update={**changes, "conditions": conditions}))
        log.info("Replay can send: %s.", ", ".join(api.conditions or ()) or "no condition")
        with suppress(NotShownError):
            if _is_same(self._composed(api, terms), self._api.request):
                return api
        log.info("The first query's own request cannot be made from those, so they are not kept.")
        return tried

    def _is_text(self, term: Term) -> bool:
        return "value" in asked_of(self._form, bind(self._form, [term])[0]).variables

    def _comparable(self, request: Tree, model: Tree) -> Tree:
        """Return a request with the headers and the page counters of another."""
        tree, paging = self._abstracted(request) | {"headers": model["headers"]}, self._api.paging
        for edit in paging.edits if paging else ():
            if edit.op == "set" and not edit.at.startswith("/path") and edit.at in leaves(model):
                tree = with_value(tree, edit.at, value_at(model, edit.at))
        return tree

    def _request(
        self, tab: StandInTab, terms: Sequence[Term], *, reload: bool = True
    ) -> Tree | None:
        request = tab.request_for(self._with_anchor(terms), reload=reload)
        return request and self._comparable(request, self._base)

    def _with_anchor(self, terms: Sequence[Term]) -> list[Term]:
        keys = {binding.key for binding in bind(self._form, terms)}
        return [*(t for t in self._anchor if bind(self._form, [t])[0].key not in keys), *terms]

    def _edits(self, tab: StandInTab, term: Term, *, reload: bool = True) -> list[Edit]:
        """Return how a term changes the request. Nothing stands for a failure too."""
        self._probes += 1
        request = self._probes <= _MOST_PROBES and self._request(tab, [term], reload=reload)
        return list(diff(self._base, request)) if request else []

    def _in_own_tab(self, condition: Condition) -> Parameter:
        with closing(self._tab.another()) as tab:
            return self._parameter(condition, partial(self._edits, tab))

    def _parameter(self, condition: Condition, probe: Probe) -> Parameter:
        key, shapes, ids = condition.key, dict[str, Edits](), dict[str, Any]()
        if condition.domain.kind == "enum":
            options = OptionProbing(condition, self._form, probe, self._replies)
            shapes, ids = options.run()
            self._checks |= {key: options.check} if options.check else {}
        elif condition.domain.kind == "flag":
            word = "no" if condition.domain.options[0].selected else "yes"
            shapes[word], self._checks[key] = tuple(probe(Term(key, word))), Term(key, word)
        else:
            shapes = self._typed_shapes(condition, probe)
        if default_of(self._form, condition) and condition.domain.kind != "flag":
            with suppress(UsageError):
                asked_of(self._form, bind(self._form, [Term(key, "")])[0])
                shapes["cleared"] = tuple(probe(Term(key, "")))
        return Parameter(shapes={name: one for name, one in shapes.items() if one}, ids=ids)

    def _typed_shapes(self, condition: Condition, probe: Probe) -> dict[str, Edits]:
        shapes: dict[str, Edits] = {}
        is_range = takes_range(self._form, condition)
        for value, other in self._samples(condition):
            try:
                asked = asked_of(self._form, bind(self._form, [Term(condition.key, value)])[0])
            except UsageError:
                continue
            # Both ends write over whichever the page still holds.
            overwrites = is_range and len(ends_in(value).texts) == 2
            edits = probe(Term(condition.key, value), reload=not (shapes and overwrites))
            template = templated_edits(edits, asked.variables)
            if variables_in(template) >= {name.partition("|")[0] for name in asked.variables}:
                is_text = "value" in asked.variables and not value.isdecimal()
                shapes[asked.shapes[-1 if is_text else 0]] = template
                self._checks[condition.key] = Term(condition.key, other)
                if not is_range:
                    break
        return shapes

    def _samples(self, condition: Condition) -> Iterator[tuple[str, str]]:
        """Yield values to learn a condition from, each with another to check it by."""
        if holds_dates(self._form, condition):
            values = [f"{date.today().year - 1}-{day}" for day in _DAYS]
        else:
            values = list(map(str, self._numbers(condition)))
        if takes_range(self._form, condition):
            for span in ("{}..", "..{1}", "{}..{}"):
                yield span.format(*values[:2]), span.format(*values[2:])
            return
        kind = self._form.control(condition.control_ids[0]).type
        if kind not in ("number", "range") and not holds_dates(self._form, condition):
            yield from _TEXTS
        yield values[0], values[2]

    def _numbers(self, condition: Condition) -> Sequence[int]:
        """Return numbers that a box will take: from the records' own, if they have such a field."""
        words, items = set(name_words(condition.key)), self._tab.reply.items
        found = {
            int(value)
            for at, value in leaves(items if isinstance(items, list) else []).items()
            if type(value) in (int, float)
            and value > 1
            and not words.isdisjoint(name_words(name_of(at)))
        }
        inner = sorted(found)[1:-1]
        return (inner[0], inner[-1], inner[1], inner[-2]) if len(inner) > 3 else _NUMBERS

    def _composed(self, api: Api, terms: Sequence[Term]) -> Tree:
        kept = {name: f"${{{name}}}" for name in (*api.tokens, *clock())}
        return dict(applied(api.request, query_edits(api, self._form, terms, kept), api.joiner))

    def _agreeing(self, api: Api, keys: Sequence[str]) -> Api | None:
        """Return the API, with a joiner, if it sends these conditions as the page does."""
        terms = [self._checks[key] for key in keys]
        request = self._request(self._tab, terms)
        for joiner in _JOINERS if request else ():
            trial = api.model_copy(update={"combined": tuple(keys), "joiner": joiner})
            with suppress(NotShownError):
                if _is_same(self._composed(trial, self._with_anchor(terms)), request):
                    return trial
        return None

    def _verified(self, api: Api) -> Api:
        """Return the API without what a second set of values does not bear out."""
        conditions = api.conditions or {}
        keys = [key for key in conditions if key in self._checks]
        if not keys or (together := self._agreeing(api, keys)):
            return together if keys and together else api
        keys = [key for key in keys if keys[1:] and self._agreeing(api, [key])]
        kept = {key: conditions[key] for key in keys}
        best = api = api.model_copy(update={"conditions": kept})
        chosen = keys[:1]
        for key in keys[1:]:
            if wider := self._agreeing(api, [*chosen, key]):
                best, chosen = wider, [*chosen, key]
        return best


def _is_same(one: Any, other: Any) -> bool:
    """Return whether two requests differ at most in the order of their clauses."""
    return _canonical(one) == _canonical(other)


def _canonical(value: Any) -> str:
    if isinstance(value, dict):
        return json.dumps({key: _canonical(each) for key, each in value.items()}, sort_keys=True)
    if isinstance(value, list):
        return (
            _canonical(value[0]) if len(value) == 1 else json.dumps(sorted(map(_canonical, value)))
        )
    return json.dumps(sorted(tokens_of(as_text(value))))
