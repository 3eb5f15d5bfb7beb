"""Native selects that add a filter for the option that is chosen, and are no conditions."""

from collections.abc import Sequence

from deepwell.forms.model import Choice, Condition, Form
from deepwell.forms.widgets.page import WidgetPage
from deepwell.language import actions, forms
from deepwell.language.matching import match_key, split_identifiers

_MOST_FILTERS = 60


class FilterMenus:
    """Tries the selects of one tab, and remembers those that were seen to add filters."""

    def __init__(self, page: WidgetPage) -> None:
        self._page = page
        self._found: dict[tuple[str | None, int], Condition] = {}
        self._tried: set[tuple[str | None, int, str]] = set()

    def known(self) -> list[Condition]:
        """Return the menus that have been found in the page that the tab shows."""
        document = self._page.document if self._found else None
        return [menu for (own, _), menu in self._found.items() if own == document]

    def add(self, page_forms: Sequence[Form], keys: Sequence[str] | None) -> bool:
        """Choose the keys, or with None everything. Return whether controls have come."""
        has_added = False
        for menu in (*self.known(), *candidate_menus(page_forms)):
            # A select that does not say what it is may act as soon as an option is chosen.
            with self._page.tab.staying(only_reads=not _says_add_filter(menu)):
                has_added |= self._add_from(menu, keys)
        return has_added

    def _add_from(self, menu: Condition, keys: Sequence[str] | None) -> bool:
        place = self._page.document, menu.control_ids[0]
        options = [option for option in menu.domain.options[1:] if _is_asked(option, keys)]
        has_added = False
        for option in options[:_MOST_FILTERS]:
            if (*place, option.value) in self._tried:
                continue
            self._tried.add((*place, option.value))
            if self._brings_filter(menu, option):
                self._found[place] = menu
                has_added = True
            elif place not in self._found:
                self._tried.update((*place, other.value) for other in options)
        return has_added

    def _brings_filter(self, menu: Condition, option: Choice) -> bool:
        """Choose an option. If that adds no filter, undo it and return False."""
        page, node, prompt = self._page, option.control_id, [menu.domain.options[0].value]
        page.call("watch", node)
        page.call("select", node, [option.value])
        page.wait(node)
        brought = page.call("brought", node)
        has_controls = bool(brought and (brought["others"] or brought["checkables"]))
        # A condition may bring a dependent list too, but it keeps its value.
        if has_controls and (_says_add_filter(menu) or page.call("read", node) == prompt):
            return True
        page.call("select", node, prompt)
        page.wait(node)
        return False


def candidate_menus(page_forms: Sequence[Form]) -> list[Condition]:
    """Return the conditions of the search forms that may be such menus."""
    searches = (form for form in page_forms if form.purpose == "search")
    return [it for form in searches for it in form.conditions if _may_add_filters(form, it)]


def _may_add_filters(form: Form, condition: Condition) -> bool:
    """Return whether a select is worth trying: it says "Add filter", or its form cannot send it."""
    options = condition.domain.options
    if len(options) < 2 or condition.operators or condition.opener or condition.role != "filter":
        return False
    control = form.control(options[0].control_id)
    if control.type != "select" or not options[0].selected:
        return False
    if _says_add_filter(condition):
        return True
    is_sent = form.submit is not None and any(other.name for other in form.controls)
    offers_change = any(actions.CHANGES.match(option.label) for option in options)
    return is_sent and not (control.name or options[0].value or offers_change)


def _says_add_filter(menu: Condition) -> bool:
    prompt = menu.domain.options[0]
    names = menu.attribute or "", prompt.label, split_identifiers(prompt.control or "")
    return any(actions.ADDS.search(name) and forms.FILTER_NOUNS.search(name) for name in names)


def _is_asked(option: Choice, keys: Sequence[str] | None) -> bool:
    if keys is None:
        return True
    names, words = (
        {match_key(option.label), match_key(option.value)},
        forms.core_words(option.label),
    )
    return any(match_key(key) in names or forms.core_words(key) == words for key in keys)
