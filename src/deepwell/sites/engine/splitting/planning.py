"""Chooses the key that divides a query with the fewest requests."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from deepwell.errors import UsageError
from deepwell.forms.model import Condition
from deepwell.language import forms
from deepwell.sites.engine.splitting.asking import PartAsker
from deepwell.sites.engine.splitting.keys import OptionKey, Oversized, SplitKey, WordKey
from deepwell.sites.engine.splitting.prefixes import PrefixKey
from deepwell.sites.engine.splitting.ranges import MenuRangeKey, RangeKey
from deepwell.sites.terms.binding import takes_range
from deepwell.sites.terms.partition import check_divides, last_step_filters, named_condition


class KeyPlanner:
    """Ranks the form's keys for each query, and tests each key once. `page_text` is the form's."""

    def __init__(self, asker: PartAsker, page_text: str) -> None:
        form = asker.site.form
        assert form
        self._asker, self._form, self._page_text = asker, form, page_text
        self._named = [named_condition(form, key, "--split").key for key in asker.site.split]
        self._usable: set[str] = set()
        self._unusable: set[tuple[str, frozenset[str | None]]] = set()
        """Each with the other keys of the query that it was tried in, as a form may require one."""
        self._dated: set[str] = set()
        """The ranges that showed nothing of what they hold, and did not take a number."""
        self._boxes: dict[str, PrefixKey] = {}
        """They keep what their test has shown."""

    def ranked(
        self, query: Oversized, in_use: Sequence[SplitKey], spent: Collection[str]
    ) -> list[SplitKey]:
        """Return the keys that might divide a query: those that the user named, then the cheapest.

        Keys `in_use` for the queries around it are taken as they are, and `spent` ones left out.
        """
        found = {key.name: key for key in [*self._keys(query), *in_use] if key.name not in spent}

        def rank(key: SplitKey) -> tuple[int, bool, float, bool]:
            place = self._named.index(key.name) if key.name in self._named else len(self._named)
            has_blanks = not all(key.cells(query.records))
            return place, has_blanks, key.cost(query), not forms.NAME.search(key.name)

        return sorted(found.values(), key=rank)

    def for_cross_check(self, query: Oversized, tried: Collection[str]) -> list[SplitKey]:
        """Return the other keys. Any box can sample a query, however it matches."""
        keys = (key for key in self._keys(query) if key.name not in tried)
        return [
            WordKey(self._form, key.condition) if isinstance(key, PrefixKey) else key
            for key in keys
        ]

    def _keys(self, query: Oversized) -> Iterator[SplitKey]:
        """Yield a key for each condition of a kind that can divide the query."""
        for condition in last_step_filters(self._form):
            with suppress(UsageError):
                yield self._key(condition, query)

    def named(self, name: str, query: Oversized) -> SplitKey:
        return self._key(named_condition(self._form, name, "--split"), query)

    def _key(self, condition: Condition, query: Oversized) -> SplitKey:
        """Return the key for a condition. Raise `UsageError` if it cannot divide the query."""
        form, domain = self._form, condition.domain
        check_divides(form, condition, query.terms)
        if domain.kind == "enum":
            return OptionKey(form, condition)
        if not takes_range(form, condition):
            if condition.key not in self._boxes:
                self._boxes[condition.key] = PrefixKey(form, condition, query, self._page_text)
            return self._boxes[condition.key]
        if len(domain.parts) == 2 and all(part.options for part in domain.parts):
            return MenuRangeKey(form, condition)
        return RangeKey(form, condition, query, is_dated=condition.key in self._dated)

    def tested(self, key: SplitKey, query: Oversized) -> SplitKey | None:
        """Return the key as the site takes it, or None if it does not take or heed it."""
        trial = (key.name, frozenset(term.key for term in query.terms))
        if trial in self._unusable:
            return None
        if key.name in self._usable or key.is_usable(self._asker, query):
            self._usable.add(key.name)
            return key
        if isinstance(key, RangeKey) and key.may_be_dated:
            self._dated.add(key.name)
            if dated := self.tested(self.named(key.name, query), query):
                return dated
            self._dated.remove(key.name)
        self._unusable.add(trial)
        return None
