"""`repair`: fits a saved site to its changed pages, and keeps only what it has verified."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from deepwell.errors import DeepwellError, FetchError, LearningError, SiteError, UsageError
from deepwell.fetching.client import Web, using
from deepwell.fetching.messages import raise_for_status
from deepwell.forms.model import Form
from deepwell.pages.visible import VisiblePage
from deepwell.sites.details.columns import detail_fields, detail_wrappers
from deepwell.sites.details.plan import DetailPlan
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.query import SiteLike, site_of
from deepwell.sites.repair.check import probe, profile_in
from deepwell.sites.repair.details import with_repaired_details
from deepwell.sites.repair.form_matching import match_form
from deepwell.sites.repair.profile import Profile
from deepwell.sites.repair.relearning import relearn
from deepwell.sites.repair.samples import SampleMatcher
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site, address_fields
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import bind, condition_of
from deepwell.sites.terms.choices import find_choice, means_any
from deepwell.sites.terms.form_steps import with_later_steps
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.wrappers import Wrapper, describe

_LATE_RESULTS_SECONDS = 5


@dataclass
class Repair:
    """The outcome of `repair`."""

    site: Site
    differences: list[str] = field(default_factory=list)
    lost_conditions: list[str] = field(default_factory=list)
    lost_fields: list[str] = field(default_factory=list)
    """Those that the pages no longer have, or that could not be verified."""
    checked: int = 0
    """How many remembered records the repaired site gives again."""


def repair(site: SiteLike, *, url: str | None = None, web: Web | None = None) -> Repair:
    """Return the saved site, fitted to what is at `url` or at its own address today."""
    old = site_of(site)
    profile = profile_in(old)
    if not old.wrapper:
        raise UsageError("This site answers with a file, so it has no wrapper. Save it anew.")
    unlearned = {"form": None, "profile": None, "paging": "unseen", "http_keys": None}
    unlearned |= {"unread_markup": None, "api": None}
    draft = old.but(
        **(address_fields(url) if url else {}),
        submit="browser" if old.form else "none",
        **unlearned,
    )
    with using(web) as web:
        try:
            return _repaired(old, profile, draft, web)
        except FetchError:
            raise
        except DeepwellError as error:
            raise SiteError(
                f"It cannot be repaired: {error} Teach it again with: deepwell studio {draft.url}"
            ) from error


def _repaired(old: Site, profile: Profile, draft: Site, web: Web) -> Repair:
    assert old.wrapper
    outcome = Repair(draft)
    if old.form:
        draft = _with_form(old.form, draft, web, outcome)
    session = draft.open_session(web)
    with closing(Window(session, web)) as window:
        view = _probe_page(profile, draft, window)
    relearned = relearn(old.wrapper, profile, raise_for_status(view.page))
    outcome.checked = relearned.checked
    outcome.lost_fields = relearned.lost
    if needed := {*old.key, old.follow} & set(relearned.lost):
        raise LearningError(f"The field '{needed.pop()}', which the site file relies on, is gone.")
    draft = with_repaired_details(draft.but(wrapper=relearned.wrapper), profile, view, session)
    outcome.site = _proven(draft, profile, web)
    outcome.lost_fields += sorted(set(detail_fields(old)) - set(detail_fields(outcome.site)))
    for was, now in zip(_wrappers(old), _wrappers(outcome.site), strict=False):
        outcome.differences += _rule_changes(was, now)
    if draft.url != old.url:
        outcome.differences.insert(0, f"address: {old.url} -> {draft.url}")
    return outcome


def _proven(draft: Site, profile: Profile, web: Web) -> Site:
    """Return the site to write, once it has answered the probe, from its form to its paging."""
    run, problems = probe(draft, profile.query, web, learns=True)
    if draft.detail_plan.is_guessed and run.evidence.has(Sign.DRIFT):
        anew = draft.but(detail=None, detail_plan=DetailPlan(is_guessed=True))
        run, problems = probe(anew, profile.query, web, learns=True)
    if problems:
        raise SiteError(" ".join(problems))
    return run.site


def _wrappers(site: Site) -> list[Wrapper]:
    assert site.wrapper
    return [site.wrapper, *(wrapper for _, wrapper in detail_wrappers(site))]


def _probe_page(profile: Profile, draft: Site, window: Window) -> VisiblePage:
    """Return the answer to the probe query, once it shows the remembered records."""
    from deepwell.sites.routes.submitting.browser_form import submit_in_browser

    window.open()
    submit_in_browser(draft, parse_query(profile.query), window)
    window.until(lambda: SampleMatcher(profile, window.view.page).present, _LATE_RESULTS_SECONDS)
    window.share_cookies()
    return window.view


def _with_form(old: Form, draft: Site, web: Web, outcome: Repair) -> Site:
    from deepwell.sites.routes.submitting.form_finder import search_forms

    with closing(Window(draft.open_session(web), web)) as window:
        window.open()
        forms = [analysis.form for analysis in search_forms(draft, window)]
    if not forms:
        raise SiteError("The page has no search form.")
    form, lost = match_form(old.first_step(), forms)
    form = with_later_steps(form, old)
    outcome.lost_conditions = lost
    for was in old.conditions:
        now = condition_of(form, was.key)
        if now and (was.attribute, was.domain.controls) != (now.attribute, now.domain.controls):
            outcome.differences.append(
                f"condition {was.key}: {was.attribute} ({', '.join(was.domain.controls)}) -> "
                f"{now.attribute} ({', '.join(now.domain.controls)})"
            )
    kept = [term for term in parse_query(draft.presets) if term.key not in lost]
    presets = _old_defaults(old, form, kept)
    outcome.differences += [f"preset: {term}, as the old form had it" for term in presets]
    bind(form, parse_query(draft.query))
    return draft.but(form=form, presets=tuple(map(str, [*kept, *presets])))


def _old_defaults(old: Form, new: Form, presets: Sequence[Term]) -> list[Term]:
    """Return terms that undo a changed default, so that old queries still ask the same."""
    terms = []
    for was in old.conditions:
        now = condition_of(new, was.key)
        if not now or now.domain.kind != "enum" or now.domain.multiple:
            continue
        before = default_of(old, was)
        options = now.domain.options
        offered = find_choice(before, options) if before else any(map(means_any, options))
        if before != default_of(new, now) and offered and all(p.key != was.key for p in presets):
            terms.append(Term(was.key, before))
    return terms


def _rule_changes(old: Wrapper, new: Wrapper) -> list[str]:
    before = {statement.name: statement.english for statement in describe(old)}
    return [
        f"rule {now.name}:\n  was: {before[now.name]}\n  now: {now.english}"
        for now in describe(new)
        if before.get(now.name, now.english) != now.english
    ]
