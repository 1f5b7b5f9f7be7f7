"""Every check of breakage and lint.

`in_version` gives all that one version has. `in_edit` gives what is new, at a cost that follows the edit, and marks
the old faults that lie in its way `inherited`.
"""

from refine_replay.checks.breakage import elements, functions, imports, methods, text, translations, undefined
from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault
from refine_replay.checks.lint import listing
from refine_replay.syntax.project import Project

_DAMAGE = ("syntax", "cut-off", "debris")
_OF_NAMES = ("undefined-name", "removed-in-use")


def version_faults(project: Project) -> list[Fault]:
    """Only a parent can tell that an id, a translation or a name in another language was the app's own."""
    checks = (text, imports, undefined, methods, listing)
    return [fault for check in checks for fault in check.in_version(project)]


def edit_faults(edit: Edit) -> list[Fault]:
    checks = (text, imports, undefined, methods, functions, elements, translations, listing)
    faults: list[Fault] = [fault for check in checks for fault in check.in_edit(edit)]
    # What a damaged text defines and uses cannot be told.
    damaged = {one.field for one in faults if one.check in _DAMAGE and one.severity == "blocker"}
    return [
        one for one in faults if one.check not in _OF_NAMES or damaged.isdisjoint((one.field, one.lost_from))
    ]
