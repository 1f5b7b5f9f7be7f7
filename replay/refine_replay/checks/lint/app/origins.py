"""Where the app declares a name that one of its files imports."""

from refine_replay.syntax.languages import family_of
from refine_replay.syntax.modules import imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import resolve
from refine_replay.syntax.resolution.python import submodule


def origin_of(project: Project, field: str, dotted: str) -> tuple[str, str] | None:
    """The file, and the name there: `books.router` may give `books.py` and `router`. None if it is not imported."""
    for imported in project.summary(imports_of, field):
        for name, local in imported.bindings:
            if local and f"{dotted}.".startswith(f"{local}."):
                if (target := resolve(project, field, imported)).kind != "local":
                    return None
                steps = [step for step in (name, *dotted[len(local) :].split(".")) if step not in ("", "*")]
                home = target.field
                if steps and family_of(field) == "python" and (module := submodule(project, home, steps[0])):
                    home, steps = module, steps[1:]
                return home, ".".join(steps)
    return None
