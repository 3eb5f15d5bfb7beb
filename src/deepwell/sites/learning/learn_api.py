"""Shows that a discovered API gives the page's records, and learns how it takes other queries."""

from collections.abc import Sequence
from typing import Any

from deepwell.sites.evidence.tally import ReportedTotal
from deepwell.sites.learning.discovery import Discovery
from deepwell.sites.learning.probing import Probing
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.api.drawing import Drawing
from deepwell.sites.routes.api.model import Api, NotShownError
from deepwell.sites.routes.api.objects import raw_record
from deepwell.sites.routes.api.paging import learn_paging, size_edits
from deepwell.sites.routes.api.replayed_list import Rehearsal
from deepwell.sites.routes.api.replies import json_in
from deepwell.sites.routes.api.request_tree import request_of
from deepwell.sites.routes.api.stand_in_tab import StandInTab
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.site import Site
from deepwell.sites.terms.choices import means_any
from deepwell.sites.terms.syntax import Term
from deepwell.values.labels import without_count

# How often the page may draw made-up objects.
_DRAWINGS_FOR_ONE_QUERY = 12
_DRAWINGS_FOR_A_SAVED_SITE = 40
_DRAWINGS_OF_OTHER_KINDS = 16


def rehearsal_of(found: Discovery, drawn: ResultPage) -> Rehearsal:
    """Return what replay can take over from the browser, whose first page is `drawn`."""
    total = drawn.total
    if found.has_ended and not total.totals:
        total = ReportedTotal((len(found.drawn),))
    reply = found.earlier or found.reply
    return Rehearsal(
        drawn.submission, found.document, reply, found.tokens.values, total, found.learner
    )


def verify(found: Discovery, drawn: ResultPage, replayed: ResultPage, *, raw: bool) -> None:
    """Raise `NotShownError` unless a replayed first page agrees with the browser's."""
    if raw:
        ours = [row.record for row in replayed.rows]
        theirs = list(map(raw_record, found.reply.exact_items))
    else:
        ours, theirs = [row.cells or {} for row in replayed.rows], found.drawn
    size = min(len(theirs), len(ours))
    if not size or ours[:size] != theirs[:size]:
        raise NotShownError("The same request, sent again, gives other records.")
    if drawn.total.exact is not None and set(drawn.total.totals).isdisjoint(replayed.total.totals):
        raise NotShownError("The reply counts other records than the page does.")


def with_tried_layout(
    api: Api, found: Discovery, terms: Sequence[Term], tab: StandInTab, options: RunOptions
) -> Api:
    """Return the API once trials have shown what each cell depends on, or raise `NotShownError`."""
    if not (learner := found.learner) or (options.raw and not options.learns):
        return api
    most = _DRAWINGS_FOR_A_SAVED_SITE if options.learns else _DRAWINGS_FOR_ONE_QUERY
    try:
        Drawing(learner, tab, terms, most).vary(learner.real_items)
    except NotShownError:
        if not options.raw:
            raise
        found.learner = None
    return api.model_copy(update={"layout": found.learner and found.learner.layout})


def probed(api: Api, found: Discovery, site: Site, terms: Sequence[Term], tab: StandInTab) -> Api:
    """Return the API with the conditions, the paging and the values that a stand-in tab shows."""
    if not api.paging and found.earlier:
        api = _with_paging(api, found, tab)
    if site.form:
        # The order in which replies arrived differs from run to run.
        history = sorted(found.document.history, key=lambda old: old.request.url)
        replies = [json_in(old.response.body) for old in history if old.response]
        api = Probing(api, site.form, tab, found.template, replies).run(terms)
    else:
        api = api.model_copy(update={"conditions": {}})
    if found.learner:
        Drawing(found.learner, tab, terms, _DRAWINGS_OF_OTHER_KINDS).try_other_kinds(
            _codes(api, site)
        )
        api = api.model_copy(update={"layout": found.learner.layout})
    return api


def _codes(api: Api, site: Site) -> list[list[Any]]:
    """Return each condition's options by their ids, their values and their labels."""
    codes: list[list[Any]] = [list(one.ids.values()) for one in (api.conditions or {}).values()]
    for condition in site.form.conditions if site.form else ():
        options = [option for option in condition.domain.options if not means_any(option)]
        codes.append([option.value for option in options])
        codes.append([without_count(option.label) for option in options])
    return codes


def _with_paging(api: Api, found: Discovery, tab: StandInTab) -> Api:
    """Return the API with the paging of the list that the page shows before any query."""
    first = tab.request_for([])
    if not first or not (second := tab.next_request()):
        return api
    first, url = found.template(first), request_of(second).url
    paging = learn_paging(first, found.template(second), url, tab.reply, api.page_size)
    sized = paging and paging.model_copy(update={"size": size_edits(first, api.page_size)})
    return api.model_copy(update={"paging": sized})
