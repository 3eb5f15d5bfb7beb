"""Which button runs a search, and which would change something."""

from deepwell.forms.tokens import Button, Source, Widget
from deepwell.language import actions, forms
from deepwell.language.matching import name_words

_REACH = 300


def spelled(*names: str | None) -> str:
    return " ".join(word for name in names for word in name_words(name or ""))


def face_of(button: Button) -> str:
    """What a button says, or for an icon, what its markup calls it."""
    readable = any(map(str.isalpha, button.text))
    # A framework may start every control's id with "edit-".
    markup = button.markup.removeprefix("edit-")
    return button.text if readable else spelled(button.title, button.name, markup)


def is_risky(button: Button) -> bool:
    face = face_of(button)
    # "Search the archive" only searches; "Find and replace" and "Report abuse" do more.
    if forms.SEARCH.match(face) and not forms.AND.search(face) and "&" not in face:
        return False
    kinds = (actions.CHANGES, actions.LOGS_IN, actions.SIGNUP, actions.SENDS, actions.SIDE_EFFECT)
    return face.casefold().startswith("report ") or any(kind.search(face) for kind in kinds)


def merit_of(button: Button) -> int:
    """3 for "Search", 2 for "Filter", 1 for "Go" or any other plain submit button, else 0."""
    face, submits = face_of(button), button.type in ("submit", "image")
    if button.type == "reset" or actions.NON_SUBMIT.search(face) or is_risky(button):
        return 0
    if forms.SEARCH.search(face):
        return 3 if button.type != "link" or len(face) < 16 else 0
    if button.type == "link":
        return int(actions.GENERIC_SUBMIT.fullmatch(face))
    if forms.SEARCH.search(spelled(button.name, button.markup.partition(" ")[0])):
        return 3 if submits or actions.GENERIC_SUBMIT.search(face) else 0
    if actions.FILTERS.search(face):
        return (
            2
            if submits or actions.GENERIC_SUBMIT.search(face) or actions.FILTERS.fullmatch(face)
            else 0
        )
    if submits and actions.SHOWS.match(face):
        return 2
    return int(submits or actions.GENERIC_SUBMIT.match(face) or actions.SHOWS.fullmatch(face))


def side_buttons(source: Source, submit: Button | None) -> dict[Widget, Button]:
    """Controls that end in a search button of their own, as a site search in a wrapping form.

    The server tells such buttons apart by name.
    """
    found: dict[Widget, Button] = {}
    run: list[Widget] = []
    for piece in source.pieces:
        if isinstance(piece, Widget):
            run.append(piece)
        elif isinstance(piece, Button) and piece.shown and (piece is submit or merit_of(piece) > 1):
            if submit and piece.name and piece.name != submit.name:
                near = [w for w in run if w.shown and w.box.distance(piece.box) < _REACH]
                found |= dict.fromkeys(near, piece)
            run = []
    return found


def submit_button(source: Source) -> Button | None:
    """The likeliest search button; of equals, the one that ends the longest run of controls."""
    served: dict[Button, int] = {}
    run, last = 0, None
    for piece in source.pieces:
        if isinstance(piece, Widget):
            run, last = run + piece.shown, piece
        elif isinstance(piece, Button) and (merit := merit_of(piece)):
            # A wrapping form holds buttons that have nothing to do with its controls.
            beside = last is not None and piece.box.distance(last.box) < _REACH
            named = merit > 1 or actions.GENERIC_SUBMIT.search(face_of(piece))
            if named or beside or len(source.buttons) == 1:
                served[piece] = run
                run = 0 if merit > 1 else run
    return max(
        served,
        key=lambda b: (
            b.shown,
            merit_of(b),
            b.type != "link",
            actions.GENERIC_SUBMIT.match(face_of(b)),
            served[b],
        ),
        default=None,
    )
