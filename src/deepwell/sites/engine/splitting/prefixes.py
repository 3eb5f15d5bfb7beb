"""Divides a query by the letters of a box that matches the start of a name."""

import string
from collections import Counter
from collections.abc import Sequence
from math import inf

from deepwell.forms.model import Condition, Form
from deepwell.language import alphabets
from deepwell.language.matching import fold, match_key
from deepwell.records import Record
from deepwell.sites.engine.splitting.asking import PartAsker
from deepwell.sites.engine.splitting.keys import Oversized, SplitKey, text_columns
from deepwell.sites.engine.splitting.no_results import is_same_wording
from deepwell.sites.engine.splitting.state import Part
from deepwell.sites.terms.choices import family_of
from deepwell.sites.terms.contrasts import NONSENSE
from deepwell.sites.terms.syntax import Term

_QUERIES_FOR_AN_ALPHABET = 100
# The others may start with an article or a sign, which the site passes over.
_SHARE_THAT_MUST_START = 0.8
_TESTED_LETTERS = 3
_MOST_STARTS_TRIED = 4


class PrefixKey(SplitKey):
    """Adds each letter, digit and usual sign to the box's text, and so on for those too large."""

    def __init__(self, form: Form, condition: Condition, query: Oversized, page_text: str) -> None:
        super().__init__(form, condition)
        self._own_prefix = self._prefix(query.terms)
        self._letters = _letters_in(page_text)
        """Those that the site has shown."""
        self._asked: dict[str, set[str]] = {}
        """The characters that have been added to each prefix."""
        self._too_many = ""
        """What the site says where a plain letter has too many names."""
        self._heeds_case = False
        self._shortest_taken = inf
        self._unaccented: set[str] = set()
        """The letters that the site takes for the same ones without their accents."""

    def cost(self, query: Oversized) -> float:
        return _QUERIES_FOR_AN_ALPHABET + query.parts_needed

    def is_usable(self, asker: PartAsker, query: Oversized) -> bool:
        """Return whether the box finds a name by its first letters, and not by its later ones."""
        prefix, name = self._find_name(asker, query)
        if not name or not self._takes_two_letters(asker, query, prefix):
            return False
        inner = name[1 : _TESTED_LETTERS + 2].strip()
        records, _ = self._ask(asker, query, inner, "if it matches inside a name")
        if len(records) > 1 and not _names_starting(records, inner):
            return False
        other_case, _ = self._ask(asker, query, prefix.swapcase(), "if it heeds case")
        self._heeds_case = not _names_starting(other_case, prefix)
        return True

    def can_divide(self, query: Oversized) -> bool:
        return not any(
            term.operator not in (None, "starts") for term in self.own_terms(query.terms)
        )

    def divide(self, query: Oversized) -> list[Part]:
        prefix = self._prefix(query.terms)
        if query.refusal and _is_plain(prefix[-1:]):
            self._too_many = query.refusal
        self._asked[prefix] = set()
        return self.late_parts(query)

    def is_redundant(self, terms: Sequence[Term]) -> bool:
        added = self._prefix(terms).removeprefix(self._own_prefix)
        return not self._unaccented.isdisjoint(added)

    def late_parts(self, query: Oversized) -> list[Part]:
        prefix = self._prefix(query.terms)
        self._see_letters(query.records)
        asked = self._asked.setdefault(prefix, set(_usual_after(prefix)))
        added = [one for one in self._characters_after(prefix, query.records) if one not in asked]
        asked.update(added)
        return self._equal_parts(query, [self._term(prefix + one) for one in added])

    def is_taken_as_wider(self, query: Oversized) -> bool:
        """A site may drop a prefix's last sign, space or accent, or take it for a wildcard."""
        prefix = self._prefix(query.terms)
        last = prefix[-1:]
        if _is_plain(last):
            return False
        if not query.refusal:
            return 2 * _count_literally(query.records, prefix) <= len(query.records)
        is_too_many = is_same_wording(query.refusal, self._too_many, query.terms)
        return not (last.isalpha() and (query.is_too_broad or is_too_many))

    def parts_instead(self, query: Oversized) -> list[Part]:
        """A site that drops a space at the end still heeds one between two letters."""
        return self.divide(query) if self._prefix(query.terms).endswith(" ") else []

    def note_complete_part(
        self, terms: Sequence[Term], records: Sequence[Record], room: float
    ) -> None:
        self._see_letters(records)
        prefix = self._prefix(terms)
        self._shortest_taken = min(self._shortest_taken, len(prefix))
        accented = [letter for letter in prefix if letter.isalpha() and not _is_plain(letter)]
        if len(accented) == 1 and _count_literally(records, prefix) < len(
            _names_starting(records, prefix)
        ):
            self._unaccented.update(accented)

    def has_taken_wider(self, terms: Sequence[Term]) -> bool:
        return len(self._prefix(terms)) >= self._shortest_taken

    def _prefix(self, terms: Sequence[Term]) -> str:
        return "".join(term.value for term in self.own_terms(terms))

    def _term(self, prefix: str) -> Term:
        has_operator = any(family_of(one) == "starts" for one in self.condition.operators)
        return Term(self.name, prefix, "starts" if has_operator else None, not prefix.isalnum())

    def _see_letters(self, records: Sequence[Record]) -> None:
        for texts in text_columns(records):
            self._letters |= _letters_in("".join(texts))

    def _characters_after(self, prefix: str, records: Sequence[Record]) -> list[str]:
        """Return those to add to a prefix: first those that names go on with, then the usual."""
        names = _names_starting(records, prefix) if prefix else self.cells(records)
        seen = [fold(name)[len(prefix) : len(prefix) + 1] for name in names]
        characters = [
            *seen,
            *"".join(self._scripts()),
            *sorted(self._letters),
            *_usual_after(prefix),
        ]
        if self._heeds_case:
            characters = [cased for one in characters for cased in (one.upper(), one)]
        is_first_of_word = prefix[-1:] in ("", " ")
        unwanted = {"", " "} if is_first_of_word else {""}
        return [one for one in dict.fromkeys(characters) if one not in unwanted]

    def _find_name(self, asker: PartAsker, query: Oversized) -> tuple[str, str]:
        """Return a prefix that finds names which start with it, and one of them. Or two blanks."""
        for start in self._likely_starts(query)[:_MOST_STARTS_TRIED]:
            for length in range(len(self._prefix(query.terms)) + 1, len(start) + 1):
                records, refusal = self._ask(asker, query, start[:length], "if it matches starts")
                if len(records) > 1:
                    names = _names_starting(records, start[:length])
                    return start[:length], max(names, key=len, default="")
                if not refusal:
                    break
        return "", ""

    def _likely_starts(self, query: Oversized) -> list[str]:
        prefix = self._prefix(query.terms)
        names = _names_starting(query.records, prefix) if prefix else self.cells(query.records)
        seen = Counter(name[: len(prefix) + _TESTED_LETTERS] for name in names if name)
        # A site that refuses a whole name in unknown words seldom means that it is too common.
        if seen or (len(prefix) >= _TESTED_LETTERS and not query.is_too_broad):
            return [start for start, _ in seen.most_common()]
        if prefix:
            return [
                prefix + start.lower()[1:] for start in alphabets.COMMON_STARTS if start.isascii()
            ]
        starts = alphabets.COMMON_STARTS
        in_own_script = [start for start in starts if self._shows_script_of(start)]
        return sorted(in_own_script, key=str.isascii) or list(starts)

    def _shows_script_of(self, word: str) -> bool:
        return any(word[0].lower() in script for script in self._scripts())

    def _scripts(self) -> list[str]:
        return [script for script in alphabets.SCRIPTS if self._letters & set(script)]

    def _takes_two_letters(self, asker: PartAsker, query: Oversized, accepted: str) -> bool:
        """Return False if the box wants three letters, since they have too many combinations."""
        if len(accepted) < _TESTED_LETTERS or self.own_terms(query.terms):
            return True
        short = NONSENSE[: _TESTED_LETTERS - 1]
        _, to_short = self._ask(asker, query, short, "if it takes two letters")
        _, to_long = self._ask(asker, query, NONSENSE, "what no results look like")
        return is_same_wording(to_short, to_long, [self._term(short)])

    def _ask(
        self, asker: PartAsker, query: Oversized, prefix: str, purpose: str
    ) -> tuple[list[Record], str]:
        """Return the first records for a prefix, and what the site says in their place."""
        with asker.control(self.with_term(query.terms, self._term(prefix)), purpose) as result:
            rows = result.first.rows if result.first else ()
            return [row.tested_values for row in rows], result.message


def _usual_after(prefix: str) -> str:
    if prefix:
        return string.digits + alphabets.LATER_SIGNS + alphabets.LATER_ACCENTED
    return string.digits + alphabets.FIRST_SIGNS + alphabets.FIRST_ACCENTED


def _letters_in(text: str) -> set[str]:
    return {letter for letter in set(text.lower()) if letter.isalpha()}


def _is_plain(character: str) -> bool:
    """Return whether a character is a digit or a letter with no accent, which any site takes."""
    return character.isalnum() and match_key(character) == character.lower()


def _names_starting(records: Sequence[Record], prefix: str) -> list[str]:
    """Return the cells that start with a prefix, from a column in which nearly all do."""
    start = match_key(prefix)
    columns = (
        [t for t in texts if match_key(t).startswith(start)] for texts in text_columns(records)
    )
    names = max(columns, key=len, default=[])
    return names if len(names) >= _SHARE_THAT_MUST_START * len(records) else []


def _count_literally(records: Sequence[Record], prefix: str) -> int:
    """Return how many names start with a prefix, with its very accents and signs."""
    return sum(fold(name).startswith(fold(prefix)) for name in _names_starting(records, prefix))
