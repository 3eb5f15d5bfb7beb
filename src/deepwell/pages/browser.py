"""Opens pages in Chromium."""

from collections.abc import Iterator
from contextlib import contextmanager

from deepwell.pages.chromium import Chromium
from deepwell.pages.page import Page
from deepwell.pages.tab import Tab
from deepwell.pages.viewer import VIEWPORT, Viewer


class Browser:
    def __init__(self) -> None:
        self._chromium = Chromium()
        self._idle: list[Viewer] = []

    @contextmanager
    def show(self, page: Page) -> Iterator[Tab]:
        """A saved page, with scripts off and no network."""
        run = self._chromium.run
        viewer = self._idle.pop() if self._idle else run(Viewer.start(self._chromium.process))
        try:
            run(viewer.show(page))
            yield Tab(self._chromium, viewer.tab, page.source)
        except BaseException:
            # The tab may be hung, so it is not reused.
            run(viewer.tab.context.close())
            raise
        self._idle.append(viewer)

    @contextmanager
    def visit(self, url: str) -> Iterator[Tab]:
        run = self._chromium.run
        context = run(self._chromium.process.new_context(viewport=VIEWPORT))
        try:
            page = run(context.new_page())
            run(page.goto(url))
            yield Tab(self._chromium, page, url)
        finally:
            run(context.close())

    def close(self) -> None:
        self._chromium.close()
