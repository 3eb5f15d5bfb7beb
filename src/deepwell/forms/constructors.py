"""The constructors of the grammar's productions: what each builds from its components."""

from typing import Literal

from deepwell.forms.features import FORMS, dates, modifiers, texts
from deepwell.forms.features.inner_captions import inner_caption
from deepwell.forms.model import ValuePart
from deepwell.forms.tokens import ControlToken, TextToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms


def control_value(control: ControlToken) -> PartialCondition:
    """Return the value of one control alone, with no caption."""
    if control.is_checkable:
        label = texts.trim(control.label or control.title)
        option = control.choice(label, control.value, control.checked)
        return PartialCondition("flag", (control,), (option,))
    if control.is_select:
        choices = tuple(control.choice(*option) for option in control.options)
        return PartialCondition("enum", (control,), choices)
    has_format = forms.DATE_FORMAT.search(control.placeholder)
    has_picker = "datepicker" in control.markup.lower()
    is_date = control.is_date or (control.type == "text" and (has_format or has_picker))
    parts = (ValuePart(control_id=control.node),)
    return PartialCondition("date" if is_date else "text", (control,), parts=parts)


def rbu(text: TextToken, value: PartialCondition) -> PartialCondition:
    """Return the paper's radio button unit: a radio or checkbox, labelled by the text."""
    option = value.options[0].model_copy(update={"label": texts.trim(text.text) or text.text})
    return value.replace(options=(option,), option_texts=(text,))


def rb_list(members: list[PartialCondition]) -> PartialCondition:
    """Return one enum of all the members' options. A lone member stays a flag."""
    controls = tuple(control for member in members for control in member.controls)
    if len(controls) == 1:
        return members[0]
    choices = [option for member in members for option in member.options]
    labels = tuple(text for member in members for text in member.option_texts)
    # In a matrix, an option has no text of its own: its row or its column names it.
    in_row = controls[0].box.same_row(controls[1].box)
    heading_of = texts.column_heading if in_row else texts.row_heading
    borrowed = {i: heading_of(it) for i, it in enumerate(controls) if not choices[i].label}
    for i, label in borrowed.items():
        choices[i] = choices[i].model_copy(update={"label": label or choices[i].value})
    in_matrix = not in_row and 2 * sum(map(bool, borrowed.values())) > len(controls)
    value = PartialCondition("enum", controls, tuple(choices))
    return value.replace(option_texts=labels, in_matrix=in_matrix)


def with_caption(text: TextToken, value: PartialCondition, cost: float) -> PartialCondition:
    return value.replace(caption=texts.caption_in(text), caption_token=text, caption_cost=cost)


def with_inner_caption(value: PartialCondition) -> PartialCondition:
    caption, features = inner_caption(value)
    return value.replace(caption=caption, caption_cost=FORMS.cost(features))


def date(*values: PartialCondition) -> PartialCondition:
    """Return one date of these parts."""
    parts = tuple(
        ValuePart(control_id=value.first.node, unit=unit, options=value.options)
        for value, unit in zip(values, dates.units_of(values), strict=True)
    )
    controls = tuple(value.first for value in values)
    # A heading that is centred over the whole date has become a later part's caption.
    headed = (
        v for v in values[1:] if v.caption_token and v.caption_token.order < controls[0].order
    )
    named = next((value for value in headed if not dates.names_a_unit(value.caption)), values[0])
    whole = values[0].with_caption_of(named)
    return whole.replace(kind="date", controls=controls, options=(), parts=parts)


def _range_end(value: PartialCondition, end: Literal["low", "high"]) -> list[ValuePart]:
    parts = value.parts or (ValuePart(control_id=value.first.node, options=value.options),)
    return [part.model_copy(update={"end": end}) for part in parts]


def range_of(low: PartialCondition, high: PartialCondition) -> PartialCondition:
    parts = (*_range_end(low, "low"), *_range_end(high, "high"))
    controls = low.controls + high.controls
    # A caption over both ends may have gone to the later one.
    heads_both = high.caption_token and high.caption_token.order < low.first.order
    named = low.with_caption_of(high) if heads_both and not low.caption_token else low
    return named.replace(kind="range", controls=controls, options=(), parts=parts)


def reversed_range(high: PartialCondition, low: PartialCondition) -> PartialCondition:
    parts = (*_range_end(low, "low"), *_range_end(high, "high"))
    return range_of(high, low).replace(parts=parts)


def split_value(*values: PartialCondition) -> PartialCondition:
    """Return one value that is typed into several text boxes."""
    controls, parts = tuple(it.first for it in values), tuple(it.parts[0] for it in values)
    return values[0].replace(controls=controls, parts=parts)


def with_heading(text: TextToken, value: PartialCondition) -> PartialCondition:
    return value.replace(caption=texts.caption_in(text), caption_token=text)


def with_hint(text: TextToken, value: PartialCondition) -> PartialCondition:
    kind = "date" if value.kind == "text" and forms.DATE_FORMAT.search(text.text) else value.kind
    return value.replace(kind=kind, hint=text.text)


def with_operator(subject: PartialCondition, operator: PartialCondition) -> PartialCondition:
    if modifiers.lends_caption(subject, operator):
        subject = subject.with_caption_of(operator)
    return subject.replace(operators=(*subject.operators, operator))


def with_scope(subject: PartialCondition, scope: PartialCondition) -> PartialCondition:
    if modifiers.lends_caption(subject, scope):
        subject = subject.with_caption_of(scope)
    elif not subject.caption_token and not subject.has_confident_caption:
        # "Search field 2", for screen readers, does not say what the box searches.
        subject = subject.replace(caption="")
    return subject.replace(scopes=(*subject.scopes, scope))


def with_enabling_radios(radios: PartialCondition, value: PartialCondition) -> PartialCondition:
    named = value.with_caption_of(radios) if radios.caption else value
    return named.replace(caption=radios.caption or radios.labels[-1], operators=(radios,))


def with_choice_of_date(choice: PartialCondition, value: PartialCondition) -> PartialCondition:
    named = value.with_caption_of(choice) if choice.caption_token else value
    return named.replace(scopes=(choice,))


def switched_row(switch: PartialCondition, operator: PartialCondition) -> PartialCondition:
    text = next(iter(switch.option_texts), None)
    return operator.replace(caption=switch.labels[0], caption_token=text, switch=switch)


def captioned_row(text: TextToken, operator: PartialCondition) -> PartialCondition:
    return with_caption(text, operator, FORMS.cost({"row_with_caption": 1}))


def row_with_value(head: PartialCondition, value: PartialCondition) -> PartialCondition:
    """Return a row's condition. `head` is its operator, which has its caption and its switch."""
    return value.with_caption_of(head).replace(operators=(head,), switch=head.switch)


def with_cell(row: PartialCondition, cell: PartialCondition) -> PartialCondition:
    """Return the row with a checkbox as one more operator, or with a hidden alternative."""
    if cell.kind != "flag":
        return row.replace(alternatives=(*row.alternatives, cell))
    label = cell.options[0].label or texts.column_heading(cell.first)
    flag = cell.replace(options=(cell.options[0].model_copy(update={"label": label}),))
    return row.replace(operators=(*row.operators, flag))


def builder_row(
    column: PartialCondition, operator: PartialCondition, value: PartialCondition
) -> PartialCondition:
    if column.caption_token and not value.caption_token:
        value = value.with_caption_of(column)
    return value.replace(scopes=(column,), operators=(operator,))
