"""Finds the request and the reply behind the list that a browser has drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from deepwell.fetching.browser.traffic import Exchange
from deepwell.fetching.cookies import StorageState
from deepwell.language.matching import match_key
from deepwell.records import Record
from deepwell.sites.routes.api.dating import local_zone
from deepwell.sites.routes.api.edits import diff
from deepwell.sites.routes.api.fragments import framed, frames_of
from deepwell.sites.routes.api.layout_learning import LayoutLearner, Pair, learn_layout
from deepwell.sites.routes.api.model import Api, CountRequest, Edit, NotShownError, Paging
from deepwell.sites.routes.api.paging import learn_paging, size_edits
from deepwell.sites.routes.api.pointers import as_text, keys_of, leaves, nodes, value_at
from deepwell.sites.routes.api.replayed_list import ReplyCapture
from deepwell.sites.routes.api.replies import BODY, Reply, names_total
from deepwell.sites.routes.api.request_tree import Tree, first_of_batch, likeness, tree_of
from deepwell.sites.routes.api.shapes import envelope_of
from deepwell.sites.routes.api.stand_in_tab import tree_or_none
from deepwell.sites.routes.api.tokens import TokenFinder
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.list_reader import capture_of
from deepwell.sites.routes.reading.opening import untyped_records
from deepwell.sites.routes.reading.records import read, without_types
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import parse_query
from deepwell.sites.terms.widening import as_sent

_FEWEST_PAIRS = 3
_MOST_PAIRS = 60
_SHORTEST_VALUE = 4
# A grid that draws only the rows in view takes several steps to reach its second page.
_MOST_STEPS = 12


@dataclass
class _Source:
    """A reply that holds the records that were drawn."""

    exchange: Exchange
    reply: Reply
    count: int
    frame: str | None = None
    overlap: int = 0
    """How many of its first objects' values the drawn records show."""


class Discovery:
    """Learns an API from the pages of one query in the browser. It raises `NotShownError`."""

    def __init__(
        self, site: Site, first: ResultPage, state: StorageState, *, raw: bool = False
    ) -> None:
        self._site, self._first, self._raw = site, first, raw
        self._submission = first.submission
        self.document = capture_of(first).document
        """That of the latest page."""
        self.drawn = self._texts(first)
        """All the records that the browser drew, as text."""
        self.has_ended = False
        self.learner: LayoutLearner | None = None
        self._source = self._find_source()
        self._request = tree_of(self._source.exchange.request)
        cached = self.document.cache.values()
        scripts = [reply for reply in cached if "script" in (reply.header("content-type") or "")]
        self.tokens = TokenFinder(self.document.history, scripts, state)
        terms = as_sent(site.prepared(parse_query(self._submission.terms)))
        self.tokens.find(self._request, [term.value for term in terms])
        self._query = tuple(map(str, terms))
        self._totals = self._find_totals()
        self._pages = 1

    def _texts(self, page: ResultPage) -> list[Record]:
        records = untyped_records(capture_of(page).listed, self._site).records
        return [records[row.index] for row in page.rows]

    @property
    def needs_next_page(self) -> bool:
        """Return whether the pages so far leave open how the site turns them."""
        if self.has_ended or self._pages > _MOST_STEPS or self._later_request():
            return False
        # A reply with all the records needs no paging, but its count may be that of one page.
        is_shown = self._totals or len(self.drawn) == self._source.count or self._pages > 1
        return not (self._has_all() and is_shown)

    def add_page(self, page: ResultPage) -> None:
        self.document = capture_of(page).document
        self.drawn += self._texts(page)
        self._pages += 1

    def api(self) -> Api:
        """Return the API as far as this query shows it."""
        source, paging = self._source, self._paging()
        earlier = self.earlier.items if self.earlier and source.frame is None else []
        # A list that has ended with its first reply was shorter than a full page.
        least_size = max(source.count + 1 if self.has_ended else source.count, len(earlier))
        return Api(
            request=self.template(self._request),
            query=self._query,
            tokens=self.tokens.tokens,
            opens_page=bool(source.exchange.request.header("cookie")),
            records=source.reply.records,
            frame=source.frame,
            layout=self.learner.layout if self.learner else None,
            totals=self._totals,
            count=None if self._totals else self._find_count_request(),
            envelope=envelope_of(self._replies()),
            zone=local_zone(),
            page_size=source.count if paging else least_size,
            paging=paging,
            wrapper=self._site.rules_digest(),
            is_private=self.tokens.has_unknown_source,
        )

    def with_reply(self, api: Api, replayed: ResultPage) -> Api:
        """Return the API with the envelope of a replayed page, which may show how a list ends."""
        assert isinstance(replayed.capture, ReplyCapture)
        envelope = envelope_of([*self._replies(), replayed.capture.reply])
        return api.model_copy(update={"envelope": envelope})

    def _replies(self) -> list[Reply]:
        """Return the replies that the page has drawn records from."""
        replies = [self.reply, self.earlier] if self.earlier else [self.reply]
        if (later := self._later_request()) and later.response:
            replies.append(Reply(later.response, self.reply.records, later.request))
        return replies

    def template(self, request: Tree) -> Tree:
        """Return a request with placeholders, and without the searches that only count facets."""
        is_batch = "0" in keys_of(self.reply.records)[1:3]
        return self.tokens.abstracted(first_of_batch(request) if is_batch else request)

    def _find_source(self) -> _Source:
        start = self._submission.first_exchange if self._submission.constraints else 0
        reason = "No reply to the search holds the records that the page shows."
        for exchange in reversed(self.document.history[start:]):
            for source in self._sources_in(exchange):
                self.reply = source.reply
                self.earlier = self._earlier_reply(source, tree_of(exchange.request))
                if source.frame is not None or self._learn_layout(source):
                    return source
                if self._raw and _overlap(source.reply.items, self.drawn, unique=True):
                    return source
                reason = "Some field cannot be written from the reply's objects."
        raise NotShownError(reason)

    def _sources_in(self, exchange: Exchange) -> list[_Source]:
        """Return the places in a reply that may hold the drawn records, the likeliest first."""
        response = exchange.response
        if not response or response.status != 200 or exchange.navigation:
            return []
        sources = []
        for pointer, value in nodes(Reply(response, BODY).body, BODY):
            reply = Reply(response, pointer, exchange.request)
            if isinstance(value, list) and value and isinstance(value[0], dict | list):
                if overlap := _overlap(value, self.drawn):
                    sources.append(_Source(exchange, reply, len(value), overlap=overlap))
            elif isinstance(value, str) and (fragment := self._fragment(exchange, reply)):
                sources.append(fragment)

        def rank(source: _Source) -> tuple[int, bool, int]:
            return min(source.count, len(self.drawn)), source.frame is not None, source.overlap

        return sorted(sources, key=rank, reverse=True)

    def _fragment(self, exchange: Exchange, reply: Reply) -> _Source | None:
        """Return a piece of HTML as a source, if it has the first of the drawn records."""
        is_in_list = "/0/" in reply.records or reply.records[-1].isdigit()
        if self._raw or is_in_list or "</" not in reply.items:
            return None
        for frame in frames_of(capture_of(self._first).listed):
            records = framed(self._site, frame, reply.items).records
            if records and records == self.drawn[: len(records)]:
                return _Source(exchange, reply, len(records), frame)
        return None

    def _earlier_reply(self, source: _Source, request: Tree) -> Reply | None:
        """Return the reply that the same endpoint gave as the page loaded, if it had records."""
        for exchange in self.document.history[: self._submission.first_exchange]:
            tree = exchange is not source.exchange and tree_or_none(exchange.request)
            if tree and exchange.response and likeness(tree, request):
                reply = Reply(exchange.response, source.reply.records, exchange.request)
                if reply.items and type(reply.items) is type(source.reply.items):
                    return reply
        return None

    def _learn_layout(self, source: _Source) -> bool:
        pairs: list[Pair] = list(zip(source.reply.items, self.drawn, strict=False))[:_MOST_PAIRS]
        before, wrapper = self._submission.before, self._site.wrapper
        unasked = read(before, without_types(wrapper)).records if before and wrapper else []
        if self.earlier and unasked and _overlap(self.earlier.items, unasked):
            pairs += list(zip(self.earlier.items, unasked, strict=False))[:_MOST_PAIRS]
        layout = learn_layout(pairs) if len(pairs) >= _FEWEST_PAIRS else None
        self.learner = LayoutLearner(layout, pairs) if layout else None
        return layout is not None

    def _find_totals(self) -> tuple[str, ...]:
        """Return the places in a reply that count this query's records."""
        reply, stated = self.reply, self._first.total
        counts = {at: n for at in reply.outer_values() if (n := reply.count_at(at)) is not None}
        counts = {at: n for at, n in counts.items() if not at.startswith(("/last", "/attributes"))}
        named = list(filter(names_total, counts))
        if stated.totals and not stated.rough:
            equal = [at for at in counts if counts[at] in stated.totals]
            if named_equal := [at for at in equal if at in named]:
                return tuple(named_equal)
            # The number of rows on the page may be in a reply for other reasons.
            return tuple(equal) if stated.totals[0] > len(self.drawn) else ()
        depth = len(keys_of(reply.records)) + 1
        shallow = (
            at for at in named if len(keys_of(at)) <= depth and counts[at] >= len(self.drawn)
        )
        # A number that the query has not changed counts the whole site.
        earlier = self.earlier if self._submission.constraints else None
        return tuple(at for at in shallow if not earlier or earlier.count_at(at) != counts[at])

    def _find_count_request(self) -> CountRequest | None:
        """Return the other request of the search whose reply has the page's total, if there is one.

        It must have the query at the same places, so that any query can be sent in the same way.
        """
        total, ours = self._first.total.exact, self.template(self._request)
        values = [value for value in self._submission.sent_values if value]
        for exchange in reversed(self.document.history[self._submission.first_exchange :]):
            tree = tree_or_none(exchange.request)
            if not (total and tree and exchange.response) or tree["path"] == ours["path"]:
                continue
            reply, theirs = Reply(exchange.response, ""), self.template(tree)
            places = [at for at in leaves({"body": reply.body}) if reply.count_at(at) == total]
            apart: Tree = {"path": [], "headers": {}}
            edits = (Edit(at="/path", value=theirs["path"]), *diff(ours | apart, theirs | apart))
            changed = match_key(str([(edit.value, value_at(ours, edit.at)) for edit in edits]))
            has_query = any(f" {match_key(value)} " in f" {changed} " for value in values)
            is_alike = theirs["origin"] == ours["origin"] and not has_query
            if is_alike and len(places) == 1:
                return CountRequest(edits=edits, total=places[0])
        return None

    def _has_all(self) -> bool:
        """Return whether the first reply has as many records as the site counts."""
        counts = {self.reply.count_at(at) for at in self._totals} or set(self._first.total.totals)
        return counts == {self._source.count}

    def _paging(self) -> Paging | None:
        """Return how the site turns pages, or None if this query has only one."""
        source, has_all = self._source, self._has_all()
        if has_all and (self._totals or len(self._first.rows) == source.count):
            return None
        if later := self._later_request():
            return self._learn_paging(self._request, later, source)
        if has_all and len(self.drawn) > len(self._first.rows):
            return Paging()  # The page has turned with no request.
        if self.has_ended and len(self.drawn) == source.count:
            return None
        raise NotShownError("No request for a second page was seen.")

    def _later_request(self) -> Exchange | None:
        source, history = self._source, self.document.history
        start = next(at for at, exchange in enumerate(history) if exchange is source.exchange)
        for exchange in history[start + 1 :]:
            tree = exchange.response and tree_or_none(exchange.request)
            if tree and exchange.response and likeness(tree, self._request):
                items = Reply(exchange.response, source.reply.records).items
                is_alike = items and type(items) is type(source.reply.items)
                if is_alike and items != source.reply.items:
                    return exchange
        return None

    def _learn_paging(self, request: Tree, later: Exchange, source: _Source) -> Paging:
        first, second = map(self.template, (request, tree_of(later.request)))
        paging = learn_paging(first, second, later.request.url, source.reply, source.count)
        if not paging:
            raise NotShownError("Nothing explains how the second page's request differs.")
        if self.learner and later.response:
            items = Reply(later.response, source.reply.records).items
            pairs = zip([*source.reply.items, *items], self.drawn, strict=False)
            if not all(self.learner.add([pair]) for pair in pairs):
                raise NotShownError("The second page's records are not those of its reply.")
        return paging.model_copy(update={"size": size_edits(first, source.count)})


def _overlap(items: Sequence[Any], records: Sequence[Record], *, unique: bool = False) -> int:
    """Return how many of the first objects' values their records show, or 0 if one shows none.

    With `unique`, a value counts only if the other records lack it.
    """
    pairs = list(zip(items, records, strict=False))[:_FEWEST_PAIRS]
    texts = [
        f" {match_key(' '.join(map(as_text, leaves(record).values())))} " for _, record in pairs
    ]
    counts = []
    for (item, _), text in zip(pairs, texts, strict=True):
        keys = (f" {match_key(as_text(value))} " for value in leaves(item).values() if value)
        shown = [key for key in keys if len(key) > _SHORTEST_VALUE and key in text]
        counts.append(sum(not unique or sum(key in other for other in texts) == 1 for key in shown))
    return sum(counts) if all(counts) else 0
