"""How sites say that they found nothing."""

import re

from deepwell.language.regex import regex

_NOUNS = (
    r"(?:results?|records?|rows|match(?:es|ing)?|hits|items|entries|products|documents|data"
    r"|listings)"
)
NO_RESULTS = regex(
    rf"(?<![\w.,])(?:no|0|zero) (?:[^\W\d]+ ){{0,2}}{_NOUNS}\b"
    r"|(?<![\w.,])(?:no|0|nothing) (?:\S+ ){1,4}(?:found|match\w*|meet|met)\b"
    r"|\bnothing (?:found|match\w*|to (?:show|display))|\bfound (?:no|0|nothing)\b"
    r"|\bnone found|\bwe (?:have|hold) nothing"
    r"|(?:did|do|does|could)(?: not|n[’']t) (?:match|return|find|produce|yield) any"
    r"|\bthere (?:are|were|is) no \w+|^0 [^\W\d]+$"
    r"|\bkeine (?:\w+ )?(?:treffer|ergebnisse|einträge|resultate|datensätze|\w+ gefunden)"
    r"|nichts gefunden|\b0 treffer"
    r"|\baucune? (?:\w+ )?(?:résultat|réponse|notice|document|\w+ (?:trouvé|ne correspond))"
    r"|pas de (?:résultat|réponse)"
    r"|\bsin resultados|no se (?:han? )?encontr|no hay (?:resultados|registros)|ningún resultado"
    r"|nenhum (?:resultado|registro)|sem resultados|não foram encontrad"
    r"|nessun (?:risultato|\w+ trovat)"
    r"|geen (?:\w*resultaten|\w+ gevonden)|niets gevonden|inga (?:träffar|resultat)"
    r"|ingen (?:treff|resultater)"
    r"|ei (?:\w*tuloksia|löytynyt)|brak wyników|nie znaleziono|žádné výsledky|nincs találat"
    r"|bulunamadı"
    r"|не найдено|нет результатов|не знайдено|見つかりません"
    r"|該当する.{0,12}(?:ありません|ございません)|(?<!\d)0 ?件"
    r"|没有找到|未找到|沒有找到|查無|结果为空|결과가 없|لا توجد نتائج|לא נמצאו|tidak ditemukan"
    r"|không tìm thấy"
)
_OF_A_BASKET = regex(r"\b(?:cart|basket|bag|wish ?list|compare)\b")
BLOCKED = regex(
    r"captcha|access (?:is )?denied|are you (?:a )?(?:human|robot)|not a robot"
    r"|verify (?:that )?you(?: a|')re"
    r"|unusual traffic|automated (?:queries|requests|access|traffic)"
    r"|been (?:temporarily )?blocked|checking your browser"
    r"|too many (?:requests|searches|queries)|rate limit|request (?:was )?(?:rejected|blocked)"
    r"|just a moment|security check"
)
SIGNED_OUT = regex(
    r"session (?:has )?(?:expired|timed out|ended)"
    r"|(?:please|must|need to) (?:be )?(?:log|sign)(?:ged|ed)?[ -]?in"
    r"|(?:login|sign-in|authentication) (?:is )?required|not (?:allowed|authori[sz]ed) to"
    r"|sitzung (?:ist )?abgelaufen"
)
FAILED = regex(
    r"\berror\b|exception|went wrong|unavailable|maintenance|try again later|timed out|\bfailed\b"
    r"|fehler|erreur|ошибка"
)
COMPLAINT = regex(
    r"please (?:enter|provide|specify|select|choose|fill|type|use)"
    r"|must (?:be|contain|enter|have|provide|specify|select)"
    r"|(?:is|are) (?:required|invalid|not valid|not a valid)|\binvalid\b"
    r"|too (?:short|broad|long|many|general)|at least (?:\d+|one|two|three)"
    r"|bitte geben|ungültig|mindestens|veuillez|au moins|obligatoire|obligatorio|al menos"
    r"|introduzca|введите"
)
TOO_BROAD = regex(r"too (?:many|broad|general)|zu viele|trop de|demasiad|слишком много")
CRASH = regex(
    r"fatal error ?:|traceback \(most recent call last\)|maximum execution time|allowed memory size"
    r"|\bora-\d{5}|sqlstate\[|(?:query|search) (?:has )?timed out|internal server error"
    r"|results (?:may be|are) (?:incomplete|partial)|partial results",
    re.I,
)
# "Searching for mills" may be the heading of an answer.
BUSY = regex(r"loading|please wait|searching(?! for)|searching .*(?:\.\.\.|…)", re.I)
ABOUT_SEARCHING = regex(
    r"search|result|match|found|such|treffer|ergebnis|recherche|busq|ricerca|risultat|zoek|поиск"
)
# The site has answered another query than the one that it was asked.
SUBSTITUTED = regex(
    r"no exact (?:match|result)|(?:showing|displaying|here are)(?: \w+){0,2} (?:similar|related"
    r"|approximate|close|other) |search instead for|results? (?:\w+ ){0,4}instead\b"
    r"|(?:broadened|widened|expanded|corrected) your (?:search|query)|stattdessen"
    r"|ähnliche (?:treffer|ergebnisse)|résultats (?:similaires|approchants)|resultados similares"
)
ECHO = regex(
    r"(?:results?|matches|hits|search(?:ed|ing)?|ergebnisse|treffer|résultats|resultados)"
    r" (?:for|matching|für|pour|para):? [\"'«]+ ?([^\"'«»]{1,80}?) ?[\"'»]"
)
# Headings over rows that are no results. After weaker matches, no result follows.
WEAKER_MATCHES = regex(
    r"(?:fewer|some of (?:the|your)) (?:search )?(?:words|terms)|(?:partial|similar|close|near"
    r"|approximate) (?:match|result)|ähnliche (?:treffer|ergebnisse)|résultats similaires"
)
SUGGESTIONS = regex(
    rf"{WEAKER_MATCHES.pattern}|you (?:might|may) (?:also )?(?:like|be interested|want)"
    r"|(?:people|others|customers|users) also|^(?:most )?(?:related|similar|recommended|suggested"
    r"|popular|trending|sponsored)\b|^suggestions|recently viewed|could also interest"
    r"|^(?:also|more) (?:in|from|near)\b|^(?:results )?nearby|neighbou?ring|outside (?:your|the) "
    r"|(?:latest|newest|recent) additions|recently added"
    r"|könnte (?:sie|dich) auch|vous (?:aimerez|pourriez) aussi|también te puede"
)
ADVERT = regex(
    r"sponsored(?: \w+)?|promoted|advert(?:isement)?|ad|anzeige|gesponsert|sponsorisé|annonce"
    r"|paid (?:placement|listing|result|link|content)|partner offer|patrocinado|реклама|広告|广告"
)
BAD_DATE = regex(r"format|(?:in|not (?:a )?)valid|ungültig|invalide|inválid|no válid")


def says_no_results(line: str) -> bool:
    line = line.casefold()
    return bool(NO_RESULTS.search(line)) and not _OF_A_BASKET.search(line)
