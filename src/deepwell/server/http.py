"""`serve`: a GET endpoint for each saved site."""

from collections.abc import Callable, Generator, Sequence
from importlib.resources import files
from itertools import chain
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from fastapi.security import HTTPBearer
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
from deepwell.local_server import AccessControl, is_loopback, run_server
from deepwell.output.text import as_json
from deepwell.server.schemas import (
    RESERVED_NAMES,
    Schema,
    input_schemas,
    reply_schema,
)
from deepwell.server.service import Endpoint, load_endpoints
from deepwell.sites.terms.syntax import Term
from deepwell.version import __version__

_DEFAULT_LIMIT = 1000
_JSON_LINES = "application/x-ndjson"
_ERROR_STATUSES = {
    "422": "A parameter is unknown, or the form cannot ask it.",
    "429": "Too many callers at once, or the login is in use.",
    "502": "The site failed, or its page could not be read.",
    "504": "The site took too long.",
}
_TOKEN_STATUSES = {"401": "The token is missing or wrong."}
_FORMAT_SCHEMA = {
    "type": "string",
    "enum": ["json", "jsonl"],
    "description": "jsonl streams every record.",
}
_ERROR_SCHEMA = {
    "type": "object",
    "properties": {"error": {"type": "string"}},
    "required": ["error"],
}


def _error_response(_: Request, error: Exception) -> Response:
    if isinstance(error, BusyError):
        return JSONResponse({"error": str(error)}, 429, {"Retry-After": "1"})
    timed_out = any(isinstance(each, FetchTimeoutError) for each in (error, error.__cause__))
    is_bad_request = isinstance(error, UsageError | QueryRejectedError)
    status = 422 if is_bad_request else 504 if timed_out else 502
    return JSONResponse({"error": str(error)}, status)


def _json_lines(
    endpoint: Endpoint, terms: list[Term], limit: int | None
) -> Generator[str, None, None]:
    with endpoint.caller_slot(), endpoint.results(terms, limit) as results:
        try:
            yield from (as_json(record) + "\n" for record in results)
        except IncompleteError as error:
            if not results.count:
                raise endpoint.classify_error(terms, error) from error.__cause__
            # The status code has been sent already, so the last line reports the failure.
            last = {"_complete": False, "_problems": error.problems}
            yield as_json(last | {"_evidence": results.evidence.model_dump()}) + "\n"


def _handler(endpoint: Endpoint) -> Callable[[Request], Response]:
    def search(request: Request) -> Response:
        given = request.query_params
        terms = endpoint.terms([p for p in given.multi_items() if p[0] not in RESERVED_NAMES])
        wants_lines = any(kind in request.headers.get("accept", "") for kind in ("ndjson", "jsonl"))
        format = given.get("format", "jsonl" if wants_lines else "json")
        text = given.get("limit")
        if text is not None and not (text.isascii() and text.isdecimal() and len(text) < 10):
            raise UsageError("The limit is a whole number, 1 or more.")
        limit = None if text is None else int(text)
        if format == "json":
            limit = _DEFAULT_LIMIT if limit is None else limit
            return JSONResponse(endpoint.answer(terms, limit, given.get("cursor")).model_dump())
        if format != "jsonl" or given.get("cursor"):
            raise UsageError("The format is json, or jsonl, which streams and takes no cursor.")
        lines = _json_lines(endpoint, terms, limit)
        # Read now, so that a failure before the first record gives an error status.
        first = next(lines, "")
        return StreamingResponse(
            chain([first], lines), media_type=_JSON_LINES, background=BackgroundTask(lines.close)
        )

    return search


def _openapi_operation(endpoint: Endpoint, error_statuses: dict[str, str]) -> Schema:
    schemas = input_schemas(endpoint.parameters, _DEFAULT_LIMIT) | {"format": _FORMAT_SCHEMA}
    content = {
        "application/json": {"schema": reply_schema(endpoint.record_schema)},
        _JSON_LINES: {"schema": endpoint.record_schema},
    }
    failures = {
        status: {"description": text, "content": {"application/json": {"schema": _ERROR_SCHEMA}}}
        for status, text in error_statuses.items()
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
    app.add_exception_handler(DeepwellError, _error_response)
    # This only declares the scheme. `AccessControl` checks the token.
    security = [Depends(HTTPBearer(auto_error=False))] if token else []
    error_statuses = (_TOKEN_STATUSES if token else {}) | _ERROR_STATUSES
    for endpoint in endpoints:
        app.add_api_route(
            f"/{endpoint.name}",
            _handler(endpoint),
            operation_id=endpoint.name,
            summary=f"Search {endpoint.subject}",
            dependencies=security,
            openapi_extra=_openapi_operation(endpoint, error_statuses),
        )
    page = files("deepwell.server").joinpath("try.html").read_text(encoding="utf-8")
    for path in ("/", "/docs"):
        app.add_api_route(path, lambda: HTMLResponse(page), include_in_schema=False)
    return AccessControl(app, token=token, any_host=any_host, open_paths=("/", "/docs"))


def serve(
    sites: Sequence[str | Path],
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    ready: Callable[[str], object] = print,
    typed: bool = False,
    download: str | Path | None = None,
    accept_unproven: bool = False,
    web: Web | None = None,
) -> None:
    """Serve site files as an HTTP API until interrupted. `ready` is given the address."""
    if not token and not is_loopback(host):
        raise UsageError(f"Anyone who can reach {host} could use the sites. Add --token SECRET.")
    with using(web) as web:
        endpoints = load_endpoints(
            sites, web, typed=typed, download=download, accept_unproven=accept_unproven
        )
        app = create_app(endpoints, token=token, any_host=not is_loopback(host))
        run_server(app, host, port, ready)
