"""What a form is for.

Only search forms are ever submitted, so a form that may change something needs evidence to
count as one.
"""

import re
from dataclasses import replace

from deepwell.forms.buttons import face_of, is_risky, merit_of, spelled
from deepwell.forms.conditions import role_of
from deepwell.forms.grammar.reading import Reading, share
from deepwell.forms.grammar.senses import is_general
from deepwell.forms.model import Purpose
from deepwell.forms.side_effects import starts_something
from deepwell.forms.tokens import Button, Source, Widget
from deepwell.language import actions, forms

_COUNT = re.compile(r"\(\d[\d,. ]*\)$")


def split_login(source: Source) -> list[Source]:
    """A form that wraps a page may hold a login box beside a search. They are two forms."""
    password = next((w for w in source.widgets if w.type == "password"), None)
    if not password or not any(merit_of(button) > 1 for button in source.buttons):
        return [source]
    pieces = source.pieces
    at = pieces.index(password)
    start = next((i for i in range(at - 1, -1, -1) if _ends_run(pieces[i])), -1) + 1
    end = next((i for i in range(at, len(pieces)) if _ends_run(pieces[i])), at) + 1
    earlier = [i for i in range(start, at) if isinstance(pieces[i], Widget)]
    start = earlier[-2] + 1 if len(earlier) > 1 else start
    closing = pieces[end - 1]
    if isinstance(closing, Button) and merit_of(closing) > 1:
        end = at + 1
    rest = [*pieces[:start], *pieces[end:]]
    if not any(isinstance(piece, Widget) for piece in rest):
        return [source]
    return [replace(source, pieces=pieces[start:end]), *split_login(replace(source, pieces=rest))]


def _ends_run(piece: object) -> bool:
    return isinstance(piece, Button) and (piece.type != "link" or actions.LOGS_IN.match(piece.text))


def purpose_of(source: Source, readings: list[Reading], submit: Button | None) -> Purpose:
    types = [widget.type for widget in source.widgets]
    faces = [face_of(b) for b in source.buttons if b.type not in ("link", "reset")]
    address = spelled(source.markup, source.action.partition("?")[0].rpartition("//")[2][-60:])
    if "password" in types:
        typed = sum(it.kind == "text" for it in readings)
        joins = types.count("password") > 1 or typed > 3 or actions.SIGNUP.search(*faces[:1])
        return "signup" if joins else "login"
    if any(map(_asks_one_time_code, readings)) and not (submit and merit_of(submit) == 3):
        return "login"
    if readings and _searches(source, readings, submit, address):
        return "search"
    if actions.LOGS_IN.search(*faces, address):
        return "login"
    if "textarea" not in types and actions.SIGNUP.search(*faces, address):
        return "signup"
    if actions.CHANGES.search(*faces) and not actions.SENDS.search(*faces, address):
        return "action"
    if "textarea" in types or actions.SENDS.search(*faces, address):
        return "contact"
    return "signup" if any(map(_asks_email, readings)) else "action"


def _asks_email(reading: Reading) -> bool:
    typed = reading.kind == "text"
    return typed and (reading.first.type == "email" or actions.EMAIL.search(*reading.clues))


def _asks_one_time_code(reading: Reading) -> bool:
    return reading.kind == "text" and actions.ONE_TIME_CODE.search(*reading.clues)


def _writes(*texts: str) -> bool:
    return any(it.search(*texts) for it in (actions.SENDS, actions.SIGNUP, actions.LOGS_IN))


def _searches(source: Source, readings: list[Reading], submit: Button | None, address: str) -> bool:
    """The evidence, strongest first."""
    merit = merit_of(submit) if submit else 0
    has_box = any(is_general(it) or it.first.type == "search" for it in readings)
    types = {it.first.type for it in readings}
    risky = [b for b in source.buttons if b.type not in ("link", "reset") and is_risky(b)]
    if (merit < 3 and any(map(_is_command_menu, readings))) or ("file" in types and not has_box):
        return False
    if merit < 3 and starts_something(source, readings, has_box=has_box, filters=merit == 2):
        return False
    # Beside "Vote", "View results" does not make a poll a search.
    if merit == 3 or (merit == 2 and (not risky or bool(types - {"radio", "checkbox"}))):
        return True
    # With no button of ours to press, Enter would press the first.
    if risky and not submit and (risky[0].type != "button" or not has_box):
        return False

    command = spelled(*(v for name, v in source.hidden if name.lower().endswith(("action", "cmd"))))
    named = source.landmark or actions.mentions_search(address, command)
    only_reads = _is_plain_get(source, submit)
    if actions.CHANGES.search(address, command):
        return named + has_box + only_reads > 1
    texts = [text.text for text in source.texts if not text.link and len(text.text) < 80]
    told = actions.mentions_search(*texts)
    if "textarea" in types:
        return has_box and (named or (only_reads and not source.bare))
    if any(map(_asks_email, readings)):
        invites = _writes(address, command, *texts) or bool(risky)
        return (named and has_box) or ((named or told) and not invites)
    if named or has_box:
        return True
    if all(actions.SETTINGS.search(it.first.name_text, it.caption) for it in readings):
        return False
    if only_reads:
        return True
    if risky or (_writes(address, command) and not told):
        return False
    return _looks_like_a_lookup(source, readings, told=told, address=f"{address} {command}")


def _looks_like_a_lookup(
    source: Source, readings: list[Reading], *, told: bool, address: str
) -> bool:
    """With a button that says nothing, the fields and the headings must decide."""
    headings = [text.text for text in source.texts if text.heading and not text.link]
    if actions.TRANSACTS.search(
        address, source.page_title, *headings
    ) and not actions.mentions_search(*headings):
        return False
    if any(map(_narrows, readings)):
        return True
    valued = [it for it in readings if not it.first.toggles]
    if not valued or any(actions.PERSONAL.match(it.caption) for it in valued):
        return False
    if told or actions.mentions_search(source.page_title):
        return True
    # A register is asked by any of its keys, while a form that is filed insists on its fields.
    clues = [clue for it in valued for clue in it.clues]
    is_filed = any(map(_is_required, valued)) or actions.PERSONAL.search(*clues)
    return len(valued) > 1 and actions.REGISTER_KEYS.search(*clues) and not is_filed


def _is_required(reading: Reading) -> bool:
    texts = reading.first.sight["before"].texts
    return reading.first.required or any("*" in text.text for text in texts[:2])


def _is_plain_get(source: Source, submit: Button | None) -> bool:
    """GET changes nothing, unless the form is only a shell for a script."""
    if ((submit and submit.method) or source.method) != "get":
        return False
    if source.bare and submit and actions.SUBMITS.match(face_of(submit)):
        return False
    has_address = bool(source.action) and not source.action.startswith(("#", "javascript:"))
    return has_address or any(w.name and (submit or not w.toggles) for w in source.widgets)


def _is_command_menu(reading: Reading) -> bool:
    """A choice of "Delete" and its like makes even a harmless button dangerous."""
    if reading.kind != "enum":
        return False
    commands = [label for label in reading.labels[:40] if actions.CHANGES.match(label)]
    return bool(commands) and actions.COMMAND.search(*reading.clues, *commands)


def _narrows(reading: Reading) -> bool:
    """Whether it has a shape that only a search has."""
    first = reading.labels[0] if reading.first.lists and reading.labels else ""
    has_any = forms.ANY.match(first) and not first.casefold().startswith(("none", "both"))
    return (
        has_any
        or bool(reading.scopes)
        or role_of(reading) != "filter"
        or share(_COUNT.search, reading.labels) > 0.6
        or actions.mentions_search(*reading.clues)
    )
