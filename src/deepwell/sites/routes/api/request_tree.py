"""A request as one JSON value, whatever encodes its address and body.

`POST /find?q=a` with the body `{"n": 1}` is
`{"method": "POST", "origin": …, "path": ["find"], "query": {"q": "a"}, "json": {"n": 1}}`.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from deepwell.fetching.messages import Request
from deepwell.language.regex import regex
from deepwell.sites.routes.api.model import NotShownError
from deepwell.sites.routes.api.pointers import as_text, leaves, step, value_at, with_value
from deepwell.sites.routes.submitting.form_request import multipart_request

Tree = dict[str, Any]

# The client writes these itself, or they differ from one request to the next.
_OWN_HEADERS = regex(
    r"cookie|referer|sec-.*|if-.*|cache-control|pragma|priority|baggage|.*trace.*"
    r"|.*(request|correlation)-id"
)
_PAIRS = regex(r"[\w.%\[\]-]+=[^&\s]*(&[\w.%\[\]-]+=[^&\s]*)+")
_INDEXED = regex(r"(.+?)\[(\d+)\](.*)")
_INDEX = "[#]"
_JSON, _FORM = "$json", "$form"
_MOST_CHARACTERS = 100_000
_REQUIRED_PARTS = {"method": str, "origin": str, "path": list}
_OPTIONAL_PARTS = {"query": dict, "headers": dict, "form": dict, "multipart": dict, "text": str}


def tree_of(request: Request) -> Tree:
    """Return the request as a tree, or raise `NotShownError` if it has another encoding."""
    url = urlsplit(request.url)
    headers = {k.lower(): v for k, v in request.headers if not _OWN_HEADERS.fullmatch(k.lower())}
    tree: Tree = {"method": request.method, "origin": f"{url.scheme}://{url.netloc}"}
    kind = headers.get("content-type", "")
    try:
        tree["path"] = [unquote(part, errors="strict") for part in url.path.split("/")[1:]]
        tree["query"] = _pairs(url.query)
        text = request.body.decode()
        if len(text) > _MOST_CHARACTERS or "${" in text + unquote(request.url):
            raise ValueError(text)
        if kind.startswith("multipart/form-data"):
            del headers["content-type"]
            tree["multipart"] = _grouped(_parts(kind, request.body))
        elif text.lstrip()[:1] in ("{", "["):
            tree["json"] = _decoded(json.loads(text))
        elif "urlencoded" in kind:
            tree["form"] = _pairs(text)
        elif text:
            tree["text"] = text
    except (ValueError, RecursionError):
        raise NotShownError("The request is in an encoding that cannot be replayed.") from None
    return tree | {"headers": headers}


def request_of(tree: Tree) -> Request:
    for part, kind in (_REQUIRED_PARTS | _OPTIONAL_PARTS).items():
        if (part in tree or part in _REQUIRED_PARTS) and not isinstance(tree.get(part), kind):
            raise NotShownError(f"The site file's 'api' gives the request no valid '{part}'.")
    path = "".join(f"/{quote(as_text(part), safe='!*(),:@$=')}" for part in tree["path"])
    if {".", ".."} & set(map(as_text, tree["path"])):
        raise NotShownError("A value would change the request's path.")
    query = urlencode([*_flattened(tree.get("query", {}))], quote_via=quote)
    url = f"{tree['origin']}{path}{'?' * bool(query)}{query}"
    headers = tuple((name, as_text(value)) for name, value in tree.get("headers", {}).items())
    if "multipart" in tree:
        pairs = [(k.encode(), v.encode()) for k, v in _flattened(tree["multipart"])]
        sent = multipart_request(url, pairs, [False] * len(pairs))
        return Request(url, tree["method"], sent.body, (*headers, *sent.headers))
    body = tree.get("text", "")
    if "json" in tree:
        body = _dumped(tree["json"])
    elif "form" in tree:
        body = urlencode([*_flattened(tree["form"])])
    return Request(url, tree["method"], body.encode(), headers)


def likeness(one: Tree, other: Tree) -> float:
    """Return above 0 for two requests to one endpoint, and more the more values they share."""
    ours, theirs = one["path"], other["path"]
    is_near = len(ours) == len(theirs) > 1 and sum(map(str.__ne__, ours, theirs)) == 1
    is_longer = abs(len(ours) - len(theirs)) <= 2 and all(map(str.__eq__, ours, theirs))
    is_same_place = (one["method"], one["origin"]) == (other["method"], other["origin"])
    a, b = (leaves(tree, "/headers") for tree in (one, other))
    if not is_same_place or a.get("/json/operationName") != b.get("/json/operationName"):
        return 0
    if ours != theirs and not (
        (is_near or is_longer) and one["query"].keys() & other["query"].keys()
    ):
        return 0
    return bool(ours == theirs) + len(a.items() & b.items()) / len(a.keys() | b.keys())


def _parts(content_type: str, body: bytes) -> list[tuple[str, str]]:
    message = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    named = ((p.get_param("name", header="content-disposition"), p) for p in message.walk())
    found = ((name, part.get_payload(decode=True)) for name, part in named if name)
    return [(str(name), data.decode()) for name, data in found if isinstance(data, bytes)]


def _pairs(text: str) -> Tree:
    return _grouped(parse_qsl(text, keep_blank_values=True, errors="strict"))


def _grouped(pairs: list[tuple[str, str]]) -> Tree:
    """Return pairs as an object, in which a name that occurs several times has a list."""
    found: dict[str, list[Any]] = {}
    for name, value in pairs:
        found.setdefault(name, []).append(_decoded(value))
    return _with_lists({name: own if own[1:] else own[0] for name, own in found.items()})


def _with_lists(members: Tree) -> Tree:
    """Return the members with `a[0][b]` and `a[1][b]` as one list, `a[#]`, which can grow."""
    indexed = {name: match for name in members if (match := _INDEXED.fullmatch(name))}
    items: dict[str, dict[str, Tree]] = {}
    for name, match in indexed.items():
        items.setdefault(match[1], {}).setdefault(match[2], {})[match[3]] = members[name]
    found = {}
    for name, value in members.items():
        own = items[indexed[name][1]] if name in indexed else {}
        if own and list(own) == list(map(str, range(len(own)))):
            found[indexed[name][1] + _INDEX] = list(own.values())
        else:
            found[name] = value
    return found


def _flattened(members: Tree) -> Iterator[tuple[str, str]]:
    for name, value in members.items():
        for at, each in enumerate(value if isinstance(value, list) else [value]):
            if name.endswith(_INDEX):
                start = f"{name.removesuffix(_INDEX)}[{at}]"
                yield from _flattened({start + rest: one for rest, one in each.items()})
            else:
                yield name, as_text(_encoded(each))


def _decoded(value: Any) -> Any:
    """Return a value with the JSON and the query strings that its texts hold opened up."""
    if isinstance(value, dict):
        return {key: _decoded(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_decoded, value))
    if isinstance(value, str) and value[:1] in ("{", "["):
        with suppress(ValueError):
            return {_JSON: _decoded(json.loads(value))}
    return {_FORM: _pairs(value)} if isinstance(value, str) and _PAIRS.fullmatch(value) else value


def _encoded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_encoded, value))
    if not isinstance(value, dict):
        return value
    if _JSON in value:
        return _dumped(value[_JSON])
    if _FORM in value:
        return urlencode([*_flattened(value[_FORM])], quote_via=quote)
    return {key: _encoded(each) for key, each in value.items()}


def _dumped(value: Any) -> str:
    return json.dumps(_encoded(value), ensure_ascii=False, separators=(",", ":"))


def first_of_batch(tree: Tree) -> Tree:
    """Return a request that holds several searches with the first alone, or else as it is."""
    body = tree.get("json")
    places = (
        ["/json", *(step("/json", key) for key in body)] if isinstance(body, dict) else ["/json"]
    )
    lists = [(at, value) for at in places if isinstance(value := value_at(tree, at), list)]
    if len(lists) != 1 or not all(isinstance(each, dict) for each in lists[0][1]):
        return tree
    return dict(with_value(tree, lists[0][0], lists[0][1][:1]))
