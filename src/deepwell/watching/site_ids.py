"""Finds each site of a watch in its state, though its file was moved or its query edited."""

import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from deepwell.watching.targets import WatchedSite


class _Marks(NamedTuple):
    """What a site is recognised by."""

    file: str
    member: str
    given_terms: str
    signature: str

    @property
    def place(self) -> tuple[str, ...]:
        return self.file, self.member, self.given_terms


def site_ids(database: sqlite3.Connection, sites: Sequence[WatchedSite], folder: Path) -> list[int]:
    """Return the id of each site's row, which is added or brought up to date.

    A site is the stored one with its place and its signature, or else with either of the two.
    """
    rows = database.execute("select id, file, member, given_terms, signature from sites")
    stored = {id: _Marks(*marks) for id, *marks in rows}
    wanted = [_marks_of(site, folder) for site in sites]
    found: dict[int, int] = {}
    for likeness in (tuple, lambda marks: marks.signature, lambda marks: marks.place):
        free = {likeness(marks): id for id, marks in stored.items() if id not in found.values()}
        for at, marks in enumerate(wanted):
            if at not in found and likeness(marks) in free:
                found[at] = free.pop(likeness(marks))
    statement = (
        "insert into sites (id, name, file, member, given_terms, signature) "
        "values (?1, ?2, ?3, ?4, ?5, ?6) on conflict (id) do update "
        "set name = ?2, file = ?3, member = ?4, given_terms = ?5, signature = ?6 returning id"
    )
    return [
        database.execute(statement, [found.get(at), site.plan.name, *marks]).fetchone()[0]
        for at, (site, marks) in enumerate(zip(sites, wanted, strict=True))
    ]


def _marks_of(site: WatchedSite, folder: Path) -> _Marks:
    file = site.file.resolve()
    if file.anchor == folder.anchor:
        file = Path(os.path.relpath(file, folder))
    return _Marks(file.as_posix(), site.member, site.given_terms, site.signature)
