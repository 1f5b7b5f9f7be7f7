"""Which file a Python import leads to."""

from refine_replay.checks.project.modules import PACKAGE, UNKNOWN, Import, Target
from refine_replay.checks.project.view import Project


def resolve(project: Project, field: str, imported: Import) -> Target:
    if imported.source.startswith("."):
        return UNKNOWN
    path = imported.source.replace(".", "/")
    found = project.nearest(field, f"{path}.py", f"{path}/__init__.py")
    return Target("local", found) if found else PACKAGE
