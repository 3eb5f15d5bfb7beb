"""Snapshots of a live page, whose elements can be found again in the browser."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files

from playwright import async_api as playwright

from deepwell.language.regex import regex
from deepwell.pages.page import Page
from deepwell.pages.text import CSS_MARK
from deepwell.pages.tree import Element
from deepwell.pages.urls import same_site

NODE_REGISTRY = "window[Symbol.for('deepwell.nodes')]"
_ID_ATTRIBUTE = "data-deepwell-node"
_ID_PATTERN = regex(rf' {_ID_ATTRIBUTE}="[^"]*"')
# Narrower frames of other sites are adverts and buttons.
_EMBEDDED_SITE_WIDTH = 340


def script(name: str) -> str:
    return files("deepwell.fetching.browser").joinpath("scripts", name).read_text(encoding="utf-8")


@dataclass(frozen=True)
class Snapshot:
    """A page at one moment. `annotated` is its markup with an id on every element."""

    page: Page
    annotated: str
    frames: list[playwright.Frame]

    @cached_property
    def _node_ids(self) -> dict[Element, str]:
        # The page itself has no ids, so that no wrapper can depend on them.
        copies = replace(self.page, body=self.annotated).document.iter_elements()
        pairs = zip(self.page.document.iter_elements(), copies, strict=False)
        return {
            element: node_id for element, copy in pairs if (node_id := copy.attr(_ID_ATTRIBUTE))
        }

    @cached_property
    def hidden(self) -> frozenset[Element]:
        """The elements that their own style hides."""
        return frozenset(self.page.document.select(f"[{CSS_MARK}=hidden]"))

    def locate(self, element: Element) -> tuple[playwright.Frame, int]:
        """Return the element's frame, and its index in that frame's NODE_REGISTRY."""
        ancestors = (e for e in (element, *element.ancestors) if isinstance(e, Element))
        node_id = next(self._node_ids[e] for e in ancestors if e in self._node_ids)
        frame, number = node_id.split(".")
        return self.frames[int(frame)], int(number)


def strip_node_ids(annotated: str) -> str:
    return _ID_PATTERN.sub("", annotated)


async def annotated_markup(top: playwright.Frame) -> tuple[str, list[playwright.Frame], str]:
    """Return the page's markup with its frames inlined, those frames by number, and its charset."""
    frames: list[playwright.Frame] = []
    charsets: list[str] = []

    async def markup(frame: playwright.Frame) -> str:
        frames.append(frame)
        result = json.loads(await frame.evaluate(script("snapshot.js"), len(frames) - 1))
        html: str = result["html"]
        charsets.append(result["charset"])
        for number, width in result["frames"]:
            owner = (await frame.evaluate_handle(f"{NODE_REGISTRY}[{number}]")).as_element()
            child = await owner.content_frame() if owner else None
            if not child or not child.url or child.url.startswith("chrome-error:"):
                continue
            is_same_site = child.url.startswith("about:") or same_site(child.url, top.url)
            if is_same_site or width >= _EMBEDDED_SITE_WIDTH:
                html = html.replace(f"<!--frame {number}-->", await markup(child), 1)
        return html

    return await markup(top), frames, charsets[0]
