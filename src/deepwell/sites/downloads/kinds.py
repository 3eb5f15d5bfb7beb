"""What the site's replies have shown of each kind of link: documents, or ordinary pages."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from deepwell.records import Record
from deepwell.sites.downloads.folder import DocumentFolder

# One page could be an error in unknown words.
_PAGES_TO_PROVE = 2
_FAILURES_TO_GIVE_UP = 3
_MOST_PAGES_KEPT = 100
_RECORDS_TO_PROVE_A_PLACE = 3


@dataclass
class LinkKind:
    """The links that have one place on their pages and one shape of address."""

    has_documents: bool = False
    lists_documents: bool = False
    """Whether one gave a page with links to documents."""
    shows_records: bool = False
    """Whether one gave an ordinary page about its record."""
    notices: list[str] = field(default_factory=list)
    """The texts of the other pages that they gave."""
    failures: int = 0
    doubts: list[str] = field(default_factory=list)
    """The problems that are to be told if one of them turns out to give a document."""
    is_guess_right: bool | None = None
    """Whether a link whose address is no sure identity gave the file that the index guessed."""

    @property
    def gives_pages(self) -> bool:
        """Return whether they have given only ordinary pages or errors, and enough of those."""
        if self.has_documents or self.lists_documents:
            return False
        is_proven = self.shows_records or len(self.notices) >= _PAGES_TO_PROVE
        return is_proven or self.failures >= _FAILURES_TO_GIVE_UP

    def add_notice(self, notice: str) -> None:
        if len(self.notices) < _MOST_PAGES_KEPT:
            self.notices.append(notice)

    def add_doubt(self, problem: str) -> None:
        if len(self.doubts) < _MOST_PAGES_KEPT:
            self.doubts.append(problem)


class Downloads:
    """One job's folder, and what it has learned of its site's links.

    Only the records that it `wants` have their documents fetched.
    """

    def __init__(
        self,
        folder: str | Path,
        wants: Callable[[Record], bool] = lambda _: True,
        *,
        refetches: bool = False,
    ) -> None:
        self.folder = DocumentFolder(folder, refetches=refetches)
        self.wants = wants
        self.kinds: dict[object, LinkKind] = {}
        self._fruitless: dict[str, set[str]] = defaultdict(set)

    def add_fruitless(self, place: str, record: str) -> None:
        """Note that a record had a new kind of link at a place, which gave no document."""
        self._fruitless[place].add(record)

    def is_fruitless(self, place: str) -> bool:
        """Return whether record after record has a new kind of page there, as names make them."""
        return len(self._fruitless.get(place, ())) >= _RECORDS_TO_PROVE_A_PLACE
