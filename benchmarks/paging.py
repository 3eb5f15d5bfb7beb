"""How often the next page, or its absence, is found: python benchmarks/paging.py FOLDER

The folder holds pages and a truth.json of {"page", "url", "encoding", "next_href"}.
"""

import argparse
import json
from pathlib import Path
from urllib.parse import urldefrag

from deepwell.pages.page import Page
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.paging.next_step import next_step


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the misses")
    options = parser.parse_args()
    truth = json.loads((options.folder / "truth.json").read_text())
    right = 0
    for case in truth:
        body = (options.folder / case["page"]).read_bytes()
        page = Page(body, case["page"], case["url"], case["encoding"])
        step = next_step(VisiblePage(page))
        found = step and (step.url or step.element.attr("href") or "a button")
        wanted = case["next_href"] and (
            resolve_url(page.base_url, case["next_href"]) or case["next_href"]
        )
        if (found and urldefrag(found).url) == (wanted and urldefrag(wanted).url):
            right += 1
        elif options.verbose:
            print(f"{case['page']}: found {found}, wanted {wanted}")
    print(json.dumps({"pages": len(truth), "right": right, "share": round(right / len(truth), 3)}))


if __name__ == "__main__":
    main()
