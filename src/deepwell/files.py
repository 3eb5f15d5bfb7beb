"""Reads files with errors that point at the place, and writes them whole or not at all."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from deepwell.errors import FileError, UsageError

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
        data = json.loads(read_bytes(path))
        json.dumps(data, ensure_ascii=False).encode()  # JSON can spell half a character.
        return data
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise FileError(f"{path} is not valid JSON: {error.msg} at {place}.") from error
    except ValueError as error:
        raise FileError(f"{path} is not JSON in UTF-8. Save it as UTF-8.") from error
    except RecursionError as error:
        raise FileError(f"{path} is nested more than {_DEEPEST} levels deep.") from error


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
            message = "no such key; check its spelling"
        lines.append(f"  {place.lstrip('.') or 'the file'}: {message}")
    return "\n".join(lines)


def check_writable(path: Path) -> None:
    """Fail now, rather than after the work."""
    if path.is_dir():
        raise FileError(f"{path} is a folder. Give a file's name.")
    if not path.parent.is_dir():
        raise FileError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise FileError(f"Cannot write {path}: permission denied. Choose another place.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the file's place if the block succeeds."""
    # A device or a pipe, such as /dev/stdout, is written to and never replaced.
    special = path.exists() and not path.is_file()
    target = path.resolve()
    scratch = path if special else target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        yield scratch
        if not special:
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if not special:
            scratch.unlink(missing_ok=True)


def write_json(path: Path, data: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(data, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def check_apart(output: Path | None, *inputs: str | Path | None) -> None:
    """Refuse to write over a file that the same command reads or writes."""
    for other in filter(None, inputs):
        if output and os.path.realpath(output) == os.path.realpath(other):
            raise UsageError(f"That would overwrite {other}. Give another name for the output.")
