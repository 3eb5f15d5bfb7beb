"""The names that JSON requests and replies give their lists, totals and pages."""

import re

LIST = re.compile(r"results?|items|data|hits|records|rows|value|docs|list|entries|content", re.I)
TOTAL = re.compile(
    r"(?!.*(page|size|limit|shard|facet))(.*(total|count|found|matches|filtered).*|nb_?hits)", re.I
)
SIZE = re.compile(
    r"(.*[\[._])?\W?((page|max)_?(size|limit|length|results)|.*per_?page|size|limit|length|rows|top|first"
    r"|take|count|num|rpp|iDisplayLength)\]?",
    re.I,
)
PAGE = re.compile(r"(current_?)?page(_?(number|no|num|index))?", re.I)
OFFSET = re.compile(r".*(offset|start|skip|from).*", re.I)
NEXT = re.compile(r"(@odata\.)?next(_?(page|link|url|page_?url))?", re.I)
CURSOR = re.compile(r".*(next|cursor|after|continu|scroll|token|mark).*", re.I)
HAS_MORE = re.compile(r"has_?(more|next)\w*|more|next\w*", re.I)
