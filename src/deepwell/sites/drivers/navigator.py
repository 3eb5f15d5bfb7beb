"""Where a query stands in its results: on a plain HTTP page, or in a live tab."""

import re
import time
from contextlib import ExitStack
from importlib.resources import files
from typing import TYPE_CHECKING

from deepwell.errors import DeepwellError
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.session import Session
from deepwell.pages.tree import Element, Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.drivers.form_request import form_request
from deepwell.sites.drivers.html_form import HtmlForm, forms_of, option_value, type_of
from deepwell.sites.paging.clickables import Clickable
from deepwell.sites.paging.next_step import NextPage

if TYPE_CHECKING:
    from deepwell.fetching.browser.live_tab import LiveTab
    from deepwell.fetching.browser.snapshot import Snapshot

_POSTBACK = re.compile(r"javascript:\s*__doPostBack\('([^']*)',\s*'([^']*)'\);?")
_PAUSE_SECONDS = 0.4


class Navigator:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.view: VisiblePage
        self.tab: LiveTab | None = None
        self._snapshot: Snapshot
        self._response: Response | None = None
        self._open_tab = ExitStack()

    def close(self) -> None:
        self.tab = None
        self._open_tab.close()

    def send(self, request: Request, referrer: str | None = None) -> None:
        self.set_response(self.session.send(request, referrer))

    def set_response(self, reply: Response) -> None:
        """Go on by plain HTTP from this reply, with the browser's cookies if it was open."""
        if self.tab:
            self.session.adopt(self.tab.storage_state())
            self.close()
        self.view, self._response = VisiblePage(reply.page(self.session.url)), reply

    def open_tab(self) -> "LiveTab":
        """Go on in the browser. A page already fetched is shown there, not asked for again."""
        from deepwell.fetching.browser.network_log import NetworkLog

        self.tab = tab = self._open_tab.enter_context(
            self.session.web.browser.live(NetworkLog(self.session))
        )
        tab.go(self._response.url if self._response else self.session.url, self._response)
        tab.network.recording = not self._response
        self.snapshot()
        return tab

    def snapshot(self) -> None:
        """Take in what the tab shows now."""
        assert self.tab
        self._snapshot = self.tab.snapshot()
        self.view = VisiblePage(self._snapshot.page, self._snapshot.hidden)

    def fault(self) -> DeepwellError | None:
        return self.tab.fault() if self.tab else None

    def click(self, element: Element) -> None:
        assert self.tab
        self.tab.fault()
        self.tab.network.log.clear()
        self.tab.click(self._snapshot, element)
        self.snapshot()

    def scroll(self, record: Node, *, to_end: bool) -> None:
        assert self.tab
        # A record that is a line of text has no element of its own.
        root = self.view.page.document.root
        holder = record.closest("*") if record.closest("html") == root else None
        if not (element := holder or root):
            return
        source = files("deepwell.sites.drivers").joinpath("scroll.js").read_text(encoding="utf-8")
        self.tab.fault()
        self.tab.call_on(self._snapshot, element, f"(record) => ({source})(record, {int(to_end)})")
        self.tab.settle()
        self.snapshot()

    def wait(self) -> None:
        assert self.tab
        time.sleep(_PAUSE_SECONDS)
        self.tab.settle()
        self.snapshot()


def plain_request(step: NextPage, view: VisiblePage) -> Request | None:
    """The request that a step makes, if no script has a say in it."""
    element = step.element
    if step.appends and view.has_scripts:
        return None
    if step.url:
        return Request(step.url.partition("#")[0])
    if element.tag == "option":
        return _menu_request(element, view)
    postback = _POSTBACK.fullmatch((element.attr("href") or "").strip())
    submits = element.tag in ("button", "input") and type_of(element) in ("submit", "image")
    if element.attr("onclick") or not (postback or submits):
        return None
    for form in forms_of(view.page):
        if postback and (changes := _postback_fields(form, *postback.groups())):
            return form_request(form, changes, None)
        if submits and element in form.controls:
            return form_request(form, {}, element)
    return None


def _menu_request(option: Element, view: VisiblePage) -> Request | None:
    """A select of pages with a button of its own, in a form that holds nothing else."""
    menu = option.closest("select")
    for form in forms_of(view.page):
        shown = [control for control in form.controls if type_of(control) != "hidden"]
        if (
            not menu
            or len(shown) != 2
            or shown[0] != menu
            or type_of(button := shown[1]) != "submit"
        ):
            continue
        if Clickable(button, button.text or button.attr("value") or "", view).is_safe:
            return form_request(form, {menu: (option_value(option),)}, button)
    return None


def _postback_fields(form: HtmlForm, target: str, argument: str) -> dict[Element, str]:
    """ASP.NET's `__doPostBack` does no more than set two hidden fields and submit."""
    fields = [*form.named("__EVENTTARGET"), *form.named("__EVENTARGUMENT")]
    return dict(zip(fields, (target, argument), strict=True)) if len(fields) == 2 else {}
