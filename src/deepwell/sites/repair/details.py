"""Fits the wrappers of records' own pages to those pages as they are today."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from deepwell.errors import LearningError
from deepwell.fetching.messages import raise_for_status
from deepwell.fetching.session import Session
from deepwell.pages.page import Page
from deepwell.pages.urls import address_parts
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.details.columns import sample_key
from deepwell.sites.details.links import RowLinks
from deepwell.sites.details.plan import FIRST_PAGE, RecordTab
from deepwell.sites.details.tabs import TabFinder
from deepwell.sites.repair.digested import is_digested, letters, recovered
from deepwell.sites.repair.profile import Profile
from deepwell.sites.repair.relearning import typed_like
from deepwell.sites.repair.samples import SampleMatcher
from deepwell.sites.routes.reading.records import read, without_types
from deepwell.sites.site import Site
from deepwell.wrappers import Example, Wrapper, learn


@dataclass(frozen=True)
class _Remembered:
    """A record that the profile remembers, with its pages of today by label."""

    values: Record
    pages: dict[str, Page]


def with_repaired_details(
    draft: Site, profile: Profile, view: VisiblePage, session: Session
) -> Site:
    """Return the site with wrappers that give the remembered values again. `view` is its list."""
    plan = draft.detail_plan
    if not draft.detail or not profile.details or plan.is_uncorrected_guess:
        return draft
    tabs = () if plan.is_guessed else plan.tabs
    records = list(_remembered(draft, profile, view, session, opens_tabs=bool(tabs)))
    if not records:
        raise LearningError("The remembered detail pages are not linked from the list.")
    first = _relearned(draft.detail, _examples(draft.detail, 0, FIRST_PAGE, records))
    if tabs:
        repaired = (_repaired_tab(tab, number, records) for number, tab in enumerate(tabs, 1))
        plan = plan.model_copy(update={"tabs": tuple(repaired)})
    return draft.but(
        detail=first,
        detail_plan=plan.model_copy(update={"link": None, "drawn": {}, "usual_tabs": None}),
    )


def _remembered(
    draft: Site, profile: Profile, view: VisiblePage, session: Session, *, opens_tabs: bool
) -> Iterator[_Remembered]:
    assert draft.wrapper
    listed = read(view, without_types(draft.wrapper))
    matcher = SampleMatcher(profile, view.page, listed.records)
    details = list(zip(matcher.samples, profile.details, strict=False))
    links = RowLinks(listed)
    for sample, at in matcher.matches(listed.records):
        values = next((dict(detail) for own, detail in details if own == sample), None)
        url = None if at is None else links.likeliest(at, draft.follow, draft.detail_plan.link)
        if not (url and values and any(values.values())):
            continue
        first = raise_for_status(session.get(url, view.page.url))
        pages = {FIRST_PAGE: first}
        finder = TabFinder(address_parts(url) - address_parts(view.page.url or ""), ())
        for tab in finder.unopened(VisiblePage(first)) if opens_tabs else ():
            if tab.control.url:
                pages[tab.label] = session.get(tab.control.url, first.url)
        yield _Remembered(values, pages)


def _examples(
    wrapper: Wrapper, number: int, label: str, records: Sequence[_Remembered]
) -> list[Example]:
    """Return the remembered values of a record's nth wrapper that the pages with a label show."""
    examples = []
    for record in records:
        if not (page := record.pages.get(label)):
            continue
        keys = {name: sample_key(number, name) for name in wrapper.field_names}
        values = {name: record.values[key] for name, key in keys.items() if key in record.values}
        [values] = recovered([values], page, without_types(wrapper).extract(page)[:1])
        shown = {name: value for name, value in values.items() if not _is_unrecovered(value)}
        examples.append(Example(page, [shown]))
    return examples


def _is_unrecovered(value: object) -> bool:
    if isinstance(value, list | dict):
        return any(map(_is_unrecovered, value.values() if isinstance(value, dict) else value))
    return is_digested(value)


def _repaired_tab(tab: RecordTab, number: int, records: Sequence[_Remembered]) -> RecordTab:
    """Return a taught tab under the label whose pages show the most of its remembered values."""

    def values_shown(label: str) -> tuple[int, bool]:
        examples = _examples(tab.wrapper, number, label, records)
        values = (value for example in examples for value in example.records[0].values())
        return sum(map(bool, values)), label == tab.label

    label = max(dict.fromkeys(key for record in records for key in record.pages), key=values_shown)
    if not values_shown(label)[0]:
        return tab
    examples = _examples(tab.wrapper, number, label, records)
    return RecordTab(label=label, wrapper=_relearned(tab.wrapper, examples))


def _relearned(old: Wrapper, examples: Sequence[Example]) -> Wrapper:
    """Return the wrapper itself if it still gives the examples, or else one learned from them."""
    untyped = without_types(old)
    changed: set[str] = set()
    for example in examples:
        today = next(iter(untyped.extract(example.page)), {})
        [values] = example.records
        changed |= {name for name in values if letters(today.get(name)) != letters(values[name])}
    if not changed:
        return old
    new = learn(examples, single=True)
    if missing := changed - set(new.field_names):
        raise LearningError(f"The detail field '{missing.pop()}' was not found.")
    # A field that none of the remembered records had keeps its rule.
    kept = [field for field in old.fields if field.name not in new.field_names]
    return typed_like(old, new.model_copy(update={"fields": (*new.fields, *kept)}), old.field_names)
