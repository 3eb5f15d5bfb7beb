"""What each sign means for the verdict. The judge applies this table.

A message may use the observation's `{detail}`, `{key}` and `{number}`, the `{count}` of such
observations, and the `{condition}` as the user gave it.
"""

from dataclasses import dataclass
from typing import Literal

from deepwell.sites.evidence.facts import Sign
from deepwell.sites.evidence.verdict import Claim, Status, Topic

PAST_A_CAP = "If the site caps its results, narrow the query."
_LEAVE_OUT = "Leave it out, and filter the records afterwards."
_COMPARE = "Compare the two in a browser."
_TEACH = "Open it in `deepwell studio` to teach the page."
_BY_ITSELF = "To read them, query their address with --no-form."


@dataclass(frozen=True)
class Rule:
    """The finding that an observation gives."""

    status: Status
    message: str
    topic: Topic = "other"
    unless: tuple[Sign, ...] = ()
    """The signs that retract it."""
    yields_to_total: Literal["of its section", "of the list"] | None = None
    """The exact total, if any, that makes it void if the count matches."""


def _early_end(message: str) -> Rule:
    """Return the rule for a sign that the list has more records than were read."""
    return Rule("contradicted", message, "end", yields_to_total="of its section")


def _doubtful_end(message: str) -> Rule:
    """Return the rule for an end that may be the true one, or a failure of the site."""
    retractions = (Sign.READ_AGAIN, Sign.END_CONFIRMED)
    return Rule("unproven", message, "doubtful end", retractions, yields_to_total="of its section")


_ASKED = {
    Sign.REFUSED: Rule("contradicted", "{detail}"),
    Sign.NOT_ASKED: Rule("contradicted", "Not asked: {detail}"),
    Sign.NO_SUCH_OPTION: Rule("shown", "the site has no such option"),
    Sign.OTHER_QUERY: Rule(
        "contradicted", 'The site answered another query: "{detail}". Change the query to match.'
    ),
    Sign.MAY_BE_SUGGESTIONS: Rule(
        "unproven", 'The page says "{detail}", so its rows may be suggestions. Look at it.'
    ),
    Sign.ROW_FOR_ANY_WORD: Rule(
        "unproven",
        "A nonsense word gives one row too, so this row may be a part of the page. " + _TEACH,
    ),
    Sign.FORM_DID_NOTHING: Rule(
        "contradicted",
        "The page did not change when the form was sent. Try the query in a browser.",
    ),
    Sign.RANGE_END_UNTESTABLE: Rule(
        "unproven",
        "No control query could show whether the site includes {detail} in {condition}. Ask for "
        "a day more, and filter the records afterwards.",
    ),
    Sign.LAST_DAY_UNREACHABLE: Rule(
        "unproven",
        "The site leaves out the last day of {condition}, and takes no later one. Records of "
        "{detail} may be missing: ask for that day once it is over.",
    ),
    Sign.DAY_AFTER_UNTESTABLE: Rule(
        "unproven",
        "The site leaves out the last day of {condition}, so it was asked for {detail} too. "
        "Nothing shows that no record of that day came with it. Run it again.",
    ),
    Sign.UNCLEAR_CELL: Rule(
        "unproven", "Records were left out because it is unclear if '{detail}' meets {key}."
    ),
}

_CONDITIONS = {
    Sign.ROW_DISAGREES: Rule(
        "contradicted",
        "The query asks {condition}, but a record's {detail}. The site did not take that "
        "condition as meant: leave it out, and filter the records afterwards.",
    ),
    Sign.SAME_AS_BEFORE: Rule(
        "contradicted",
        "The page shows the same list as before {condition} was asked. " + _LEAVE_OUT,
    ),
    Sign.KNOWN_TO_HEED: Rule("shown", "the site is known to heed {key}"),
    Sign.HEEDED: Rule("shown", "the site heeds {key}, since {detail} changes the list"),
    Sign.NAMED_ON_PAGE: Rule(
        "shown", "the page names {condition}, and the page for another option names that one"
    ),
    Sign.SAME_FOR_NONSENSE: Rule(
        "contradicted",
        "The site gives the same list for a nonsense word as for {condition}. " + _LEAVE_OUT,
    ),
    Sign.MAY_BE_CACHED: Rule(
        "unproven",
        "The site gives the same list for a nonsense word as for {condition}, so it may be a "
        "stored copy. Check it in a browser.",
    ),
    Sign.SAME_WITHOUT: Rule(
        "unproven", "The list is the same without {condition}, and no row shows it. " + _COMPARE
    ),
    Sign.SAME_WITHOUT_AND_COLUMN_DISAGREES: Rule(
        "contradicted",
        "The site gives the same list with and without {condition}, and that column disagrees. "
        + _LEAVE_OUT,
    ),
    Sign.SAME_FOR_ANY_VALUE: Rule(
        "contradicted",
        "The site gives the same list for any {key}, and the rows disagree. " + _LEAVE_OUT,
    ),
    Sign.ROWS_FOR_NONSENSE: Rule(
        "unproven", "No row shows {condition}, and a nonsense word gives rows too. " + _COMPARE
    ),
    Sign.UNTESTABLE: Rule(
        "unproven",
        "The rows do not show {condition}, and no control query could test it. " + _COMPARE,
    ),
    Sign.UNKNOWN_DATE_FORMAT: Rule(
        "unproven",
        "The box for {key} shows no date format, and the site may not have read {condition}. "
        "Write {detail}==DATE to send a date as it is typed.",
    ),
    Sign.LATER_PAGE_DROPS: Rule(
        "contradicted",
        "From page {number} on, the site drops {condition}: its pages are those of a query "
        "without it. Narrow the query to one page.",
    ),
    Sign.LATER_PAGE_UNTESTABLE: Rule(
        "unproven",
        "Nothing shows that page {number} still answers {condition}. Look at that page in a "
        "browser.",
    ),
}

_WHOLE = {
    Sign.FAILED: Rule("contradicted", "{detail}", "end"),
    Sign.NO_RESULTS: Rule("shown", "{detail}", "end"),
    Sign.NO_SUCH_OPTION: Rule("shown", "the site has no such option", "end"),
    Sign.OWN_PAGE: Rule("shown", "the site went straight to the record's own page", "end"),
    Sign.UNEXPLAINED_EMPTY: Rule(
        "unproven",
        "No list of results was found at {detail}. Nothing shows that there are none. If the site "
        "refuses the query, change it. If it shows results, teach the page in `deepwell studio`.",
        "end",
        unless=(Sign.NO_RESULTS,),
    ),
    Sign.EMPTY_AFTER_LAST: Rule("shown", "the page after the last is empty"),
    Sign.EMPTY_AFTER_FULL: _doubtful_end(
        "Page {number} has no records, though the page before may be full and led to it.{detail} "
        "Look at it in a browser."
    ),
    Sign.NEXT_DOES_NOTHING: _doubtful_end(
        "The way to page {number} brings nothing new, though the page before may be full. "
        "Try it in a browser."
    ),
    Sign.GAP: _doubtful_end("Page {number} has no records, though later pages may. Run it again."),
    Sign.END_CONFIRMED: Rule("shown", "{detail}"),
    Sign.RECORDS_PAST_THE_END: Rule(
        "contradicted",
        "The list stops at {number:,} results, and a narrower query finds records that it lacks. "
        "Run it again. If it stops there again, narrow the query.",
        "short",
    ),
    Sign.PAGE_MISSING: _early_end("Page {number} has no records.{detail}"),
    Sign.PAGE_UNFIT: _early_end("Page {number} has no records that the wrapper fits."),
    Sign.SAME_PAGE: _early_end("The link to page {number} shows the page before it again."),
    Sign.EARLIER_PAGE: _early_end("The link to page {number} leads back to an earlier page."),
    Sign.ONLY_REPEATS: _early_end("From page {number} on, the pages only repeat records."),
    Sign.NEXT_ELSEWHERE: _early_end(
        "The next page is on another site, so it was not read: {detail}"
    ),
    Sign.UNMARKED_PAGER: Rule(
        "unproven",
        "A link with unknown words was taken for the next page, but it may lead to another list. "
        "If it turns the page, pick it in `deepwell studio`.",
        unless=(Sign.PAGER_CONFIRMED,),
        yields_to_total="of its section",
    ),
    Sign.NO_WAY_TO_MORE: _early_end(
        "The reply says that there are more records, but gives no way to them."
    ),
    Sign.ODD_REPLY: Rule(
        "unproven",
        "The site's reply has {detail}, so these records may not be the whole answer. Run it "
        "again, or look at it in a browser.",
    ),
    Sign.ODD_FILE: Rule(
        "unproven",
        "The file {key}. Download it, and look at it.",
        yields_to_total="of its section",
    ),
    Sign.UNENDED_FILE: Rule(
        "unproven", "The file states no length and stops within a line, so it may have broken off."
    ),
    Sign.LOADING_FAILED: _early_end("The list may have more results, but: {detail}"),
    Sign.SCROLL_JUMPED: _early_end("The list jumped as it scrolled, and may have skipped records."),
    Sign.CUT_SHORT: _early_end("Page {number} {detail}, so records may be missing. Run it again."),
    Sign.SECTION_UNOPENED: Rule(
        "contradicted",
        "The results under '{key}' could not be opened. " + _BY_ITSELF,
        yields_to_total="of the list",
    ),
    Sign.SECTION_IS_OTHER_LIST: Rule(
        "unproven",
        "The results under '{key}' were not read, since they seem to be another list. "
        + _BY_ITSELF,
        yields_to_total="of the list",
    ),
    Sign.INDEX_UNCLEAR: Rule(
        "unproven",
        "The links such as '{key}' have further records of this kind, which were not read. Nothing "
        "shows whether they go on with this list or are the archive of the whole site. To read "
        "them, query {detail} with --no-form.",
    ),
    Sign.EQUAL_ROWS: Rule(
        "unproven",
        "Page {number} has a row that an earlier page had, with no id to tell whether it is a "
        "second record or the order shifts. Sort by a unique field.",
    ),
    Sign.FIRST_PAGE_SAME: Rule("shown", "the first page is unchanged", "moved"),
    Sign.FIRST_PAGE_CHANGED: Rule(
        "contradicted",
        "The list changed while it was read, so a record may have slipped between pages. "
        "Run it again.",
        "moved",
        unless=(Sign.READ_AGAIN,),
    ),
    Sign.READ_AGAIN: Rule("shown", "a second reading left no gap", "moved"),
    Sign.NO_CAP: Rule("shown", "{detail}", "cap"),
    Sign.CAPPED: Rule(
        "contradicted",
        "The list stops at {number:,} results, and {detail}. "
        + PAST_A_CAP
        + " If it has a next page, pick that control in `deepwell studio`.",
        "cap",
        unless=(Sign.STILL_CAPPED,),
    ),
    Sign.CAP_UNTESTABLE: Rule(
        "unproven",
        "Exactly {number:,} results came, and a narrower query cannot be read whole to show if "
        "that is a cap. " + PAST_A_CAP,
        "cap",
    ),
    Sign.STILL_CAPPED: Rule(
        "contradicted",
        "{key} still {detail}, and no key of the form divides it further.",
        "cap",
    ),
    Sign.PART_REFUSED: Rule(
        "contradicted", "No key of the form divides {key} further. {detail}", "cap"
    ),
    Sign.RANGE_GIVEN_UP: Rule(
        "unproven",
        "The site refuses open and wide ranges, so the search ended some way past {detail}, where "
        "the records lie. To go further, or to accept that, give the range yourself.",
    ),
    Sign.PARTS_UNTESTED: Rule(
        "unproven",
        "Records with no {key} would be in no part, and the site refuses the queries on other keys "
        "that could find them.",
    ),
    Sign.PARTS_LACK: Rule(
        "contradicted",
        "{detail} Records with no {key} that the form can ask for fall in no part, and no other "
        "key reaches them all. Ask for them in another way, if the site has one.",
        "short",
    ),
    Sign.PARTS_COVER: Rule("shown", "{detail}", "end"),
}

_READ = {
    Sign.NO_SUCH_OPTION: Rule("shown", "the site has no such option"),
    Sign.OWN_PAGE_UNREAD: Rule(
        "contradicted",
        "The site answered with one record's own page, not a list: {detail}. Read it with "
        "`deepwell extract` and a wrapper for such pages.",
    ),
    Sign.WRAPPER_UNFIT: Rule(
        "contradicted",
        "The page has {number} results but the wrapper finds none: it no longer fits. Run "
        "`deepwell repair` on a site file, or teach it in the studio.",
    ),
    Sign.LIST_NOT_FOUND: Rule(
        "contradicted", "No list of results was found at {detail}, though it states some. " + _TEACH
    ),
    Sign.UNREAD_ROWS: Rule(
        "contradicted",
        "Page {number} has {detail} but that the wrapper does not take. Teach it that page in "
        "`deepwell studio`.",
        "unread rows",
        unless=(Sign.DIVIDED,),
        yields_to_total="of its section",
    ),
    Sign.UNREAD_TEXT: Rule(
        "contradicted",
        'A row of page {number} shows "{detail}", which the guessed wrapper has no field for. '
        "Teach it that page in `deepwell studio`.",
    ),
    Sign.MAY_BE_MENU: Rule(
        "unproven",
        "The list that was guessed at {detail} may be a menu, since nothing shows that its rows "
        "are results. " + _TEACH,
    ),
    Sign.UNCONVERTED_VALUE: Rule("contradicted", "A value kept its text: {detail}."),
    Sign.DRIFT: Rule("contradicted", "{key}", "drift"),
    Sign.SCRIPTS_UNCHECKED: Rule(
        "unproven", "Scripts may change the values on page {number}, but: {detail}"
    ),
    Sign.DETAIL_UNLINKED: Rule(
        "contradicted",
        "No record has a link that is safe to follow. Name the field that has one with --follow.",
        unless=(Sign.DETAIL_OPENED, Sign.DETAIL_MISSING),
    ),
    Sign.DETAIL_MISSING: Rule(
        "contradicted",
        "Detail fields are missing for {count:,} of the records. The first: {detail}",
    ),
    Sign.TAB_UNFOUND: Rule(
        "unproven",
        "The wrapper with the field '{key}' fits no tab of any record, or several alike. Teach it "
        "a value that only its own tab has.",
    ),
    Sign.DOCUMENT_MISSING: Rule(
        "contradicted", "{count:,} of the documents could not be kept. The first: {detail}"
    ),
}

RULES: dict[Claim, dict[Sign, Rule]] = {
    "asked": _ASKED | _CONDITIONS,
    "whole": _WHOLE,
    "read": _READ,
}
CONDITION_SIGNS = tuple(_CONDITIONS)
"""The signs that settle one condition, for or against."""
