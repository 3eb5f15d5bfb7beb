"""Judges whether a page that came for a record is that record's, by the others of its kind."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from deepwell.digests import digest
from deepwell.language.matching import words_of
from deepwell.pages.page import Page
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.shares import HALF, MAJORITY
from deepwell.sites.details.plan import FIRST_PAGE
from deepwell.sites.details.recognition import Recognition
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.reading.page_status import PageStatus, classify_page

_PAGES_KEPT = 15
_MOST_LINES_OF_A_NOTICE = 2
# With more, the short texts of a kind of page are values, and not messages.
_MOST_NOTICE_LINES_KEPT = 6
# After so many pages of a kind never said whose they are, such pages are taken as they come.
_UNIDENTIFIED_PAGES = 2


@dataclass(frozen=True)
class OpenedPage:
    """A page that came for one of a record's labels."""

    label: str
    document: Document
    recognition: Recognition
    row: Record
    others: tuple[VisiblePage, ...] = ()
    """The pages whose text says nothing of this one: the list's, and then the record's first."""
    before: Page | None = None
    """If a click only changed the list's page, that page as it was."""

    @property
    def page(self) -> Page:
        return self.document.view.page

    @cached_property
    def status(self) -> PageStatus | None:
        """Return what the page says, if it may be a login page or an error page."""
        return classify_page(self.document.view, self.others[-1] if self.others else None)

    @cached_property
    def notice(self) -> frozenset[str] | None:
        """Return its own lines if it has so few that they may be a message, or else None."""
        if any(self.document.view.all_lines == other.all_lines for other in self.others):
            return None
        row_words = {word for value in self.row.values() for word in words_of(str(value))}
        lines = self.document.view.all_lines.difference(*(one.all_lines for one in self.others))
        own = {line for line in lines if not row_words.issuperset(words_of(line))}
        # Text between links belongs to a menu or a strip of tabs.
        own = {line for line in own if "|" not in line}
        return frozenset(own) if len(own) <= _MOST_LINES_OF_A_NOTICE else None


class PageChecker:
    """Learns what each kind of page shows, and holds each further page to that."""

    def __init__(self, learner: SiteLearner) -> None:
        self._learner = learner
        # Nothing else vouches for the page behind a link that a guess has chosen.
        is_strict = learner.site.detail_plan.is_guessed and not learner.site.follow
        self._must_show = {FIRST_PAGE} if is_strict else set()
        """The labels of the pages that say whose they are."""
        self._earlier: dict[str, deque[Recognition]] = defaultdict(
            lambda: deque(maxlen=_PAGES_KEPT)
        )
        self._unidentified: Counter[str] = Counter()
        """By label, the pages that did not say whose they are when asked again either."""

    def note(self, opened: OpenedPage) -> None:
        """Learn from a page how much of its row such a page shows."""
        if self.is_identified(opened):
            earlier = self._earlier[opened.label]
            earlier.append(opened.recognition)
            # One page among many may show a value of its row by chance.
            if len(earlier) > self._unidentified[opened.label] and len(earlier) > 1:
                self._must_show.add(opened.label)

    def note_repeat(self, opened: OpenedPage) -> None:
        """Learn from a page that came the same when it was asked for again."""
        if not self.is_identified(opened):
            self._unidentified[opened.label] += 1
        if not self.fault(opened) and (digests := self._new_notice(opened)):
            notices = self._learner.site.detail_plan.notices
            known = (*notices.get(opened.label, ()), *digests)
            self._learner.see_detail_plan(notices=notices | {opened.label: known})

    def has_seen(self, label: str) -> bool:
        """Return whether a page with this label has shown whose it is."""
        return bool(self._earlier[label])

    def is_identified(self, opened: OpenedPage) -> bool:
        """Return whether a page shows that it is about its record."""
        found, earlier = opened.recognition, self._earlier[opened.label]
        if found.has_own_tabs or found.is_another:
            return found.has_own_tabs
        usual = median([one.share for one in earlier] or [0])
        if found.share > 0 and found.share >= HALF * usual:
            return True
        # A row may differ from its neighbour only in a column that such pages never show.
        usual_of_all = median([one.share_of_all for one in earlier] or [MAJORITY])
        return found.share_of_all >= max(usual_of_all, HALF)

    def fault(self, opened: OpenedPage) -> str | None:
        """Return why a page is not the record's, as far as all pages so far tell, or None."""
        url, is_identified = opened.page.url, self.is_identified(opened)
        # A whole record may well speak of an error.
        is_whole = is_identified and opened.notice is None
        status = None if is_whole else opened.status
        if status and status.kind == "failed":
            return f"{url}: {status.message}"
        if status and status.kind == "alert" and opened.notice is not None:
            return f'{url} says "{" ".join(sorted(opened.notice))}".'
        is_empty_tab = status and status.kind == "empty" and opened.label != FIRST_PAGE
        if is_identified or is_empty_tab:
            return None
        if opened.label in self._must_show or opened.recognition.is_another:
            return f"{url} does not show the record."
        return None

    def is_doubtful(self, opened: OpenedPage) -> bool:
        """Return whether a page is worth asking for again."""
        may_be_identified = self._unidentified[opened.label] < _UNIDENTIFIED_PAGES
        if self.fault(opened) or (may_be_identified and not self.is_identified(opened)):
            return True
        return bool(self._new_notice(opened))

    def _new_notice(self, opened: OpenedPage) -> list[str]:
        """Return the digests of a short page's lines, unless one of them is known."""
        known = self._learner.site.detail_plan.notices.get(opened.label, ())
        if opened.notice is None or len(known) >= _MOST_NOTICE_LINES_KEPT:
            return []
        # A blank page is remembered as an empty line.
        digests = sorted(map(digest, opened.notice or [""]))
        return digests if set(digests).isdisjoint(known) else []
