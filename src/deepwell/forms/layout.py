"""Gives each token its place, and each control its lines of sight."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable

from deepwell.forms.tokens import Button, Piece, Sight, Source, Text, Widget
from deepwell.parsing import Box

_BAND, _MOST_IN_BAND = 64, 40
_MOST_TEXTS_IN_SIGHT = 4
_REACH_UP, _REACH_DOWN, _INDENT = 200, 40, 70
_LINE, _LETTER, _FIELD_WIDTH = 20, 8, 160


def arrange(source: Source) -> None:
    for order, piece in enumerate(source.pieces):
        piece.order = order
        if box := piece.page_box:
            piece.box = Box(-box.right, box.top, -box.left, box.bottom) if source.rtl else box
    latest: dict[tuple[str, str], Widget] = {}
    for widget in source.widgets:
        if widget.name:
            widget.namesake = latest.get((widget.name, widget.type))
            latest[widget.name, widget.type] = widget
    # A picture whose text comes again and again is decoration.
    pictures = Counter(text.text for text in source.texts if text.image and not text.labels)
    decoration = {text for text in source.texts if text.image and pictures[text.text] > 2}
    shown = [piece for piece in source.pieces if piece.shown and piece not in decoration]
    hidden = _in_hidden_panels(source.pieces)
    _lay_out(hidden, max((piece.box.bottom for piece in shown), default=0) + 10 * _REACH_UP)
    rank = turn = 0
    for layer in (shown, hidden):
        bands = _Bands(piece for piece in layer if not isinstance(piece, Button))
        for index, piece in enumerate(layer):
            if isinstance(piece, Widget):
                runs_on = piece.toggles and piece.namesake and piece.namesake.rank == rank - 1
                turn += not runs_on
                piece.rank, piece.turn, rank = rank, turn, rank + 1
                piece.sight = bands.around(piece) | {
                    "before": _sight(layer[i] for i in range(index - 1, -1, -1)),
                    "after": _sight(layer[i] for i in range(index + 1, len(layer))),
                }
        # Nothing in one layer is a neighbour of anything in the other.
        rank, turn = rank + 100, turn + 100


def _in_hidden_panels(pieces: list[Piece]) -> list[Piece]:
    """The hidden controls, and the hidden texts that no shown token parts from one of them."""
    found: list[Piece] = []
    run: list[Piece] = []
    for piece in [*pieces, None]:
        if piece and not piece.shown:
            run.append(piece)
        elif run:
            if any(isinstance(member, Widget) for member in run):
                run[0].starts_line = True
                found += run
            run = []
    return found


def _lay_out(pieces: list[Piece], top: float) -> None:
    """A collapsed panel has no layout, and opening it would change the page: set it in lines."""
    x = 0.0
    for piece in pieces:
        if piece.starts_line:
            x, top = 0, top + _LINE + 4
        if isinstance(piece, Text):
            width = _LETTER * len(piece.text)
        else:
            width = _LINE if isinstance(piece, Widget) and piece.toggles else _FIELD_WIDTH
        piece.box = Box(x, top, x + width, top + _LINE)
        x += width + 4


def _sight(pieces: Iterable[Piece]) -> Sight:
    sight = Sight()
    for piece in pieces:
        if isinstance(piece, Widget):
            sight.widget = piece
            break
        if isinstance(piece, Text) and len(sight.texts) < _MOST_TEXTS_IN_SIGHT:
            sight.texts.append(piece)
    return sight


class _Bands:
    """Tokens filed by the horizontal bands that they cross, from left to right."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._bands: dict[int, list[Piece]] = defaultdict(list)
        for piece in sorted(pieces, key=lambda piece: piece.box.left):
            for band in self._crossed(piece.box.top, piece.box.bottom):
                self._bands[band].append(piece)

    @staticmethod
    def _crossed(top: float, bottom: float) -> range:
        return range(int(top // _BAND), int(min(bottom, top + 50 * _BAND) // _BAND) + 1)

    def _near(self, x: float, top: float, bottom: float) -> Iterable[Piece]:
        found: dict[Piece, None] = {}
        for number in self._crossed(top, bottom):
            band = self._bands.get(number, [])
            at = bisect(band, x, key=lambda piece: piece.box.left)
            found |= dict.fromkeys(band[max(at - _MOST_IN_BAND, 0) : at + _MOST_IN_BAND])
        return found

    def around(self, widget: Widget) -> dict[str, Sight]:
        own = widget.box
        left, top, right, bottom = own
        row = [p for p in self._near(left, top, bottom) if p is not widget and p.box.same_row(own)]
        column = [
            p
            for p in self._near(left, top - _REACH_UP, bottom + _REACH_DOWN)
            # A short heading may end before the indented control under it starts.
            if p.box.same_column(own) or (isinstance(p, Text) and 0 <= left - p.box.left < _INDENT)
        ]
        slack = min(6, own.width / 2, own.height / 2)
        lefts = [p for p in row if p.box.right <= left + slack]
        rights = [p for p in row if p.box.left >= right - slack]
        ups = [p for p in column if p.box.bottom <= top + slack]
        downs = [p for p in column if p.box.top >= bottom - slack]
        return {
            "left": _sight(sorted(lefts, key=lambda p: -p.box.right)),
            "right": _sight(sorted(rights, key=lambda p: p.box.left)),
            "above": _sight(sorted(ups, key=lambda p: (-p.box.bottom, p.order))),
            "below": _sight(sorted(downs, key=lambda p: p.box.top)),
        }
