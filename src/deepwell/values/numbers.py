"""Reads integers, numbers and prices. Every word and sign of the text must be accounted for."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from deepwell.language import amounts
from deepwell.language.regex import regex
from deepwell.values.figures import plain_figures

_FIGURES = regex(
    r"(?P<digits>\d+(?:[.,']\d+| \d{3}(?!\d))*|(?<![\w.])\.\d+)"
    # A dash in the place of the cents, as in `5,-`, is no minus sign.
    r"(?:[eE](?P<exponent>[-+]?\d\d?)(?!\d)|(?P<no_cents>[.,:/]--?))?"
)
# In threes, or in the twos and a three of India.
_GROUPED = regex(r"\d*|[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
_AMBIGUOUS = regex(r"[1-9]\d{0,2}[.,]\d{3}")
_SIGN = regex(r"[-+]")
_BRACKET = regex(r"[()]")
_SCALE = regex(
    "(?:{})(?:(?<![a-zа-я])|(?![^\\W\\d])\\.?)".format(
        "|".join(sorted(amounts.SCALES | amounts.ENGLISH_SCALES, key=len, reverse=True))
    ),
    re.IGNORECASE,
)
_SUBUNIT = regex(rf"(?:{'|'.join(amounts.SUBUNITS)})(?![\w.])")
_UNIT_WORD = regex(r"[^\W\d_]{2,}(?:\(s\)|\.)?")
_COUNTER = regex("[\u3040-\u9fff\uac00-\ud7af]{1,2}")
_PLAIN = regex(r"-?\d+(?:\.\d+)?")
_NOT_PLAIN = "does not hold one plain number"


@dataclass
class _Affix:
    """The text on one side of the figures, from which known parts are taken in turn."""

    rest: str
    currencies: list[str] = field(default_factory=list)
    signs: str = ""
    brackets: str = ""

    def take(self, pattern: re.Pattern[str]) -> str:
        """Remove and return the pattern's match at the start, or return an empty text."""
        match = pattern.match(self.rest.lstrip())
        if match:
            self.rest = match.string[match.end() :]
        return match[0] if match else ""

    def take_marks(self) -> None:
        """Take currencies, signs and brackets, in whatever order they come."""
        while self.rest.strip():
            code = amounts.CURRENCY_CODE.match(self.rest.lstrip())
            is_code = code and code[0] in amounts.currency_codes()
            if currency := self.take(amounts.CURRENCY_CODE if is_code else amounts.CURRENCY):
                self.currencies.append(currency)
            elif sign := self.take(_SIGN):
                self.signs += sign
            elif bracket := self.take(_BRACKET):
                self.brackets += bracket
            else:
                return


def decimal_mark(text: str) -> str | None:
    """Return the decimal mark if a number settles it: `1,234.5` does and `1,234` does not."""
    found = list(_FIGURES.finditer(plain_figures(text)))
    return _evident_mark(found[0]) if len(found) == 1 else None


def _evident_mark(figures: re.Match[str]) -> str | None:
    digits, ending = figures["digits"], figures["no_cents"] or ""
    marks: list[str] = re.findall("[.,]", digits + ending)
    if not marks or (_AMBIGUOUS.fullmatch(digits) and len(marks) == 1):
        return None
    if marks.count(marks[-1]) > 1:
        return ("," if marks[-1] == "." else ".") if _GROUPED.fullmatch(digits) else None
    return marks[-1]


def read_number(text: str, kind: str, decimal: str | None) -> int | float:
    """Return the text as an `integer`, `number` or `price`, or raise ValueError with a reason."""
    value = _exact_value(text, kind, decimal)
    if kind != "integer":
        return float(value)
    if value.denominator != 1:
        raise ValueError("is not a whole number")
    return int(value)


def number_readings(text: str, kind: str) -> tuple[frozenset[str], ...]:
    """Return the decimal marks that can read a number, grouped by the value that they give it."""
    marks: dict[Decimal, frozenset[str]] = {}
    evident = _clear_value(text, kind, None)
    for mark in ".,":
        value = _clear_value(text, kind, mark)
        if value is not None and evident in (None, value):
            marks[value] = marks.get(value, frozenset()) | {mark}
    return tuple(marks.values())


def split_unit(text: str) -> tuple[str, str]:
    """Return the first figures, if they have no exponent, and the rest without its signs."""
    figures = _FIGURES.search(text)
    if not figures or figures["exponent"]:
        return "", text
    rest = f"{text[: figures.start()]} {text[figures.end() :]}"
    return figures["digits"], " ".join(re.sub(r"[-+()]", " ", rest).split())


def plain_number(text: str) -> Decimal | None:
    """Return a number that is written as `1200` or `-3.5`, and else None."""
    return Decimal(text) if _PLAIN.fullmatch(text) else None


def typed_number(text: str) -> Decimal | None:
    """Return a number that a person has typed, such as `3.5` or `$500K`, or None if unclear."""
    number = plain_number(text)
    return _clear_value(text, "price", None) if number is None else number


def cell_number(text: str, decimal: str) -> Decimal | None:
    """Return the number in a cell. One with a unit or a scale may be rounded, and gives None."""
    return _clear_value(text.rstrip("%*"), "bare", decimal)


def number_in_label(label: str) -> Decimal | None:
    """Return the one number in a label such as `2+ baths` or `Up to $1.5M`, or None."""
    text = plain_figures(label)
    found = list(_FIGURES.finditer(text))
    if len(found) != 1:
        return None
    figures = found[0]
    before, after = text[: figures.start()], text[figures.end() :]
    # The steps of a menu are round, so the mark in `1,500` or `1.500` groups thousands.
    mark = _evident_mark(figures) or ("," if "." in figures["digits"] else ".")
    try:
        value = _magnitude(figures, mark) * _label_factor(before, after)
    except ValueError:
        return None
    return _decimal(-value if before == "-" else value)


def write_number(number: Decimal) -> str:
    """Return a number in plain figures, without needless zeros."""
    return f"{number.normalize():f}"


def _decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator


def _clear_value(text: str, kind: str, decimal: str | None) -> Decimal | None:
    try:
        return _decimal(_exact_value(text, kind, decimal))
    except ValueError:
        return None


def _label_factor(before: str, after: str) -> Fraction:
    word = _Affix(after).take(_SCALE).rstrip(".")
    # `500 m` is a distance, and `$500m` is not.
    if word in ("m", "mm") and not amounts.CURRENCY.search(before + after):
        return Fraction(1)
    return (amounts.SCALES | amounts.ENGLISH_SCALES).get(word.lower(), Fraction(1))


def _exact_value(text: str, kind: str, decimal: str | None) -> Fraction:
    """Return the text's value. The kind `bare` takes a currency, but no unit or scale."""
    text, is_price = plain_figures(text), kind == "price"
    takes_unit = kind in ("integer", "number")
    if is_price and amounts.FREE.fullmatch(text):
        return Fraction(0)
    found = list(_FIGURES.finditer(text))
    if len(found) != 1 or (is_price and found[0]["exponent"]):
        raise ValueError(_NOT_PLAIN)
    figures = found[0]
    before, after = _Affix(text[: figures.start()]), _Affix(text[figures.end() :])
    if amounts.QUALIFIERS.search(before.take(amounts.LABEL)):
        raise ValueError(_NOT_PLAIN)
    before.take_marks()
    factor = Fraction(1) if kind == "bare" else _take_factor(before, after, kind)
    # `5 ft` and `5 pounds` are measures unless the field is a price.
    if not (takes_unit and _is_unit(after.rest)):
        after.take_marks()
    while is_price and after.take(amounts.PRICE_NOTE):
        pass
    if before.rest.strip() or (after.rest and not (takes_unit and _is_unit(after.rest))):
        raise ValueError(_NOT_PLAIN)

    is_money = is_price or bool(before.currencies or after.currencies)
    mark = decimal or _evident_mark(figures)
    if not mark and _AMBIGUOUS.fullmatch(figures["digits"]):
        is_count = kind == "integer" and not is_money
        if factor != 1 or not (is_count or _groups_thousands(figures["digits"], before, after)):
            raise ValueError('is ambiguous: give the field a "decimal" of "." or ","')
        mark = "," if "." in figures["digits"] else "."
    value = _magnitude(figures, mark or ".") * factor
    return -value if _is_negative(figures, before, after, is_money=is_money) else value


def _take_factor(before: _Affix, after: _Affix, kind: str) -> Fraction:
    """Take a word such as `million` or `cents` from after the figures, and return its factor."""
    if kind == "price" and (subunit := after.take(_SUBUNIT)):
        if before.currencies or amounts.CURRENCY.search(after.rest):
            raise ValueError(_NOT_PLAIN)
        return amounts.SUBUNITS[subunit]
    if (
        kind != "price"
        and not before.currencies
        and amounts.UNIT_SIGN.fullmatch(after.rest.strip())
    ):
        return Fraction(1)
    word = after.take(_SCALE).lower().rstrip(".")
    if not word:
        return Fraction(1)
    # `3 M€` is read alike everywhere, and `3 Billion €` is not.
    beside = "".join(before.currencies) + after.rest[:1] * (word in ("k", "m"))
    factors = amounts.SCALES | (
        amounts.ENGLISH_SCALES if amounts.ENGLISH_CURRENCY.search(beside) else {}
    )
    # A count such as `12K` has been rounded.
    if kind == "integer" or word not in factors:
        raise ValueError(_NOT_PLAIN)
    return factors[word]


def _is_unit(text: str) -> bool:
    """Return whether the text after a number only names what is counted or measured."""
    word = text.strip()
    if amounts.UNIT_SIGN.fullmatch(word):
        return True
    is_word = text.startswith(" ") and _UNIT_WORD.fullmatch(word)
    return (
        bool(is_word or _COUNTER.fullmatch(word))
        and not any(sign.isnumeric() for sign in word)
        and not (amounts.QUALIFIERS.search(word) or amounts.is_scale(word))
    )


def _groups_thousands(digits: str, before: _Affix, after: _Affix) -> bool:
    """Return whether the currency shows that the one mark in `1,299` is no decimal mark."""
    if any(map(amounts.WHOLE_CURRENCY.fullmatch, before.currencies + after.currencies)):
        return True
    return "," in digits and any(map(amounts.POINT_CURRENCY.fullmatch, before.currencies))


def _magnitude(figures: re.Match[str], mark: str) -> Fraction:
    whole, _, fraction = figures["digits"].partition(mark)
    if not _GROUPED.fullmatch(whole) or (fraction and not fraction.isdecimal()):
        raise ValueError("is not a number")
    if fraction and figures["no_cents"]:
        raise ValueError("is not a number")
    exponent = int(figures["exponent"] or 0) - len(fraction)
    return int(re.sub(r"\D", "", whole) + fraction) * Fraction(10) ** exponent


def _is_negative(figures: re.Match[str], before: _Affix, after: _Affix, *, is_money: bool) -> bool:
    marks = before.signs + before.brackets, after.signs + after.brackets
    if marks in (("", ""), ("+", ""), ("-", "")):
        return marks[0] == "-"
    # `(12)` is as often a count or a footnote.
    if marks == ("(", ")") and is_money:
        return True
    # `12-` and `12.50 -` may be the start of a range.
    if marks == ("", "-") and _evident_mark(figures) and " -" not in figures.string:
        return True
    raise ValueError("has a sign or brackets whose meaning is unclear")
