"""Gathers the findings on the queries of a job."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from deepwell.sites.evidence.facts import Judged, Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import Finding
from deepwell.sites.site import Site


class JobFindings:
    """Keeps every finding against a query, and the first few in favour."""

    def __init__(self) -> None:
        self._in_favour = Evidence()
        self._against: list[Finding] = []

    def add(self, findings: Iterable[Finding], label: str | None = None) -> None:
        """Keep one query's findings. In a batch, its `label` goes before those against it."""
        for finding in findings:
            if finding.status == "shown":
                self._in_favour.add(Judged(finding))
            elif label is None:
                self._against.append(finding)
            else:
                self._against.append(replace(finding, message=f"{label}: {finding.message}"))

    def __iter__(self) -> Iterator[Finding]:
        return iter([*self._in_favour.judged, *self._against])


class Doubt(NamedTuple):
    """A finding against one query's answer."""

    message: str
    is_accepted: bool
    """Whether it is only unproven, and the user accepts that of the site."""


def doubts(findings: Iterable[Finding], site: Site, prefix: str = "") -> list[Doubt]:
    """Return the findings against an answer of the site, with `prefix` before each message."""
    return [
        Doubt(f"{prefix}Unproven: {finding.message}", site.accept_unproven)
        if finding.status == "unproven"
        else Doubt(prefix + finding.message, is_accepted=False)
        for finding in findings
        if finding.status != "shown"
    ]


def findings_of(sign: Sign, detail: str = "", key: str = "") -> list[Finding]:
    """Return what the judge finds of one observation."""
    return judge(Evidence.of([Observation(sign, detail, key)]))
