"""Draws a page's conditions on the rendered page."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

from deepwell.parsing import Box

if TYPE_CHECKING:
    from deepwell.forms.analysis import Analysis
    from deepwell.pages.tab import Tab

_COLOURS = ("#0b63ce", "#c2255c", "#2b8a3e", "#d9480f", "#6741d9", "#0b7285")
_MARGIN, _ROOM_FOR_TAGS, _LARGEST = 30, 220, 8000
# Tags are set as text, so nothing in a caption can become markup.
_DRAW = """marks => {
  const layer = document.createElement("deepwell-marks");
  layer.style.cssText = "all:initial;position:absolute;left:0;top:0;z-index:2147483647";
  for (const [left, top, right, bottom, colour, text] of marks) {
    const frame = layer.appendChild(document.createElement("deepwell-mark"));
    frame.style.cssText = `all:initial;position:absolute;left:${left - 2}px;top:${top - 2}px;
      width:${right - left}px;height:${bottom - top}px;border:2px solid ${colour};
      background:${colour}14;border-radius:3px`;
    const tag = frame.appendChild(document.createElement("deepwell-tag"));
    tag.style.cssText = `all:initial;position:absolute;left:100%;top:-2px;padding:0 3px;
      font:bold 10px/13px sans-serif;color:white;background:${colour}d8;white-space:nowrap`;
    tag.textContent = text;
  }
  document.documentElement.append(layer);
}"""
_ERASE = """() => document.querySelector("deepwell-marks").remove()"""


def draw(tab: "Tab", analyses: Sequence["Analysis"]) -> bytes:
    """A PNG of the search forms, or of all forms if none searches, with each condition framed."""
    chosen = [it for it in analyses if it.form.purpose == "search"] or analyses
    found = [(key, box) for it in chosen for key, box in it.boxes.items()]
    marks = [(*box, colour, key) for (key, box), colour in zip(found, cycle(_COLOURS))]
    area = Box.around(box for _, box in found) if found else Box(0, 0, 1000, 800)
    left, top = max(area.left - _MARGIN, 0), max(area.top - _MARGIN, 0)
    right = min(max(area.right, left) + _ROOM_FOR_TAGS, left + _LARGEST)
    bottom = min(max(area.bottom, top) + _MARGIN, top + _LARGEST)
    tab.evaluate(_DRAW, marks)
    try:
        return tab.screenshot((left, top, right, bottom))
    finally:
        tab.evaluate(_ERASE)
