"""A session as the one JSON value that the browser renders."""

from typing import Any

from deepwell.pages.text import text_of
from deepwell.sites.site import Site
from deepwell.studio.ask_state import ask_state
from deepwell.studio.editor_state import editor_state, rules_state
from deepwell.studio.session import StudioSession
from deepwell.studio.take_away import extract_code, query_code


def state_of(session: StudioSession) -> dict[str, Any]:
    """Return what every step shows, and the current step's own state."""
    target, details = session.target, session.choices.details
    state: dict[str, Any] = {
        "step": session.step,
        "source": target.site.url if target.site else target.source,
        "live": target.site is not None,
        "needs_page": not (target.site or target.page),
        "has_form": bool(session.choices.forms),
        "has_results": session.results is not None,
        "undo": session.undo_stack[-1].description if session.undo_stack else None,
        "redo": session.redo_stack[-1].description if session.redo_stack else None,
        "outcome": session.outcome,
        "on_details": session.on_details,
        "has_details": bool(details and details.pages),
    }
    if session.step == "open":
        return state | {"source": target.source, "rules": rules_state(target.wrapper)}
    if session.results:
        state |= {"file": str(session.save_path()), "saved": session.is_saved()}
        state["wrapper_file"] = target.wrapper_file and str(target.wrapper_file)
    site = session.site() if session.run else None
    if session.step == "ask":
        return state | {"ask": ask_state(session)}
    if session.step == "take":
        return state | {"take": _export_state(session, site) | _code(session, site)}
    paging = _paging_state(session, site) if site and not session.on_details else None
    editor = editor_state(session.editor, every_page=session.on_details)
    return state | {"editor": editor, "paging": paging}


def _paging_state(session: StudioSession, site: Site) -> dict[str, Any]:
    preview, page = session.preview, session.editor.current
    step, counts = preview.next_control(page.view, site), preview.count(site)
    labels = (step.element.attr(name) for name in ("value", "aria-label", "title")) if step else ()
    return {
        "label": step and (text_of(step.element) or next(filter(None, labels), "an icon")),
        "nodes": page.numbers([step.element] if step else []),
        "picked": site.next_label is not None,
        "ended": preview.ended or (counts.confirmed and not step),
        "doubt": preview.doubt if preview.ended or not counts.records else None,
        "seen": counts.records,
        "total": counts.stated.total,
    }


def _export_state(session: StudioSession, site: Site | None) -> dict[str, Any]:
    download, opened = session.download, session.target.site
    evidence = download and download.evidence and download.evidence.model_dump()
    return {
        "fields": session.wrapper.field_names if session.wrapper else [],
        "detail_fields": site.detail.field_names if site and site.detail else [],
        "query": list(site.query) if site else [],
        "defaults": [one.text for one in session.preview.conditions if one.default] if site else [],
        "lost_api": bool(site and opened and opened.usable_api() and not site.usable_api()),
        "path": str(session.saved[0].resolve()) if session.saved else None,
        "total": session.preview.count(site).stated.total if site else None,
        "options": session.export_options.model_dump(),
        "download": download and download._asdict() | {"evidence": evidence},
    }


def _code(session: StudioSession, site: Site | None) -> dict[str, str]:
    """Return the command and the Python that repeat the job, once the file is saved."""
    file, options = session.save_path(), session.export_options
    if not site:
        return extract_code(file, [page.source for page in session.result_pages], options)
    return query_code(file, site, options, session.login_file)
