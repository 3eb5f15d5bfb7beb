"""From a lesson's state to a wrapper that remembers its examples, and back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from deepwell.errors import LearningError
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node, Text
from deepwell.records import Record
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.lessons.binder import Binder
from deepwell.wrappers.lessons.editing import path_of
from deepwell.wrappers.lessons.marks import (
    FieldPath,
    Mark,
    holder,
    passed_over,
    readers,
    seeds,
    selected_spots,
)
from deepwell.wrappers.lessons.relearning import Relearning
from deepwell.wrappers.lessons.state import Level, State, flattened
from deepwell.wrappers.rejection import Rejection, quoted, title_of
from deepwell.wrappers.teaching import REMEMBERED_EXAMPLES
from deepwell.wrappers.wrapper import Wrapper

_MOST_REJECTIONS = 50


def wrapper_of(state: State, binder: Binder, remembered: Sequence[Record]) -> Wrapper:
    """`remembered` stands in where none of the state's examples is on the pages."""
    scenes: dict[FieldPath, Scene] = {}
    rejected = [one.model_copy(update={"field": ".".join(path)}) for path, one in state.unseen]
    for mark in (m for m in state.marks if m.verdict == "is not" and not m.seeded):
        if mark.path in state.fields and mark.path not in scenes:
            scenes[mark.path] = binder.scenes(state, mark.path)[-1]
        rejected.append(_rejection(mark.path, mark.node, mark.spot, scenes.get(mark.path)))
    return Wrapper(
        lines=state.lines,
        records=state.levels[()].records,
        fields=state.tree(),
        examples=tuple(_examples(state) or remembered),
        rejected=tuple(rejected[-_MOST_REJECTIONS:]),
    )


def _examples(state: State) -> list[Record]:
    records: dict[Spot, dict[str, list[str]]] = {}
    for mark in state.marks:
        if mark.verdict == "is" and len(mark.path) == 1:
            records.setdefault(mark.pivots[0], {}).setdefault(mark.path[0], []).append(mark.text)
    return [
        {name: texts if state.fields[name,].repeated else texts[0] for name, texts in one.items()}
        for one in list(records.values())[:REMEMBERED_EXAMPLES]
    ]


def _rejection(path: FieldPath, node: Node, spot: Spot, scene: Scene | None) -> Rejection:
    """`scene` is that of a value's records. A rejected record has none, and is its `spot`."""
    if scene is None:
        return Rejection(field=".".join(path), tag=spot.tag, text=title_of([spot.element]))
    record = scene.owner(spot) if scene.records else None
    span = [] if record is None else [one.element for one in scene.spans[record]]
    return Rejection(
        field=".".join(path),
        tag=node.tag if isinstance(node, Element) else "",
        text=quoted(text_of(node)),
        record=title_of(span),
    )


def resumed(wrapper: Wrapper, binder: Binder) -> State:
    """A state with a ready wrapper's rules, and examples that would keep them much as they are."""
    fields, levels = flattened(wrapper.fields)
    state = State(fields=fields, lines=wrapper.lines)
    scene = Scene(wrapper.records, binder.sheets(state), binder.traits)
    marks = list(seeds(wrapper.fields, scene, wrapper.examples))
    skipped = passed_over(scene, marks[0].spot)[:3] if marks and not wrapper.lines else []
    marks += [Mark((), "is not", s.element, "", (Place(s),), seeded=True) for s in skipped]
    levels[()] = Level(wrapper.records, frozenset(skipped))
    paths = ((path_of(state, one.field), one) for one in wrapper.rejected)
    unseen = tuple((path, one) for path, one in paths if path in fields or path in levels)
    state = replace(state, marks=tuple(marks), levels=levels, unseen=unseen)
    return _with_rejections(state, binder, binder.sheets(state))


def revised(old: State, wrapper: Wrapper, binder: Binder) -> State:
    """A state with edited rules. A field whose rule is the same keeps its examples."""
    state = replace(resumed(wrapper.model_copy(update={"rejected": ()}), binder), single=old.single)
    moved = any(old.levels.get(p, one).records != one.records for p, one in state.levels.items())
    if moved or old.lines != state.lines:
        return state

    def is_same(path: FieldPath) -> bool:
        return old.fields.get(path) == state.fields.get(path)

    for mark in (mark for mark in old.marks if is_same(mark.path) and not mark.seeded):
        pairs = zip(binder.scenes(state, mark.path), mark.pivots, strict=False)
        pivots = tuple(scene.spans[scene.owner(pivot) or 0][0] for scene, pivot in pairs)
        state = state.with_mark(mark._replace(pivots=pivots))
    return replace(state, unseen=tuple(pair for pair in old.unseen if is_same(pair[0])))


def meeting_last_page(state: State, binder: Binder) -> State:
    """A page that is added may show what was rejected before the wrapper was saved."""
    if not state.unseen:
        return state
    sheet = binder.sheets(state)[-1]
    return _upheld(_with_rejections(state, binder, [sheet]), binder, sheet)


def _with_rejections(state: State, binder: Binder, sheets: Sequence[Sheet]) -> State:
    """Marks the remembered rejections that these sheets show. The rules are not changed."""
    for path, rejection in state.unseen:
        marks = (_find(state, binder, path, rejection, sheet) for sheet in sheets)
        if mark := next(filter(None, marks), None):
            rest = tuple(pair for pair in state.unseen if pair != (path, rejection))
            # An example given since then wins.
            with suppress(LearningError):
                state = _counting(state.with_mark(mark), mark)
            state = replace(state, unseen=rest)
    return state


def _counting(state: State, mark: Mark) -> State:
    """The records' rule already leaves a rejected record out, and needs no new learning."""
    if level := state.levels.get(mark.path):
        spots = frozenset(m.spot for m in state.marks if m[:2] == mark[:2])
        return replace(state, levels={**state.levels, mark.path: level._replace(rejected=spots)})
    return state


def _upheld(state: State, binder: Binder, sheet: Sheet) -> State:
    """Learns again each rule that has come to take something rejected on a sheet."""
    for mark in state.marks:
        if mark.verdict != "is not" or mark.spot.sheet is not sheet:
            continue
        if field := state.fields.get(mark.path):
            taken = selected_spots(field, binder.scenes(state, mark.path)[-1])
            broken = state if any(place.spot in taken for place in mark.places) else None
        else:
            scene = binder.scenes(state, (*mark.path, ""))[-1]
            levels = {**state.levels, mark.path: Level(scene.records)}
            broken = replace(state, levels=levels) if scene.unit_of(mark.spot) else None
        with suppress(LearningError):
            if broken:
                state = Relearning(broken, binder.sheets(state), binder.traits).run(mark.path)
    return state


def _find(
    state: State, binder: Binder, path: FieldPath, wanted: Rejection, sheet: Sheet
) -> Mark | None:
    field = state.fields.get(path)
    scene = binder.scenes(state, path)[-1] if field else None
    nodes: list[Node] = [spot.element for spot in sheet.spots if spot.tag == wanted.tag]
    if field and not wanted.tag:
        nodes = [node for node in sheet.page.document.descendants if isinstance(node, Text)]
    nodes = [n for n in nodes if (quoted(text_of(n)) if field else title_of([n])) == wanted.text]
    if not (field and scene):
        # An element around or inside the record has its title too, and a taken one is a twin.
        records = binder.scenes(state, (*path, ""))[-1]
        depths = {span[0].depth for span in records.spans}
        spots = sorted(
            (holder(n, sheet) for n in nodes),
            key=lambda s: (s.depth not in depths, bool(records.unit_of(s))),
        )
        return Mark(path, "is not", spots[0].element, "", (Place(spots[0]),)) if spots else None
    here = [
        n for n in nodes if _rejection(path, n, holder(n, sheet), scene).record == wanted.record
    ]
    taken = selected_spots(field, scene)
    marks = [Mark(path, "is not", n, "", readers(n, sheet, field)) for n in (here or nodes)[:20]]
    free = [mark for mark in marks if mark.spot not in taken]
    # The record's text may have changed since, as an age does.
    if not (here or len(free) == 1):
        return None
    first = (free or marks)[0]
    # A record may show a text twice, and the rejection could have been of either.
    return first._replace(places=tuple(place for mark in free or [first] for place in mark.places))
