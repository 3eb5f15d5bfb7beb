"""Judges the three claims about an answer. It is a pure function of the evidence."""

from collections.abc import Iterable, Iterator
from typing import Self, get_args

from pydantic import BaseModel

from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.completeness.findings import (
    CAP,
    EMPTY_PAGE,
    END,
    MOVED,
    SHORT,
    Claim,
    Finding,
    Status,
    condition_topic,
    contradicted,
    shown,
    unproven,
)
from deepwell.sites.evidence.tally import PAST_A_CAP, Counts

ACCEPT = "If you have checked this site yourself, add --accept-unproven."
_WORST_LAST: tuple[Status, ...] = get_args(Status)
_MOST_REASONS_SHOWN = 3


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
        for finding in sorted(findings, key=lambda each: -_WORST_LAST.index(each.status)):
            proof = proofs.setdefault(finding.claim, Proof(status=finding.status))
            has_room = proof.status != "shown" or len(proof.reasons) < _MOST_REASONS_SHOWN
            if finding.status == proof.status and has_room and finding.message not in proof.reasons:
                proof.reasons.append(finding.message)
        return cls.model_validate(proofs)


def problems(findings: Iterable[Finding], *, accept_unproven: bool = False) -> list[str]:
    """Return the messages of the findings that fail a run, the contrary ones first."""
    findings = list(findings)
    contrary = [each.message for each in findings if each.status == "contradicted"]
    open_ = [f"Unproven: {each.message}" for each in findings if each.status == "unproven"]
    if accept_unproven:
        open_ = []
    return list(dict.fromkeys([*contrary, *open_, *[ACCEPT] * bool(open_ and not contrary)]))


def judge(evidence: Evidence, *, ended: bool = True) -> list[Finding]:
    """Return the findings that stand. Unless the list has `ended`, its wholeness is left out."""
    findings = [*_asked(evidence), *_recorded(evidence, ended)]
    if ended and evidence.counts.pages:
        findings += _whole(evidence)
    if not any(finding.claim == "read" for finding in findings):
        reason = "the count matches" if evidence.matches_total else "no row is left unread"
        findings.append(shown("read", "rows", reason))
    return findings


def _recorded(evidence: Evidence, ended: bool) -> Iterator[Finding]:
    settled = evidence.matches_total or all(each.confirmed for each in evidence.sections.values())
    for finding in evidence.findings.values():
        if not finding.yields_to_total or (ended and not settled):
            yield finding


def _asked(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.conditions:
        yield shown("asked", "conditions", "there are no conditions")
    for key, text in evidence.conditions.items():
        topic = condition_topic(key)
        if topic in evidence.findings:
            continue
        if key in evidence.not_shown:
            message = f"The rows do not show {text}, and nothing else shows that the site heeds it."
            yield unproven("asked", topic, message)
        elif evidence.counts.pages:
            yield shown("asked", topic, f"every row meets {text}")
        else:
            yield shown("asked", topic, f"{text} was sent")
    if jump := evidence.counts.total_jump():
        yield contradicted("asked", "total", jump)


def _whole(evidence: Evidence) -> Iterator[Finding]:
    sections, settled = evidence.sections, evidence.findings.keys()
    if len(sections) > 1 or evidence.has_overview or evidence.sum_of_sections:
        reason = "the count matches the site's total" if evidence.matches_total else None
        yield shown("whole", END, reason or f"all {len(sections)} sections of the list were read")
        places = sum(each.records for each in sections.values())
        if (stated := evidence.sum_of_sections) and places < stated:
            message = f"The list's sections count {stated:,} results but gave {places:,}."
            yield unproven("whole", SHORT, f"{message} {PAST_A_CAP}")
        for name, counts in () if reason else sections.items():
            yield from _against(counts, f"In the section '{name}': " if name else "")
    else:
        if END not in settled or evidence.findings[END].status != "shown":
            yield shown("whole", END, evidence.counts.ending())
        yield from _against(evidence.counts, "")
    largest = evidence.cap_candidate
    if CAP not in settled and largest.needs_proof_of_no_cap and not largest.missing_records():
        count = f"Exactly {largest.records:,} results came"
        yield unproven("whole", CAP, f"{count}, which may be the site's cap. {PAST_A_CAP}")
    if MOVED not in settled and may_have_moved(evidence):
        message = "No total is stated, and nothing shows that the list held still. Run it again."
        yield unproven("whole", MOVED, message)


def _against(counts: Counts, prefix: str) -> Iterator[Finding]:
    if moved := counts.movement():
        yield contradicted("whole", MOVED, prefix + moved)
    elif missing := counts.missing_records():
        yield contradicted("whole", SHORT, prefix + missing)
    if surplus := counts.surplus():
        yield contradicted("read", "surplus", prefix + surplus)


def may_have_moved(evidence: Evidence) -> bool:
    """Return whether a record could have slipped between two pages with no count to show it."""
    # A list may have shrunk to one page while its second was asked for.
    has_turned = any(topic.startswith(EMPTY_PAGE) for topic in evidence.findings)
    paged = (counts for counts in evidence.sections.values() if counts.pages > 1 or has_turned)
    return not evidence.matches_total and any(
        not (counts.matches_a_count or counts.missing_records() or counts.movement())
        for counts in paged
    )
