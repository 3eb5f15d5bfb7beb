"""Has the page draw the objects whose values it has not been seen to draw, and learns from that."""

import logging
from collections.abc import Sequence
from typing import Any

from deepwell.sites.routes.api.layout_learning import LayoutLearner
from deepwell.sites.routes.api.model import NotShownError
from deepwell.sites.routes.api.stand_in_tab import StandInTab
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_MOST_DRAWINGS = 6


def draw_novel(
    learner: LayoutLearner, tab: StandInTab, items: Sequence[Any], terms: Sequence[Term], size: int
) -> None:
    """Extend the layout to these objects, or raise `NotShownError`."""
    for _ in range(_MOST_DRAWINGS):
        if not (novel := learner.novel(items)[:size]):
            return
        log.info("Having the page draw %d objects with new kinds of value.", len(novel))
        pairs = list(zip(novel, tab.draw(novel, terms), strict=False))
        if not pairs or not all(learner.add(*pair) for pair in pairs):
            break
    if learner.novel(items):
        raise NotShownError("The page draws some values in a way that replay cannot follow.")


def draw_made_up(
    learner: LayoutLearner,
    tab: StandInTab,
    items: Sequence[Any],
    terms: Sequence[Term],
    size: int,
    codes: Sequence[Sequence[Any]],
) -> None:
    """Extend the layout to values that later queries may meet, as far as the page draws them."""
    waiting = learner.novel([*items, *learner.made_up(items, codes)])
    for _ in range(_MOST_DRAWINGS):
        if not (batch := waiting[:size]):
            return
        drawn = tab.draw(batch, terms)
        for pair in zip(batch, drawn, strict=False):
            learner.add(*pair)
        # A blank value may stop the page's script, and then nothing is drawn.
        size = size if drawn else (len(batch) + 1) // 2
        waiting = waiting[len(drawn) or len(batch) == 1 :]
