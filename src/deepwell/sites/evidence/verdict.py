"""The judge's findings, and the verdict on the three claims that they add up to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel

Claim = Literal["asked", "whole", "read"]
"""The query was asked, the list is whole, and its rows were read."""
Status = Literal["shown", "unproven", "contradicted"]
Topic = Literal["end", "doubtful end", "short", "moved", "cap", "unread rows", "drift", "other"]
"""What a finding is about, so that a run knows what may mend it, and what it leaves sound."""

ACCEPT = "If you have checked this site yourself, add --accept-unproven."
_WORST_FIRST: tuple[Status, ...] = ("contradicted", "unproven", "shown")
MOST_REASONS_SHOWN = 3


@dataclass(frozen=True)
class Finding:
    """What some facts mean for one claim."""

    claim: Claim
    status: Status
    message: str
    topic: Topic = "other"


class Proof(BaseModel):
    """How one claim stands, and why."""

    status: Status = "unproven"
    reasons: list[str] = []


class Verdict(BaseModel):
    """Whether the query was asked, the list is whole, and its rows were read."""

    asked: Proof = Proof()
    whole: Proof = Proof()
    read: Proof = Proof()

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> Self:
        """Return the verdict in which each claim stands as its worst findings do."""
        proofs: dict[Claim, Proof] = {}
        for finding in sorted(findings, key=lambda finding: _WORST_FIRST.index(finding.status)):
            proof = proofs.setdefault(finding.claim, Proof(status=finding.status))
            has_room = proof.status != "shown" or len(proof.reasons) < MOST_REASONS_SHOWN
            if finding.status == proof.status and has_room and finding.message not in proof.reasons:
                proof.reasons.append(finding.message)
        return cls.model_validate(proofs)


def problems(findings: Iterable[Finding], *, accept_unproven: bool = False) -> list[str]:
    """Return the messages of the findings that fail a run, the contrary ones first."""
    contrary, unproven = [], []
    for finding in findings:
        if finding.status == "contradicted":
            contrary.append(finding.message)
        elif finding.status == "unproven" and not accept_unproven:
            unproven.append(f"Unproven: {finding.message}")
    if unproven and not contrary:
        unproven.append(ACCEPT)
    return list(dict.fromkeys([*contrary, *unproven]))


def is_contradicted(findings: Iterable[Finding]) -> bool:
    return any(finding.status == "contradicted" for finding in findings)


def has_doubt(findings: Iterable[Finding], *topics: Topic) -> bool:
    """Return whether a finding on one of these topics is unproven or contrary."""
    return any(finding.topic in topics and finding.status != "shown" for finding in findings)
