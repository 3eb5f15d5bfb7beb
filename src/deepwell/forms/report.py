"""Forms as `deepwell forms` prints them: the JSON, and the explanation."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from deepwell.forms.model import Choice, Form

if TYPE_CHECKING:
    from deepwell.forms.analysis import Analysis


def explanation(analyses: Iterable["Analysis"]) -> str:
    """Each form's parse trees, and which preference removed what."""
    return "\n\n".join(
        f"Form {number} ({it.form.purpose})\n{it.parse.explain()}"
        for number, it in enumerate(analyses, 1)
    )


def forms_json(source: str, forms: Iterable[Form]) -> dict[str, Any]:
    """A page's line of `deepwell forms --json`."""
    return {"source": source, "forms": [_form_json(form) for form in forms]}


def _form_json(form: Form) -> dict[str, Any]:
    conditions = []
    for condition in form.conditions:
        domain: dict[str, Any] = {
            "kind": condition.domain.kind,
            "controls": list(condition.domain.controls),
        }
        if condition.domain.kind == "enum":
            domain["options"] = _choices_json(condition.domain.options)
            domain["multiple"] = condition.domain.multiple
        conditions.append(
            {
                "key": condition.key,
                "attribute": condition.attribute,
                "role": condition.role,
                "operators": _choices_json(condition.operators),
                "scopes": _choices_json(condition.scopes),
                "domain": domain,
            }
        )
    return {
        "purpose": form.purpose,
        "conditions": conditions,
        "conflicts": list(form.conflicts),
        "missing": list(form.missing),
        "budget_spent": form.budget_spent,
    }


def _choices_json(choices: Iterable[Choice]) -> list[dict[str, Any]]:
    return [{"label": it.label, "control": it.control, "value": it.value} for it in choices]
