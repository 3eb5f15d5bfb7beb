"""The judge: the only code that makes findings. It is a pure function of the evidence.

A claim for which it makes no finding is unproven.
"""

from collections.abc import Iterator
from dataclasses import replace

from deepwell.credentials import without_tokens
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.evidence.rules import CONDITION_SIGNS, PAST_A_CAP, RULES, Rule
from deepwell.sites.evidence.summary import Evidence, Observed
from deepwell.sites.evidence.tally import Tally
from deepwell.sites.evidence.verdict import Claim, Finding, has_doubt

_COUNT_MATCHES = "the count matches the site's total"
_CAP_SIGNS = (Sign.NO_CAP, Sign.CAPPED, Sign.CAP_UNTESTABLE, Sign.STILL_CAPPED)
_MOVEMENT_SIGNS = (Sign.FIRST_PAGE_SAME, Sign.FIRST_PAGE_CHANGED, Sign.READ_AGAIN)


def judge(evidence: Evidence) -> list[Finding]:
    """Return the findings that stand. Until the list has ended, none says that it is whole."""
    findings = [*evidence.judged, *_by_rules(evidence)]
    if evidence.has(Sign.SUBMITTED):
        findings += _asked(evidence)
        if evidence.has(Sign.ENDED):
            findings += _whole(evidence, findings)
        findings += _read(evidence, findings)
    if evidence.has(Sign.DIVIDED):
        # Its own parts now answer for what was asked and what is whole.
        findings = [finding for finding in findings if finding.claim == "read"]
    return [replace(finding, message=without_tokens(finding.message)) for finding in findings]


def _by_rules(evidence: Evidence) -> Iterator[Finding]:
    for observed in evidence.observed:
        for claim, rules in RULES.items():
            rule = rules.get(observed.first.sign)
            if rule and _stands(claim, rule, observed, evidence):
                yield Finding(claim, rule.status, _message(rule, observed, evidence), rule.topic)


def _stands(claim: Claim, rule: Rule, observed: Observed, evidence: Evidence) -> bool:
    if evidence.has(*rule.unless):
        return False
    if not rule.yields_to_total:
        return True
    if rule.yields_to_total == "of its section" and evidence.tallies[observed.section].confirmed:
        return False
    if evidence.has(Sign.ENDED):
        return not evidence.matches_total
    # The rows that were given must have been read rightly, even if the run stops at a limit.
    return claim == "read" and evidence.tallies[observed.section].stated.exact is None


def _message(rule: Rule, observed: Observed, evidence: Evidence) -> str:
    first = observed.first
    return rule.message.format(
        detail=first.detail,
        key=first.key,
        number=first.number,
        count=observed.count,
        condition=evidence.conditions.get(first.key),
    )


def _asked(evidence: Evidence) -> Iterator[Finding]:
    """Yield a finding for each condition that no observation has settled."""
    if not evidence.conditions:
        yield Finding("asked", "shown", "there are no conditions")
    for key, text in evidence.conditions.items():
        if evidence.has(*CONDITION_SIGNS, key=key):
            continue
        if key in evidence.unmet:
            message = f"The rows do not show {text}, and nothing else shows that the site heeds it."
            yield Finding("asked", "unproven", message)
        elif evidence.has_records:
            yield Finding("asked", "shown", f"every row meets {text}")
        else:
            yield Finding("asked", "shown", f"{text} was sent")
    for tally in evidence.tallies.values():
        if tally.total_jumped:
            message = (
                f"The site's total jumped from {tally.stated.total:,} to {tally.latest_total:,}, "
                "so its later pages do not answer the query. Narrow the query to one page."
            )
            yield Finding("asked", "contradicted", message)


def _read(evidence: Evidence, findings: list[Finding]) -> list[Finding]:
    """Return the finding that the rows were read, if nothing speaks against that."""
    if any(finding.claim == "read" for finding in findings):
        return []
    reason = "the count matches" if evidence.matches_total else "no row is left unread"
    return [Finding("read", "shown", reason)]


def _whole(evidence: Evidence, findings: list[Finding]) -> list[Finding]:
    """Return the findings on a list that has ended."""
    has_reason = any(finding.topic == "end" and finding.status == "shown" for finding in findings)
    if not evidence.has_records:
        if has_reason or any(finding.status != "shown" for finding in findings):
            return []
        message = "The answer has no records, and nothing shows that there are none."
        return [Finding("whole", "unproven", message, "end")]
    own = [] if has_reason else [Finding("whole", "shown", _ending(evidence), "end")]
    return [*own, *_against_counts(evidence, findings), *_left_open(evidence)]


def _is_in_sections(evidence: Evidence) -> bool:
    return len(evidence.tallies) > 1 or evidence.has_overview or bool(evidence.sum_of_sections)


def _ending(evidence: Evidence) -> str:
    """Return in a few words what shows that the list has ended."""
    tally = evidence.tally
    if _is_in_sections(evidence):
        sections = len(evidence.whole_sections)
        all_read = f"all {sections} sections of the list were read"
        return _COUNT_MATCHES if evidence.matches_total else all_read
    if tally.matches_a_count:
        return _COUNT_MATCHES
    if tally.pages == tally.stated.pages:
        return f"page {tally.pages} of {tally.pages} was read"
    return "the last page has no way on" if tally.pages > 1 else "the only page has no way on"


def _against_counts(evidence: Evidence, findings: list[Finding]) -> Iterator[Finding]:
    """Yield what the counts of the records say against the list."""
    sections = evidence.whole_sections
    places = sum(tally.records for tally in sections.values())
    if places < (evidence.sum_of_sections or 0):
        stated = f"The list's sections count {evidence.sum_of_sections:,} results"
        yield Finding("whole", "unproven", f"{stated} but gave {places:,}. {PAST_A_CAP}", "short")
    has_other_records = evidence.given > places and not evidence.has(Sign.READ_AGAIN)
    if evidence.has(Sign.ROUTE_CHANGED) and has_other_records:
        message = (
            "The site's API gave records that its pages lack, so the list or the site changed "
            "during the run. Run it again."
        )
        yield Finding("whole", "contradicted", message)
    if _is_in_sections(evidence) and evidence.matches_total:
        return
    for name, tally in sections.items():
        prefix = f"In the section '{name}': " if name else ""
        if tally.has_moved:
            yield Finding("whole", "contradicted", prefix + _movement(tally), "moved")
        elif tally.is_short and (rows := evidence.left_out_rows(name)):
            yield _left_out(tally, rows, prefix)
        elif tally.is_short and not evidence.has(Sign.STILL_CAPPED):
            message = f"{prefix}{_shortfall(tally)} {_advice_if_short(tally, findings)}"
            yield Finding("whole", "contradicted", message.rstrip(), "short")
        if tally.has_surplus:
            yield Finding("read", "contradicted", prefix + _surplus(tally))


def _left_open(evidence: Evidence) -> Iterator[Finding]:
    """Yield the doubts that called for a control query, where none has settled them."""
    largest = evidence.cap_candidate
    if largest.needs_proof_of_no_cap and not largest.is_short and not evidence.has(*_CAP_SIGNS):
        message = f"Exactly {largest.records:,} results came, which may be the site's cap."
        yield Finding("whole", "unproven", f"{message} {PAST_A_CAP}", "cap")
    if evidence.may_have_moved and not evidence.has(*_MOVEMENT_SIGNS):
        message = "No total is stated, and nothing shows that the list held still. Run it again."
        yield Finding("whole", "unproven", message, "moved")


def _movement(tally: Tally) -> str:
    total = tally.stated.exact
    if tally.total_fell:
        return (
            f"The site's total fell from {total:,} to {tally.latest_total:,} during the run, so "
            "a record may have slipped between two pages. Run it again."
        )
    states = "" if total is None else f"states {total:,} results and "
    return (
        f"The site {states}gave {tally.records:,} records with {tally.repeats:,} repeats: its "
        "order shifts between pages. Sort by a unique field, or use --split KEY for shorter lists."
    )


def _shortfall(tally: Tally) -> str:
    stated, count = tally.stated, tally.records
    if tally.expects_more and stated.total is not None:
        return f"The site states {stated.total:,} results but gave {count:,}."
    if tally.expects_more:
        return f"The site states {stated.pages} pages but gave {tally.pages}."
    if tally.is_at_notice:
        return f'The site stopped at {count:,} results: "{stated.cap_notice}".'
    return f"The page seems to count {stated.hint:,} but gave {count:,}."


def _advice_if_short(tally: Tally, findings: list[Finding]) -> str:
    """Return the next step for a short list, or nothing if another finding has the cause."""
    if tally.is_at_notice:
        return "Narrow the query."
    if has_doubt(findings, "end", "doubtful end", "unread rows", "short", "cap"):
        return ""
    if tally.pages == 1:
        return f"If it has a next page, pick that control in `deepwell studio`. {PAST_A_CAP}"
    if tally.ends_full or tally.is_usual_cap:
        return PAST_A_CAP
    return "It may count records that it does not list. Compare them in a browser."


def _left_out(tally: Tally, rows: Observed, prefix: str) -> Finding:
    """Return the finding on a list that lacks just the rows which its wrapper leaves out."""
    if rows.first.sign == Sign.ROW_REJECTED:
        return Finding("read", "shown", f"the count matches, less {rows.count:,} that you dropped")
    message = (
        f"The site states {tally.stated.exact:,} results, and the wrapper leaves out "
        f'{rows.count:,} of them, such as "{rows.first.detail}". Unless you dropped them on '
        "purpose, teach it those rows in `deepwell studio`."
    )
    return Finding("read", "unproven", prefix + message)


def _surplus(tally: Tally) -> str:
    total = tally.stated.total or tally.stated.smaller
    return (
        f"The site states {total:,} results but {tally.records:,} records were read. "
        "Open it in `deepwell studio`, and teach the wrapper to take results only."
    )
