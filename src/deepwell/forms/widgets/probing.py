"""Finds out what a control is by pressing it: a list, a calendar, or a plain box."""

from collections.abc import Mapping, Sequence

from deepwell.forms.widgets.lists import Option, ScriptedList, option_key
from deepwell.forms.widgets.page import WidgetPage

# No option starts so, and so leaving the box cannot pick one.
_NO_OPTION = "zq"
_PLAIN = {"opens": "nothing"}


def probe(
    page: WidgetPage, node: int, words: Sequence[str] = (), *, are_several: bool = False
) -> None:
    """Press a control and close it again, and leave what it opens for the tokenizer to report.

    A list that can be searched is searched for those of the `words` that it does not show.
    `are_several` says that they are separate values, which only a list would take.
    """
    facts = page.call("describe", node)
    if not facts or not facts["isUsable"]:
        return
    with page.tab.staying():
        started = page.tab.requests_started
        is_open = page.open(node, by_icon=not facts["isTyped"])
        may_suggest = facts["isMarked"] or facts["hasDisplay"] or are_several
        if is_open and page.call("hasCalendar", node):
            page.call("note", node, {"opens": "calendar"})
        elif is_open or (may_suggest and page.call("hasSearch", node)):
            has_asked = page.tab.requests_started != started
            takes_text = facts["isNamed"] and not are_several
            found = _as_list(page, node, words, has_asked=has_asked, takes_text=takes_text)
            page.call("note", node, found)
        else:
            page.call("note", node, _PLAIN)
        page.close(node)


def _as_list(
    page: WidgetPage, node: int, words: Sequence[str], *, has_asked: bool, takes_text: bool
) -> Mapping[str, object]:
    """Return what to note of a control that may be a list: its options, or that it is none."""
    listed, facts = ScriptedList(page, node), page.call("describe", node)
    options = {each["label"]: each for each in listed.options()}
    # What the box in a site's header lists as one types are hits, and no values to choose from.
    if facts["isSiteSearch"] and facts["isTyped"] and not options:
        return _PLAIN
    held, can_search = page.call("read", node), page.call("hasSearch", node)
    started = page.tab.requests_started
    is_partial = can_search and (has_asked or not options)
    missing = [word for word in words if can_search and not _offers(options, word)]
    for word in missing:
        listed.search(word)
        options |= {each["label"]: each for each in listed.options()}
    is_answered = words and not takes_text and all(_offers(options, word) for word in words)
    if facts["isTyped"] and not held and not is_answered:
        listed.search(_NO_OPTION, key_by_key=True)
        has_list = options or facts["isMarked"] or page.is_open(node)
        if _keeps_text(page, node) or not has_list:
            listed.search("")
            return _PLAIN
    if missing:
        listed.search(held or "")
    found = {"opens": "list", "options": list(options.values())}
    if is_partial or page.tab.requests_started != started:
        return {**found, "isPartial": True}
    return found


def _offers(options: dict[str, Option], word: str) -> bool:
    keys = {option_key(each[name]) for each in options.values() for name in ("label", "value")}
    return option_key(word) in keys or not word


def _keeps_text(page: WidgetPage, node: int) -> bool:
    """Return whether the box takes any text, so that its list only suggests."""
    page.close(node)
    page.call("leave", node)
    page.settle()
    return bool(page.call("read", node) == _NO_OPTION)
