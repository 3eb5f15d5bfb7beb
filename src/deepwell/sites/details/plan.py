"""What a site file keeps about its records' pages, beside the first page's wrapper."""

from deepwell.wrappers import Wrapper
from deepwell.wrappers.filters import StoredModel

FIRST_PAGE = ""
"""Where a tab's label is expected, this stands for the page that a row links to."""


class RecordTab(StoredModel):
    """A further page of each record, and the wrapper that reads it."""

    label: str | None = None
    """The words of its link. None until a taught wrapper has been found to fit a tab."""
    wrapper: Wrapper


class DetailPlan(StoredModel):
    """How a record's pages are opened and read."""

    is_guessed: bool = False
    """Whether the wrappers come from comparing pages, and so grow with each new caption and tab."""
    tabs: tuple[RecordTab, ...] = ()
    dropped: tuple[str, ...] = ()
    """The guessed columns that the user has removed, so that they do not come back."""
    link: str | None = None
    """The link of a row that leads to its record: a field, or a path such as td[3]/a."""
    repeating_tabs: tuple[str, ...] = ()
    """The labels of the tabs that only show the first page again."""
    usual_tabs: tuple[str, ...] | None = None
    """The labels of the tabs that each of the first records had. None until several were seen."""
    notices: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """By label, digests of short texts such as "No documents", which are no passing faults."""
    drawn: dict[str, bool] = {}  # noqa: RUF012
    """By label, whether scripts add text to a page, so that it needs the browser."""

    @property
    def is_uncorrected_guess(self) -> bool:
        """Return True if all names are the captions', so that new markup needs no repair."""
        return self.is_guessed and not self.dropped
