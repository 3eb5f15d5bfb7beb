"""The outcome of submitting a form, and the errors of doing so."""

from dataclasses import dataclass, field

from deepwell.errors import SiteError
from deepwell.fetching.messages import Response
from deepwell.pages.visible import VisiblePage
from deepwell.sites.completeness.page_status import classify_page
from deepwell.sites.drivers.html import PageRecords, read
from deepwell.sites.learn_site import Trace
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

    def served_page(self, drawn: PageRecords, site: Site) -> PageRecords | None:
        """Return the first page as the server sent it, if it has the records that were drawn."""
        if not self.served:
            return None
        page = read(VisiblePage(self.served.page(site.url)), site.wrapper, site.key)
        return page if page.records == drawn.records else None


def raise_for_block(view: VisiblePage) -> None:
    """Fail if the page has no search form because it is a login or block page."""
    status = classify_page(view, None)
    if status and status.kind in ("login", "blocked"):
        raise SiteError(status.message)
