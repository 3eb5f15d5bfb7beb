"""Makes the result page of a file. A file is a list of one page."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from deepwell.fetching.data_files import is_data_file
from deepwell.fetching.messages import Response
from deepwell.language import documents
from deepwell.pages.page import now
from deepwell.records import Record, fields_of
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.tally import ReportedTotal, Tally
from deepwell.sites.identity.record_id import RecordId, id_of_values
from deepwell.sites.routes.api.json_answer import is_total_header
from deepwell.sites.routes.api.objects import line_of
from deepwell.sites.routes.api.replies import header_values
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.files.data_file import DataFile
from deepwell.sites.routes.model import ResultPage, Row
from deepwell.sites.routes.reading.totals import read_stated
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.site import Site
from deepwell.sites.terms.constraint import Constraint, Options

log = logging.getLogger(__name__)

# A file may hold one page of a list, and the sizes of pages are multiples of these.
_UNITS_OF_PAGE_SIZES = (5, 12, 16)


def file_answer(submission: Submission, document: Document) -> Response | None:
    """Return the file that a query has brought in place of a page, or None.

    A page may lead on to it, or a script may fetch it and leave the form's page as it was. Such a
    file counts only as an attachment, since pages load data of their own too.
    """
    file, before = document.data_file, submission.before
    if file and is_direct(file, document):
        return file
    has_stayed = before and not submission.navigated and document.view.all_lines <= before.all_lines
    replies = [file] if file else document.replies if has_stayed else []
    return next((one for one in reversed(replies) if _is_attachment(one)), None)


def is_direct(file: Response, document: Document) -> bool:
    """Return whether a file is the reply to the request for a page, with only redirects between."""
    pages = [each.response for each in document.exchanges if each.navigation and each.response]
    return [page for page in pages if not page.is_redirect] == [file]


def _is_attachment(reply: Response) -> bool:
    return "attachment" in (reply.header("content-disposition") or "") and is_data_file(reply)


def file_page(site: Site, submission: Submission, file: DataFile) -> ResultPage:
    """Return the page for a query that the site has answered with a file."""
    log.info("Reading the answer as a file of %d rows.", len(file.records))
    filters = [own for own in submission.constraints if not _chooses_the_format(own, file)]
    page = page_of_file(replace(submission, constraints=filters), file)
    facts = [*page.facts, *_changed_columns(site, file)]
    if not page.rows:
        facts.append(Observation(Sign.NO_RESULTS, "the site's file has headings and no rows"))
    elif not _may_be_cap(len(page.rows), site, file):
        facts.append(Observation(Sign.NO_CAP, "the file does not stop at a usual limit"))
    return replace(page, facts=facts)


def page_of_file(submission: Submission, file: DataFile) -> ResultPage:
    """Return a file's rows, with what it says of their number and its doubts."""
    has_words = bool(submission.words)
    rows = [
        Row(record, row_id(record), at, text=line_of(record) if has_words else "")
        for at, record in enumerate(file.records)
    ]
    facts = [Observation(Sign.ODD_FILE, key=doubt) for doubt in file.table.doubts[:1]]
    if file.is_cut:
        facts.append(Observation(Sign.UNENDED_FILE))
    if "link next" in header_values(file.response):
        facts.append(Observation(Sign.NO_WAY_TO_MORE))
    return ResultPage(
        "api",
        submission,
        file,
        rows=rows,
        facts=facts,
        total=_stated(file),
        url=file.response.url,
        fetched_at=now(),
    )


def row_id(record: Record) -> RecordId:
    return id_of_values(fields_of(record))


def _stated(file: DataFile) -> ReportedTotal:
    """Return the total that a file's headers or its notes state."""
    count = len(file.records)
    for name, value in header_values(file.response).items():
        if is_total_header(name) and value.isascii() and value.isdecimal():
            return ReportedTotal((int(value),))
    stated = read_stated(file.table.notes, count)
    # Any other bare number in a title is likelier a year than a count.
    return stated.with_hint_as_total() if stated.hint == count else replace(stated, hint=None)


def _chooses_the_format(constraint: Constraint, file: DataFile) -> bool:
    """Return whether a term such as `output=csv` asked for the file. Control queries keep it."""
    if constraint.words or constraint.key in file.columns:
        return False
    chosen = constraint.mentions if isinstance(constraint.value, Options) else ()
    texts = (str(constraint), *chosen)
    return documents.DATA_FORMAT.search(*texts) or documents.EXPORT.match(constraint.key)


def _changed_columns(site: Site, file: DataFile) -> Iterator[Observation]:
    gone = [] if site.wrapper else [name for name in site.field_names if name not in file.columns]
    if gone:
        message = (
            f"The site's file no longer has the columns {', '.join(gone)}. Save the site anew."
        )
        yield Observation(Sign.DRIFT, key=message)


def _may_be_cap(count: int, site: Site, file: DataFile) -> bool:
    """Return whether a site might stop a file at this count. A test of that costs a larger file."""
    if count == site.facts.cap:
        return True
    is_published = site.submit == "none" and not urlsplit(file.response.url).query
    # A file that no query asks for has no pages, so a count such as 120 is no cap.
    if is_published and count > 25 and count % 10 == 0 and count % 25 != 0:
        return False
    is_page_size = any(count % unit == 0 for unit in _UNITS_OF_PAGE_SIZES)
    is_round_with_headings = (count + 1) % 50 == 0
    return is_page_size or is_round_with_headings or Tally(count).is_usual_cap
