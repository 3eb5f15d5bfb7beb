"""How fast forms are read, as two ratios taken in one run.

    python benchmarks/forms_speed.py FOLDER_OF_PAGES

1. Reading each page's forms, against only loading the page in Chromium.
2. Parsing a form of 500 controls, against one of 50.
"""

import argparse
import time
from itertools import cycle, islice
from pathlib import Path

from deepwell.fetching.client import Web
from deepwell.forms import read_tab
from deepwell.forms.analysis import analyse
from deepwell.forms.tokens import tokenizer_script
from deepwell.pages.page import Page

ROUNDS = 3
# Ten controls, in five patterns.
MIXED = """
<p>Author {0} <input name=a{0}> <select name=m{0}><option>contains<option>exact</select>
<p>Price {0} <input name=low{0} size=4> to <input name=high{0} size=4>
<p>State {0} <input type=radio name=r{0}> new <input type=radio name=r{0}> used
<p>Kind {0} <input type=checkbox name=c{0}> map <input type=checkbox name=c{0}> print
<p>Shelf {0} <select name=s{0}><option>A<option>B</select><p>Note {0}<br><input name=n{0}>
"""
SHAPES = {
    "mixed patterns": MIXED,
    "one list of checkboxes": "<input type=checkbox name=c> Choice {0}<br>" * 10,
    "boxes in a grid": "<p>" + "Box <input name=b{0} size=3> " * 10,
}


def seconds(work, clock=time.perf_counter):
    start = clock()
    work()
    return clock() - start


def load_and_read(web, path):
    """The best times to load a page, and to load and read it, tried in turns."""

    def load():
        with web.open(path):
            pass

    def read():
        with web.open(path) as tab:
            read_tab(tab)

    times = [seconds(work) for work in islice(cycle((load, read)), 2 * ROUNDS)]
    return min(times[0::2]), min(times[1::2])


def parse_seconds(web, block, controls):
    markup = "".join(block.format(i) for i in range(controls // 10))
    with web.open(Page(f"<form>{markup}</form>")) as tab:
        tokens = tab.evaluate(tokenizer_script())
    (found,) = analyse(tokens)
    assert len(found.form.controls) == controls and not found.form.budget_spent
    return min(seconds(lambda: analyse(tokens), time.process_time) for _ in range(3 * ROUNDS))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    pages = sorted(parser.parse_args().folder.glob("*.html"))
    with Web() as web:
        if pages:
            loading, reading = map(sum, zip(*(load_and_read(web, p) for p in pages), strict=True))
            print(f"{len(pages)} pages: load {loading:.1f} s, load and read {reading:.1f} s")
            print(f"  ratio {reading / loading:.2f}")
        for shape, block in SHAPES.items():
            small, large = (parse_seconds(web, block, controls) for controls in (50, 500))
            print(f"{shape}: 50 controls {small * 1000:.0f} ms, 500 controls {large * 1000:.0f} ms")
            print(f"  ratio {large / small:.1f}")


if __name__ == "__main__":
    main()
