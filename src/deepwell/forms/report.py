"""Forms as `deepwell forms` prints them: the JSON, and the explanation."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from deepwell.credentials import redact
from deepwell.forms.model import Choice, Condition, Form

if TYPE_CHECKING:
    from deepwell.forms.analysis import Analysis


def explanation(analyses: Iterable["Analysis"]) -> str:
    """Return each form's chosen trees with their features, and what they were chosen over."""
    return "\n\n".join(
        "\n".join([f"Form {number} ({it.form.purpose})", *map(_explained, (it, *it.parts))])
        for number, it in enumerate(analyses, 1)
    )


def _explained(analysis: "Analysis") -> str:
    from deepwell.forms.features import FORMS
    from deepwell.parsing.instance import feature_difference

    parse, lines, reading = analysis.parse, [], analysis.merged.selection.cheapest
    for tree, rival, margin in analysis.merged.rivals:
        change = feature_difference(reading(having=rival), reading(having=tree))
        lines.append(f"chose {parse.quote(tree)}")
        lines.append(f"    over {parse.quote(rival)} by {margin:.2f}: {FORMS.reasons(change)}")
    return "\n".join([parse.explain(analysis.merged.trees), *lines])


def forms_json(source: str, forms: Iterable[Form]) -> dict[str, Any]:
    """Return a page's line of `deepwell forms --json`."""
    return redact({"source": source, "forms": [_form_json(form) for form in forms]})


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
