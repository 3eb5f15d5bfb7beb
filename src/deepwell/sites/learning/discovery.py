"""Finds the request and the reply behind the list that a browser has drawn."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from deepwell.errors import DeepwellError
from deepwell.fetching.browser.network_log import Exchange
from deepwell.language.matching import match_key
from deepwell.records import Record
from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.drivers.html_driver import HtmlDriver
from deepwell.sites.result_page import End, ResultPage
from deepwell.sites.routes.api.fragments import framed, frames_of
from deepwell.sites.routes.api.layout_learning import LayoutLearner, Pair, learn_layout
from deepwell.sites.routes.api.model import Api, NotShownError, Paging
from deepwell.sites.routes.api.paging import learn_paging, size_edits
from deepwell.sites.routes.api.pointers import as_text, keys_of, leaves, nodes
from deepwell.sites.routes.api.replies import BODY, Reply, names_total
from deepwell.sites.routes.api.request_tree import Tree, first_of_batch, likeness, tree_of
from deepwell.sites.routes.api.stand_in_tab import tree_or_none
from deepwell.sites.routes.api.tokens import TokenFinder
from deepwell.sites.routes.reading.records import as_text as untyped
from deepwell.sites.routes.reading.records import read
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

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


@dataclass
class Discovery:
    """Learns an API from one query in the browser. It may turn the page to do so."""

    driver: HtmlDriver
    terms: Sequence[Term]
    first: ResultPage
    held: list[ResultPage | End | DeepwellError] = field(default_factory=list)
    """What the browser gave after the first page."""
    drawn: list[Record] = field(default_factory=list)
    """All the records that it drew, as text."""
    learner: LayoutLearner | None = None

    def run(self) -> Api:
        """Return the API as far as this query shows it, or raise `NotShownError`."""
        tab, site = self.driver.navigator.tab, self.driver.site
        assert tab and site.wrapper
        self.history = tab.network.history
        self.drawn = self.driver.text_records()
        source = self._source()
        request = tree_of(source.exchange.request)
        scripts = [
            one
            for one in tab.network.cache.values()
            if "script" in (one.header("content-type") or "")
        ]
        state = self.driver.navigator.session.storage_state.model_copy(
            update={"cookies": tab.storage_state().cookies}
        )
        self.tokens = TokenFinder(self.history, scripts, state)
        self.tokens.find(request, [term.value for term in self.terms])
        totals = self._totals()
        paging = self._paging(source, request, totals)
        earlier_count = len(self.earlier.items) if self.earlier and source.frame is None else 0
        return Api(
            request=self.template(request),
            query=tuple(map(str, self.terms)),
            tokens=self.tokens.tokens,
            opens_page=bool(source.exchange.request.header("cookie")),
            records=source.reply.records,
            frame=source.frame,
            layout=self.learner.layout if self.learner else None,
            totals=totals,
            page_size=source.count if paging else max(source.count, earlier_count),
            paging=paging,
            wrapper=site.rules_digest(),
            is_private=self.tokens.has_unknown_source,
        )

    def template(self, request: Tree) -> Tree:
        """Return a request with placeholders, and without the searches that only count facets."""
        is_batch = "0" in keys_of(self.reply.records)[1:3]
        return self.tokens.abstracted(first_of_batch(request) if is_batch else request)

    def _source(self) -> _Source:
        is_asked = bool(self.driver.trace.constraints)
        start = self.driver.submission.first_exchange * is_asked
        reason = "No reply to the search holds the records that the page shows."
        for exchange in reversed(self.history[start:]):
            is_data = (
                exchange.response and exchange.response.status == 200 and not exchange.navigation
            )
            for source in self._sources_in(exchange) if is_data else ():
                self.reply = source.reply
                self.earlier = self._earlier_reply(source, tree_of(exchange.request))
                if source.frame is not None or self._learn_layout(source):
                    return source
                if self.driver.site.raw and _overlap(source.reply.items, self.drawn, unique=True):
                    return source
                reason = "Some field cannot be written from the reply's objects."
        raise NotShownError(reason)

    def _sources_in(self, exchange: Exchange) -> Iterator[_Source]:
        assert exchange.response
        site, found = self.driver.site, []
        for pointer, value in nodes(Reply(exchange.response, BODY).body, BODY):
            reply = Reply(exchange.response, pointer)
            if isinstance(value, list) and value and isinstance(value[0], dict | list):
                if overlap := _overlap(value, self.drawn):
                    found.append((overlap, _Source(exchange, reply, len(value))))
            elif isinstance(value, str) and "</" in value and "/0/" not in pointer and not site.raw:
                for frame in frames_of(self.driver.page) if not pointer[-1].isdigit() else ():
                    records = framed(site, frame, value).records
                    if records and records == self.drawn[: len(records)]:
                        found.append(
                            (len(records) * 100, _Source(exchange, reply, len(records), frame))
                        )
                        break
        longest = sorted(found, key=lambda one: (-min(one[1].count, len(self.drawn)), -one[0]))
        return (source for _, source in longest)

    def _earlier_reply(self, source: _Source, request: Tree) -> Reply | None:
        """Return the reply that the same endpoint gave as the page loaded, if it had records."""
        for exchange in self.history[: self.driver.submission.first_exchange]:
            tree = exchange is not source.exchange and tree_or_none(exchange.request)
            if tree and exchange.response and likeness(tree, request):
                reply = Reply(exchange.response, source.reply.records)
                if reply.items and type(reply.items) is type(source.reply.items):
                    return reply
        return None

    def _learn_layout(self, source: _Source) -> bool:
        pairs: list[Pair] = list(zip(source.reply.items, self.drawn, strict=False))[:_MOST_PAIRS]
        before, wrapper = self.driver.submission.before, self.driver.site.wrapper
        unasked = read(before, untyped(wrapper)).records if before and wrapper else []
        if self.earlier and unasked and _overlap(self.earlier.items, unasked):
            pairs += list(zip(self.earlier.items, unasked, strict=False))[:_MOST_PAIRS]
        layout = learn_layout(pairs) if len(pairs) >= _FEWEST_PAIRS else None
        self.learner = LayoutLearner(layout, pairs) if layout else None
        return layout is not None

    def _totals(self) -> tuple[str, ...]:
        """Return the places in a reply that count this query's records."""
        reply, stated = self.reply, self.first.evidence.total
        counts = {at: n for at in reply.outer_values() if (n := reply.count_at(at)) is not None}
        counts = {at: n for at, n in counts.items() if not at.startswith(("/last", "/attributes"))}
        named = list(filter(names_total, counts))
        if stated.totals and not stated.rough:
            equal = [at for at in counts if counts[at] in stated.totals]
            is_telling = stated.totals[0] > len(self.drawn)
            return tuple([at for at in equal if at in named] or equal * is_telling)
        depth = len(keys_of(reply.records)) + 1
        shallow = (
            at for at in named if len(keys_of(at)) <= depth and counts[at] >= len(self.drawn)
        )
        # A number that the query has not changed counts the whole site.
        earlier = self.earlier if self.driver.trace.constraints else None
        return tuple(at for at in shallow if not earlier or earlier.count_at(at) != counts[at])

    def _paging(self, source: _Source, request: Tree, totals: Sequence[str]) -> Paging | None:
        counts = {self.reply.count_at(at) for at in totals} or set(self.first.evidence.total.totals)
        has_all = counts == {source.count}
        if has_all and (totals or len(self.drawn) == source.count):
            return None
        evidence = Evidence()
        evidence.add_page(self.first.evidence)
        for _ in range(_MOST_STEPS):
            if later := self._later_request(source, request):
                return self._learn_paging(request, later, source)
            if len(self.drawn) > len(self.first.rows) and has_all:
                return Paging()  # The page has turned with no request.
            try:
                page = self.driver.next(evidence.counts)
            except DeepwellError as error:
                self.held.append(error)
                break
            self.held.append(page)
            if isinstance(page, End):
                if len(self.drawn) == source.count and not page.findings:
                    return None
                break
            evidence.add_page(page.evidence)
            self.drawn += self.driver.text_records()
        raise NotShownError("No request for a second page was seen.")

    def _later_request(self, source: _Source, request: Tree) -> Exchange | None:
        start = next(at for at, each in enumerate(self.history) if each is source.exchange)
        for exchange in self.history[start + 1 :]:
            tree = exchange.response and tree_or_none(exchange.request)
            if tree and exchange.response and likeness(tree, request):
                items = Reply(exchange.response, source.reply.records).items
                if (
                    items
                    and type(items) is type(source.reply.items)
                    and items != source.reply.items
                ):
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
            if not all(self.learner.add(*pair) for pair in pairs):
                raise NotShownError("The second page's records are not those of its reply.")
        return paging.model_copy(update={"size": size_edits(first, source.count)})


def _overlap(items: Sequence[Any], records: Sequence[Record], *, unique: bool = False) -> int:
    """Return how many of the first objects' values their records show, or 0 if one shows none.

    With `unique`, a value counts only if the other records lack it.
    """
    pairs = list(zip(items, records, strict=False))[:_FEWEST_PAIRS]
    texts = [f" {match_key(' '.join(map(as_text, leaves(one).values())))} " for _, one in pairs]
    counts = []
    for (item, _), text in zip(pairs, texts, strict=True):
        keys = (f" {match_key(as_text(value))} " for value in leaves(item).values() if value)
        shown = [key for key in keys if len(key) > _SHORTEST_VALUE and key in text]
        counts.append(sum(not unique or sum(key in one for one in texts) == 1 for key in shown))
    return sum(counts) * all(counts)
