"""Classifies a form as a search, a login, a sign-up, a contact form or an action.

Only search forms are ever submitted, so a form that may change something needs evidence to
count as one.
"""

from dataclasses import replace

from deepwell.forms.buttons import (
    ButtonScore,
    button_label,
    is_unsafe,
    says_search,
    search_button_score,
)
from deepwell.forms.features.roles import is_keyword_box, role_of
from deepwell.forms.features.texts import SAMPLE_SIZE, share
from deepwell.forms.model import Purpose
from deepwell.forms.tokens import ButtonToken, ControlToken, FormToken, TokenizedForm
from deepwell.forms.values import PartialCondition
from deepwell.language import actions, forms
from deepwell.language.actions import mentions_search
from deepwell.language.matching import split_identifiers
from deepwell.shares import MAJORITY
from deepwell.values.labels import has_count

_FEW_FIELDS = 3
_MARKED = {True: "is marked as a search", False: "is not clearly marked as a search"}


def split_login(form: TokenizedForm) -> list[TokenizedForm]:
    """Return a form that holds both a login box and a search as separate forms."""
    password = next((control for control in form.controls if control.type == "password"), None)
    if not password or not any(map(says_search, form.buttons)):
        return [form]
    tokens, at = form.tokens, form.tokens.index(password)
    start = next((i for i in range(at - 1, -1, -1) if _ends_run(tokens[i])), -1) + 1
    end = next((i for i in range(at, len(tokens)) if _ends_run(tokens[i])), at) + 1
    earlier = [i for i in range(start, at) if isinstance(tokens[i], ControlToken)]
    start = earlier[-2] + 1 if len(earlier) > 1 else start
    if isinstance(closing := tokens[end - 1], ButtonToken) and says_search(closing):
        end = at + 1
    rest = replace(form, tokens=tokens[:start] + tokens[end:])
    login = replace(form, tokens=tokens[start:end])
    return [login, *split_login(rest)] if rest.controls else [form]


def _ends_run(it: FormToken) -> bool:
    return isinstance(it, ButtonToken) and (it.type != "link" or actions.LOGS_IN.match(it.text))


def classify(
    form: TokenizedForm, values: list[PartialCondition], submit: ButtonToken | None
) -> tuple[Purpose, str]:
    """Return the form's purpose, and the reason why it is or is not a search."""
    types = [control.type for control in form.controls]
    typed = [value for value in values if value.kind == "text"]
    labels = [button_label(it) for it in form.buttons if it.type not in ("link", "reset")]
    address = split_identifiers(form.markup, _action_path(form)[-60:])
    if "password" in types:
        asks_much = types.count("password") > 1 or len(typed) > 3
        is_signup = asks_much or actions.SIGNUP.search(*labels[:1])
        return "signup" if is_signup else "login", "it has a password box"
    asks_code = any(actions.ONE_TIME_CODE.search(*value.names) for value in typed)
    if asks_code and search_button_score(submit) < ButtonScore.SEARCH:
        return "login", "it asks for a one-time code"
    is_search, reason = _is_search(form, values, submit, address)
    if is_search:
        return "search", reason
    if actions.LOGS_IN.search(*labels, address):
        return "login", reason
    if "textarea" not in types and actions.SIGNUP.search(*labels, address):
        return "signup", reason
    sends = actions.SENDS.search(*labels, address)
    if actions.CHANGES.search(*labels) and not sends:
        return "action", reason
    if "textarea" in types or sends:
        return "contact", reason
    return "signup" if any(map(_asks_email, values)) else "action", reason


def _is_search(
    form: TokenizedForm, values: list[PartialCondition], submit: ButtonToken | None, address: str
) -> tuple[bool, str]:
    """Return whether the form is a search, and why. The strongest evidence is tried first."""
    if not values:
        return False, "it has nothing to set"
    score, types = search_button_score(submit), {value.first.type for value in values}
    has_box = any(is_keyword_box(value) or value.first.type == "search" for value in values)
    unsafe = [it for it in form.buttons if it.type not in ("link", "reset") and is_unsafe(it)]
    if "file" in types and not has_box:
        return False, "it uploads a file"
    if score == ButtonScore.SEARCH:
        return True, "its button says search"
    if any(map(_is_command_menu, values)):
        return False, "it has a menu of commands"
    if _refines_list(form, values):
        return True, "it has no address of its own, and narrows the page's list"
    seems_search = has_box or score == ButtonScore.FILTER or form.in_search_landmark
    if _action_has_side_effects(form) or (
        not seems_search and _describes_side_effects(form, values)
    ):
        return False, "it starts something, such as a subscription or a vote"
    # Beside "Vote", "View results" does not make a poll a search.
    if score == ButtonScore.FILTER and (not unsafe or types - {"radio", "checkbox"}):
        return True, "its button says filter or show"
    is_default = bool(unsafe and form.method) and unsafe[0].type != "button"
    if unsafe and not submit and (is_default or not has_box):
        return False, "Enter would press a button that changes something"

    commands = [
        it for name, it in form.hidden_inputs if name.lower().endswith(forms.COMMAND_SUFFIXES)
    ]
    target = address, split_identifiers(*commands)
    is_named = form.in_search_landmark or mentions_search(*target)
    is_get = _is_plain_get(form, submit)
    if actions.CHANGES.search(*target):
        signs = is_named + has_box + is_get
        return signs > 1, f"its address suggests a change, against {signs} of 3 signs of a search"
    texts = [text.text for text in form.texts if not text.is_link and len(text.text) < 80]
    is_described = mentions_search(*texts)
    if "textarea" in types:
        is_search = has_box and (is_named or (is_get and not form.is_scripted))
        return is_search, f"it has a text area, and {_MARKED[is_search]}"
    if any(map(_asks_email, values)):
        may_send = _mentions_sending(*target, *texts) or bool(unsafe)
        is_search = (is_named and has_box) or ((is_named or is_described) and not may_send)
        return is_search, f"it asks for e-mail, and {_MARKED[is_search]}"
    if is_named or has_box:
        return True, "it has a keyword box" if has_box else "its markup says search"
    if all(actions.SETTINGS.search(value.first.name_text, value.caption) for value in values):
        return False, "it only sets a language, a quantity or the like"
    if is_get:
        return True, "it is a plain GET form"
    if unsafe or (_mentions_sending(*target) and not is_described):
        return False, "a button or its address sends or changes something"
    return _is_lookup(form, values, " ".join(target), is_described=is_described)


def _refines_list(form: TokenizedForm, values: list[PartialCondition]) -> bool:
    """Return whether the controls are a script's filters for the list beside them."""
    if not (form.beside_list or form.in_table_header) or (form.method and not form.is_scripted):
        return False
    if any(it.first.type in ("textarea", "file") or _asks_email(it) for it in values):
        return False
    if all(actions.SETTINGS.search(value.first.name_text, value.caption) for value in values):
        return False
    if form.in_table_header or all(value.first.widget == "link" for value in values):
        return True
    buttons = [it for it in form.buttons if it.type not in ("link", "reset") and not it.opens_popup]
    # Beside "Save", a control is part of a record. "Export" is about the list.
    saves = any(
        _mentions_sending(it) or actions.UNSAFE.search(it) for it in map(button_label, buttons)
    )
    has_choice = any(value.kind != "text" or value.first.is_picker for value in values)
    return not saves and (len(values) > 1 or (has_choice and not form.in_page_chrome))


def _is_lookup(
    form: TokenizedForm, values: list[PartialCondition], address: str, *, is_described: bool
) -> tuple[bool, str]:
    """Return whether the fields and headings alone show a search, and why."""
    headings = [text.text for text in form.texts if text.heading and not text.is_link]
    is_transaction = actions.TRANSACTS.search(address, form.page_title, *headings)
    if is_transaction and not mentions_search(*headings):
        return False, "its title or address names a transaction"
    if any(_is_search_field(value) or _is_facet(value) for value in values):
        return True, "it has a scope, a sort order, a facet or a search field"
    fields = [value for value in values if not value.first.is_checkable]
    if not fields or any(actions.PERSONAL.match(value.caption) for value in fields):
        return False, "it asks for personal details, or has only radios and checkboxes"
    if is_described or mentions_search(form.page_title):
        return True, "its text or the page's title says search"
    # A register is searched by any of its keys, while a form that is filed has required fields.
    names = [name for value in fields for name in value.names]
    is_filed = any(map(_is_required, fields)) or actions.PERSONAL.search(*names)
    if len(fields) > 1 and actions.REGISTER_KEYS.search(*names) and not is_filed:
        return True, "it asks for a register's keys, all optional"
    return False, "nothing shows that it searches"


def _action_path(form: TokenizedForm) -> str:
    return form.action.partition("?")[0].rpartition("//")[2]


def _action_segments(form: TokenizedForm) -> list[str]:
    # A long segment is an article's title: /how-to-unlock-a-door.
    segments = _action_path(form).rstrip("/").split("/")
    return [split_identifiers(it.partition(".")[0]) if len(it) < 20 else "" for it in segments]


def _action_has_side_effects(form: TokenizedForm) -> bool:
    """Return whether the action or a hidden command starts something, as even GET can."""
    commands = [value for name, value in form.hidden_inputs if name.lower() in forms.COMMAND_NAMES]
    names = (_action_segments(form)[-1], *map(split_identifiers, commands))
    return any(actions.SIDE_EFFECT.search(name) and not mentions_search(name) for name in names)


def _describes_side_effects(form: TokenizedForm, values: list[PartialCondition]) -> bool:
    """Return whether the form's texts and fields show that it starts something."""
    heading = _heading(form, values)
    is_named = mentions_search(split_identifiers(form.markup, _action_path(form)), heading)
    if is_named or any(map(_is_search_field, values)):
        return False
    texts = [split_identifiers(form.markup), heading, *_action_segments(form)]
    if len(values) <= _FEW_FIELDS and not any(map(_asks_date_or_place, values)):
        texts += map(button_label, form.buttons)
        texts += [split_identifiers(name) for name, _ in form.hidden_inputs]
        texts += [text.text for text in form.texts if not text.is_link and not text.outside_form]
        texts += [] if heading or form.in_page_chrome else [form.page_title]
    first = values[0].first
    questions = (heading, *(text.text for text in first.before.texts))
    is_poll = first.type == "radio" and any(text.endswith(("?", "？")) for text in questions)
    is_voucher = actions.TOKENS.search(*values[0].names)
    return actions.SIDE_EFFECT.search(*texts) or (len(values) == 1 and (is_poll or is_voucher))


def _heading(form: TokenizedForm, values: list[PartialCondition]) -> str:
    """Return the last heading before the first control, unless it captions a date or a place."""
    captions = [it.caption_token for it in values if len(values) > 1 and _asks_date_or_place(it)]
    before = [text for text in form.texts if text.shown and text.order < form.controls[0].order]
    headings = [it.text for it in before if it.heading and not it.is_link and it not in captions]
    return headings[-1] if headings else ""


def _is_plain_get(form: TokenizedForm, submit: ButtonToken | None) -> bool:
    """Return whether the form is sent by GET, and is not just a shell for a script."""
    if ((submit and submit.method) or form.method) != "get":
        return False
    if form.is_scripted and submit and actions.SUBMITS.match(button_label(submit)):
        return False
    has_address = bool(form.action) and not form.action.startswith(("#", "javascript:"))
    return has_address or any(it.name and (submit or not it.is_checkable) for it in form.controls)


def _mentions_sending(*texts: str) -> bool:
    return any(words.search(*texts) for words in (actions.SENDS, actions.SIGNUP, actions.LOGS_IN))


def _asks_email(value: PartialCondition) -> bool:
    is_email = value.first.type == "email" or actions.EMAIL.search(*value.names)
    return value.kind == "text" and is_email


def _asks_date_or_place(value: PartialCondition) -> bool:
    # In a hotel search, "Check-in" is a date.
    return value.kind in ("date", "range") or forms.PLACE.search(*value.names)


def _is_required(value: PartialCondition) -> bool:
    return value.first.required or any("*" in text.text for text in value.first.before.texts[:2])


def _is_command_menu(value: PartialCondition) -> bool:
    """Return whether the options include "Delete" or its like, which any button would run."""
    commands = [label for label in value.labels[:SAMPLE_SIZE] if actions.CHANGES.match(label)]
    is_menu = value.kind == "enum" and bool(commands)
    return is_menu and actions.COMMAND.search(*value.names, *commands)


def _is_search_field(value: PartialCondition) -> bool:
    return bool(value.scopes) or role_of(value) != "filter" or mentions_search(*value.names)


def _is_facet(value: PartialCondition) -> bool:
    """Return whether the options start with "All …", or carry counts of results."""
    first = value.labels[0] if value.first.is_select and value.labels else ""
    has_any = forms.ANY.match(first) and not forms.NONE_OR_BOTH.match(first)
    return has_any or share(has_count, value.labels) > MAJORITY
