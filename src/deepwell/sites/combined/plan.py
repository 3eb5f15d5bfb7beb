"""Turns a query in shared names into each site's own terms, and filters for what it cannot ask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from deepwell import clock
from deepwell.errors import UsageError, suggest
from deepwell.language.matching import match_key
from deepwell.language.registers import option_meaning
from deepwell.sites.combined.attributes import conditions_in
from deepwell.sites.combined.filters import ColumnFilter, filter_by_options, filter_by_terms
from deepwell.sites.combined.model import DOUBT, Combination, SharedCondition, sure
from deepwell.sites.combined.options import names_places
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import bind, candidates, condition_of, end_of
from deepwell.sites.terms.choices import NoSuchOptionError, find_choice, operator_family
from deepwell.sites.terms.control_values import control_values
from deepwell.sites.terms.dates import period_asked
from deepwell.sites.terms.ends import End, ends_of
from deepwell.sites.terms.relative_dates import has_relative_date, with_days, with_fixed_dates
from deepwell.sites.terms.syntax import Term
from deepwell.values.periods import looks_like_date


@dataclass
class SitePlan:
    """How one site is asked."""

    name: str
    site: Site
    columns: dict[str, str]
    """The name in the table of each of its columns."""
    terms: list[Term] = field(default_factory=list)
    filters: list[ColumnFilter] = field(default_factory=list)
    refusal: str | None = None
    """Why it is not asked."""
    may_lack_option: bool = False
    """Whether an option that it did not have when saved is asked for, and means no records."""


class _NotAskedError(Exception):
    """A site can neither be asked a condition nor be filtered by it."""


def plans(combination: Combination, terms: Sequence[Term]) -> list[SitePlan]:
    """Return a plan for each site. Raise `UsageError` for a key or an option that none has."""
    words = [term for term in terms if term.key is None]
    asked = _shared_terms(combination, [term for term in terms if term.key is not None])
    found = []
    for name, site in combination.members.items():
        plan = SitePlan(name, site, combination.renamed_columns(name))
        try:
            if words and site.form and candidates(site.form, None):
                plan.terms += words
            elif words:
                key = _key_for_words(combination)
                text, verbatim = " ".join(it.value for it in words), words[0].verbatim
                _add(plan, combination, key, [Term(key, text, verbatim=verbatim)])
            for key, own in asked.items():
                _add(plan, combination, key, own)
        except _NotAskedError as reason:
            plan.refusal = str(reason)
        found.append(plan)
    if all(plan.refusal for plan in found):
        raise UsageError(f"No site can be asked that. {found[0].name}: {found[0].refusal}")
    return found


def _shared_terms(combination: Combination, terms: list[Term]) -> dict[str, list[Term]]:
    """Return the terms by shared key."""
    found: dict[str, list[Term]] = {}
    for term in under_shared_keys(combination, terms):
        found.setdefault(term.key or "", []).append(term)
    return found


def under_shared_keys(combination: Combination, terms: Sequence[Term]) -> Iterator[Term]:
    """Yield each term under its shared key. A site's own key stands for the shared one too."""
    form, own_keys = combination.form(), dict[str, str]()
    for key, shared in reversed(combination.conditions.items()):
        ends = (end for site in shared.sites for end in shared.own_keys(site))
        own_keys |= dict.fromkeys(map(match_key, filter(None, ends)), key)
    for term in terms:
        if term.key is None:
            yield term
            continue
        if not candidates(form, term.key) and (key := own_keys.get(match_key(term.key), "")):
            is_range = combination.conditions[key].kind == "range"
            end = end_of(term.key) if is_range else None
            term = replace(term, key=key, operator=term.operator or end)
        (binding,) = bind(form, [term])
        yield replace(binding.terms[0], key=binding.key)


def _key_for_words(combination: Combination) -> str:
    for name, site in combination.members.items():
        for box, _ in candidates(site.form, None) if site.form else ():
            for key, shared in combination.conditions.items():
                if shared.sites.get(name) == box.key and sure(shared.column):
                    return key
    raise _NotAskedError("it has no box for a bare word. Write KEY=WORD.")


def _add(plan: SitePlan, combination: Combination, key: str, terms: list[Term]) -> None:
    """Add a shared condition to a plan: as the site's own terms if it can, or else as a filter."""
    shared, site = combination.conditions[key], plan.site
    options = _options_asked(combination, key, terms)
    own_keys = shared.own_keys(plan.name)
    if not any(term.value for term in terms):
        plan.terms += [Term(end, "") for end in own_keys if end]
        return
    labels = [_label(plan.name, key, shared, option) for option in options]
    reason = f"it has no condition for {key}"
    if own_keys:
        try:
            own = _own_terms(plan, own_keys, terms, labels)
            plan.may_lack_option |= _lacks_option(site, [*plan.terms, *own], is_known=bool(options))
        except UsageError as error:
            reason = str(error).partition(". ")[0].rstrip(".")
        else:
            plan.terms += own
            return
    elif match := shared.sites.get(plan.name):
        reason = f"its match for {key} is in doubt ({match})"
    column = sure(combination.columns.get(sure(shared.column) or "", {}).get(plan.name))
    if not column or shared.kind == "flag":
        raise _NotAskedError(f"{reason}, and no column is matched to it. Edit the combined file.")
    if not options:
        plan.filters.append(filter_by_terms(column, _with_days(combination, shared, terms)))
        return
    wanted = [label or option for label, option in zip(labels, options, strict=True)]
    known = [sure(it.get(plan.name, option)) or option for option, it in shared.options.items()]
    are_places = _lists_places(combination, shared)
    plan.filters.append(filter_by_options(column, terms, wanted, None if are_places else known))


def _with_days(combination: Combination, shared: SharedCondition, terms: list[Term]) -> list[Term]:
    """Return a filter's terms, with the relative dates written out that some site takes as such."""
    members = combination.members.items()
    boxes = [(site.form, key) for name, site in members for key in shared.own_keys(name)]
    return [
        with_days(term, clock.today())
        if any(has_relative_date(form, replace(term, key=key)) for form, key in boxes)
        else term
        for term in terms
    ]


def _lists_places(combination: Combination, shared: SharedCondition) -> bool:
    sites = (one for one in combination.members.items() if one[0] in shared.sites)
    own = (one for name, site in sites for one in conditions_in(name, site))
    return names_places([one for one in own if one.key == shared.sites[one.site]])


def _options_asked(combination: Combination, key: str, terms: list[Term]) -> list[str]:
    """Return the shared options that the terms name, or none if they are not options."""
    shared = combination.conditions[key]
    names = {match_key(name): name for name in shared.options}
    for name, table in shared.options.items():
        for label in filter(None, [name, *map(sure, table.values())]):
            names.setdefault(match_key(label), name)
            names.setdefault(option_meaning(label), name)
    found = []
    for term in (term for term in terms if term.value and shared.options):
        is_one = term.verbatim or match_key(term.value) in names
        for word in [term.value] if is_one else term.value.split(","):
            found.append(names.get(match_key(word)) or names.get(option_meaning(word)))
            if not found[-1] and shared.kind == "enum" and _has_all_options(combination, shared):
                hint = suggest(word, shared.options, "options")
                raise UsageError(f"'{key}' has no option '{word}'. {hint}")
    is_plain = all(found) and not any(term.operator for term in terms)
    return list(filter(None, found)) if is_plain else []


def _has_all_options(combination: Combination, shared: SharedCondition) -> bool:
    forms = ((site.form, sure(shared.sites.get(n))) for n, site in combination.members.items())
    own = [condition_of(form, key) if form and key else None for form, key in forms]
    return all(one and one.domain.options and not one.domain.partial for one in own)


def _label(site: str, key: str, shared: SharedCondition, option: str) -> str | None:
    """Return a site's label for a shared option, or None if it is known to have none."""
    label = shared.options[option].get(site, option)
    if label is not None and label.startswith(DOUBT):
        guess = "" if label == DOUBT else f" ({label})"
        raise _NotAskedError(
            f"its match for {key}={option} is in doubt{guess}. Edit the combined file."
        )
    return label


def _own_terms(
    plan: SitePlan, keys: list[str], terms: list[Term], labels: list[str | None]
) -> list[Term]:
    if len(keys) == 2:
        return _terms_for_two_boxes({"low": keys[0], "high": keys[1]}, terms)
    (key,) = keys
    if not labels:
        return [replace(term, key=key) for term in terms]
    condition = plan.site.form and condition_of(plan.site.form, key)
    if not (condition and condition.domain.options and not condition.domain.partial):
        if labels[1:] or not labels[0]:
            raise UsageError("it takes one value")
        return [Term(key, labels[0])]
    offered = [it for it in labels if it and find_choice(it, condition.domain.options)]
    return [Term(key, it) for it in offered or [labels[0] or terms[0].value]]


def _terms_for_two_boxes(keys: dict[End, str], terms: list[Term]) -> list[Term]:
    if any(operator_family(term.operator or "eq") not in ("eq", "gte", "lte") for term in terms):
        raise UsageError("it takes only the ends of a range")
    ends, own = ends_of(terms), []
    for end, key in keys.items():
        text = ends.at(end)
        if not text:
            continue
        if not key:
            raise UsageError("it takes only one end of that range")
        # A box for one end takes a day, so a month becomes its first or its last.
        if looks_like_date(text):
            first, last = period_asked(text, key)
            text = str(first if end == "low" else last)
        own.append(Term(key, text))
    return own


def _lacks_option(site: Site, terms: list[Term], *, is_known: bool) -> bool:
    """Return whether a known option is absent. Raise `UsageError` if the form cannot ask."""
    assert site.form
    lacks = False
    for binding in bind(site.form, with_fixed_dates(site.form, terms, clock.today())):
        condition = condition_of(site.form, binding.key)
        try:
            if condition and not (condition.domain.partial or condition.depends_on):
                control_values(site.form, condition, binding)
        except NoSuchOptionError:
            if not is_known and terms[-1] in binding.terms:
                raise
            lacks = True
    return lacks
