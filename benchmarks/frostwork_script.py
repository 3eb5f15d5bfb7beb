"""What a person would write with frostwork for each site of `extract_speed.py`.

python benchmarks/frostwork_script.py SITE FOLDER
"""

import json
import os
import sys

from frostwork import Page

# For each site, the selector of its records and those of their fields.
SITES = {
    "table": (
        "tbody > tr",
        {
            "title": "td:nth-child(1) ::text",
            "author": "td:nth-child(2)::text",
            "price": "td:nth-child(3)::text",
        },
    ),
    "cards": ("li.result", {"title": "h3 ::text", "author": ".by::text", "price": ".price::text"}),
    "github.com": (
        ".repo-list > li",
        {
            "field1": "h3 ::text",
            "field2": "p ::text",
            "field3": "span.mr-3::text",
            "field4": "a[aria-label=Stargazers]::text",
            "field5": "a[aria-label=Forks]::text",
        },
    ),
    "sbnation.com": (
        ".m-profile__activity-table tr",
        {
            "field1": "h5 ::text",
            "field2": ".m-profile__activity-table__byline ::text",
            "field3": "p ::text",
        },
    ),
    "wellsfargo.com": (
        ".searchResults li",
        {
            "field1": "a ::text",
            "field2": "span:not([class])::text",
            "field3": "p.searchURL ::text",
            "field4": "p:not([class]) ::text",
        },
    ),
}


def main(site, folder):
    rows, fields = SITES[site]
    schema = Page().many("rows", rows, {name: (css, "join", "") for name, css in fields.items()})
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for name in sorted(os.listdir(folder)):  # noqa: PTH208
        path = f"{folder}/{name}"
        with open(path, "rb") as file:  # noqa: PTH123
            found = schema.extract(file.read()).value("rows")
        for row in found:
            record = {key: " ".join(text.split()) or None for key, text in row.items()}
            if any(record.values()):
                record["_source"] = path
                sys.stdout.write(encode(record) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
