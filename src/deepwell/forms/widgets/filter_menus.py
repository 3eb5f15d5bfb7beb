"""A native select that adds a filter for the option that is chosen, and is no condition itself."""

from deepwell.forms.model import Choice, Condition, Form
from deepwell.forms.widgets.page import WidgetPage
from deepwell.language import actions, forms
from deepwell.language.matching import split_identifiers


def may_add_filters(form: Form, condition: Condition) -> bool:
    """Return whether a select is worth trying: it says "Add filter", or its form cannot send it."""
    options = condition.domain.options
    if len(options) < 2 or condition.operators or condition.opener or condition.role != "filter":
        return False
    control = form.control(options[0].control_id)
    if control.type != "select" or not options[0].selected:
        return False
    names = condition.attribute or "", options[0].label, split_identifiers(control.name or "")
    if any(actions.ADDS.search(name) and forms.FILTER_NOUNS.search(name) for name in names):
        return True
    is_sent = form.submit is not None and any(other.name for other in form.controls)
    return is_sent and not control.name and not options[0].value


def add_filter(page: WidgetPage, option: Choice) -> list[int]:
    """Choose an option. Return the boxes and lists that have come, or else undo the choice."""
    menu = option.control_id
    before = page.call("read", menu)
    page.call("watch", menu)
    page.call("select", menu, [option.value])
    page.wait(menu)
    found = page.call("brought", menu)
    controls: list[int] = found["others"] if found else []
    if not controls and before is not None:
        page.call("select", menu, before)
        page.wait(menu)
    return controls
