"""All that one studio knows. It lives in the server, so reloading the tab loses nothing."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from deepwell.errors import UsageError
from deepwell.fetching.client import Web
from deepwell.pages.visible import VisiblePage
from deepwell.sites.drivers.html import as_text, read
from deepwell.sites.site import Site
from deepwell.studio.asking import under_keys
from deepwell.studio.desk import Desk, Shown
from deepwell.studio.opening import Opened
from deepwell.studio.preview import Preview, SeenForm
from deepwell.studio.sanitize import InertPage, Part
from deepwell.wrappers import Lesson, Wrapper

Step = Literal["open", "ask", "pick", "check", "take"]
PROFILED_DETAILS = 3


@dataclass(frozen=True)
class Choices:
    """What the user has decided, apart from the lessons' examples."""

    forms: tuple[SeenForm, ...] = ()
    next_label: str | None = None
    follow: str | None = None
    key: tuple[str, ...] = ()
    details: Desk | None = None


class Change(NamedTuple):
    """One step of undo."""

    what: str
    before: Choices
    after: Choices
    lesson: Lesson | None


@dataclass(frozen=True)
class Run:
    """The query whose pages are on the desk."""

    browsing: Preview
    form_at: int | None
    forms: tuple[SeenForm, ...]
    """As they were named when it ran."""


class Download(NamedTuple):
    name: str
    records: int
    problems: list[str]
    body: bytes


class Shelf:
    """The pages that the browser may ask for, and their styles and pictures."""

    def __init__(self) -> None:
        # Not the studio's own token, since a page's styles can read the addresses in it.
        self.token = secrets.token_urlsafe(16)
        self.pages: list[Shown] = []
        self.parts: dict[str, Part] = {}
        self._names: dict[Part, str] = {}

    def name_part(self, part: Part) -> str:
        name = self._names.setdefault(part, secrets.token_hex(6))
        self.parts[name] = part
        return f"/parts/{name}?token={self.token}"

    def put(self, view: VisiblePage, browsing: Preview | None) -> Shown:
        inert = InertPage(view.page, browsing.session if browsing else None, self.name_part)
        self.pages.append(Shown(len(self.pages), view, inert))
        return self.pages[-1]


class Workshop:
    def __init__(self, opened: Opened, output: Path | None, session: Path | None, web: Web) -> None:
        self.opened, self.output, self.session, self.web = opened, output, session, web
        self.shelf = Shelf()
        self.step: Step = "open"
        self.choices = Choices()
        self.run: Run | None = None
        self.results: Desk | None = None
        self.on_details = False
        self.saved: tuple[Path, object] | None = None
        """The file last written or opened, and what had been taught by then."""
        self.download: Download | None = None
        self.report: Callable[[str], None] = lambda _: None
        """Tells the user what a slow job is doing. It raises if they have asked it to stop."""
        self.done: list[Change] = []
        self.undone: list[Change] = []

    @property
    def desk(self) -> Desk:
        desk = self.choices.details if self.on_details else self.results
        if not desk:
            raise UsageError("There is no page to teach yet. Run a query first.")
        return desk

    @property
    def browsing(self) -> Preview:
        if not self.run:
            raise UsageError("That needs a live site. Open the studio on a URL.")
        return self.run.browsing

    @property
    def wrapper(self) -> Wrapper | None:
        return self.results.lesson.wrapper if self.results else self.opened.wrapper

    @contextmanager
    def changing(self, what: str, lesson: Lesson | None = None) -> Iterator[None]:
        """Makes the block, with its one change to `lesson`, a step of undo."""
        before = self.choices
        yield
        self.done.append(Change(what, before, self.choices, lesson))
        self.undone.clear()
        self._settle(before)

    def abandon(self, lesson: Lesson) -> None:
        """Takes back a lesson's change inside `changing`, for a block that is about to fail."""
        lesson.undo()
        self.undone.clear()

    def choose(self, **changes: object) -> None:
        self.choices = replace(self.choices, **changes)  # type: ignore[arg-type]

    def undo(self) -> None:
        if self.done:
            self.undone.append(change := self.done.pop())
            self._return_to(change.before, change.lesson, Lesson.undo)

    def redo(self) -> None:
        if self.undone:
            self.done.append(change := self.undone.pop())
            self._return_to(change.after, change.lesson, Lesson.redo)

    def _return_to(
        self, choices: Choices, lesson: Lesson | None, move: Callable[[Lesson], None]
    ) -> None:
        before, self.choices = self.choices, choices
        if lesson:
            move(lesson)
            self.on_details = not (self.results and self.results.lesson is lesson)
        self._settle(before)

    def _settle(self, before: Choices) -> None:
        self.download = None
        self.on_details = self.on_details and self.choices.details is not None
        if before.next_label != self.choices.next_label and self.results:
            self.browsing.rewind()
            self.results.pages, self.results.at = self.results.pages[:1], 0

    def taught(self) -> Site:
        """The site with all that the user has taught, as it stands."""
        site, choices, run = self.browsing.site, self.choices, self.run
        assert run
        if run.form_at is not None and site.submit != "none":
            site = under_keys(site, run.forms[run.form_at].form, choices.forms[run.form_at].form)
        detail = choices.details.lesson.wrapper if choices.details else None
        return site.but(
            wrapper=self.wrapper,
            detail=detail,
            follow=choices.follow if detail else None,
            key=choices.key,
            next_label=choices.next_label,
            rate=self.web.rate or site.rate,
            ignore_robots=self.web.ignore_robots or site.ignore_robots,
        )

    def finished(self) -> Site:
        """The same with its profile, ready to save or to run."""
        site, details = self.taught(), self.choices.details
        done = self.browsing.finished(site)
        if not (done.profile and done.detail and details):
            return done
        found = [read(p.view, as_text(done.detail)).records for p in details.pages]
        first = tuple(records[0] for records in found[:PROFILED_DETAILS] if len(records) == 1)
        return done.but(profile=done.profile.model_copy(update={"details": first}))

    def essence(self) -> object:
        """What a save would keep of the user's work, to tell whether any is unsaved."""

        def rules(wrapper: Wrapper | None) -> object:
            return wrapper and (wrapper.records, wrapper.fields)

        if not self.run:
            return rules(self.wrapper)
        site = self.taught()
        chosen = site.query, site.form, site.next_label, site.follow, site.submit == "none"
        return rules(site.wrapper), rules(site.detail), chosen

    def close(self) -> None:
        if self.run:
            self.run.browsing.close()
