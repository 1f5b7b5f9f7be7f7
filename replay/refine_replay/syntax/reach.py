"""Which files of a version are in use: those that its entry points load, directly or through others."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from refine_replay.model.fields import CORE_FIELDS, OTHER_FILES, omitted_because
from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.entry_points import entry_points
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.modules import FAMILIES
from refine_replay.syntax.paths import is_aside
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import imported_files

# A worker, a template or a data file is named in a string, and `import.meta.glob` names many by a pattern.
_NAMED_FILE = lazy_pattern(r"""["'`(]([\w./*-]+\.(?:m?js|css|html?|json|ya?ml|toml|csv|sql|txt))[?"'`)]""")
_GLOB = lazy_pattern(r"""glob(?:Eager)?(?:<[^>]*>)?\(\[?\s*["'`]([^"'`]+)|import\(\s*`(\.[^`$]*)\$""")
# Read by a package manager, a compiler or a server, wherever they lie.
_READ_BY_TOOLS = lazy_pattern(
    r"(?:^|/)(?:package\.json|[tj]sconfig[\w.]*\.json|requirements[\w-]*\.txt|pyproject\.toml|Dockerfile[\w.]*"
    r"|[\w-]*compose[\w.]*\.ya?ml|\w+\.prisma|manifest\.json|vercel\.json|[\w-]+\.(?:s[ac]ss|less|ejs|hbs|pug))$"
)


class Reach:
    """Doubt counts as use: code is unused only where an entry point is known that could have reached it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.entries = project.derived(entry_points) | {name for name in CORE_FIELDS if name in project}
        self._reached = set(self.entries)
        waiting = list(self.entries)
        while waiting:
            new = set(loaded_files(project, waiting.pop())) - self._reached
            self._reached |= new
            waiting += new
        # What a source file loads is not known if its content was not recorded.
        unread = [field for field in self._reached if _is_unread_source(project, field)]
        self._known = set(map(self._realm, self._reached)) - set(map(self._realm, unread))

    def __contains__(self, field: str) -> bool:
        if field in self._reached or field not in self._project:
            return field in self._reached
        if not self._reached or OTHER_FILES in self._project:
            return True
        if is_aside(field):
            return False
        if (family := family_of(field)) in FAMILIES:
            return self._realm(field) not in self._known
        is_file = "." in field or "/" in field
        return family == "other" or not is_file or bool(_READ_BY_TOOLS.search(field))

    def _realm(self, field: str) -> tuple[str, str | None]:
        """Python is started apart from the web's languages, and each package apart from the others."""
        family = family_of(field)
        if family in ("python", "page"):
            return family, None
        return "web", self._project.nearest(field, "package.json")


def loaded_files(project: Project, field: str) -> Iterator[str]:
    """What this file imports, or names in a string."""
    if family_of(field) not in FAMILIES:
        return
    yield from imported_files(project, field)
    for path in project.summary(_paths_named, field):
        if "*" in path:
            pattern = posixpath.normpath(posixpath.join(posixpath.dirname(field), path)).replace("**/", "")
            yield from (other for other in project.fields if fnmatchcase(other, pattern.lstrip("/")))
        else:
            alike = project.derived(_by_name).get(posixpath.basename(path), [])
            yield from alike if len(alike) == 1 else ()


def _is_unread_source(project: Project, field: str) -> bool:
    is_source = family_of(field) in FAMILIES and not project.summary(_has_text, field)
    return is_source and omitted_because(project.fields[field]) not in (None, "bundle", "vendored", "upload")


def _has_text(facts: Facts) -> bool:
    return bool(facts.text)


def _paths_named(facts: Facts) -> tuple[str, ...]:
    named = [path for path in _NAMED_FILE.findall(facts.text) if "*" not in path]
    patterns = [re.sub(r"\{[^}]*\}", "*", glob or f"{start}*") for glob, start in _GLOB.findall(facts.text)]
    return tuple(dict.fromkeys([*named, *patterns]))


def _by_name(project: Project) -> dict[str, list[str]]:
    found = defaultdict(list)
    for field in project.fields:
        found[posixpath.basename(field)].append(field)
    return found
