"""2P grammars and the best-effort parser over boxes. Knows nothing of HTML."""

from deepwell.parsing.grammar import Grammar, Group, Preference, Production, subsumes
from deepwell.parsing.instance import Box, Instance, Token
from deepwell.parsing.parser import parse
from deepwell.parsing.pruning import Removal
from deepwell.parsing.relations import Relation, above, below, left, right, same
from deepwell.parsing.trees import Parse

__all__ = [
    "Box",
    "Grammar",
    "Group",
    "Instance",
    "Parse",
    "Preference",
    "Production",
    "Relation",
    "Removal",
    "Token",
    "above",
    "below",
    "left",
    "parse",
    "right",
    "same",
    "subsumes",
]
