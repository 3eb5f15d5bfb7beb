"""The elements of a page that can be clicked, with what they say and where they lead."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from deepwell.language import paging
from deepwell.pages.text import collapse_whitespace, text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.safety import is_unsafe_label, is_unsafe_url

_CLICKABLE = (
    "a, button, input[type=submit i], input[type=button i], input[type=image i], [onclick], "
    "[role=button], [role=link], [data-page], link[rel~=next i]"
)
# Scripts also listen on plain elements, which only their names give away.
_NAMED = (
    ":is(li, span, div):is([class*=next i], [class*=more i], [id*=next i], [id*=more i], "
    "[class*=page i]:not(:has(*)))"
)
_IN_PAGER = (
    ":is([class*=pagin i], [class*=pager i], [id*=pagin i], [id*=pager i]) "
    ":is(li, span, div:not(:has(*)))"
)
_LONGEST_LABEL = 60
_NEAR_ANCESTORS = 5


def names_of(element: Element) -> str:
    """Return an element's class, id and the like, with camelCase taken apart."""
    names = [element.attr(name) for name in ("class", "id", "name", "data-testid", "data-icon")]
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", " ".join(filter(None, names))).lower()


@dataclass(frozen=True, eq=False)
class Clickable:
    """A link, a button or another element that takes a click."""

    element: Element
    label: str
    view: VisiblePage

    @cached_property
    def url(self) -> str | None:
        """Return where it leads as a plain link, or None if a script or a form does the work."""
        href = (self.element.attr("href") or "").strip()
        if not href or href.startswith("#"):
            return None
        return resolve_url(self.view.page.base_url or "http://saved.invalid/", href)

    @cached_property
    def hint(self) -> str:
        """Return the text of its tooltip and pictures."""
        parts = [self.element, *islice(self.element.iter_elements(("img", "svg", "span", "i")), 3)]
        said = (part.attr(name) for part in parts for name in ("aria-label", "title", "alt"))
        return " ".join(filter(None, said)).casefold()

    @cached_property
    def names(self) -> str:
        """Return its own names, its icon's, and those of a parent that holds nothing else."""
        parts = [self.element, *islice(self.element.iter_elements(), 3)]
        parent = self.element.parent
        if isinstance(parent, Element) and len(parent.select(_CLICKABLE)) <= 1:
            parts.append(parent)
        files = ((part.attr("src") or "").rpartition("/")[2][:60].lower() for part in parts)
        return " ".join([*map(names_of, parts), *files])

    @cached_property
    def _surroundings(self) -> list[str]:
        near = [self.element, *islice(self.element.ancestors, _NEAR_ANCESTORS)]
        return [
            f"{e.tag} {names_of(e)} {(e.attr('aria-label') or '').lower()}"
            for e in near
            if isinstance(e, Element) and e.tag not in ("body", "html")
        ]

    @cached_property
    def context(self) -> str | None:
        """Return `pager` or `other`, by the nearest ancestor that is named as either."""
        for names in self._surroundings:
            if paging.NAMED_OTHER.search(names):
                return "other"
            if paging.NAMED_PAGER.search(names):
                return "pager"
        return None

    @property
    def looks_paged(self) -> bool:
        target = f"{self.element.attr('href')} {self.element.attr('onclick')} {self.names}"
        return self.context == "pager" or bool(paging.PAGED_ADDRESS.search(target))

    @property
    def is_disabled(self) -> bool:
        element = self.element
        return (
            element.attr("disabled") is not None
            or element.closest("[aria-disabled=true]") is not None
            or bool(paging.NAMED_DISABLED.search(self.names))
        )

    @property
    def is_safe(self) -> bool:
        """Return whether pressing it can only show more, and never delete, buy or log out."""
        element = self.element
        form = element.closest("form") if element.tag in ("button", "input") else None
        targets = (self.url, element.attr("formaction"), form and form.attr("action"))
        addresses = (resolve_url("http://saved.invalid/", target) for target in targets if target)
        changes = element.attr("data-method") or element.attr("data-confirm")
        named = re.sub(r"submit|[-_]", " ", element.attr("name") or "")
        return not (
            changes
            or is_unsafe_label(f"{self.label} {self.hint.replace('submit', '')} {named}")
            or any(address and is_unsafe_url(address, self.view.page.url) for address in addresses)
        )


def clickables(view: VisiblePage, records: Collection[Node]) -> Iterator[Clickable]:
    """Yield those with a short label, outside the records, in page order."""
    selector = (
        f"{_CLICKABLE}, {_NAMED}, {_IN_PAGER}"
        if view.has_scripts or view.page.scripted
        else _CLICKABLE
    )
    inside = {e for node in records for e in node.select(selector)}
    for element in view.page.document.select(selector):
        if element in inside or element in records:
            continue
        if not element.matches("a, button") and element.select_one(_CLICKABLE):
            continue
        if not element.matches(_CLICKABLE) and element.closest(_CLICKABLE):
            continue
        label = element.attr("value") or "" if element.tag == "input" else text_of(element)
        if len(label) <= _LONGEST_LABEL:
            yield Clickable(element, _as_drawn(collapse_whitespace(label).casefold()), view)


def _as_drawn(label: str) -> str:
    """Return the label with an icon font's names, such as `chevron_right`, as arrows."""
    return paging.ICON_BACK.sub("‹", paging.ICON_ON.sub("›", label)) if "_" in label else label


def is_bare(control: Clickable) -> bool:
    """Return whether only its name suggests that it can be clicked."""
    element = control.element
    anchor = element.tag == "a" and element.attr("href") is None and not element.attr("onclick")
    return anchor or not element.matches(_CLICKABLE)
