"""Moves a scripted slider's thumb to a value."""

from deepwell.forms.widgets.page import NotSetError, WidgetPage

_MOST_DRAGS = 8
_MOST_KEYS = 120
_FIRST_DRAG_SHARE = 1 / 12


class Slider:
    """One thumb of a slider."""

    def __init__(self, page: WidgetPage, node: int) -> None:
        self._page = page
        self._node = node
        self._index: int | None = None
        """Which of the numbers around the thumb is its value."""

    def numbers(self) -> list[float | None]:
        return self._page.call("numbersOf", self._node) or []

    def move_to(self, wanted: float, end: str | None) -> None:
        """Set the value. The low or high `end` of a range may stop at the end of the track."""
        if self.numbers()[:1] == [wanted]:
            return
        self._drag(wanted)
        page, value = self._page, self._value()
        page.call("focusThumb", self._node)
        for _ in range(_MOST_KEYS):
            if value == wanted:
                return
            page.tab.press("ArrowRight" if value < wanted else "ArrowLeft")
            last, value = value, self._value()
            if last == value and (last := value) == (value := self._settled_value()):
                if end == ("high" if value < wanted else "low"):
                    return
                break
            if min(last, value) < wanted < max(last, value):
                raise NotSetError(
                    f"it goes from {min(last, value):g} to {max(last, value):g} in one step"
                )
        raise NotSetError(f"it stops at {value:g}")

    def _value(self) -> float:
        value = next(iter(self.numbers()[self._index or 0 :]), None)
        if value is None:
            raise NotSetError("it shows no value")
        return value

    def _settled_value(self) -> float:
        self._page.settle()
        return self._value()

    def _drag(self, wanted: float) -> None:
        """Close in on the value in one drag, since letting go may send a query."""
        tab, start = self._page.tab, self.numbers()
        if not (grip := self._page.call("gripOf", self._node)):
            return
        left, right, x = grip["left"], grip["right"], grip["x"]
        stride = (right - left) * _FIRST_DRAG_SHARE * (1 if 2 * x < left + right else -1)
        with tab.dragging(x, grip["y"]):
            for _ in range(_MOST_DRAGS):
                tab.move_to(x := min(max(x + stride, left - 1), right + 1), grip["y"])
                if self._index is None:
                    pairs = enumerate(zip(start, self.numbers(), strict=False))
                    moved = (at for at, pair in pairs if None not in pair and pair[0] != pair[1])
                    self._index = next(moved, None)
                if self._index is None:
                    continue
                value, first = self._value(), start[self._index] or 0
                if value in (wanted, first):
                    break
                stride = (wanted - value) * (x - grip["x"]) / (value - first)
                if abs(stride) < 1 or not left < x + (stride > 0) - (stride < 0) < right:
                    break
