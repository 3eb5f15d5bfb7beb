"""File access: reads with errors that give the location, and atomic writes."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from deepwell import limits
from deepwell.errors import FileError, LimitError, UsageError

if TYPE_CHECKING:  # Every command imports this module, and pydantic is slow to import.
    from pydantic import ValidationError

_MAX_DEPTH = 32
_MAX_VALUES = 50_000
_MAX_ERRORS_SHOWN = 5


def read_bytes(path: Path, *, is_limited: bool = True) -> bytes:
    """Return a file's content. Raise `LimitError` past `JSON_FILE_BYTES`, if `is_limited`."""
    try:
        with path.open("rb") as file:
            # A pipe or a device does not state its size.
            data = file.read(limits.JSON_FILE_BYTES + 1 if is_limited else -1)
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if is_limited and len(data) > limits.JSON_FILE_BYTES:
        raise LimitError(
            f"{path} is larger than {limits.JSON_FILE_BYTES >> 20} MiB, the limit for a site, "
            "combined, wrapper, examples or session file. Check that it is the right file."
        )
    return data


def read_json(path: Path) -> object:
    try:
        data = json.loads(read_bytes(path))
        json.dumps(data, ensure_ascii=False).encode()  # Rejects lone surrogates.
        return data
    except json.JSONDecodeError as error:
        location = f"line {error.lineno}, column {error.colno}"
        raise FileError(f"{path} is not valid JSON: {error.msg} at {location}.") from error
    except ValueError as error:
        raise FileError(f"{path} is not JSON in UTF-8. Save it as UTF-8.") from error
    except RecursionError as error:
        raise FileError(f"{path} is nested more than {_MAX_DEPTH} levels deep.") from error


def check_size(data: object) -> None:
    """Raise `ValueError` for data that is too deep or too large to recurse into."""
    level, count = [data], 0
    for _ in range(_MAX_DEPTH):
        level = [
            part
            for item in level
            if isinstance(item, dict | list | tuple)
            for part in (item.values() if isinstance(item, dict) else item)
        ]
        count += len(level)
        if count > _MAX_VALUES:
            raise ValueError(f"it has more than {_MAX_VALUES} parts")
    if level:
        raise ValueError(f"it is nested more than {_MAX_DEPTH} levels deep")


def describe_errors(error: "ValidationError") -> str:
    """Return a line for each error: `fields[1].sources[0].where.up: 'td[' is not a step`."""
    lines = []
    for detail in error.errors()[:_MAX_ERRORS_SHOWN]:
        keys = [key for key in detail["loc"] if not str(key).startswith("<")]
        location = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
        message = detail["msg"].removeprefix("Value error, ")
        if detail["type"] == "extra_forbidden":
            message = "no such key; check its spelling"
        lines.append(f"  {location.lstrip('.') or 'the file'}: {message}")
    return "\n".join(lines)


def check_writable(path: Path) -> None:
    """Raise `FileError` if the path cannot be written, so that no work is wasted."""
    if path.is_dir():
        raise FileError(f"{path} is a folder. Give a file's name.")
    if not path.parent.is_dir():
        raise FileError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise FileError(f"Cannot write {path}: permission denied. Choose another place.")


def is_device(path: Path) -> bool:
    """Return whether the path is a device or a pipe, which is written to and never replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces the file if the block succeeds."""
    in_place = is_device(path)
    target = path.resolve()
    temporary = path if in_place else target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        yield temporary
        if not in_place:
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        advice = " If another program has it open, close it." * isinstance(error, PermissionError)
        raise FileError(f"Cannot write {path}: {error.strerror or error}.{advice}") from error
    finally:
        if not in_place:
            temporary.unlink(missing_ok=True)


def write_json(path: Path, data: object) -> None:
    with replacing(path) as temporary:
        temporary.write_text(
            json.dumps(data, indent=2, ensure_ascii=False) + "\n", encoding="utf-8"
        )


def check_no_overwrite(outputs: Path | Sequence[Path] | None, *inputs: str | Path | None) -> None:
    """Raise `UsageError` if an output is a file that the same command also uses."""
    written = {os.path.realpath(path) for path in as_paths(outputs)}
    for other in filter(None, inputs):
        if written and os.path.realpath(other) in written:
            raise UsageError(f"That would overwrite {other}. Give another name for the output.")


def as_paths(names: str | Path | Sequence[str | Path] | None) -> list[Path]:
    """Return a list of paths for one name, several or none."""
    if isinstance(names, str | os.PathLike):
        return [Path(names)]
    return [Path(name) for name in names or ()]
