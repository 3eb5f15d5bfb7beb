"""The one door to pages: files, plain HTTP and the browser."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from deepwell.pages.page import Page, is_url, read_file

if TYPE_CHECKING:
    from deepwell.pages.browser import Browser
    from deepwell.pages.tab import Tab

PageLike = Page | str | Path


class Web:
    """Loads pages. The browser starts when it is first needed, and is reused."""

    def __init__(self) -> None:
        self._browser: Browser | None = None

    @property
    def browser(self) -> "Browser":
        from deepwell.pages.browser import Browser

        self._browser = self._browser or Browser()
        return self._browser

    def load(self, source: PageLike) -> Page:
        """A file's or a URL's page, with no scripts run."""
        if isinstance(source, Page):
            return source
        if not is_url(str(source)):
            return read_file(source)
        import httpx2

        reply = httpx2.get(str(source), follow_redirects=True)
        return Page(reply.content, str(source), str(reply.url), reply.charset_encoding)

    @contextmanager
    def open(self, source: PageLike) -> Iterator["Tab"]:
        """A page in the browser: a URL live, anything else with scripts off and no network."""
        live = isinstance(source, str) and is_url(source)
        with (
            self.browser.visit(str(source)) if live else self.browser.show(self.load(source)) as tab
        ):
            yield tab

    def close(self) -> None:
        if self._browser:
            self._browser.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def using(web: Web | None) -> Iterator[Web]:
    """The caller's `Web`, left open, or a new one that is closed afterwards."""
    if web:
        yield web
    else:
        with Web() as own:
            yield own
