"""Every check of breakage and lint. Each is a module with the two functions of `Check`."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault
from refine_replay.syntax.project import Project

# Whether a text is whole.
_TEXT = ("breakage.text",)

# Whether what it refers to is there.
_REFERENCES = tuple(
    f"breakage.{name}"
    for name in ("imports", "undefined", "methods", "functions", "elements", "translations")
)

# Whether the app can do its work.
_LINT = ("lint.listing",)

_DAMAGE = ("syntax", "cut-off", "debris")
_OF_NAMES = ("undefined-name", "removed-in-use")


class Check(Protocol):
    def in_version(self, project: Project) -> Iterable[Fault]:
        """All that one version has."""

    def in_edit(self, edit: Edit) -> Iterable[Fault]:
        """What is new, at a cost that follows the edit. Old faults that lie in its way are marked `inherited`."""


def version_faults(project: Project) -> list[Fault]:
    return [fault for check in _checks() for fault in check.in_version(project)]


def edit_faults(edit: Edit) -> list[Fault]:
    faults = [fault for check in _checks() for fault in check.in_edit(edit)]
    # What a damaged text defines and uses cannot be told.
    damaged = {one.field for one in faults if one.check in _DAMAGE and one.severity == "blocker"}
    return [
        one for one in faults if one.check not in _OF_NAMES or damaged.isdisjoint((one.field, one.lost_from))
    ]


@cache
def _checks() -> list[Check]:
    return [cast(Check, import_module(f"{__package__}.{name}")) for name in (*_TEXT, *_REFERENCES, *_LINT)]
