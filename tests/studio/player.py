"""Drives the studio's actions with no browser, and checks random sequences of them.

After each step, the tables of all the pages are compared with those before it. That includes the
pages that are not open, which only the wrapper's rules can tell about.
"""

import json
import re
import time
from collections import Counter
from typing import NamedTuple

from deepwell import Web, Wrapper
from deepwell.errors import LearningError, UsageError
from deepwell.pages.saved import read_file
from deepwell.pages.text import text_of
from deepwell.studio.confirmation import UnconfirmedError
from deepwell.studio.dispatcher import Dispatcher
from deepwell.studio.session import StudioSession
from deepwell.studio.target import read_target


class Player:
    """Sends the studio's actions as its browser would, and reads the tables that it shows."""

    def __init__(self, paths, wrapper=None):
        self.paths = list(paths[:1])
        self.session = StudioSession(read_target(str(paths[0]), wrapper, None), None, None, Web())
        self.dispatcher = Dispatcher(self.session)
        self.do("open_page")
        while self.dispatcher.state()["busy"]:
            time.sleep(0.002)
        for path in paths[1:]:
            self.open(path)

    def do(self, action, **arguments):
        return self.dispatcher.dispatch(action, arguments)

    def open(self, path):
        self.do("add_saved_page", path=str(path))
        self.paths.append(path)

    def editor(self, page=0):
        return self.do("go", page=page)["editor"]

    def column(self, name, page=0):
        editor = self.editor(page)
        at = [field["name"] for field in editor["fields"]].index(name)
        return [", ".join(row["cells"][at]["values"]) or None for row in editor["rows"]]

    def at(self, page, selector, nth=0):
        """Return the arguments that name an element."""
        shown = self.session.store.pages[page]
        node = shown.view.page.document.select(selector)[nth]
        return {"page": page, "node": shown.sanitized.numbers[node]}

    def forget(self, text, **arguments):
        given = [one for one in self.editor()["examples"] if one["given"] and text in one["text"]]
        return self.do("retract", example=given[-1]["number"], **arguments)

    def save(self, path):
        self.do("save", path=str(path), confirmed=True)
        return Wrapper.load(path)


def cells_of(wrapper, pages):
    """Return each filled cell's values by its page, its row's first element and its field."""
    cells = {}
    for path, page in pages.items() if wrapper else ():
        found = wrapper.read(page)
        for record, nodes in zip(found.records, found.nodes, strict=True):
            for name, value in record.items():
                if value not in (None, []):
                    values = value if isinstance(value, list) else [value]
                    cells[path, _place(nodes[0]), name] = tuple(map(str, values))
    return cells


def changed_cells(before, after):
    return {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}


def _place(node):
    """Return an element's positions from the root, which are the same in every parse of a page."""
    return tuple(
        list(one.parent.children).index(one) for one in (node, *node.ancestors) if one.parent
    )


NO_ROW = ("", ())


class Move(NamedTuple):
    """An action, and the cells that it names."""

    action: str
    arguments: dict
    field: str | None = None
    row: tuple | None = None
    """The page and the place of the row that it names. None names the field's whole column."""
    adds: bool = False
    """Whether it may also fill gaps and bring in rows."""
    keeps_trims: bool = True


class Game:
    """One random sequence of actions on some pages, of which only some are open at a time."""

    def __init__(self, player, paths, chance, folder):
        self.player, self.chance, self.file = player, chance, folder / "saved.json"
        self.pages = {path: read_file(path) for path in paths}
        self.history = [self.cells()]
        self.outcomes = Counter()
        self.rejected = set()
        """The cells that were rejected, and have not been named since."""
        self.rejected_kinds = {}
        """The values, by cell, that went with a rejected one because they were of its kind."""
        self.is_second_example = False
        self.log = []

    @property
    def wrapper(self):
        return self.player.session.wrapper

    def cells(self):
        return cells_of(self.wrapper, self.pages)

    def play(self, steps):
        for _ in range(steps):
            if not self.wrapper:
                break
            kinds = [self.reject] * 4 + [self.click] * 4 + [self.drop, self.drag, self.trim] * 2
            kinds += [self.forget, self.reopen, self.open_page, self.undo, self.other] * 2
            if move := self.chance.choice([*kinds, self.start_field])():
                self.check(move)
        if self.wrapper:
            self.check_saved()
        for table in self.history[-2::-1]:
            self.player.do("undo")
            assert self.cells() == table
        for table in self.history[1:]:
            self.player.do("redo")
            assert self.cells() == table
        return self.outcomes

    def check(self, move):
        before, trims = self.history[-1], self.trims()
        self.log.append(move[:2])
        # The second example of a field that one click has started may change its whole column.
        examples = [one for one in self.player.editor()["examples"] if one["field"] == move.field]
        self.is_second_example = [(one["given"], one["wanted"]) for one in examples] == [
            (True, True)
        ]
        try:
            state, question = self.send(move)
        except (LearningError, UsageError) as error:
            self.outcomes[f"refused {move.action}"] += 1
            self.log.append(error)
            assert self.cells() == before
            return
        self.outcomes[move.action] += 1
        self.history.append(after := self.cells())
        changed = changed_cells(before, after)
        if any(key[0] in self.player.paths for key in changed) and move.action != "delete":
            assert state["outcome"], ("not announced", self.log)
        unnamed = {key for key in changed if not self.is_named(key, move, before, after)}
        assert question or not unnamed, [(key, before.get(key), after.get(key)) for key in unnamed]
        self.check_counts(question, unnamed, before, after)
        if move.keeps_trims:
            self.check_trims(trims)
        if question or move.action not in ("add", "add_field", "reject", "reject_record"):
            self.rejected_kinds = {}
        self.check_rejections(move, after)
        if move.action in ("add", "reject", "reject_record") and self.chance.random() < 0.5:
            self.accept_offer(move)

    def send(self, move):
        """Return the state after a move, and any question that the user had to agree to."""
        try:
            return self.player.do(move.action, **move.arguments), ""
        except UnconfirmedError as question:
            assert self.cells() == self.history[-1]
            self.outcomes[f"asked {move.action}"] += 1
            self.log.append(question)
            if self.chance.random() < 0.3:
                raise
            return self.player.do(move.action, **move.arguments, confirmed=True), str(question)

    def check_counts(self, announcement, changed, before, after):
        """Check that an announcement counts all these cells of the open pages, or their rows."""
        rows = [{key[:2] for key in table} for table in (before, after)]
        shown = {key for key in changed if key[0] in self.player.paths}
        cells = {key for key in shown if key[:2] in rows[0] & rows[1]}
        counts = Counter()
        for count, noun in re.findall(r"(\d+) (cell|row)", announcement):
            counts[noun] += int(count)
        assert len(cells) <= counts["cell"], (announcement, cells, self.log)
        other_rows = {key[:2] for key in shown - cells}
        assert len(other_rows) <= counts["row"], (announcement, other_rows, self.log)

    def check_trims(self, before):
        for name, cuts in self.trims().items():
            if trim := before.get(name, [None])[0]:
                assert trim == cuts[0], ("trim changed", name, self.log)
            elif name in before:
                assert None in cuts, ("trim added", name, self.log)

    def is_named(self, key, move, before, after):
        path, place, name = key
        is_column = move.field in (name, None)
        if is_column and move.row in (None, (path, place)):
            return True
        is_loss = not set(before.get(key, ())) <= set(after.get(key, ()))
        is_new_row = not any(other[:2] == key[:2] for other in before)
        if move.adds and not is_loss and (is_column or is_new_row or move.field is None):
            return True
        if move.adds and name == move.field and self.is_second_example:
            return True
        # What a click has taught is forgotten on the pages that are not open too.
        return move.action == "retract" and name == move.field and path not in self.player.paths

    def check_rejections(self, move, after):
        """Check that a rejected cell stays empty until it is clicked or its rejection forgotten."""
        if move.action in ("add", "add_field"):
            self.rejected = {key for key in self.rejected if key[:2] != move.row}
        elif move.action in ("retract", "delete"):
            self.rejected -= {key for key in self.rejected if move.field in (key[2], None)}
        elif move.action in ("reject", "reject_record") and move.row:
            assert after != self.history[-2], ("nothing rejected", self.log)
            lists = {field.name for field in self.wrapper.fields if field.repeated}
            gone = self.history[-2].keys() - after.keys()
            self.rejected |= {key for key in gone if key[:2] == move.row and key[2] not in lists}
        assert not self.rejected & after.keys(), ("rejection lost", self.log)
        back = {key[:2] for key, _ in self.rejected_kinds.items() & after.items()}
        assert back <= {move.row}, ("rejected kind is back", back, self.log)

    def accept_offer(self, move):
        question = self.player.dispatcher.question()
        assert self.cells() == self.history[-1]
        if question and "offer" in question:
            before, trims = self.history[-1], self.trims()
            self.log.append(question)
            self.player.do("generalise")
            self.outcomes["generalise"] += 1
            self.history.append(after := self.cells())
            assert not self.rejected & after.keys(), ("rejection lost", self.log)
            changed = changed_cells(before, after)
            self.check_counts(question["offer"], changed, before, after)
            if move.keeps_trims:
                self.check_trims(trims)
            self.rejected_kinds = {}
            if move.action != "add":
                assert after.keys() <= before.keys(), ("a rejection added a value", self.log)
                self.rejected_kinds = {key: before[key] for key in changed}

    def trims(self):
        fields = self.wrapper.fields if self.wrapper else ()
        return {field.name: [source.cut for source in field.sources] for field in fields}

    def check_saved(self):
        """Check that the file gives the table shown, and on other pages what the rules gave."""
        saved = self.player.save(self.file)
        assert cells_of(saved, self.pages) == self.history[-1]
        for number, path in enumerate(self.player.paths):
            editor = self.player.editor(number)
            for row in editor["rows"]:
                place = self.row_of(number, row)[1]
                for field, cell in zip(editor["fields"], row["cells"], strict=True):
                    values = self.history[-1].get((path, place, field["name"]), ())
                    assert tuple(cell["values"]) == values

    def row_of(self, page, row):
        node = self.player.session.store.pages[page].node(row["nodes"][0])
        return self.player.paths[page], _place(node)

    def some_cell(self, *, prefer_gap=False):
        """Return a page, a row, a field's name and its cell."""
        page = self.chance.randrange(len(self.player.paths))
        editor = self.player.editor(page)
        cells = [
            (page, row, field["name"], cell)
            for row in editor["rows"]
            for field, cell in zip(editor["fields"], row["cells"], strict=True)
            if row["nodes"] and not field["attribute"]
        ]
        gaps = [one for one in cells if not one[3]["values"]]
        return self.chance.choice(gaps if gaps and prefer_gap else cells or [None])

    def some_text(self, page, row):
        """Return an element of a row that has a text of its own, most often one that is free."""
        shown = self.player.session.store.pages[page]
        inside = [one for node in row["nodes"] for one in shown.node(node).select("*")]
        leaves = [one for one in inside if text_of(one) and not one.select_one("*")]
        numbers = shown.numbers(leaves)
        taken = {node for cell in row["cells"] for node in cell["nodes"]}
        free = [number for number in numbers if number not in taken]
        return self.chance.choice((free if self.chance.random() < 0.8 else []) or numbers or [None])

    def reject(self):
        if (found := self.some_cell()) and found[3]["nodes"]:
            page, row, field, cell = found
            where = self.chance.choice([{"node": cell["nodes"][-1]}] * 3 + [{"row": row["key"]}])
            arguments = {"field": field, "page": page, **where}
            return Move("reject", arguments, field, self.row_of(page, row))
        return None

    def drop(self):
        if (found := self.some_cell()) and self.wrapper.records:
            page, row, *_ = found
            arguments = {"page": page, "row": row["key"]}
            return Move("reject_record", arguments, None, self.row_of(page, row))
        return None

    def click(self):
        found = self.some_cell(prefer_gap=self.chance.random() < 0.7)
        if found and (node := self.some_text(*found[:2])):
            page, row, field, _ = found
            arguments = {"field": field, "page": page, "node": node}
            return Move("add", arguments, field, self.row_of(page, row), adds=True)
        return None

    def start_field(self):
        if (found := self.some_cell()) and (node := self.some_text(*found[:2])):
            name = f"new_{len(self.log)}"
            arguments = {"name": name, "group": "", "page": found[0], "node": node}
            return Move("add_field", arguments, name, adds=True)
        return None

    def drag(self):
        if (found := self.some_cell()) and found[3]["nodes"]:
            page, _, field, cell = found
            words = text_of(self.player.session.store.pages[page].node(cell["nodes"][0])).split()
            part = " ".join(self.chance.choice([words[1:], words[:-1], words[:1], words]))
            arguments = {"field": field, "page": page, "node": cell["nodes"][0], "part": part}
            return part and Move("add", arguments, field, adds=True, keeps_trims=False)
        return None

    def trim(self):
        if found := self.some_cell():
            marks = [{"before": " incl"}, {"after": ": "}, {"before": " "}, {"split": ","}, {}]
            arguments = {"field": found[2], **self.chance.choice(marks)}
            return Move("set_trim", arguments, found[2], keeps_trims=False)
        return None

    def forget(self):
        given = [one for one in self.player.editor()["examples"] if one["given"]]
        if not given:
            return None
        one = self.chance.choice(given)
        arguments, field = {"example": one["number"]}, one["field"] or None
        if one["trims"] or (field and not one["wanted"]):
            return Move("retract", arguments, field, keeps_trims=not one["trims"])
        # A dropped row may only come back, and a click names its own cell.
        row = self.row_around(one["page"], one["node"]) if field else NO_ROW
        return Move("retract", arguments, field, row, adds=not field)

    def row_around(self, number, node):
        page = self.player.session.store.pages[number]
        around = {page.node(node), *page.node(node).ancestors}
        for row in self.player.editor(number)["rows"]:
            if around.intersection(map(page.node, row["nodes"])):
                return self.row_of(number, row)
        return NO_ROW

    def other(self):
        if not (found := self.some_cell()):
            return None
        field = found[2]
        rule = next(one for one in self.player.editor()["rules"] if one["name"] == field)
        moves = [
            Move("edit_rule", {"name": field, "xpath": rule["xpath"]}, field),
            Move("edit_rule", {"name": field, "rule": json.dumps(rule["sources"])}, "", NO_ROW),
            Move("set_repeated", {"field": field, "repeated": self.chance.random() < 0.5}, field),
            Move("delete", {"field": field}, field),
        ]
        if any("split" in source.get("cut", {}) for source in rule["sources"]):
            del moves[1]  # Applying a rule that splits makes its field a list.
        return self.chance.choice(moves if len(self.wrapper.fields) > 2 else moves[:-1])

    def undo(self):
        if len(self.history) > 1:
            self.player.do("undo")
            self.log.append("undo")
            self.history.pop()
            self.rejected, self.rejected_kinds = set(), {}
            assert self.cells() == self.history[-1]

    def open_page(self):
        if closed := [path for path in self.pages if path not in self.player.paths]:
            self.player.open(self.chance.choice(closed))
            self.log.append(f"open {self.player.paths[-1].name}")
            assert self.cells() == self.history[-1]

    def reopen(self):
        self.check_saved()
        self.player = Player([self.chance.choice(list(self.pages))], self.file)
        self.log.append(f"reopen {self.player.paths[0].name}")
        self.outcomes["reopen"] += 1
        self.history = self.history[-1:]
        assert self.cells() == self.history[-1]
