"""The commands that make and show wrappers: `learn`, `show` and `studio`."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import deepwell
from deepwell.cli import options
from deepwell.cli.console import counted, say
from deepwell.errors import IncompleteError, LearningError, UsageError
from deepwell.files import check_no_overwrite, read_json
from deepwell.output.terminal import printable
from deepwell.pages.urls import is_url

if TYPE_CHECKING:
    from deepwell.wrappers import Wrapper


def learn(
    source: Annotated[
        str,
        Argument(
            metavar="EXAMPLES|PAGE",
            help="An examples file (JSON, CSV or xlsx), or a page with FIELD=VALUE or --guess.",
        ),
    ],
    values: Annotated[
        list[str] | None,
        Argument(
            metavar="[FIELD=VALUE]...",
            help="Example values. A field that comes again starts the next record. "
            "With --guess --single, further pages.",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the wrapper here, not to stdout.")
    ] = None,
    page: Annotated[
        str | None, Option(help="The page of the examples, if their file names none.")
    ] = None,
    types: Annotated[
        list[str] | None,
        Option(
            "--type", metavar="FIELD=TYPE", help="integer, number, price, date or url. Repeatable."
        ),
    ] = None,
    single: Annotated[
        bool | None,
        Option("--single/--list", help="Say that a page is one record, or a list of them."),
    ] = None,
    guess: Annotated[
        bool,
        Option(
            "--guess",
            help="Use no examples: take the page's main list, or with --single compare pages.",
        ),
    ] = False,
    browser: options.Scripts = False,
    rate: options.Rate = None,
    ignore_robots: options.IgnoreRobots = False,
    session: options.SessionFile = None,
) -> None:
    """Learn a wrapper from example records."""
    from deepwell.wrappers.learning.validation import MemorisedError
    from deepwell.wrappers.values.typed_fields import with_types

    field_types = dict(map(_field_and_type, types or []))
    examples = _examples(source, values or [], page, guess=guess, single=bool(single))
    check_no_overwrite(output, source, *(str(example.page) for example in examples))
    with deepwell.Web(rate=rate, ignore_robots=ignore_robots, session=session) as web:
        pages = {
            one: web.load(one, scripts=browser) for one in dict.fromkeys(e.page for e in examples)
        }
    doubts = []
    if guess:
        samples = list(pages.values())
        guessed = _record_wrapper(samples) if single else _list_wrapper(pages[source], source)
        wrapper = with_types(guessed, field_types, samples)
    else:
        loaded = [replace(example, page=pages[example.page]) for example in examples]
        try:
            wrapper = deepwell.learn(loaded, types=field_types, single=single)
        except MemorisedError as error:
            wrapper = error.wrapper
            doubts.append(str(error))
    if output:
        wrapper.save(output)
    else:
        print(wrapper.to_json())
    found = [wrapper.read(one) for one in pages.values()]
    _report([record for one in found for record in one.records], wrapper.field_names, len(pages))
    for problem in [problem for one in found for problem in one.problems][:5]:
        say(problem, style="yellow")
    if doubts:
        raise IncompleteError(doubts)


def _examples(
    source: str, values: list[str], page: str | None, *, guess: bool, single: bool
) -> list["deepwell.Example"]:
    """Return the examples that the arguments give. Those for a guess name only their pages."""
    from deepwell.wrappers.examples import parse_pairs, read_examples

    if guess and single:
        return [deepwell.Example(one, []) for one in (source, *values)]
    if guess and values:
        raise UsageError("--guess takes no example values. Give one or the other.")
    if values or guess:
        return [deepwell.Example(source, parse_pairs(values))]
    if is_url(source) or source.lower().endswith((".html", ".htm")):
        raise UsageError(f"Give example values after {source}, such as title=Dune, or --guess.")
    return read_examples(source, page)


def _list_wrapper(page: "deepwell.Page", source: str) -> "deepwell.Wrapper":
    if wrapper := deepwell.guess(page):
        return wrapper
    raise LearningError(f"{source} has no list of records. Give examples, such as title=Dune.")


def _record_wrapper(pages: list["deepwell.Page"]) -> "deepwell.Wrapper":
    guess = deepwell.RecordGuess(pages[: deepwell.RecordGuess.SAMPLES])
    for page in pages:
        guess.cover(page)
    if not guess.wrapper:
        raise LearningError(
            "The pages show no values of a record. Give examples, such as title=Dune."
        )
    return guess.wrapper


def _field_and_type(setting: str) -> tuple[str, str]:
    name, equals, type_name = setting.rpartition("=")
    if not equals:
        raise UsageError(f"--type {setting} names no type. Write it as in --type year=integer.")
    return name, type_name


def _report(records: list[dict[str, object]], names: list[str], pages: int) -> None:
    """Print what the wrapper finds, so that a wrong one is noticed at once."""
    count = counted(len(records), "record")
    say(f"The wrapper finds {count} on the {'page' if pages == 1 else f'{pages} pages'}.")
    for name in names:
        filled = [record[name] for record in records if record[name] not in (None, [])]
        last = json.dumps(filled[-1], ensure_ascii=False) if filled else "none"
        shown = last if len(last) <= 60 else last[:59] + "…"
        say(f"  {name:{max(map(len, names))}}  in {len(filled)}, the last: {shown}")


def show(
    wrapper: Annotated[Path, Argument(help="A wrapper file, or a site file.")],
    xpath: Annotated[bool, Option("--xpath", help="Add each rule's XPath 1.0.")] = False,
    why: Annotated[
        bool, Option("--why", help="Add what each filter costs. The cheapest rule that fits wins.")
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="Print a JSON line a rule: name, english and xpath.")
    ] = False,
) -> None:
    """State a wrapper's rules in English and XPath."""
    for page, loaded in _wrappers_in(wrapper):
        if as_json:
            for statement in deepwell.describe(loaded):
                print(json.dumps(statement._asdict() | ({"page": page} if page else {})))
            continue
        if page:
            print(printable(f"\nOn {page}:"))
        _print_rules(loaded, xpath=xpath, why=why)


def _wrappers_in(path: Path) -> list[tuple[str, "Wrapper"]]:
    """Return a file's wrappers. Each of a site's record pages comes with the words for it."""
    wrappers = [("", deepwell.Wrapper.load(path))]
    data = read_json(path)
    if not (isinstance(data, dict) and "url" in data):
        return wrappers
    site = deepwell.Site.load(path)
    if site.detail:
        wrappers.append(("each record's own page", site.detail))
    for tab in site.detail_plan.tabs:
        wrappers.append((f"its tab '{tab.label}'" if tab.label else "its tab", tab.wrapper))
    return wrappers


def _print_rules(wrapper: "Wrapper", *, xpath: bool, why: bool) -> None:
    from deepwell.wrappers.learning.explanation import reasons

    statements, costs = deepwell.describe(wrapper), reasons(wrapper) if why else {}
    width = max(len(statement.name) for statement in statements)
    for statement in statements:
        print(printable(f"{statement.name:{width}}  {statement.english}"))
        if xpath:
            print(printable(f"{'':{width}}  {statement.xpath}"))
        for reason in costs.get(statement.name, ()):
            print(printable(f"{'':{width}}  {reason}"))


def studio(
    page: Annotated[
        str, Argument(metavar="PAGE", help="A URL, a saved page, a wrapper file or a site file.")
    ],
    wrapper: Annotated[
        Path | None, Option(help="Start from this wrapper, not from a guess.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The site or wrapper file that Save writes.")
    ] = None,
    no_open: Annotated[
        bool, Option("--no-open", help="Print the address, and open no browser.")
    ] = False,
    port: Annotated[int, Option(help="0 takes any free port.")] = 0,
    rate: options.Rate = None,
    ignore_robots: options.IgnoreRobots = False,
    session: options.SessionFile = None,
) -> None:
    """Teach a site by pointing and clicking."""
    check_no_overwrite(output, session)
    with (
        suppress(KeyboardInterrupt),
        deepwell.Web(rate=rate, ignore_robots=ignore_robots, session=session) as web,
    ):
        deepwell.open_studio(
            page,
            wrapper=wrapper,
            output=output,
            port=port,
            browser=not no_open,
            ready=_announce,
            session=session,
            web=web,
        )


def _announce(address: str) -> None:
    print(address, flush=True)
    say("The studio is at that address. Save there, then press Ctrl-C here to end it.")
