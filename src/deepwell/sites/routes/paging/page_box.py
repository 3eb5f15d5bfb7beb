"""Finds a box that takes a page's number, as in "Page [1] of 4"."""

from itertools import islice

from deepwell.language import counting, paging
from deepwell.language.matching import fold
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.clickables import names_of

_BOXES = "input:is([type=text i], [type=number i], :not([type])):not([readonly], [disabled])"
_BUTTONS = "button, input:is([type=submit i], [type=button i], [type=image i])"
_LONGEST_CAPTION = 80
_LEVELS_TO_A_BUTTON = 2


def page_box(view: VisiblePage, position: int) -> tuple[Element, int | None] | None:
    """Return the box for a page's number, with the number of the last page if that is stated."""
    for box in filter(view.shows, view.page.document.select(_BOXES)):
        around = fold(text_of(box.parent)) if box.parent else ""
        around = around if len(around) <= _LONGEST_CAPTION else ""
        named = f"{names_of(box)} {box.attr('aria-label') or ''} {box.attr('title') or ''}".lower()
        is_named = paging.PAGE_PARAMETER.fullmatch(box.attr("name") or "") or (
            paging.NAMED_PAGE.search(named) and not paging.NAMED_PAGE_SIZE.search(named)
        )
        stated = counting.PAGE_OF.search(around)
        shows_position = (box.attr("value") or "").strip() == str(position)
        # An empty box called "page" may search a citation, unless it says which page this is.
        if (is_named and shows_position) or (stated and (is_named or shows_position)):
            return box, int("".join(filter(str.isdecimal, stated[1]))) if stated else None
    return None


def offset_box(view: VisiblePage) -> Element | None:
    """Return a box for the number of the first record to show, as in "Start at record [11]"."""
    for box in filter(view.shows, view.page.document.select(_BOXES)):
        around = fold(text_of(box.parent)) if box.parent else ""
        has_number = (box.attr("value") or "").isdecimal()
        if has_number and len(around) <= _LONGEST_CAPTION and paging.START_AT.search(around):
            return box
    return None


def next_offset(box: Element, shown: int, given: int) -> int:
    """Return the number of the record after the `given` ones, as a box of offsets counts them."""
    # The box holds the start of the `shown` records, or of the next ones.
    counts_from_zero = int((box.attr("value") or "")[:9]) in (0, given - shown, given)
    return given if counts_from_zero and shown > 1 else given + 1


def button_of(box: Element) -> Element | None:
    """Return the one button that stands with a box."""
    for outer in islice(box.ancestors, _LEVELS_TO_A_BUTTON):
        buttons = outer.select(_BUTTONS)
        if len(buttons) == 1 and len(outer.select(_BOXES)) == 1:
            return buttons[0]
    return None
