"""Follows the links of a facet, and tells whether the page still stands under them."""

from urllib.parse import parse_qsl, urlsplit

from deepwell.fetching.browser.traffic import Traffic
from deepwell.forms.model import Choice, Condition
from deepwell.forms.widgets.page import NotSetError, WidgetPage
from deepwell.sites.routes.submitting.submission import carries
from deepwell.sites.terms.choices import means_any
from deepwell.sites.terms.control_values import ControlValues
from deepwell.values.labels import without_count


class FacetLinks:
    """The links that a query wants, by key. They are kept, since a followed link may vanish."""

    def __init__(self, page: WidgetPage) -> None:
        self._page = page
        self._wanted: dict[str, list[Choice]] = {}
        self._unwanted: dict[str, list[Choice]] = {}
        self._followed: dict[str, list[str]] = {}
        self._traffic = Traffic()
        """Since the latest link was followed."""

    def has(self, key: str) -> bool:
        return key in self._wanted

    def want(self, key: str, condition: Condition, values: ControlValues) -> None:
        options = condition.domain.options
        self._wanted[key] = [each for each in options if values.get(each.control_id)]
        self._unwanted[key] = [o for o in options if values.get(o.control_id) is False and o.value]

    def holds(self, key: str, condition: Condition | None) -> bool:
        return not self._pending(key, condition)

    def finish(self, key: str) -> None:
        """Allow a facet's links to be followed again, should another condition undo them."""
        self._followed.get(key, []).clear()

    def follow(self, key: str, condition: Condition) -> bool:
        """Click the next link that is not as wanted. Return True if there is none."""
        followed = self._followed.setdefault(key, [])
        if not (pending := self._pending(key, condition)):
            return True
        link = _same(pending[0], condition)
        if pending[0].value in followed:
            is_replaced = len(self._wanted[key]) > 1
            raise NotSetError(
                "it takes one value" if is_replaced else "it does not show the choice"
            )
        if not link:
            raise NotSetError(f"with the other conditions set, it has no '{pending[0].label}'")
        followed.append(link.value)
        self._traffic = self._page.tab.watch()
        self._page.call("press", link.control_id)
        return False

    def _pending(self, key: str, condition: Condition | None) -> list[Choice]:
        # "All" holds once no other link does.
        wanted = [o for o in self._wanted[key] if not means_any(o)]
        unwanted = [o for o in self._unwanted[key] if self._is_on(o, condition)]
        clearing = [o for o in self._wanted[key] if means_any(o) and unwanted]
        return [*(o for o in wanted if not self._is_on(o, condition)), *clearing, *unwanted]

    def _is_on(self, choice: Choice, condition: Condition | None) -> bool:
        """Return whether the address, the link's look or the latest request shows the choice."""
        tab, link = self._page.tab, _same(choice, condition)
        address = urlsplit(tab.url)
        pairs = parse_qsl(f"{address.query}&{address.fragment.rpartition('?')[2]}")
        held = [
            part
            for name, value in pairs
            if name == choice.control
            for part in (value, *value.split(","))
        ]
        if held or (link and link.selected):
            return not held or choice.value in held
        return carries(self._traffic.requests[-1:], [choice.value])


def _same(choice: Choice, condition: Condition | None) -> Choice | None:
    options = condition.domain.options if condition else ()
    label = without_count(choice.label)
    return next((option for option in options if without_count(option.label) == label), None)
