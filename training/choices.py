"""Collects the decisions that each model makes on a labelled site, with the right answers."""

from collections import Counter
from functools import partial, reduce
from operator import and_
from unittest.mock import patch
from urllib.parse import urldefrag

from deepwell import LearningError, learn
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.scoring import FIXED
from deepwell.sites.routes.paging.clickables import clickables
from deepwell.sites.routes.paging.next_features import LEAST_SCORE, next_features
from deepwell.sites.routes.paging.next_step import is_usable
from deepwell.wrappers.filters import And, StoredFilter
from deepwell.wrappers.guessing import _wrapper_for
from deepwell.wrappers.guessing.ranking import ranked_regions
from deepwell.wrappers.guessing.site_context import SiteContext
from deepwell.wrappers.index.page_index import PageIndex
from deepwell.wrappers.learning import candidates, combination, fields, patterns
from deepwell.wrappers.learning.filter_features import filter_features
from training.corpus import values_f1
from training.ranking import Choice

_MOST_RIVALS = 10
_MOST_REGIONS = 4
# Options whose scores differ by less are equally good.
_TOLERANCE = 0.02
_REGION_TOLERANCE = 0.1


def _choice(scored, tolerance=_TOLERANCE):
    """Return the choice among (score, features) options, as a list that is empty for a tie."""
    best = max((score for score, _ in scored), default=0)
    good = [features for score, features in scored if score >= best - tolerance]
    bad = [features for score, features in scored if score < best - tolerance]
    return [Choice(good, bad)] if bad else []


def _learned(examples):
    try:
        return learn(examples)
    except LearningError:
        return None


def filter_choices(site):
    return [one for lesson in site.lessons() for one in _filter_choices(*lesson)]


def _filter_choices(examples, truth):
    """Return, for each filter of the learned rules, the filters that do the same on the examples.

    A good one is one with which the wrapper reads the site's other pages best.
    """
    problems = {}

    def recording(problem):
        solution = combination.combine(problem)
        problems[solution.rule] = problem, solution.bits
        return solution

    with patch.object(fields, "combine", recording), patch.object(patterns, "combine", recording):
        wrapper = _learned(examples)
    found = []
    for pattern, with_rule in _patterns(wrapper) if wrapper else ():
        parts = pattern.where.all if isinstance(pattern.where, And) else (pattern.where,)
        if pattern.where not in problems or not all(isinstance(p, StoredFilter) for p in parts):
            continue
        problem, bits = problems[pattern.where]
        coverage = {one.stored(): selected for one, selected in problem.coverage.items()}
        for part in parts:
            others = [one for one in parts if one is not part]
            rest = reduce(and_, (coverage[one] for one in others), problem.everything)
            rivals = [one for one, selected in problem.coverage.items() if selected & rest == bits]
            scored = []
            for rival in sorted(rivals, key=lambda one: (problem.cost(one), repr(one)))[
                :_MOST_RIVALS
            ]:
                features = Counter(filter_features(rival))
                features.update(problem.features[rival])
                rule = And(all=(*others, rival.stored()))
                scored.append((values_f1(with_rule(rule), truth), dict(features)))
            found += _choice(scored)
    return found


def _patterns(wrapper):
    """Yield each pattern, and a function that returns the wrapper with another rule for it."""

    def with_record_rule(rule):
        records = wrapper.records.model_copy(update={"where": rule})
        return wrapper.model_copy(update={"records": records})

    if wrapper.records:
        yield wrapper.records, with_record_rule
    for field in (one for one in wrapper.fields if len(one.sources) == 1):

        def with_field_rule(rule, field=field):
            sources = (field.sources[0].model_copy(update={"where": rule}),)
            changed = field.model_copy(update={"sources": sources})
            return wrapper.model_copy(update={"fields": (changed,)})

        yield field.sources[0], with_field_rule


def candidate_choices(site):
    """Return each comparison of two candidate wrappers, judged on the site's other pages."""
    found, is_better = [], candidates.is_better

    def recording(one, other, examples, truth):
        options = [
            (values_f1(each.wrapper, truth), candidates.candidate_features(each, examples))
            for each in (one, other)
        ]
        if options[0][1].keys() == options[1][1].keys():
            found.extend(_choice(options))
        return is_better(one, other, examples)

    for examples, truth in site.lessons():
        with patch.object(candidates, "is_better", partial(recording, truth=truth)):
            _learned(examples)
    return found


def region_choices(site):
    """Return the choice among the best few regions of each of a site's pages."""
    found = []
    for page in site.truth:
        scored = []
        for candidate, _ in ranked_regions(PageIndex(page), SiteContext())[:_MOST_REGIONS]:
            if wrapper := _wrapper_for(candidate.region):
                scored.append((site.score_guess(wrapper), candidate.features))
        found += _choice(scored, _REGION_TOLERANCE)
    return found


def next_link_choices(case):
    """Return the choice among a page's controls that say "next", and having no next page."""
    view, page = VisiblePage(case.page), case.page
    wanted = case.next_href and (resolve_url(page.base_url, case.next_href) or case.next_href)
    scored = [(not wanted, {FIXED: -LEAST_SCORE})]
    for control in clickables(view, set()):
        if (features := next_features(control, ())) and is_usable(control):
            is_right = wanted and urldefrag(control.url or "").url == urldefrag(wanted).url
            scored.append((bool(is_right), features))
    return _choice(scored)
