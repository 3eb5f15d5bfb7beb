"""`serve`: a GET endpoint for each saved site."""

from collections.abc import Callable, Generator, Sequence
from importlib.resources import files
from itertools import chain
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.background import BackgroundTask
from starlette.types import ASGIApp

from deepwell.errors import (
    BusyError,
    DeepwellError,
    FetchTimeoutError,
    IncompleteError,
    QueryRejectedError,
    UsageError,
)
from deepwell.fetching.client import Web, using
from deepwell.local_server import Guard, is_loopback, run_server
from deepwell.output.text import as_json
from deepwell.server.schemas import (
    DEFAULT_LIMIT,
    Schema,
    paging_schemas,
    record_schema,
    reply_schema,
)
from deepwell.server.service import BROWSER_TABS, Endpoint, endpoints_of
from deepwell.sites.terms.syntax import Term
from deepwell.version import __version__

_JSON_LINES = "application/x-ndjson"
_OWN_PARAMETERS = ("limit", "cursor", "format", "token")
_FAILURES = {
    "422": "A parameter is unknown, or the form cannot ask it.",
    "429": "Too many callers at once.",
    "502": "The site failed, or its page could not be read.",
    "504": "The site took too long.",
}
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


def _failure(_: Request, error: Exception) -> Response:
    if isinstance(error, BusyError):
        return JSONResponse({"error": str(error)}, 429, {"Retry-After": "1"})
    slow = isinstance(error, FetchTimeoutError) or isinstance(error.__cause__, FetchTimeoutError)
    status = 422 if isinstance(error, UsageError | QueryRejectedError) else 504 if slow else 502
    return JSONResponse({"error": str(error)}, status)


def _lines(endpoint: Endpoint, terms: list[Term], limit: int | None) -> Generator[str, None, None]:
    with endpoint.place(), endpoint.results(terms, limit) as results:
        try:
            yield from (as_json(record) + "\n" for record in results)
        except IncompleteError as error:
            if not results.count:
                raise endpoint.blame(terms, error) from error.__cause__
            # The status is long sent, so the last line has to say it.
            yield as_json({"_complete": False, "_problems": error.problems}) + "\n"


def _handler(endpoint: Endpoint) -> Callable[[Request], Response]:
    def search(request: Request) -> Response:
        given = request.query_params
        terms = endpoint.terms([p for p in given.multi_items() if p[0] not in _OWN_PARAMETERS])
        wants_lines = any(kind in request.headers.get("accept", "") for kind in ("ndjson", "jsonl"))
        format = given.get("format", "jsonl" if wants_lines else "json")
        text = given.get("limit")
        if text is not None and not (text.isascii() and text.isdecimal() and len(text) < 10):
            raise UsageError("The limit is a whole number, 1 or more.")
        limit = None if text is None else int(text)
        if format == "json":
            reply = endpoint.answer(
                terms, DEFAULT_LIMIT if limit is None else limit, given.get("cursor")
            )
            return JSONResponse(reply.model_dump())
        if format != "jsonl" or given.get("cursor"):
            raise UsageError("The format is json, or jsonl, which streams and takes no cursor.")
        lines = _lines(endpoint, terms, limit)
        # Taken now, so that a site that fails at once is an error and not an empty stream.
        first = next(lines, "")
        return StreamingResponse(
            chain([first], lines), media_type=_JSON_LINES, background=BackgroundTask(lines.close)
        )

    return search


def _operation(endpoint: Endpoint) -> Schema:
    schemas = {name: parameter.schema for name, parameter in endpoint.parameters.items()}
    formats = {
        "type": "string",
        "enum": ["json", "jsonl"],
        "description": "jsonl streams every record.",
    }
    schemas |= paging_schemas(DEFAULT_LIMIT) | {"format": formats}
    content = {
        "application/json": {"schema": reply_schema(endpoint.site)},
        _JSON_LINES: {"schema": record_schema(endpoint.site)},
    }
    failures = {
        status: {"description": text, "content": {"application/json": {"schema": _ERROR}}}
        for status, text in _FAILURES.items()
    }
    return {
        "parameters": [
            {"name": name, "in": "query", "description": schema["description"], "schema": schema}
            for name, schema in schemas.items()
        ],
        "responses": {"200": {"description": "The records.", "content": content}, **failures},
    }


def create_app(
    endpoints: Sequence[Endpoint], *, token: str | None = None, any_host: bool = False
) -> ASGIApp:
    app = FastAPI(title="deepwell", version=__version__, docs_url=None, redoc_url=None)
    app.add_exception_handler(DeepwellError, _failure)
    for endpoint in endpoints:
        app.add_api_route(
            f"/{endpoint.name}",
            _handler(endpoint),
            operation_id=endpoint.name,
            summary=f"Search {endpoint.site.url}",
            openapi_extra=_operation(endpoint),
        )
    page = files("deepwell.server").joinpath("try.html").read_text(encoding="utf-8")
    for path in ("/", "/docs"):
        app.add_api_route(path, lambda: HTMLResponse(page), include_in_schema=False)
    return Guard(app, token=token, any_host=any_host, open_paths=("/", "/docs"))


def serve(
    sites: Sequence[str | Path],
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    ready: Callable[[str], object] = print,
    web: Web | None = None,
) -> None:
    """Serve site files as an HTTP API until interrupted. `ready` is given the address."""
    if not token and not is_loopback(host):
        raise UsageError(f"Anyone who can reach {host} could use the sites. Add --token SECRET.")
    with using(web) as web:
        web.most_tabs = BROWSER_TABS
        app = create_app(endpoints_of(sites, web), token=token, any_host=not is_loopback(host))
        run_server(app, host, port, ready)
