"""How result pages state totals, page counts and caps. The patterns match folded text."""

from deepwell.language.regex import regex

WHOLE_NUMBER = r"(?<![\d.,/:$€£#])(\d{1,3}(?:[,.'’ ]\d{3})+|\d{1,9})(?![\d%]|[.,:/]\d)"
_N = WHOLE_NUMBER  # For short, in the patterns below.
_OF = r"(?:out of|of a total of|of|von|sur|de|di|su|van|av|af|z|ze|из|з|din|/)"
ROUGHLY = (
    r"about|around|approx\w*\.?|roughly|~|etwa|ungefähr|ca\.|environ|aproximadamente|circa"
    r"|примерно|около|约"
)
OVER = r"more than|over|at least|mehr als|über|plus de|más de|mais de|более"
_HEDGE = rf"(?:(?:total|insgesamt|exactly|genau|{ROUGHLY}|{OVER}) ?)?"
_RESULTS = (
    r"(?:results?|records?|rows?|match(?:es)?|hits?|entries|entry|treffer|ergebnis(?:se)?|einträge"
    r"|datensätze|résultats?|réponses?|notices?|resultados?|registros?|risultat[io]|resulta(?:ten|at|ter)"
    r"|träffar|treff|tulosta|wynik\w*|výsledk\w*|találat|sonuç|результат\w*|запис\w+)\b"
)
_FOUND = (
    r"(?:found|returned|matched|gefunden|trouvée?s?|encontrad[oa]s?|trovat[ie]|gevonden"
    r"|znaleziono|найден\w*|bulundu)"
)
PAGE = r"(?:page|seite|página|pagina|sida|side|strona|strana|стр\w*\.?)"
PAGE_OF = regex(rf"{PAGE}:? ?\d* ?{_OF} ?{_N}")
SPAN_OF = regex(
    rf"{_N} ?(?:[-–—]|\.\.\.?|to|through|thru|bis|à|al?|tot|до"
    rf"|по) ?{_N}(?: [^\W\d]+)?\)? ?{_OF} ?{_HEDGE}{_N}"
)
SHOWING_OF = regex(rf"(?:show|display|zeig|affich|mostr|toon)\w*:? {_N} ?{_OF} ?{_N}")
# From the surest to the least sure. The last number of a match is the total.
TOTALS = (
    (
        SPAN_OF,
        regex(
            rf"(?:showing|displaying|viewing|first)[^\d"
            rf"|]{{0,12}}{_N}(?: [^\W\d]+)? {_OF} {_HEDGE}{_N}"
        ),
    ),
    (regex(rf"{_N}(?= (?:out )?of [\d,]+ (?:[^\W\d]+ ){{1,2}}match(?:ed)?\b)"),),
    (
        regex(rf"{_N}\+? (?:(?!per\b)[^\W\d]+ )?{_RESULTS}"),
        regex(rf"{_N}\+? matching [^\W\d]"),
        regex(rf"{_FOUND}:? (?:a total of )?{_HEDGE}{_N}"),
        regex(rf"{_N}\+? (?:[^\W\d][\w()]* ){{1,3}}(?:{_FOUND}|match\w*)"),
        regex(rf"{_RESULTS}(?: {_FOUND})?(?: ?: ?| \(){_N}(?! ?[-–])"),
        regex(rf"(?:共|全|총) ?{_N} ?[条件个筆項건]|{_N} ?(?:件中|条结果|个结果|件の|件見つ|건)"),
    ),
    (
        regex(rf"(?:total|count|insgesamt|всего)(?: [^\W\d]+)?(?::| of)? {_N}(?! pages)"),
        regex(rf"^{_N} (?:items|products|documents|titles|books|listings)(?! ?\w)"),
    ),
)
# A count of what is shown or allowed, not of what was found.
NOT_A_TOTAL_BEFORE = regex(
    r"(?:show|display|view|first|top|only|last|next|previous|max\w*\.?|maximum of|up to"
    r"|limit\w*( to| of| at)?|capped at"
    r"|ersten|[\d] ?[-–]|\d to|searche[ds]|searching|scanned|among|across"
    r"|(?:database|register|registry|index|catalog\w*|collection|archive) (?:holds|contains|has)"
    r")(?: the| all| over)? ?$"
)
NOT_A_TOTAL_AFTER = regex(
    r" ?(?:per |/ ?page|a page|at a time|pro |par |por |selected|shown|on this page)"
)
WITHHELD = regex(
    rf"(?:more|further|additional|remaining) (?:matching )?(?:{_RESULTS}|items|documents) (?:are )?"
    r"(?:only )?(?:available|exist|were found|not shown|hidden|withheld)"
)
CAPPED = regex(
    r"(?:only|just) the (?:first|top)|(?:first|top) [\d,. ]+ (?:\w+ ){0,2}(?:are|is|will be|only"
    r"|shown|displayed)"
    r"|(?:showing|displaying) (?:only )?(?:the )?(?:first|top) \d"
    r"|(?:limited|capped|truncated|restricted) (?:to|at) (?:the first )?\d"
    r"|results? (?:\w+ ){0,3}truncated|too many (?:results|records|matches|hits|rows)"
    r"|(?:matche[sd]|found|returned) too many"
    rf"|{WITHHELD.pattern}"
    r"|(?:narrow|refine|sign in|log in|subscribe)\b.{0,30} to (?:see|view) (?:more|all|the rest)"
    r"(?: \d+)?(?: results| records| matches|\W*$)"
    r"|(?:showing|displaying) (?:only )?(?:the )?\d+ (?:most|best|newest|latest)"
    r"|(?:maximum|limit) (?:number )?of [\d,. ]*(?:results|records|rows|matches|hits)"
    r"|nur die ersten|zu viele (?:treffer|ergebnisse)|trop de résultats|seuls les \d+ premiers"
    r"|demasiados resultados|s[oó]lo (?:se muestran )?los primeros|только первые"
)
REST = regex(rf"\W*and {_N} more(?: [^\W\d]+)?\W*")
OTHER_THINGS = regex(
    r"\b(?:sec|min|hour|day|week|month|year|star|mile|comment|review|view|page|point|vote|like"
    r"|follower|filter|tag|notification|ms\b|millis)"
)
MORE = regex(r"\b(?:more|further)\b")
CAP_ON_A_FORM = regex(
    rf"{CAPPED.pattern}|(?:at most|up to|no more than|max\w*\.?|höchstens|au plus) {_N} {_RESULTS}"
)
