"""Finds each control's neighbours, and defines the grammar's spatial relations over them."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby

from deepwell.forms.tokens import (
    ButtonToken,
    ControlToken,
    FormToken,
    Neighbours,
    TextToken,
    TokenizedForm,
)
from deepwell.parsing import Box, Instance, Relation

_BAND_HEIGHT, _MAX_PER_BAND = 64, 40
_MAX_NEIGHBOUR_TEXTS = 4
_MAX_CONTROLS_IN_CELL = 12
_MAX_GAP_ABOVE, _MAX_GAP_BELOW, _MAX_GAP_IN_ROW, _MAX_INDENT = 200, 40, 200, 70
_LINE_HEIGHT, _LETTER_WIDTH, _CONTROL_WIDTH = 20, 8, 160


def text_neighbour(*directions: str) -> Relation:
    """Return the relation (text, value): the text is a neighbour of the value's first control."""
    return Relation(
        lambda text: [text.value],
        lambda it: [text for side in directions for text in getattr(it.value.first, side).texts],
    )


def _next_indexes(instance: Instance) -> Iterator[Hashable]:
    last: ControlToken = instance.value.last
    yield last.index + 1
    if (beside := last.right.control) and beside.box.x_gap(last.box) < _MAX_GAP_IN_ROW:
        yield beside.index


# Between a text and a value. As in the paper, each relation implies adjacency.
Left, Right, Before = map(text_neighbour, ("left", "right", "before"))
Above, Below = map(text_neighbour, ("above", "below"))
Opens = Relation(Left.first, lambda it: it.value.first.openers)
_Precedes = text_neighbour("before", "left", "above")
Heads = Relation(Left.first, lambda it: [*_Precedes.second(it), *it.value.first.openers])
# The same, by the markup.
LabelFor = Relation(lambda text: text.value.label_for, lambda it: [it.value.first.id])
CellBefore = Relation(lambda t: t.value.next_cell_range[:_MAX_CONTROLS_IN_CELL], LabelFor.second)
CellAbove = Relation(lambda text: text.value.cell_below_range[:1], LabelFor.second)
# Between two values. The second is next in reading order or in its row, or is under the first.
Next = Relation(_next_indexes, lambda b: [b.value.first.index])
Over = Relation(lambda a: [a.value.first], lambda b: [b.value.first.above.control])


def find_neighbours(form: TokenizedForm) -> None:
    """Set each token's order and box, and each control's indexes and neighbours."""
    for order, token in enumerate(form.tokens):
        token.order = order
        if box := token.page_box:
            token.box = Box(-box.right, box.top, -box.left, box.bottom) if form.rtl else box
    latest: dict[tuple[str, str], ControlToken] = {}
    for control in form.controls:
        if control.name:
            control.previous_same_name = latest.get((control.name, control.type))
            latest[control.name, control.type] = control
    # An image whose alt text keeps repeating is decoration.
    alt_texts = Counter(text.text for text in form.texts if text.is_image and not text.label_for)
    decoration = {text for text in form.texts if text.is_image and alt_texts[text.text] > 2}
    shown = [token for token in form.tokens if token.shown and token not in decoration]
    hidden = _in_hidden_panels(form.tokens)
    _estimate_boxes(hidden, max((it.box.bottom for it in shown), default=0) + 10 * _MAX_GAP_ABOVE)
    index = group_index = 0
    for layer in (shown, hidden):
        bands = _BandIndex(token for token in layer if not isinstance(token, ButtonToken))
        for at, token in enumerate(layer):
            if isinstance(token, ControlToken):
                previous = token.previous_same_name
                group_index += not (token.is_checkable and previous and previous.index == index - 1)
                token.index, token.group_index, index = index, group_index, index + 1
                token.left, token.right, token.above, token.below = bands.around(token)
                token.before = _neighbours(layer[i] for i in range(at - 1, -1, -1))
                token.after = _neighbours(layer[i] for i in range(at + 1, len(layer)))
        # The jump keeps hidden controls from being next to shown ones.
        index, group_index = index + 100, group_index + 100


def _in_hidden_panels(tokens: list[FormToken]) -> list[FormToken]:
    """Return the tokens of each run of hidden tokens that holds a control."""
    found: list[FormToken] = []
    for shown, group in groupby(tokens, lambda token: token.shown):
        run = list(group)
        if not shown and any(isinstance(token, ControlToken) for token in run):
            run[0].starts_line = True
            found += run
    return found


def _estimate_boxes(tokens: list[FormToken], top: float) -> None:
    """Set hidden tokens in lines. They have no layout, and showing them would change the page."""
    x = 0.0
    for token in tokens:
        if token.starts_line:
            x, top = 0, top + _LINE_HEIGHT + 4
        if isinstance(token, TextToken):
            width = _LETTER_WIDTH * len(token.text)
        else:
            is_square = isinstance(token, ControlToken) and token.is_checkable
            width = _LINE_HEIGHT if is_square else _CONTROL_WIDTH
        token.box = Box(x, top, x + width, top + _LINE_HEIGHT)
        x += width + 4


def _neighbours(nearest_first: Iterable[FormToken]) -> Neighbours:
    texts: list[TextToken] = []
    for token in nearest_first:
        if isinstance(token, ControlToken):
            return Neighbours(texts, token)
        if isinstance(token, TextToken) and len(texts) < _MAX_NEIGHBOUR_TEXTS:
            texts.append(token)
    return Neighbours(texts)


class _BandIndex:
    """A spatial index: the tokens in each horizontal band of the page, from left to right."""

    def __init__(self, tokens: Iterable[FormToken]) -> None:
        self._bands: dict[int, list[FormToken]] = defaultdict(list)
        for token in sorted(tokens, key=lambda token: token.box.left):
            for band in self._crossed(token.box.top, token.box.bottom):
                self._bands[band].append(token)

    @staticmethod
    def _crossed(top: float, bottom: float) -> range:
        bottom = min(bottom, top + 50 * _BAND_HEIGHT)
        return range(int(top // _BAND_HEIGHT), int(bottom // _BAND_HEIGHT) + 1)

    def _near(self, x: float, top: float, bottom: float) -> Iterable[FormToken]:
        found: dict[FormToken, None] = {}
        for number in self._crossed(top, bottom):
            band = self._bands.get(number, [])
            at = bisect(band, x, key=lambda token: token.box.left)
            found |= dict.fromkeys(band[max(at - _MAX_PER_BAND, 0) : at + _MAX_PER_BAND])
        return found

    def around(self, control: ControlToken) -> Iterable[Neighbours]:
        """Return the control's neighbours left, right, above and below."""
        left, top, right, bottom = own = control.box
        row = [t for t in self._near(left, top, bottom) if t is not control and t.box.same_row(own)]
        column = [
            t
            for t in self._near(left, top - _MAX_GAP_ABOVE, bottom + _MAX_GAP_BELOW)
            # A short heading may end before the indented control under it starts.
            if t.box.same_column(own)
            or (isinstance(t, TextToken) and 0 <= left - t.box.left < _MAX_INDENT)
        ]
        slack = min(6, own.width / 2, own.height / 2)
        lefts = sorted((t for t in row if t.box.right <= left + slack), key=lambda t: -t.box.right)
        rights = sorted((t for t in row if t.box.left >= right - slack), key=lambda t: t.box.left)
        ups = [t for t in column if t.box.bottom <= top + slack]
        ups.sort(key=lambda t: (-t.box.bottom, t.order))
        downs = sorted((t for t in column if t.box.top >= bottom - slack), key=lambda t: t.box.top)
        return map(_neighbours, (lefts, rights, ups, downs))
