"""What each file of the release 2f90d77 is run on. Its recorder and its tests share these."""

from pathlib import Path

FOLDER = Path(__file__).with_name("release_2f90d77")

# The queries that each file answers. None is a site's saved query.
QUERIES = {
    "http.site.json": [None, "aisle=Office"],
    "api.site.json": [None, "aisle=Office", ["product_name=tin", "aisle=Garden"]],
    "renamed.site.json": [None, "item=tin"],
    "split.site.json": [None],
    "both.combined.json": ["name=tray", "aisle=Kitchen"],
}

# The file, the options of `query`, and how many records were read before the interruption.
INTERRUPTED_JOBS = {
    "paged": ("http.site.json", {"conditions": []}, 17),
    # That release starts an unfinished query on an API again, so only a batch saves requests.
    "api": ("api.site.json", {"queries": ["product_name=oak", "product_name=tin"]}, 32),
    "split": ("split.site.json", {}, 21),
    "batch": ("http.site.json", {"queries": ["name=tray", "name=oak", "aisle=Office"]}, 18),
    # Its sites run at the same time, so a refused page interrupts it.
    "combined": ("both.combined.json", {"conditions": []}, None),
}
