"""Sets a form's conditions in the live browser, and reads each back."""

import logging
from collections.abc import Sequence

from deepwell.errors import SiteError, UsageError
from deepwell.forms.explorer import Explorer
from deepwell.forms.model import Choice, Condition, Control, Form
from deepwell.forms.widgets.page import NotSetError
from deepwell.forms.widgets.probing import probe
from deepwell.language import queries
from deepwell.language.matching import match_key
from deepwell.sites.routes.submitting.control_setter import ControlSetter
from deepwell.sites.routes.submitting.facet_links import FacetLinks
from deepwell.sites.terms.binding import (
    Binding,
    awaited_operator,
    by_part,
    condition_of,
    free_rows,
    is_builder_row,
    no_free_box,
    page_words,
    row_text,
    with_submit_button,
)
from deepwell.sites.terms.choices import has_choice
from deepwell.sites.terms.control_values import ControlValues, choose, control_values
from deepwell.sites.terms.ends import ends_in
from deepwell.sites.terms.saved_forms import find_saved
from deepwell.values.periods import looks_like_date, looks_like_year

log = logging.getLogger(__name__)

# A page may draw its controls anew after each one that is set.
_MOST_REDRAWS = 30


def find_again(explorer: Explorer, known: Form, *, same_page: bool = False) -> Form | None:
    """Return the form as the page has it now, under the keys that it had."""
    return find_saved(known, explorer.forms(), same_page=same_page)


class Filler:
    """Sets the conditions of one search interface in a tab, and submits its parts."""

    def __init__(self, explorer: Explorer, form: Form) -> None:
        self.form = form
        """As last read: setting one control may change the others."""
        self.setter = ControlSetter(explorer.page)
        self.tab = explorer.page.tab
        self._explorer, self._page = explorer, explorer.page
        self._known = form
        self._document = self._page.document
        self._links = FacetLinks(self._page)
        self._row_texts: dict[str, str] = {}
        """For each binding of a query builder, the text by which its row is found again."""
        self._probed: set[tuple[str | None, int]] = set()

    def reread(self) -> None:
        same_page = self._document == self._page.document
        # A condition that has been out of view for a while gets its key back.
        found = find_again(self._explorer, self.form, same_page=same_page)
        if found := found or find_again(self._explorer, self._known):
            self.form, self._document = found, self._page.document

    def probe(self, bindings: Sequence[Binding]) -> None:
        """Open the widgets of these conditions, so that the form has their kinds and options."""
        opened = [self._probe(binding) for binding in bindings]
        if any(opened):
            self.reread()

    def _probe(self, binding: Binding) -> bool:
        condition = condition_of(self.form, binding.key)
        if not condition or condition.opener:
            return False
        items = [item for term in binding.terms for item in term.value.split(",")]
        words = list(dict.fromkeys(text for item in items for text in ends_in(item).texts))
        domain, is_dated = condition.domain, any(map(looks_like_date, words))
        holders = {part.control_id for part in domain.parts}
        holders |= {option.control_id for option in domain.options}
        options = (*domain.options, *(option for part in domain.parts for option in part.options))
        is_keyed = any(term.key is not None for term in binding.terms)
        # A year stands for its days, if the box turns out to have a calendar.
        has_years = is_keyed and any(map(looks_like_year, words))
        may_pick_days = is_dated or has_years or domain.kind == "date"
        lacks_word = not all(has_choice(word, options) for word in words)
        are_several = is_keyed and domain.kind == "text" and len(items) > 1
        nodes = []
        for control in map(self.form.control, condition.control_ids):
            if control.widget == "unknown":
                # A box that has not kept its text may be a list that nothing marks as one.
                is_suspect = self.setter.key_by_key or are_several
                if may_pick_days or is_suspect or _may_be_list(control, is_keyed):
                    nodes.append(control.id)
            elif control.widget is None and control.type == "text" and is_keyed and is_dated:
                # A calendar that nothing marks may rewrite a typed date as the form is sent.
                nodes.append(control.id)
            elif control.widget == "list" and control.id in holders and lacks_word:
                nodes.append(control.id)
        nodes = [node for node in nodes if (self._document, node) not in self._probed]
        for node in nodes:
            self._probed.add((self._document, node))
            sought = words if node in holders and not is_dated else ()
            probe(self._page, node, sought, are_several=are_several)
        return bool(nodes)

    def fill(self, bindings: Sequence[Binding]) -> ControlValues:
        """Set every binding, check that none undid another, and return the values."""
        undone = list(bindings)
        for is_retry in (False, True):
            self.setter.key_by_key = is_retry
            for binding in undone:
                self._set(binding)
            if not (undone := [binding for binding in bindings if not self.holds(binding)]):
                self.setter.key_by_key = False
                return self.setter.values
        raise SiteError(
            f"The form does not keep {undone[0].terms[0]}: its scripts change the value. "
            "Try it in a browser to see what it accepts."
        )

    def is_linked(self, binding: Binding) -> bool:
        """Return whether the binding was set by following links, which sends it too."""
        return self._links.has(binding.key)

    def holds(self, binding: Binding) -> bool:
        """Return whether the page shows the binding as set."""
        if self._links.has(binding.key):
            return self._links.holds(binding.key, condition_of(self.form, binding.key))
        if not (condition := self._condition(binding)):
            return False
        is_as_left = self.setter.is_as_left(binding.key, self.form, condition)
        try:
            values = self._values(binding, condition)
        except UsageError:  # A scripted list may stop offering the option that it holds.
            return is_as_left
        if is_as_left:
            return self.setter.holds_texts(self.form, values)
        return self.setter.holds(self.form, values)

    def _set(self, binding: Binding) -> None:
        for _ in range(_MOST_REDRAWS):
            if self.is_linked(binding) and self.holds(binding):
                return self._links.finish(binding.key)
            self._find(binding)
            self.probe([binding])
            if not (condition := self._condition(binding)):
                break
            try:
                is_done = self._put(binding, condition)
            except NotSetError as reason:
                self._page.settle()
                if not self._page.is_gone(condition.control_ids[0]):
                    terms = " ".join(map(str, binding.terms))
                    raise UsageError(
                        f"The form cannot be set to {terms}: {reason}. Try it in a browser to see "
                        "what it accepts."
                    ) from None
                is_done = False
            self._page.settle()
            self.reread()
            # What the other lists offer may depend on this value.
            self._probed.clear()
            if is_done:
                if condition := self._condition(binding):
                    self.setter.leave(binding.key, self.form, condition)
                return None
        raise UsageError(f"With the other conditions set, the form no longer has '{binding.key}'.")

    def _put(self, binding: Binding, condition: Condition) -> bool:
        """Set as much of a binding as the page allows before it is read again."""
        form = self.form
        if form.control(condition.control_ids[0]).widget == "link":
            if not self._links.has(binding.key):
                self._links.want(binding.key, condition, self._values(binding, condition))
            return self._links.follow(binding.key, condition)
        scope = _own_scope(condition, binding)
        # A query builder's column decides which operators and which kind of box it has.
        if scope and not scope.selected and is_builder_row(condition):
            self.setter.put_all(form, condition, {scope.control_id: (scope,)})
            return False
        if operator := awaited_operator(condition, binding):
            self.setter.put_all(form, condition, choose(form, [operator]))
            return False
        values = self._values(binding, condition)
        if is_builder_row(condition):
            self._row_texts[binding.key] = " ".join(
                v for v in values.values() if isinstance(v, str)
            )
        is_bare = any(term.key is None for term in binding.terms)
        self.setter.takes_bare_word = is_bare or condition.role == "keyword"
        return self.setter.put_all(form, condition, values)

    def _values(self, binding: Binding, condition: Condition) -> ControlValues:
        own = Binding(condition.key, _own_scope(condition, binding), binding.terms)
        return control_values(self.form, condition, own)

    def _condition(self, binding: Binding) -> Condition | None:
        """Return the condition that carries a binding. A builder's rows may have moved."""
        form, first = self.form, condition_of(self._known, binding.key)
        if not (binding.scope and first and is_builder_row(first)):
            return condition_of(form, binding.key)
        rows = [(c, s) for c in form.conditions if (s := _own_scope(c, binding)) and s in c.scopes]
        if text := self._row_texts.get(binding.key):
            own = (
                c for c, s in rows if s.selected and match_key(row_text(form, c)) == match_key(text)
            )
            if found := next(own, None):
                return found
        taken = set(self._row_texts.values()) - {""}
        unused = [(c, s) for c, s in rows if row_text(form, c) not in taken]
        is_only = len(rows) == 1 and not binding.needs_row
        free = unused if is_only else free_rows(form, unused, binding.terms[0])
        return max(free, key=lambda row: bool(row[1] and row[1].selected))[0] if free else None

    def _find(self, binding: Binding) -> None:
        """Bring back a condition that is out of view, or have the page add a row for it."""
        if self._condition(binding):
            return
        if binding.needs_row:
            # Some builders add a row only when they are sent.
            if not self._explorer.add_row():
                self.submit(self.part(binding))
            self.reread()
            if self._condition(binding):
                return
        for _ in self._explorer.steps(page_words(self._known, [binding.key])):
            self.reread()
            if self._condition(binding):
                return
        if binding.needs_row and not self._condition(binding):
            raise no_free_box(binding.terms[0])

    def part(self, *bindings: Binding) -> Form:
        """Return the part of the interface that has these bindings, with their search button."""
        number, own = next(iter(by_part(self.form, bindings).items()))
        return with_submit_button(self.form.only_part(number), own)

    def submit(self, part: Form, *, has_results: bool = False) -> None:
        """Press the search button, or Enter. `has_results` says that typing has brought some."""
        page, tab = self._page, self.tab
        if part.submit is not None:
            button = part.control(part.submit)
            log.info("Pressing the form's search button, %r.", button.label or button.name)
            page.call("press", part.submit)
            return page.settle()
        boxes = [c.id for c in part.controls if c.type in ("text", "search") and not c.suggests]
        typed = [node for node in self.setter.typed if any(c.id == node for c in part.controls)]
        if not typed and self.setter.has_sent_request:
            return None
        log.info("Pressing Enter, since the form has no search button.")
        box = next(iter([*typed[-1:], *boxes, part.controls[0].id]))
        traffic, drawn = tab.watch(), tab.snapshot().page.body
        if (typed or boxes) and page.call("enter", box) == "press":
            tab.press("Enter")
        page.settle()
        if not traffic.requests and tab.snapshot().page.body == drawn:
            page.call(
                "send", box, {"buttonWords": queries.SEARCH_BUTTON, "hasResults": has_results}
            )
            page.settle()
        return None

    def complaint(self, part: Form) -> str | None:
        """Return why the browser's own validation would stop the form, or None."""
        found = self._page.call("complaint", part.controls[0].id)
        if not found:
            return None
        name, message = found
        keys = [c.key for c in self.form.conditions if name in c.domain.controls]
        return f"The form refuses '{next(iter(keys), name)}': {message}"


def _may_be_list(control: Control, is_keyed: bool) -> bool:
    """Return whether an unopened box may be a list. A bare word is simply typed."""
    if control.type == "combobox":
        return True
    return is_keyed and (control.suggests or not control.name) and control.type != "search"


def _own_scope(condition: Condition, binding: Binding) -> Choice | None:
    """Return the binding's scope as this row has it now."""
    scope = binding.scope
    return scope and next((s for s in condition.scopes if s.value == scope.value), scope)
