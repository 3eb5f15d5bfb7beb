"""Recognises controls that stand among a search's conditions, and ask nothing of it."""

from deepwell.forms.features.texts import SAMPLE_SIZE, share
from deepwell.forms.tokens import TokenizedForm
from deepwell.forms.values import PartialCondition
from deepwell.language import actions, forms
from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.shares import MAJORITY
from deepwell.values.labels import has_count

# What follows the number of the current page, in any language: "of 12", "/ 12", "von 12 Seiten".
_OF_PAGES = regex(r"(/|[^\W\d]{1,4}) ?\d+( [^\W\d]+)?")
_ADDRESS_WITHOUT_QUERY = regex(r"(https?:/)?/[^?\s]+")


def is_condition(form: TokenizedForm, value: PartialCondition) -> bool:
    """Return False for a file input, bulk actions, a page's number and a menu of other pages."""
    if value.first.type == "file" or is_bulk_menu(form, value):
        return False
    return not (form.beside_list and (_turns_pages(value) or _leads_elsewhere(form, value)))


def is_facet(value: PartialCondition) -> bool:
    """Return whether the options start with "All …", or carry counts of results."""
    first = value.labels[0] if value.first.is_select and value.labels else ""
    has_any = forms.ANY.match(first) and not forms.NONE_OR_BOTH.match(first)
    return has_any or share(has_count, value.labels) > MAJORITY


def is_command_menu(value: PartialCondition) -> bool:
    """Return whether the options include "Delete" or its like, which any button would run."""
    commands = [label for label in value.labels[:SAMPLE_SIZE] if actions.CHANGES.match(label)]
    is_menu = value.kind == "enum" and bool(commands)
    return is_menu and actions.COMMAND.search(*value.names, *commands)


def is_bulk_menu(form: TokenizedForm, value: PartialCondition) -> bool:
    """Return whether it is a menu of what to do with the rows that are ticked."""
    if not (form.selects_rows and value.first.is_select) or is_facet(value):
        return False
    prompt = value.labels[0] if value.labels else ""
    is_named = actions.BULK.search(*value.names, value.first.markup, prompt)
    return is_named or is_command_menu(value)


def _turns_pages(value: PartialCondition) -> bool:
    control = value.first
    if not all(option.value.isdecimal() or option.label.isdecimal() for option in value.options):
        return False
    names = map(match_key, (*value.names[:3], control.label))
    if any(map(forms.PAGE_NUMBER.fullmatch, names)):
        return True
    after = " ".join(text.text for text in control.right.texts[:2])
    return len(value.controls) == 1 and control.value == "1" and bool(_OF_PAGES.fullmatch(after))


def _leads_elsewhere(form: TokenizedForm, value: PartialCondition) -> bool:
    """Return whether the options are the addresses of pages that are not under this one."""

    def is_elsewhere(address: str) -> bool:
        return bool(_ADDRESS_WITHOUT_QUERY.fullmatch(address)) and form.page_path not in address

    is_sent = bool(value.first.name and form.method)
    return not is_sent and share(is_elsewhere, [o.value for o in value.options]) > MAJORITY
