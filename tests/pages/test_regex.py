"""Patterns compile on first use, so a mistake in one would otherwise show only then."""

import pkgutil
import re
from importlib import import_module

import pytest

from deepwell import language
from deepwell.language.regex import regex


def patterns_in(value):
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return [pattern for part in value for pattern in patterns_in(part)]
    return [value] if type(value) is type(regex("")) else []


def test_every_pattern_compiles():
    names = [module.name for module in pkgutil.iter_modules(language.__path__)]
    patterns = patterns_in([vars(import_module(f"deepwell.language.{name}")) for name in names])
    assert patterns
    for pattern in patterns:
        pattern.search("")


def test_a_pattern_compiles_with_its_flags_when_used():
    assert regex("a+", re.I).findall("A aa") == ["A", "aa"]
    broken = regex("(")
    with pytest.raises(re.error):
        broken.search("")
