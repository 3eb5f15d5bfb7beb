"""One piece of evidence for or against a claim about an answer."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from deepwell.credentials import without_tokens

Claim = Literal["asked", "whole", "read"]
"""The query was asked, the list is whole, and its rows were read."""
Status = Literal["shown", "unproven", "contradicted"]


class Finding(BaseModel):
    """What a page or a control query says about one claim."""

    model_config = ConfigDict(frozen=True)

    claim: Claim
    status: Status
    topic: str
    """A later finding on the same topic replaces it."""
    message: Annotated[str, AfterValidator(without_tokens)]
    yields_to_total: bool = False
    """Whether it is void once the count matches the site's exact total."""


def shown(claim: Claim, topic: str, message: str) -> Finding:
    return Finding(claim=claim, status="shown", topic=topic, message=message)


def unproven(claim: Claim, topic: str, message: str) -> Finding:
    return Finding(claim=claim, status="unproven", topic=topic, message=message)


def contradicted(claim: Claim, topic: str, message: str) -> Finding:
    return Finding(claim=claim, status="contradicted", topic=topic, message=message)


def unless_total_matches(finding: Finding) -> Finding:
    """Return the finding as one that an exact, matching total overrules."""
    return finding.model_copy(update={"yields_to_total": True})


def early_end(message: str) -> Finding:
    """Return a finding that the list may have more records than were read."""
    return unless_total_matches(contradicted("whole", END, message))


# The topics that more than one module speaks of.
END = "end"
"""How the list ended."""
SHORT = "short"
"""The count is below what the site states."""
CAP = "cap"
"""The count may be the most that the site gives."""
EMPTY_PAGE = "empty page"
"""The way on from the last page led to an empty one."""
MOVED = "moved"
"""Records may have slipped between pages."""


def condition_topic(key: str) -> str:
    return f"condition {key}"
