"""Finds out what a control is by pressing it: a list, a calendar, or a plain box."""

from collections.abc import Sequence

from deepwell.forms.widgets.lists import Option, ScriptedList, option_key
from deepwell.forms.widgets.page import WidgetPage

# No option starts so, and so leaving the box cannot pick one.
_NO_OPTION = "zq"


def probe(page: WidgetPage, node: int, words: Sequence[str] = ()) -> None:
    """Press a control and close it again, and leave what it opens for the tokenizer to report.

    A list that can be searched is searched for those of the `words` that it does not show.
    """
    facts = page.call("describe", node)
    if not facts or not facts["isUsable"]:
        return
    with page.staying():
        started = page.tab.network.started
        is_open = page.open(node, by_icon=not facts["isTyped"])
        if is_open and page.call("hasCalendar", node):
            page.call("note", node, {"opens": "calendar"})
        elif is_open or (facts["isMarked"] and facts["isTyped"]):
            has_asked = page.tab.network.started != started
            _probe_list(page, node, words, is_named=facts["isNamed"], has_asked=has_asked)
        else:
            page.call("note", node, {"opens": "nothing"})
        page.close(node)


def _probe_list(
    page: WidgetPage, node: int, words: Sequence[str], *, is_named: bool, has_asked: bool
) -> None:
    listed, network = ScriptedList(page, node), page.tab.network
    options = {each["label"]: each for each in listed.options()}
    is_typed, held = page.call("describe", node)["isTyped"], page.call("read", node)
    can_search, started = page.call("hasSearch", node), network.started
    is_partial = can_search and (has_asked or not options)
    missing = [word for word in words if not _offers(options, word)]
    for word in missing if can_search else ():
        listed.search(word)
        options |= {each["label"]: each for each in listed.options()}
    is_answered = bool(words) and not is_named and all(_offers(options, word) for word in words)
    if is_typed and not held and not is_answered and _keeps_text(page, listed, node):
        page.call("note", node, {"opens": "nothing"})
        return
    if missing and can_search:
        listed.search(held or "")
    facts = {"opens": "list", "options": list(options.values())}
    is_partial = is_partial or network.started != started
    page.call("note", node, facts | ({"isPartial": True} if is_partial else {}))


def _offers(options: dict[str, Option], word: str) -> bool:
    keys = {option_key(each[name]) for each in options.values() for name in ("label", "value")}
    return option_key(word) in keys or not word


def _keeps_text(page: WidgetPage, listed: ScriptedList, node: int) -> bool:
    """Return whether the box takes any text, so that its list only suggests. It is left empty."""
    listed.search(_NO_OPTION)
    page.close(node)
    page.call("leave", node)
    page.settle()
    keeps = bool(page.call("read", node) == _NO_OPTION)
    if keeps:
        listed.search("")
    return keeps
