"""Escapes text that a spreadsheet would run or cannot store, and reverses that."""

import re

_FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r\n")
_NUMBER = re.compile(r"[-+]?(?:[$€£]?[.,]?\d[\d., ]*(?:[eE][-+]?\d+)?[%€£$]?)?")
# A spreadsheet that splits lines at semicolons or tabs does not see the quotes around a cell. To
# it, each of these parts of a text is a cell of its own.
_LATER_PART = re.compile(r"(?<=[;\t\r\n])[^;\t\r\n]+")
# XML forbids these, or changes them. An underscore that would start an escape is escaped too.
_NOT_FOR_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_XML_ESCAPE = re.compile(r"_x((?i:00[01][0-9a-f]|005f|fff[ef]))_")


def _is_formula(text: str) -> bool:
    return text.lstrip(" ").startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(text)


def escape_formula(text: str) -> str:
    """Return a CSV cell with an apostrophe before each formula: `=A1;=B1` is `'=A1;'=B1`.

    A number such as `-5` stays as it is.
    """
    escaped = _LATER_PART.sub(_escape_part, text)
    return f"'{escaped}" if _is_formula(text) else escaped


def unescape_formula(cell: str) -> str:
    if "'" not in cell:
        return cell
    text = _LATER_PART.sub(_unescape_part, cell)
    return text[1:] if text.startswith("'") and _is_formula(text[1:]) else text


def _is_formula_part(part: str) -> bool:
    # The spreadsheet would take a quote at the start for that of a cell, and drop it.
    return _is_formula(part.lstrip(' "'))


def _escape_part(found: re.Match[str]) -> str:
    part = found[0]
    return f"'{part}" if _is_formula_part(part) else part


def _unescape_part(found: re.Match[str]) -> str:
    part = found[0]
    return part[1:] if part.startswith("'") and _is_formula_part(part[1:]) else part


def escape_controls(text: str) -> str:
    """Return a workbook's string, with each control character as `_xHHHH_`."""
    return _NOT_FOR_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def unescape_controls(cell: str) -> str:
    return _XML_ESCAPE.sub(lambda found: chr(int(found[1], 16)), cell)
