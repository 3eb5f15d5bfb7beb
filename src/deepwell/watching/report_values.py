"""A record as the report shows it. All of a site's text is escaped here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape

from deepwell.credentials import without_tokens
from deepwell.output.terminal import printable
from deepwell.output.text import as_text
from deepwell.records import BEFORE_KEY, CHANGE_KEY, Record
from deepwell.sites.identity.record_id import is_link
from deepwell.values.identifiers import RANK

_LONGEST_TITLE = 120
_LONGEST_LINK_TEXT = 48
_EMPTY = '<span class="note">(empty)</span>'


def text_html(text: str) -> str:
    """Return a text escaped, and set apart so that its direction cannot turn its neighbours."""
    escaped = escape(printable(text))
    return escaped if escaped.isascii() else f"<bdi>{escaped}</bdi>"


def link_html(url: str, content: str = "") -> str:
    """Return a link to an http or https address, without its tokens. Any other is only text."""
    if not is_link(url) or len(url.split()) > 1:
        return content or text_html(url)
    address = without_tokens(url)
    shown = address.partition("://")[2]
    if len(shown) > _LONGEST_LINK_TEXT:
        shown = shown[:_LONGEST_LINK_TEXT] + "…"
    return f'<a href="{escape(printable(address))}">{content or text_html(shown)}</a>'


def change_html(change: Record, row_fields: Sequence[str]) -> str:
    """Return one change. A new record is shown whole, and another with its row and what changed."""
    filled = {n: v for n, v in change.items() if not n.startswith("_") and v not in (None, "", [])}
    row = {name: value for name, value in filled.items() if name in row_fields} or filled
    before = change.get(BEFORE_KEY, {})
    title, link = _title_field(row), next((name for name in row if is_link(row[name])), None)
    heading = _value_html(row[title]) if title else "Record"
    shown = filled if change[CHANGE_KEY] == "added" else row
    values = {n: _value_html(v) for n, v in shown.items() if n not in (title, link, *before)}
    differences = {name: _difference(old, change.get(name)) for name, old in before.items()}
    return (
        f"<article><h4>{link_html(row[link], heading) if link else heading}</h4>"
        f"{_fields_html(values, 'values')}{_fields_html(differences, 'differences')}</article>"
    )


def _title_field(row: Record) -> str | None:
    """Return the first short text that is more than a number, or else the first number."""
    plain = [
        name
        for name, value in row.items()
        if isinstance(value, str | int) and not is_link(value) and len(str(value)) <= _LONGEST_TITLE
    ]
    return min(plain, key=lambda name: bool(RANK.fullmatch(str(row[name]))), default=None)


def _fields_html(fields: dict[str, str], kind: str) -> str:
    items = (f"<div><dt>{_caption(n)}</dt> <dd>{html}</dd></div>" for n, html in fields.items())
    return f'<dl class="{kind}">{"".join(items)}</dl>' if fields else ""


def _caption(name: str) -> str:
    return text_html(name.replace("_", " ").capitalize())


def _value_html(value: object) -> str:
    if isinstance(value, dict):
        members = ((name, member) for name, member in value.items() if member not in (None, []))
        return " · ".join(
            link_html(member, _caption(name)) if is_link(member) else _value_html(member)
            for name, member in members
        )
    if _is_table(value):
        assert isinstance(value, list)
        return f"<ul>{''.join(f'<li>{_value_html(row)}</li>' for row in value)}</ul>"
    if isinstance(value, list):
        return ", ".join(map(_value_html, value))
    return link_html(as_text(value))


def _is_table(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(row, dict) for row in value)


def _difference(old: object, new: object) -> str:
    if _is_table(old) or _is_table(new):
        rows = "".join(f"<li>{row}</li>" for row in _row_differences(old, new))
        return f"<ul>{rows}</ul>" if rows else "in another order"
    was, now = _value_html(old), _value_html(new)
    return f"{f'<del>{was}</del>' if was else _EMPTY} → {f'<ins>{now}</ins>' if now else _EMPTY}"


def _row_differences(old: object, new: object) -> Iterator[str]:
    """Yield the rows that an inner table has lost, and then those that it has gained."""
    was, now = (Counter(map(_value_html, _rows(table))) for table in (old, new))
    yield from (f"<del>{row}</del>" for row in (was - now).elements())
    yield from (f"<ins>{row}</ins>" for row in (now - was).elements())


def _rows(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]
