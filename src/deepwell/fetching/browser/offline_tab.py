"""Shows saved pages in the browser with scripts off and no network."""

import mimetypes
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from playwright import async_api as playwright

from deepwell.pages.page import Page

VIEWPORT: playwright.ViewportSize = {"width": 1280, "height": 900}
NO_NETWORK: playwright.ProxySettings = {"server": "http://offline.invalid", "bypass": "<-loopback>"}
_ORIGIN = "http://saved.invalid/"
# The renderer blocks other origins itself, which is much faster than routing each request.
_CONTENT_POLICY = "default-src 'self' data: 'unsafe-inline'; script-src 'none'; base-uri 'none'"
_ASSET_SUFFIXES = {".css", ".htm", ".html", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}


class OfflineTab:
    """A tab that is reused from page to page, since opening one costs more than most pages."""

    def __init__(self, tab: playwright.Page) -> None:
        self.tab = tab
        self._page = Page("")
        self._served = True

    @classmethod
    async def start(cls, process: playwright.Browser) -> "OfflineTab":
        context = await process.new_context(
            java_script_enabled=False, viewport=VIEWPORT, proxy=NO_NETWORK
        )
        offline = cls(await context.new_page())
        await context.route("**/*", offline._respond)
        return offline

    async def show(self, page: Page) -> None:
        self._page, self._served = page, False
        await self.tab.goto(_ORIGIN + quote(page.path.name if page.path else "page.html"))

    async def _respond(self, route: playwright.Route) -> None:
        request, page = route.request, self._page
        headers = {"content-security-policy": _CONTENT_POLICY}
        if request.is_navigation_request() and request.frame == self.tab.main_frame:
            if self._served:
                # "No content" keeps the page in place when it has a meta refresh.
                return await route.fulfill(status=204)
            self._served = True
            charset = page.document.encoding if isinstance(page.body, bytes) else "utf-8"
            headers["content-type"] = f"text/html; charset={charset}"
            return await route.fulfill(body=page.body, headers=headers)
        if asset := self._saved_asset(request.url):
            headers["content-type"] = mimetypes.guess_type(asset)[0] or "text/plain"
            return await route.fulfill(body=asset.read_bytes(), headers=headers)
        return await route.fulfill(status=404, headers=headers)

    def _saved_asset(self, url: str) -> Path | None:
        """Return the style sheet, picture or frame saved in or below the page's folder."""
        if not self._page.path or not url.startswith(_ORIGIN):
            return None
        folder = self._page.path.resolve().parent
        try:
            asset = (folder / unquote(urlsplit(url).path).lstrip("/")).resolve()
            usable = asset.is_relative_to(folder) and asset.suffix.lower() in _ASSET_SUFFIXES
            return asset if usable and asset.is_file() else None
        except (OSError, ValueError):
            return None
