"""Gives changes their types as they are printed. The state keeps the site's texts."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.inference.columns import ColumnSurvey, ColumnTypes
from deepwell.records import BEFORE_KEY, UNITS_KEY, Record
from deepwell.sites.engine.type_hints import type_hints
from deepwell.watching.targets import WatchedSite


def typed_changes(
    changes: Sequence[Record], survey: ColumnSurvey, site: WatchedSite
) -> tuple[list[Record], list[str]]:
    """Return the typed changes, and their columns of dates. `survey` has today's records."""
    for change in changes:
        survey.add(change)
        survey.add(change.get(BEFORE_KEY, {}))
    hints = type_hints(site.plan.site).renamed(site.plan.columns)
    types = survey.settle(replace(hints, kept=[*hints.kept, *site.key]))
    return [_typed(change, types) for change in changes], types.dates


def _typed(change: Record, types: ColumnTypes) -> Record:
    typed = types.apply(change)
    if BEFORE_KEY in change:
        typed[BEFORE_KEY] = types.apply(change[BEFORE_KEY])
        typed[BEFORE_KEY].pop(UNITS_KEY, None)
    return typed
