"""Draws a page's conditions on the rendered page."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

from deepwell.parsing import Box

if TYPE_CHECKING:
    from deepwell.fetching.browser.tab import Tab
    from deepwell.forms.analysis import Analysis

_COLOURS = ("#0b63ce", "#c2255c", "#2b8a3e", "#d9480f", "#6741d9", "#0b7285")
_MARGIN, _MAX_SIZE = 90, 8000
# Tags are set as text, so nothing in a caption can become markup.
_DRAW = """frames => {
  const layer = document.createElement("deepwell-marks");
  layer.style.cssText = "all:initial;position:absolute;left:0;top:0;z-index:2147483647";
  for (const [[left, top, right, bottom], colour, text] of frames) {
    const frame = layer.appendChild(document.createElement("deepwell-mark"));
    frame.style.cssText = `all:initial;position:absolute;left:${left - 2}px;top:${top - 2}px;
      width:${right - left}px;height:${bottom - top}px;border-radius:3px;
      border:2px ${text ? "solid" : "dashed"} ${colour};background:${colour}14`;
    if (!text) continue;
    const tag = frame.appendChild(document.createElement("deepwell-tag"));
    tag.style.cssText = `all:initial;position:absolute;right:0;top:-9px;padding:0 3px;
      font:bold 10px/11px sans-serif;color:white;background:${colour};white-space:nowrap`;
    tag.textContent = text;
  }
  document.documentElement.append(layer);
}"""
_ERASE = """() => document.querySelector("deepwell-marks").remove()"""


def draw(tab: "Tab", analyses: Sequence["Analysis"]) -> bytes:
    """Return a PNG of the search forms, or else of all forms, with each condition framed.

    A dashed frame of the same colour is its scope or operator.
    """
    chosen = [it for it in analyses if it.form.purpose == "search"] or analyses
    frames: list[tuple[Box, str, str]] = []
    colours = cycle(_COLOURS)
    for it in chosen:
        modifiers = it.modifier_boxes
        for (key, box), colour in zip(it.boxes.items(), colours, strict=False):
            frames += [(box, colour, key), *((other, colour, "") for other in modifiers[key])]
    area = Box.around(frame[0] for frame in frames) if frames else Box(0, 0, 1000, 800)
    left, top = max(area.left - _MARGIN, 0), max(area.top - _MARGIN, 0)
    right = min(max(area.right, left) + _MARGIN, left + _MAX_SIZE)
    bottom = min(max(area.bottom, top) + _MARGIN, top + _MAX_SIZE)
    tab.evaluate(_DRAW, frames)
    try:
        return tab.screenshot((left, top, right, bottom))
    finally:
        tab.evaluate(_ERASE)
