"""The actions that wait for the site: opening it, asking it, paging and following links."""

from contextlib import suppress

from deepwell.errors import BrowserError, DeepwellError, UsageError
from deepwell.pages.saved import read_file
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.details import link_of
from deepwell.sites.drivers.html import PageRecords, read
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.studio.asking import Answer, terms_of, with_saved
from deepwell.studio.desk import Desk
from deepwell.studio.opening import open_source
from deepwell.studio.preview import LandingPage, Preview, inspect_site
from deepwell.studio.workshop import PROFILED_DETAILS, Run, Workshop
from deepwell.wrappers import Lesson, Wrapper, guess


def open_page(shop: Workshop, source: str | None = None) -> None:
    """Load what the studio was given or, where that was no page or failed, another source."""
    if shop.results:
        raise UsageError("A page is already open. Start another studio for another site.")
    if source and source != shop.opened.source:
        shop.opened = open_source(source.strip(), shop.opened.wrapper_file, shop.output)
    opened, site = shop.opened, shop.opened.site
    if opened.page:
        shop.report(f"Reading {opened.source}")
        _lay_results(shop, VisiblePage(opened.page), opened.wrapper or guess(opened.page))
    elif site:
        shop.report(f"Opening {site.url}")
        _enter(shop)
    is_as_saved = not site or (site.wrapper and site.wrapper is opened.wrapper)
    if shop.results and is_as_saved and (path := opened.own_file(wrapper_only=False)):
        shop.saved = path, shop.essence()


def _enter(shop: Workshop) -> None:
    site, is_saved = shop.opened.site, shop.opened.site_file is not None
    assert site
    entrance = LandingPage([], False)
    # A site that is saved as plain HTTP can be taught with no browser to draw its form.
    with suppress(*[BrowserError] * (site.submit == "http")):
        entrance = inspect_site(site, shop.web)
    forms = with_saved(site.form, entrance.forms) if site.form else entrance.forms
    shop.choose(forms=tuple(forms), next_label=site.next_label, follow=site.follow, key=site.key)
    if not forms or site.submit == "none" or (entrance.is_answer and not is_saved):
        return _run(shop, None, [])
    shop.step = "ask"
    if is_saved:
        _run(shop, 0, list(parse_query(site.query)))
    return None


def ask(shop: Workshop, form: int | None = None, answers: list[Answer] | None = None) -> None:
    """Run a query. With no form, the site's address is itself the first page of results."""
    terms = [] if form is None else terms_of(shop.choices.forms[form].form, answers or [])
    _run(shop, form, terms)


def _run(shop: Workshop, form_at: int | None, terms: list[Term], *, scripts: bool = False) -> None:
    site = shop.taught() if shop.run else shop.opened.site
    if not site:
        raise UsageError("A saved page cannot be asked. Open the studio on a URL.")
    shop.report("Reading the page" if form_at is None else "Asking the site")
    form = None if form_at is None else shop.choices.forms[form_at].form
    if form is None:
        site = site.but(form=None, submit="none", http_keys=None, presets=(), split=())
    elif site.submit == "none" or form_at != (shop.run.form_at if shop.run else 0):
        site = site.but(submit="browser", http_keys=None, paging="unseen")
    # A guess that nobody has touched may have been made on the wrong page.
    is_taught = shop.opened.wrapper or shop.choices.details or any(c.lesson for c in shop.done)
    wrapper = shop.wrapper if is_taught else None
    site = site.but(form=form, wrapper=wrapper, query=tuple(map(str, terms)))
    browsing = Preview(site, terms, shop.web, scripts=scripts)
    try:
        browsing.start()
    except BaseException:
        browsing.close()
        raise
    shop.close()
    is_first, shop.run = not shop.run, Run(browsing, form_at, shop.choices.forms)
    if not is_taught:
        shop.results, shop.undone = None, []
    _lay_results(shop, browsing.views[0], browsing.site.wrapper)
    if is_first and site.detail:
        shop.choose(details=_details(shop, site.follow, site.detail))


def _lay_results(shop: Workshop, view: VisiblePage, start: Wrapper | None) -> None:
    lesson = shop.results.lesson if shop.results else Lesson(view.page, start, overrule=True)
    shop.results = Desk(lesson)
    shop.results.lay(shop.shelf.put(view, shop.run.browsing if shop.run else None))
    shop.step, shop.on_details, shop.download = "pick", False, None


def run_scripts(shop: Workshop) -> None:
    """Show the page as the browser draws it, for values that the served page lacks."""
    if shop.on_details:
        shop.report("Running the page's scripts")
        view = shop.browsing.follow(shop.desk.shown.view.page.url or "", scripts=True)
        shop.desk.lesson.add_page(view.page)
        shop.desk.pages[shop.desk.at] = shop.shelf.put(view, shop.browsing)
    elif shop.run:
        _run(shop, shop.run.form_at, list(parse_query(shop.taught().query)), scripts=True)


def turn_page(shop: Workshop) -> None:
    desk, browsing = shop.desk, shop.browsing
    shop.report(f"Fetching page {len(desk.pages) + 1}")
    if shop.on_details:
        links = detail_links(shop, shop.choices.follow)[len(desk.pages) :]
        if not links:
            raise UsageError("Those are all the records so far. Fetch another page of results.")
        view = browsing.follow(links[0], scripts=desk.pages[0].view.page.scripted)
        return desk.lay(shop.shelf.put(view, browsing))
    browsing.turn(shop.taught())
    if len(browsing.views) > len(desk.pages):
        desk.lay(shop.shelf.put(browsing.views[-1], browsing))
    return None


def add_saved_page(shop: Workshop, path: str) -> None:
    if shop.run:
        raise UsageError("Further pages of a live site come from its own paging.")
    shop.desk.lay(shop.shelf.put(VisiblePage(read_file(path.strip())), None))
    shop.download = None


def detail_links(shop: Workshop, follow: str | None) -> list[str]:
    readings = shop.results.readings() if shop.results else []
    links = (link_of(one, at, follow) for one in readings for at in range(len(one.records)))
    return list(filter(None, links))


def _details(shop: Workshop, follow: str | None, start: Wrapper | None) -> Desk:
    """A desk with the first few records' pages. A saved wrapper is kept even if none opens."""
    browsing, views = shop.browsing, list[VisiblePage]()
    for url in detail_links(shop, follow)[:PROFILED_DETAILS]:
        shop.report(f"Opening the detail page of record {len(views) + 1}")
        with suppress(*[DeepwellError] * bool(start or views)):
            view = browsing.follow(url, scripts=False)
            if start and view.has_scripts and not start.extract(view.page):
                view = browsing.follow(url, scripts=True)
            views.append(view)
    desk = Desk(Lesson([view.page for view in views], start, overrule=True))
    if not start:
        desk.lesson.set_single(True)
    desk.pages = [shop.shelf.put(view, browsing) for view in views]
    return desk


def follow_link(shop: Workshop, page: int, node: int) -> None:
    """Start on detail pages, by way of a link that was clicked in a record."""
    assert shop.results
    shown, lesson = shop.shelf.pages[page], shop.results.lesson
    clicked = shown.node(node)
    link = clicked.closest("a[href]") or clicked.select_one("a[href]")
    url = link and resolve_url(shown.view.page.base_url, link.attr("href") or "")
    reading = read(shown.view, lesson.wrapper)
    lineage = {clicked, *clicked.ancestors}
    at = next((n for n, span in enumerate(reading.spans) if lineage.intersection(span)), None)
    if not link or not url or at is None:
        raise UsageError("That is not a link inside a record. Click one, such as a record's title.")
    ways = [name for name in (*reading.records[at], None) if link_of(reading, at, name) == url]
    is_new = not ways
    with shop.changing("following a link", lesson if is_new else None):
        if is_new:
            ways = [_link_field(reading)]
            lesson.add(ways[0] or "", link, attribute="href")
        try:
            if not detail_links(shop, ways[0]):
                raise UsageError("That link may change data on the site. Click another.")
            shop.choose(follow=ways[0], details=_details(shop, ways[0], None))
        except DeepwellError:
            if is_new:
                shop.abandon(lesson)
            raise
    shop.on_details = True


def _link_field(reading: PageRecords) -> str:
    names = (f"link_{number}".removesuffix("_1") for number in range(1, 1000))
    return next(name for name in names if name not in reading.records[0])
