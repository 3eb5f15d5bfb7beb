"""Features of a row of attribute, operator and value: the paper's TextOp, with further cells.

[x] Weight    integer    [at least v]    [      ]    [ ] null
"""

from deepwell.forms.features import roles
from deepwell.forms.features.texts import is_minor
from deepwell.forms.tokens import ControlToken, TextToken
from deepwell.forms.values import PartialCondition
from deepwell.parsing import Relation

InRow = Relation(lambda a: a.value.first.row[:1], lambda b: b.value.first.row[:1])


def names_row(text: TextToken, operator: PartialCondition) -> bool:
    """Return whether the text is the first of a row that starts with this operator."""
    control = operator.first
    if control.row[:1] != (control,) or not roles.is_operator(operator):
        return False
    own = [it for it in control.left.texts if control.id in it.container_range and not is_minor(it)]
    return own[-1:] == [text]


def switches_row(switch: PartialCondition, operator: PartialCondition) -> bool:
    """Return whether a labelled checkbox starts the row, and an operator comes next."""
    leads = switch.first.row[:2] == (switch.first, operator.first)
    return leads and switch.kind == "flag" and bool(switch.labels) and roles.is_operator(operator)


def holds_value(head: PartialCondition, value: PartialCondition) -> bool:
    """Return whether the value is the one that the row's operator compares with."""
    rest = head.first.row[head.first.row.index(head.first) + 1 :]
    fields = [it for it in rest if it.shown and not it.is_checkable] or rest
    if value.first is not fields[0] or value.last not in rest:
        return False
    return value.kind != "flag" and (value.kind != "enum" or roles.is_comparing(head))


def continues_row(row: PartialCondition, cell: PartialCondition) -> bool:
    """Return whether the cell is the row's next checkbox, or a box for another operator."""
    free = (it for it in row.first.row if it not in row.all_controls and _is_extra(it, row))
    return cell.controls == (next(free, None),)


def _is_extra(control: ControlToken, row: PartialCondition) -> bool:
    is_hidden_box = row.operators[0].first.shown and not control.shown
    return control.type == "checkbox" or is_hidden_box
