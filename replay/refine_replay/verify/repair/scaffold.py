"""A FastAPI app's requirements.txt, once an edit has deleted it."""

from collections.abc import Iterable

from refine_replay.model.fields import Fields, text_of
from refine_replay.model.verdicts import Finding
from refine_replay.syntax.launching import launch_of
from refine_replay.syntax.project import Project

CHECK = "scaffold"
_MANIFEST = "requirements.txt"
_IN_ITS_PLACE = (_MANIFEST, "pyproject.toml", "Pipfile", "setup.py", "environment.yml")


def deleted_manifests(fields: Fields, earlier: Iterable[Fields]) -> dict[str, str]:
    """Each with its last text. `earlier` are the versions before this one, newest first.

    One that moved, or that another kind of manifest has replaced, is not missed.
    """
    project = Project(fields)
    apps = [
        name
        for name in project.in_family("python")
        if "FastAPI" in project.text(name)
        and not project.nearest(name, *_IN_ITS_PLACE)
        and any(framework == "FastAPI" for framework, _ in project.summary(launch_of, name).apps)
    ]
    is_split = any(
        "requirements" in name and name.endswith(".txt") and not name.endswith(_MANIFEST) for name in fields
    )
    for version in earlier if apps and not is_split else ():
        manifests = filter(None, (Project(version).nearest(name, _MANIFEST) for name in apps))
        if deleted := {name: text_of(version, name) for name in manifests if text_of(version, name)}:
            return deleted
    return {}


def scaffold_findings(fields: Fields, earlier: Iterable[Fields]) -> list[Finding]:
    message = "An edit deleted this file, so the FastAPI app cannot be installed. Put it back."
    return [Finding(CHECK, "blocker", name, 0, message) for name in deleted_manifests(fields, earlier)]
