"""A stay at one site: its cookies, and the manners that every request keeps."""

import time
from dataclasses import dataclass, replace
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

import httpx2
from protego import Protego

from deepwell import limits
from deepwell.errors import DisallowedError, FetchError
from deepwell.fetching import transport
from deepwell.fetching.address_guard import AddressGuard
from deepwell.fetching.cookies import StorageState, cookies_in, jar_of
from deepwell.fetching.messages import Headers, Request, Response, status_message
from deepwell.pages.page import Page
from deepwell.pages.urls import host_and_port, host_of, resolve_url
from deepwell.version import __version__

if TYPE_CHECKING:
    from deepwell.fetching.client import Web

USER_AGENT = f"Mozilla/5.0 (compatible; deepwell/{__version__})"
DEFAULT_RATE = 1.0
_ROBOT_NAME = "deepwell"
_ROBOTS_KEPT_SECONDS = 24 * 3600  # RFC 9309, section 2.4
_ROBOTS_BYTES = 500 * 1024  # RFC 9309, section 2.5
_BACK_OFF_SECONDS = (0.5, 1, 2, 4)
_DECLINED = (429, 503)
_PASSING_FAULTS = (500, 502, 504)
_PAGE_HEADERS = (
    ("Accept", "text/html,application/xhtml+xml,*/*;q=0.8"),
    ("Accept-Language", "en-US"),
)


@dataclass(frozen=True)
class Robots:
    rules: Protego
    read_at: float


class Session:
    """Plain HTTP requests, and the browser's too, all leave through `exchange`."""

    def __init__(
        self, web: "Web", url: str, rate: float | None, obey_robots: bool, state: StorageState
    ) -> None:
        self.web = web
        self.url = url
        self._boundary = AddressGuard(url, web.resolver)
        self._rate = rate
        self._obey_robots = obey_robots
        self._login = state.for_site(url)
        self._cookies = httpx2.Cookies(jar_of(self._login.cookies))

    @property
    def storage_state(self) -> StorageState:
        """The cookies as they now stand, to hand to the browser."""
        cookies = cookies_in(self._cookies.jar, host_of(self.url))
        return StorageState(cookies=cookies, origins=self._login.origins)

    def adopt(self, state: StorageState) -> None:
        """Go on with the browser's cookies."""
        self._cookies = httpx2.Cookies(jar_of(state.cookies))

    def get(self, url: str, referrer: str | None = None) -> Page:
        return self.send(Request(url), referrer).page(url)

    def send(
        self, request: Request, referrer: str | None = None, *, robots: bool = True
    ) -> Response:
        """The reply at the end of any redirects, as a browser's navigation gets it."""
        for _ in range(limits.REDIRECTS):
            headers = (*request.headers, *_PAGE_HEADERS, *_provenance(request, referrer))
            reply = self.exchange(replace(request, headers=headers), robots=robots)
            if not reply.redirects:
                return reply
            location = reply.header("location") or ""
            target = resolve_url(request.url, location) or location
            keeps_body = reply.status in (307, 308)
            request = replace(request, url=target) if keeps_body else Request(target)
        raise FetchError(f"{request.url} redirects in a loop. If it needs a login, sign in first.")

    def exchange(
        self, request: Request, *, robots: bool = True, asset: bool = False, jar: bool = True
    ) -> Response:
        """One hop, tried again after passing faults. The browser keeps its own jar."""
        url = request.url
        self._boundary.check(url)
        delay = self._consult_robots(url) if robots and self._obey_robots else 0
        gap = max(delay, self._gap(url, asset))
        # Cookies ignore ports, but another port is another site as far as a login goes.
        stranger = bool(self._login.cookies) and self._is_other_port(url)
        kept = [pair for pair in request.headers if not (stranger and pair[0].lower() == "cookie")]
        request = replace(request, headers=(*kept, ("User-Agent", USER_AGENT)))
        cookies = self._cookies if jar and not stranger else None
        # A POST that may have arrived is never sent again.
        repeatable = request.method in ("GET", "HEAD")
        pauses = iter(() if asset else _BACK_OFF_SECONDS)
        # Made before the turn is taken, or the first requests would leave late and together.
        client = self.web.client
        while True:
            while wait := self.web.pacer.take(host_and_port(url), gap):
                time.sleep(wait)
            pause = next(pauses, None)
            try:
                reply = transport.exchange(
                    client,
                    request,
                    cookies,
                    lambda peer: self._boundary.check_peer(url, peer),
                )
            except transport.ConnectionLost as error:
                never_answered = not error.sent and host_and_port(url) not in self.web.reached
                if pause is None or never_answered or (error.sent and not repeatable):
                    raise
            else:
                self.web.reached.add(host_and_port(url))
                passing = reply.status in _DECLINED or (
                    repeatable and reply.status in _PASSING_FAULTS
                )
                if pause is None or not passing:
                    return reply
                pause = max(pause, _retry_after(reply))
            self.web.pacer.hold(host_and_port(url), pause)

    def _is_other_port(self, url: str) -> bool:
        return host_of(url) == host_of(self.url) and host_and_port(url) != host_and_port(self.url)

    def _gap(self, url: str, asset: bool) -> float:
        if self._rate:
            return 1 / self._rate
        return 0 if asset or self._boundary.is_loopback(url) else 1 / DEFAULT_RATE

    def _consult_robots(self, url: str) -> float:
        """Refuse what robots.txt forbids. Returns its Crawl-delay."""
        address = urljoin(url, "/robots.txt")
        known = self.web.robots.get(address)
        if not known or time.monotonic() - known.read_at > _ROBOTS_KEPT_SECONDS:
            known = self.web.robots[address] = Robots(self._read_robots(address), time.monotonic())
        if not known.rules.can_fetch(url, _ROBOT_NAME):
            raise DisallowedError(
                f"{address} does not allow robots at {urlsplit(url).path}. "
                "If you have the right to read it, add --ignore-robots."
            )
        return known.rules.crawl_delay(_ROBOT_NAME) or 0

    def _read_robots(self, address: str) -> Protego:
        reply = self.send(Request(address), robots=False)
        # RFC 9309, section 2.3.1: no file allows everything, and a failing server nothing.
        if reply.status >= 500:
            raise FetchError(
                f"{status_message(address, reply.status)} Without that file nothing is allowed; "
                "if you have the right to read the site, add --ignore-robots."
            )
        body = reply.body[:_ROBOTS_BYTES] if reply.status < 300 else b""
        return Protego.parse(body.decode("utf-8-sig", errors="replace"))


def _provenance(request: Request, referrer: str | None) -> Headers:
    """Referer and Origin, by the browsers' default policy: other sites learn the origin only."""
    if not referrer:
        return ()
    source = httpx2.URL(referrer).copy_with(fragment=None, userinfo=b"")
    origin = f"{source.scheme}://{source.netloc.decode()}"
    shown = str(source) if host_and_port(referrer) == host_and_port(request.url) else f"{origin}/"
    return (("Referer", shown), *([("Origin", origin)] if request.method == "POST" else []))


def _retry_after(reply: Response) -> float:
    value = (reply.header("retry-after") or "").strip()
    date = parsedate_tz(value)
    seconds = float(value) if value.isdecimal() else mktime_tz(date) - time.time() if date else 0
    if seconds > limits.RETRY_AFTER_SECONDS:
        raise FetchError(
            f"{host_and_port(reply.url)} answered HTTP {reply.status} and asks for a pause of "
            f"{seconds / 60:.0f} minutes. Try again then."
        )
    return seconds
