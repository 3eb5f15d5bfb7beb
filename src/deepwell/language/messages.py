"""How sites say that they found nothing."""

import re

_NOUNS = (
    r"(?:results?|records?|rows|match(?:es|ing)?|hits|items|entries|products|documents|data"
    r"|listings)"
)
NO_RESULTS = re.compile(
    rf"(?<![\w.,])(?:no|0|zero) (?:[^\W\d]+ ){{0,2}}{_NOUNS}\b"
    rf"|\bno (?:\S+ ){{1,4}}(?:found|match\w*|meet|met)\b"
    r"|\bnothing (?:was )?(?:found|match\w*|to (?:show|display))|\bfound (?:no|0|nothing)\b"
    r"|\bnone found"
    r"|(?:did|do|does|could)(?: not|n[’']t) (?:match|return|find|produce|yield) any"
    r"|\bthere (?:are|were|is) no \w+|^0 [^\W\d]+$"
    r"|\bkeine (?:\w+ )?(?:treffer|ergebnisse|einträge|resultate|datensätze|\w+ gefunden)"
    r"|nichts gefunden|\b0 treffer"
    r"|\baucune? (?:\w+ )?(?:résultat|réponse|notice|document|\w+ (?:trouvé|ne correspond))"
    r"|pas de résultat"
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
_OF_A_BASKET = re.compile(r"\b(?:cart|basket|bag|wish ?list|compare)\b")


def says_no_results(line: str) -> bool:
    line = line.casefold()
    return bool(NO_RESULTS.search(line)) and not _OF_A_BASKET.search(line)
