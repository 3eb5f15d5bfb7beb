"""The editor of records' own pages, which starts from a guess."""

from dataclasses import dataclass

from deepwell.sites.details.plan import DetailPlan
from deepwell.studio.editor import WrapperEditor
from deepwell.wrappers import Wrapper
from deepwell.wrappers.patterns import Field


@dataclass(eq=False, kw_only=True)
class DetailEditor(WrapperEditor):
    """Edits the wrapper of a record's first page. Its tabs stay as `first_plan` has them."""

    first_plan: DetailPlan
    first_fields: tuple[Field, ...]
    """The fields that the editor was opened with."""

    @property
    def plan(self) -> DetailPlan:
        """Return the plan to save. A guess stays one for as long as any of its fields is left."""
        plan, wrapper = self.first_plan, self.lesson.wrapper
        if not plan.is_guessed:
            return plan
        if not wrapper or not self._keeps_a_guessed_field(wrapper):
            return DetailPlan()
        known = dict.fromkeys([*plan.dropped, *(field.name for field in self.first_fields)])
        dropped = tuple(name for name in known if name not in wrapper.field_names)
        return plan.model_copy(update={"dropped": dropped})

    def _keeps_a_guessed_field(self, wrapper: Wrapper) -> bool:
        rules = [(field.sources, field.records) for field in self.first_fields]
        return any((field.sources, field.records) in rules for field in wrapper.fields)


def without_dropped(wrapper: Wrapper | None, plan: DetailPlan) -> Wrapper | None:
    """Return a guessed wrapper without the fields that the user has removed before."""
    fields = wrapper.fields if wrapper else ()
    kept = tuple(field for field in fields if field.name not in plan.dropped)
    return wrapper.model_copy(update={"fields": kept}) if wrapper and kept else None
