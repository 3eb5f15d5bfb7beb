"""Puts values into single controls of every kind, and reads them back."""

import re
from datetime import date

from deepwell.errors import UsageError, suggest
from deepwell.forms.model import Choice, Condition, Control, Form
from deepwell.forms.widgets.calendars import Calendar, pick_days, type_segments
from deepwell.forms.widgets.lists import ScriptedList, option_key
from deepwell.forms.widgets.page import NotSetError, WidgetPage
from deepwell.forms.widgets.sliders import Slider
from deepwell.language.matching import match_key
from deepwell.sites.routes.submitting.http_form import too_long
from deepwell.sites.terms import dates
from deepwell.sites.terms.choices import means_any
from deepwell.sites.terms.control_values import ControlValue, ControlValues
from deepwell.values.date_formats import format_hint, hinted_format, write_date
from deepwell.values.labels import without_count
from deepwell.values.numbers import cell_number, number_in_label, plain_number
from deepwell.values.shown_dates import shows_day

_SCRIPTED = ("list", "calendar", "segments", "slider")


class ControlSetter:
    """Sets the controls of one tab. A scripted widget is read back as it is set."""

    def __init__(self, page: WidgetPage) -> None:
        self.values: ControlValues = {}
        """What the controls were set to, a picked date as its box then had it."""
        self.typed: list[int] = []
        """The plain boxes that were typed in."""
        self.date_hints: dict[str, str] = {}
        """The formats that calendars were seen to write, by the name of their box."""
        self.key_by_key = False
        """Whether to send each character as a key, which an input mask may need."""
        self.takes_bare_word = False
        """Whether the box that is being set is searched by any words."""
        self._page = page
        self._requests_before = page.tab.requests_started
        self._picked: set[int] = set()
        self._left: dict[str, object] = {}

    @property
    def has_sent_request(self) -> bool:
        """Return whether the page made a request when the latest condition was set."""
        return self._page.tab.requests_started != self._requests_before

    def put_all(self, form: Form, condition: Condition, values: ControlValues) -> bool:
        """Set a condition's controls. Return False if the page drew them anew before the last."""
        page, document = self._page, self._page.document
        self._requests_before = page.tab.requests_started
        days = {
            node: value
            for node, value in values.items()
            if isinstance(value, dates.WrittenDate) and form.control(node).widget == "calendar"
        }
        holders = {part.control_id for part in condition.domain.parts}
        others = [node for node in values if node not in days]
        # Operators come first, since one may change the kind of box, and may empty it.
        for node in sorted(others, key=lambda node: node in holders):
            control = form.control(node)
            if page.document != document or page.is_gone(node):
                return False
            if self._put(control, values[node], condition) == "disabled":
                raise _switched_off(condition)
            self.values[node] = values[node]
            if len(values) > 1:
                page.wait(node)
        if days:
            self._put_days(form, days)
        if len(days) == 1:
            self._check_open_end(condition, days)
        return True

    def _check_open_end(self, condition: Condition, days: dict[int, dates.WrittenDate]) -> None:
        """Raise if a range picker has made one day of a range that has only one end."""
        ends = [part.control_id for part in condition.domain.parts if part.end]
        day = next(iter(days.values())).days[0]
        for node in ends:
            if node not in days and shows_day(self._page.call("read", node) or "", day):
                raise UsageError(
                    f"'{condition.key}' has a calendar that needs both ends of a range."
                )

    def _put(self, control: Control, value: ControlValue, condition: Condition) -> object:
        page, node = self._page, control.id
        if isinstance(value, tuple):
            return self._choose(control, value, condition)
        if isinstance(value, bool) or control.widget not in _SCRIPTED:
            return self.put(control, value, condition)
        if control.widget == "slider" and (value or control.value):
            end = next((p.end for p in condition.domain.parts if p.control_id == node), None)
            Slider(page, node).move_to(float(value or ("-inf" if end == "low" else "inf")), end)
        elif control.widget == "segments" and (value or control.value):
            type_segments(
                page, node, value.days[0] if isinstance(value, dates.WrittenDate) else None
            )
        elif control.widget == "calendar" and (value or control.value):
            cross = None if value else page.call("crossOf", node, "")
            if cross is None:
                self.put(control, value)
            else:
                page.click(cross)
            page.close(node)
        return None

    def _choose(self, control: Control, wanted: tuple[Choice, ...], condition: Condition) -> object:
        page, node = self._page, control.id
        parts = (option for part in condition.domain.parts for option in part.options)
        choices = (*condition.domain.options, *parts, *condition.scopes, *condition.operators)
        offered = [each for each in choices if each.control_id == node]
        chosen = [each for each in offered if each.selected]
        if control.widget == "list":
            if chosen or not all(map(means_any, wanted)):
                ScriptedList(page, node).choose(wanted, offered)
            return None
        # The script that draws a select need not watch the hidden one.
        if set(wanted) != set(chosen) and page.call("hasFace", node):
            try:
                ScriptedList(page, node).choose([each for each in wanted if each.label], offered)
            except NotSetError:
                page.close(node)
        return self.put(control, wanted)

    def put(
        self, control: Control, value: ControlValue, condition: Condition | None = None
    ) -> object:
        """Set a native control. Without a condition, no suggestions are looked for."""
        page, node = self._page, control.id
        if isinstance(value, bool):
            return page.call("check", node, value)
        if isinstance(value, tuple):
            return page.call("select", node, [choice.value for choice in value])
        outcome = page.call("prepare", node, value)
        if isinstance(outcome, int):
            raise too_long(value, outcome)
        if value and control.widget not in _SCRIPTED:
            self.typed.append(node)
        if outcome == "type":
            if condition:
                page.call("watch", node)
            page.tab.type(value, key_by_key=self.key_by_key)
            if condition:
                self._take_suggestion(control, value, condition)
            page.call("leave", node)
            if self.takes_bare_word and node not in self._picked:
                self._type_again_if_dropped(node, value)
        return outcome

    def _type_again_if_dropped(self, node: int, text: str) -> None:
        """Stay in a box that is emptied when it is left, since its hits go with the text."""
        page = self._page
        page.wait(node)
        if page.call("read", node) == "" and page.call("prepare", node, text) == "type":
            page.tab.type(text, key_by_key=self.key_by_key)

    def _take_suggestion(self, control: Control, text: str, condition: Condition) -> None:
        self._page.settle()
        if not (offer := self._page.call("suggestions", control.id)):
            return
        nodes = [node for node, _ in offer["options"]]
        labels = [label for _, label in offer["options"]]
        # A keyword box's suggestions are other searches, unless a hidden field needs one.
        is_keyword = condition.role == "keyword"
        required = offer["namesake"] or (offer["neighbour"] and not is_keyword)
        # What comes in the page itself may be the results.
        is_offer = control.suggests or offer["floats"]
        if not labels or not (required or (is_offer and not is_keyword)):
            return
        matches = _suggestions_for(text, labels, takes_part=required)
        if len(matches) == 1:
            self._page.click(nodes[matches[0]])
            self._picked.add(control.id)
        elif matches or (required and control.suggests):
            raise UsageError(
                f"'{condition.key}' takes one of its suggestions, and '{text}' is not just one. "
                + suggest(text, labels, "suggestions")
            )

    def _put_days(self, form: Form, values: dict[int, dates.WrittenDate]) -> None:
        page, boxes = self._page, [form.control(node) for node in values]
        try:
            pick_days(page, {node: value.days for node, value in values.items()})
        except NotSetError:
            can_type = all((page.call("describe", node) or {}).get("isTyped") for node in values)
            if not can_type or any(len(value.days) > 1 for value in values.values()):
                raise
            for box in boxes:
                self._type_day(box, boxes, values[box.id].days[0])
        for box in boxes:
            self.values[box.id] = text = page.call("read", box.id) or ""
            if box.name and (hint := format_hint(text, values[box.id].days[0])):
                self.date_hints[box.name] = hint

    def _type_day(self, box: Control, boxes: list[Control], day: date) -> None:
        """Type a day that the calendar does not reach, in the format that the calendar writes."""
        calendar = Calendar(self._page, box.id)
        template = dates.date_format(box, boxes)
        if not template and (sample := calendar.pick_sample()):
            calendar.close()
            template = hinted_format(format_hint(calendar.shown(), sample) or "")
        if template:
            self.put(box, write_date(day, template))
            calendar.close()
            self._page.settle()
        if not shows_day(calendar.shown(), day):
            raise NotSetError(f"it does not take {day}")

    def holds(self, form: Form, values: ControlValues) -> bool:
        """Return whether the controls have these values. No slider is read here."""
        return all(self._holds(form.control(node), value) for node, value in values.items())

    def holds_texts(self, form: Form, values: ControlValues) -> bool:
        """Return whether the boxes and calendars have theirs. A script may rewrite one late."""
        texts: ControlValues = {
            node: value
            for node, value in values.items()
            if isinstance(value, str) and form.control(node).widget in (None, "unknown", "calendar")
        }
        return self.holds(form, texts)

    def _holds(self, control: Control, value: ControlValue) -> bool:
        if control.widget in _SCRIPTED:
            return self._widget_holds(control, value)
        held = self._page.call("read", control.id)
        if isinstance(value, tuple):
            return not isinstance(held, list) or set(held) == {choice.value for choice in value}
        if isinstance(value, str) and isinstance(held, str):
            # A suggestion replaces the text.
            return control.id in self._picked or is_same_value(value, held)
        return held in (value, None)

    def _widget_holds(self, control: Control, value: ControlValue) -> bool:
        if isinstance(value, tuple):
            chosen = set(map(option_key, ScriptedList(self._page, control.id).shown()))
            return all(option_key(choice.label) in chosen for choice in value)
        if not value:
            return True
        shown = control.value
        if control.widget == "calendar":
            shown = Calendar(self._page, control.id).shown() or shown
        if isinstance(value, dates.WrittenDate):
            return all(shows_day(shown, day) for day in value.days)
        return control.widget == "calendar" and is_same_value(str(value), shown)

    def leave(self, key: str, form: Form, condition: Condition) -> None:
        """Remember how a condition's widgets look, now that they were shown to be set."""
        self._left[key] = self._look(form, condition)

    def is_as_left(self, key: str, form: Form, condition: Condition) -> bool:
        look = self._left.get(key)
        return look is not None and look == self._look(form, condition)

    def _look(self, form: Form, condition: Condition) -> object:
        """Return what a condition's controls show, or None if it has no scripted widget."""
        controls = [form.control(node) for node in condition.control_ids]
        if not any(control.widget in _SCRIPTED for control in controls):
            return None
        actions = {"slider": "ownNumber", "segments": "segmentsOf", None: "read"}
        looks = [self._page.call(actions.get(c.widget, "shownIn"), c.id) for c in controls]
        return _without_counts(looks)


def _switched_off(condition: Condition) -> UsageError:
    needed = "the condition that it depends on"
    if condition.depends_on:
        needed = f"'{condition.depends_on}'"
    return UsageError(f"The form has '{condition.key}' switched off. Set {needed} too.")


def _suggestions_for(text: str, labels: list[str], *, takes_part: bool) -> list[int]:
    """Return the place of the suggestion that is the text, or else of those that contain it."""
    wanted, keys = match_key(text), [match_key(label) for label in labels]
    if wanted in keys:
        return [keys.index(wanted)]
    if not takes_part:
        return []
    with_words = [place for place, key in enumerate(keys) if f" {wanted} " in f" {key} "]
    return with_words or [place for place, key in enumerate(keys) if key.startswith(wanted)]


def _without_counts(look: object) -> object:
    """Return a look without the counts beside options, which change with other conditions."""
    if isinstance(look, list):
        return [_without_counts(item) for item in look]
    return without_count(look) if isinstance(look, str) else look


def is_same_value(typed: str, held: str) -> bool:
    """Return whether a box holds what was typed, though an input mask may have changed its look."""
    if typed == held or not typed:
        return True
    if (number := plain_number(typed)) is not None:
        readings = {cell_number(held, "."), cell_number(held, ",")}
        if readings != {None}:
            return number in readings
        # A mask may add a unit.
        if number_in_label(held) == number:
            return True
    if isinstance(typed, dates.WrittenDate):
        # A time of day may follow.
        return _letters(held).startswith(_letters(typed))
    # A mask may put a fixed prefix before the text.
    return _letters(held).endswith(_letters(typed))


def _letters(text: str) -> str:
    return re.sub(r"\W", "", match_key(text))
