"""Forms as `deepwell forms` prints them: the JSON, and the explanation."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from deepwell.forms.model import Choice, Condition, Form

if TYPE_CHECKING:
    from deepwell.forms.analysis import Analysis


def explanation(analyses: Iterable["Analysis"]) -> str:
    """Return each form's parse trees as text, with which preference removed what."""
    return "\n\n".join(
        "\n".join(
            [f"Form {number} ({it.form.purpose})", *(p.parse.explain() for p in (it, *it.parts))]
        )
        for number, it in enumerate(analyses, 1)
    )


def forms_json(source: str, forms: Iterable[Form]) -> dict[str, Any]:
    """Return a page's line of `deepwell forms --json`."""
    return {"source": source, "forms": [_form_json(form) for form in forms]}


def _form_json(form: Form) -> dict[str, Any]:
    parse = form.model_dump(mode="json", include={"conflicts", "missing", "budget_spent"})
    conditions = list(map(_condition_json, form.conditions))
    return {"purpose": form.purpose, "conditions": conditions, **parse}


def _condition_json(condition: Condition) -> dict[str, Any]:
    domain = condition.domain
    options = {"options": _choices_json(domain.options), "multiple": domain.multiple}
    options |= {"partial": True} if domain.partial else {}
    fields = {"kind": domain.kind, "controls": list(domain.controls)}
    return {
        "key": condition.key,
        "attribute": condition.attribute,
        "role": condition.role,
        "operators": _choices_json(condition.operators),
        "scopes": _choices_json(condition.scopes),
        "domain": {**fields, **options} if domain.kind == "enum" else fields,
        **({"depends_on": condition.depends_on} if condition.depends_on else {}),
    }


def _choices_json(choices: Iterable[Choice]) -> list[dict[str, Any]]:
    return [{"label": it.label, "control": it.control, "value": it.value} for it in choices]
