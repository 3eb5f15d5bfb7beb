"""The actions that label nodes, and that edit fields and rules."""

from deepwell.errors import UsageError
from deepwell.pages.tree import Node
from deepwell.sites.routes.reading.records import read
from deepwell.studio.confirmation import UnconfirmedError, samples_of, summary_of
from deepwell.studio.editor import row_keys
from deepwell.studio.session import StudioSession
from deepwell.wrappers.patterns import leaf_fields


def add(
    session: StudioSession,
    field: str,
    page: int,
    node: int,
    part: str | None = None,
    attribute: str | None = None,
    offset: int | None = None,
) -> None:
    with session.undoable(f"an example of {field}", lesson := session.editor.lesson):
        picked = session.store.pages[page].node(node)
        lesson.add(field, picked, part=part, attribute=attribute, offset=offset)
        _confirm_restored_kinds(session)
    _report_changes(session)


def _confirm_restored_kinds(session: StudioSession) -> None:
    """Ask before a click takes back the rejection of a whole kind, which acts on every page."""
    lesson = session.editor.lesson
    if session.is_confirmed or not (kinds := lesson.restored_kinds()):
        return
    message = (
        f"You rejected everything that {' or '.join(kinds)}. This takes that back on any page."
    )
    if changes := lesson.side_effects():
        message += f" It would also {summary_of(changes)}."
    raise UnconfirmedError("Take the others too?", message, "Take them all", samples_of(changes))


def _report_changes(session: StudioSession) -> None:
    if changes := session.editor.lesson.changes():
        summary = summary_of(changes, is_done=True)
        session.outcome = f"{summary[0].upper()}{summary[1:]}."


def add_field(
    session: StudioSession,
    name: str,
    group: str,
    page: int,
    node: int,
    part: str | None = None,
    attribute: str | None = None,
    offset: int | None = None,
) -> None:
    """Start a field with its first example. An empty name is taken from the page."""
    name, group, lesson = _checked_name(name), group.strip(), session.editor.lesson
    name = name or lesson.name_for(session.store.pages[page].node(node), attribute, group)
    field = f"{group}.{name}" if group else name
    if lesson.wrapper and any(field == known for known, *_ in leaf_fields(lesson.wrapper.fields)):
        raise UsageError(f"There is a field '{field}' already. Choose another name.")
    add(session, field, page, node, part, attribute, offset)


def _checked_name(name: str) -> str:
    if "." in name:
        raise UsageError("A dot marks a field inside a group. Choose a name without one.")
    return name.strip()


def reject(
    session: StudioSession, field: str, page: int, node: int | None = None, row: str = ""
) -> None:
    """Reject a node as a value or, with no node, the first value in a row's cell."""
    with session.undoable(f"a rejection for {field}", lesson := session.editor.lesson):
        if node is None:
            lesson.reject_cell(field, _row_node(session, page, row))
        else:
            lesson.reject(field, session.store.pages[page].node(node))
    _report_rejection(session)


def reject_record(session: StudioSession, page: int, row: str) -> None:
    with session.undoable("a rejected record", session.editor.lesson):
        session.editor.lesson.reject_record(_row_node(session, page, row))
    _report_rejection(session)


def _report_rejection(session: StudioSession) -> None:
    """Say what a rejection changed, and that it reaches its record on other pages too."""
    _report_changes(session)
    if session.outcome:
        session.outcome += " This also holds if the same record turns up on another page."


def _row_node(session: StudioSession, page: int, row: str) -> Node:
    """Return the first node of a row, named by its key: its number changes when another goes."""
    found = read(session.store.pages[page].view, session.editor.lesson.wrapper)
    spans = dict(zip(row_keys(found), found.spans, strict=True))
    if row not in spans:
        raise UsageError("That row is no longer in the table.")
    return spans[row][0]


def generalise(session: StudioSession) -> None:
    """Apply the last correction to the values or rows like it too."""
    with session.undoable("a broader rule", session.editor.lesson):
        session.editor.lesson.generalise()
    _report_changes(session)


def retract(session: StudioSession, example: int) -> None:
    """Forget an example or a rejection, named by its number."""
    lesson = session.editor.lesson
    examples = lesson.examples
    if not 0 <= example < len(examples):
        raise UsageError("That example is no longer in the list.")
    with session.undoable("removing an example", lesson):
        lesson.forget(examples[example])
        _check_removed_fields(session)
    _report_changes(session)


def rename(session: StudioSession, field: str, name: str) -> None:
    name, choices = _checked_name(name), session.choices
    with session.undoable(f"renaming {field}", session.editor.lesson):
        session.editor.lesson.rename(field, name)
        if not session.on_details:
            key = tuple(name if each == field else each for each in choices.key)
            session.choose(key=key, follow=name if choices.follow == field else choices.follow)


def delete(session: StudioSession, field: str) -> None:
    with session.undoable(f"deleting {field}", session.editor.lesson):
        session.editor.lesson.delete(field)
        _check_removed_fields(session)


def clear(session: StudioSession) -> None:
    with session.undoable("clearing the fields", session.editor.lesson):
        session.editor.lesson.clear()
        _check_removed_fields(session)


def _check_removed_fields(session: StudioSession) -> None:
    """Drop the key if a field of it is gone. Refuse to lose the field with the detail links."""
    names, choices = session.wrapper.field_names if session.wrapper else [], session.choices
    if choices.details and choices.follow and choices.follow not in names:
        raise UsageError(
            f"The detail pages are reached through '{choices.follow}'. "
            "To do without it, first press Stop following on the detail page."
        )
    if not session.on_details and not set(choices.key) <= set(names):
        session.choose(key=())


def set_type(session: StudioSession, field: str, kind: str) -> None:
    with session.undoable(f"the type of {field}", session.editor.lesson):
        session.editor.lesson.set_type(field, kind)
    _report_changes(session)


def set_trim(
    session: StudioSession, field: str, after: str = "", before: str = "", split: str = ""
) -> None:
    """Keep the text between two marks, and split it. With none of them, keep the whole text."""
    with session.undoable(f"the trim of {field}", session.editor.lesson):
        session.editor.lesson.set_trim(field, after=after, before=before, split=split)
    _report_changes(session)


def set_repeated(session: StudioSession, field: str, repeated: bool) -> None:
    with session.undoable(f"whether {field} is a list", session.editor.lesson):
        session.editor.lesson.set_repeated(field, repeated)
    _report_changes(session)


def set_single(session: StudioSession, single: bool) -> None:
    with session.undoable("whether the page is one record", session.editor.lesson):
        session.editor.lesson.set_single(single)
    _report_changes(session)


def edit_rule(session: StudioSession, name: str, rule: str | None = None, xpath: str = "") -> None:
    with session.undoable("an edited rule", session.editor.lesson):
        if rule is None:
            session.editor.edit_xpath(name, xpath)
        else:
            session.editor.edit_rule(name, rule)
    _report_changes(session)
