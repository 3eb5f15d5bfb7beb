"""Sets the token attributes that depend on the rest of the form. None depends on its language."""

from collections import defaultdict
from itertools import pairwise

from deepwell.forms.tokens import ButtonToken, ControlToken, FormToken, TextToken, TokenizedForm

_MAX_GAP = 25
_MAX_OPENERS = 3
_MAX_IN_ROW = 10
_MAX_REPEATED_OPTIONS = 40
_BREADCRUMB_SEPARATORS = (">", "»", "›", "|", "/")


def set_token_attributes(form: TokenizedForm) -> None:
    """Set the attributes. The controls must already have their neighbours."""
    _mark_boilerplate(form)
    _mark_form_titles(form)
    _mark_following_texts(form)
    _mark_repeated_rows(form)
    _mark_rows(form)
    _mark_openers(form)
    _count_boxes_before(form)


def _count_boxes_before(form: TokenizedForm) -> None:
    boxes = 0
    for control in sorted(form.controls, key=lambda it: it.index):
        control.boxes_before = boxes
        boxes += not (control.is_select or control.is_checkable)


def _text_lines(form: TokenizedForm) -> list[list[TextToken]]:
    """Return the runs of texts that share a row, with no control among them."""
    lines: list[list[TextToken]] = [[]]
    for token in form.tokens:
        if token.shown and isinstance(token, ControlToken):
            lines.append([])
        elif token.shown and isinstance(token, TextToken):
            if lines[-1] and not lines[-1][-1].box.same_row(token.box):
                lines.append([])
            lines[-1].append(token)
    return lines


def _mark_boilerplate(form: TokenizedForm) -> None:
    queries = {it.value.casefold() for it in form.controls if it.type in ("text", "search")}
    for line in _text_lines(form):
        links = sum(text.is_link for text in line)
        for text in line:
            is_breadcrumb = links == 1 and text.text.startswith(_BREADCRUMB_SEPARATORS)
            text.is_boilerplate = links > 1 or is_breadcrumb
        for text, answer in pairwise(line):
            stands_out = answer.bold > text.bold or answer.text.casefold() in queries
            is_close = text.box.x_gap(answer.box) < _MAX_GAP
            if text.text.endswith(":") and is_close and (stands_out or text.outside_form):
                text.is_boilerplate = answer.is_boilerplate = any(map(str.isalnum, answer.text))


def _mark_form_titles(form: TokenizedForm) -> None:
    """Mark the headings before the first control that have none of their level among controls."""
    shown = [control.order for control in form.controls if control.shown]
    headings = [text for text in form.texts if shown and text.shown and text.heading[:1] == "h"]
    among_controls = {text.heading for text in headings if shown[0] < text.order < shown[-1]}
    for text in headings:
        text.is_form_title = text.order < shown[0] and text.heading not in among_controls


def _mark_following_texts(form: TokenizedForm) -> None:
    for control in form.controls:
        for text in control.right.texts[:1]:
            together = control.id in text.container_range and not text.starts_line
            if together and not control.is_checkable and text.box.x_gap(control.box) < _MAX_GAP:
                text.follows_control = control


def _mark_repeated_rows(form: TokenizedForm) -> None:
    """Mark the choices that an advanced search repeats in several rows, each with a text box."""
    by_labels: dict[frozenset[str], dict[ControlToken, ControlToken]] = defaultdict(dict)
    for control in form.controls:
        if (labels := _choices_of(control)) and (textbox := _textbox_beside(control)):
            by_labels[labels][control] = textbox
    for rows in by_labels.values():
        if len({textbox.box.top for textbox in rows.values()}) > 1:
            for control in rows:
                control.in_repeated_row = True


def _choices_of(control: ControlToken) -> frozenset[str]:
    """Return the labels of a short select, or the text after a checkbox that follows a control."""
    if control.type == "checkbox" and control.left.control:
        return frozenset(text.text for text in control.right.texts[:1])
    is_short = control.type == "select" and 1 < len(control.options) <= _MAX_REPEATED_OPTIONS
    return frozenset(label for label, _, _ in control.options if label and is_short)


def _textbox_beside(control: ControlToken) -> ControlToken | None:
    """Return the text box in the control's row, next to it or past one more select."""
    for side in ("right", "left"):
        other: ControlToken | None = getattr(control, side).control
        if other and other.is_select:
            other = getattr(other, side).control
        if other and other.type in ("text", "search") and abs(other.index - control.index) <= 2:
            return other
    return None


def _mark_rows(form: TokenizedForm) -> None:
    by_id = {control.id: control for control in form.controls}
    for select in form.controls:
        if select.type in ("select", "combobox") and not select.row:
            row = _row_of(select, by_id)
            for control in row:
                control.row = row


def _row_of(select: ControlToken, by_id: dict[int, ControlToken]) -> tuple[ControlToken, ...]:
    """Return the controls of the largest element of one line that the select leads."""
    texts, leader = select.left
    ranges = [select.sibling_range, *(text.container_range for text in texts)]
    if leader and leader.type == "checkbox":
        ranges.append(leader.sibling_range)
    for ids in sorted((it for it in ranges if len(it) <= _MAX_IN_ROW), key=len, reverse=True):
        row = tuple(by_id[it] for it in ids if it in by_id)
        if select not in row[:-1]:
            continue
        leads = [it.type for it in row[: row.index(select)]] in ([], ["checkbox"])
        if leads and all(it.box.same_row(select.box) for it in row if it.shown == select.shown):
            return row
    return ()


def _mark_openers(form: TokenizedForm) -> None:
    """Set each control's `openers`.

    The first controls of a collapsed panel get the shown texts and buttons just before the panel.
    A shown control gets only a button that stands right before it.
    """
    shown: list[FormToken] = []
    first: ControlToken | None = None
    for token in form.tokens:
        if not isinstance(token, ControlToken):
            if token.shown:
                shown, first = [token] if first else [*shown, token][-_MAX_OPENERS:], None
        elif token.shown:
            is_after_button = shown and shown[-1].order == token.order - 1 and not first
            token.openers, shown = _button_texts(shown[-1:], token) if is_after_button else (), []
        elif token.group_index <= (first := first or token).group_index + 1:
            texts = [it for it in shown if isinstance(it, TextToken)]
            token.openers = first.openers or [*texts, *_button_texts(shown, token)]


def _button_texts(tokens: list[FormToken], control: ControlToken) -> list[TextToken]:
    """Return a text for each plain button among some tokens."""
    buttons = (it for it in tokens if isinstance(it, ButtonToken) and it.type == "button")
    return [
        TextToken(
            page_box=it.page_box,
            box=it.box,
            order=it.order,
            text=it.text,
            container_range=range(control.id + 1),
            is_button=True,
        )
        for it in buttons
        if it.text
    ]
