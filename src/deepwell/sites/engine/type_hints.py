"""What a site's plan says about the types of its columns."""

from collections.abc import Iterator

from deepwell.inference.columns import TypeHints
from deepwell.sites.details.columns import detail_fields
from deepwell.sites.site import Site
from deepwell.sites.terms.dates import date_format
from deepwell.values.date_formats import order_of_format
from deepwell.wrappers.patterns import leaf_fields


def type_hints(site: Site) -> TypeHints:
    """Return the hints for a site's records. A key stays text, to be the same in every run."""
    kept = list(site.key)
    if site.wrapper:
        kept += site.wrapper.typed_fields
    details = [f.model_copy(update={"name": name}) for name, f in detail_fields(site).items()]
    kept += [name for name, _, field in leaf_fields(details) if field.type != "text"]
    orders = set(map(order_of_format, _date_formats(site))) - {None}
    return TypeHints(kept, orders.pop() if len(orders) == 1 else None)


def _date_formats(site: Site) -> Iterator[str]:
    yield from site.facts.date_formats.values()
    yield from filter(None, map(date_format, site.form.controls if site.form else ()))
