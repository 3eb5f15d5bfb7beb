"""Escapes text that a spreadsheet would run or cannot store, and reverses that."""

import re

_FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r\n")
_NUMBER = re.compile(r"[-+]?(?:[$€£]?[.,]?\d[\d., ]*(?:[eE][-+]?\d+)?[%€£$]?)?")
# XML forbids these, or changes them. An underscore that would start an escape is escaped too.
_NOT_FOR_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_XML_ESCAPE = re.compile(r"_x((?i:00[01][0-9a-f]|005f|fff[ef]))_")


def _is_formula(text: str) -> bool:
    return text.lstrip(" ").startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(text)


def escape_formula(text: str) -> str:
    """Return a CSV cell, with an apostrophe before a formula: `=A1` is `'=A1`, `-5` stays."""
    return f"'{text}" if _is_formula(text) else text


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def escape_controls(text: str) -> str:
    """Return a workbook's string, with each control character as `_xHHHH_`."""
    return _NOT_FOR_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def unescape_controls(cell: str) -> str:
    return _XML_ESCAPE.sub(lambda found: chr(int(found[1], 16)), cell)
