"""Forms with known conditions, their cached tokens, and the score of a reading of them."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from deepwell import Web
from deepwell.digests import digest
from deepwell.forms.analysis import analyse
from deepwell.forms.tokens import tokenizer_script
from deepwell.language.matching import words_of

_LEAST_SHARED_WORDS = 0.6


class Reading(NamedTuple):
    """What is scored of one condition. Controls are given by their HTML names."""

    caption: str
    kind: str
    controls: frozenset
    modifiers: frozenset


def _is_same_caption(ours, theirs):
    for pattern in ("$^", r"\(.*?\)"):
        a, b = (set(words_of(re.sub(pattern, "", text))) for text in (ours, theirs))
        if a and b and len(a & b) >= _LEAST_SHARED_WORDS * len(a | b):
            return True
    return not (words_of(ours) or words_of(theirs))


@dataclass(frozen=True)
class LabelledForm:
    """One form of a page. `name` is its site, and `tokens` is the tokenizer's output."""

    name: str
    page: str
    tokens: str
    conditions: list
    unscored: frozenset

    def reading(self, caption, kind, controls, modifiers):
        """Return a `Reading`, or None if none of its controls is scored."""
        own = frozenset(controls) - self.unscored
        others = frozenset(modifiers) - self.unscored - own
        return Reading(caption or "", kind, own, others) if own else None

    def match(self, reading):
        """Return the index of the label that a reading agrees with, or None."""
        for at, label in enumerate(self.conditions):
            if (reading.controls, reading.modifiers) != (
                set(label["controls"]),
                set(label.get("modifiers", ())),
            ):
                continue
            is_box = len(reading.controls) == 1 and {reading.kind, *label["kind"]} <= {
                "text",
                "date",
            }
            is_named = any(_is_same_caption(reading.caption, one) for one in label["attribute"])
            if is_named and (is_box or reading.kind in label["kind"]):
                return at
        return None

    def readings(self, analysis):
        found = (
            self.reading(
                one.attribute,
                one.domain.kind,
                one.domain.controls,
                [choice.control for choice in (*one.operators, *one.scopes)],
            )
            for one in analysis.form.conditions
        )
        return list(filter(None, found))

    def analysis(self, **options):
        """Return the page's form that the labels are of, or None if it has no form."""
        names = {
            n for one in self.conditions for n in (*one["controls"], *one.get("modifiers", ()))
        }

        def fit(analysis):
            readings = self.readings(analysis)
            shared = names & {n for one in readings for n in one.controls | one.modifiers}
            return len(shared), 2 * self._right(readings) - len(readings)

        return max(analyse(self.tokens, **options), key=fit, default=None)

    def _right(self, readings):
        return len(set(map(self.match, readings)) - {None})

    def counts(self):
        """Return how many conditions are right, found and wanted."""
        readings = self.readings(analysis) if (analysis := self.analysis()) else []
        return Counter(
            right=self._right(readings), found=len(readings), wanted=len(self.conditions)
        )


def f1_of_conditions(counts):
    total = sum(counts, Counter())
    return 2 * total["right"] / (total["found"] + total["wanted"])


def labelled_forms(folder: Path):
    """Return the forms of a folder's `truth.json`. Only a new page needs the browser."""
    cache, forms = user_cache_path("deepwell", ensure_exists=True), []
    with Web() as web:
        for label in json.loads((folder / "truth.json").read_text(encoding="utf-8")):
            page = folder / label["page"]
            cached = cache / f"tokens-{digest([page.read_bytes().hex(), tokenizer_script()])}.json"
            if not cached.exists():
                with web.open(page) as tab:
                    cached.write_text(tab.evaluate(tokenizer_script()), encoding="utf-8")
            site, tokens = label.get("host", label["page"]), cached.read_text(encoding="utf-8")
            unscored = frozenset({None, "", *label.get("unscored", ())})
            forms.append(LabelledForm(site, label["page"], tokens, label["conditions"], unscored))
    return forms
