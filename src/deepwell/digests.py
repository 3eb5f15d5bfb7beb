"""Digests of values by their `repr`. Unlike `hash`, they are the same in every run."""

from collections.abc import Iterable
from hashlib import blake2b, sha256


def digest(value: object) -> str:
    """Return a short digest, for telling records apart."""
    return blake2b(repr(value).encode(errors="replace"), digest_size=8).hexdigest()


def job_digest(values: Iterable[object]) -> str:
    """Return the SHA-256 of a stream of values, for recognising a job that is run again."""
    total = sha256()
    for value in values:
        total.update(repr(value).encode(errors="replace"))
    return total.hexdigest()
