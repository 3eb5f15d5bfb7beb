"""Gives a wrapper's fields their types."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from deepwell.errors import UsageError, suggest
from deepwell.pages.page import Page
from deepwell.values.dates import date_order
from deepwell.values.numbers import decimal_mark
from deepwell.wrappers.patterns import Field, FieldType, leaf_fields
from deepwell.wrappers.wrapper import Wrapper


def with_types(wrapper: Wrapper, types: Mapping[str, str], pages: Sequence[Page]) -> Wrapper:
    """Return the wrapper with typed fields. The pages settle decimal marks and date orders."""
    if not types:
        return wrapper
    names = [name for name, _, _ in leaf_fields(wrapper.fields)]
    for name, kind in types.items():
        if name not in names:
            raise UsageError(
                f"There is no field '{name}' to type. {suggest(name, names, 'fields')}"
            )
        check_type(kind)
    records = [record for page in pages for record in wrapper.extract(page)]
    return wrapper.model_copy(update={"fields": _typed(wrapper.fields, types, records)})


def check_type(kind: str) -> None:
    if kind.lower() not in get_args(FieldType):
        raise UsageError(f"Unknown type '{kind}'. {suggest(kind, get_args(FieldType), 'types')}")


def _typed(
    fields: Sequence[Field], types: Mapping[str, str], records: list[Any], prefix: str = ""
) -> tuple[Field, ...]:
    typed = []
    for field in fields:
        found = [record[field.name] for record in records]
        items = [x for one in found for x in (one if isinstance(one, list) else [one]) if x]
        update: dict[str, object] = {}
        if field.fields:
            update["fields"] = _typed(field.fields, types, items, f"{prefix}{field.name}.")
        elif kind := types.get(prefix + field.name, "").lower():
            update["type"] = kind
            key, sign = ("date_order", date_order) if kind == "date" else ("decimal", decimal_mark)
            signs = {sign(str(item)) for item in items} - {None}
            if len(signs) == 1 and kind in ("date", "integer", "number", "price"):
                update[key] = signs.pop()
        typed.append(field.model_copy(update=update))
    return tuple(typed)
