"""Finds out whether a site answers a search with no visit to its form before it."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.credentials import is_token
from deepwell.fetching.client import Web
from deepwell.pages.page import Page
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term


def can_test_form_page(first: ResultPage) -> bool:
    """Return whether a query's first page is a list that plain HTTP got by sending the form."""
    return first.route == "http" and bool(first.submission.form_page) and len(first.rows) > 1


def reusable_form_page(
    first: ResultPage, terms: Sequence[Term], site: Site, web: Web, options: RunOptions
) -> Page | None:
    """Return the form's page if the query gives the same `first` page without fetching it anew."""
    page = first.submission.form_page
    if not page or _has_token(page):
        return None
    controls = ControlQueries(SiteLearner(site, web), web, replace(options, search_page=page))
    with controls.ask(terms, "if the form's page is needed", patient=False) as result:
        return page if result.first and result.first.ids == first.ids else None


def _has_token(page: Page) -> bool:
    fields = page.document.select("input[type=hidden i]")
    return any(is_token(field.attr("name") or "", field.attr("value") or "") for field in fields)
