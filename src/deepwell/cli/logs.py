"""Prints the log for `-v`."""

import logging

from deepwell.cli.console import say


class _LogHandler(logging.Handler):
    """Prints each record as one line, so that a site's text cannot pass for another record."""

    def emit(self, record: logging.LogRecord) -> None:
        package = record.name.removeprefix("deepwell.").partition(".")[0]
        say(f"[{package}] {' '.join(record.getMessage().split())}", style="dim")


def configure_logging(*, verbose: bool) -> None:
    """Send deepwell's log to stderr, and not to handlers that a library puts on the root."""
    logger = logging.getLogger("deepwell")
    logger.setLevel(logging.INFO if verbose else logging.WARNING)
    logger.handlers, logger.propagate = [_LogHandler()], False
