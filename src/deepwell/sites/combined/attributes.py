"""A site's conditions and columns, each described by its words, options and look of values."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from deepwell.forms.model import Condition, Kind
from deepwell.language import forms
from deepwell.language.registers import concepts, option_meaning
from deepwell.sites.details.columns import detail_fields
from deepwell.sites.repair.digested import digested, stored_letters
from deepwell.sites.repair.profile import FieldProfile
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import end_of, scope_key, takes_range
from deepwell.sites.terms.choices import is_prompt, means_any
from deepwell.sites.terms.constraint import is_filter
from deepwell.sites.terms.dates import holds_dates
from deepwell.values.labels import without_count

_CODE_LENGTHS = range(4, 21)
_FEWEST_SAMPLES = 4


@dataclass(eq=False)
class Attribute:
    """One condition or column of one site."""

    site: str
    key: str
    """What the site's own file calls it."""
    name: str
    """What it would be called if it became the shared one."""
    words: frozenset[str]
    look: str
    """`text`, `choice`, `code`, `date`, `number`, `price`, `link`, `flag`, or `unknown`."""
    kind: Kind = "text"
    markup_words: frozenset[str] = frozenset()
    options: dict[str, str] = field(default_factory=dict)
    """Each option's value, by its label."""
    digests: frozenset[str] = frozenset()
    """Of its options, or of its sample values."""
    is_condition: bool = False
    is_sole: bool = False
    """Whether the site has no other with the same look."""

    @property
    def meanings(self) -> set[str]:
        return set(map(option_meaning, self.options))


def columns_of(site: Site) -> list[str]:
    return [*site.field_names, *detail_fields(site)] if site.field_names else []


def conditions_in(name: str, site: Site) -> list[Attribute]:
    """Return what a site can be asked. Two boxes for the ends of a range are one attribute."""
    found: dict[str, Attribute] = {}
    for one in _conditions(name, site):
        one.is_condition = True
        end = end_of(one.key) if one.kind in ("text", "date") else None
        stem = forms.without_bounds(one.key).replace(" ", "_")
        if end and stem:
            pair = found.get(f"{stem}..")
            low, high = pair.key.split("..") if pair else ("", "")
            one.key = f"{one.key}..{high}" if end == "gte" else f"{low}..{one.key}"
            one.name, one.kind, one.words = stem, "range", concepts(stem)
            one.look = "date" if one.look == "date" else "number"
        found.setdefault(f"{stem}.." if end and stem else one.key, one).key = one.key
    return _with_sole(list(found.values()))


def _conditions(name: str, site: Site) -> Iterator[Attribute]:
    form = site.form
    for one in filter(is_filter, form.conditions) if form else ():
        assert form
        for scope in (it for it in one.scopes if scope_key(it) and not is_prompt(it)):
            yield Attribute(name, scope_key(scope), scope_key(scope), concepts(scope.label), "text")
        if one.scopes:
            continue
        kind = "range" if takes_range(form, one) else one.domain.kind
        looks = {"enum": "choice", "flag": "flag", "range": "number"}
        look = "date" if holds_dates(form, one) else looks.get(kind, "text")
        options = _options(one)
        digests = frozenset(stored_letters(digested(it)) for it in options)
        markup = concepts(" ".join(one.domain.controls[:1]).rpartition("$")[2])
        words = concepts(one.key) or concepts(one.attribute or "")
        if words - {"keyword"}:
            words -= {"keyword"}
        yield Attribute(name, one.key, one.key, words, look, kind, markup, options, digests)


def _options(condition: Condition) -> dict[str, str]:
    chosen = (it for it in condition.domain.options if not means_any(it))
    is_list = condition.domain.kind == "enum"
    return {without_count(it.label) or it.value: it.value for it in chosen if is_list}


def columns_in(name: str, site: Site) -> list[Attribute]:
    found, profile = [], site.profile
    for column in columns_of(site):
        own = profile.fields.get(column) if profile else None
        samples = [row.get(column) for row in profile.samples] if profile else []
        values = [stored_letters(it) for it in samples if isinstance(it, str)]
        look = _look(own, values) if own else "unknown"
        digests = frozenset(values if look in ("text", "choice", "code") else ())
        heading = concepts((own and own.heading) or "")
        found.append(
            Attribute(name, column, column, concepts(column), look, "text", heading, {}, digests)
        )
    return _with_sole(found)


def _look(profile: FieldProfile, values: list[str]) -> str:
    kinds = {kind: count for kind, count in profile.kinds.items() if kind != "empty"}
    kind = max(kinds, key=kinds.__getitem__, default="unknown")
    shortest, longest = profile.lengths
    is_unique = len(set(values)) == len(values) >= _FEWEST_SAMPLES
    if (
        kind in ("text", "number")
        and is_unique
        and shortest == longest
        and longest in _CODE_LENGTHS
    ):
        return "code"
    repeats = 2 * len(set(values)) <= len(values)
    return "choice" if kind == "text" and repeats and values else kind


def _with_sole(attributes: list[Attribute]) -> list[Attribute]:
    looks = [one.look for one in attributes]
    for one in attributes:
        one.is_sole = one.look != "unknown" and looks.count(one.look) == 1
    return attributes
