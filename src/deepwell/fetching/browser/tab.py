"""One page open in the browser."""

from typing import Any

from playwright import async_api as playwright

from deepwell.fetching.browser.chromium import Chromium


class Tab:
    """Blocking calls on an open page."""

    def __init__(self, chromium: Chromium, page: playwright.Page, source: str) -> None:
        self._run = chromium.run
        self._page = page
        self.source = source

    def evaluate(self, script: str, argument: object = None) -> Any:
        """Return a JavaScript function's result. A JSON string transfers faster than objects."""
        return self._run(self._page.evaluate(script, argument))

    def screenshot(self, area: tuple[float, float, float, float] | None = None) -> bytes:
        """Return a PNG of the whole page, or of (left, top, right, bottom) in its coordinates."""
        clip: playwright.FloatRect | None = None
        if area:
            left, top, right, bottom = area
            clip = {"x": left, "y": top, "width": right - left, "height": bottom - top}
        return self._run(self._page.screenshot(full_page=True, clip=clip))
