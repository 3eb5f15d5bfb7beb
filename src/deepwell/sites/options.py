"""The options of one run. They are no part of the saved site."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from deepwell.errors import UsageError
from deepwell.pages.page import Page
from deepwell.sites.downloads.kinds import Downloads
from deepwell.sites.recall import Recall

if TYPE_CHECKING:
    from deepwell.sites.archived_columns import ArchivedColumns


@dataclass
class PageCount:
    """How many pages of lists and of records a job has read, in all its queries and parts."""

    pages: int = 0


@dataclass(frozen=True)
class RunOptions:
    """How a query is run this time."""

    limit: int | None = None
    """The most records that are wanted."""
    raw: bool = False
    """Whether to give the site's own objects."""
    learns: bool = False
    """Whether to find out how later queries can do without the browser."""
    is_control: bool = False
    """Whether it is a control query, which uses the place in the browser of the query it tests."""
    is_patient: bool = True
    """Whether to wait long for a page that has no records yet."""
    keeps_browser: bool = False
    """Whether pages stay as the browser draws them, even if they seem not to need it."""
    typed: bool = False
    """Whether to give columns the date and number types that their values show."""
    downloads: Downloads | None = None
    """Where the records' documents are kept, if they are wanted."""
    is_archived: bool = False
    """Whether the run is archived or replayed, so that each record names its capture."""
    archived_columns: "ArchivedColumns | None" = None
    """In a replay with another wrapper, gives the values that conditions are tested on."""
    recall: Recall | None = None
    """Gives what earlier runs read on the records' own pages, which are then not opened."""
    search_page: Page | None = None
    """The form's page, if the site was shown to answer a search with no new visit to it."""
    tested_messages: frozenset[str] = frozenset()
    """The site's messages that control queries have failed to show to mean "no results"."""
    page_count: PageCount = field(default_factory=PageCount, compare=False)

    @property
    def names_of_extras(self) -> list[str]:
        """Return the options in force that change the records which a resume file stores."""
        extras = {
            "raw": self.raw,
            "download": self.downloads is not None,
            "archive": self.is_archived,
        }
        return [name for name, is_set in extras.items() if is_set]


def check_limit(limit: int | None) -> None:
    """Raise `UsageError` for a limit that would allow no record."""
    if limit is not None and limit < 1:
        raise UsageError(f"The limit is a number of records, 1 or more; not {limit}.")
