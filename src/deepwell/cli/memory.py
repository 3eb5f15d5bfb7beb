"""Memory settings for the command's process. The library leaves its caller's alone."""

import atexit
import gc

_ALLOCATIONS_PER_COLLECTION = 20_000
_KEPT_BYTES = 4 * 2**20


def tune_memory() -> None:
    # At Python's default, the collector scans the modules again and again while they load.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    # The collection at exit would only free what the system is about to.
    atexit.register(gc.freeze)
    # glibc would return each page's tree to the system, and fault it in again for the next.
    # Once it has freed a block this large, it keeps as much (mallopt(3), M_MMAP_THRESHOLD).
    bytes(_KEPT_BYTES)
