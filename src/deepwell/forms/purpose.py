"""Classifies a form as a search, a login, a sign-up, a contact form or an action.

Only search forms are ever submitted, so a form that may change something needs evidence to
count as one.
"""

from dataclasses import replace
from urllib.parse import parse_qsl

from deepwell.forms.buttons import (
    ButtonScore,
    button_label,
    is_unsafe,
    says_search,
    search_button_score,
)
from deepwell.forms.features.roles import is_keyword_box, role_of
from deepwell.forms.model import Purpose
from deepwell.forms.non_conditions import is_bulk_menu, is_command_menu, is_facet
from deepwell.forms.tokens import ButtonToken, ControlToken, FormToken, TokenizedForm
from deepwell.forms.values import PartialCondition
from deepwell.language import actions, forms
from deepwell.language.actions import mentions_search
from deepwell.language.matching import split_identifiers, words_of
from deepwell.scoring import Features, Model

_PURPOSE = Model("purpose")
_FEW_FIELDS = 3
# A button within so many pixels of a box may act on what is typed there.
_BESIDE = 60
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
    form: TokenizedForm,
    values: list[PartialCondition],
    submit: ButtonToken | None,
    *,
    follows_search: bool = False,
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
    is_search, reason = _is_search(form, values, submit, address, follows_search)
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
    form: TokenizedForm,
    values: list[PartialCondition],
    submit: ButtonToken | None,
    address: str,
    follows_search: bool,
) -> tuple[bool, str]:
    """Return whether the form is a search, and why. The strongest evidence is tried first."""
    uploads = any(value.first.type == "file" for value in values)
    if all(value.first.type == "file" for value in values):
        return False, "it uploads a file" if uploads else "it has nothing to set"
    score, types = search_button_score(submit), {value.first.type for value in values}
    has_box = any(is_keyword_box(value) or value.first.type == "search" for value in values)
    unsafe = _unsafe_buttons(form, values)
    evidence = _evidence(form, values, submit, address)
    change_outweighs_search = _PURPOSE.cost(evidence) >= 0
    if uploads and change_outweighs_search and not has_box:
        return False, f"it may upload a file ({_PURPOSE.reasons(evidence)})"
    if score == ButtonScore.SEARCH:
        return True, "its button says search"
    if any(_may_run_command(form, value, submit) for value in values):
        return False, "it has a menu of commands"
    if _refines_list(form, values) and not _is_hidden_settings(form, values):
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
    target = _target(form, address)
    is_named, is_get = bool(evidence["search_name"]), bool(evidence["plain_get"])
    if evidence["name_of_a_change"] and change_outweighs_search:
        return False, f"its name or address suggests a change ({_PURPOSE.reasons(evidence)})"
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
    if _is_hidden_settings(form, values) or (_has_only_hidden_choices(values) and not is_described):
        return False, "it is hidden, and holds settings or choices that say nothing of a search"
    if is_get:
        return True, "it is a plain GET form"
    if unsafe or (_mentions_sending(*target) and not is_described):
        return False, "a button or its address sends or changes something"
    if follows_search and not any(map(_asks_personal_details, values)):
        return True, "a search has led to it"
    return _is_lookup(form, values, " ".join(target), is_described=is_described)


def _evidence(
    form: TokenizedForm, values: list[PartialCondition], submit: ButtonToken | None, address: str
) -> Features:
    """Return the signs of a search, and those of a change that they may outweigh."""
    target = _target(form, address)
    names_change = actions.CHANGES.search(*target)
    uploads = any(value.first.type == "file" for value in values)
    # Beside a file input, a plain button that says "Find" opens the file dialog.
    submits = submit is not None and submit.type in ("submit", "image")
    filled = [value for value in values if value.kind == "text" and value.first.was_filled]
    return {
        "search_button": submits and search_button_score(submit) == ButtonScore.SEARCH,
        "search_box": any(is_keyword_box(it) or it.first.type == "search" for it in values),
        "search_name": form.in_search_landmark or mentions_search(*target),
        "search_address": _is_sent_to_search(form),
        "plain_get": _is_plain_get(form, submit),
        "name_of_a_change": names_change and search_button_score(submit) < ButtonScore.SEARCH,
        "file_input": uploads,
        "file_and_unsafe_button": uploads and bool(_unsafe_buttons(form, values)),
        "filled_boxes": len(filled) > 1,
    }


def _target(form: TokenizedForm, address: str) -> tuple[str, str]:
    """Return the words of the form's markup and address, and those of its hidden commands."""
    return address, split_identifiers(*_hidden_commands(form))


def _hidden_commands(form: TokenizedForm) -> list[str]:
    return [it for name, it in form.hidden_inputs if name.lower().endswith(forms.COMMAND_SUFFIXES)]


def _is_sent_to_search(form: TokenizedForm) -> bool:
    """Return whether the address ends in a search, and only the form's own name says otherwise."""
    # Where one script serves the whole site, a parameter holds the path: ?route=/firms/search.
    routes = [value for _, value in parse_qsl(form.action.partition("?")[2]) if "/" in value]
    commands = split_identifiers(_action_path(form), *routes, *_hidden_commands(form))
    if actions.CHANGES.search(commands):
        return False
    name = split_identifiers(form.markup)
    if actions.UNSAFE.search(name) or actions.SIDE_EFFECT.search(name) or _mentions_sending(name):
        return False
    ends = [route.rstrip("/").rpartition("/")[2] for route in routes]
    # "/my/searches" is a collection, which a POST adds to.
    last = [_action_segments(form)[-1], *map(split_identifiers, ends)]
    return any(forms.SEARCH.search(name) and not name.endswith("s") for name in last)


def _unsafe_buttons(form: TokenizedForm, values: list[PartialCondition]) -> list[ButtonToken]:
    """Return the buttons that change something, apart from those that only stand near a search."""
    unsafe = [it for it in form.buttons if it.type not in ("link", "reset") and is_unsafe(it)]
    boxes = [value for value in values if value.kind == "text"]
    if form.method or not any(map(_says_search, values)) or not all(map(_says_search, boxes)):
        return unsafe
    # With no form element, nothing but its place ties a button to the controls.
    return [button for button in unsafe if any(_may_act_on(button, value) for value in values)]


def _says_search(box: PartialCondition) -> bool:
    """Return True for "Search packages" and "Pakete suchen", and False for "Name your search"."""
    texts = box.caption, box.first.placeholder, box.first.label
    return any(
        forms.SEARCH.match(text) or (len(words_of(text)) <= 2 and forms.SEARCH.search(text))
        for text in texts
    )


def _may_act_on(button: ButtonToken, value: PartialCondition) -> bool:
    """Return whether a button may take what is in a control: [Find a member v] [Add]"""
    label, control = button_label(button), value.first
    if actions.LOGS_IN.search(label):
        return False
    is_beside = button.box.distance(control.box) < _BESIDE
    if actions.UNSAFE.search(label):
        return is_beside or value.kind != "text"
    return is_beside and (control.suggests or control.is_picker)


def _may_run_command(
    form: TokenizedForm, value: PartialCondition, submit: ButtonToken | None
) -> bool:
    """Return whether the value is a menu of commands that sending the form may run."""
    if not is_bulk_menu(form, value):
        return is_command_menu(value)
    chosen = [option.label for option in value.options if option.selected]
    has_own_way = says_search(submit) if submit else not form.method
    return not has_own_way or actions.CHANGES.search(*chosen)


def _is_hidden_settings(form: TokenizedForm, values: list[PartialCondition]) -> bool:
    """Return whether the form is out of sight, and is named as settings or made of switches."""
    if any(control.shown for control in form.controls):
        return False
    if actions.PREFERENCES.search(split_identifiers(form.markup), heading_of(form, values)):
        return True
    switches = [value for value in values if value.kind == "flag"]
    return len(switches) >= _FEW_FIELDS and not any(map(is_facet, values))


def _has_only_hidden_choices(values: list[PartialCondition]) -> bool:
    """Return whether all are hidden lists and checkboxes, with no sort order, scope or facet."""
    return all(
        value.kind in ("enum", "flag")
        and not (value.first.shown or _is_search_field(value) or is_facet(value))
        for value in values
    )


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
    if any(_is_search_field(value) or is_facet(value) for value in values):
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
    heading = heading_of(form, values)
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


def heading_of(form: TokenizedForm, values: list[PartialCondition]) -> str:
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


def _asks_personal_details(value: PartialCondition) -> bool:
    return value.kind == "text" and actions.PERSONAL.search(*value.names)


def _asks_date_or_place(value: PartialCondition) -> bool:
    # In a hotel search, "Check-in" is a date.
    return value.kind in ("date", "range") or forms.PLACE.search(*value.names)


def _is_required(value: PartialCondition) -> bool:
    return value.first.required or any("*" in text.text for text in value.first.before.texts[:2])


def _is_search_field(value: PartialCondition) -> bool:
    return bool(value.scopes) or role_of(value) != "filter" or mentions_search(*value.names)
