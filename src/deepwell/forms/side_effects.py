"""Signs that a form starts something, whatever its method: GET unsubscribes and votes too."""

from itertools import takewhile

from deepwell.forms.buttons import face_of, spelled
from deepwell.forms.conditions import role_of
from deepwell.forms.grammar.reading import Reading
from deepwell.forms.tokens import Source, Text
from deepwell.language import actions, forms

_COMMAND_NAMES = ("action", "cmd", "command", "do", "op", "task", "mode", "act")
_FEW_FIELDS = 3


def starts_something(
    source: Source, readings: list[Reading], *, has_box: bool, filters: bool
) -> bool:
    """`has_box`: it has a keyword box. `filters`: its button says "Filter" or "Show"."""
    path = source.action.partition("?")[0].rpartition("//")[2].rstrip("/")
    # A long step of the path is an article's title: /how-to-unlock-a-door.
    steps = [spelled(it.partition(".")[0]) if len(it) < 20 else "" for it in path.split("/")]
    commands = [spelled(value) for name, value in source.hidden if name.lower() in _COMMAND_NAMES]
    if any(
        actions.SIDE_EFFECT.search(it) and not actions.mentions_search(it)
        for it in (steps[-1], *commands)
    ):
        return True
    if has_box or filters or source.landmark or any(map(_only_searches, readings)):
        return False
    heading = _heading(source, readings)
    if actions.mentions_search(spelled(source.markup, path), heading):
        return False
    said = [spelled(source.markup), heading, *steps]
    if len(readings) <= _FEW_FIELDS and not any(map(_asks_when, readings)):
        said += [face_of(button) for button in source.buttons]
        said += [spelled(name) for name, _ in source.hidden]
        said += [text.text for text in source.texts if not text.link and not text.outside]
        said += [] if heading or source.in_margin else [source.page_title]
    takes_token = any(actions.TOKENS.search(*it.clues) for it in readings) and len(readings) == 1
    return actions.SIDE_EFFECT.search(*said) or takes_token or _is_poll(readings, heading)


def _only_searches(reading: Reading) -> bool:
    return (
        bool(reading.scopes)
        or role_of(reading) != "filter"
        or actions.mentions_search(*reading.clues)
    )


def _asks_when(reading: Reading) -> bool:
    """In a hotel search, "Check-in" is a date."""
    return reading.kind in ("date", "range") or forms.PLACE.search(*reading.clues)


def _heading(source: Source, readings: list[Reading]) -> str:
    """The last heading before its first control, unless it is the caption of a date or place."""
    before = takewhile(lambda piece: piece is not source.widgets[0], source.pieces)
    texts = [piece for piece in before if isinstance(piece, Text) and piece.shown]
    captions = [it.caption_text for it in readings if len(readings) > 1 and _asks_when(it)]
    headings = [t.text for t in texts if t.heading and not t.link and t not in captions]
    return headings[-1] if headings else ""


def _is_poll(readings: list[Reading], heading: str) -> bool:
    """One question, with radios for its answers."""
    if len(readings) != 1 or readings[0].first.type != "radio":
        return False
    texts = readings[0].first.sight["before"].texts
    return any(it.endswith(("?", "？")) for it in (heading, *(text.text for text in texts)))
