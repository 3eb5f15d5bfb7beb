"""Reads what a JSON reply says of itself, outside its records: that it failed, or has more."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from deepwell.errors import SiteError
from deepwell.fetching.messages import Response
from deepwell.language import replies as names
from deepwell.sites.routes.api.pointers import as_text, name_of
from deepwell.sites.routes.api.replies import json_in

_DEEPEST_MEMBER = 4
_LONGEST_QUOTE = 200


def failure_in(reply: Any) -> str | None:
    """Return the start of a reply that reports a failure, or None if it reports none."""
    members = reply.items() if isinstance(reply, dict) else ()
    if any(_reports_failure(name, value) for name, value in members):
        return json.dumps(reply, ensure_ascii=False)[:_LONGEST_QUOTE]
    return None


def _reports_failure(name: str, value: Any) -> bool:
    if names.ERROR.fullmatch(name):
        return bool(value) and value != "0"
    if names.SUCCESS.fullmatch(name):
        return value is not None and not value
    return bool(names.STATUS.fullmatch(name) and names.FAILED.fullmatch(as_text(value)))


def promises_more(reply: Any, depth: int = 1) -> bool:
    """Return whether a reply has a flag such as `has_more` that is true."""
    if not isinstance(reply, dict) or depth > _DEEPEST_MEMBER:
        return False
    return any(
        (value is True and names.SAYS_MORE.fullmatch(name)) or promises_more(value, depth + 1)
        for name, value in reply.items()
    )


def offers_next(outer_values: Mapping[str, Any]) -> bool:
    """Return whether a reply has a flag, a link or a cursor for a next page, given its leaves."""
    return any(
        value and names.HAS_MORE.fullmatch(name_of(at)) for at, value in outer_values.items()
    )


def raise_for_failed_reply(responses: Sequence[Response], page_number: int) -> None:
    """Raise if the last reply to the request for a later page reports a failure."""
    replies = json_replies(responses[-1:])
    if replies and (failure := failure_in(replies[0])):
        raise SiteError(
            f"Page {page_number} is missing. The site's reply reports a fault: {failure} "
            "Try again later."
        )


def json_replies(responses: Iterable[Response]) -> list[Any]:
    """Return the JSON of those responses that have some."""
    return list(filter(None, (json_in(response.body) for response in responses)))
