"""The command table, and the one place where errors become messages and exit codes."""

import io
import os
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from deepwell.cli import (
    combine,
    demo,
    diff,
    extract,
    forms,
    learn,
    login,
    query,
    saved_sites,
    watch,
)
from deepwell.cli.console import MAX_PROBLEMS_SHOWN, configure_logging, say
from deepwell.cli.memory import tune_memory
from deepwell.cli.options import Verbose
from deepwell.errors import DeepwellError, IncompleteError, UsageError
from deepwell.version import __version__

FAILED, WRONG_USAGE, INCOMPLETE, INTERRUPTED = 1, 2, 3, 130


class _ErrorHandlingGroup(TyperGroup):
    """Turns a command's exception into a message and an exit status."""

    def invoke(self, context: Any) -> Any:
        try:
            result = super().invoke(context)
            sys.stdout.flush()
        except IncompleteError as error:
            more = ["And more."] if len(error.problems) > MAX_PROBLEMS_SHOWN else []
            shown = error.problems[:MAX_PROBLEMS_SHOWN] + more
            _exit(INCOMPLETE, "Incomplete: " + "\n".join(shown), error)
        except DeepwellError as error:
            status = WRONG_USAGE if isinstance(error, UsageError) else FAILED
            _exit(status, f"Error: {error}", error)
        except KeyboardInterrupt as error:
            _exit(INTERRUPTED, "Interrupted.", error)
        except BrokenPipeError:
            # The reader, such as `head`, has all it wants. Python would complain at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(0)
        except OSError as error:
            _exit(FAILED, f"Error: {error}.", error)
        return result


class _RepeatCheckingCommand(TyperCommand):
    """Refuses an option that is repeated and takes one value. Typer would keep only the last."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        _, _, given = self.make_parser(context).parse_args(list(arguments))
        for option, count in Counter(given).items():
            if count > 1 and _keeps_only_the_last(option) and not context.resilient_parsing:
                names = " or ".join([*option.opts, *option.secondary_opts])
                raise UsageError(f"{names} is given {count} times, but takes one value. Keep one.")
        return super().parse_args(context, arguments)


def _keeps_only_the_last(option: object) -> bool:
    if not isinstance(option, TyperOption) or option.multiple:
        return False
    # A repeated flag says the same again, unless it has an opposite.
    return not option.is_flag or bool(option.secondary_opts)


def _exit(status: int, message: str, error: BaseException) -> NoReturn:
    say(message, style="yellow" if status == INCOMPLETE else "red")
    for note in getattr(error, "__notes__", ()):
        say(note)
    sys.exit(status)


def _with_verbose(command: Callable[..., None]) -> Callable[..., None]:
    """Return the command with `-v` added to the signature from which Typer reads its options."""

    @wraps(command)
    def wrapper(*, verbose: bool, **arguments: object) -> None:
        configure_logging(verbose=verbose)
        command(**arguments)

    flag = Parameter("verbose", Parameter.KEYWORD_ONLY, default=False, annotation=Verbose)
    vars(wrapper)["__signature__"] = Signature([*signature(command).parameters.values(), flag])
    return wrapper


_COMMANDS: tuple[Callable[..., None], ...] = (
    query.query,
    forms.forms,
    learn.learn,
    learn.show,
    extract.extract,
    learn.studio,
    diff.diff,
    watch.watch,
    login.login,
    combine.combine,
    saved_sites.check,
    saved_sites.repair,
    saved_sites.serve,
    saved_sites.mcp,
    demo.demo,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"deepwell {__version__}")
        raise typer.Exit


def main(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Turn a searchable website into an API."""


def _application(commands: Iterable[Callable[..., None]]) -> typer.Typer:
    application = typer.Typer(
        cls=_ErrorHandlingGroup,
        callback=main,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    for command in commands:
        application.command(cls=_RepeatCheckingCommand)(_with_verbose(command))
    return application


app = _application(_COMMANDS)


def run() -> None:
    # Pydantic would read the metadata of every installed package to look for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    tune_memory()
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # Records are UTF-8 whatever the locale, and CSV chooses its own line ends.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Typer builds a validator for each option of each command that it is given.
    named = [command for command in _COMMANDS if command.__name__ in sys.argv[1:2]]
    application = _application(named) if named else app
    # On Windows, Typer would replace a term such as `smith*` with the names of files.
    application(prog_name="deepwell", windows_expand_args=False)
