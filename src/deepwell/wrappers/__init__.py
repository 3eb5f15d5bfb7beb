"""Learns and runs wrappers made of compound filters."""

from deepwell.wrappers.english import Statement, describe
from deepwell.wrappers.examples import Example
from deepwell.wrappers.extraction import Extraction
from deepwell.wrappers.guessing.proposal import guess
from deepwell.wrappers.lessons.lesson import Click, Doubt, Lesson
from deepwell.wrappers.teaching import learn
from deepwell.wrappers.wrapper import Wrapper

__all__ = [
    "Click",
    "Doubt",
    "Example",
    "Extraction",
    "Lesson",
    "Statement",
    "Wrapper",
    "describe",
    "guess",
    "learn",
]
