"""The catalogue's books."""

from dataclasses import dataclass
from itertools import product

SUBJECTS = ("Fiction", "History", "Nature", "Poetry", "Travel")
_THINGS = ("River", "Lantern", "Garden", "Harbour", "Compass", "Winter", "Meadow")
_TITLES = (
    "The Last {}", "A {} in the North", "Notes on the {}", "Beyond the {}", "The {} Keeper",
    "{} & Stone", "Letters from the {}", "The Quiet {}", "Under the {}", "An Account of the {}",
    "The Salt {}", "{} Songs",
)  # fmt: skip
_GIVEN = ("Ada", "Bruno", "Chiara", "Dmitri", "Elif", "Farid", "Grete", "Hana", "Inès")
_FAMILY = ("Okafor", "Lindqvist", "Marsh", "Tanaka", "Varga", "Whitlock", "Núñez", "Adler")
_PUBLISHERS = ("Heron Press", "Tern & Teal", "Plover Books")


@dataclass(frozen=True)
class Book:
    """One entry of the catalogue."""

    number: int
    title: str
    author: str
    year: int
    subject: str
    on_shelf: bool
    publisher: str
    pages: int


BOOKS = [
    Book(
        number=n,
        title=title.format(thing),
        author=f"{_GIVEN[n * 4 % 9]} {_FAMILY[n * 3 % 8]}",
        year=1950 + n * 37 % 75,
        subject=SUBJECTS[n % 5],
        on_shelf=n % 4 != 0,
        publisher=_PUBLISHERS[n % 3],
        pages=96 + n * 53 % 400,
    )
    for n, (title, thing) in enumerate(product(_TITLES, _THINGS), 1)
]
