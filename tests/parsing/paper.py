"""The paper's running example: the form of figure 5 and grammar G of figure 6."""

from deepwell.parsing import (
    Box,
    Grammar,
    Preference,
    Production,
    Token,
    above,
    below,
    left,
    subsumes,
)

Left, Above, Below = left(within=30), above(within=12), below(within=12)

PRODUCTIONS = [
    Production("QI", "HQI"),
    Production("QI", "QI HQI", Above("QI", "HQI")),
    Production("HQI", "CP"),
    Production("HQI", "HQI CP", Left("HQI", "CP")),
    Production("CP", "TextVal"),
    Production("CP", "TextOp"),
    Production("CP", "EnumRB"),
    Production("TextVal", "Attr Val", Left("Attr", "Val")),
    Production("TextVal", "Attr Val", Above("Attr", "Val")),
    Production("TextVal", "Attr Val", Below("Attr", "Val")),
    Production("TextOp", "Attr Val Op", Left("Attr", "Val"), Below("Op", "Val")),
    Production("Op", "RBList"),
    Production("EnumRB", "RBList"),
    Production("RBList", "RBU"),
    Production("RBList", "RBList RBU", Left("RBList", "RBU")),
    Production("RBU", "radiobutton text", Left("radiobutton", "text")),
    Production("Attr", "text"),
    Production("Val", "textbox"),
]
R1 = Preference("a radio's text is not an attribute", "RBU", "Attr")
R2 = Preference("the longer list wins", "RBList", "RBList", when=subsumes)
PREFERENCES = [
    R1,
    R2,
    Preference("a box keeps its operators", "TextOp", "TextVal"),
    Preference("operators are not a condition", "TextOp", "EnumRB"),
]


def grammar_g(preferences=PREFERENCES):
    rules = [*PRODUCTIONS, *preferences]
    return Grammar(terminals="text textbox radiobutton", start="QI", rules=rules)


def row(top, caption, radios):
    """A caption, a box to its right, and captioned radios in a line below the box."""
    tokens = [
        Token("text", Box(10, top, 60, top + 20), caption),
        Token("textbox", Box(70, top, 400, top + 20), f"{caption} box"),
    ]
    for i, label in enumerate(radios):
        x = 70 + 110 * i
        tokens += [
            Token("radiobutton", Box(x, top + 25, x + 12, top + 40), "( )"),
            Token("text", Box(x + 15, top + 25, x + 100, top + 40), label),
        ]
    return tokens


FIGURE_5 = [
    *row(0, "Author", ["first and last name", "start of last name", "exact name"]),
    *row(50, "Title", ["title words", "start of title words", "exact start of title"]),
]
