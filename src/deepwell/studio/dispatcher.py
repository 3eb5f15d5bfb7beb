"""Runs the browser's actions one at a time, the slow ones in a background thread."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Mapping
from inspect import getmembers, isfunction
from typing import Any

from pydantic import ConfigDict, ValidationError, validate_call

from deepwell.errors import BusyError, DeepwellError, UsageError
from deepwell.files import describe_errors
from deepwell.studio.actions import export, label, navigate, query
from deepwell.studio.background import StopButton
from deepwell.studio.checked_query import InputError
from deepwell.studio.confirmation import UnconfirmedError
from deepwell.studio.editor_state import question_state
from deepwell.studio.session import StudioSession
from deepwell.studio.state import state_of

_ACTIONS: dict[str, Callable[..., None]] = {
    name: validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
    for module in (export, label, navigate, query)
    for name, function in getmembers(module, isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
} | {"undo": StudioSession.undo, "redo": StudioSession.redo}
_SLOW = {"open_page", "ask", "run_scripts", "turn_page", "follow_link", "download"}
_KEPT_STATES = 8
_STALE_VIEW = "Another tab has closed the page that this one showed, so nothing was done."


class Dispatcher:
    """Serializes access to a session, and caches its state for the browser to poll."""

    def __init__(self, session: StudioSession) -> None:
        self.session = session
        session.report = self._report
        self._lock = threading.Lock()
        self._state = state_of(session)
        self._busy: str | None = None
        self._failure: dict[str, Any] = {"error": None}
        self._job = 0
        """The number of the latest action."""
        self._final_states: deque[dict[str, Any]] = deque(maxlen=_KEPT_STATES)
        """The state after each of the latest slow actions, for the tab that began it."""

    def state(self, job: int | None = None) -> dict[str, Any]:
        """Return the state after the last action, with a slow action's progress or error.

        With the number of a slow action, it is the state after that one. Another tab may have
        acted since.
        """
        busy = self._busy
        for ended in self._final_states.copy():
            if ended["job"] == job:
                return ended
        failure = {"error": None} if busy else self._failure
        return self._state | {"busy": busy, "job": self._job} | failure

    def question(self) -> dict[str, Any] | None:
        with self._lock:
            is_editing = "editor" in self._state and not self._busy
            return question_state(self.session.editor) if is_editing else None

    def stop(self) -> None:
        self.session.stop_button.press()

    def dispatch(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Run an action, or start it if it is slow, and return the state.

        The argument `confirmed` says that the user has agreed to all that the action does.
        The argument `view` is what the tab shows, which is where the action then starts from.
        """
        session, arguments = self.session, dict(arguments)
        with self._lock:
            if self._busy:
                raise BusyError("The studio is still busy. Try again when it has finished.")
            if name not in _ACTIONS:
                raise UsageError(f"The studio has no action '{name}'.")
            self._failure, session.outcome = {"error": None}, None
            session.stop_button = StopButton()
            session.is_confirmed = arguments.pop("confirmed", False) is True
            self._job += 1
            if (view := arguments.pop("view", None)) and not _move_to(session, view):
                self._state = state_of(session)
                return self.state() | {"error": _STALE_VIEW}
            if name in _SLOW:
                self._busy = "Working"
                threading.Thread(target=self._run_slow, args=(name, arguments), daemon=True).start()
            else:
                self._run(name, arguments)
            return self.state()

    def _run_slow(self, name: str, arguments: Mapping[str, Any]) -> None:
        try:
            self._run(name, arguments)
        except DeepwellError as error:
            self._state, self._failure = state_of(self.session), failure_of(error)
        finally:
            self._final_states.append(self.state() | {"busy": None} | self._failure)
            self._busy = None

    def _run(self, name: str, arguments: Mapping[str, Any]) -> None:
        try:
            _ACTIONS[name](self.session, **arguments)
            self._state = state_of(self.session)
        except DeepwellError:
            raise
        except ValidationError as error:
            raise UsageError(f"That could not be done:\n{describe_errors(error)}") from error
        except Exception as error:
            # Unsaved work exists only in this process, so a bug must not end it.
            logging.getLogger(__name__).debug("An action failed", exc_info=True)
            raise DeepwellError(f"That did not work ({error!r}). Try another way.") from error

    def _report(self, progress: str) -> None:
        self._busy = progress


def _move_to(session: StudioSession, view: Mapping[str, Any]) -> bool:
    """Move to a tab's step and page. Return False if that page is no longer open."""
    if view.get("step") == "open":
        return True
    try:
        _ACTIONS["go"](session, **view)
    except (UsageError, ValueError):
        return False
    return True


def failure_of(error: DeepwellError) -> dict[str, Any]:
    """Return an error as JSON, with any question that would lift it, and any input it is about."""
    question = error.question if isinstance(error, UnconfirmedError) else None
    place = error.place if isinstance(error, InputError) else None
    return {"error": str(error), "confirm": question, "place": place}
