"""The columns that a record's pages add to those of its row."""

from collections.abc import Container, Iterator
from itertools import count

from deepwell.sites.details.plan import FIRST_PAGE
from deepwell.sites.site import Site
from deepwell.wrappers import Wrapper
from deepwell.wrappers.patterns import Field


def detail_wrappers(site: Site) -> list[tuple[str | None, Wrapper]]:
    """Return the wrapper of a record's first page and those of its tabs, each with its label."""
    tabs = [(tab.label, tab.wrapper) for tab in site.detail_plan.tabs]
    return [(FIRST_PAGE, site.detail), *tabs] if site.detail else tabs


def detail_fields(site: Site) -> dict[str, Field]:
    """Return the fields that a record's pages add, by the names of their columns.

    A taught field whose name is taken becomes `detail_NAME`. A guessed one is the same column.
    """
    if not site.wrapper:
        return {}
    plan = site.detail_plan
    taken = set(site.wrapper.field_names)
    columns = {}
    for _, wrapper in detail_wrappers(site):
        for field in wrapper.fields:
            if plan.is_guessed and (field.name in taken or field.name in plan.dropped):
                continue
            name = free_name(field.name, taken)
            taken.add(name)
            columns[name] = field
    return columns


def free_name(name: str, taken: Container[str], prefix: str = "detail") -> str:
    """Return the name if it is not taken, or else `PREFIX_NAME`, numbered if need be."""
    return next(choice for choice in _choices(name, prefix) if choice not in taken)


def _choices(name: str, prefix: str) -> Iterator[str]:
    yield name
    yield f"{prefix}_{name}"
    for number in count(2):
        yield f"{prefix}_{name}_{number}"


def sample_key(number: int, name: str) -> str:
    """Return the key under which a profile keeps a field of one of `detail_wrappers`."""
    return f"{name} (tab {number})" if number else name


def empty_value(field: Field) -> list[object] | None:
    """Return what a record has for a field that its pages do not show."""
    return [] if field.repeated or field.fields else None
