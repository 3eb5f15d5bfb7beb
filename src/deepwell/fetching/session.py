"""HTTP sessions: the cookies, redirects and request policy of one site."""

import os
from base64 import b64encode
from dataclasses import replace
from functools import partial
from urllib.parse import unquote, urlsplit

import httpx2

from deepwell import limits
from deepwell.credentials import StartAddress, remember_secrets
from deepwell.errors import FetchError
from deepwell.fetching.address_guard import AddressGuard
from deepwell.fetching.archive.base import BodyReader
from deepwell.fetching.cookie_jar import CookieJar
from deepwell.fetching.cookies import StorageState
from deepwell.fetching.login_watch import LoginWatch
from deepwell.fetching.messages import Headers, Request, Response
from deepwell.fetching.transport import Transport
from deepwell.pages.page import Page
from deepwell.pages.urls import host_and_port, host_of, resolve_url, same_site
from deepwell.version import __version__

USER_AGENT = f"Mozilla/5.0 (compatible; deepwell/{__version__})"
DEFAULT_RATE = 1.0
_NAVIGATION_HEADERS = (
    ("Accept", "text/html,application/xhtml+xml,*/*;q=0.8"),
    ("Accept-Language", "en-US"),
)


class Session:
    """Requests to one site. All of them, the browser's too, are sent by `exchange`."""

    def __init__(
        self,
        url: str,
        transport: Transport,
        state: StorageState,
        rate: float | None,
        ignore_robots: bool,
    ) -> None:
        self.address = StartAddress.of(url)
        self.url = self.address.public
        """The start address without its credentials. `address.url` is the one to ask for."""
        self._transport = transport
        self._name = os.urandom(6).hex()
        self._guard = AddressGuard(url, transport.resolver)
        self._rate = rate
        self._ignore_robots = ignore_robots
        self._login = state.for_site(url)
        self.set_cookies(self._login)
        self._secrets = [*self._login.secrets(), *self.address.secrets]
        remember_secrets(self._secrets)
        self._login_watch = LoginWatch(state, self.url)
        self._login_watch.check()

    @property
    def storage_state(self) -> StorageState:
        """The current cookies and local storage, for the browser."""
        return StorageState(cookies=self._jar.cookies, origins=self._login.origins)

    @property
    def has_login(self) -> bool:
        return bool(self._login.cookies)

    def set_cookies(self, state: StorageState) -> None:
        """Replace the cookies, as when plain HTTP takes over from the browser."""
        self._jar = CookieJar(state.cookies)

    def get(self, url: str, referrer: str | None = None) -> Page:
        address = StartAddress.of(url)
        return self.send(Request(address.url), referrer).page(address.public)

    def send(
        self,
        request: Request,
        referrer: str | None = None,
        *,
        robots: bool = True,
        read: BodyReader | None = None,
    ) -> Response:
        """Return the response after any redirects, with the headers of a browser's navigation."""
        for _ in range(limits.REDIRECTS):
            headers = request.headers + _NAVIGATION_HEADERS + _referrer_headers(request, referrer)
            response = self.exchange(replace(request, headers=headers), robots=robots, read=read)
            if not response.is_redirect:
                return response
            target = resolve_url(request.url, response.location) or response.location
            keeps_body = response.status in (307, 308)
            request = replace(request, url=target) if keeps_body else Request(target)
        raise FetchError(f"{request.url} redirects in a loop. If it needs a login, sign in first.")

    def exchange(
        self,
        request: Request,
        *,
        robots: bool = True,
        asset: bool = False,
        jar: bool = True,
        read: BodyReader | None = None,
    ) -> Response:
        """Return the response to one request, without following a redirect.

        An `asset`, such as a script, is not retried and has no default rate limit. The browser
        sends its own cookies, and so passes `jar=False`. `read` takes the body as it comes.
        """
        url = request.url
        remember_secrets(self._secrets)  # Only secrets that are in use are sure to be kept.
        self._guard.check(url)
        interval = self._interval(url, asset)
        if robots and not self._ignore_robots:
            crawl_delay = self._transport.robots.check(url, partial(self.send, robots=False))
            interval = max(interval, crawl_delay)
        # Cookies ignore ports, but a login must not reach another service on the same host.
        anonymous = bool(self._login.cookies) and self._is_other_port(url)
        headers = [
            pair for pair in request.headers if not (anonymous and pair[0].lower() == "cookie")
        ]
        uses_jar = jar and not anonymous
        if uses_jar and (cookies := self._jar.header(url)):
            headers.append(("Cookie", cookies))
        if self.address.user and urlsplit(url)[:2] == urlsplit(self.url)[:2]:
            token = b64encode(f"{unquote(self.address.user)}:".encode()).decode()
            headers.append(("Authorization", f"Basic {token}"))
        sent = replace(request, headers=(*headers, ("User-Agent", USER_AGENT)))
        response = self._transport.send(
            sent, self._guard, interval=interval, is_asset=asset, session=self._name, read=read
        )
        for name, value in response.headers if uses_jar else ():
            if name == "set-cookie":
                self._jar.store(url, value)
        if not asset and not anonymous and same_site(url, self.url):
            self._login_watch.observe(sent, response)
        return response

    def _is_other_port(self, url: str) -> bool:
        return host_of(url) == host_of(self.url) and host_and_port(url) != host_and_port(self.url)

    def _interval(self, url: str, asset: bool) -> float:
        if self._rate:
            return 1 / self._rate
        return 0 if asset or self._guard.is_loopback(url) else 1 / DEFAULT_RATE


def _referrer_headers(request: Request, referrer: str | None) -> Headers:
    """Return Referer and Origin by browsers' default policy: other hosts get the origin only."""
    if not referrer:
        return ()
    source = httpx2.URL(referrer).copy_with(fragment=None, userinfo=b"")
    origin = f"{source.scheme}://{source.netloc.decode()}"
    shown = str(source) if host_and_port(referrer) == host_and_port(request.url) else f"{origin}/"
    return (("Referer", shown), *([("Origin", origin)] if request.method == "POST" else []))
