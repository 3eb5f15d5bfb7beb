"""Reads one query's pages from the replies to its replayed requests."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from deepwell.digests import digest
from deepwell.errors import BrowserError, SiteError
from deepwell.fetching.client import Web
from deepwell.fetching.session import Session
from deepwell.pages.page import now
from deepwell.records import Record
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.tally import ReportedTotal
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.api.layout import copies_values, record_of, unshown_kinds
from deepwell.sites.routes.api.model import Layout, NotShownError
from deepwell.sites.routes.api.objects import flat_records, object_rows, raw_record
from deepwell.sites.routes.api.parameters import TEXT_SHAPES
from deepwell.sites.routes.api.replay import RefusedError, Replay
from deepwell.sites.routes.api.replies import Reply
from deepwell.sites.routes.api.shapes import (
    ChangedReplyError,
    Member,
    envelope_changes,
    has_true_flag,
    qualifies_total,
    raised_flags,
)
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import NextStep, Opening, Position, ResultPage
from deepwell.sites.routes.reading.envelope import offers_next, promises_more
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.constraint import constraints
from deepwell.sites.terms.page_size import largest_offered, size_in, size_term
from deepwell.sites.terms.syntax import Term
from deepwell.wrappers.values.typed_records import typed_records

if TYPE_CHECKING:
    from deepwell.sites.routes.api.fragments import FragmentReader
    from deepwell.sites.routes.api.layout_learning import LayoutLearner

_USUAL_LARGEST_PAGE = 100
"""What is asked for where the page has no menu of sizes."""
_PAST_THE_END = (400, 404)
_ROUND_TOTAL = 50
"""A total that is a multiple of this may be where the site stopped counting."""
_MOST_DRAWINGS = 16
MOST_GAPS = 200
"""How many replies in a row may have no records and still lead on."""


@dataclass(frozen=True)
class Rehearsal:
    """What the browser has just shown of the same query."""

    submission: Submission
    document: Document
    reply: Reply
    """One that the page can be given in place of the site's."""
    tokens: dict[str, str]
    total: ReportedTotal
    learner: "LayoutLearner | None"


@dataclass(frozen=True)
class ReplyCapture:
    """What a replayed page was read from."""

    replayed: "ReplayedList"
    reply: Reply
    pages: int
    received: int
    """How many pages and objects there have been, with its own."""
    drawn_layout: Layout | None
    """The layout, if the page has just extended it by drawing this reply's new kinds of value."""
    says_empty: bool = False
    """Whether it is an empty list, or a piece of HTML that is blank or says that it has none."""


class ReplayedList:
    """One query's replies. It raises `NotShownError` where the browser must take over."""

    def __init__(
        self,
        site: Site,
        terms: Sequence[Term],
        session: Session,
        web: Web,
        options: RunOptions,
        rehearsal: Rehearsal | None,
    ) -> None:
        assert site.api
        self._site, self._api, self._web = site, site.api, web
        self._options, self._rehearsal = options, rehearsal
        tokens = rehearsal.tokens if rehearsal else None
        self._replay = Replay(site.api, site.form, site.prepared(terms), session, tokens)
        self._submission = rehearsal.submission if rehearsal else _submission(site, terms)
        self._layout = site.api.layout
        self._learner = rehearsal.learner if rehearsal else None
        self._fragments: FragmentReader | None = None
        if site.api.frame is not None:
            from deepwell.sites.routes.api import fragments

            self._fragments = fragments.FragmentReader(site, site.api.frame)

    def first_page(self) -> ResultPage:
        replay, api = self._replay, self._api
        page = self._page(self._past_gaps(replay.first(self._page_size())), pages=1, before=0)
        if not page.rows:
            return self._empty_answer(page)
        # The page may have renamed a parameter, which its endpoint then passes over.
        if any(found.doubtful and not found.is_mostly for found in page.agreement.values()):
            raise NotShownError("The reply's records do not meet the query.")
        count, reply = len(page.rows), _capture(page).reply
        has_cursor = bool(api.paging and api.paging.cursor)
        if not has_cursor:
            # A site may give fewer than it is asked for, and count its pages by the larger size.
            replay.size = min(replay.size, max(count, api.page_size))
        is_short = count < min(api.page_size, replay.size) and not offers_next(reply.outer_values())
        if not api.paging and not (_has_all(page) or (is_short and not page.total.totals)):
            raise NotShownError("Replay has not been shown to turn this site's pages.")
        # A site may take out what its reader may not see, after it has cut the page.
        may_go_on = not page.total.totals and has_true_flag(reply)
        if is_short and not (has_cursor or may_go_on) and count >= (page.total.total or 0):
            return replace(page, steps=())
        return page

    def _past_gaps(self, reply: Reply, pages: int = 1, received: int = 0) -> Reply:
        """Return a reply, or the first after it that has records or that ends the list.

        A site that looks at only so many records for a request may find none, and give a cursor.
        """
        replay, cursors = self._replay, list[Any]()
        while reply.items == [] and replay.cursor(reply) not in ([], *cursors):
            total = self._total(reply).exact
            if not replay.can_turn(reply) or (total is not None and received >= total):
                break
            if changes := envelope_changes(self._api, reply):
                raise ChangedReplyError(changes)
            if len(cursors) == MOST_GAPS:
                raise NotShownError(f"{MOST_GAPS} replies in a row have no records.")
            cursors.append(replay.cursor(reply))
            reply = replay.next(reply, pages, received)
        return reply

    def _page_size(self) -> int:
        form, limit = self._site.form, self._options.limit
        chosen = form and size_term(form, self._replay.terms)
        if chosen and (size := size_in(chosen.value)):
            return size
        largest = (form and largest_offered(form)) or _USUAL_LARGEST_PAGE
        return max(min(largest, limit or largest), self._api.page_size)

    def _empty_answer(self, page: ResultPage) -> ResultPage:
        """Return a first page with no records, with what shows that there are none."""
        capture, totals = _capture(page), page.total.totals
        reply = capture.reply
        says_none = 0 in totals or (capture.says_empty and not any(totals))
        has_way_on = not self._api.paging and not totals and offers_next(reply.outer_values())
        if not says_none or has_way_on or promises_more(reply.body):
            raise NotShownError("The reply has no records, and does not show that there are none.")
        changes = envelope_changes(self._api, reply)
        if trouble := [one for one in (*changes, *raised_flags(reply)) if one.is_trouble]:
            raise SiteError(f"The site's reply reports a fault: {trouble[0]}. Try again later.")
        if changes:
            # Only the reply to a nonsense word can show that this is how the site says "none".
            fact = Observation(Sign.UNEXPLAINED_EMPTY, reply.response.url)
            said = " ".join(map(str, changes)).casefold()
            for word in self._submission.words:
                said = said.replace(word, "")
            return replace(page, facts=[fact], opening=Opening(appearance=digest(said)))
        return replace(
            page, facts=[Observation(Sign.NO_RESULTS, "the site's reply has no records")]
        )

    def next_page(self, step: NextStep, position: Position) -> ResultPage:
        latest, has_all = _capture(position.page), _has_all(position.page)
        was_full = len(position.page.rows) >= self._replay.size and not has_all
        expects_more = step.promise == "certain" or position.tally.expects_more
        try:
            reply = self._replay.next(latest.reply, latest.pages, latest.received)
        except RefusedError as refusal:
            if has_all or (refusal.status in _PAST_THE_END and not (was_full or expects_more)):
                return replace(position.page, rows=(), steps=(), facts=())
            raise
        reply = self._past_gaps(reply, latest.pages + 1, latest.received)
        page = self._page(reply, latest.pages + 1, latest.received)
        # Some sites give the last page again for any page after it.
        is_repeat = bool(page.rows) and set(page.ids) <= set(position.page.ids)
        if (expects_more and (is_repeat or not page.rows)) or (was_full and is_repeat):
            raise NotShownError(f"Page {latest.pages + 1} has no new records.")
        if not page.rows and not _has_all(page) and (changes := self._changes(page)):
            raise ChangedReplyError(changes)
        return page

    def _page(self, reply: Reply, pages: int, before: int) -> ResultPage:
        """Return a reply as page number `pages`, which follows `before` objects."""
        items, facts = reply.exact_items if self._options.raw else reply.items, list[Observation]()
        total, says_empty, known_layout = self._total(reply), not items, self._layout
        if self._fragments:
            fragment = self._fragments.read(items, pages)
            items, texts, says_empty = fragment.items, fragment.page.records, fragment.says_empty
            total = total if total.totals else fragment.total
            facts += fragment.facts
        else:
            texts = flat_records(items) if self._options.raw else self._written(reply)
        received = before + len(items)
        if _may_be_floor(total) and received > max(total.totals):
            total = replace(total, rough=True)
        records = self._records(items, texts, facts)
        drawn_layout = None if self._layout is known_layout else self._layout
        page = ResultPage(
            "api",
            self._submission,
            ReplyCapture(self, reply, pages, received, drawn_layout, says_empty),
            rows=object_rows(items, texts, records, has_words=bool(self._submission.words)),
            facts=facts,
            total=total,
            url=self._site.url,
            fetched_at=now(),
        )
        if any(found.contrary for found in page.agreement.values()):
            raise NotShownError("The reply's records do not meet the query.")
        if not items:
            return page
        return replace(page, steps=self._steps(page), facts=[*facts, *self._doubts(page)])

    def _steps(self, page: ResultPage) -> list[NextStep]:
        """Return the step to the next page, if there may be one, with how sure that is."""
        reply, count = _capture(page).reply, len(page.rows)
        if not self._replay.can_turn(reply):
            return []
        if _has_all(page):
            return [NextStep(promise="none")] if _may_be_floor(page.total) else []
        if promises_more(reply.body):
            return [NextStep(promise="certain")]
        is_offered = count % self._api.page_size == 0 and offers_next(reply.outer_values())
        return [NextStep(promise="offered" if is_offered else "none")]

    def _changes(self, page: ResultPage) -> list[Member]:
        """Return how a reply differs from the learned ones, beyond what the list's end explains."""
        api, capture = self._api, _capture(page)
        changes = [c for c in envelope_changes(api, capture.reply) if not qualifies_total(c, api)]
        is_last = _has_all(page) or not page.rows or not self._replay.can_turn(capture.reply)
        # A first reply's own total may be that of a partial answer.
        is_counted = self._rehearsal and capture.received == self._rehearsal.total.exact
        if not is_last or (capture.pages == 1 and not is_counted):
            return changes

        def ends_list(member: Member) -> bool:
            """Return whether a flag may say "no more", or "the last page", in unknown words."""
            if member.value is True or member.value is None:
                return bool(is_counted or _has_all(page))
            return member.value is False

        return [member for member in changes if member.is_trouble or not ends_list(member)]

    def _doubts(self, page: ResultPage) -> list[Observation]:
        """Return a fact if a reply may be partial. Raise if it has changed in some other way."""
        changes = self._changes(page)
        alarming = [member for member in changes if member.value is True or member.is_trouble]
        if self._rehearsal and _capture(page).pages == 1:
            alarming = []  # The browser has this list open, and its replies had no such flag.
        if alarming := alarming or raised_flags(_capture(page).reply):
            return [Observation(Sign.ODD_REPLY, str(alarming[0]))]
        if changes:
            raise ChangedReplyError(changes)
        return []

    def _total(self, reply: Reply) -> ReportedTotal:
        api = self._api
        counts = {count for count in map(reply.count_at, api.totals) if count is not None}
        if not counts and self._rehearsal:
            return self._rehearsal.total
        if not counts and self._replay.count is not None:
            counts = {self._replay.count}
        is_qualified = any(qualifies_total(one, api) for one in envelope_changes(api, reply))
        return ReportedTotal(tuple(sorted(counts)), rough=is_qualified and any(counts))

    def _records(
        self, items: Sequence[Any], texts: list[Record], facts: list[Observation]
    ) -> list[Record]:
        """Return the records to give, and add a fact if a value does not fit its type."""
        if self._options.raw:
            return list(map(raw_record, items))
        assert self._site.wrapper
        records, problems = typed_records(texts, self._site.wrapper.fields, self._site.url)
        facts += [Observation(Sign.UNCONVERTED_VALUE, problem) for problem in problems[:1]]
        return records

    def _written(self, reply: Reply) -> list[Record]:
        """Return a reply's objects as the page would write them."""
        assert self._layout and self._site.wrapper
        is_tried = self._layout.is_tried
        if any(not is_tried or unshown_kinds(self._layout, item) for item in reply.items):
            self._layout = self._drawn_layout(self._layout, reply)
        try:
            records = [record_of(self._layout, item) for item in reply.items]
        except ValueError as error:
            raise NotShownError(f"The reply has another kind of value at {error}.") from None
        if not all(any(record.values()) for record in records):
            raise NotShownError("The reply's objects no longer have the fields' values.")
        for name in (field.name for field in self._site.wrapper.fields if field.repeated):
            for record in records:
                if not isinstance(value := record[name], list):
                    record[name] = [value] if value else []
        return records

    def _drawn_layout(self, layout: Layout, reply: Reply) -> Layout:
        """Have the page draw a reply's new kinds of value. Return the layout that knows them."""
        from deepwell.sites.routes.api.drawing import Drawing
        from deepwell.sites.routes.api.layout_learning import LayoutLearner
        from deepwell.sites.routes.api.stand_in_tab import StandInTab

        replay, rehearsal = self._replay, self._rehearsal
        if not self._learner:
            self._learner = LayoutLearner(layout) if layout.is_tried else LayoutLearner.anew(layout)
        stored, seen = (rehearsal.reply, rehearsal.document) if rehearsal else (reply, None)
        tab = StandInTab(self._site, self._api, replay.session, self._web, stored, seen)
        try:
            with closing(tab):
                Drawing(self._learner, tab, replay.terms, _MOST_DRAWINGS).cover(reply.items)
        except BrowserError:
            if not layout.is_tried and copies_values(layout, reply.items):
                return layout
            raise NotShownError(_why_undrawn(layout, reply.items)) from None
        return self._learner.layout


def _why_undrawn(layout: Layout, items: Sequence[Any]) -> str:
    if not layout.is_tried:
        return "The site file's layout has yet to be tried in the page."
    slot, _ = min(pair for item in items for pair in unshown_kinds(layout, item))
    return f"The page has not been seen to draw what an object has at {slot.partition('|')[0]}."


def _capture(page: ResultPage) -> ReplyCapture:
    assert isinstance(page.capture, ReplyCapture)
    return page.capture


def _has_all(page: ResultPage) -> bool:
    """Return whether as many objects have come as the site's exact total says."""
    total = page.total
    return total.exact is not None and _capture(page).received == max(total.totals)


def _may_be_floor(total: ReportedTotal) -> bool:
    """Return whether a total is round, as it is where a site stops counting."""
    return any(total.totals) and max(total.totals) % _ROUND_TOTAL == 0


def _submission(site: Site, terms: Sequence[Term]) -> Submission:
    asked, form = tuple(map(str, terms)), site.form
    if not form:
        return Submission("api", asked)
    bindings = bind(form, site.prepared(terms))
    parameters = (site.api and site.api.conditions) or {}
    found = []
    for constraint in constraints(bindings, form):
        # The request shows how dates are sent, unless they are passed on as typed.
        parameter = parameters.get(constraint.key)
        is_typed = parameter and set(TEXT_SHAPES) & set(parameter.shapes)
        found.append(constraint if is_typed else replace(constraint, lacks_date_format=False))
    return Submission("api", asked, form, found, conditions_in_force(form, bindings))
