"""Marks on each token what the rest of the form says about it, in any language."""

from collections import defaultdict
from itertools import pairwise

from deepwell.forms.tokens import Source, Text, Widget

_CLOSE = 25
_MOST_FIELDS = 40
_CRUMBS = (">", "»", "›", "|", "/")


def mark_surroundings(source: Source) -> None:
    """Needs the lines of sight."""
    _mark_strays(source)
    _mark_titles(source)
    _mark_trailing_texts(source)
    _mark_repeated_rows(source)


def _lines(source: Source) -> list[list[Text]]:
    """The runs of texts that stand side by side with no control among them."""
    lines: list[list[Text]] = [[]]
    for piece in source.pieces:
        if piece.shown and isinstance(piece, Widget):
            lines.append([])
        elif piece.shown and isinstance(piece, Text):
            if lines[-1] and not lines[-1][-1].box.same_row(piece.box):
                lines.append([])
            lines[-1].append(piece)
    return lines


def _mark_strays(source: Source) -> None:
    queries = {w.value.casefold() for w in source.widgets if w.type in ("text", "search")}
    for line in _lines(source):
        links = sum(text.link for text in line)
        for text in line:
            text.is_stray = links > 1 or (links == 1 and text.text.startswith(_CRUMBS))
        for text, answer in pairwise(line):
            stands_out = answer.bold > text.bold or answer.text.casefold() in queries
            is_close = text.box.x_gap(answer.box) < _CLOSE
            if text.text.endswith(":") and is_close and (stands_out or text.outside):
                text.is_stray = answer.is_stray = any(map(str.isalnum, answer.text))


def _mark_titles(source: Source) -> None:
    shown = [widget for widget in source.widgets if widget.shown]
    if not shown:
        return
    first, last = shown[0].order, shown[-1].order
    headings = [text for text in source.texts if text.shown and text.heading.startswith("h")]
    among_controls = {text.heading for text in headings if first < text.order < last}
    for text in headings:
        text.titles_form = text.order < first and text.heading not in among_controls


def _mark_trailing_texts(source: Source) -> None:
    for widget in source.widgets:
        if widget.sight and not widget.toggles:
            for text in widget.sight["right"].texts[:1]:
                together = text.span[0] <= widget.id <= text.span[1] and not text.starts_line
                if together and text.box.x_gap(widget.box) < _CLOSE:
                    text.trails = widget


def _mark_repeated_rows(source: Source) -> None:
    """The rows of an advanced search repeat their selects, each time beside another box."""
    twins: dict[frozenset[str], dict[Widget, Widget]] = defaultdict(dict)
    for widget in source.widgets:
        if widget.type == "select" and 1 < len(widget.options) <= _MOST_FIELDS:
            labels = frozenset(label for label, _, _ in widget.options if label)
            if box := _box_beside(widget):
                twins[labels][widget] = box
    for boxes in twins.values():
        if len({box.box.top for box in boxes.values()}) > 1:
            for widget in boxes:
                widget.repeats = True


def _box_beside(select: Widget) -> Widget | None:
    """The text box in its row, next to it or past one more select."""
    for way in ("right", "left"):
        other = select.sight[way].widget
        if other and other.lists:
            other = other.sight[way].widget
        if other and other.type in ("text", "search") and abs(other.rank - select.rank) <= 2:
            return other
    return None
