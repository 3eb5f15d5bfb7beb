"""Short ways to write a form, and to state how it was read."""


def select(name, *labels, attributes=""):
    options = "".join(f"<option>{label}</option>" for label in labels)
    return f"<select name='{name}' {attributes}>{options}</select>"


def checkables(kind, name, *labels, between=" "):
    return between.join(f"<input type={kind} name='{name}' value='{it}'> {it}" for it in labels)


def summary(form):
    """Each condition as `Caption: kind controls [in scope controls] [by operator controls]`."""
    lines = []
    for it in form.conditions:
        line = f"{it.attribute}: {it.domain.kind} {' '.join(it.domain.controls)}"
        for word, choices in (("in", it.scopes), ("by", it.operators)):
            if choices:
                line += f" {word} {' '.join(dict.fromkeys(c.control for c in choices))}"
        lines.append(line)
    return lines


def labels(choices):
    return [choice.label for choice in choices]
