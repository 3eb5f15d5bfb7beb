"""Matches a saved form to the live one, whose conditions then take the names that the user gave."""

from collections.abc import Callable, Collection, Sequence

from deepwell.forms.model import Condition, Form
from deepwell.sites.terms.binding import control_names


def name_overlap(saved: Form, names: set[str]) -> tuple[int, int]:
    """Return a key that sorts a page's forms by how like a saved form their control names are."""
    known = control_names(saved)
    return len(names & known), -len(names - known)


def find_saved(saved: Form, forms: Sequence[Form], *, same_page: bool = False) -> Form | None:
    """Return the one of a page's forms that is most like the saved form, under the saved keys.

    `same_page` says that the page has not been loaded again, so that its controls have their ids.
    """
    keys = {condition.key for condition in saved.conditions}
    ids = {control.id for control in saved.controls} if same_page else set()

    def likeness(form: Form) -> tuple[int, int, bool]:
        shared, others = name_overlap(saved, control_names(form))
        shared += len(ids.intersection(control.id for control in form.controls))
        shared += sum(c.key in keys for c in form.conditions if not c.domain.controls)
        return shared, others, form.purpose == "search"

    renamed = (with_keys_of(saved, form, same_page=same_page) for form in forms)
    found = max(renamed, key=likeness, default=None)
    return found if found and likeness(found)[0] else None


def with_keys_of(saved: Form, live: Form, *, same_page: bool = False) -> Form:
    """Return the live form under a site file's keys, which its user may have renamed."""
    counterparts = _counterparts(saved, live, same_page)
    taken = {condition.key for condition in counterparts.values()}
    taken |= {condition.key for condition in saved.conditions if _has_own_names(condition, saved)}
    keys = {}
    for condition in live.conditions:
        if counterpart := counterparts.get(condition.key):
            keys[condition.key] = counterpart.key
        elif condition.key in taken:
            keys[condition.key] = f"{condition.key}_new"
    conditions = tuple(
        _with_edits(condition, live, counterparts[condition.key], saved)
        if condition.key in counterparts
        else condition
        for condition in live.conditions
    )
    return live.model_copy(update={"conditions": conditions}).with_keys(keys)


def _counterparts(saved: Form, live: Form, same_page: bool) -> dict[str, Condition]:
    """Return for each key of the live form the saved condition with the same controls."""
    signs: list[Callable[[Condition], object]] = [lambda condition: condition.domain.controls]
    if same_page:
        # A box with no name may lose its caption once it is set, but not its id.
        signs.append(lambda condition: condition.control_ids[:1])
    found: dict[str, Condition] = {}

    def match_by(sign: Callable[[Condition], object]) -> None:
        saved_signs = [(sign(condition), condition) for condition in saved.conditions]
        for condition in live.conditions:
            if condition.key in found or not (own := sign(condition)):
                continue
            alike = [other for other_sign, other in saved_signs if other_sign == own]
            if len(alike) == 1 and alike[0] not in found.values():
                found[condition.key] = alike[0]

    for sign in [*signs, _radio_group]:
        match_by(sign)
    saved_groups = _by_identity(saved, {condition.key for condition in found.values()})
    for identity, group in _by_identity(live, found).items():
        # Conditions that are alike in these are told apart by their order.
        saved_group = saved_groups.get(identity, [])
        if len(saved_group) in (1, len(group)):
            found.update(zip((condition.key for condition in group), saved_group, strict=False))
    match_by(_key_if_nameless)
    return found


def _key_if_nameless(condition: Condition) -> str | None:
    """Return the key of a condition with no HTML name. It outlasts a small change of caption."""
    return None if condition.domain.controls else condition.key


def _radio_group(condition: Condition) -> object:
    """Return a group's caption and values. A library may make up its name on each page load."""
    options = condition.domain.options
    if len(condition.control_ids) == len(options) > 1:
        return condition.own_caption, [option.value for option in options]
    return None


def _by_identity(form: Form, matched: Collection[str]) -> dict[object, list[Condition]]:
    """Group the unmatched conditions by HTML names and caption. With no caption, by their look."""
    groups: dict[object, list[Condition]] = {}
    for condition in form.conditions:
        if condition.key not in matched:
            first = [form.control(node) for node in condition.control_ids[:1]]
            look = tuple((control.type, control.hint) for control in first)
            identity = condition.domain.controls, condition.own_caption or look
            groups.setdefault(identity, []).append(condition)
    return groups


def _has_own_names(condition: Condition, form: Form) -> bool:
    names = condition.domain.controls
    return bool(names) and sum(other.domain.controls == names for other in form.conditions) == 1


def _with_edits(condition: Condition, live: Form, kept: Condition, saved: Form) -> Condition:
    """Return a live condition with the caption, role and kind of `kept`, its saved counterpart."""
    domain = condition.domain
    if _keeps_kind(condition, live, kept, saved):
        domain = domain.model_copy(update={"kind": kept.domain.kind})
    edits = {
        "attribute": kept.attribute,
        "page_caption": kept.page_caption,
        "role": kept.role,
        "domain": domain,
    }
    return condition.model_copy(update=edits)


def _keeps_kind(condition: Condition, live: Form, kept: Condition, saved: Form) -> bool:
    """Return whether a live condition takes the saved kind, where one of the two kinds is a date.

    It does unless its boxes have changed, or have since turned out to be another widget.
    """
    parts, kept_parts = condition.domain.parts, kept.domain.parts
    kinds = {condition.domain.kind, kept.domain.kind}
    same_boxes = [part.end for part in parts] == [part.end for part in kept_parts]
    if not (parts and same_boxes) or "date" not in kinds or "enum" in kinds:
        return False
    known = saved.control(kept_parts[0].control_id).widget
    return live.control(parts[0].control_id).widget in (None, "unknown", known)
