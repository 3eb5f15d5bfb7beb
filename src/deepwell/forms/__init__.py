"""Reads search forms in the browser. `analysis.py` has the pipeline, `grammar.py` the patterns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from deepwell.forms.model import Form
from deepwell.forms.report import explanation

if TYPE_CHECKING:
    from deepwell.fetching.browser.tab import Tab
    from deepwell.fetching.client import PageLike, Web
    from deepwell.forms.analysis import Analysis

    Like = Iterable[PageLike | Form]


def analyse_tab(tab: Tab, like: Sequence[Form] = ()) -> list[Analysis]:
    """Return an open page's forms, each with its parse and the boxes of its conditions."""
    # A saved query needs the model alone, so the grammar loads only when a page is read.
    from deepwell.forms.analysis import analyse
    from deepwell.forms.tokens import tokenizer_script

    return analyse(tab.evaluate(tokenizer_script()), like)


def read_tab(tab: Tab, like: Sequence[Form] = ()) -> list[Form]:
    """Return an open page's forms, the main search form first. Fills CONTROL_REGISTRY."""
    return [analysis.form for analysis in analyse_tab(tab, like)]


def like_forms(like: Like, web: Web) -> list[Form]:
    """Return the search forms of the pages in `like`. Forms already read pass through."""
    found = [f for it in like for f in ([it] if isinstance(it, Form) else read_forms(it, web=web))]
    return [form for form in found if form.purpose == "search"]


@contextmanager
def opened(source: PageLike, like: Like, web: Web | None) -> Iterator[tuple[Tab, list[Analysis]]]:
    """Open a page in the browser, and yield its tab and its forms."""
    from deepwell.fetching.browser.live_tab import LiveTab
    from deepwell.fetching.client import using
    from deepwell.forms.explorer import Explorer

    with using(web) as client:
        known = like_forms(like, client)
        with client.open(source) as tab:
            yield (
                tab,
                Explorer(tab, known).survey()
                if isinstance(tab, LiveTab)
                else analyse_tab(tab, known),
            )


def analyse_forms(source: PageLike, *, like: Like = (), web: Web | None = None) -> list[Analysis]:
    """Return a page's forms, each with its `parse` and its conditions' `boxes`."""
    with opened(source, like, web) as (_, analyses):
        return analyses


def read_forms(source: PageLike, *, like: Like = (), web: Web | None = None) -> list[Form]:
    """Return the forms of a URL or a saved page, the main search form first.

    `like` names pages on the same subject, whose forms settle doubtful captions.
    """
    return [analysis.form for analysis in analyse_forms(source, like=like, web=web)]


def picture_forms(source: PageLike, *, like: Like = (), web: Web | None = None) -> bytes:
    """Return a PNG of the page with each condition framed and tagged with its key."""
    from deepwell.forms.picture import draw

    with opened(source, like, web) as (tab, analyses):
        return draw(tab, analyses)


def explain_forms(source: PageLike, *, like: Like = (), web: Web | None = None) -> str:
    """Return each form's parse trees as text, with the features that decided."""
    return explanation(analyse_forms(source, like=like, web=web))
