"""Listening and access control, shared by the studio and `serve`."""

import ipaddress
import socket
from collections.abc import Callable, Collection
from dataclasses import dataclass
from hmac import compare_digest
from urllib.parse import urlsplit

import uvicorn
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from deepwell.errors import UsageError


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(eq=False, repr=False)
class AccessControl:
    """ASGI middleware that refuses foreign Hosts (DNS rebinding), other origins and bad tokens."""

    app: ASGIApp
    token: str | None = None
    any_host: bool = False
    open_paths: Collection[str] = ()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(HTTPConnection(scope))
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> JSONResponse | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        if not self.any_host and not is_loopback(_hostname(host)):
            return JSONResponse({"error": "This server answers to localhost only."}, 403)
        origin = headers.get("origin")
        # Images and links on another site send no Origin, but do send Sec-Fetch-Site.
        embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and path != "/"
        if embedded or (origin and origin.partition("://")[2] != host):
            return JSONResponse({"error": "Pages of other sites cannot use this server."}, 403)
        if self.token and path not in self.open_paths:
            bearer = headers.get("authorization", "").removeprefix("Bearer ")
            offered = bearer or request.query_params.get("token", "")
            if not compare_digest(offered.encode(), self.token.encode()):
                message = {"error": "The token is missing or wrong."}
                return JSONResponse(message, 401, {"WWW-Authenticate": "Bearer"})
        return None


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def run_server(app: ASGIApp, host: str, port: int, ready: Callable[[str], object]) -> None:
    """Serve until interrupted. `ready` gets the address once connections are accepted."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=512)
    except (OSError, OverflowError) as error:
        raise UsageError(
            f"Cannot listen on {host}, port {port}: {error}. Give another --port."
        ) from error
    with listener:
        shown = f"[{host}]" if ":" in host else host
        ready(f"http://{shown}:{listener.getsockname()[1]}/")
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3, ws="none")
        uvicorn.Server(config).run([listener])
