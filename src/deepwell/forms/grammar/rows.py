"""What a control's neighbours in a row show about where its caption stands."""

from deepwell.forms.grammar.texts import has_colon, is_minor
from deepwell.forms.tokens import Text, Widget
from deepwell.language import forms

_LONGEST_TRAILING_ROW = 6


def is_in_row_of_captions(text: Text, widget: Widget) -> bool:
    """Whether the next control in the row has a caption only above it, level with this text."""
    beside = widget.sight["right"]
    if widget.toggles or beside.texts or not beside.widget or beside.widget.toggles:
        return False
    over = beside.widget.sight["above"].texts[:1]
    is_table = widget.sight["below"].widget and not widget.sight["below"].texts
    return not is_table and any(
        it is not text and it.box.same_row(text.box) and not is_minor(it) for it in over
    )


def row_trails(widget: Widget) -> bool:
    """[2 v] Adults  [0 v] Children"""
    row = [widget]
    while len(row) < _LONGEST_TRAILING_ROW and (other := row[0].sight["left"].widget):
        row.insert(0, other)
    while len(row) < _LONGEST_TRAILING_ROW and (other := row[-1].sight["right"].widget):
        row.append(other)
    if len(row) < 2 or row[0].sight["left"].texts or widget.toggles:
        return False
    if any(it.type != widget.type or len(it.sight["right"].texts) != 1 for it in row):
        return False
    texts = [it.sight["right"].texts[0] for it in row]
    return all(it.trails and it.text[0].isupper() and not is_minor(it) for it in texts) and not any(
        has_colon(it) or forms.HIGH.match(it.text) for it in texts
    )


def captions_trail(widget: Widget) -> bool:
    """Whether its line goes control, text, control, text; or this line and the next both do."""
    pair = (widget, widget.sight["after"].widget)
    return row_trails(widget) or all(
        it and it.starts_line and it.sight["right"].texts and not it.sight["right"].widget
        for it in pair
    )
