"""Fetches the file behind a list's export control, in the session of the search."""

from contextlib import closing, nullcontext

from deepwell.errors import SiteError
from deepwell.fetching.data_files import is_data_file
from deepwell.fetching.messages import Request, Response, raise_for_status
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.files.data_file import DataFile, read_reply
from deepwell.sites.routes.files.export_controls import (
    ExportControl,
    export_controls,
    is_safe_request,
)
from deepwell.sites.routes.reading.list_reader import HtmlCapture
from deepwell.sites.routes.window import Window

_NO_FILE = "It brings no CSV file or workbook."


def fetch_export(control: ExportControl, capture: HtmlCapture, window: Window) -> DataFile:
    """Return the file that a control of a page gives. Raise `DeepwellError` if it gives none."""
    outcome = control.request or _pressed(control, capture, window)
    window.share_cookies()
    reply = _sent(outcome, capture, window) if isinstance(outcome, Request) else outcome
    file = read_reply(reply)
    if not isinstance(file, DataFile):
        raise SiteError(_NO_FILE)
    return file


def _sent(request: Request, capture: HtmlCapture, window: Window) -> Response:
    """Return the file that a request brings, at once or by a page that asks for its format."""
    document = Document.fetch_answer(window.session, request, capture.document.url)
    if not document.data_file:
        raise_for_status(document.view.page)
        known = {each.request for each in export_controls(capture.document.view, ())}
        offered = (each.request for each in export_controls(document.view, ()))
        if onward := next((one for one in offered if one and one not in {request, *known}), None):
            document = Document.fetch_answer(window.session, onward, document.url)
    if not document.data_file:
        raise SiteError(_NO_FILE)
    return document.data_file


def _pressed(control: ExportControl, capture: HtmlCapture, window: Window) -> Request | Response:
    """Press a control that a script works. Return the file, or the request that it would send.

    Its script may only read, and no request for a page is sent until its address has been checked.
    """
    with nullcontext() if window.is_open else closing(window):
        if not window.is_open:
            window.open(capture.document.served)
        scripted = (each for each in export_controls(window.look(), ()) if not each.request)
        live = next((each for each in scripted if each.label == control.label), None)
        if not live:
            raise SiteError("It is not on the page that the browser shows.")
        with window.tab.staying(only_reads=True):
            traffic = window.click(live.element)
    for exchange in traffic.exchanges:
        request, response = exchange.request, exchange.response
        if response and is_data_file(response):
            return response
        if exchange.navigation and is_safe_request(request, live.element, capture.document.url):
            kept = tuple(pair for pair in request.headers if pair[0] == "content-type")
            return Request(request.url, request.method, request.body, kept)
    raise SiteError(_NO_FILE)
