"""Reads the lines of a resume file of version 1, which held findings and not facts."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, get_args

from deepwell.sites.evidence.facts import Sign
from deepwell.sites.evidence.summary import FIRST_SECTION
from deepwell.sites.evidence.verdict import Claim
from deepwell.sites.identity.record_id import id_of_values
from deepwell.sites.routes.model import Row
from deepwell.sites.terms.syntax import parse_query

Entry = dict[str, Any]


def migrated(entry: Entry) -> Entry:
    """Return a line of either version as version 2 has it, apart from its rows."""
    if "bookmark" in entry:
        return {"query": entry["query"], "checkpoint": _checkpoint(entry)}
    if "done" in entry and "findings" not in entry:
        passed = [
            _finding(claim, "shown", "an earlier run read it to its end")
            for claim in get_args(Claim)
        ]
        failed = [_finding("whole", "contradicted", problem) for problem in entry["problems"]]
        return {"done": entry["done"], "findings": failed or passed}
    if "done" in entry:
        return entry | {"findings": _findings(entry)}
    return entry


def rows(entry: Entry, fields: Sequence[str]) -> list[Row]:
    """Return a page's rows. They are known by their values in the list's `fields`."""
    found = []
    for record, _ in entry["found"]:
        values = {name: record.get(name) for name in fields or record if not name.startswith("_")}
        found.append(Row(record | {"_page": record.get("_page")}, id_of_values(values)))
    return found


def _checkpoint(entry: Entry) -> Entry:
    bookmark = entry["bookmark"]
    contrary = [_finding("read", "contradicted", problem) for problem in bookmark["problems"]]
    shifted = [{"sign": Sign.FIELD_SHIFTED, "key": name} for name in bookmark["withheld"]]
    evidence = {
        "tallies": {FIRST_SECTION: bookmark["tally"]},
        "given": bookmark["tally"]["records"],
        "unmet": bookmark.get("not_shown", []),
        "judged": [*_findings(bookmark), *contrary],
        "observed": [{"first": first, "section": FIRST_SECTION} for first in shifted],
    }
    # A split's rows that have a rank, and those that no part has covered yet, cannot be
    # recognised by their values. Such a split has no parts to go on with, and so starts again.
    is_ranked = any(len(identity) > 1 for _, identity in entry["found"])
    is_capped_blindly = bookmark.get("uncovered") and not bookmark["tally"]["stated"]["totals"]
    parts = None if is_ranked or is_capped_blindly else bookmark["parts"]
    return {
        "evidence": evidence,
        "url": bookmark["url"],
        "marks": bookmark["marks"],
        "divisions": [] if parts is None else [_division(bookmark["tally"], parts)],
    }


def _division(tally: Entry, parts: list[list[str]]) -> Entry:
    """Return the whole query of a split. Version 1 has the part that is next at the end."""
    count, stated = tally["records"], tally["stated"]
    total = stated["totals"][0] if stated["totals"] and not stated["rough"] else 0
    return {
        "own_count": count,
        "total": total if total > count else None,
        "is_cut": total > count,
        "pending": [{"terms": list(map(asdict, parse_query(part)))} for part in reversed(parts)],
    }


def _findings(entry: Entry) -> list[Entry]:
    findings = entry.get("findings", [])
    return [_finding(found["claim"], found["status"], found["message"]) for found in findings]


def _finding(claim: str, status: str, message: str) -> Entry:
    return {"claim": claim, "status": status, "message": message}
