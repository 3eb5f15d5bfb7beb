"""Joins the forms, facets and panels that narrow one list into one search interface."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.forms.analysis import Analysis
from deepwell.forms.buttons import says_search
from deepwell.forms.features.roles import is_keyword_box
from deepwell.forms.model import Condition, Form
from deepwell.language import forms


def join(analyses: Sequence[Analysis], panels: Sequence[Analysis] = ()) -> list[Analysis]:
    """Return a live page's forms, with those of one search as the parts of one form."""
    # A panel whose controls are in the page all along is sent without being opened.
    unseen = [it for it in panels if not any(_repeats(it.form, other.form) for other in analyses)]
    found = [*analyses, *unseen]
    searches = [it for it in found if it.form.purpose == "search" and it.form.conditions]
    groups: list[list[Analysis]] = []
    # Links and menus for the list are never the main part, if the page has anything else.
    for it in sorted(searches, key=lambda it: (not _filters(it.form), _is_facet(it))):
        if group := next((group for group in groups if _refines(it, group)), None):
            group.append(it)
        elif not any(_repeats(it.form, group[0].form) for group in groups):
            groups.append([it])
    joined = [_without_purpose(_joined(group)) for group in groups]
    joined.sort(key=lambda it: it.form.purpose != "search")
    return joined + [it for it in found if it.form.purpose != "search"]


def _filters(form: Form) -> bool:
    return any(it.role in ("filter", "keyword") for it in form.conditions)


def _is_facet(analysis: Analysis) -> bool:
    return all(it.widget == "link" for it in analysis.tokenized.controls)


def _search_box(analysis: Analysis) -> Condition | None:
    """Return the keyword box, if it says that it searches and is not just its form's only box."""
    for condition in (it for it in analysis.form.conditions if it.role == "keyword"):
        value = analysis.values[condition.key]
        says_so = is_keyword_box(value) or forms.SEARCH.search(*value.names)
        if says_so or value.first.type == "search":
            return condition
    return None


def _stands_alone(analysis: Analysis) -> bool:
    """Return whether it is a form of one box, with nothing to show that it narrows a list."""
    tokenized, conditions = analysis.tokenized, analysis.form.conditions
    is_one_box = [it.role for it in conditions] == ["keyword"] and not _search_box(analysis)
    is_sent = bool(tokenized.method) and not conditions[0].opener and not tokenized.in_table_header
    return is_one_box and is_sent and not any(map(says_search, tokenized.buttons))


def _is_hidden_box(analysis: Analysis) -> bool:
    is_one_box = [it.role for it in analysis.form.conditions] == ["keyword"]
    return is_one_box and not any(control.shown for control in analysis.tokenized.controls)


def _refines(part: Analysis, group: list[Analysis]) -> bool:
    """Return whether a form is another part of a group's search, rather than another search."""
    own, main, conditions = part.tokenized, group[0].tokenized, part.form.conditions
    if own.target != main.target or _stands_alone(part) or _stands_alone(group[0]):
        return False
    # A box in a closed menu, such as one that switches projects, searches that menu.
    if _is_hidden_box(part) and not own.method:
        return False
    is_second_box = _search_box(part) and any(map(_search_box, group))
    if is_second_box and len(conditions) == 1 and not conditions[0].opener:
        return own.in_table_header
    return own.beside_list or not (own.method and main.method)


def _is_same(a: Condition, b: Condition) -> bool:
    """Return whether two conditions ask the same, as in a copy of a form for small screens."""
    if a.domain.kind != b.domain.kind:
        return False
    same_names = bool(a.domain.controls) and a.domain.controls == b.domain.controls
    same_values = {it.value for it in a.domain.options} == {it.value for it in b.domain.options}
    return (same_names and same_values) or a.key == b.key


def _repeats(form: Form, earlier: Form) -> bool:
    names = [{it.domain.controls for it in each.conditions} for each in (form, earlier)]
    return () not in names[0] and names[0] == names[1]


def _without_purpose(analysis: Analysis) -> Analysis:
    """Return a form that only sets the page size as one that is no search."""
    if any(it.role != "page_size" for it in analysis.form.conditions):
        return analysis
    return replace(analysis, form=analysis.form.model_copy(update={"purpose": "action"}))


def _joined(group: list[Analysis]) -> Analysis:
    main, *others = group
    conditions, controls = list(main.form.conditions), list(main.form.controls)
    values = {it.key: main.values[it.key] for it in conditions if not it.opener}
    for number, part in enumerate(others, 1):
        known = len(conditions)
        for it in part.form.conditions:
            value = part.values[it.key]
            is_nameless = it.role == "filter" and not (
                it.attribute or it.scopes or value.first.name
            )
            if is_nameless or any(_is_same(it, other) for other in conditions[:known]):
                continue
            conditions.append(added := _added(it, part.form, conditions))
            values |= {} if it.opener else {added.key: value}
        if len(conditions) > known:
            ids = {it.id for it in controls}
            own = (it for it in part.form.controls if it.id not in ids)
            controls += [it.model_copy(update={"part": number}) for it in own]
    update = {
        "conditions": _with_one_keyword_box(conditions, group) if others else tuple(conditions),
        "controls": tuple(controls),
        "conflicts": tuple(conflict for it in group for conflict in it.form.conflicts),
    }
    return replace(main, form=main.form.model_copy(update=update), values=values, parts=others)


def _added(condition: Condition, part: Form, known: list[Condition]) -> Condition:
    """Return a part's condition with its own button, and with a key that is still free."""
    key, keys = condition.key, {it.key for it in known}
    while key in keys:
        key += "_filter"
    submit = part.submit if condition.submit is None else condition.submit
    return condition.model_copy(update={"key": key, "submit": submit})


def _with_one_keyword_box(
    conditions: list[Condition], group: list[Analysis]
) -> tuple[Condition, ...]:
    """Return the conditions with a bare word going to the first search box, or the only box."""
    boxes = [
        it.control_ids for it in conditions if it.domain.kind == "text" and it.role != "page_size"
    ]
    said = [box.control_ids for it in group if (box := _search_box(it))]
    keyword = next(iter(said or (boxes if len(boxes) == 1 else ())), None)
    return tuple(
        it.model_copy(update={"role": "filter"})
        if it.role == "keyword" and it.control_ids != keyword
        else it
        for it in conditions
    )
