"""Sites with known records, and the score of a wrapper on them."""

import json
import re
import unicodedata
import zlib
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from random import Random
from urllib.parse import urldefrag, urlsplit

from deepwell import Example, LearningError, Page, guess, learn
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.next_step import next_step

FOLDS = 5
_MOST_PAGES_TAUGHT = 3
# A guess may have so many columns that the labels lack, before they count against it.
FREE_COLUMNS = 10


def fold_of(name):
    return zlib.crc32(name.encode()) % FOLDS


@cache
def key_of(value):
    return "".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", str(value)).casefold()))


def cells(record):
    """Return a record as a bag of (field, value)."""
    pairs = (
        (k, v) for k, each in record.items() for v in (each if isinstance(each, list) else [each])
    )
    return Counter((k, key_of(v)) for k, v in pairs if v is not None and key_of(v)) or Counter(
        [("", "")]
    )


def f1(found, wanted):
    """Return the F1 over cells. Each argument has a list of records for each page."""
    right = total = 0
    for ours, theirs in zip(found, wanted, strict=True):
        ours, theirs = list(map(cells, ours)), list(map(cells, theirs))
        total += sum(each.total() for each in (*ours, *theirs))
        shared = (
            (-(a & b).total(), i, j) for i, a in enumerate(ours) for j, b in enumerate(theirs)
        )
        rows, columns = set(), set()
        for size, i, j in sorted(each for each in shared if each[0]):
            if i not in rows and j not in columns:
                rows.add(i)
                columns.add(j)
                right -= size
    return 2 * right / total if total else 1.0


def values_f1(wrapper, truth):
    """Return the F1 of a wrapper's fields over the values of each page, in whichever record."""
    names, right, total = set(wrapper.field_names), 0, 0
    for page, records in truth.items():
        ours = Counter(cell for one in wrapper.extract(page) for cell in cells(one).elements())
        theirs = Counter(c for one in records for c in cells(one).elements() if c[0] in names)
        right, total = right + (ours & theirs).total(), total + ours.total() + theirs.total()
    return 2 * right / total if total else 1.0


def renamed(found, wanted):
    """Return guessed records with each true field's name on the column that fits it best."""
    ours, theirs = (
        sum((cells(r) for page in side for r in page), Counter()) for side in (found, wanted)
    )
    names = {}
    for field in sorted({field for field, _ in theirs}):
        votes = Counter()
        for (column, value), count in sorted(ours.items()):
            votes[column] += min(count, theirs[field, value]) * (column not in names)
        names |= {column: field for column, count in votes.most_common(1) if count}
    rest = Counter(column for column, _ in ours.elements() if column not in names)
    names |= {column: f"surplus {column}" for column, _ in rest.most_common()[FREE_COLUMNS:]}
    return [[{names[k]: v for k, v in r.items() if k in names} for r in page] for page in found]


@dataclass
class LabelledSite:
    """A folder of pages, with `examples.json` to learn from and `truth.json` to score by."""

    folder: Path

    @property
    def name(self):
        return self.folder.name

    @cached_property
    def truth(self):
        entries = json.loads((self.folder / "truth.json").read_text())
        return {
            Page((self.folder / e["page"]).read_bytes(), e["page"]): e["records"] for e in entries
        }

    @cached_property
    def unseen(self):
        """The true records of the pages that no example is from."""
        taught = {each["page"] for each in json.loads((self.folder / "examples.json").read_text())}
        return {page: records for page, records in self.truth.items() if page.source not in taught}

    def score(self, wrapper):
        found = [wrapper.extract(page) if wrapper else [] for page in self.unseen]
        return f1(found, self.unseen.values())

    def learned(self):
        try:
            return learn(self.folder / "examples.json")
        except LearningError:
            return None

    def lessons(self):
        """Yield other examples that a user might have given, with the pages that they leave out."""
        choose = Random(self.name)
        for page, records in list(self.truth.items())[:_MOST_PAGES_TAUGHT]:
            names = dict.fromkeys(name for record in records for name in record)
            for order in records, choose.sample(records, len(records)):
                chosen = order[:2]
                for name in names:
                    if not any(one.get(name) for one in chosen):
                        chosen += [one for one in order if one.get(name)][:1]
                given = [name for name in names if any(one.get(name) for one in chosen)]
                chosen = [{n: one.get(n) for n in given} for one in records if one in chosen]
                rest = {other: true for other, true in self.truth.items() if other is not page}
                yield [Example(page, chosen)], rest

    def score_guess(self, wrapper=None):
        """Return the score of one wrapper, by default the first page's guess, on all pages."""
        wrapper = wrapper or next(filter(None, map(guess, self.truth)), None)
        found = [wrapper.extract(page) if wrapper else [] for page in self.truth]
        return f1(renamed(found, self.truth.values()), self.truth.values())


def sites(corpus, *sets):
    return [LabelledSite(folder) for name in sets for folder in sorted((corpus / name).iterdir())]


@dataclass
class PagingCase:
    """A page, and the address of its next page or None."""

    page: Page
    next_href: str | None

    @property
    def name(self):
        return urlsplit(self.page.url).hostname

    def is_right(self):
        step = next_step(VisiblePage(self.page))
        found = step and (step.url or step.element.attr("href") or "a button")
        wanted = self.next_href and (
            resolve_url(self.page.base_url, self.next_href) or self.next_href
        )
        return (found and urldefrag(found).url) == (wanted and urldefrag(wanted).url)


def paging_cases(corpus):
    """Return the cases in `paging/truth.json`: page, url, encoding and next_href."""
    folder = corpus / "paging"
    return [
        PagingCase(
            Page((folder / e["page"]).read_bytes(), e["page"], e["url"], e["encoding"]),
            e["next_href"],
        )
        for e in json.loads((folder / "truth.json").read_text())
    ]
