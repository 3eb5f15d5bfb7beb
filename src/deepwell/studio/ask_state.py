"""The Ask step as JSON: each form's conditions, and what their inputs hold."""

from typing import Any

from deepwell.forms.model import Condition, Form
from deepwell.sites.terms.active_conditions import can_be_cleared
from deepwell.sites.terms.binding import is_builder_row, scope_key, takes_range
from deepwell.sites.terms.choices import is_prompt, lasting_word, means_any
from deepwell.sites.terms.dates import holds_dates
from deepwell.studio.checked_query import has_box, has_unseen_options
from deepwell.studio.form_edits import possible_kinds
from deepwell.studio.form_inputs import default_input, inputs_of, operator_name
from deepwell.studio.session import StudioSession


def ask_state(session: StudioSession) -> dict[str, Any]:
    """Return the page's forms. Only their `inputs` depend on the query that was last asked."""
    forms = [
        {
            "conditions": [
                _condition_state(seen.form, condition) | {"boxes": seen.boxes_of(condition)}
                for condition in seen.form.conditions
            ],
            "inputs": inputs_of(session.site_for(index)).model_dump(),
            "pictured": bool(seen.picture),
        }
        for index, seen in enumerate(session.choices.forms)
    ]
    last_asked = session.run.form_index if session.run else None
    return {"forms": forms, "asked": last_asked or 0}


def _condition_state(form: Form, condition: Condition) -> dict[str, Any]:
    domain, operators = condition.domain, condition.operators
    hints = (form.control(part.control_id).hint for part in domain.parts)
    options = [option for option in domain.options if not means_any(option)]
    return {
        "key": condition.key,
        "caption": condition.attribute or "",
        "role": condition.role,
        "kind": domain.kind,
        "kinds": possible_kinds(domain),
        "multiple": domain.multiple,
        "step": form.step_of(condition),
        **_widget_state(form, condition),
        "hint": next(filter(None, hints), ""),
        "options": [[lasting_word(o, domain.options), o.label or o.value] for o in options],
        "operators": [[operator_name(o, operators), o.label or o.value] for o in operators],
        "scopes": [[scope_key(s), s.label] for s in condition.scopes if not is_prompt(s)],
        "preselected": default_input(form, condition).model_dump(),
    }


def _widget_state(form: Form, condition: Condition) -> dict[str, bool]:
    """Return what a condition's controls can be asked, beyond its kind."""
    domain = condition.domain
    ids = condition.control_ids
    widget = form.control(ids[0]).widget if ids else None
    has_ends = any(part.end for part in domain.parts)
    return {
        "dated": domain.kind != "enum" and holds_dates(form, condition),
        "has_box": has_box(condition),
        "has_ends": has_ends,
        "may_span": takes_range(form, condition) and not has_ends and not condition.operators,
        "may_repeat": widget in ("list", "link"),
        "may_add_rows": is_builder_row(condition),
        "has_more": has_unseen_options(condition),
        "clearable": can_be_cleared(form, condition),
    }
