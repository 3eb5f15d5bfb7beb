"""The combined file: which condition, option and column of each site stands for a shared one."""

import os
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
from deepwell.sites.terms.binding import keys_of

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
        if fault := loaded._fault():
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

    def _fault(self) -> str | None:
        """Return what an edit has got wrong, if anything."""
        tables = [one.sites for one in self.conditions.values()] + list(self.columns.values())
        tables += [table for one in self.conditions.values() for table in one.options.values()]
        for name in (name for table in tables for name in table if name not in self.sites):
            return f"There is no site '{name}'. {suggest(name, self.sites, 'sites')}"
        for name, site in self.members.items():
            keys, columns = keys_of(site.form) if site.form else [], columns_of(site)
            own = (sure(one.sites.get(name)) or "" for one in self.conditions.values())
            for key in (key for one in own for key in one.split("..") if key and key not in keys):
                return f"{name} has no key '{key}'. {suggest(key, keys, 'keys')}"
            used = list(filter(None, (sure(table.get(name)) for table in self.columns.values())))
            for column in (one for one in used if one not in columns):
                return f"{name} has no column '{column}'. {suggest(column, columns, 'columns')}"
            for column in (one for one in used if used.count(one) > 1):
                return f"The column '{column}' of {name} stands under two shared columns."
        for column in filter(None, (sure(one.column) for one in self.conditions.values())):
            if column not in self.columns:
                return f"There is no column '{column}'. {suggest(column, self.columns, 'columns')}"
        return next((f"'{it}' cannot name a column." for it in self.columns if it[:1] in "_"), None)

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
            labels = ["yes"] if one.kind == "flag" else one.options
            domain = Domain(
                kind=one.kind,
                controls=(),
                options=tuple(
                    Choice(label=it, value=it, control=None, control_id=0) for it in labels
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
