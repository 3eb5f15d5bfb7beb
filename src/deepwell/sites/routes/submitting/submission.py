"""The outcome of submitting a form, and the errors of doing so."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from deepwell.errors import SiteError
from deepwell.fetching.messages import Request, Response
from deepwell.language.matching import match_key
from deepwell.pages.page import Page
from deepwell.pages.visible import VisiblePage
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.learning.learn_site import Trace
from deepwell.sites.routes.reading.page_status import classify_page
from deepwell.sites.routes.reading.records import PageRecords, read
from deepwell.sites.site import Site


class FormChangedError(SiteError):
    """A saved site's form is no longer what it was."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} The site has changed: run `deepwell repair` on the site file.")


@dataclass
class Submission:
    """What submitting a form left behind."""

    trace: Trace = field(default_factory=Trace)
    before: VisiblePage | None = None
    """The form's page, as it was before the query."""
    served: Response | None = None
    """In the browser, the results as the server sent them, if they came as a page."""
    form_page: Page | None = None
    """The form's page as the server sent it."""
    requests: list[Request] = field(default_factory=list)
    """Those that were answered since the form was first touched."""
    navigated: bool = True
    """Whether the answer came as a new page."""
    first_exchange: int = 0
    """How many requests the tab had made before the form was touched."""

    def unsent(self, navigator: Navigator) -> frozenset[str]:
        """Return the keys of the conditions that no answered request has carried."""
        if self.trace.submitted != "browser":
            return frozenset()
        requests = [*self.requests, *navigator.requests()]
        constraints = self.trace.constraints
        return frozenset(each.key for each in constraints if not carries(requests, each.sent))

    def served_page(self, drawn: PageRecords, site: Site) -> PageRecords | None:
        """Return the first page as the server sent it, if it has the records that were drawn."""
        if not self.served:
            return None
        page = read(VisiblePage(self.served.shown_page(site.url)), site.wrapper, site.key)
        return page if page.records == drawn.records else None


def raise_for_block(view: VisiblePage) -> None:
    """Fail if the page has no search form because it is a login or block page."""
    status = classify_page(view, None)
    if status and status.kind in ("login", "blocked"):
        raise SiteError(status.message)


def carries(requests: Sequence[Request], values: Sequence[str]) -> bool:
    """Return whether each value is in the address or the body of some request."""
    texts = (f"{each.url} {each.body.decode(errors='replace')}" for each in requests)
    sent = f" {match_key(unquote_plus(' '.join(texts)))} "
    return bool(requests) and all(f" {match_key(value)} " in sent for value in values)
