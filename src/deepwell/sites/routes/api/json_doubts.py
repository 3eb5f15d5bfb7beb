"""Finds what a JSON answer leaves unexplained. It has no page that would say what that means."""

from urllib.parse import urlsplit

from deepwell.language import replies as names
from deepwell.language.messages import says_no_results
from deepwell.pages.urls import resolve_url
from deepwell.sites.routes.api.json_answer import JsonCapture, is_link
from deepwell.sites.routes.api.pointers import keys_of, leaves, name_of, step, value_at
from deepwell.sites.routes.api.record_list import Contrast
from deepwell.sites.routes.api.shapes import Member, members_around

# A larger number is a time or an id.
_LARGEST_COUNT = 10**9


def unexplained(capture: JsonCapture, contrast: Contrast, *, is_last: bool) -> Member | None:
    """Return an error, or on the last page a member that may stand for further records."""
    members = list(members_around(capture.body, capture.place))
    # Within a member, a number may be a facet's count, whatever its name is.
    troubles = (m for m in members if m.is_trouble and not _is_facet(m, contrast))
    if (trouble := next(troubles, None)) or not is_last:
        return trouble
    if not capture.items and (message := next(filter(_is_message, members), None)):
        return message
    flags = [m for m in members if m.value is True and not names.SUCCESS.fullmatch(m.name)]
    for member in (*flags, *_larger_counts(capture, members)):
        is_paging_flag = member.is_position and member.value is True
        # What a nonsense word gets too says nothing of this list.
        if not is_paging_flag and value_at(contrast.for_nonsense, member.at) != member.value:
            return member
    if token := _token(capture, contrast):
        return token
    return None if capture.has_all else _other_page(capture)


def _is_counted(capture: JsonCapture) -> bool:
    """Return whether it has a total that cannot be the count of this page alone."""
    if capture.received or not capture.has_all:
        return bool(capture.total.totals)
    return not all(names.COUNT.fullmatch(at.rpartition("/")[2]) for at in capture.counts)


def _token(capture: JsonCapture, contrast: Contrast) -> Member | None:
    """Return a text of a lone page that may be a cursor, since a nonsense word gets none there."""
    outer = capture.outer
    says_end = any(outer[at] is False and names.SAYS_MORE.fullmatch(name_of(at)) for at in outer)
    if capture.received or not capture.items or says_end or _is_counted(capture):
        return None
    for at, value in outer.items():
        is_word = isinstance(value, str) and len(value.split()) == 1 and not is_link(value)
        if not is_word or any(map(str.isdecimal, keys_of(at))):
            continue
        if value_at(contrast.for_nonsense, at):
            continue
        is_compared = contrast.for_nonsense is not None and not names.MEASURE.search(name_of(at))
        if is_compared or names.CURSOR.fullmatch(name_of(at)):
            return Member(at, value)
    return None


def _is_facet(member: Member, contrast: Contrast) -> bool:
    """Return whether a number is in a member that has only blanks for a nonsense word."""
    if not member.is_nested or type(member.value) is not int:
        return False
    holder = value_at(contrast.for_nonsense, member.at.rpartition("/")[0])
    return contrast.for_nonsense is not None and not any(leaves(holder).values())


def _is_message(member: Member) -> bool:
    """Return whether a member is a sentence that says neither "no results" nor "all is well"."""
    is_text = isinstance(member.value, str) and bool(member.sentences) and not member.is_nested
    return is_text and not says_no_results(member.value) and not names.FINE.search(member.value)


def _larger_counts(capture: JsonCapture, members: list[Member]) -> list[Member]:
    """Return the numbers that may count more records than came, if no total says otherwise."""
    if _is_counted(capture):
        return []
    others = (names.SIZE, names.STATUS, names.OFFSET)
    return [
        member
        for member in members
        if type(member.value) is int and capture.count < member.value < _LARGEST_COUNT
        if not any(pattern.fullmatch(member.name) for pattern in others)
        if not names.MEASURE.search(member.name)
    ]


def _other_page(capture: JsonCapture) -> Member | None:
    """Return a link to the same endpoint that is not known to lead back."""
    here = urlsplit(capture.document.url or "")
    for at, value in capture.outer.items():
        url = urlsplit(resolve_url(here.geturl(), value) or "") if is_link(value) else None
        if not url or url[:3] != here[:3] or url.query == here.query:
            continue
        labels = [*keys_of(at)[-2:], *capture.texts_beside(at)]
        if not any(map(names.LINK_BACK.search, labels)):
            return Member(step("", name_of(at)), value)
    return None
