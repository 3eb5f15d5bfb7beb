"""Uses the studio as a person does: by the names of its controls, and with the mouse."""

import json

TIMEOUT = 180
"""Seconds. It only ends a test that has hung, so a busy machine must never reach it."""

_TABLE = """table => [...table.rows].map(row => [...row.cells].slice(1).map(cell =>
    cell.querySelector(".gap") ? null
    : cell.querySelector(".item") ? [...cell.querySelectorAll(".item")].map(item => item.textContent)
    : cell.lastChild.textContent))"""
_ENDS = """(element, part) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (!texts.nextNode().data.includes(part));
    const range = document.createRange(), start = texts.currentNode.data.indexOf(part);
    range.setStart(texts.currentNode, start);
    range.setEnd(texts.currentNode, start + part.length);
    const box = range.getBoundingClientRect(), frame = frameElement.getBoundingClientRect();
    const scale = frame.width / frameElement.offsetWidth;
    return [box.left + 1, box.right - 1].map(x => [frame.left + scale * x, frame.top + scale * (box.top + box.height / 2)]);
}"""


class User:
    def __init__(self, tab, address):
        self.tab, self.address, self.script_errors = tab, address, []
        self.page = tab.frame_locator("iframe")
        tab.on("pageerror", lambda error: self.script_errors.append(error))
        tab.set_default_timeout(1000 * TIMEOUT)
        tab.goto(address)
        self.wait()

    def wait(self):
        self.tab.locator("body:not(.waiting) nav").wait_for()
        if self.tab.locator("#editor").is_visible():
            self.page.locator("deepwell-highlights").wait_for(state="attached")

    def reload(self):
        self.tab.reload()
        self.wait()

    def button(self, name):
        return self.tab.get_by_role("button", name=name, exact=True).last

    def control(self, label):
        return self.tab.get_by_label(label, exact=True).last

    def press(self, *names):
        for name in names:
            self.button(name).click()
            self.wait()

    def keys(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)
            self.wait()

    def choose(self, label, option):
        self.control(label).select_option(option)
        self.wait()

    def pick_options(self, label, *options):
        """Chooses in a condition's checkboxes or menus, whichever it has."""
        for at, option in enumerate(options):
            if self.control(f"{label}: {option}").count():
                self.control(f"{label}: {option}").check()
                continue
            self.press(*[f"Add a value to {label}"] * bool(at))
            self.choose(f"{label}, value {at + 1}" if at else label, option)

    def click(self, selector, nth=0, **options):
        self.page.locator(selector).nth(nth).click(**options)
        self.wait()

    def point_at(self, selector, words, *, drag=False):
        """Clicks on some words of an element's text, or drags across them."""
        start, end = self.page.locator(selector).first.evaluate(_ENDS, words)
        self.tab.mouse.move(*start)
        self.tab.mouse.down()
        if drag:
            self.tab.mouse.move(*end, steps=3)
        self.tab.mouse.up()
        self.wait()

    def new_field(self, name="", *, take=None, group=None):
        if self.button("Add field").count():
            self.press("Add field")
        self.control("Name").fill(name)
        if take:
            self.control("Take").select_option(label=take)
        if group is not None:
            self.control("Nested in group").fill(group)

    def rows(self):
        names, *rows = self.tab.get_by_role("table", name="Records").evaluate(_TABLE)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def column(self, name):
        return [row[name] for row in self.rows()]

    def rows_of_every_page(self):
        self.press("Check")
        rows = self.rows()
        while self.button("Next page").is_enabled():
            self.press("Next page")
            rows += self.rows()
        return rows

    def download(self):
        with self.tab.expect_download() as started:
            self.press("Download records")
        return started.value.suggested_filename, started.value.path().read_text("utf-8-sig")

    def text(self, role="main"):
        return " ".join(self.tab.get_by_role(role).all_inner_texts())


def printed(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def only(records, names):
    return [{name: record[name] for name in names} for record in records]
