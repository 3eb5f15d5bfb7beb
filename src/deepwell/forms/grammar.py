"""The 2P grammar of search forms: every production and preference, in one table.

The symbols follow figure 6 of the paper that `deepwell.parsing` cites. A row has a production's
name, its rule, the relation of each component to the next, its hard constraint, its features and
its constructor. Constraints and features are in `features/`, and weights in `weights/forms.json`.
"""

from collections.abc import Callable
from functools import lru_cache

from deepwell.forms import constructors as build
from deepwell.forms.features import (
    FORMS,
    captions,
    dates,
    headings,
    modifiers,
    options,
    ranges,
    rows,
)
from deepwell.forms.features import placements as placed
from deepwell.forms.features.inner_captions import inner_caption
from deepwell.forms.features.modifiers import Near
from deepwell.forms.features.options import FoldedAway, InRun, MayLabel, RelatedName, SameName
from deepwell.forms.features.rows import InRow
from deepwell.forms.neighbours import (
    Above,
    Before,
    Below,
    CellAbove,
    CellBefore,
    Heads,
    LabelFor,
    Left,
    Next,
    Opens,
    Over,
    Right,
)
from deepwell.forms.tokens import TextToken
from deepwell.forms.values import PartialCondition
from deepwell.parsing import Grammar, Group, NearTies, Preference, Production, Relation, is_cheaper
from deepwell.parsing.grammar import Rule
from deepwell.scoring import Features

MARGIN = 1.0
"""How much more than the cheapest a reading may cost, and still be built on."""

Test = Callable[..., object]


def rule(
    name: str,
    text: str,
    relation: Relation | None = None,
    where: Test | None = None,
    features: Callable[..., Features] | None = None,
    constructor: Callable[..., PartialCondition] | None = None,
) -> Production:
    """Return the production "Head ← A B ...". With no features, its name is its one feature."""
    head, components = text.split(" ← ")
    links = [relation(at, at + 1) for at in range(len(components.split()) - 1) if relation]
    if relation and not features:
        features = lambda *_: {name.replace(" ", "_"): 1}  # noqa: E731
    return Production(
        head, components, *links, where=where, features=features, build=constructor, name=name
    )


def either(text: str, constructor: Callable[..., PartialCondition] | None = None) -> list[Rule]:
    """Return the productions "Head ← A | B"."""
    head, choices = text.split(" ← ")
    return [Production(head, one, build=constructor) for one in choices.split(" | ")]


def caption(
    name: str, relation: Relation, place: Callable[..., Features], where: Test | None = None
) -> Production:
    """Return AttrVal ← text Val, for one placement of the caption."""

    @lru_cache(maxsize=1)
    def features(text: TextToken, value: PartialCondition) -> Features:
        return place(text, value) | captions.wording(text, value)

    return rule(
        name,
        "AttrVal ← text Val",
        relation,
        lambda text, value: captions.can_name(text, value) and (not where or where(text, value)),
        features,
        lambda text, value: build.with_caption(text, value, FORMS.cost(features(text, value))),
    )


# fmt: off
RULES: list[Rule] = [
    #   ( ) exact  ( ) any          [x] Books  [ ] Films
    *either("Toggle ← checkable", build.control_value),
    *either("RBU ← Toggle"),
    rule("labelled", "RBU ← text Toggle", MayLabel, options.can_label, options.label, build.rbu),
    Preference("a toggle takes its best-placed text", "RBU", "RBU", is_cheaper),
    Preference("a toggle's text is not a caption", "RBU", "text"),
    Group("RBList", "RBU", SameName, RelatedName, FoldedAway, build=build.rb_list),
    Group("Run", "RBList", InRun, where=lambda members: members[1:],
          features=options.run_of_toggles, build=build.rb_list, name="run of checkboxes"),

    #   Author: [      ]            [      ] Author            [ Author… ]
    *either("Val ← textbox | select", build.control_value),
    *either("Val ← RBList | Run"),
    caption("label",                      LabelFor,   placed.by_label),
    caption("caption left",               Left,       placed.left),
    caption("caption in the cell before", CellBefore, placed.cell_before, placed.heads_cell),
    caption("caption above",              Above,      placed.above),
    caption("caption in the cell above",  CellAbove,  placed.cell_above),
    caption("caption before",             Before,     placed.before),
    caption("caption that opens it",      Opens,      placed.opener),
    caption("caption right",              Right,      placed.right, placed.can_trail),
    caption("caption below",              Below,      placed.below, placed.can_trail),
    rule("caption inside, or none", "AttrVal ← Val",
         features=lambda value: inner_caption(value)[1], constructor=build.with_inner_caption),
    Preference("a pair keeps its cheapest placement", "AttrVal", "AttrVal",
               lambda a, b: a.cover == b.cover and is_cheaper(a, b)),
    NearTies("AttrVal"),

    #   Born: [12 v] [May v] [1970 v]
    *(rule("date in parts", "Date ←" + " AttrVal" * count, Next,
           dates.is_date, dates.date, build.date) for count in (2, 3, 4, 5)),
    *either("End ← AttrVal | Date"),
    NearTies("End"),

    #   Price [    ] to [    ]      Case no. [  ] [    ]
    rule("range", "Range ← End End", Next, ranges.are_alike, ranges.ends, build.range_of),
    rule("range in a column", "Range ← End End", Over,
         ranges.are_stacked_ends, ranges.ends, build.range_of),
    rule("range, high end first", "Range ← End End", Next, ranges.are_reversed_ends,
         lambda high, low: ranges.ends(low, high), build.reversed_range),
    *(rule("value in pieces", "Pieces ←" + " End" * count, Next,
           ranges.is_split_value, ranges.split_value, build.split_value) for count in (2, 3, 4)),

    #   Published
    #   From [    ]  To [    ]
    *(rule("group heading", f"TextVal ← text {group}", Heads,
           headings.can_head, headings.heading, build.with_heading) for group in ("Range", "Date")),
    *either("TextVal ← End | Range | Pieces"),
    NearTies("TextVal"),

    #   [x] Weight   integer   [at least v]   [      ]   [ ] null
    rule("row with caption", "RowHead ← text Val", Left,
         rows.names_row, constructor=build.captioned_row),
    rule("row with switch", "RowHead ← Val Val", InRow,
         rows.switches_row, constructor=build.switched_row),
    *(rule("row with value", f"Row ← RowHead {value}", InRow,
           rows.holds_value, constructor=build.row_with_value)
      for value in ("Val", "Date", "Range")),
    rule("further cell", "Row ← Row Val", InRow, rows.continues_row, constructor=build.with_cell),

    #   [Title v] [      ]          Author [      ]              Sort by [Date v] [Descending v]
    #   [column v] [> v] [    ]     ( ) exact  ( ) starts with
    rule("", "Op ← TextVal", where=modifiers.may_modify),
    *either("CP ← TextVal | Row"),
    rule("scope", "CP ← CP Op", Near, modifiers.can_scope, modifiers.scope, build.with_scope),
    rule("operator", "CP ← CP Op", Near,
         modifiers.can_operate, modifiers.operator, build.with_operator),
    rule("radios under a box", "CP ← TextVal TextVal", Next,
         modifiers.are_radios_below_box, modifiers.radios_below_box, build.with_operator),
    rule("choice of date", "CP ← TextVal TextVal", Next,
         modifiers.chooses_date, constructor=build.with_choice_of_date),
    rule("radios enable range", "CP ← TextVal TextVal", Next,
         modifiers.enables_range, constructor=build.with_enabling_radios),
    rule("builder row", "CP ← TextVal TextVal TextVal", Next,
         modifiers.is_builder_row, constructor=build.builder_row),
]
# fmt: on


def form_grammar(margin: float = MARGIN) -> Grammar:
    """Return the grammar. Fitting takes a wider margin, to see the readings that lose."""
    controls = "textbox select checkable"
    return Grammar(
        terminals=f"text {controls}",
        start="CP",
        rules=RULES,
        model=FORMS,
        required=controls,
        margin=margin,
    )


FORM_GRAMMAR = form_grammar()
