"""The report of a watch: one page with no script, which asks for nothing outside itself."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from importlib.resources import files
from pathlib import Path

from deepwell.files import replacing
from deepwell.output.diff import CHANGE_KINDS, count_changes
from deepwell.records import CHANGE_KEY, Record
from deepwell.sites.terms.ends import ends_in, has_dots
from deepwell.sites.terms.syntax import parse_term
from deepwell.watching.outcome import SiteOutcome
from deepwell.watching.report_values import change_html, link_html, text_html

_CHANGES_IN_VIEW = 50
_MOST_PROBLEMS = 5
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="referrer" content="no-referrer">"""
_WARNINGS = {
    "failed": "failed, so its changes are not known.",
    "incomplete": "was not read completely, so it may have more changes.",
}


def write_report(sites: Sequence[SiteOutcome], started_at: str, path: Path) -> None:
    with (
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="replace") as page,
    ):
        page.writelines(f"{line}\n" for line in _page(sites, started_at))


def _page(sites: Sequence[SiteOutcome], started_at: str) -> Iterator[str]:
    headline = _headline(sites)
    yield _HEAD
    yield f"<title>{headline}, {_time(started_at)}</title>"
    yield f"<style>{files(__package__).joinpath('report.css').read_text(encoding='utf-8')}</style>"
    yield f'<header><h1>{headline}</h1><p class="note">Checked on {_time(started_at)}</p></header>'
    yield "<main>"
    yield from (_warning(site) for site in sites if site.problems)
    yield from _summary(sites)
    for number, site in enumerate(sites, 1):
        if site.changes:
            yield from _section(site, number)
    yield "</main>"
    yield (
        "<footer>Made by deepwell. A record counts as removed if the search that last found it "
        "no longer does.</footer>"
    )


def _headline(sites: Sequence[SiteOutcome]) -> str:
    counts = count_changes(change for site in sites for change in site.changes)
    if any(counts.values()):
        return ", ".join(f"{count:,}&nbsp;{kind}" for kind, count in counts.items() if count)
    if not any(site.was_read for site in sites):
        return "No site could be read"
    return "No changes in what was read" if any(site.problems for site in sites) else "No changes"


def _time(moment: str) -> str:
    local = datetime.fromisoformat(moment).astimezone()
    return f"{local.day} {local:%B %Y at %H:%M %Z}"


def _warning(site: SiteOutcome) -> str:
    problems = list(map(text_html, site.problems[:_MOST_PROBLEMS]))
    if len(site.problems) > _MOST_PROBLEMS:
        problems.append(f"And {len(site.problems) - _MOST_PROBLEMS:,} more.")
    if site.in_doubt:
        problems.append(f"Records that were not listed, and may be gone: {site.in_doubt:,}.")
    return (
        f'<div class="warning"><p><strong>{text_html(site.name)}</strong> {_WARNINGS[site.status]}'
        f"</p><ul>{''.join(f'<li>{problem}</li>' for problem in problems)}</ul></div>"
    )


def _summary(sites: Sequence[SiteOutcome]) -> Iterator[str]:
    headings = "".join(
        f"<th>{name.capitalize()}</th>" for name in ("site", *CHANGE_KINDS, "listed")
    )
    yield f"<table><thead><tr>{headings}</tr></thead><tbody>"
    for number, site in enumerate(sites, 1):
        name = text_html(site.name)
        name = f'<a href="#site-{number}">{name}</a>' if site.changes else name
        status = f' <span class="{site.status}">({site.status})</span>' if site.problems else ""
        counts = [*count_changes(site.changes).values(), site.count]
        cells = (f"{count:,}" if count or site.was_read else "?" for count in counts)
        yield f"<tr><th>{name}{status}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
    yield "</tbody></table>"


def _section(site: SiteOutcome, number: int) -> Iterator[str]:
    yield f'<section id="site-{number}"><h2>{text_html(site.name)}</h2>'
    search = text_html(", ".join(map(_in_words, site.conditions))) or "everything"
    since = f"Changes since {_time(site.since)}." if site.since else "The first run: all is new."
    yield f'<p class="note">{link_html(site.url)}, searched for {search}. {since}</p>'
    for kind in CHANGE_KINDS:
        if changes := [change for change in site.changes if change[CHANGE_KEY] == kind]:
            yield f'<section class="{kind}"><h3>{len(changes):,} {kind}</h3>'
            yield from _changes(changes, site.row_fields)
            yield "</section>"
    yield "</section>"


def _in_words(condition: str) -> str:
    """Return `received from 2024-03-01` for `received=2024-03-01..`."""
    term = parse_term(condition)
    if not term.key or term.operator:
        return condition
    key, ends = term.key.replace("_", " "), ends_in(term.value)
    if term.verbatim or not has_dots(term.value):
        return f"{key} “{term.value}”"
    bounds = (f"{word} {end}" for word, end in (("from", ends.low), ("to", ends.high)) if end)
    return " ".join([key, *bounds])


def _changes(changes: Sequence[Record], row_fields: Sequence[str]) -> Iterator[str]:
    """Yield every change. Those of a long list are folded away after the first few."""
    yield from (change_html(change, row_fields) for change in changes[:_CHANGES_IN_VIEW])
    if rest := changes[_CHANGES_IN_VIEW:]:
        yield f"<details><summary>{len(rest):,} more</summary>"
        yield from (change_html(change, row_fields) for change in rest)
        yield "</details>"
