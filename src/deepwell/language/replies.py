"""The names that JSON requests and replies give their lists, totals and pages."""

import re

LIST = re.compile(r"results?|items|data|hits|records|rows|value|docs|list|entries|content", re.I)
TOTAL = re.compile(
    r"(?!.*(page|size|limit|shard|facet))"
    r"(.*(total|(?<!ac)(?<!dis)count(?!r?(y|ies))|found|matche[sd]|filtered).*|nb_?hits)",
    re.I,
)
COUNT = re.compile(r"count", re.I)
"""The name of a total that some sites give to the number of records on one page."""
PAGE_COUNT = re.compile(r"((total|num|nb|number_?of)_?)?pages|page_?count|last_?page", re.I)
SIZE = re.compile(
    r"(.*[\[._])?\W?((page|max)_?(size|limit|length|results)|.*per_?page|size|limit|length|rows|top|first"
    r"|take|count|num|rpp|iDisplayLength)\]?",
    re.I,
)
PAGE = re.compile(r"(current_?)?page(_?(number|no|num|index))?", re.I)
OFFSET = re.compile(r".*(offset|start|skip|from).*", re.I)
NEXT = re.compile(r"(@odata\.)?next(_?(page|link|url|page_?url))?", re.I)
CURSOR = re.compile(r".*(next|cursor|after|continu|scroll|token|mark).*", re.I)
ERROR = re.compile(r"errors?|exception|fault|error_?(message|msg|code|text)", re.I)
SUCCESS = re.compile(r"(is_?)?(success(ful)?|succeeded|ok|complete)", re.I)
STATUS = re.compile(r"(status|result|outcome)(_?code)?|code", re.I)
FAILED = re.compile(r"error|fail(ed|ure)?|time_?out|unauthori[sz]ed|forbidden|[45]\d\d", re.I)
TROUBLE = re.compile(r"error|fail|exception|timed_?out|partial|incomplete|warning", re.I)
"""Within the name of a member that is blank or false while all is well."""
SAYS_MORE = re.compile(r"has_?(more|next)(_?(page|results|items))?|more", re.I)
HAS_MORE = re.compile(r"has_?(more|next)\w*|more|next\w*", re.I)
MORE_FLAG = re.compile(r"(is_?)?more\w*", re.I)
END_FLAG = re.compile(r"(is_?)?(last(_?page)?|done|end)", re.I)
POSITION = re.compile(
    r"more|next|prev|first|last|page|paging|cursor|cache|^(is_?)?(done|end|empty)$", re.I
)
"""Within the name of a member that differs from one page of a sound list to another."""
LINK_BACK = re.compile(r"self|current|first|prev|last|alternate|canonical", re.I)
FINE = re.compile(r"success|\bok\b", re.I)
NO_RECORDS = re.compile(r"errors?|warnings?|_?links", re.I)
"""The name of a list of objects that are no records."""
MEASURE = re.compile(r"time|took|elapsed|duration|ms$|version|id$|score|max|quota|remain", re.I)
"""Within the name of a number that counts no records."""
