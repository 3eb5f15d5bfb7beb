"""`extract`: the records of pages that are already at hand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from deepwell.errors import DeepwellError, IncompleteError
from deepwell.pages.page import Page
from deepwell.pages.web import PageLike, Web, using
from deepwell.records import Record, stamped
from deepwell.sites.checking.verdict import diagnose
from deepwell.sites.querying import WrapperLike, wrapper_of
from deepwell.sites.view import View
from deepwell.wrappers import Wrapper, guess

_MOST_VALUE_PROBLEMS = 3


@dataclass
class Outcome:
    """What one page gave."""

    records: list[Record] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def extract_page(page: Page, wrapper: Wrapper | None, *, guessed: bool = False) -> Outcome:
    """A `guessed` wrapper is kept for the pages that it fits, so that they share their columns."""
    found = wrapper.read(page) if wrapper else None
    if (guessed or not wrapper) and (own := guess(page)):
        mine = own.read(page)
        theirs = {node for span in found.nodes for node in span} if found else set()
        near = (
            not theirs.isdisjoint((node, *node.ancestors, *node.children))
            for span in mine.nodes
            for node in span
        )
        if not found or not (any(near) or len(found.records) > 1):
            found = mine
    if not found or not found.records:
        return Outcome(problems=_why_none(page, wrapper))
    return Outcome(
        [stamped(record, page.source, page.fetched_at) for record in found.records],
        [f"{page.source}: {problem}." for problem in found.problems[:_MOST_VALUE_PROBLEMS]],
    )


def _why_none(page: Page, wrapper: Wrapper | None) -> list[str]:
    verdict = diagnose(View(page), None)
    if verdict and verdict.kind == "empty":
        return []
    if not wrapper:
        return [f"{page.source} has no list of records. Teach a wrapper with `deepwell learn`."]
    return [f"The wrapper finds nothing in {page.source}, which does not say that it is empty."]


def extract(
    pages: PageLike | Iterable[PageLike],
    wrapper: WrapperLike | None = None,
    *,
    scripts: bool = False,
    web: Web | None = None,
) -> Iterator[Record]:
    """Each page's records, in order. A bad page is told of after the rest, in `IncompleteError`."""
    rules = wrapper_of(wrapper) if wrapper else None
    problems: list[str] = []
    failures: list[DeepwellError] = []
    read = 0
    with using(web) as web:
        for source in [pages] if isinstance(pages, PageLike) else pages:
            try:
                page = web.load(source, scripts=scripts)
            except DeepwellError as error:
                failures.append(error)
                problems.append(str(error))
                continue
            read += 1
            rules = rules or guess(page)
            outcome = extract_page(page, rules, guessed=not wrapper)
            problems += outcome.problems
            yield from outcome.records
    if failures and not read:
        raise failures[0]
    if problems:
        raise IncompleteError(problems)
