"""Keeps two runs from writing one output, and so from sharing its resume and partial files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from deepwell.errors import FileError
from deepwell.files import check_writable, is_device


@contextmanager
def locked(*paths: Path) -> Iterator[None]:
    """Hold outputs for this thread, which may lock them again. Raise if another run holds one."""
    with ExitStack() as held:
        for path in paths:
            check_writable(path)
            if not is_device(path):
                held.enter_context(_lock(path))
        yield


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    """Hold the operating system's lock, which ends with a process that crashes."""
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
