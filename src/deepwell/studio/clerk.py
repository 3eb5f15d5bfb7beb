"""Carries out the browser's requests one at a time, the slow ones in the background."""

import logging
import threading
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ConfigDict, ValidationError, validate_call

from deepwell.errors import BusyError, DeepwellError, SiteError, UsageError
from deepwell.files import describe_errors
from deepwell.studio import takeaway, teaching, visiting
from deepwell.studio.state import state_of
from deepwell.studio.table import question
from deepwell.studio.workshop import Workshop

Action = Callable[..., None]


def _by_name(*actions: Action) -> dict[str, Action]:
    checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True))
    return {action.__name__: checked(action) for action in actions}


_QUICK = _by_name(
    teaching.go,
    teaching.add,
    teaching.add_field,
    teaching.reject,
    teaching.reject_record,
    teaching.retract,
    teaching.rename,
    teaching.delete,
    teaching.clear,
    teaching.set_type,
    teaching.set_repeated,
    teaching.set_single,
    teaching.edit_rule,
    teaching.pick_next,
    teaching.stop_following,
    teaching.correct_condition,
    visiting.add_saved_page,
    takeaway.save,
) | {"undo": Workshop.undo, "redo": Workshop.redo}
_SLOW = _by_name(
    visiting.open_page,
    visiting.ask,
    visiting.run_scripts,
    visiting.turn_page,
    visiting.follow_link,
    takeaway.download,
)


class Clerk:
    def __init__(self, shop: Workshop) -> None:
        self.shop = shop
        shop.report = self._report
        self._lock = threading.Lock()
        self._state = state_of(shop)
        self._busy: str | None = None
        self._error: str | None = None
        self._stopping = False

    def state(self) -> dict[str, Any]:
        """As it was after the last action, with what a slow one is doing or how it failed."""
        busy = self._busy
        return self._state | {"busy": busy, "error": None if busy else self._error}

    def question(self) -> dict[str, Any] | None:
        with self._lock:
            return question(self.shop.desk) if "desk" in self._state and not self._busy else None

    def stop(self) -> None:
        self._stopping = True

    def do(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        with self._lock:
            if self._busy:
                raise BusyError("The studio is still busy. Try again when it has finished.")
            self._error, self._stopping = None, False
            if name in _SLOW:
                self._busy = "Working"
                threading.Thread(target=self._work, args=(name, arguments), daemon=True).start()
            elif name in _QUICK:
                self._carry_out(_QUICK[name], arguments)
            else:
                raise UsageError(f"The studio has no action '{name}'.")
        return self.state()

    def _work(self, name: str, arguments: Mapping[str, Any]) -> None:
        try:
            self._carry_out(_SLOW[name], arguments)
        except DeepwellError as error:
            self._state, self._error = state_of(self.shop), str(error)
        finally:
            self._busy = None

    def _carry_out(self, action: Action, arguments: Mapping[str, Any]) -> None:
        try:
            action(self.shop, **arguments)
            self._state = state_of(self.shop)
        except DeepwellError:
            raise
        except ValidationError as error:
            raise UsageError(f"That could not be done:\n{describe_errors(error)}") from error
        except Exception as error:
            # The lesson lives in this process alone, so no fault may end it.
            logging.getLogger(__name__).debug("An action failed", exc_info=True)
            raise DeepwellError(f"That did not work ({error!r}). Try another way.") from error

    def _report(self, doing: str) -> None:
        if self._stopping:
            raise SiteError("You stopped it before the end.")
        self._busy = doing
