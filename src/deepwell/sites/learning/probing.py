"""Learns where each condition goes, by trying values in a page whose searches are not sent."""

import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from typing import Any

from deepwell.clock import thread_initializer
from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.sites.learning.box_probing import BoxProbing
from deepwell.sites.learning.option_probing import OptionProbing, Probe
from deepwell.sites.routes.api.dating import has_recent_date
from deepwell.sites.routes.api.edits import applied, diff
from deepwell.sites.routes.api.model import Api, Edit, Edits, NotShownError, Parameter
from deepwell.sites.routes.api.parameters import asked_of, query_edits
from deepwell.sites.routes.api.pointers import as_text, leaves, step, value_at, with_value
from deepwell.sites.routes.api.request_tree import Tree
from deepwell.sites.routes.api.stand_in_tab import StandInTab
from deepwell.sites.routes.api.tokens import clock
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_MOST_PROBES = 150
_FEWEST_PROBES_OF_A_CONDITION = 6
_TABS = 3
_JOINERS = (None, " and ", " AND ", ", ", ",", " ", ";", " && ", "|", "")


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
        self._conditions = [each for each in form.conditions if each.role != "page_size"]
        self._anchor: list[Term] = []
        """A term that goes with every probe, if the page searches only when it has a word."""
        self._base: Tree = {}
        """The request that each probe's request is compared with."""
        self._checks: dict[str, Term] = {}
        """For each condition that was learned, a value that it was not learned from."""

    def run(self, terms: Sequence[Term]) -> Api:
        """Return the API with the conditions that replay was shown to send as the browser does.

        `terms` are those of the query that it was found with.
        """
        tried = self._api.model_copy(update={"conditions": {}})
        base = self._tab.request_for([])
        if not base and (word := next(filter(self._is_text, terms), None)):
            self._anchor = [word]
            base = self._tab.request_for(self._anchor)
        if not base:
            return tried
        self._base = self._comparable(base, self._api.request)
        # Most of a probe is spent waiting for the page, so several run at once.
        with ThreadPoolExecutor(_TABS, initializer=thread_initializer()) as pool:
            learned = list(pool.map(self._in_own_tab, self._conditions))
        conditions = {}
        for condition, (parameter, check) in zip(self._conditions, learned, strict=True):
            if check and any(parameter.shapes.values()):
                conditions[condition.key], self._checks[condition.key] = parameter, check
        changes = {"request": self._base, "query": tuple(map(str, self._anchor))}
        api = self._verified(tried.model_copy(update={**changes, "conditions": conditions}))
        log.info("Replay can send: %s.", ", ".join(api.conditions or ()) or "no condition")
        if self._sends(api, terms, self._api.request):
            return api
        log.info("The first query's own request cannot be made from those, so they are not kept.")
        return tried

    def _is_text(self, term: Term) -> bool:
        with suppress(NotShownError):
            return "value" in asked_of(self._form, bind(self._form, [term])[0]).variables
        return False

    def _comparable(self, request: Tree, model: Tree) -> Tree:
        """Return a request with the headers and the page counters of another."""
        tree, paging = self._abstracted(request) | {"headers": model["headers"]}, self._api.paging
        for edit in paging.edits if paging else ():
            if edit.op == "set" and not edit.at.startswith("/path") and edit.at in leaves(model):
                tree = with_value(tree, edit.at, value_at(model, edit.at))
        return tree

    def _request(self, tab: StandInTab, terms: Sequence[Term]) -> Tree | None:
        request = tab.request_for(self._with_anchor(terms))
        return request and self._comparable(request, self._base)

    def _with_anchor(self, terms: Sequence[Term]) -> list[Term]:
        keys = {binding.key for binding in bind(self._form, terms)}
        return [*(t for t in self._anchor if bind(self._form, [t])[0].key not in keys), *terms]

    def _in_own_tab(self, condition: Condition) -> tuple[Parameter, Term | None]:
        """Return how a condition changes the request, and a value to check that by."""
        # Each has its own share, so that what is learned does not depend on which tab is quicker.
        most = max(_MOST_PROBES // len(self._conditions), _FEWEST_PROBES_OF_A_CONDITION)
        probes = count()
        with closing(self._tab.another()) as tab:

            def probe(term: Term) -> list[Edit]:
                request = next(probes) < most and self._request(tab, [term])
                return list(diff(self._base, request)) if request else []

            return self._parameter(condition, probe)

    def _parameter(self, condition: Condition, probe: Probe) -> tuple[Parameter, Term | None]:
        """Probe a condition as its kind demands. Edits with a date near today are left out."""
        key, shapes, ids = condition.key, dict[str, Edits](), dict[str, Any]()
        if default_of(self._form, condition) and condition.domain.kind != "flag":
            with suppress(UsageError):
                asked_of(self._form, bind(self._form, [Term(key, "")])[0])
                shapes["cleared"] = tuple(probe(Term(key, "")))
        check: Term | None
        if condition.domain.kind == "enum":
            options = OptionProbing(condition, self._form, probe, self._replies)
            found, ids = options.run()
            check = options.check
        elif condition.domain.kind == "flag":
            check = Term(key, "no" if condition.domain.options[0].selected else "yes")
            found = {check.value: tuple(probe(check))}
        else:
            box = BoxProbing(condition, self._form, probe, self._tab.reply.items)
            found, check = box.run(), box.check
        # An option such as "Last week" is sent as another date each day.
        if has_recent_date([sent for label, sent in ids.items() if as_text(sent) not in label]):
            return Parameter(shapes={}), None
        for name, edits in (shapes | found).items():
            shapes[name] = () if has_recent_date([edit.value for edit in edits]) else edits
        return Parameter(shapes=shapes, ids=ids), check

    def _sends(self, api: Api, terms: Sequence[Term], request: Tree) -> bool:
        """Return whether replay would send this request for some terms."""
        kept = {name: f"${{{name}}}" for name in (*api.tokens, *clock())}
        try:
            edits = query_edits(api, self._form, terms, kept)
            ours = applied(api.request, edits, api.joiner)
        except NotShownError:
            return False
        places = Counter(edit.at for edit in edits)
        shared = {at for at in places if places[at] > 1}
        for binding in bind(self._form, terms):
            if "several" in asked_of(self._form, binding).shapes and api.conditions:
                shared |= {edit.at for edit in api.conditions[binding.key].shapes["several"]}
        return is_same_request(ours, request, shared)

    def _agreeing(self, api: Api, keys: Sequence[str]) -> Api | None:
        """Return the API, with a joiner, if it sends these conditions as the page does."""
        terms = [self._checks[key] for key in keys]
        if not (request := self._request(self._tab, terms)):
            return None
        trials = (api.model_copy(update={"combined": tuple(keys), "joiner": j}) for j in _JOINERS)
        return next((t for t in trials if self._sends(t, self._with_anchor(terms), request)), None)

    def _verified(self, api: Api) -> Api:
        """Return the API without what a second set of values does not bear out."""
        conditions = api.conditions or {}
        keys = list(conditions)
        if not keys:
            return api
        if together := self._agreeing(api, keys):
            return together
        # A single key has just been tried by itself.
        keys = [key for key in keys if self._agreeing(api, [key])] if len(keys) > 1 else []
        kept = {key: conditions[key] for key in keys}
        best = api = api.model_copy(update={"conditions": kept})
        chosen = keys[:1]
        for key in keys[1:]:
            if wider := self._agreeing(api, [*chosen, key]):
                best, chosen = wider, [*chosen, key]
        return best


def is_same_request(one: Tree, other: Tree, shared: Collection[str] = ()) -> bool:
    """Return whether two requests are equal, but for the order of clauses at `shared` places."""
    return bool(_canonical(one, "", shared) == _canonical(other, "", shared))


def _canonical(value: Any, at: str, shared: Collection[str]) -> Any:
    """Return a part of a request in a form that is equal for two that mean the same."""
    is_json = at.startswith("/json") or "/$json" in at
    is_shared = any(f"{at}/".startswith(f"{place}/") for place in shared)
    if isinstance(value, dict):
        return {key: _canonical(inner, step(at, key), shared) for key, inner in value.items()}
    if isinstance(value, list):
        items = [_canonical(item, step(at, index), shared) for index, item in enumerate(value)]
        if len(items) == 1 and not is_json:  # A parameter that is sent once is no list.
            return items[0]
        return (
            sorted(items, key=lambda item: json.dumps(item, sort_keys=True)) if is_shared else items
        )
    if isinstance(value, str) and is_shared:
        return sorted(re.split(r"([\s,;|&()]+)", value))
    return json.dumps(value) if is_json else as_text(value)
