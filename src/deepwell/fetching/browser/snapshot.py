"""A live page at one moment, as a `Page` whose nodes can be found again in the browser."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from itertools import count

from playwright import async_api as playwright

from deepwell.pages.page import Page
from deepwell.pages.tree import Element
from deepwell.pages.urls import same_site

NODE_REGISTRY = "window[Symbol.for('deepwell.nodes')]"
_MARK_NAME = "data-deepwell-node"
_MARK = re.compile(rf' {_MARK_NAME}="[^"]*"')
# Narrower frames of other sites are adverts and buttons.
_EMBEDDED_SITE_WIDTH = 340


def script(name: str) -> str:
    return files("deepwell.fetching.browser").joinpath("scripts", name).read_text(encoding="utf-8")


@dataclass(frozen=True)
class Snapshot:
    page: Page
    marked: str
    frames: list[playwright.Frame]

    @cached_property
    def _marks(self) -> dict[Element, str]:
        # The page itself has no marks, or a wrapper might come to rest on them.
        twins = replace(self.page, body=self.marked).document.iter_elements()
        pairs = zip(self.page.document.iter_elements(), twins, strict=False)
        return {element: mark for element, twin in pairs if (mark := twin.attr(_MARK_NAME))}

    @cached_property
    def hidden(self) -> frozenset[Element]:
        """The elements that their own style hides."""
        return frozenset(element for element, mark in self._marks.items() if mark.endswith("h"))

    def locate(self, element: Element) -> tuple[playwright.Frame, int]:
        """The frame that holds the element, and its index in that frame's NODE_REGISTRY."""
        lineage = (e for e in (element, *element.ancestors) if isinstance(e, Element))
        mark = next(self._marks[e] for e in lineage if e in self._marks)
        frame, number = mark.removesuffix("h").split(".")
        return self.frames[int(frame)], int(number)


def without_marks(marked: str) -> str:
    return _MARK.sub("", marked)


async def marked_markup(top: playwright.Frame) -> tuple[str, list[playwright.Frame]]:
    """The page's markup with its frames written in place, and those frames by number."""
    frames: list[playwright.Frame] = []
    numbers: Iterator[int] = count()

    async def markup(frame: playwright.Frame) -> str:
        frames.append(frame)
        taken = json.loads(await frame.evaluate(script("snapshot.js"), next(numbers)))
        html: str = taken["html"]
        for number, width in taken["frames"]:
            holder = (await frame.evaluate_handle(f"{NODE_REGISTRY}[{number}]")).as_element()
            child = await holder.content_frame() if holder else None
            if not child or not child.url or child.url.startswith("chrome-error:"):
                continue
            own = child.url.startswith("about:") or same_site(child.url, top.url)
            if own or width >= _EMBEDDED_SITE_WIDTH:
                html = html.replace(f"<!--frame {number}-->", await markup(child), 1)
        return html

    return await markup(top), frames
