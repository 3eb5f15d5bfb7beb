"""The actions that move between steps and pages, and that choose the links to follow."""

from deepwell.errors import UsageError
from deepwell.pages.saved import read_file
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.details.links import RowLinks
from deepwell.sites.routes.reading.records import read
from deepwell.studio.preview import label_of_control
from deepwell.studio.session import StudioSession, StudioStep


def go(
    session: StudioSession,
    step: StudioStep | None = None,
    details: bool | None = None,
    page: int | None = None,
) -> None:
    """Show another step, the other editor, or another open page."""
    choices = session.choices
    if step == "open" or (step == "ask" and not choices.forms):
        raise UsageError("This page has no search form to ask.")
    if step != "ask" and not session.results:
        raise UsageError("There are no results yet. Run a query first.")
    session.step = step or session.step
    if details is not None:
        session.on_details = details and bool(choices.details and choices.details.pages)
    if page is not None:
        session.editor.index = [each.number for each in session.editor.pages].index(page)


def turn_page(session: StudioSession) -> None:
    """Fetch the next page of results, or the next record's detail page."""
    editor, preview = session.editor, session.preview
    session.report(f"Fetching page {len(editor.pages) + 1}")
    if session.on_details:
        links = session.detail_links(session.choices.follow)[len(editor.pages) :]
        if not links:
            raise UsageError("Those are all the records so far. Fetch another page of results.")
        view = session.detail_page(links[0][0], scripts=editor.pages[0].view.page.scripted)
        editor.add_page(session.register(view))
    else:
        preview.turn(session.site(), session.stop_button)
        if len(preview.views) > len(editor.pages):
            editor.add_page(session.register(preview.views[-1]))


def add_saved_page(session: StudioSession, path: str) -> None:
    if session.run:
        raise UsageError("Further pages of a live site come from its own paging.")
    page = read_file(path.strip())
    for number, known in enumerate(session.result_pages, 1):
        if known.body == page.body:
            raise UsageError(f"That page is open already, as page {number}. Name another.")
    session.editor.add_page(session.register(VisiblePage(page)))
    session.download = None


def remove_page(session: StudioSession, page: int) -> None:
    """Close a saved page. What it has taught the rules stays."""
    shown = session.store.pages[page]
    if session.run or shown not in session.editor.pages:
        raise UsageError("Only a saved page that is open can be removed.")
    session.editor.remove_page(shown)
    session.download = None


def pick_next(session: StudioSession, page: int = 0, node: int | None = None) -> None:
    """Set the control that leads to the next page. With no node, go back to detecting it."""
    shown = session.store.pages[page]
    if not session.run:
        raise UsageError("A saved page has no next page. Open the studio on a URL.")
    label = None if node is None else label_of_control(shown.view, shown.node(node))
    with session.undoable("the paging control"):
        session.choose(next_label=label)


def follow_link(session: StudioSession, page: int, node: int) -> None:
    """Open the detail pages that a link clicked in a record leads to."""
    assert session.results
    shown, lesson = session.store.pages[page], session.results.lesson
    clicked = shown.node(node)
    link = clicked.closest("a[href]") or clicked.select_one("a[href]")
    url = link and resolve_url(shown.view.page.base_url, link.attr("href") or "")
    found, ancestors = read(shown.view, lesson.wrapper), {clicked, *clicked.ancestors}
    row = next((n for n, span in enumerate(found.spans) if ancestors.intersection(span)), None)
    if not link or not url or row is None:
        raise UsageError("That is not a link inside a record. Click one, such as a record's title.")
    links = RowLinks(found)
    # None stands for the link that is followed when no field is named.
    fields = [name for name in (*found.records[row], None) if links.likeliest(row, name) == url]
    names = (f"link_{number}".removesuffix("_1") for number in range(1, 1000))
    new_field = None if fields else next(name for name in names if name not in found.records[0])
    follow = new_field or fields[0]
    with session.undoable("following a link", lesson if new_field else None):
        if new_field:
            lesson.add(new_field, link, attribute="href")
        if not session.detail_links(follow):
            raise UsageError("That link may change data on the site. Click another.")
        session.choose(follow=follow, details=session.open_details(follow))
    session.on_details = True


def stop_following(session: StudioSession) -> None:
    with session.undoable("dropping the detail pages"):
        session.choose(details=None, follow=None)
