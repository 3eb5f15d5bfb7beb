"""The 2P grammar of search forms: one module for each family of patterns."""

from deepwell.forms.grammar import captions, dates, headings, modifiers, options, ranges
from deepwell.parsing import Grammar

FORM_GRAMMAR = Grammar(
    terminals="text box select toggle",
    start="Condition",
    rules=[
        rule
        for family in (options, captions, dates, ranges, headings, modifiers)
        for rule in family.RULES
    ],
)
