"""Finds each site of a watch in its state, though its file was moved or its query edited."""

import os
import sqlite3
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from deepwell.watching.targets import WatchedSite


class _Identity(NamedTuple):
    """The columns of the table `sites` by which a site is recognised."""

    file: str
    member: str
    given_terms: str
    signature: str

    @property
    def place(self) -> tuple[str, ...]:
        """Return what stays the same when the site's file is edited."""
        return self.file, self.member, self.given_terms


_UPSERT = """
    insert into sites (id, name, file, member, given_terms, signature)
    values (?1, ?2, ?3, ?4, ?5, ?6) on conflict (id) do update
    set name = ?2, file = ?3, member = ?4, given_terms = ?5, signature = ?6 returning id"""


def site_ids(database: sqlite3.Connection, sites: Sequence[WatchedSite], folder: Path) -> list[int]:
    """Return the id of each site's row, which is added or brought up to date."""
    wanted = [_identity_of(site, folder) for site in sites]
    files = {identity.file for identity in wanted}
    rows = database.execute("select id, file, member, given_terms, signature from sites")
    # A file that is still there has not moved, so a copy of it does not take its history.
    stored = {
        row_id: _Identity(file, *rest)
        for row_id, file, *rest in rows
        if file in files or not (folder / file).exists()
    }
    found = _matches(wanted, stored)
    return [
        database.execute(_UPSERT, [found.get(at), site.plan.name, *wanted[at]]).fetchone()[0]
        for at, site in enumerate(sites)
    ]


def _matches(wanted: Sequence[_Identity], stored: dict[int, _Identity]) -> dict[int, int]:
    """Return by a site's index the id of an equal stored site, or else a moved or edited one."""
    found: dict[int, int] = {}
    for part in (tuple, attrgetter("signature"), attrgetter("place")):
        free = {part(old): row_id for row_id, old in stored.items() if row_id not in found.values()}
        for at, identity in enumerate(wanted):
            if at not in found and part(identity) in free:
                found[at] = free.pop(part(identity))
    return found


def _identity_of(site: WatchedSite, folder: Path) -> _Identity:
    file = site.file.resolve()
    if file.anchor == folder.anchor:
        file = Path(os.path.relpath(file, folder))
    return _Identity(file.as_posix(), site.member, site.given_terms, site.signature)
