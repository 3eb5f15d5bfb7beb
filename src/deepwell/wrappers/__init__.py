"""Learns and runs wrappers made of compound filters. The learner loads when first used."""

from typing import TYPE_CHECKING

from deepwell.lazy import exports

if TYPE_CHECKING:
    from deepwell.wrappers.english import Statement as Statement
    from deepwell.wrappers.english import describe as describe
    from deepwell.wrappers.examples import Example as Example
    from deepwell.wrappers.extraction import Extraction as Extraction
    from deepwell.wrappers.guessing.proposal import guess as guess
    from deepwell.wrappers.lessons.lesson import Click as Click
    from deepwell.wrappers.lessons.lesson import Doubt as Doubt
    from deepwell.wrappers.lessons.lesson import Lesson as Lesson
    from deepwell.wrappers.teaching import learn as learn
    from deepwell.wrappers.wrapper import Wrapper as Wrapper
else:
    __all__, __getattr__ = exports(
        __name__,
        {
            "english": ("Statement", "describe"),
            "examples": ("Example",),
            "extraction": ("Extraction",),
            "guessing.proposal": ("guess",),
            "lessons.lesson": ("Click", "Doubt", "Lesson"),
            "teaching": ("learn",),
            "wrapper": ("Wrapper",),
        },
    )
