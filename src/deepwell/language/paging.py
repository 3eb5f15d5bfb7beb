"""What paging controls say, in the web's common languages."""

import re

from deepwell.language.regex import regex

NEXT = regex(
    r"\b(?:next|forward|weiter|vorwärts|vor|nächste[nrs]?|naechste|suivante?s?|siguientes?|sig"
    r"|próxim[oa]s?|proxim[oa]|seguinte|següent|successiv[aoie]|succ|avanti|prossim[ao]|volgende"
    r"|verder|nästa|neste|næste|seuraava\w*|następn\w+|dalej|další|ďalš\w+|következő"
    r"|urm[aă]to\w+|înainte|sonraki|ileri|sljedeć\w+|sledeć\w+|naslednj\w+|naprej|järgmi\w+"
    r"|nākam\w+|kitas|toliau|след\w*|далее|дальше|впер[её]д|наступн\w+|далі|напред|επόμεν\w+"
    r"|berikut\w*|selanjutnya|seterusnya|tiếp|sau|susunod|הבא|التالي\w*|بعدی?|اگلا)\b"
    r"|अगल[ाे]|পরবর্তী|ถัดไป|ต่อไป|下一?[页頁]|后一?页|後一?頁|次へ|次の|次ページ|^次$|다음"
)
PAGE_NOUNS = regex(
    r"p[aá]g|result|record|items|rows|entries|hits|matches|\bset\b|seite|treffer|ergebnis|résultat"
    r"|risultat|sid[ae]|sivu|stron|stran|strán|oldal|sayfa|стран|сторін|σελίδα|halaman|trang|ページ"
    r"|件|페이지|صفح|עמוד|דף|पृष्ठ|पेज|หน้า"
)
# Onward in a list that runs back in time, but backward in one that does not.
OLDER = regex(r"\b(?:older|ältere|anciens|antigu[oa]s|starsze|starší|ouder|äldre|ældre)\b")
PREVIOUS = regex(
    r"\b(?:prev\w*|back|first|newer|zurück|vorherige\w*|erste|précédente?s?|première|anterior\w*"
    r"|primer[ao]|precedente|vorige|poprzedni\w*|пред\w*|назад|первая)\b|上一?[页頁]|前へ|前の|이전"
)
# These two match a whole match key, since "Return the book" and "Close the case" are commands.
BACK_TO_LIST = regex(
    r"\W*(?:(?:go )?back|zuruck|retour|volver|voltar|indietro|terug|powrot|wroc|zpet|назад)\W*"
    r"|\W*(?:(?:go )?back|return|zuruck|retour\w*|volver|voltar|torna|terug|powrot|wroc|zpet|назад"
    r"|вернуться) .*(?:result|list|search|overview|treffer|ergebnis|such|ubersicht|recherche"
    r"|busqueda|pesquisa|risultat|elenco|lijst|overzicht|wynik|vysled|seznam|спис|результат).*"
)
CLOSE = regex(r"\W*(?:close|schliessen|fermer|cerrar)(?: (?:dialog|modal|panel|details?))?\W*")
LAST = regex(
    r"\b(?:last|end|letzte[nr]?|ende|derni[eè]re?|fin|[uú]ltim[ao]|laatste|sista|ostatni\w*"
    r"|последн\w+|конец)\b|末页|尾页|最後|最后|마지막"
)
MORE = regex(
    r"\b(?:(?:load|show|see|view|get|display|fetch) (?:\d+ )?(?:more|older|next)|more"
    r"|mehr|weitere|plus|más|mais|altri|altro|meer|fler|flere|lisää|więcej|více|daha fazla"
    r"|ещ[её]|больше)\b|更多|もっと|さらに|더 ?보기|المزيد"
)
ALL = regex(
    r"(?:show|view|see|list|display) all(?: \d+)?(?: (?:results|records|rows|items|matches|hits))?"
    r"|alle (?:\d+ )?(?:treffer |ergebnisse )?anzeigen|(?:tout afficher|(?:voir|afficher) tout)"
    r"|(?:ver|mostrar) todos?(?: los resultados)?|показать все"
)
REST_OF_A_GROUP = regex(
    rf"{MORE.pattern}|^(?:(?:show|view|see|list|display) )?all\b|^alle\b|voir tou|ver tod"
    r"|\d others?\b|\bthe rest\b|remaining|full list"
)
START_AT = regex(r"(?:start|begin)\w* (?:at|with|from)|from (?:record|row|result|entry)")
CLEARLY_MORE = regex(
    r"load|result|items|rows|records|entries|laden|ergebnis|charger|résultat|cargar|carregar|carica"
    r"|risultat|загруз|加载|読み込"
)
# "Next month" and "read more" lead elsewhere than to more of this list.
ELSEWHERE = regex(
    r"\b(?:month|week|day|year|slide|image|photo|step|thread|topic|article|post|story|chapter"
    r"|read|learn|about|info\w*|details?|options?|filters?|categories|less|monat|woche|mois)\b"
)
ARROWS = ">›→▶►▸❯〉⟩➔➜➡⇒⟶＞⏵"
DOUBLE_ARROWS = ("»", ">>", "≫", "››", "⟫", "》")
ICON_ON = regex(r"(?:chevron|keyboard_arrow|arrow)_right\w*|navigate_next|arrow_forward\w*")
ICON_BACK = regex(r"(?:chevron|keyboard_arrow|arrow)_left\w*|navigate_before|arrow_back\w*")
BACK_ARROWS = "<‹←◀◄◂❮〈⟨«≪＜"
# `3`, `[3]`, `page 3`, or the rows that the page holds: `41-60`.
PAGE_LABEL = regex(
    r"\W*(?:(?:page|seite|página|pagina|стр\.?|第) ?)?(\d[\d,]{0,7})(?: ?[-–] ?(\d{1,7}))?\W*页?"
)
COUNTER = regex(r"(?:\w+ )?(\d{1,6}) ?(?:/|of|von|de|sur) ?(\d{1,6})")
ANY_DIRECTION = regex("|".join(each.pattern for each in (NEXT, PREVIOUS, LAST)))
PAGER_FILLER = regex(r"\b(?:pages?|seiten?|p[aá]ginas?|of|von|de|sur|go|to)\b|[\W_]")

# The rest match names in markup: classes, ids, picture files and URL parameters.
NAMED_NEXT = regex(
    r"(?<![a-z])(?:next|nxt|forward|weiter|suivant|siguiente)|next(?![a-z])"
    r"|(?:arrow|chevron|angle|caret)[-_ ]?right|right[-_ ]?arrow"
)
NAMED_MORE = regex(r"(?:load|show|view)[-_ ]?more|more[-_ ]?(?:results|items|button|btn)")
NAMED_BACK = regex(r"(?<![a-z])(?:prev|previous|first|last|end)(?![a-z])|double")
NAMED_PAGER = regex(
    r"pagin|pager|paging|pagenav|page[-_ ]?(?:nav|num|link|list|item|bar|select|control|btn)"
    r"|(?<![a-z])pages(?![a-z])|nav[-_]links|seiten|blaetter"
)
NAMED_PAGE = regex(r"p[aá]g|seite|stron|страниц|ページ|页")
NAMED_PAGE_SIZE = regex(r"size|per\b|length|rows|limit")
CURSOR_PARAMETER = regex(r"\w*cursor\w*|_?(?:after|continu\w+|next|page_?token)", re.I)
OFFSET_PARAMETER = regex(r"start|offset|skip|from|first|begin|debut|^[ob]$", re.I)
NAMED_OTHER = regex(
    r"carousel|slide|slick|swiper|(?<![a-z])owl|datepick|calendar|gallery|lightbox|banner|rating"
    r"|facet|filter|dropdown|breadcrumb"
)
NAMED_CURRENT = regex(
    r"(?<![a-z])(?:current\w*|active|selected|cur|curr|sel|on|here|this[-_ ]?page)(?![a-z])"
)
NAMED_DISABLED = regex(r"disabled?(?![a-z:])|inactive|unavailable")
PAGE_PARAMETER = regex(r"\W*(?:p|pg|page|paged|page_?(?:no|num|number)|pagina|seite)", re.I)
PAGED_ADDRESS = regex(
    r"(?:pag|seite|offset|start|skip|cursor|after|next|from|strona|sayfa)[^&/=]*[=/_$-]?[\w%]*\d"
    r"|[?&/]p[gn]?[=/]?\d",
    re.I,
)
