"""The workshop as the one JSON value that the browser draws."""

from typing import Any

from deepwell.pages.text import text_of
from deepwell.sites.terms.syntax import parse_query
from deepwell.studio.asking import form_state
from deepwell.studio.table import desk_state, rules_of
from deepwell.studio.takeaway import recipes, target_of
from deepwell.studio.workshop import Workshop


def state_of(shop: Workshop) -> dict[str, Any]:
    opened, details = shop.opened, shop.choices.details
    state: dict[str, Any] = {
        "step": shop.step,
        "source": opened.site.url if opened.site else opened.source,
        "live": opened.site is not None,
        "needs_page": not (opened.site or opened.page),
        "has_form": bool(shop.choices.forms),
        "has_results": shop.results is not None,
        "undo": shop.done[-1].what if shop.done else None,
        "redo": shop.undone[-1].what if shop.undone else None,
        "on_details": shop.on_details,
        "has_details": bool(details and details.pages),
    }
    if shop.step == "open":
        return state | {"source": opened.source, "rules": rules_of(opened.wrapper)}
    if shop.results:
        is_saved = shop.saved == (target_of(shop), shop.essence())
        state |= {"file": str(target_of(shop)), "saved": is_saved}
        state["wrapper_file"] = opened.wrapper_file and str(opened.wrapper_file)
    if shop.step == "ask":
        return state | {"ask": _ask(shop)}
    if shop.step == "take":
        return state | {"take": _take(shop)}
    state["desk"] = desk_state(shop.desk, every_page=shop.on_details)
    return state | {"paging": _paging(shop) if shop.run and not shop.on_details else None}


def _ask(shop: Workshop) -> dict[str, Any]:
    site = shop.taught() if shop.run else shop.opened.site
    asked = shop.run.form_at if shop.run else 0
    terms = parse_query(site.query if site else ())
    forms = [
        form_state(seen, terms if at == asked else ()) for at, seen in enumerate(shop.choices.forms)
    ]
    return {"forms": forms, "asked": asked or 0}


def _paging(shop: Workshop) -> dict[str, Any]:
    browsing, site, shown = shop.browsing, shop.taught(), shop.desk.shown
    step, tally = browsing.step_on(shown.view, site), browsing.count(site)
    said = (step.element.attr(name) for name in ("value", "aria-label", "title")) if step else ()
    return {
        "label": step and (text_of(step.element) or next(filter(None, said), "an icon")),
        "nodes": shown.numbers([step.element] if step else []),
        "picked": site.next_label is not None,
        "ended": browsing.ended or (tally.confirmed and not step),
        "doubt": browsing.doubt if browsing.ended or not tally.records else None,
        "seen": tally.records,
        "total": tally.stated.total,
    }


def _take(shop: Workshop) -> dict[str, Any]:
    assert shop.results
    site, fetched = shop.taught() if shop.run else None, shop.download
    return recipes(shop) | {
        "fields": shop.wrapper.field_names if shop.wrapper else [],
        "detail_fields": site.detail.field_names if site and site.detail else [],
        "query": list(site.query) if site else [],
        "path": str(shop.saved[0].resolve()) if shop.saved else None,
        "total": shop.browsing.count(site).stated.total if site else None,
        "download": fetched and fetched._asdict() | {"body": None},
    }
