"""The studio's web server."""

import json
import secrets
import threading
import webbrowser
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict
from functools import lru_cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from fastapi import Body, FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse
from starlette.routing import Mount, Router
from starlette.types import ASGIApp

from deepwell.credentials import redact
from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.local_server import AccessControl, run_server
from deepwell.studio.checked_query import checked_query
from deepwell.studio.dispatcher import Dispatcher, failure_of
from deepwell.studio.form_inputs import FormInputs
from deepwell.studio.sanitize import fetch_asset
from deepwell.studio.session import AssetStore, StudioSession
from deepwell.studio.target import read_target

_STATIC = {file.name: file for file in files("deepwell.studio").joinpath("static").iterdir()}
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_BASE_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'"
_STUDIO_POLICY = (
    f"{_BASE_POLICY}; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; frame-ancestors 'none'"
)
_DATA_POLICY = f"{_BASE_POLICY}; sandbox"
_HEADERS = {
    "Content-Security-Policy": _DATA_POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
_CONCURRENT_ASSETS = 4


def open_studio(
    source: str | Path,
    *,
    wrapper: str | Path | None = None,
    output: str | Path | None = None,
    port: int = 0,
    browser: bool = True,
    ready: Callable[[str], object] = print,
    session: str | Path | None = None,
    web: Web | None = None,
) -> None:
    """Serve the studio on loopback until interrupted.

    `source` is a URL, a saved page, a wrapper file or a site file. `output` is the file that Save
    writes. `ready` gets the address, with its token. `session` is a login file, which the
    command that repeats the job will name too; a `web` that is given must have been made with it.
    """
    wrapper_file, output_file, login = (Path(p) if p else None for p in (wrapper, output, session))
    target = read_target(str(source), wrapper_file, output_file)
    token = secrets.token_urlsafe(24)
    with nullcontext(web) if web else Web(session=login) as shared:
        dispatcher = Dispatcher(StudioSession(target, output_file, login, shared))

        def start(root: str) -> None:
            address = f"{root}?token={token}"
            ready(address)
            dispatcher.dispatch("open_page", {})
            if browser:
                # A text-mode browser would hold this call until it is closed.
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

        with dispatcher.session.scratch:
            run_server(_create_app(dispatcher, token), "127.0.0.1", port, start)


def _create_app(dispatcher: Dispatcher, token: str) -> ASGIApp:
    # Modules import one another with no token, and hold nothing of the user's.
    static_paths = {f"/static/{name}" for name in _STATIC}
    store = dispatcher.session.store
    assets = Mount("/assets", AccessControl(_assets_app(store), token=store.token))
    studio = AccessControl(_studio_app(dispatcher), token=token, open_paths=static_paths)
    return Router([assets], redirect_slashes=False, default=studio)


def _response(
    body: str | bytes, media_type: str, policy: str = _DATA_POLICY, status: int = 200
) -> Response:
    return Response(body, status, _HEADERS | {"Content-Security-Policy": policy}, media_type)


def _json(data: object, status: int = 200) -> Response:
    return _response(json.dumps(redact(data)), "application/json", status=status)


def _assets_app(store: AssetStore) -> FastAPI:
    app = FastAPI(openapi_url=None)
    fetch = lru_cache(maxsize=512)(partial(fetch_asset, proxy_url=store.proxy_url))
    limiter = CapacityLimiter(_CONCURRENT_ASSETS)

    @app.get("/{name}")
    async def proxy(name: str) -> Response:
        if name not in store.assets:
            raise HTTPException(404)
        found = await run_sync(fetch, store.assets[name], limiter=limiter, abandon_on_cancel=True)
        if not found:
            raise HTTPException(404)
        response = _response(*found)
        response.headers["Cache-Control"] = "private, max-age=3600"
        return response

    return app


def _studio_app(dispatcher: Dispatcher) -> FastAPI:
    app, session = FastAPI(openapi_url=None), dispatcher.session

    @app.exception_handler(DeepwellError)
    def on_error(_: Request, error: DeepwellError) -> Response:
        return _json(failure_of(error), 400)

    @app.exception_handler(IndexError)
    def on_unknown_page(_: Request, error: IndexError) -> Response:
        return _json({"error": "There is no such page."}, 404)

    @app.get("/")
    def home() -> Response:
        return _response(_STATIC["index.html"].read_bytes(), "text/html", _STUDIO_POLICY)

    @app.get("/static/{name}")
    def static(name: str) -> Response:
        if Path(name).suffix not in _MEDIA_TYPES or name not in _STATIC:
            raise HTTPException(404)
        return _response(_STATIC[name].read_bytes(), _MEDIA_TYPES[Path(name).suffix])

    @app.get("/frame/{page}")
    def frame(page: int, request: Request) -> Response:
        """Return an empty document, in which the studio's script builds the snapshot."""
        assets = f"data: {request.base_url}assets/"
        policy = (
            f"{_BASE_POLICY}; style-src 'unsafe-inline' {assets}; img-src {assets}; "
            f"font-src {assets}; frame-ancestors 'self'; sandbox allow-same-origin"
        )
        doctype = "<!doctype html>" * session.store.pages[page].sanitized.is_standards_mode
        return _response(f"{doctype}<html>", "text/html", policy)

    @app.get("/api/nodes/{page}")
    def nodes(page: int) -> Response:
        return _json(session.store.pages[page].sanitized.rows())

    @app.get("/api/form/{form}")
    def form_picture(form: int) -> Response:
        return _response(session.choices.forms[form].picture, "image/png")

    @app.post("/api/conditions/{form}")
    def conditions(form: int, inputs: FormInputs) -> Response:
        checked = checked_query(session.site_for(form), inputs)
        return _json(
            {"conditions": list(map(asdict, checked.conditions)), "errors": checked.errors}
        )

    @app.get("/api/state")
    def state(job: int | None = None) -> Response:
        return _json(dispatcher.state(job))

    @app.get("/api/question")
    def question() -> Response:
        return _json(dispatcher.question())

    @app.get("/api/records")
    def records(number: int = -1) -> Response:
        path = session.exported_files[number]
        return FileResponse(path, 200, _HEADERS, "application/octet-stream", filename=path.name)

    @app.post("/api/stop")
    def stop() -> Response:
        dispatcher.stop()
        return state()

    @app.post("/api/do/{action}")
    def do(action: str, arguments: Annotated[dict[str, Any], Body()]) -> Response:
        return _json(dispatcher.dispatch(action, arguments))

    return app
