"""The state of one studio. It is kept in the server, so reloading the tab loses nothing."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from deepwell.errors import DeepwellError, UsageError
from deepwell.fetching.client import Web
from deepwell.forms.model import Form
from deepwell.pages.page import Page
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.details.links import RowLinks
from deepwell.sites.details.plan import DetailPlan
from deepwell.sites.evidence.verdict import Verdict
from deepwell.sites.repair.digested import digested
from deepwell.sites.routes.reading.records import read, without_types
from deepwell.sites.site import Site
from deepwell.studio.background import StopButton
from deepwell.studio.confirmation import UnconfirmedError, samples_of, summary_of
from deepwell.studio.detail_editor import DetailEditor, without_dropped
from deepwell.studio.editor import OpenPage, WrapperEditor, new_lesson
from deepwell.studio.form_edits import FORM_SETTINGS, with_renamed_keys, without_form
from deepwell.studio.own_files import FileContents, OwnFiles
from deepwell.studio.preview import FormPreview, Preview
from deepwell.studio.sanitize import Asset, SanitizedPage
from deepwell.studio.take_away import ExportOptions
from deepwell.studio.target import StudioTarget
from deepwell.wrappers import Lesson, RecordGuess, Wrapper

StudioStep = Literal["open", "ask", "pick", "check", "take"]
_SAMPLED_DETAIL_PAGES = 3


@dataclass(frozen=True)
class UserChoices:
    """What the user has decided, apart from the lessons' examples."""

    forms: tuple[FormPreview, ...] = ()
    next_label: str | None = None
    follow: str | None = None
    key: tuple[str, ...] = ()
    details: DetailEditor | None = None


class UndoStep(NamedTuple):
    """One undoable action. `lesson` is the one that it changed, which has its own history."""

    description: str
    before: UserChoices
    after: UserChoices
    lesson: Lesson | None


class ActiveQuery(NamedTuple):
    """The query whose result pages are open, and the forms as they were when it ran."""

    preview: Preview
    form_index: int | None
    forms: tuple[FormPreview, ...]


class Download(NamedTuple):
    """An exported file of records. `problems` says why it is incomplete, if it is."""

    number: int
    """Its place in the session's `exported_files`."""
    name: str
    records: int
    problems: list[str]
    evidence: Verdict | None = None


class AssetStore:
    """The pages that the browser may ask for, and their style sheets, images and fonts."""

    def __init__(self) -> None:
        # Not the studio's own token, since a page's styles can read the URLs in the page.
        self.token = secrets.token_urlsafe(16)
        self.pages: list[OpenPage] = []
        self.assets: dict[str, Asset] = {}
        self._names: dict[Asset, str] = {}

    def proxy_url(self, asset: Asset) -> str:
        name = self._names.setdefault(asset, secrets.token_hex(6))
        self.assets[name] = asset
        return f"/assets/{name}?token={self.token}"


class StudioSession:
    """The open pages, the labels and choices made so far, and their undo history."""

    def __init__(self, target: StudioTarget, output: Path | None, login: Path | None, web: Web):
        self.target, self.output, self.login_file, self.web = target, output, login, web
        self.store = AssetStore()
        self.step: StudioStep = "open"
        self.choices = UserChoices()
        self.run: ActiveQuery | None = None
        self.results: WrapperEditor | None = None
        self.on_details = False
        self.saved: tuple[Path, object] | None = None
        """The file last written or opened, and the `contents()` at that time."""
        self.export_options = ExportOptions()
        self.download: Download | None = None
        self.exported_files: list[Path] = []
        """Every download so far, since any tab may still link to one."""
        self.report: Callable[[str], None] = lambda _: None
        """Shows a slow action's progress."""
        self.stop_button = StopButton()
        self.is_confirmed = False
        """Whether the user has agreed to what the present action does beyond what it names."""
        self.outcome: str | None = None
        """What the last action did to the table, in words."""
        self.sites_by_form: dict[int | None, tuple[Site, Form]] = {}
        """For each form that was saved or asked, its site and the keys that the site was under."""
        self.files = OwnFiles()
        if output:
            self.files.note(output)
        self.note_opened_files()
        self.undo_stack: list[UndoStep] = []
        self.redo_stack: list[UndoStep] = []

    @cached_property
    def scratch(self) -> TemporaryDirectory[str]:
        """The folder that holds the downloads until the studio ends."""
        return TemporaryDirectory(prefix="deepwell-studio-")

    @property
    def editor(self) -> WrapperEditor:
        editor = self.choices.details if self.on_details else self.results
        if not editor:
            raise UsageError("There is no page to teach yet. Run a query first.")
        return editor

    @property
    def preview(self) -> Preview:
        if not self.run:
            raise UsageError("That needs a live site. Open the studio on a URL.")
        return self.run.preview

    @property
    def wrapper(self) -> Wrapper | None:
        return self.results.lesson.wrapper if self.results else self.target.wrapper

    @property
    def result_pages(self) -> list[Page]:
        return [page.view.page for page in self.results.pages] if self.results else []

    def note_opened_files(self) -> None:
        target = self.target
        if target.wrapper_file:
            self.files.note(target.wrapper_file, FileContents())
        if target.site_file and target.site:
            self.files.note(target.site_file, FileContents(True, 0 if target.site.form else None))

    def confirm(self, question: UnconfirmedError) -> None:
        if not self.is_confirmed:
            raise question

    def detail_page(self, url: str, *, scripts: bool) -> VisiblePage:
        return self.stop_button.run(partial(self.preview.follow, url, scripts=scripts))

    def register(self, view: VisiblePage) -> OpenPage:
        """Return a page, sanitized and numbered so that the browser can ask for it."""
        store, http_session = self.store, self.run.preview.session if self.run else None
        sanitized = SanitizedPage(view.page, http_session, store.proxy_url)
        store.pages.append(OpenPage(len(store.pages), view, sanitized))
        return store.pages[-1]

    def detail_links(
        self, follow: str | None, chosen: str | None = None
    ) -> list[tuple[str, Record]]:
        """Return the address of each record's page, with the record."""
        found = []
        for page in self.results.read_pages() if self.results else []:
            links = RowLinks(page)
            for row, record in enumerate(page.records):
                if url := links.likeliest(row, follow, chosen):
                    found.append((url, record))
        return found

    def open_details(self, follow: str | None, saved: Site | None = None) -> DetailEditor:
        """Return an editor on the first few detail pages, with a saved site's wrapper or a guess.

        A saved wrapper is kept even if no page opens.
        """
        plan = saved.detail_plan if saved else DetailPlan(is_guessed=True)
        wrapper = without_dropped(saved.detail, plan) if saved else None
        links = self.detail_links(follow, plan.link)
        views = self._detail_pages([url for url, _ in links[:_SAMPLED_DETAIL_PAGES]], wrapper)
        pages = [view.page for view in views]
        if not wrapper and pages:
            known = [record for _, record in links[: len(pages)]]
            wrapper = RecordGuess(pages, others=self.result_pages[:1], known=known).wrapper
        lesson = new_lesson(pages, wrapper)
        if not lesson.wrapper:
            lesson.set_single(True)
        return DetailEditor(
            lesson,
            [self.register(view) for view in views],
            first_plan=plan,
            first_fields=wrapper.fields if wrapper else (),
        )

    def _detail_pages(self, urls: list[str], wrapper: Wrapper | None) -> list[VisiblePage]:
        """Return the pages up to the first that fails. With no wrapper, one page must open."""
        views: list[VisiblePage] = []
        for url in urls:
            self.report(f"Opening the detail page of record {len(views) + 1}")
            try:
                view = self.detail_page(url, scripts=False)
                if wrapper and view.has_scripts and not wrapper.extract(view.page):
                    view = self.detail_page(url, scripts=True)
            except DeepwellError:
                if not (wrapper or views):
                    raise
                break
            views.append(view)
        return views

    def choose(self, **changes: object) -> None:
        self.choices = replace(self.choices, **changes)  # type: ignore[arg-type]

    @contextmanager
    def undoable(self, description: str, lesson: Lesson | None = None) -> Iterator[None]:
        """Record the block as one undo step, or as none if it fails. It must change `lesson`.

        If it changes cells that it is not about, it fails until the user has confirmed that.
        """
        before = self.choices
        try:
            with lesson.atomic() if lesson else nullcontext():
                yield
                if lesson and not self.is_confirmed and (changes := lesson.side_effects()):
                    message = f"This would also {summary_of(changes)}."
                    samples = samples_of(changes)
                    raise UnconfirmedError("Change other cells too?", message, "Apply", samples)
        except BaseException:
            self.choices = before
            raise
        self.undo_stack.append(UndoStep(description, before, self.choices, lesson))
        self.redo_stack.clear()
        self._invalidate(before)

    def undo(self) -> None:
        if self.undo_stack:
            self.redo_stack.append(step := self.undo_stack.pop())
            self._restore(step.before, step.lesson, Lesson.undo)

    def redo(self) -> None:
        if self.redo_stack:
            self.undo_stack.append(step := self.redo_stack.pop())
            self._restore(step.after, step.lesson, Lesson.redo)

    def _restore(
        self, choices: UserChoices, lesson: Lesson | None, move: Callable[[Lesson], None]
    ) -> None:
        before, self.choices = self.choices, choices
        if lesson:
            move(lesson)
            self.on_details = not (self.results and self.results.lesson is lesson)
        self._invalidate(before)

    def _invalidate(self, before: UserChoices) -> None:
        """Drop the download, and any pages that a replaced paging control led to."""
        self.download = None
        self.on_details = self.on_details and self.choices.details is not None
        if before.next_label != self.choices.next_label and self.results:
            self.preview.rewind()
            self.results.pages, self.results.index = self.results.pages[:1], 0

    def site(self) -> Site:
        """Return the site with the user's wrappers and choices so far."""
        site, choices, run = self.preview.site, self.choices, self.run
        if run and (index := run.form_index) is not None and site.submit != "none":
            site = with_renamed_keys(site, run.forms[index].form, choices.forms[index].form)
        detail = choices.details.lesson.wrapper if choices.details else None
        return site.but(
            wrapper=self.wrapper,
            detail=detail,
            detail_plan=choices.details.plan if choices.details and detail else DetailPlan(),
            follow=choices.follow if detail else None,
            key=choices.key,
            next_label=choices.next_label,
            rate=self.web.rate or site.rate,
            ignore_robots=self.web.ignore_robots or site.ignore_robots,
        )

    def known_forms(self) -> dict[int | None, tuple[Site, Form]]:
        """Return `sites_by_form`, with the form that was last asked."""
        known = dict(self.sites_by_form)
        if self.run and (index := self.run.form_index) is not None:
            known[index] = self.site(), self.choices.forms[index].form
        return known

    def corrected_forms(self) -> set[int]:
        """Return the index of each of the page's forms that the user has corrected."""
        return {
            index
            for step in self.undo_stack
            for index, form in enumerate(step.before.forms)
            if form is not step.after.forms[index]
        }

    def site_for(self, index: int | None) -> Site:
        """Return the site that asks one of the page's forms, or with None the page as it is."""
        site = self.site() if self.run else self.target.site
        if not site:
            raise UsageError("A saved page cannot be asked. Open the studio on a URL.")
        if index is None:
            return without_form(site) if site.form else site.but(submit="none")
        form = self.choices.forms[index].form
        own = with_renamed_keys(*self.known_forms().get(index, (without_form(site), form)), form)
        own = own.but(submit="browser", paging="unseen") if own.submit == "none" else own
        return site.but(**{name: getattr(own, name) for name in FORM_SETTINGS})

    def profiled_site(self) -> Site:
        """Return `site()` with its profile, ready to save or to run."""
        site, details = self.preview.finished(self.site()), self.choices.details
        if not (site.profile and site.detail and details):
            return site
        pages = details.pages[:_SAMPLED_DETAIL_PAGES]
        found = (read(page.view, without_types(site.detail)).records for page in pages)
        samples = digested(tuple(records[0] for records in found if len(records) == 1))
        return site.but(profile=site.profile.model_copy(update={"details": samples}))

    def contents(self) -> object:
        """Return the part of the user's work that a save keeps, to detect unsaved changes."""
        site = self.site() if self.run else None
        wrappers = (self.wrapper, site.detail if site else None)
        rules = [one and (one.lines, one.records, one.fields, one.exceptions) for one in wrappers]
        if not site:
            return rules
        return rules, site.query, site.form, site.next_label, site.follow, site.submit == "none"

    def is_saved(self) -> bool:
        """Return whether the file that Save would write holds the present work."""
        path = self.save_path()
        return self.saved == (path, self.contents()) and self.files.is_unchanged(path)

    def save_path(self) -> Path:
        """Return the file last saved, else the one named with -o, the one opened, or a new one."""
        opened = self.target.source_file(wrapper_only=False)
        if self.saved and self.saved[0] is not opened:
            return self.saved[0]
        return self.output or opened or self.target.unused_path()
