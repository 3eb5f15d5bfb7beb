"""What a finished try is worth, and which of two is the better."""

from itertools import pairwise
from typing import NamedTuple

from deepwell.wrappers.learning.sheet import Spot
from deepwell.wrappers.lines import PRE_TAGS
from deepwell.wrappers.patterns import Source
from deepwell.wrappers.rules import size_of
from deepwell.wrappers.wrapper import Wrapper

_PLAIN_SCORE = 12.0
CLEAR_MARGIN = 4.0


class Trial(NamedTuple):
    wrapper: Wrapper
    score: float
    """How contrived its rules are."""
    fits: dict[Spot, float]
    """For each record of the example pages, how like the examples it is, from -1 to 1."""
    borrowed: dict[str, list[Spot]]
    """For each field, the records in which it has taken the value of another."""
    dropped: int = 0
    """How many records an earlier try found, and this one was taught to leave."""

    @property
    def worth(self) -> float:
        return sum(self.fits.values())

    @property
    def purity(self) -> float:
        return self.worth / len(self.fits)

    @property
    def is_plain(self) -> bool:
        return self.score < _PLAIN_SCORE


def sources_of(trial: Trial) -> list[Source]:
    return [source for field in trial.wrapper.fields for source in field.sources]


def _cuts_lines(trial: Trial) -> bool:
    """Whether it cuts values from a `<pre>` whose lines it has run together."""
    return any(source.cut and source.tag in PRE_TAGS for source in sources_of(trial))


def _is_chain(trial: Trial) -> bool:
    """Whether an unclosed tag has put each record inside the one before."""
    return len(trial.fits) > 1 and all(one.holds(other) for one, other in pairwise(trial.fits))


def may_be_loose(trial: Trial, examples: int) -> bool:
    """Whether the tree may have failed to show the records."""
    is_bare = any(source.until for source in sources_of(trial))
    is_short = trial.wrapper.records is not None and len(trial.fits) <= examples
    return is_bare or is_short or _cuts_lines(trial) or _is_chain(trial)


def _is_stuck(trial: Trial, examples: int) -> bool:
    """Whether it finds only the examples, and by a rule that was made to fit them."""
    records = trial.wrapper.records
    is_forced = records is not None and (records.tag == "*" or size_of(records.where) > 1)
    return len(trial.fits) <= examples and (is_forced or not trial.is_plain)


def lines_beat_tree(lined: Trial, tree: Trial, examples: int) -> bool:
    """The tree says more about a page than its lines do, so it must have done clearly worse."""
    records = tree.wrapper.records
    if records and records.tag == "br" and lined.purity > tree.purity + 0.05:
        return lined.worth > 0.5 * tree.worth  # Records that start at a break are lines anyway.
    if lined.purity < 0.55 or lined.worth < 0.95 * tree.worth * min(tree.purity / 0.8, 1):
        return False
    if _cuts_lines(tree):
        return lined.worth > tree.worth or lined.score < tree.score
    is_sure = len(tree.wrapper.fields) > 1 and lined.purity > 0.95
    if (
        _is_stuck(tree, examples) or (_is_chain(tree) and is_sure)
    ) and lined.worth > tree.worth + 0.5:
        return True
    if tree.purity < min(0.7, lined.purity - 0.1):
        return True
    if lined.worth > 1.3 * tree.worth + 0.5:
        # With one field, any line of the page may pass for a record.
        return len(tree.wrapper.fields) > 1 and lined.purity > 0.8 and records is not None
    return lined.score < tree.score - CLEAR_MARGIN


def is_better(one: Trial, other: Trial) -> bool:
    gain = (one.worth - other.worth) / max(abs(other.worth), 1)
    return gain >= 0 and one.purity > other.purity - 0.1 and one.score < other.score - 1 + 10 * gain
