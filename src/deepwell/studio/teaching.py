"""The actions that answer at once: clicks, fields, rules, and moving about."""

from deepwell.errors import UsageError
from deepwell.forms.model import Kind
from deepwell.sites.drivers.html import read
from deepwell.studio.asking import Role, corrected
from deepwell.studio.desk import leaves
from deepwell.studio.preview import label_of_control
from deepwell.studio.workshop import Step, Workshop


def go(
    shop: Workshop, step: Step | None = None, details: bool | None = None, page: int | None = None
) -> None:
    """Show another step, the other desk, or another of the pages in hand."""
    if step == "open" or (step == "ask" and not shop.choices.forms):
        raise UsageError("This page has no search form to ask.")
    if step != "ask" and not shop.results:
        raise UsageError("There are no results yet. Run a query first.")
    shop.step = step or shop.step
    if details is not None:
        shop.on_details = details and bool(shop.choices.details and shop.choices.details.pages)
    if page is not None:
        shop.desk.at = [shown.number for shown in shop.desk.pages].index(page)


def add(
    shop: Workshop,
    field: str,
    page: int,
    node: int,
    part: str | None = None,
    attribute: str | None = None,
) -> None:
    lesson = shop.desk.lesson
    with shop.changing(f"an example of {field}", lesson):
        lesson.add(field, shop.shelf.pages[page].node(node), part=part, attribute=attribute)


def add_field(
    shop: Workshop,
    name: str,
    group: str,
    page: int,
    node: int,
    part: str | None = None,
    attribute: str | None = None,
) -> None:
    """Start a field with its first example. With no name, it takes one from the page."""
    name, group, lesson = _plain(name), group.strip(), shop.desk.lesson
    name = name or lesson.name_for(shop.shelf.pages[page].node(node), attribute, group)
    field = f"{group}.{name}" if group else name
    if any(
        field == known for known, _, _ in leaves(lesson.wrapper.fields if lesson.wrapper else ())
    ):
        raise UsageError(f"There is a field '{field}' already. Choose another name.")
    add(shop, field, page, node, part, attribute)


def _plain(name: str) -> str:
    if "." in name:
        raise UsageError("A dot marks a field inside a group. Choose a name without one.")
    return name.strip()


def reject(shop: Workshop, field: str, page: int, node: int) -> None:
    with shop.changing(f"a rejection for {field}", shop.desk.lesson):
        shop.desk.lesson.reject(field, shop.shelf.pages[page].node(node))
        _forget_lost_fields(shop)


def reject_record(shop: Workshop, page: int, row: int) -> None:
    lesson = shop.desk.lesson
    spans = read(shop.shelf.pages[page].view, lesson.wrapper).spans
    if not 0 <= row < len(spans):
        raise UsageError("That row is not on the page. Reload the studio's tab.")
    with shop.changing("a rejected record", lesson):
        lesson.reject_record(spans[row][0])


def retract(shop: Workshop, field: str, page: int, node: int) -> None:
    with shop.changing("removing an example", shop.desk.lesson):
        shop.desk.lesson.retract(field, shop.shelf.pages[page].node(node))
        _forget_lost_fields(shop)


def rename(shop: Workshop, field: str, name: str) -> None:
    name, choices = _plain(name), shop.choices
    with shop.changing(f"renaming {field}", shop.desk.lesson):
        shop.desk.lesson.rename(field, name)
        if not shop.on_details:
            key = tuple(name if one == field else one for one in choices.key)
            shop.choose(key=key, follow=name if choices.follow == field else choices.follow)


def delete(shop: Workshop, field: str) -> None:
    with shop.changing(f"deleting {field}", shop.desk.lesson):
        shop.desk.lesson.delete(field)
        _forget_lost_fields(shop)


def clear(shop: Workshop) -> None:
    with shop.changing("clearing the fields", shop.desk.lesson):
        shop.desk.lesson.clear()
        _forget_lost_fields(shop)


def _forget_lost_fields(shop: Workshop) -> None:
    """Refuses, and undoes, a change that took away the field that detail pages hang on."""
    names, choices = shop.wrapper.field_names if shop.wrapper else [], shop.choices
    if choices.details and choices.follow and choices.follow not in names:
        shop.abandon(shop.desk.lesson)
        raise UsageError(
            f"The detail pages are reached through '{choices.follow}'. "
            "To do without it, first press Stop following on the detail page."
        )
    if not shop.on_details and not set(choices.key) <= set(names):
        shop.choose(key=())


def set_type(shop: Workshop, field: str, kind: str) -> None:
    with shop.changing(f"the type of {field}", shop.desk.lesson):
        shop.desk.lesson.set_type(field, kind)


def set_repeated(shop: Workshop, field: str, repeated: bool) -> None:
    with shop.changing(f"whether {field} is a list", shop.desk.lesson):
        shop.desk.lesson.set_repeated(field, repeated)


def set_single(shop: Workshop, single: bool) -> None:
    with shop.changing("whether the page is one record", shop.desk.lesson):
        shop.desk.lesson.set_single(single)


def edit_rule(shop: Workshop, name: str, rule: str | None = None, xpath: str = "") -> None:
    with shop.changing("an edited rule", shop.desk.lesson):
        if rule is None:
            shop.desk.edit_xpath(name, xpath)
        else:
            shop.desk.edit_rule(name, rule)


def pick_next(shop: Workshop, page: int = 0, node: int | None = None) -> None:
    """Name the paging control. With no node, it is found unaided again."""
    shown = shop.shelf.pages[page]
    if not shop.run:
        raise UsageError("A saved page has no next page. Open the studio on a URL.")
    label = None if node is None else label_of_control(shown.view, shown.node(node))
    with shop.changing("the paging control"):
        shop.choose(next_label=label)


def stop_following(shop: Workshop) -> None:
    with shop.changing("dropping the detail pages"):
        shop.choose(details=None, follow=None)


def correct_condition(
    shop: Workshop, form: int, condition: int, key: str, caption: str, role: Role, kind: Kind
) -> None:
    forms = list(shop.choices.forms)
    forms[form] = corrected(forms[form], condition, key, caption, role, kind)
    with shop.changing("a corrected condition"):
        shop.choose(forms=tuple(forms))
