"""2P grammars and the best-effort parser over boxes. Knows nothing of HTML."""

from deepwell.parsing.grammar import Grammar as Grammar
from deepwell.parsing.grammar import Group as Group
from deepwell.parsing.grammar import NearTies as NearTies
from deepwell.parsing.grammar import Preference as Preference
from deepwell.parsing.grammar import Production as Production
from deepwell.parsing.grammar import is_cheaper as is_cheaper
from deepwell.parsing.grammar import subsumes as subsumes
from deepwell.parsing.instance import Box as Box
from deepwell.parsing.instance import Instance as Instance
from deepwell.parsing.instance import Token as Token
from deepwell.parsing.parser import parse as parse
from deepwell.parsing.pruning import Removal as Removal
from deepwell.parsing.relations import Relation as Relation
from deepwell.parsing.relations import above as above
from deepwell.parsing.relations import below as below
from deepwell.parsing.relations import left as left
from deepwell.parsing.relations import right as right
from deepwell.parsing.relations import same as same
from deepwell.parsing.selection import Selection as Selection
from deepwell.parsing.trees import Parse as Parse
from deepwell.scoring import Model as Model
