"""Places in a JSON value, named by JSON Pointers (RFC 6901) such as `/data/list/0`."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

EACH = "*"
"""As a step, every item of a list."""
_DEEPEST = 12


def step(pointer: str, key: object) -> str:
    return f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}"


@lru_cache(maxsize=4096)
def keys_of(pointer: str) -> tuple[str, ...]:
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:])


def name_of(pointer: str) -> str:
    """Return the last key that is no index."""
    return next((key for key in reversed(keys_of(pointer)) if not key.isdecimal()), "")


def value_at(tree: Any, pointer: str) -> Any:
    """Return the value at a pointer, or None if there is none."""
    for at, key in enumerate(keys := keys_of(pointer)):
        if isinstance(tree, dict):
            tree = tree.get(key)
        elif isinstance(tree, list) and key == EACH:
            rest = "".join(step("", each) for each in keys[at + 1 :])
            return [value_at(item, rest) for item in tree]
        elif isinstance(tree, list) and key.isdecimal() and int(key) < len(tree):
            tree = tree[int(key)]
        else:
            return None
    return tree


def has_member(tree: Any, pointer: str) -> bool:
    """Return whether there is a value at a pointer, even if that is null."""
    holder, key = value_at(tree, pointer.rpartition("/")[0]), keys_of(pointer)[-1]
    if isinstance(holder, list):
        return not key.isdecimal() or int(key) < len(holder)
    return isinstance(holder, dict) and key in holder


def with_value(tree: Any, pointer: str, value: Any, *, remove: bool = False) -> Any:
    """Return a copy with a value set or removed. Missing objects on the way are made."""
    if not pointer:
        return value
    key, rest = keys_of(pointer)[0], "/".join(["", *pointer.split("/")[2:]])
    if isinstance(tree, list) and key.isdecimal() and int(key) < len(tree):
        at = int(key)
        return [*tree[:at], with_value(tree[at], rest, value, remove=remove), *tree[at + 1 :]]
    members = tree if isinstance(tree, dict) else {}
    if remove and not rest:
        return {name: each for name, each in members.items() if name != key}
    return members | {key: with_value(members.get(key), rest, value, remove=remove)}


def nodes(tree: Any, pointer: str = "", skipped: str | None = None) -> Iterator[tuple[str, Any]]:
    """Yield each value in a tree with its pointer, containers too, but none within `skipped`."""
    if pointer == skipped:
        return
    yield pointer, tree
    if isinstance(tree, dict | list) and pointer.count("/") < _DEEPEST:
        for key, child in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from nodes(child, step(pointer, key), skipped)


def leaves(tree: Any, skipped: str | None = None) -> dict[str, Any]:
    """Return the texts, numbers, booleans and nulls in a tree, by pointer."""
    found = nodes(tree, "", skipped)
    return {pointer: value for pointer, value in found if not isinstance(value, dict | list)}


def as_text(value: Any) -> str:
    """Return a JSON value as JavaScript writes it in a text."""
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
