"""The combined file: which condition, option and column of each site stands for a shared one."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PrivateAttr, ValidationError

from deepwell.errors import FileError, suggest
from deepwell.files import describe_errors, read_json, write_json
from deepwell.forms.model import (
    Choice,
    Condition,
    Control,
    Domain,
    Form,
    FrozenModel,
    Kind,
    ValuePart,
)
from deepwell.sites.combined.attributes import columns_of
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import condition_of, keys_of
from deepwell.sites.terms.choices import has_choice, labels

VERSION = 1
DOUBT = "?"
"""What starts a doubtful match. It is not used until a person has taken the mark away."""

BySite = dict[str, str | None]


def sure(match: str | None) -> str | None:
    """Return a match, or None if it is absent or doubtful."""
    return None if not match or match.startswith(DOUBT) else match


class SharedCondition(FrozenModel):
    """One condition, as each site asks it."""

    kind: Kind = "text"
    sites: BySite = Field(default={})
    """Each site's own key. `low..high` names two conditions that are the ends of a range."""
    column: str | None = None
    """The shared column that is filtered for a site which lacks the condition."""
    options: dict[str, BySite] = Field(default={})
    """For each option, the label of each site that spells it differently. None if it has none."""

    def own_keys(self, site: str) -> list[str]:
        """Return a site's key, or the keys of its two ends, of which one may be empty."""
        match = sure(self.sites.get(site))
        return match.split("..") if match else []


class Combination(FrozenModel):
    """Saved sites under shared names."""

    version: Literal[1] = 1
    sites: dict[str, str] = Field(min_length=1)
    """The site files by name, relative to this file."""
    conditions: dict[str, SharedCondition] = Field(default={})
    columns: dict[str, BySite] = Field(default={})
    _members: dict[str, Site] = PrivateAttr(default={})
    _folder: Path = PrivateAttr(default=Path())

    @property
    def members(self) -> dict[str, Site]:
        return self._members

    def with_members(self, members: dict[str, Site]) -> Self:
        copy = self.model_copy()
        copy._members = members
        return copy

    def accepting_unproven(self) -> Self:
        return self.with_members({k: site.accepting_unproven() for k, site in self.members.items()})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        data, folder = read_json(Path(path)), Path(path).absolute().parent
        if isinstance(data, dict) and isinstance(v := data.get("version"), int) and v > VERSION:
            raise FileError(f"{path} is of a newer version. Upgrade deepwell to open it.")
        try:
            loaded = cls.model_validate(data)
        except ValidationError as error:
            raise FileError(
                f"{path} is not a valid combination:\n{describe_errors(error)}"
            ) from error
        loaded._folder = folder
        loaded._members = {name: Site.load(folder / one) for name, one in loaded.sites.items()}
        if fault := next(loaded._faults(), None):
            raise FileError(f"{path}: {fault} Correct it, or run `deepwell combine` again.")
        return loaded

    def save(self, path: str | Path) -> None:
        folder = Path(path).absolute().parent
        paths = {
            name: os.path.relpath(self._folder / one, folder) for name, one in self.sites.items()
        }
        sites = {name: Path(one).as_posix() for name, one in paths.items()}
        data = self.model_dump(mode="json", exclude_defaults=True)
        write_json(Path(path), {"version": VERSION, **data, "sites": sites})

    def files(self) -> list[Path]:
        return [self._folder / one for one in self.sites.values()]

    def _faults(self) -> Iterator[str]:
        """Yield a message for each thing that an edit has got wrong."""
        tables = list(self.columns.values())
        for shared in self.conditions.values():
            tables += [shared.sites, *shared.options.values()]
        for table in tables:
            for name in table:
                if name not in self.sites:
                    yield f"There is no site '{name}'. {suggest(name, self.sites, 'sites')}"
        for name in self.members:
            yield from self._key_faults(name)
            yield from self._column_faults(name)
        for key, shared in self.conditions.items():
            yield from self._label_faults(key, shared)
            column = sure(shared.column)
            if column and column not in self.columns:
                yield f"There is no column '{column}'. {suggest(column, self.columns, 'columns')}"
        for column in self.columns:
            if not column or column.startswith("_"):
                yield f"'{column}' cannot name a column."

    def _key_faults(self, name: str) -> Iterator[str]:
        form = self.members[name].form
        known = keys_of(form) if form else []
        for shared in self.conditions.values():
            keys = shared.own_keys(name)
            if len(keys) > 2 or len(set(keys)) < len(keys):
                yield f"'{shared.sites[name]}' of {name} is neither a key nor low_key..high_key."
            for key in keys:
                if key and key not in known:
                    yield f"{name} has no key '{key}'. {suggest(key, known, 'keys')}"

    def _column_faults(self, name: str) -> Iterator[str]:
        known = columns_of(self.members[name])
        used = [column for table in self.columns.values() if (column := sure(table.get(name)))]
        for column in used:
            if column not in known:
                yield f"{name} has no column '{column}'. {suggest(column, known, 'columns')}"
            elif used.count(column) > 1:
                yield f"The column '{column}' of {name} stands under two shared columns."

    def _label_faults(self, key: str, shared: SharedCondition) -> Iterator[str]:
        lists = {name: self.whole_list(name, shared) for name in shared.sites}
        for option, table in shared.options.items():
            for name, label in table.items():
                offered = lists.get(name)
                if not offered or label is None or label.startswith(DOUBT):
                    continue
                if not has_choice(label, offered):
                    hint = suggest(label, labels(offered), "options")
                    yield f"{name} has no option '{label}' for {key}. {hint}"
            is_unmatched = not any(table.values()) and table.keys() != lists.keys()
            if is_unmatched and all(own and not has_choice(option, own) for own in lists.values()):
                yield f"No site has the option '{option}' for {key}."

    def whole_list(self, name: str, shared: SharedCondition) -> tuple[Choice, ...]:
        """Return a site's options for a shared condition, or none unless it has saved them all."""
        form, key = self.members[name].form, sure(shared.sites.get(name))
        condition = condition_of(form, key) if form and key else None
        if not condition or condition.domain.partial or condition.depends_on:
            return ()
        return condition.domain.options

    def renamed_columns(self, site: str) -> dict[str, str]:
        """Return the name in the table of each column of a site. An unmatched one keeps its own."""
        names = {
            own: name for name, table in self.columns.items() if (own := sure(table.get(site)))
        }
        for own in columns_of(self.members[site]):
            name = own
            while own not in names and (name in self.columns or name in names.values()):
                name += f"_{site}"
            names.setdefault(own, name)
        return names

    def table_columns(self) -> list[str]:
        own = [name for site in self.members for name in self.renamed_columns(site).values()]
        return list(dict.fromkeys([*(name for name in self.columns if name in own), *own]))

    def form(self) -> Form:
        """Return the shared conditions as one form, which resolves the keys that a user types."""
        conditions = []
        for key, one in self.conditions.items():
            ends: tuple[Literal["low", "high"] | None, ...]
            ends = ("low", "high") if one.kind == "range" else (None,)
            names = ["yes"] if one.kind == "flag" else one.options
            domain = Domain(
                kind=one.kind,
                controls=(),
                options=tuple(
                    Choice(label=it, value=it, control=None, control_id=0) for it in names
                ),
                multiple=one.kind == "enum",
                partial=one.kind == "enum" and not one.options,
                parts=tuple(ValuePart(control_id=0, end=end) for end in ends),
            )
            conditions.append(Condition(key=key, attribute=key.replace("_", " "), domain=domain))
        return Form(conditions=tuple(conditions), controls=(Control(id=0, type="text"),))

    def as_site(self) -> Site:
        """Return a stand-in with the shared form, for code that describes one site."""
        return Site(url=next(iter(self.members.values())).url, form=self.form())
