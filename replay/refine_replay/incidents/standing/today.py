"""An app's newest version: what is in use there, and what fails. It needs no history and no verdict."""

from functools import cached_property

from refine_replay.checks.catalogue import version_faults
from refine_replay.checks.faults import Fault
from refine_replay.incidents.standing.symptoms import gravity
from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding
from refine_replay.syntax.project import Project
from refine_replay.syntax.reach import Reach


class Today:
    def __init__(self, fields: Fields) -> None:
        self.project = Project(fields)

    def with_code(self, fields: Fields) -> "Today":
        """An earlier version's code, of which only what is in use today counts."""
        earlier = Today(fields)
        earlier.in_use = self.in_use
        return earlier

    @cached_property
    def in_use(self) -> Reach:
        return Reach(self.project)

    @cached_property
    def _found(self) -> list[Fault]:
        return [fault for fault in dict.fromkeys(version_faults(self.project)) if self.holds(fault.field)]

    @property
    def faults(self) -> list[Fault]:
        """The live faults: the blockers in files that are in use."""
        return [fault for fault in self._found if fault.severity == "blocker"]

    def remains_of(self, finding: Finding) -> Fault | None:
        same = (
            one for one in self._found if one.field == finding.field and one.sentence() == finding.message
        )
        return next(same, None)

    def holds(self, field: str) -> bool:
        """Whether a fault there is live. One that names no file of the version is about the whole app."""
        return field not in self.project or field in self.in_use


def live_faults(fields: Fields) -> list[Finding]:
    """The gravest first."""
    return [fault.as_finding() for fault in sorted(Today(fields).faults, key=gravity)]
