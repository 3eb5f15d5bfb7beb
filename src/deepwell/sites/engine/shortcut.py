"""Goes on from a query's first page by a quicker way: an API, an export or a larger page."""

import logging
from contextlib import closing

from deepwell.activity import announce
from deepwell.errors import DeepwellError, UsageError
from deepwell.fetching.client import Web
from deepwell.sites.downloads.finding import ListLinks
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.dead_ends import DEAD_END_SIGNS
from deepwell.sites.engine.export import NoExportError, by_export, by_export_on_demand
from deepwell.sites.engine.routing import Routes
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import is_contradicted
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.routes.api.dating import dated
from deepwell.sites.routes.api.model import NotShownError
from deepwell.sites.routes.api.replay import UnlearnedQueryError
from deepwell.sites.routes.api.shapes import ChangedReplyError
from deepwell.sites.routes.reading.list_reader import capture_of
from deepwell.sites.site import Site

log = logging.getLogger(__name__)


def shortcut(answer: Answer, learner: SiteLearner, web: Web) -> Answer:
    """Return the answer to read on from. It is another one if an API or an export took over."""
    first, options = answer.first, answer.routes.options
    if first.route == "api" or not first.rows:
        return answer
    doubts = _notices_from_reply(answer)
    answer.evidence.add(*doubts)
    reason = "Its records do not come in JSON."
    if not doubts and _is_worth_learning(answer, learner.site):
        announce("Looking for the site's own API, which is quicker")
        try:
            replayed = _by_api(answer, learner, web)
        except DeepwellError as error:
            reason = str(error)
            log.info("Staying in the browser: %s", reason)
        else:
            answer.close()
            return replayed
    if options.raw:
        return _without_json(answer, learner.site, reason)
    answer.enlarge()
    return answer


def _without_json(answer: Answer, site: Site, reason: str) -> Answer:
    """Return the answer by the site's export. `reason` says why its JSON cannot be given."""
    options = answer.routes.options
    if options.is_control and not options.limit:
        return by_export_on_demand(answer)
    try:
        return by_export(answer, site)
    except NoExportError as error:
        raise UsageError(
            f"This site's own objects cannot be given. {reason} {error} Leave out --raw."
        ) from None


def _notices_from_reply(answer: Answer) -> list[Observation]:
    """Return a fact if a reply has gained a sentence, and the page shows that to its reader."""
    obstacles = [one for one in answer.routes.obstacles if isinstance(one, ChangedReplyError)]
    for member in (member for obstacle in obstacles for member in obstacle.changes):
        lines = capture_of(answer.first).document.view.all_lines
        if any(sentence in line for sentence in member.sentences for line in lines):
            return [Observation(Sign.ODD_REPLY, str(member))]
    return []


def _is_worth_learning(answer: Answer, site: Site) -> bool:
    first, options = answer.first, answer.routes.options
    is_drawn_list = first.route == "browser" and capture_of(first).served_as_drawn is False
    if not is_drawn_list or first.sections or site.has_details:
        return False
    if is_contradicted(judge(Evidence.of(first.facts))):
        return False
    if site.wrapper and site.wrapper.exceptions and not options.raw:
        return False  # An exception names a row by what the page shows.
    if (
        options.downloads
        and not options.raw
        and not ListLinks(capture_of(first).listed).are_in_records
    ):
        return False
    if site.form and site.form.last_step:  # Its last request does not carry the whole query.
        return options.raw
    return options.learns or options.raw or len(first.rows) < answer.wanted


def _by_api(answer: Answer, learner: SiteLearner, web: Web) -> Answer:
    """Return the same answer from the site's API, which the browser's pages show."""
    from deepwell.sites.learning.discovery import Discovery
    from deepwell.sites.learning.learn_api import probed, rehearsal_of, verify, with_tried_layout
    from deepwell.sites.routes.api.stand_in_tab import StandInTab

    site, drawn, options = learner.site, answer.first, answer.routes.options
    session = answer.routes.session
    found = Discovery(site, drawn, session.storage_state, raw=options.raw)
    if found.needs_next_page:
        answer.look_ahead()  # This is the first page itself.
    while found.needs_next_page:
        if page := answer.look_ahead():
            found.add_page(page)
        elif answer.evidence.has(*DEAD_END_SIGNS):
            raise NotShownError("The page has a way on that brings no records.")
        else:
            found.has_ended = True
    api, rehearsal = found.api(), rehearsal_of(found, drawn)
    answer.routes.window.share_cookies()
    terms, replaces_saved = site.prepared(answer.terms), _replaces_saved_api(answer, site)
    with closing(StandInTab(site, api, session, web, rehearsal.reply, rehearsal.document)) as tab:
        api = with_tried_layout(api, found, terms, tab, options)
        routes = Routes(site.but(api=api), web, options, session, rehearsal)
        first = routes.api.start(answer.terms)
        verify(found, drawn, first, raw=options.raw)
        api = found.with_reply(api, first)
        if options.learns and replaces_saved:
            api = probed(api, found, site, terms, tab)
    api = dated(api)
    learner.see_api(
        api, replaces_saved=replaces_saved, has_more_pages=len(found.drawn) > len(drawn.rows)
    )
    log.info("Going on by the site's own API, which gives the same records.")
    replayed = Answer(routes, answer.terms, first)
    replayed.evidence.add(*drawn.facts)  # What the page said of these rows still holds.
    return replayed


def _replaces_saved_api(answer: Answer, site: Site) -> bool:
    """Return whether the site has no API yet, or its saved one was sent and failed."""
    options = answer.routes.options
    if site.form and site.form.last_step:
        return False
    if not site.usable_api(raw=options.raw, must_be_probed=options.learns):
        return True
    return any(
        isinstance(obstacle, NotShownError) and not isinstance(obstacle, UnlearnedQueryError)
        for obstacle in answer.routes.obstacles
    )
