"""The command table, and the one place where errors become messages and exit codes."""

import io
import os
import signal
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from deepwell.cli import demo, diff, extract, forms, learn, login, query, repair, serve, studio
from deepwell.cli.console import MOST_PROBLEMS_SHOWN, say
from deepwell.errors import DeepwellError, IncompleteError, UsageError
from deepwell.version import __version__

FAILED, WRONG_USAGE, INCOMPLETE, INTERRUPTED = 1, 2, 3, 130


class _Commands(TyperGroup):
    def invoke(self, context: Any) -> Any:
        try:
            result = super().invoke(context)
            sys.stdout.flush()
        except IncompleteError as error:
            _stop(INCOMPLETE, "Incomplete: " + "\n".join(_first(error.problems)), error)
        except DeepwellError as error:
            _stop(
                WRONG_USAGE if isinstance(error, UsageError) else FAILED, f"Error: {error}", error
            )
        except KeyboardInterrupt as error:
            _stop(INTERRUPTED, "Interrupted.", error)
        except BrokenPipeError:
            # The reader, such as `head`, has all it wants. Python would complain at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(0)
        except OSError as error:
            _stop(FAILED, f"Error: {error}.", error)
        return result


def _first(problems: list[str]) -> list[str]:
    return problems[:MOST_PROBLEMS_SHOWN] + ["And more."] * (len(problems) > MOST_PROBLEMS_SHOWN)


def _stop(status: int, message: str, error: BaseException) -> NoReturn:
    say(message, style="yellow" if status == INCOMPLETE else "red")
    for note in getattr(error, "__notes__", ()):
        say(note)
    sys.exit(status)


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for command in (
    query.query,
    forms.forms,
    learn.learn,
    learn.show,
    extract.extract,
    studio.studio,
    diff.diff,
    login.login,
    repair.check,
    repair.repair,
    serve.serve,
    serve.mcp,
    demo.demo,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"deepwell {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Turn a searchable website into an API."""


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # Records are UTF-8 whatever the locale, and CSV chooses its own line ends.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    app(prog_name="deepwell")
