"""Reads and writes wrapper and examples files, with errors that point at the place."""

import json
import os
from pathlib import Path

from pydantic import ValidationError

from deepwell.errors import FileError

_DEEPEST = 32
_MOST_PARTS = 50_000
_MOST_ERRORS_SHOWN = 5


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def read_json(path: Path) -> object:
    try:
        return json.loads(read_bytes(path))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise FileError(f"{path} is not valid JSON: {error.msg} at {place}.") from error
    except ValueError as error:
        raise FileError(f"{path} is not JSON in UTF-8. Save it as UTF-8.") from error
    except RecursionError as error:
        raise FileError(f"{path} is nested more than {_DEEPEST} levels deep.") from error


def write_text(path: Path, text: str) -> None:
    """Replaces a file in one step, so that a failure leaves the old one whole."""
    draft = path.parent / f".{path.name}.{os.getpid()}"
    try:
        if path.exists() and not path.is_file():
            path.write_text(text, encoding="utf-8")
        else:
            draft.write_text(text, encoding="utf-8")
            draft.replace(path.resolve())
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error


def check_size(data: object) -> None:
    """Refuses data that is too deep or too large, before anything recurses into it."""
    level, count = [data], 0
    for _ in range(_DEEPEST):
        level = [
            part
            for item in level
            if isinstance(item, dict | list | tuple)
            for part in (item.values() if isinstance(item, dict) else item)
        ]
        count += len(level)
        if count > _MOST_PARTS:
            raise ValueError(f"it has more than {_MOST_PARTS} parts")
    if level:
        raise ValueError(f"it is nested more than {_DEEPEST} levels deep")


def describe_errors(error: ValidationError) -> str:
    """A line for each mistake: `fields[1].sources[0].where.up: 'td[' is not a step`."""
    lines = []
    for mistake in error.errors()[:_MOST_ERRORS_SHOWN]:
        keys = [key for key in mistake["loc"] if not str(key).startswith("<")]
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
        message = mistake["msg"].removeprefix("Value error, ")
        if mistake["type"] == "extra_forbidden":
            message = "no such key; docs/wrappers.md lists the keys"
        lines.append(f"  {place.lstrip('.') or 'the file'}: {message}")
    return "\n".join(lines)
