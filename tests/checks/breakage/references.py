"""What the checks of references find, as typed faults."""

from refine_replay.checks.catalogue import edit_faults, version_faults
from refine_replay.checks.edit import Edit
from refine_replay.syntax.project import Project

CHECKS = ("local-imports", "undefined-name", "removed-in-use", "missing-element")


def outcome(parent, output):
    """`lost`, `broken` or `ok`."""
    faults = [one for one in edit_faults(Edit(parent, output)) if one.check in CHECKS and one.is_new_blocker]
    return "lost" if any(one.lost_from for one in faults) else "broken" if faults else "ok"


def blockers(fields):
    found = version_faults(Project(fields))
    return [one.sentence() for one in found if one.check in CHECKS and one.severity == "blocker"]
