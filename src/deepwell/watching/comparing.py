"""Compares the records of a run with those that the state has."""

from collections.abc import Collection, Sequence
from functools import cached_property

from deepwell.digests import digest
from deepwell.language.ages import is_age
from deepwell.output.comparison import changed_values, comparable, content_of
from deepwell.output.pairing import Pairing, identifying_fields, key_of
from deepwell.records import FILES_KEY, SITE_KEY, Record, fields_of
from deepwell.sites.identity.record_id import is_link
from deepwell.sites.recall import LONE_HIT
from deepwell.values.shown_dates import is_only_date
from deepwell.watching.model import KnownList, KnownRecord, ListUpdate, RecordUpdate, Sighting
from deepwell.watching.reading import ListReading
from deepwell.watching.volatile import SAMPLE, RecordPair, lasting, text_of_row, volatile_parts


class ListComparison:
    """One reading of a list, against what was known of it. `ignored` fields are not compared."""

    def __init__(self, known: KnownList, reading: ListReading, ignored: Collection[str]) -> None:
        self._known, self._reading = known, reading
        queries = {record.query for record in known.records}
        self._earlier_urls = {query.url for query in queries}
        # A field that was added to the site's file, or taken from it, is no news of the site.
        edited = (set(query.fields) ^ set(reading.query.fields) for query in queries)
        self._ignored = {SITE_KEY, *ignored}.union(*edited)
        self._old = [self._compared(known.record) for known in known.records]
        self._new = [self._compared(seen.record) for seen in reading.sightings]
        self._pairing = Pairing(self._old, self._new)
        self._volatile = known.volatile

    def update(self) -> ListUpdate:
        """Return each listed record with its changes, and the known ones that were not listed."""
        pairing = self._pairing
        pairing.pair_equal()
        same_text = self._same_text_pairs()
        found = volatile_parts(same_text, self._new, self._known.volatile)
        self._volatile = found - set(self._reading.key)
        # A file may have been replaced by that of another site, whose ids mean other records.
        is_same_site = same_text or self._reading.query.url in self._earlier_urls
        if is_same_site and not pairing.is_done:
            self._pair_changed()
        listed = [self._record_update(at) for at in range(len(self._new))]
        missing = [self._known.records[at] for at in pairing.unpaired_old]
        return ListUpdate(self._reading.query, listed, missing, self._volatile)

    def _compared(self, record: Record) -> Record:
        """Return a record without its ignored fields and deepwell's own keys."""
        return {n: v for n, v in fields_of(record).items() if n not in self._ignored}

    def _row(self, record: Record) -> Record:
        """Return the fields that the list shows, without those of the record's own pages."""
        return {name: record[name] for name in self._reading.row_fields if name in record}

    def _lasting(self, record: Record) -> Record:
        return lasting(record, self._volatile)

    def _same_text_pairs(self) -> list[RecordPair]:
        """Return a sample of the pairs of an old and a new record whose rows have one text."""
        old, new = self._pairing.unpaired_old, self._pairing.unpaired_new
        by_text = Pairing([self._old[at] for at in old], [self._new[at] for at in new])
        if not by_text.is_done:
            by_text.pair_by_values(
                [text_of_row(self._row(self._old[at])) for at in old],
                [text_of_row(self._row(self._new[at])) for at in new],
            )
        equal = list(self._pairing.old_of.items())
        differing = [(new[new_at], old[old_at]) for new_at, old_at in by_text.old_of.items()]
        return [
            (self._known.records[old_at].record, self._values_read(new_at))
            for new_at, old_at in equal[:SAMPLE] + differing[:SAMPLE]
        ]

    def _values_read(self, at: int) -> Record:
        """Return the values of a new record that came from the site, and not from the state."""
        seen = self._reading.sightings[at]
        values = self._new[at] if seen.pages == "read" else self._row(self._new[at])
        return values | {"_page": seen.record.get("_page")}

    def _pair_changed(self) -> None:
        """Pair the records that are not equal, by the surest signs first."""
        pairing, key = self._pairing, self._reading.key
        pairing.pair_alike(lambda record: content_of(self._lasting(record)))
        pairing.pair_by_identity(key, self._identity_values)
        if not self._key_fields:
            self._pair_by_links()
        unpaired = (self._old[at] for at in pairing.unpaired_old)
        aged = {name for record in unpaired for name, value in record.items() if is_age(value)}
        # Equal rows, of which a page has changed or failed, or an age has turned into a date.
        unsure = self._lone_hit_fields([*self._known.records, *self._reading.sightings])
        left_out = aged | unsure | self._volatile
        pairing.pair_alike(lambda record: content_of(lasting(self._row(record), left_out)))

    def _identity_values(self, record: Record) -> Record:
        """Return what may identify a record: its key, or else its row, which is always read."""
        return self._lasting(record if self._reading.key else self._row(record))

    def _pair_by_links(self) -> None:
        """Pair by the rows' own links, unless a record that is already paired has a new one."""
        old = [known.link for known in self._known.records]
        new = [seen.link for seen in self._reading.sightings]
        pairs = self._pairing.old_of.items()
        if LONE_HIT not in (*old, *new) and all(
            new[new_at] == old[old_at] for new_at, old_at in pairs
        ):
            self._pairing.pair_by_values(old, new)

    def _lone_hit_fields(self, sightings: Sequence[KnownRecord | Sighting]) -> set[str]:
        """Return the row's fields in which a lone hit's own page differs from a list.

        It has other links, and may lack a value.
        """
        lone = [self._row(seen.record) for seen in sightings if seen.link == LONE_HIT]
        has_row = len(lone) < len(sightings)
        cells = (cell for row in lone for cell in row.items())
        return {name for name, value in cells if is_link(value) or (has_row and not value)}

    @cached_property
    def _key_fields(self) -> Sequence[str]:
        return self._reading.key or identifying_fields([self._new], self._identity_values)[:1]

    def _key(self, record: Record) -> str:
        """Return the value that identifies a record, or else a digest of its row."""
        key = " ".join(key_of(record, self._key_fields, self._lasting)).strip()
        return key or digest(content_of(self._lasting(self._row(record))))

    def _record_update(self, at: int) -> RecordUpdate:
        seen, old_at = self._reading.sightings[at], self._pairing.old_of.get(at)
        if old_at is None:
            return RecordUpdate(seen, None, self._key(self._new[at]), {})
        known, old = self._known.records[old_at], self._old[old_at]
        if old == self._new[at] and seen.pages != "failed":
            return RecordUpdate(seen, known, None, {})
        if seen.pages in ("failed", "unlinked"):
            seen = self._with_earlier_pages(seen, known.record)
        new = self._compared(seen.record)
        before = self._changed_values(old, new, self._lone_hit_fields([known, seen]))
        return RecordUpdate(seen, known, self._key(new), before)

    def _with_earlier_pages(self, seen: Sighting, earlier: Record) -> Sighting:
        """Return a record whose pages were not read with the values that they last had."""
        names = [name for name in self._compared(earlier) if name not in self._reading.row_fields]
        names += [FILES_KEY] if FILES_KEY in earlier and seen.pages == "failed" else []
        return Sighting(seen.record | {n: earlier[n] for n in names}, seen.link, seen.pages)

    def _changed_values(self, old: Record, new: Record, unsure: set[str]) -> Record:
        """Return the old value of each field whose change is news, but for the `unsure` ones."""
        names = [name for name in changed_values(old, new) if name not in unsure]
        sides = (self._lasting({name: side.get(name) for name in names}) for side in (old, new))
        return {
            name: old.get(name)
            for name in changed_values(*sides)
            if not (_has_aged(old.get(name), new.get(name)) or _is_copied_column(name, old, new))
        }


def _has_aged(old: object, new: object) -> bool:
    """Return whether an age, such as "6 days ago", has given way to a date."""
    return is_age(old) and isinstance(new, str) and is_only_date(new)


def _is_copied_column(name: str, old: Record, new: Record) -> bool:
    """Return whether only one side has a column such as `detail_status`, and it equals `status`.

    A guess splits such a column off when any record of the run shows two values.
    """
    if name in old and name in new:
        return False
    record = old if name in old else new
    value = comparable(record[name]).casefold()
    namesakes = (other for other in record if name.endswith(f"_{other}"))
    return any(comparable(record[other]).casefold() == value for other in namesakes)
