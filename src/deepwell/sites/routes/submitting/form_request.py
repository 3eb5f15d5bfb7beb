"""The request that a browser sends for a form: HTML standard, sections 4.10.21.3 to 4.10.21.9."""

import re
from collections.abc import Iterable
from urllib.parse import quote_plus, unquote, urlsplit

import webencodings

from deepwell.errors import SiteError
from deepwell.fetching.messages import Request
from deepwell.pages.tree import Element, encoding_named
from deepwell.pages.urls import resolve_url
from deepwell.sites.routes.submitting.html_form import Changes, HtmlForm

_BOUNDARY = "----deepwellFormBoundary7MA4YWxkTrZu0gW"


def form_request(form: HtmlForm, changes: Changes, submitter: Element | None) -> Request:
    """Return the request for a form with these changes, sent by this button."""

    def attribute(name: str) -> str:
        own = submitter.attr(f"form{name}") if submitter else None
        return ((form.element.attr(name) or "") if own is None else own).strip()

    page = form.page
    action = resolve_url(page.base_url, attribute("action") or page.url or "")
    if not action:
        raise SiteError(f"The form on {page.url} is not sent to a web address.")
    charset = _charset(form)
    codec = webencodings.lookup(charset).codec_info
    entries = [
        (name, charset if kind == "hidden" and name.lower() == "_charset_" else value, kind)
        for name, value, kind in form.entries(changes, submitter)
    ]

    def encoded(text: str) -> bytes:
        return bytes(codec.encode(re.sub(r"\r\n?|\n", "\r\n", text), "xmlcharrefreplace")[0])

    pairs = [(encoded(name), encoded(value)) for name, value, _ in entries]
    address = urlsplit(action)._replace(fragment="")
    if attribute("method").lower() != "post":
        return Request(f"{address._replace(query='').geturl()}?{_urlencoded(pairs)}")
    content_type = attribute("enctype").lower()
    if content_type == "multipart/form-data":
        return multipart_request(address.geturl(), pairs, [e[2] == "file" for e in entries])
    if content_type == "text/plain":
        body = b"".join(b"%s=%s\r\n" % pair for pair in pairs)
    else:
        body, content_type = _urlencoded(pairs).encode(), "application/x-www-form-urlencoded"
    return Request(address.geturl(), "POST", body, (("Content-Type", content_type),))


def same_request(a: Request, b: Request) -> bool:
    """Return whether a server would read the two requests alike."""

    def meaning(request: Request) -> tuple[object, ...]:
        content_type, _, boundary = (request.header("content-type") or "").partition("; boundary=")
        body = request.body.replace(boundary.encode(), b"") if boundary else request.body
        address = urlsplit(request.url)
        place = address.scheme, address.netloc.lower(), unquote(address.path) or "/"
        return request.method, place, unquote(address.query, "latin-1"), content_type, body

    return meaning(a) == meaning(b)


def _charset(form: HtmlForm) -> str:
    labels = (form.element.attr("accept-charset") or "").replace(",", " ").split()
    accepted = filter(None, map(encoding_named, labels))
    charset = next(accepted, None) or form.page.document.encoding or "UTF-8"
    return "UTF-8" if charset.startswith(("UTF-16", "replacement")) else charset


def _urlencoded(pairs: Iterable[tuple[bytes, bytes]]) -> str:
    query = "&".join("=".join(quote_plus(part, safe="*") for part in pair) for pair in pairs)
    return query.replace("~", "%7E")


def multipart_request(url: str, pairs: list[tuple[bytes, bytes]], files: list[bool]) -> Request:
    body = b""
    for (name, value), is_file in zip(pairs, files, strict=True):
        safe = name.replace(b'"', b"%22").replace(b"\r", b"%0D").replace(b"\n", b"%0A")
        rest = b'; filename=""\r\nContent-Type: application/octet-stream' if is_file else b""
        head = b'Content-Disposition: form-data; name="%s"%s' % (safe, rest)
        body += b"--%s\r\n%s\r\n\r\n%s\r\n" % (_BOUNDARY.encode(), head, value)
    headers = (("Content-Type", f"multipart/form-data; boundary={_BOUNDARY}"),)
    return Request(url, "POST", body + b"--%s--\r\n" % _BOUNDARY.encode(), headers)
