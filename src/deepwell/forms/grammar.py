"""The 2P grammar of search forms: every production and preference, in one table.

The symbols follow figure 6 of the paper that `deepwell.parsing` cites. Constraints (`where`) and
costs are in `features/`, and what each production builds is in `constructors.py`.
"""

from collections.abc import Callable

from deepwell.forms import constructors as build
from deepwell.forms.features import captions, dates, headings, modifiers, options, ranges
from deepwell.forms.features.inner_captions import NO_CAPTION_COST, is_labelled_flag
from deepwell.forms.neighbours import (
    Above,
    Before,
    BeforeOrAfter,
    Below,
    Left,
    Next,
    Over,
    Right,
    text_neighbour,
)
from deepwell.forms.tokens import TextToken
from deepwell.forms.values import PartialCondition
from deepwell.parsing import Grammar, Group, Instance, Preference, Production, Relation
from deepwell.parsing.grammar import Rule

_PASS_THROUGH_COST = 100.0
_NEAREST_SUBJECT = "a modifier goes to its nearest subject"


def _rule(
    name: str,
    rule: str,
    relation: Relation,
    where: Callable[..., object],
    constructor: Callable[..., PartialCondition],
) -> Production:
    """Return the production "Head ← A B ...", where each component is related to the next."""
    head, components = rule.split(" ← ")
    links = [relation(i, i + 1) for i in range(len(components.split()) - 1)]
    return Production(head, components, *links, where=where, build=constructor, name=name)


def _optional(preference: str, *productions: Production) -> list[Rule]:
    """Return the productions of one head, and a costly one that passes a component up unchanged.

    Of two instances that share a token, the cheaper wins, and then the earlier.
    """
    head, base = productions[0].head, productions[0].components[-1]

    def pass_through(value: PartialCondition) -> PartialCondition:
        return value if value.cost == _PASS_THROUGH_COST else value.replace(cost=_PASS_THROUGH_COST)

    def is_cheaper(a: Instance, b: Instance) -> bool:
        is_match = a.value.cost != _PASS_THROUGH_COST
        return bool(is_match and (a.value.cost, a.cover) < (b.value.cost, b.cover))

    unchanged = Production(head, base, build=pass_through)
    return [*productions, unchanged, Preference(preference, head, head, when=is_cheaper)]


def _caption(name: str, relation: Relation, placement_cost: captions.PlacementCost) -> Production:
    """Return AttrVal ← text Val, for one placement of the caption."""

    def cost(text: TextToken, value: PartialCondition) -> float:
        return placement_cost(text, value) + captions.text_cost(text, value)

    return _rule(
        name,
        "AttrVal ← text Val",
        relation,
        lambda text, value: not is_labelled_flag(value) and cost(text, value) < NO_CAPTION_COST,
        lambda text, value: build.with_caption(text, value, cost(text, value)),
    )


def _operator(head: str, base: str) -> Production:
    rule = f"{head} ← {base} {base}"
    return _rule("operator", rule, modifiers.Near, modifiers.is_operator_of, build.with_operator)


# fmt: off
RULES: list[Rule] = [
    # Radios and checkboxes, each with its text (RBU), then in lists, grids and matrices.
    #   ( ) exact  ( ) any          [x] Books  [ ] Films
    Production("Checkable", "checkable", build=build.control_value),
    *_optional(
        "a toggle takes its best-placed text",
        _rule("labelled", "RBU ← text Checkable", options.MayLabel, options.is_label, build.rbu),
    ),
    Group("RBList", "RBU", options.SameName, options.RelatedName, build=build.rb_list),
    Group("CheckboxGroup", "RBList", options.InRun,
          where=options.are_values, build=build.checkbox_group, name="run of checkboxes"),

    # A value and its caption.
    #   Author: [      ]            [      ] Author            [ Author… ]
    Production("Val", "textbox", build=build.control_value),
    Production("Val", "select", build=build.control_value),
    Production("Val", "RBList"),
    Production("Val", "CheckboxGroup"),
    Preference("a toggle's text is not a caption", "RBU", "text"),
    _caption("label", captions.LabelFor, captions.label_for_cost),
    _caption("caption left", Left, captions.left_cost),
    _caption("caption in the cell before", captions.CellBefore, captions.cell_before_cost),
    _caption("caption above", Above, captions.above_cost),
    _caption("caption in the cell above", captions.CellAbove, captions.cell_above_cost),
    _caption("caption before", Before, captions.before_cost),
    _caption("caption right", Right, captions.right_cost),
    _caption("caption below", Below, captions.below_cost),
    Production("AttrVal", "Val", where=lambda value: not value.needs_caption,
               build=build.with_inner_caption, name="caption inside, or none"),
    Preference("the better-placed caption wins", "AttrVal", "AttrVal", captions.is_better_placed),
    Preference("one reading of a pair is enough", "AttrVal", "AttrVal", captions.supersedes),
    Preference("an evident list beats its lone checkboxes", "CheckboxGroup", "RBList",
               lambda group, _: not group.value.needs_caption),
    Preference("checkboxes that no caption gathers stand alone", "AttrVal", "CheckboxGroup",
               lambda single, _: single.value.kind == "flag", priority=-1),

    # Each symbol from here on is an optional step: what fits none of its patterns passes through.
    #   Born: [12 v] [May v] [1970 v]
    *_optional(
        "a date takes all its parts",
        *(_rule("date in parts", "Date ← " + "AttrVal " * count, Next, dates.is_date, build.date)
          for count in (2, 3, 4)),
    ),
    #   Price [    ] to [    ]      Case no. [  ] [    ]
    *_optional(
        "a range takes both its ends",
        _rule("range", "Range ← Date Date", Next, ranges.is_range, build.range_in_row),
        _rule("range in a column", "Range ← Date Date", Over,
              ranges.is_range_in_column, build.range_in_column),
        *(_rule("value in pieces", "Range ← " + "Date " * count, Next,
                ranges.is_split_value, build.split_value) for count in (2, 3, 4)),
    ),
    #   Published                   Weight [     ] kg
    #   From [    ]  To [    ]
    Preference("a caption is not a heading or a hint", "AttrVal", "text"),
    *_optional(
        "the nearest heading names a group",
        _rule("group heading", "Heading ← text Range", text_neighbour("before", "left", "above"),
              headings.is_heading, build.with_heading),
    ),
    *_optional(
        "a hint belongs to the nearest control",
        _rule("hint", "Hint ← text Heading", BeforeOrAfter, headings.is_hint, build.with_hint),
    ),
    #   [column v] [> v] [      ]   [Title v] [      ]
    *_optional(
        _NEAREST_SUBJECT,
        _rule("query-builder row", "TextScope ← Hint Hint Hint", Next,
              modifiers.is_builder_row, build.builder_row),
        _rule("scope", "TextScope ← Hint Hint", modifiers.Near,
              modifiers.is_scope_of, build.with_scope),
    ),
    #   Author [      ]             Sort by [Date v] [Descending v]
    #   ( ) exact  ( ) starts with
    *_optional(
        _NEAREST_SUBJECT,
        _operator("TextOp", "TextScope"),
        _rule("radios under a box", "TextOp ← TextScope TextScope", Next,
              modifiers.are_radios_below_box, build.with_operator),
        _rule("radios that switch a range on", "TextOp ← TextScope TextScope", Next,
              modifiers.enables_range, build.with_enabling_radios),
    ),
    # A subject may have up to three operators: "all words", "titles only", "match case".
    *_optional(_NEAREST_SUBJECT, _operator("TextOp2", "TextOp")),
    *_optional(_NEAREST_SUBJECT, _operator("CP", "TextOp2")),
]
# fmt: on

FORM_GRAMMAR = Grammar(terminals="text textbox select checkable", start="CP", rules=RULES)
