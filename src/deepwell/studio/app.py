"""The studio's web server."""

import json
import secrets
import threading
import webbrowser
from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from anyio import CapacityLimiter, to_thread
from fastapi import Body, FastAPI, HTTPException, Request, Response
from starlette.routing import Mount, Router
from starlette.types import ASGIApp

from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.local_server import Guard, run_server
from deepwell.studio.clerk import Clerk
from deepwell.studio.opening import open_source
from deepwell.studio.sanitize import fetch_part
from deepwell.studio.takeaway import FileExists
from deepwell.studio.workshop import Shelf, Workshop

_STATIC = files("deepwell.studio").joinpath("static")
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_LOCKED = "default-src 'none'; base-uri 'none'; form-action 'none'"
_STUDIO_POLICY = (
    f"{_LOCKED}; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; frame-ancestors 'none'"
)
_PARTS_AT_ONCE = 4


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
    wrapper_file, target, login = (Path(p) if p else None for p in (wrapper, output, session))
    opened = open_source(str(source), wrapper_file, target)
    token = secrets.token_urlsafe(24)
    with nullcontext(web) if web else Web(session=login) as shared:
        clerk = Clerk(Workshop(opened, target, login, shared))

        def start(root: str) -> None:
            address = f"{root}?token={token}"
            ready(address)
            clerk.do("open_page", {})
            if browser:
                # A text-mode browser would hold this call until it is closed.
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

        run_server(_guarded(clerk, token), "127.0.0.1", port, start)


def _guarded(clerk: Clerk, token: str) -> ASGIApp:
    # Modules import one another by plain paths, and hold nothing of the user's.
    code = {f"/static/{file.name}" for file in _STATIC.iterdir()}
    shelf = clerk.shop.shelf
    return Router(
        [Mount("/parts", Guard(_parts(shelf), token=shelf.token))],
        redirect_slashes=False,
        default=Guard(_studio(clerk), token=token, open_paths=code),
    )


def _reply(body: str | bytes, kind: str, policy: str = f"{_LOCKED}; sandbox") -> Response:
    headers = {
        "Content-Security-Policy": policy,
        "Cache-Control": "no-store",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "X-DNS-Prefetch-Control": "off",
    }
    return Response(body, media_type=kind, headers=headers)


def _json(data: object, status: int = 200) -> Response:
    response = _reply(json.dumps(data), "application/json")
    response.status_code = status
    return response


def _parts(shelf: Shelf) -> FastAPI:
    app = FastAPI(openapi_url=None)
    fetch, slots = lru_cache(maxsize=512)(fetch_part), CapacityLimiter(_PARTS_AT_ONCE)

    @app.get("/{name}")
    async def part(name: str) -> Response:
        if name not in shelf.parts:
            raise HTTPException(404)
        found = await to_thread.run_sync(
            fetch, shelf.parts[name], shelf.name_part, limiter=slots, abandon_on_cancel=True
        )
        if not found:
            raise HTTPException(404)
        response = _reply(found[1], found[0])
        response.headers["Cache-Control"] = "private, max-age=3600"
        return response

    return app


def _studio(clerk: Clerk) -> FastAPI:
    app, shop = FastAPI(openapi_url=None), clerk.shop

    @app.exception_handler(DeepwellError)
    def refuse(_: Request, error: DeepwellError) -> Response:
        return _json({"error": str(error), "exists": isinstance(error, FileExists)}, 400)

    @app.exception_handler(IndexError)
    def lack(_: Request, error: IndexError) -> Response:
        return _json({"error": "There is no such page."}, 404)

    @app.get("/")
    def home() -> Response:
        return _reply(_STATIC.joinpath("index.html").read_bytes(), "text/html", _STUDIO_POLICY)

    @app.get("/static/{name}")
    def static(name: str) -> Response:
        if Path(name).suffix not in _TYPES or not _STATIC.joinpath(Path(name).name).is_file():
            raise HTTPException(404)
        return _reply(_STATIC.joinpath(Path(name).name).read_bytes(), _TYPES[Path(name).suffix])

    @app.get("/frame/{page}")
    def frame(page: int, request: Request) -> Response:
        """An empty document, for the studio's own script to build the snapshot in."""
        parts = f"data: {request.base_url}parts/"
        policy = (
            f"{_LOCKED}; style-src 'unsafe-inline' {parts}; img-src {parts}; font-src {parts}; "
            "frame-ancestors 'self'; sandbox allow-same-origin"
        )
        doctype = "<!doctype html>" * shop.shelf.pages[page].inert.is_standard
        return _reply(f"{doctype}<html>", "text/html", policy)

    @app.get("/api/nodes/{page}")
    def nodes(page: int) -> Response:
        return _json(shop.shelf.pages[page].inert.rows())

    @app.get("/api/form/{form}")
    def form_picture(form: int) -> Response:
        return _reply(shop.choices.forms[form].picture, "image/png")

    @app.get("/api/state")
    def state() -> Response:
        return _json(clerk.state())

    @app.get("/api/question")
    def question() -> Response:
        return _json(clerk.question())

    @app.get("/api/records")
    def records() -> Response:
        if not (fetched := shop.download):
            raise HTTPException(404)
        response = _reply(fetched.body, "application/octet-stream")
        disposition = f"attachment; filename*=UTF-8''{quote(fetched.name)}"
        response.headers["Content-Disposition"] = disposition
        return response

    @app.post("/api/stop")
    def stop() -> Response:
        clerk.stop()
        return state()

    @app.post("/api/do/{action}")
    def do(action: str, arguments: Annotated[dict[str, Any], Body()]) -> Response:
        return _json(clerk.do(action, arguments))

    return app
