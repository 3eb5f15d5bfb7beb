"""Writes the commonest rule, a class, as a CSS selector. The parser tests it faster than XPath."""

from deepwell.wrappers.filters import PLAIN_NAME, StoredFilter, steps_of
from deepwell.wrappers.patterns import Pattern


def class_selector(pattern: Pattern) -> str | None:
    """Return the selector of a pattern that only tests the class of a node or of an ancestor."""
    rule = pattern.where
    if not isinstance(rule, StoredFilter) or not PLAIN_NAME.fullmatch(rule.has_class or ""):
        return None
    if rule != StoredFilter(up=rule.up, has_class=rule.has_class):
        return None
    steps = steps_of(rule.up or "*")
    tags = [pattern.tag, *(step.tag for step in steps[1:])]
    if steps[0].tag not in ("*", pattern.tag) or any(step.position or step.far for step in steps):
        return None
    if not all(tag == "*" or tag.isalnum() for tag in tags):
        return None
    # Not `.name`, which ignores case in quirks mode.
    tags[-1] += f'[class~="{rule.has_class}"]'
    return " > ".join(reversed(tags))
