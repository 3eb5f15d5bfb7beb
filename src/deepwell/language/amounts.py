"""The words and signs that stand around a number: currencies, scales, units and qualifiers."""

import re
from fractions import Fraction
from functools import cache

from deepwell.language.matching import WordList, words_of
from deepwell.language.regex import regex


def _factors(words_by_exponent: dict[int, str]) -> dict[str, Fraction]:
    return {
        word: Fraction(10) ** exponent
        for exponent, words in words_by_exponent.items()
        for word in words.split()
    }


SCALES = _factors(
    {
        3: "thousand tsd tausend tys тыс 千 천",
        4: "万 萬 만",
        5: "lakh lakhs",
        6: "million millions millionen millones milioni miljoen mio mln млн 百万 백만",
        7: "crore crores 千万 천만",
        8: "億 亿 억",
        9: "bn milliard milliards milliarde milliarden miliardi miljard mrd mld млрд",
    }
)
"""Words whose factor is the same wherever they are written."""
ENGLISH_SCALES = _factors({3: "k", 6: "m mm mn", 9: "b billion", 12: "tn trillion"})
"""Elsewhere these are units or other factors: a German `Billion` is an English trillion."""
SUBUNITS = _factors({-2: "¢ p ct cent cents pence"})

_CURRENCY_SIGNS = "$£¤¥֏؋৳฿៛\u20a0-\u20a4\u20a6-\u20c0﷼"
_COUNTRIES = r"US|U\.S\.|CA|CAN|CDN|C|AU|A|NZ|HK|SG|S|NT|MX|AR|CL|CO|RD|TT|R|J|CN|JP|GB|GH|E"
_CURRENCY_NAMES = (
    "euros?|eur|usd|(?-i:gbp)|chf|pln|dollars?|pounds?|yen|yuan|rmb|rupees?|francs?|franken|s?fr|[dns]?kr"
    "|zł|kč|ft|lei|tl|rs|rp|rm|dm|ksh|руб|рублей|р|грн|лв|đ"
)
CURRENCY = regex(
    rf"(?:(?:{_COUNTRIES}) ?)?[{_CURRENCY_SIGNS}]|[円元원]|(?i:{_CURRENCY_NAMES})(?![^\W\d])\.?"
)
CURRENCY_CODE = regex(r"[A-Z]{3}(?![^\W\d])")
ENGLISH_CURRENCY = regex(r"[$£€]")
POINT_CURRENCY = regex(
    r"(?:US|U\.S\.|CA|CAN|CDN|C|AU|A|NZ|HK|SG|S|NT|MX|GB|CN|JP)? ?[$£¥₹฿₱₦₪]"
    r"|USD|GBP|CAD|AUD|NZD|HKD|SGD|CNY|INR|RM|Rs\.?"
)
"""Where one of these comes before the figures, a comma groups thousands."""
WHOLE_CURRENCY = regex(r"[円원₩₫đ]|JPY|KRW|VND|IDR|CLP|HUF|Rp\.?|Ft\.?")
"""Prices in these have no fraction."""

FREE = regex(
    r"(?:free(?: of charge)?|no charge|gratis|grátis|gratuite?|gratuito|kostenlos|бесплатно"
    r"|無料|免费|免費|무료)[.!]?",
    re.IGNORECASE,
)
LABEL = regex(r"[^\W\d_]+(?: [^\W\d_]+)? ?:|#|№|n[or]\.|price|now|only", re.IGNORECASE)
PRICE_NOTE = regex(
    r"\*|(?:/ ?|(?:per|pro|par|por) )[^\W\d_]+\.?|(?:each|ea|only|net|netto|brutto|ttc|ht"
    r"|(?:incl?|inkl|excl?|ex|zzgl)\.? (?:vat|tax|gst|mwst|btw))\b\.?",
    re.IGNORECASE,
)
"""What may follow a price and leave its amount as it is."""
UNIT_SIGN = regex(
    r"%|°[CF]?|(?:[kmµ]?g|[kcm]m[²³]?|m[²³]|[mc]l|[kKMGT]i?B|[kMG]?Hz|k?Wh?|V|h|min|ms|px|lbs?|oz"
    r"|ft|st|nd|rd|th)(?:/[a-z]+)?"
)
"""Units that may touch the figures."""
QUALIFIERS = WordList(
    "about approx* around circa ca est estimated etwa environ около "
    "from to till until by since before after over under above below less more least max* min* "
    "plus minus negative neg off discount rabatt loss deficit ago up down "
    "ab bis mehr weniger moins desde hasta от до более менее "
    "cr dr db credit debit soll haben bc bce am pm north south east west half "
    "以上 以下 未満 約 约 多 余 半 割 折 前 起 이상 이하"
)
"""Words with which a number is a bound, an estimate, or of a sign that depends on the reader."""

_OTHER_SCALES = WordList(
    "dozen* dutzend* douzaine* hundred* hundert* thousand* thous grand mil mill mille mila "
    "million* billion* trillion* bln bil bill trn lakh* lac lacs crore* 十 百 千 万 萬 億 亿 兆"
)
_SCALE_LANGUAGES = (
    "ar bg cs da de el es fa fi fr he hi hr hu id it ko ms nb nl pl pt ro ru sk sv th tr uk vi"
)


def is_scale(word: str) -> bool:
    """Return whether a word may multiply the number before it, in any of the larger languages."""
    return _OTHER_SCALES.search(word) or not _compact_number_words().isdisjoint(words_of(word))


@cache
def _compact_number_words() -> frozenset[str]:
    from babel import Locale

    patterns = (
        pattern.pattern
        for language in _SCALE_LANGUAGES.split()
        for by_plural in Locale(language).compact_decimal_formats.values()
        for by_size in by_plural.values()
        for pattern in by_size.values()
    )
    return frozenset(word for each in patterns for word in words_of(each.replace("0", " ")))


@cache
def currency_codes() -> frozenset[str]:
    """Return the codes of ISO 4217."""
    from babel.numbers import list_currencies

    return frozenset(list_currencies())
