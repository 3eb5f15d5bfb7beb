"""Keeps two runs from writing one output, and so from sharing its resume and partial files."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from deepwell.errors import FileError
from deepwell.files import check_writable, is_device


@contextmanager
def locked(path: Path | None) -> Iterator[None]:
    """Hold an output for this thread, which may lock it again. Raise if another run holds it.

    The lock is the operating system's, so it ends with a process that crashes.
    """
    if path:
        check_writable(path)
    if not path or is_device(path):
        yield
        return
    from filelock import FileLock, Timeout

    target = path.resolve()
    lock_file = target.with_name(f".{target.name}.lock")
    lock = FileLock(lock_file, blocking=False, is_singleton=True)
    try:
        lock.acquire()
    except Timeout as error:
        raise FileError(
            f"Another run is writing {path}. Wait for it to end, or choose another output."
        ) from error
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    try:
        yield
    finally:
        # Removed while held, so that it is never another run's. On Windows, release removes it.
        if lock.lock_counter == 1:
            with suppress(OSError):
                lock_file.unlink()
        lock.release()
