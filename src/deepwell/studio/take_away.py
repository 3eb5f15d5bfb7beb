"""What Take away can add to the records, and the command and Python that give the same."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from deepwell.sites.site import Site

DOCUMENTS = Path("documents")
"""The folder that the documents go to."""


class ExportOptions(BaseModel):
    """The choices of Take away. All but `format` and `typed` need a live site."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal["csv", "xlsx", "json", "jsonl", "sqlite"] = "csv"
    details: bool = False
    """Whether to read each record's own page with a guess, if no detail page was taught."""
    documents: bool = False
    typed: bool = False
    archive: bool = False

    def query_arguments(
        self, site: Site, *, archive: Path, documents: Path = DOCUMENTS
    ) -> dict[str, Any]:
        """Return the arguments of `query` for these choices. Each is a command's option too."""
        arguments: dict[str, Any] = {}
        if self.details and not site.has_details:
            arguments["detail"] = "auto"
        if self.documents:
            arguments["download"] = str(documents)
        if self.typed:
            arguments["typed"] = True
        if self.archive:
            arguments["archive"] = str(archive)
        return arguments


def _archive_names() -> Iterator[Path]:
    """Yield the names that no file of the current folder has. An archive is never replaced."""
    paths = (Path(f"run-{number}.warc.gz") for number in count(1))
    return (path for path in paths if not path.exists())


def query_code(
    file: Path, site: Site, options: ExportOptions, login: Path | None
) -> dict[str, str]:
    """Return the command and the Python that run a saved site. Each has an archive of its own."""
    terms, archives = list(site.query), _archive_names()
    # A term that starts with a dash would be read as an option; the file holds it too.
    words = [] if any(term.startswith("-") for term in terms) else terms
    flags = _flags(options.query_arguments(site, archive=next(archives)))
    keywords = _keywords(options.query_arguments(site, archive=next(archives)))
    command = ["query", _as_argument(file), *words, *flags]
    call = [repr(_as_argument(file)), *([repr(terms)] if terms else []), *keywords]
    python = []
    if login:
        command += ["--session", _as_argument(login)]
        python.append(f"web = deepwell.Web(session={_as_argument(login)!r})")
        call.append("web=web")
    python.append(f"records = deepwell.query({', '.join(call)})")
    return _with_output(command, python, options.format)


def extract_code(file: Path, sources: Sequence[str], options: ExportOptions) -> dict[str, str]:
    """Return the command and the Python that read saved pages with a saved wrapper."""
    pages = list(map(_as_argument, sources))
    arguments = {"wrapper": _as_argument(file)} | ({"typed": True} if options.typed else {})
    call = ", ".join([repr(pages), *_keywords(arguments)])
    python = [f"records = deepwell.extract({call})"]
    return _with_output(["extract", *pages, *_flags(arguments)], python, options.format)


def _with_output(command: list[str], python: list[str], format: str) -> dict[str, str]:
    output = f"records.{format}"
    lines = ["import deepwell", "", *python, f"deepwell.write(records, {output!r})"]
    return {"command": shlex.join(["deepwell", *command, "-o", output]), "python": "\n".join(lines)}


def _flags(arguments: dict[str, Any]) -> list[str]:
    words: list[str] = []
    for name, value in arguments.items():
        words += [f"--{name}"] if value is True else [f"--{name}", value]
    return words


def _keywords(arguments: dict[str, Any]) -> list[str]:
    return [f"{name}={value!r}" for name, value in arguments.items()]


def _as_argument(path: str | Path) -> str:
    """Return a path in a form that a command will not take for an option."""
    return f"./{path}" if str(path).startswith("-") else str(path)
