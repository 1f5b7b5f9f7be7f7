"""An edit: two versions, and the fields in which they differ."""

from functools import cached_property

from refine_replay.model.fields import Fields, changed_fields
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.hunks import Hunk, hunks_between
from refine_replay.syntax.project import Project


class Change:
    """One field that was added, removed or altered. An absent side has the facts of an empty text."""

    def __init__(self, field: str, parent: Project, output: Project) -> None:
        self.field = field
        self.is_new = field not in parent
        self.is_deleted = field not in output
        self._parent = parent
        self._output = output

    @cached_property
    def before(self) -> Facts:
        return self._parent.facts(self.field)

    @cached_property
    def after(self) -> Facts:
        return self._output.facts(self.field)

    @cached_property
    def hunks(self) -> list[Hunk]:
        return hunks_between(self.before.text, self.after.text)

    @cached_property
    def removed(self) -> str:
        """The old side of the hunks."""
        return "".join([self.before.text[hunk.old_start : hunk.old_end] for hunk in self.hunks])

    @cached_property
    def added(self) -> str:
        """The new side of the hunks."""
        return "".join([self.after.text[hunk.new_start : hunk.new_end] for hunk in self.hunks])

    def lines_within(self, reach: int) -> str:
        """Both sides of the hunks, the new one with so many characters around it."""
        near = (self.after.text[max(one.new_start - reach, 0) : one.new_end + reach] for one in self.hunks)
        return self.removed + ("".join(near) if reach else self.added)


class Edit:
    def __init__(self, parent: Fields, output: Fields) -> None:
        self.parent = Project(parent, output)
        self.output = Project(output, parent)
        self.changes = {
            field: Change(field, self.parent, self.output) for field in changed_fields(parent, output)
        }
        self.deleted = [field for field, change in self.changes.items() if change.is_deleted]

    @cached_property
    def shrunk(self) -> list[str]:
        """The fields that are gone or shorter, from which code may have moved to others."""
        return [field for field, one in self.changes.items() if len(one.after.text) < len(one.before.text)]
