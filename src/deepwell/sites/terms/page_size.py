"""The menu of page sizes that a form may have."""

import re
from collections.abc import Sequence

from deepwell.forms.model import Choice, Form
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.syntax import Term

# A larger page risks the time limit of a request, and the size limit of a page.
LARGEST_PAGE = 1000


def size_in(label: str) -> int | None:
    """Return the number of records that an option such as "50 per page" stands for."""
    numbers = re.findall(r"\d+", re.sub(r"(?<=\d)[,. ](?=\d{3})", "", label))
    return int(numbers[0]) if len(numbers) == 1 and 0 < int(numbers[0]) <= LARGEST_PAGE else None


def largest_option(form: Form) -> tuple[int, Choice] | None:
    """Return the largest page size that a form offers, with its option."""
    menus = (condition for condition in form.conditions if condition.role == "page_size")
    options = ((size_in(o.label), o) for menu in menus for o in menu.domain.options)
    sized = [(size, option) for size, option in options if size]
    return max(sized, key=lambda one: one[0], default=None)


def largest_offered(form: Form) -> int | None:
    return found[0] if (found := largest_option(form)) else None


def size_term(form: Form, terms: Sequence[Term]) -> Term | None:
    """Return the term by which the user has set the page size, if there is one."""
    keys = {condition.key for condition in form.conditions if condition.role == "page_size"}
    return next((binding.terms[0] for binding in bind(form, terms) if binding.key in keys), None)


def is_usual_page_size(count: int) -> bool:
    """Return True for a round number such as 10, 12, 16 or 25, which may be one full page."""
    return count > 0 and any(count % factor == 0 for factor in (5, 6, 8))
