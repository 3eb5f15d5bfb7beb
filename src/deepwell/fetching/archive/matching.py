"""Tells whether a request of a replay is the same as an archived one.

Two requests are the same if they differ at most in what cannot change the answer: the browser's
own headers, the time at which they were made, and one-time values that a page works out.
"""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import unquote

from deepwell.credentials.scrubbing import PLACEHOLDER
from deepwell.fetching.messages import Request

_INCIDENTAL_HEADER = re.compile(
    r"accept|sec-|if-|user-agent|referer|origin|content-type|cache-control|pragma|priority"
    r"|upgrade-insecure|x-requested-with|baggage|newrelic|.*(trace|request-id|correlation)"
    r"|.*(token|csrf|xsrf|nonce|auth|signature|api-?key|session)"
)
_BOUNDARY = re.compile(r"boundary=(\S+)")
_ONE_TIME_VALUE = re.compile(
    rf"((?:csrf|xsrf|nonce|signature|\bsig)[\w-]{{0,30}}\W{{1,4}}){PLACEHOLDER.pattern}", re.I
)
_RANDOM_FRACTION = re.compile(r"(?<![\d.-])0\.\d{14,}")
_TIME_STAMP = re.compile(
    r"(?<!\d)(?:(?P<seconds>\d{10})(?P<fraction>\d{3}|\.\d+)?"
    r"|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?P<decimals>\.\d+)?(?:Z|[+-]\d\d:\d\d))(?!\d)"
)
_NEAR = timedelta(minutes=10)
"""How far a script's clock may be from the time of the run's latest exchange."""
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class RequestKeys:
    """Digests that equal requests share."""

    exact: bytes
    timeless: bytes
    """The same for requests that were made at different times in the run."""


def keys_of(request: Request, started: datetime, now: datetime) -> RequestKeys:
    """Return the keys of a scrubbed request that is made `now`."""
    named = ((name.lower(), value) for name, value in request.headers)
    headers = sorted(pair for pair in named if not _INCIDENTAL_HEADER.match(pair[0]))
    body = request.body.decode("latin-1")
    if boundary := _BOUNDARY.search(request.header("content-type") or ""):
        body = body.replace(boundary[1], "")
    text = "\n".join([request.method, request.url, repr(headers), body])
    timeless = text.replace("%3A", ":")
    timeless = _TIME_STAMP.sub(lambda stamp: _comparable_time(stamp, started, now), timeless)
    timeless = _RANDOM_FRACTION.sub("<random>", _ONE_TIME_VALUE.sub(r"\1", timeless))
    return RequestKeys(_digest(text), _digest(timeless))


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


def _comparable_time(stamp: re.Match[str], started: datetime, now: datetime) -> str:
    """Return `<now>` or `<N days from now>` for a time taken from the clock, and others as is."""
    try:
        seconds = stamp["seconds"] or datetime.fromisoformat(stamp[0]).timestamp()
    except ValueError:
        return stamp[0]
    from_now = timedelta(seconds=float(seconds) - now.timestamp())
    if started - now - _NEAR <= from_now <= _NEAR:
        return "<now>"
    days = round(from_now / _DAY)
    is_from_clock = (stamp["fraction"] or stamp["decimals"]) and abs(from_now - days * _DAY) < _NEAR
    return f"<{days} days from now>" if is_from_clock else stamp[0]


def with_new_stamps(body: bytes, archived: Request, asked: Request) -> bytes:
    """Return a JSONP reply that calls the function of this request, whose name has the time."""
    call, bracket, rest = body.partition(b"(")
    old, new = (_TIME_STAMP.finditer(unquote(request.url)) for request in (archived, asked))
    for before, after in zip(old, new, strict=False):
        call = call.replace(before[0].encode(), after[0].encode())
    return call + bracket + rest
