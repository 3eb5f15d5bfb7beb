"""Runs the queries of one watched site, and stores what they show."""

import logging
import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from deepwell.errors import DeepwellError, UsageError, suggest
from deepwell.inference.columns import ColumnSurvey
from deepwell.records import FILES_KEY, QUERY_KEY, SITE_KEY, Record
from deepwell.sites.combined.plan import SitePlan
from deepwell.sites.downloads.kinds import Downloads
from deepwell.sites.engine.site_queries import SiteQueries
from deepwell.sites.evidence.verdict import Finding
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.terms.syntax import parse_query
from deepwell.watching.absence import absences
from deepwell.watching.comparing import ListComparison
from deepwell.watching.database import StateFileError
from deepwell.watching.guesses import guesses_of
from deepwell.watching.memory import PageMemory
from deepwell.watching.model import KnownList, KnownRecord, ListUpdate, SentQuery
from deepwell.watching.options import WatchOptions
from deepwell.watching.outcome import SiteOutcome
from deepwell.watching.reading import ListReading, SiteReader
from deepwell.watching.state import WatchState
from deepwell.watching.targets import WatchedSite
from deepwell.watching.typed_changes import typed_changes

log = logging.getLogger(__name__)

# A weekly job with `--recheck 7d` may begin a little earlier than it did last week.
_SHARE_OF_AGE_THAT_IS_DUE = 0.95
_UNPROVEN_EMPTY = Finding(
    "whole",
    "contradicted",
    "No record was found, but the site does not say that it has none. Look at it in a browser.",
)


class SiteWatch:
    """One site in one run. `id` is its row in the state."""

    def __init__(
        self,
        site: WatchedSite,
        id: int,
        state: WatchState,
        reader: SiteReader,
        options: WatchOptions,
    ) -> None:
        self.id = id
        self.outcome = SiteOutcome(
            site.plan.name, site.plan.site.url, since=state.last_reported(id)
        )
        self._site = site
        self._with_guesses = state.site_with_guesses(id, site.plan.site)
        self._state, self._reader, self._options = state, reader, options
        self._downloads = Downloads(options.download) if options.download else None
        self._batch = SiteQueries(self._with_guesses, None) if site.batch else None
        self._survey = ColumnSurvey()

    def run(self) -> None:
        """Run and store each query. What goes wrong is left in the outcome."""
        try:
            for label, plan in (self._site.batch or {"": self._site.plan}).items():
                self._run_query(replace(plan, site=self._with_guesses), label)
        except StateFileError:
            raise
        except DeepwellError as error:
            self.outcome.problems.append(str(error))
        except Exception as error:  # A fault that one site sets off must not stop the others.
            log.debug("%s failed.", self.outcome.name, exc_info=True)
            name = type(error).__name__
            self.outcome.problems.append(f"Unexpected {name}. Please report it, with -v's log.")

    def take_changes(self, changes: Sequence[Record]) -> tuple[list[Record], list[str]]:
        """Put the changes in the outcome. Return them with any types, and the columns of dates."""
        named = [change | {SITE_KEY: self.outcome.name} for change in changes]
        self.outcome.changes = named
        if self._options.typed:
            return typed_changes(named, self._survey, self._site)
        return named, []

    def _run_query(self, plan: SitePlan, label: str) -> None:
        """Run one query, compare its records with the known ones, and store the result."""
        known = self._state.known(self.id, label)
        memory = PageMemory(known, plan.columns, self._options.ignore, self._is_fresh)
        options = RunOptions(self._options.limit, downloads=self._downloads, recall=memory)
        reading = self._reader.read(self._site, plan, options, self._batch)
        if known.records and reading.is_empty_without_proof:
            reading.findings.append(_UNPROVEN_EMPTY)
        self._note_reading(reading, label)
        if reading.is_misread or not (reading.sightings or reading.is_complete):
            return
        self._check_key(reading)
        if label:
            for seen in reading.sightings:
                seen.record[QUERY_KEY] = label
        update = ListComparison(known, reading, self._options.ignore).update()
        if reading.is_complete:
            update.absences = absences(
                update.missing, reading, partial(self._ids_not_found, plan, known)
            )
        self._state.store(self.id, label, update, guesses_of(reading.site, self._site.plan.site))
        self._note_counts(update, is_limited=reading.is_limited)

    def _is_fresh(self, known: KnownRecord) -> bool:
        """Return whether a record's stored values and documents can be used, and not read anew."""
        if not known.pages_read_at or known.query.fields != self._site.fields:
            return False
        if (recheck := self._options.recheck) is not None:
            now, then = map(datetime.fromisoformat, (self._state.now, known.pages_read_at))
            if abs(now - then) >= recheck * _SHARE_OF_AGE_THAT_IS_DUE:
                return False
        if not self._downloads:
            return True
        files, folder = known.record.get(FILES_KEY), self._downloads.folder.path
        return files is not None and all((folder / file["path"]).is_file() for file in files)

    def _check_key(self, reading: ListReading) -> None:
        """Raise for a key that the records lack, before they are stored by it."""
        fields = {name for seen in reading.sightings for name in seen.record}
        for name in self._site.key if fields else ():
            if name not in fields and name not in self._site.fields:
                valid = [*reading.row_fields, *self._site.fields]
                raise UsageError(
                    f"--key: there is no field '{name}'. {suggest(name, valid, 'fields')}"
                )

    def _ids_not_found(
        self, plan: SitePlan, known: KnownList, earlier: SentQuery
    ) -> Collection[int] | None:
        """Return the ids of the records that an earlier query now lacks, or None if it fails."""
        log.info("Asking %s again, to see which records are gone.", shlex.join(earlier.terms))
        site = plan.site.but(profile=None)
        again = replace(plan, site=site, terms=list(parse_query(earlier.terms)), filters=[])
        memory = PageMemory(known, plan.columns, self._options.ignore, lambda _: True)
        needs_pages = not set(self._site.key) <= set(self.outcome.row_fields)
        options = RunOptions(recall=memory if needs_pages else _no_pages)
        reading = self._reader.read(self._site, again, options)
        if not reading.is_complete:
            return None
        update = ListComparison(known, reading, self._options.ignore).update()
        return {record.id for record in update.missing}

    def _note_reading(self, reading: ListReading, label: str) -> None:
        outcome, query = self.outcome, reading.query
        outcome.problems += (f"{label}: {text}" if label else text for text in reading.problems)
        outcome.row_fields = list(reading.row_fields)
        shared = map(str, self._site.plan.terms) if label else query.terms
        outcome.conditions = [*shared, *query.filters, *query.defaults]
        if self._options.typed:
            for seen in reading.sightings:
                self._survey.add(seen.record)

    def _note_counts(self, update: ListUpdate, *, is_limited: bool) -> None:
        outcome = self.outcome
        outcome.was_read = True
        outcome.count += len(update.listed)
        outcome.left += list(update.absences.values()).count("left")
        if not is_limited:
            outcome.in_doubt += len(update.missing) - len(update.absences)


def _no_pages(page: ResultPage) -> dict[int, Record]:
    """Recall every row with no values, so that no record's page is opened."""
    return {row.index: {} for row in page.rows}
