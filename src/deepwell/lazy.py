"""Lets a package name things that are imported only when first used."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module


def exports(
    package: str, homes: Mapping[str, Sequence[str]]
) -> tuple[list[str], Callable[[str], object]]:
    """A package's `__all__` and `__getattr__`, from the names that each of its modules gives."""
    home_of = {name: home for home, names in homes.items() for name in names}

    def load(name: str) -> object:
        if name not in home_of:
            raise AttributeError(f"module '{package}' has no attribute '{name}'")
        return getattr(import_module(f"{package}.{home_of[name]}"), name)

    return sorted(home_of), load
