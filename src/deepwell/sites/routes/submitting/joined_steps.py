"""Makes one submission of the steps of a form."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.forms.model import Form
from deepwell.forms.steps import offered
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.form_steps import with_step


def joined(earlier: Submission, own: Submission, step: int) -> Submission:
    """Return a step's submission together with those before it.

    Step 0 replaces them, as when a page of results takes the whole query anew.
    """
    if earlier.by == "none":
        return own
    # Plain HTTP would look for this form on the site's first page.
    own = replace(own, sent_form=None)
    if not step or not own.form:
        return own
    keys = {constraint.key for constraint in earlier.constraints}
    added = [replace(it, step=step) for it in own.constraints if it.key not in keys]
    return replace(
        own,
        form=joined_form(earlier, own.form, step),
        constraints=[*earlier.constraints, *added],
        conditions=_joined_conditions(earlier.conditions, own.conditions),
        requests=[*earlier.requests, *own.requests],
        first_exchange=earlier.first_exchange,
    )


def joined_form(earlier: Submission, form: Form, step: int) -> Form:
    """Return the form of the steps that were sent, with the conditions that this one adds."""
    if not step or not earlier.form:
        return form
    known = {condition.identity for condition in earlier.form.conditions}
    # An earlier page may have had a control of this step, hidden or with no options.
    revealed = {condition.identity for condition in offered(form)} - earlier.offered
    new = [it for it in form.conditions if it.identity in revealed or it.identity not in known]
    return with_step(earlier.form, form, new, step)


def _joined_conditions(
    earlier: Sequence[ActiveCondition], own: Sequence[ActiveCondition]
) -> list[ActiveCondition]:
    """Return the user's conditions, and then the defaults for the keys that those leave alone."""
    asked = dict.fromkeys(it for it in (*earlier, *own) if not it.default)
    keys = set(map(_key, asked))
    defaults = {_key(it): it for it in (*earlier, *own) if it.default and _key(it) not in keys}
    return [*asked, *defaults.values()]


def _key(condition: ActiveCondition) -> str:
    return condition.text.partition("=")[0]
