"""Finds the export of a query whose only hit the site shows on its own page, with no list."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from urllib.parse import parse_qsl, urlencode, urlsplit

from deepwell.errors import DeepwellError
from deepwell.fetching.messages import Request
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.terms import related_words_of, wider_queries
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.files.export_controls import ExportControl, exports_of
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.list_reader import capture_of
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import control_names

_MOST_WIDER_QUERIES = 3


def exports_for_lone_hit(answer: Answer, site: Site) -> list[ExportControl]:
    """Return the export links of a wider query's list, with this query's values in them."""
    wider = _wider_list(answer, site)
    if not wider:
        return []
    theirs = set(_sent_fields(wider))
    ours = list(dict.fromkeys(_sent_fields(answer.first)))
    changed = {name for name, _ in theirs.symmetric_difference(ours)}
    links = []
    for control in exports_of(wider):
        if control.request and control.request.method == "GET":
            address = urlsplit(control.request.url)
            fields = parse_qsl(address.query, keep_blank_values=True)
            fields = [field for field in fields if field[0] not in changed]
            fields += [field for field in ours if field[0] in changed]
            url = address._replace(query=urlencode(fields)).geturl()
            links.append(replace(control, request=Request(url)))
    return links


def _wider_list(answer: Answer, site: Site) -> ResultPage | None:
    """Return the first page of a wider query that gives a list, or None."""
    first, web = answer.first, answer.routes.window.web
    queries = wider_queries(answer.terms, first.submission.constraints, related_words_of(first))
    options = RunOptions(is_control=True, is_patient=False)
    for terms in islice(queries, _MOST_WIDER_QUERIES):
        with suppress(DeepwellError), closing(Answer.ask(site, terms, web, options)) as wider:
            page = wider.first
            if page.rows and page.route != "api" and not page.shows(Sign.OWN_PAGE):
                return page
    return None


def _sent_fields(page: ResultPage) -> Iterator[tuple[str, str]]:
    """Yield the name and the value that each of the form's controls was sent with."""
    submission, capture = page.submission, capture_of(page)
    names = control_names(submission.form) if submission.form else set()
    for request in (*submission.requests, *(capture.drawn or capture.document).requests):
        for text in (urlsplit(request.url).query, request.body.decode(errors="replace")):
            yield from (field for field in parse_qsl(text) if field[0] in names)
