"""Short forms of what a watch has found."""

import sqlite3
from contextlib import closing


def news(run, field="ref"):
    """Return each change as its kind, one of its values and its old values."""
    return [(change["_change"], change[field], change.get("_before")) for change in run.changes]


def select(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()
