"""Teaches sites in the studio with a real mouse, and counts the clicks and their times.

    python -m benchmarks.studio_clicks CORPUS/lists [--pictures FOLDER]

Every eighth site is taken, in the order of their names. The guess is cleared, and each field of
the first page is taught in turn: the user clicks the first value that is missing or wrong, and
drags over a value that is part of a text. A click's time runs, in the browser, from the release
of the button to the frame that shows the new highlights.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import mean, median, quantiles
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from benchmarks.wrappers_clicks import MOST_CLICKS, letters, targets
from deepwell.fetching.browser.chromium import installed_browser
from deepwell.fetching.client import Web
from deepwell.studio.sanitize import SanitizedPage
from deepwell.wrappers.values.text import nodes_read

COMMAND = [str(Path(sys.executable).with_name("deepwell")), "studio"]
CLICK_TIMER = """() => {
  const { contentDocument } = document.querySelector("iframe");
  let released = null;
  contentDocument.addEventListener("mouseup", () => (released = performance.now()), true);
  window.times = [];
  new MutationObserver(() => {
    if (released === null || document.body.classList.contains("waiting")) return;
    const since = released;
    released = null;
    requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - since)));
  }).observe(document.body, { attributeFilter: ["class"] });
}"""
# Where on the screen a value starts and ends, scrolled into view.
ENDS = """([number, part]) => {
  const frame = document.querySelector("iframe"), page = frame.contentDocument;
  const walker = page.createTreeWalker(page.documentElement);
  for (let at = 0; at < number; at++) walker.nextNode();
  const node = walker.currentNode, places = [], texts = page.createTreeWalker(node, 4);
  (node.nodeType === 3 ? node.parentNode : node).scrollIntoView({ block: "center", inline: "center" });
  for (let text = node.nodeType === 3 ? node : texts.nextNode(); text; text = texts.nextNode())
    for (const letter of text.data.matchAll(/\\S/g)) places.push([text, letter.index, letter[0]]);
  const wanted = (part ?? "").replace(/\\s/g, "");
  const first = Math.max(places.map((place) => place[2]).join("").indexOf(wanted), 0);
  const outer = frame.getBoundingClientRect(), scale = outer.width / frame.offsetWidth;
  const point = (at, across) => {
    const range = page.createRange();
    if (places[at]) range.setStart(places[at][0], places[at][1]), range.setEnd(places[at][0], places[at][1] + 1);
    else range.selectNode(node);
    const box = range.getBoundingClientRect();
    return box.width ? [outer.left + scale * (box.left + across * box.width), outer.top + scale * (box.top + box.height / 2)] : null;
  };
  return part ? [point(first, 0.2), point(first + wanted.length - 1, 0.8)] : [point(0, 0.5)];
}"""  # noqa: E501


class User:
    """A simulated user, who corrects the first wrong value until a field is right."""

    def __init__(self, tab, address, page):
        self.tab, self.address = tab, urlsplit(address)
        self.numbers = SanitizedPage(page, None, lambda _: "").numbers
        tab.goto(address)
        tab.frame_locator("iframe").locator("deepwell-highlights").wait_for(state="attached")
        tab.evaluate(CLICK_TIMER)

    def wait(self):
        self.tab.wait_for_timeout(50)
        self.tab.locator("body:not(.waiting)").wait_for()

    def press(self, name):
        if (button := self.tab.get_by_role("button", name=name).last).count():
            button.click()
            self.wait()

    def columns(self):
        """Return, for each field, the text and the nodes of its values."""
        state = self.tab.request.get(self.address._replace(path="/api/state").geturl()).json()
        editor = state["editor"]
        return {
            field["name"]: [
                (" ".join(cell["values"]), cell["nodes"])
                for row in editor["rows"]
                if letters((cell := row["cells"][at])["values"])
            ]
            for at, field in enumerate(editor["fields"])
        }

    def click(self, number, part=None, *, adding=False):
        ends = self.tab.evaluate(ENDS, [number, part])
        if None in ends:
            return False
        mouse, keyboard = self.tab.mouse, self.tab.keyboard
        if adding:
            keyboard.down("Shift")  # As the studio asks, where another field has the node.
        mouse.move(*ends[0])
        mouse.down()
        mouse.move(*ends[-1], steps=2)
        mouse.up()
        keyboard.up("Shift")
        self.wait()
        return True

    def add(self, text, place, *, drag):
        nodes = nodes_read(place.node.element, place.read, place.until)
        nodes = [node for node in nodes if node.text.strip()] or nodes
        node = nodes[0] if len(nodes) == 1 else nodes[0].parent
        is_part = (drag or not place.whole) and not place.attribute
        return node in self.numbers and self.click(
            self.numbers[node], text if is_part else None, adding=True
        )

    def correct(self, got, wanted):
        """Correct the first mistake. Return False if it cannot be reached with the mouse."""
        at = next(n for n in range(len(got) + 1) if not is_right(got[n : n + 1], wanted[n : n + 1]))
        if not wanted[at:]:
            return self.click(got[at][1][0])
        text, place = wanted[at]
        inside = [
            self.numbers.get(n, -1) for n in (place.node.element, *place.node.element.descendants)
        ]
        if (
            got[at:]
            and got[at][1]
            and max(got[at][1]) < inside[0]
            and letters(text) not in letters(got[at][0])
        ):
            return self.click(got[at][1][0])
        # Where a click gave too much or too little of the right text, the user drags.
        is_near = got[at:] and (
            letters(got[at][0]) in letters(text) or letters(text) in letters(got[at][0])
        )
        return self.add(text, place, drag=bool(is_near))

    def takes_offer(self):
        """Apply the last correction more widely, and return True, if the studio offers that."""
        question = self.tab.request.get(self.address._replace(path="/api/question").geturl()).json()
        if is_offered := "offer" in (question or {}):
            self.tab.get_by_role("button", name="Correct them too").click()
            self.wait()
        return is_offered

    def teach(self, name, wanted):
        """Return the clicks that a field took, or None if it was never right."""
        self.press("Add field")
        self.tab.get_by_label("Name", exact=True).fill(name)
        if attribute := wanted[0][1].attribute:
            self.tab.get_by_label("Take", exact=True).select_option(attribute)
        clicks = 0
        while clicks <= MOST_CLICKS:
            got = self.columns().get(name, [])
            if is_right(got, wanted):
                return clicks
            if not (self.takes_offer() or self.correct(got, wanted)):
                break
            clicks += 1
            if self.tab.get_by_role("dialog").count():
                self.press("Apply")
                clicks += 1
        self.press(f"Delete field {name}")
        return None


def is_right(got, wanted):
    return [letters(text) for text, _ in got] == [letters(text) for text, _ in wanted]


def take_screenshots(tab, path):
    for width, height in ((1920, 1080), (1280, 800)):
        tab.set_viewport_size({"width": width, "height": height})
        tab.wait_for_timeout(500)
        tab.screenshot(path=f"{path}-{width}.png")


def teach_site(browser, site, pictures):
    entry = json.loads((site / "truth.json").read_text())[0]
    page = Web().load(site / entry["page"])
    wanted = targets(page, entry["records"])[1]
    command = [*COMMAND, page.source, "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as studio:
        try:
            tab = browser.new_page(viewport={"width": 1280, "height": 800})
            user = User(tab, studio.stdout.readline().decode().strip(), page)
            guess = user.columns().values()
            guessed = sum(any(is_right(got, one) for got in guess) for one in wanted.values())
            if pictures:
                take_screenshots(tab, pictures / f"{site.name}-guess")
            user.press("Clear all")
            names = sorted(wanted, key=lambda name: -len(wanted[name]))
            clicks = [user.teach(name, wanted[name]) for name in names]
            for step in ("Pick", "Check", "Take away") if pictures else ():
                user.press(step)
                take_screenshots(tab, pictures / f"{site.name}-{step.split()[0].lower()}")
            times = tab.evaluate("times")
            tab.close()
        finally:
            studio.terminate()
    print(f"{site.name}: {guessed} of {len(clicks)} guessed; clicks {clicks}", file=sys.stderr)
    return clicks, guessed, times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+", help="a folder of sites, or single sites")
    parser.add_argument("--pictures", type=Path, help="keep screenshots of each step here")
    options = parser.parse_args()
    sites = [
        site
        for one in options.sites
        for site in ([one] if (one / "truth.json").exists() else sorted(one.iterdir())[::8])
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_browser())
        results = [teach_site(browser, site, options.pictures) for site in sites]
    clicks = [count for counts, _, _ in results for count in counts]
    counted = [count or MOST_CLICKS for count in clicks]
    seconds = [time / 1000 for _, _, times in results for time in times]
    report = {
        "sites": len(sites),
        "fields": len(clicks),
        "right_in_the_guess": sum(guessed for _, guessed, _ in results),
        "ended_right": sum(count is not None for count in clicks),
        "mean_clicks": mean(counted),  # A field that was given up counts as MOST_CLICKS.
        "median_clicks": median(counted),
        "median_seconds": median(seconds),
        "p95_seconds": quantiles(seconds, n=20)[-1],
    }
    print(json.dumps({key: round(value, 3) for key, value in report.items()}))


if __name__ == "__main__":
    main()
