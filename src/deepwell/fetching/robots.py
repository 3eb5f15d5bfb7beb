"""The Robots Exclusion Protocol (RFC 9309)."""

import logging
import re
import time
from collections.abc import Callable
from urllib.parse import urljoin, urlsplit

from protego import Protego

from deepwell import limits
from deepwell.clock import is_replayed
from deepwell.errors import DisallowedError, FetchError
from deepwell.fetching.messages import Request, Response, status_message

logger = logging.getLogger(__name__)

_PRODUCT_TOKEN = "deepwell"
_AGENT_LINE = re.compile(r"\s*user[- ]?agent(?:\s*:|\s)\s*(?P<token>[\w*-]*)", re.I)
_CACHE_SECONDS = 24 * 3600  # Section 2.4
_NOTICED_SECONDS = 1
_MAX_BYTES = 500 * 1024  # Section 2.5


class RobotsCache:
    """The parsed robots.txt of each origin, with the time when it expires."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[Protego, float]] = {}

    def check(self, url: str, fetch: Callable[[Request], Response]) -> float:
        """Return the Crawl-delay for a URL, or raise `DisallowedError` if it is forbidden."""
        robots_url = urljoin(url, "/robots.txt")
        rules, expires = self._entries.get(robots_url, (None, 0))
        if rules is None or time.monotonic() > expires:
            rules = _parse(robots_url, fetch(Request(robots_url)))
            self._entries[robots_url] = rules, time.monotonic() + _CACHE_SECONDS
            if (delay := _crawl_delay(robots_url, rules)) > _NOTICED_SECONDS and not is_replayed():
                logger.warning("Waiting %g s between requests, as %s asks.", delay, robots_url)
        if not rules.can_fetch(url, _PRODUCT_TOKEN):
            raise DisallowedError(
                f"{robots_url} does not allow robots at {urlsplit(url).path}. "
                "If you have the right to read it, add --ignore-robots."
            )
        return _crawl_delay(robots_url, rules)


def _crawl_delay(url: str, rules: Protego) -> float:
    delay = rules.crawl_delay(_PRODUCT_TOKEN) or 0
    if not delay <= limits.CRAWL_DELAY_SECONDS:
        raise DisallowedError(
            f"{url} asks for {delay:g} s between requests, and the limit is "
            f"{limits.CRAWL_DELAY_SECONDS} s. If you have the right to go faster, add "
            "--ignore-robots and a --rate."
        )
    return delay


def _parse(url: str, response: Response) -> Protego:
    # Section 2.3.1: a missing file allows everything, and a server error allows nothing.
    if response.status >= 500:
        raise FetchError(
            f"{status_message(url, response.status)} Without that file nothing is allowed; "
            "if you have the right to read the site, add --ignore-robots."
        )
    body = response.body[:_MAX_BYTES] if response.status < 300 else b""
    lines = body.decode("utf-8-sig", errors="replace").splitlines()
    return Protego.parse("\n".join(map(_with_exact_agent, lines)))


def _with_exact_agent(line: str) -> str:
    """Return the line with any user agent replaced by `deepwell`, `*` or `other`.

    A group applies by its whole product token (section 2.2.1), but Protego also applies a group
    whose name is only the start of ours.
    """
    match = _AGENT_LINE.match(line)
    if not match:
        return line
    token = match["token"].lower()
    if token != "*":
        token = _PRODUCT_TOKEN if token.strip("*") == _PRODUCT_TOKEN else "other"
    return f"User-agent: {token}"
