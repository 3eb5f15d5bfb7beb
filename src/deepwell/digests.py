"""Short fingerprints of values that are the same in every run."""

from hashlib import blake2b


def digest(value: object) -> str:
    return blake2b(repr(value).encode(errors="replace"), digest_size=8).hexdigest()
