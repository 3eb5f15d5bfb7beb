"""What a resume file keeps of a split. The field names are keys of that file."""

from dataclasses import dataclass, field

from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.terms.syntax import Term


@dataclass(frozen=True)
class Part:
    """A narrower query that has yet to be asked."""

    terms: tuple[Term, ...]
    share: float = 0
    """A rough share of the whole query's records, for the estimate of their number."""
    is_rest: bool = False
    """Whether it is what is left of a range, and so is probably too large to be worth asking."""
    is_postponed: bool = False
    """Whether it has waited for a longer list to give the wrapper."""
    suspect_count: int = 0
    """If it has been read already, its count, which is to be tested for being a cap."""


@dataclass
class DivisionState:
    """How far a query that is too large has been read in its parts."""

    terms: tuple[Term, ...] = ()
    share: float = 1
    own_count: int = 0
    """How many records the query gave before it was divided."""
    total: int | None = None
    """The site's count for it, if that is more than it gave."""
    is_cut: bool = True
    """Whether it is known to have more records than it gave. Otherwise that is only in doubt."""
    refusal: str = ""
    """What the site said in place of its records."""
    is_too_broad: bool = False
    """Whether that is known to mean too many results."""
    keys: list[str] = field(default_factory=list)
    """The keys that have divided it, the present one last."""
    pending: list[Part] = field(default_factory=list)
    suspects: list[Part] = field(default_factory=list)
    """Its longest parts, which a cap may have cut."""
    uncovered: list[tuple[str, ...]] = field(default_factory=list)
    searched_range: str = ""
    """That of its key, if the key has given up an open end."""
    pages: int = 0
    """How many pages its parts have taken."""
    evidence: Evidence = field(default_factory=Evidence)
    """What speaks against its parts being whole. Reaching the total makes that void."""
