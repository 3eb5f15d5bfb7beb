"""The judge turns facts into a verdict. No site is needed to test it."""

from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepwell import Site
from deepwell.sites.engine.journal import Checkpoint, Journal
from deepwell.sites.evidence.facts import (
    Judged,
    Observation,
    PageRead,
    RecordsAdded,
    Recounted,
    SectionOpened,
    SectionsFound,
    Sign,
    SuspectPage,
)
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.rules import RULES
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.tally import Repeats, ReportedTotal, Tally
from deepwell.sites.evidence.verdict import ACCEPT, Finding, Verdict, problems

SENT = [Observation(Sign.SUBMITTED), Observation(Sign.SENT, "name=mill", "name")]
ENDED = Observation(Sign.ENDED)
STILL = Observation(Sign.FIRST_PAGE_SAME)
PASSES = ("shown", "shown", "shown")
NOT_WHOLE = ("shown", "contradicted", "shown")
MAYBE_NOT_WHOLE = ("shown", "unproven", "shown")


def page(records, total=None, *, new=None, repeats=None, unmet=(), **stated):
    """A page of so many records. `new` of them were in no other section."""
    reported = ReportedTotal(() if total is None else (total,), **stated)
    given = records if new is None else new
    return PageRead(reported, records, given, repeats or Repeats(), unmet=unmet)


def findings(*facts):
    return judge(Evidence.of(facts))


def statuses(*facts):
    """How the claims stand: asked, whole and read."""
    verdict = Verdict.of(findings(*facts))
    return verdict.asked.status, verdict.whole.status, verdict.read.status


def complaint(*facts):
    return " ".join(problems(findings(*facts)))


def test_with_no_facts_nothing_is_shown():
    assert statuses() == ("unproven", "unproven", "unproven")


def test_a_list_is_not_whole_before_it_has_ended_even_at_its_total():
    facts = [*SENT, page(10, 17), page(7, 17)]
    assert statuses(*facts) == MAYBE_NOT_WHOLE
    assert statuses(*facts, ENDED) == PASSES


def test_no_records_needs_a_sign_that_there_are_none():
    assert statuses(*SENT, page(0), ENDED) == MAYBE_NOT_WHOLE
    assert "nothing shows that there are none" in complaint(*SENT, page(0), ENDED)
    assert statuses(*SENT, page(0), Observation(Sign.NO_RESULTS, "it says so"), ENDED) == PASSES


def test_a_condition_that_one_page_does_not_show_needs_a_control_query_of_its_own():
    facts = [*SENT, page(10, 17, unmet=("name",)), page(7, 17), ENDED]
    assert statuses(*facts) == ("unproven", "shown", "shown")
    assert statuses(*facts, Observation(Sign.HEEDED, "xq", "town"))[0] == "unproven"
    assert statuses(*facts, Observation(Sign.HEEDED, "xq", "name")) == PASSES


@pytest.mark.parametrize(
    ("pages", "expected", "words"),
    [
        ([page(10, 23), page(7, 23)], NOT_WHOLE, "states 23 results but gave 17"),
        ([page(10, pages=3), page(7, pages=3)], NOT_WHOLE, "states 3 pages but gave 2"),
        ([page(10, 18), page(7, 17)], NOT_WHOLE, "fell from 18 to 17"),
        ([page(10, 90, rough=True), page(7, 90, rough=True)], NOT_WHOLE, "90 results but gave 17"),
        ([page(10), page(7, repeats=Repeats(3))], NOT_WHOLE, "17 records with 3 repeats"),
        ([page(12, cap_notice="Only the first 12 are shown")], NOT_WHOLE, "stopped at 12"),
        ([page(17, 13)], ("shown", "shown", "contradicted"), "13 results but 17"),
        ([page(10, 17), page(7, 400)], ("contradicted", "shown", "shown"), "from 17 to 400"),
        ([page(10), page(7)], MAYBE_NOT_WHOLE, "nothing shows that the list held still"),
        ([page(100, 100)], MAYBE_NOT_WHOLE, "Exactly 100 results came"),
    ],
)
def test_what_the_counts_say_against_a_list(pages, expected, words):
    assert statuses(*SENT, *pages, ENDED) == expected
    assert words in complaint(*SENT, *pages, ENDED)


@pytest.mark.parametrize(
    "facts",
    [
        [page(7)],
        [page(10), page(7), STILL],
        [page(10), page(7, repeats=Repeats(2, "pinned")), STILL],
        [page(10, 18, rough=True), page(7, 18, rough=True), STILL],
        [page(10, 90, rough=True), page(7, 17)],
        [page(10, 17), page(7, 17, repeats=Repeats(3))],
        [page(100, 100), Observation(Sign.NO_CAP, "a wider query gives more")],
    ],
)
def test_counts_that_leave_nothing_open(facts):
    assert statuses(*SENT, *facts, ENDED) == PASSES


EARLY_ENDS = [
    Sign.PAGE_MISSING,
    Sign.PAGE_UNFIT,
    Sign.SAME_PAGE,
    Sign.EARLIER_PAGE,
    Sign.ONLY_REPEATS,
    Sign.NEXT_ELSEWHERE,
    Sign.NO_WAY_TO_MORE,
    Sign.LOADING_FAILED,
    Sign.SCROLL_JUMPED,
    Sign.CUT_SHORT,
    Sign.SECTION_UNOPENED,
]
DOUBTFUL_ENDS = [Sign.EMPTY_AFTER_FULL, Sign.NEXT_DOES_NOTHING, Sign.GAP]


@pytest.mark.parametrize("sign", EARLY_ENDS + DOUBTFUL_ENDS)
def test_only_an_exact_total_overrules_a_bad_end(sign):
    end = [Observation(sign, number=2), ENDED]
    expected = NOT_WHOLE if sign in EARLY_ENDS else MAYBE_NOT_WHOLE
    assert statuses(*SENT, page(7), *end) == expected
    assert statuses(*SENT, page(7, 7, rough=True), *end) == expected
    assert statuses(*SENT, page(7, 7), *end) == PASSES


@pytest.mark.parametrize(
    "sign", [Sign.FAILED, Sign.CAPPED, Sign.RECORDS_PAST_THE_END, Sign.FIRST_PAGE_CHANGED]
)
def test_what_a_total_does_not_overrule(sign):
    assert statuses(*SENT, page(7, 7), Observation(sign), ENDED) == NOT_WHOLE


RETRACTIONS = {
    *product(DOUBTFUL_ENDS, [Sign.READ_AGAIN, Sign.END_CONFIRMED]),
    *product([Sign.GAP], [Sign.READ_AGAIN, Sign.END_CONFIRMED]),
    (Sign.CAPPED, Sign.STILL_CAPPED),
    (Sign.FIRST_PAGE_CHANGED, Sign.READ_AGAIN),
    (Sign.UNEXPLAINED_EMPTY, Sign.NO_RESULTS),
    (Sign.UNMARKED_PAGER, Sign.PAGER_CONFIRMED),
    (Sign.CAPPED, Sign.STILL_CAPPED),
    (Sign.DETAIL_UNLINKED, Sign.DETAIL_OPENED),
    (Sign.DETAIL_UNLINKED, Sign.DETAIL_MISSING),
}
RULED = [(claim, sign) for claim, rules in RULES.items() for sign in rules]
CONTRARY = [(claim, sign) for claim, sign in RULED if RULES[claim][sign].status != "shown"]


def observed(sign):
    return Observation(sign, "the detail", "name", 1234)


def findings_from(sign, *later):
    """The findings that one observation adds to those on a short, healthy list."""
    healthy = [*SENT, page(7), ENDED]
    without = findings(*healthy, *later)
    return [found for found in findings(*healthy, observed(sign), *later) if found not in without]


def test_no_later_observation_erases_a_contrary_one_but_its_own_retraction():
    # A query that was divided hands its claims over to its parts.
    others = set(Sign) - {Sign.DIVIDED}
    erased = {
        (sign, later)
        for (_, sign), later in product(CONTRARY, others)
        if later != sign
        and not set(findings_from(sign))
        <= set(findings(*SENT, page(7), ENDED, observed(sign), observed(later)))
    }
    assert erased == RETRACTIONS


@pytest.mark.parametrize(("claim", "sign"), RULED)
def test_each_rule_gives_a_finding_with_a_finished_message(claim, sign):
    stance = (claim, RULES[claim][sign].status)
    (finding,) = [found for found in findings_from(sign) if (found.claim, found.status) == stance]
    assert finding.message == " ".join(finding.message.split()) != ""
    assert not any(leftover in finding.message for leftover in ("{", "}", "None", ".."))
    if finding.status != "shown":
        assert finding.message in complaint(*SENT, page(7), ENDED, observed(sign))


def test_a_message_quotes_the_first_case_and_counts_them_all():
    missing = [Observation(Sign.DETAIL_MISSING, f"/firm/{n} gave {{404}}") for n in range(1200)]
    expected = "Detail fields are missing for 1,200 of the records. The first: /firm/0 gave {404}"
    assert complaint(*SENT, page(7), *missing, ENDED) == expected


def test_accepting_the_unproven_accepts_no_contradiction():
    doubt, fault = Finding("whole", "unproven", "Doubt."), Finding("read", "contradicted", "Fault.")
    assert problems([doubt]) == ["Unproven: Doubt.", ACCEPT]
    assert problems([doubt], accept_unproven=True) == []
    assert problems([doubt, fault]) == ["Fault.", "Unproven: Doubt."]
    assert problems([doubt, fault], accept_unproven=True) == ["Fault."]


def test_a_second_reading_is_counted_in_place_of_the_first():
    first = [*SENT, page(10, 17), page(4, 17, repeats=Repeats(3)), ENDED]
    again = Evidence.of([page(10, 17), page(7, 17)]).tally
    assert statuses(*first) == NOT_WHOLE
    mended = [RecordsAdded(3), Recounted(again), Observation(Sign.READ_AGAIN)]
    assert statuses(*first, *mended) == PASSES


@pytest.mark.parametrize(("new", "expected"), [(7, PASSES), (9, NOT_WHOLE)])
def test_the_pages_must_have_every_record_that_the_api_gave(new, expected):
    change = [Observation(Sign.ROUTE_CHANGED), Recounted(Tally())]
    assert statuses(*SENT, page(10, 17), *change, page(17, 17, new=new), ENDED) == expected


def test_a_short_section_is_named():
    facts = [*SENT, page(7, 7), SectionOpened("Birch"), page(4, 9), SectionOpened("Cedar")]
    assert "In the section 'Birch': The site states 9 results but gave 4" in complaint(
        *facts, page(3, 3), ENDED
    )


def test_sections_with_one_label_are_counted_apart():
    sections = [SectionOpened("More"), page(4, 9), SectionOpened("More"), page(3, 3)]
    assert statuses(*SENT, page(7, 7), *sections, ENDED) == NOT_WHOLE


def test_one_sections_total_does_not_excuse_a_bad_end_in_another():
    broken = [page(4), Observation(Sign.SAME_PAGE, number=2)]
    assert statuses(*SENT, page(7, 7), SectionOpened("B"), *broken, ENDED) == NOT_WHOLE
    assert statuses(*SENT, *broken, SectionOpened("B"), page(7, 7), ENDED) == NOT_WHOLE


@pytest.mark.parametrize(
    ("sign", "expected"),
    [(Sign.SECTION_UNOPENED, NOT_WHOLE), (Sign.SECTION_IS_OTHER_LIST, MAYBE_NOT_WHOLE)],
)
def test_one_sections_total_does_not_excuse_a_section_that_was_not_read(sign, expected):
    read = [SectionsFound(False, None), page(7, 7), SectionOpened("B"), page(4, 4)]
    assert statuses(*SENT, *read, Observation(sign, key="C"), ENDED) == expected


@pytest.mark.parametrize(("stated", "expected"), [(11, PASSES), (14, MAYBE_NOT_WHOLE)])
def test_sections_must_add_up_to_their_counts(stated, expected):
    sections = [SectionsFound(False, stated), page(7), SectionOpened("B"), page(4)]
    assert statuses(*SENT, *sections, ENDED) == expected


def test_an_overview_need_not_be_whole_but_its_groups_must():
    overview = [*SENT, SectionsFound(True, None), page(3, 9), SectionOpened("A")]
    assert statuses(*overview, page(8, 8, new=5), ENDED) == PASSES
    assert statuses(*overview, page(6, 8, new=3), ENDED) == NOT_WHOLE


def test_dividing_a_query_does_not_excuse_its_misread_rows():
    misread = [page(20, 31), Observation(Sign.UNREAD_TEXT, "Closed", number=1)]
    divided = findings(*SENT, *misread, ENDED, Observation(Sign.DIVIDED))
    assert [(found.claim, found.status) for found in divided] == [("read", "contradicted")]


def test_one_bad_query_is_kept_among_any_number_of_good_ones():
    good = [Judged(Finding("whole", "shown", f"reason {n}")) for n in range(500)]
    evidence = Evidence.of([*good, Judged(Finding("whole", "contradicted", "Short.")), *good])
    assert problems(judge(evidence)) == ["Short."]
    assert len(evidence.judged) < 10


COUNTS = st.integers(0, 30)
LABELS = st.sampled_from(["name", "town"])
FACTS = st.one_of(
    st.builds(Observation, st.sampled_from(Sign), st.just("a detail"), LABELS, COUNTS),
    st.builds(
        page,
        COUNTS,
        st.none() | COUNTS,
        repeats=st.builds(
            Repeats, COUNTS, st.sampled_from(["pinned", "extra", "edge", "scattered"])
        ),
        unmet=st.tuples(LABELS),
        rough=st.booleans(),
        pages=st.none() | COUNTS,
        hint=st.none() | COUNTS,
        limits=st.tuples(COUNTS),
    ),
    st.builds(SectionOpened, LABELS),
    st.builds(SectionsFound, st.booleans(), st.none() | COUNTS),
    st.builds(SuspectPage, LABELS, COUNTS, st.tuples(LABELS), st.booleans(), st.booleans()),
    st.builds(RecordsAdded, COUNTS),
    st.just(Judged(Finding("whole", "unproven", "A doubt.", "cap"))),
)


@given(before=st.lists(FACTS, max_size=12), after=st.lists(FACTS, max_size=4))
def test_evidence_that_went_through_a_resume_file_is_judged_the_same(
    tmp_path_factory, before, after
):
    path, evidence = tmp_path_factory.mktemp("journal") / "resume", Evidence.of([*SENT, *before])
    site = Site(url="http://a.test/")
    Journal(path, "job", resume=False).add_page("query", site, [], Checkpoint(evidence))
    stored = Journal(path, "job", resume=True).progress("query").checkpoint.evidence
    assert stored == evidence
    stored.add(*after, ENDED)
    assert judge(stored) == findings(*SENT, *before, *after, ENDED)


def test_the_summary_does_not_grow_with_the_pages():
    def size(pages):
        odd = Observation(Sign.UNCONVERTED_VALUE, "n/a")
        facts = ((page(10, unmet=("name",)), replace(odd, number=n)) for n in range(pages))
        return len(repr(Evidence.of(fact for pair in facts for fact in pair)))

    assert size(2000) < size(2) + 50
