"""Whether a failure comes of an environment variable that the app needs and that nothing here sets."""

import re

from refine_replay.syntax.launching import launch_of
from refine_replay.syntax.project import Project

_ALWAYS_SET = frozenset({"HOME", "PATH", "NODE_ENV", "MODE", "DEV", "PROD", "SSR", "BASE_URL"})
# No value of a variable causes one of these.
_MISTAKE = re.compile(
    r"(Name|UnboundLocal|Reference|Syntax|Indentation|Import)Error|AttributeError: (?!'NoneType')"
)


def unset_variable(project: Project, field: str, line: int, error: str) -> str | None:
    """One that the app reads with no default, and that the error or the lines around the failure name."""
    if _MISTAKE.match(error):
        return None
    lines = project.text(field).split("\n")
    failing = lines[line - 1].strip() if 0 < line <= len(lines) else ""
    start = line - 1 - failing.startswith(("raise", "throw"))  # The test that led to it.
    end = line + 3 * failing.endswith(("(", "{", ","))  # The arguments of a call.
    words = set(re.findall(r"\w+", " ".join(lines[max(start, 0) : end])))
    said = set(re.findall(r"\w+", error))
    for name in project.in_family("python", "script"):
        for variable, kept_as in (
            project.summary(launch_of, name).settings if "env" in project.text(name) else ()
        ):
            is_named = variable in words | said or (kept_as in words and (name == field or kept_as.isupper()))
            if is_named and variable not in _ALWAYS_SET and not _is_in_env_file(project, variable):
                return variable
    return None


def _is_in_env_file(project: Project, variable: str) -> bool:
    files = project.named(".env", ".env.local", ".env.production")
    return any(
        re.search(rf"(?m)^(export )?{re.escape(variable)} ?= ?\S", project.text(name)) for name in files
    )
