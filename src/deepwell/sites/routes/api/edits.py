"""The differences between two requests, as templates that can be filled in and applied."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from deepwell.language.regex import regex
from deepwell.sites.routes.api.model import Edit, Edits, NotShownError
from deepwell.sites.routes.api.pointers import as_text, step, value_at, with_value

Variables = Mapping[str, Any]

PLACEHOLDER = regex(r"\$\{([^{}]*(?:\{\w\}[^{}]*)*)\}")
FIRST, SECOND, OTHERS = "first", "second", "others"
"""The variables of several options. What stands for the second is repeated for the others."""
_TOKEN = regex(rf"{PLACEHOLDER.pattern}|\w+|\s+|.", re.S)
# A shorter text is one value, and a longer one may be a query in some language.
_SHORTEST_EXPRESSION = 24


def tokens_of(text: str) -> list[str]:
    return [match[0] for match in _TOKEN.finditer(text)]


def diff(old: Any, new: Any, at: str = "") -> Iterator[Edit]:
    """Yield the edits that turn one tree into another."""
    if isinstance(old, dict) and isinstance(new, dict):
        yield from (Edit(at=step(at, key), op="remove") for key in old if key not in new)
        for key, value in new.items():
            inner = step(at, key)
            yield from diff(old[key], value, inner) if key in old else [Edit(at=inner, value=value)]
    elif old == new and isinstance(old, bool) == isinstance(new, bool):
        return
    elif isinstance(new, list) and (added := _added(old, new)):
        yield Edit(at=at, op="add", value=added)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from diff(*pair, step(at, index))
    elif isinstance(old, str) and isinstance(new, str) and _is_expression(old, new):
        yield from _replacements(old, new, at)
    else:
        yield Edit(at=at, value=new)


def _added(old: Any, new: list[Any]) -> list[Any]:
    """Return the items that a list has gained, if it has lost none."""
    kept, added = list(old) if isinstance(old, list) else [old], []
    for item in new:
        if kept and item == kept[0]:
            kept.pop(0)
        else:
            added.append(item)
    return [] if kept else added


def _is_expression(old: str, new: str) -> bool:
    is_kept = old and len(tokens_of(old)) > 1 and (new.startswith(old) or new.endswith(old))
    return bool(is_kept) or (len(old) >= _SHORTEST_EXPRESSION and " " in old)


def _replacements(old: str, new: str, at: str) -> Iterator[Edit]:
    """Yield each changed part of a text, with as much before it as makes its place certain."""
    ours, theirs = tokens_of(old), tokens_of(new)
    for group in SequenceMatcher(None, ours, theirs, autojunk=False).get_grouped_opcodes(1):
        start, end, new_start, new_end = group[0][1], group[-1][2], group[0][3], group[-1][4]
        while start and old.count("".join(ours[start:end])) > 1:
            start, new_start = start - 1, max(new_start - 1, 0)
        part, value = "".join(ours[start:end]), "".join(theirs[new_start:new_end])
        yield Edit(at=at, op="replace", old=part, value=value)


def applied(tree: Any, edits: Sequence[Edit], joiner: str | None = None) -> Any:
    """Return the tree after the edits. Values that several of them set are merged."""
    written: set[str] = set()
    parts: dict[str, list[Edit]] = {}
    for edit in edits:
        held = value_at(tree, edit.at)
        if edit.op == "replace":
            parts.setdefault(edit.at, []).append(edit)
        elif edit.op == "remove":
            tree = with_value(tree, edit.at, None, remove=True)
        elif edit.op == "add":
            tree = with_value(tree, edit.at, _listed(held) + _listed(edit.value))
        else:
            value = _merged(held, edit.value, joiner) if edit.at in written else edit.value
            tree = with_value(tree, edit.at, value)
            written.add(edit.at)
    for at, own in parts.items():
        tree = with_value(tree, at, _with_parts(as_text(value_at(tree, at)), own, joiner))
    return tree


def _with_parts(text: str, edits: Sequence[Edit], joiner: str | None) -> str:
    """Return a text with parts replaced. All are placed first, so no value is searched again."""
    changes: dict[tuple[int, int], list[str]] = {}
    for edit in edits:
        if (start := text.find(edit.old)) < 0:
            raise NotShownError("The request has no place for a condition.")
        before, new, after = difference(edit.old, as_text(edit.value))
        place = start + len(before), start + len(edit.old) - len(after)
        changes.setdefault(place, []).append(new)
    for (start, end), news in sorted(changes.items(), reverse=True):
        text = text[:start] + (joiner or "").join(news) + text[end:]
    return text


def difference(old: str, new: str) -> tuple[str, str, str]:
    """Return the start that two texts share, the new one's own middle, and their shared end."""
    ours, theirs = tokens_of(old), tokens_of(new)
    most = min(len(ours), len(theirs))
    start = next((at for at in range(most) if ours[at] != theirs[at]), most)
    end = next((n for n in range(most - start) if ours[-1 - n] != theirs[-1 - n]), most - start)
    stop = len(theirs) - end
    return "".join(theirs[:start]), "".join(theirs[start:stop]), "".join(theirs[stop:])


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _merged(one: Any, other: Any, joiner: str | None) -> Any:
    if isinstance(one, dict) and isinstance(other, dict):
        return one | {k: _merged(one[k], v, joiner) if k in one else v for k, v in other.items()}
    if one == other:
        return one
    if isinstance(one, str) and isinstance(other, str) and joiner:
        return one + joiner + other
    return _listed(one) + _listed(other)


def filled(template: Any, variables: Variables) -> Any:
    """Return a template with its placeholders replaced. One that stands alone keeps its type."""
    if isinstance(template, dict):
        return {key: filled(each, variables) for key, each in template.items()}
    if isinstance(template, list):
        items = []
        for item in template:
            items.append(filled(item, variables))
            if _mentions(item, SECOND) and not _mentions(item, FIRST):
                items += (filled(item, {**variables, SECOND: v}) for v in variables.get(OTHERS, ()))
        return items
    if not isinstance(template, str):
        return template
    if variables.get(OTHERS) and (between := re.search(r"\$\{first\}(.*)\$\{second\}", template)):
        rest = between[1].join(map(as_text, [variables[SECOND], *variables[OTHERS]]))
        variables = {**variables, SECOND: rest}
    try:
        if whole := PLACEHOLDER.fullmatch(template):
            return variables[whole[1]]
        return PLACEHOLDER.sub(lambda match: as_text(variables[match[1]]), template)
    except KeyError as name:
        raise NotShownError(f"The request needs {name}, which this query does not give.") from None


def filled_edits(edits: Edits, variables: Variables) -> list[Edit]:
    def one(edit: Edit) -> Edit:
        update = {"value": filled(edit.value, variables), "old": filled(edit.old, variables)}
        return edit.model_copy(update=update)

    return list(map(one, edits))


def _mentions(template: Any, name: str) -> bool:
    return f"${{{name}}}" in repr(template)


def templated(value: Any, variables: Variables) -> Any:
    """Return a value with a placeholder for each variable that it holds. Earlier ones go first."""
    for name, each in variables.items():
        if each == value and isinstance(each, bool) == isinstance(value, bool):
            return f"${{{name}}}"
    if isinstance(value, dict):
        return {key: templated(each, variables) for key, each in value.items()}
    if isinstance(value, list):
        return [templated(each, variables) for each in value]
    names = {as_text(each): name for name, each in [*variables.items()][::-1] if each != ""}
    if not isinstance(value, str) or not names:
        return value
    texts = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    # A date may be followed by its time, as in 2024-03-14T00:00.
    pattern = rf"{PLACEHOLDER.pattern}|(?<![^\W_])(?P<text>{texts})(?:(?![^\W_])|(?=T\d))"
    return re.sub(pattern, lambda m: f"${{{names[m['text']]}}}" if m["text"] else m[0], value)


def templated_edits(edits: Sequence[Edit], variables: Variables) -> Edits:
    def template(edit: Edit) -> Any:
        if edit.op != "replace":
            return edit.value if edit.op == "remove" else templated(edit.value, variables)
        before, new, after = difference(edit.old, as_text(edit.value))
        whole = templated(edit.value, variables)
        # A value may share its start or end with what it replaces.
        is_context_kept = whole.startswith(before) and whole.endswith(after)
        part = templated(new, variables)
        return whole if is_context_kept or part == new else before + part + after

    return tuple(edit.model_copy(update={"value": template(edit)}) for edit in edits)


def variables_in(edits: Edits) -> set[str]:
    """Return the names of the variables that some edits use, without their formats."""
    found = PLACEHOLDER.findall(repr([edit.value for edit in edits]))
    return {name.partition("|")[0] for name in found}
