"""The packages that a project declares: package.json, requirements files, pyproject.toml and Pipfile."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.project import Project

PYTHON_MANIFEST = lazy_pattern(
    r"(?:^|/)(?:[\w.-]*requirements[\w.-]*\.(?:txt|in)|requirements/[\w.-]+\.txt|pyproject\.toml|Pipfile)$"
)
_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_OWN_CODE = ("main", "module", "bin", "exports")
_RUNNING_SCRIPTS = lazy_pattern(r"(?:^|:)(?:start|dev|serve|server)(?::|$)")
# What pip adds to the standard notation: comments, continued lines and options.
_PIP_ONLY = lazy_pattern(r"(?:^|\s)(?:#|--?\w).*|\\\s*$")


class Package(NamedTuple):
    """A package.json. `versions` has the range of each package that it, or one above it, declares.

    `starts` are the paths that it names as its own code, or in a script that runs it.
    """

    versions: dict[str, str]
    has_scripts: bool = False
    is_library: bool = False
    proxy: str = ""
    starts: tuple[str, ...] = ()


class Requirement(NamedTuple):
    """`name` is normalised. `versions` is a specifier such as `>=2,<3`, or empty for any."""

    name: str
    extras: frozenset[str]
    versions: str
    field: str
    line: int


def package_of(project: Project, field: str) -> Package | None:
    """None if no package.json lies above the file, or the closest cannot be read."""
    manifest = project.nearest(field, "package.json")
    return project.derived(_with_those_above, manifest) if manifest else None


def script_packages(project: Project, field: str) -> dict[str, str]:
    return package.versions if (package := package_of(project, field)) else {}


def _with_those_above(project: Project, manifest: str) -> Package | None:
    own = project.summary(read_package, manifest)
    return own and own._replace(versions=script_packages(project, posixpath.dirname(manifest)) | own.versions)


def read_package(facts: Facts) -> Package | None:
    try:
        given = json.loads(facts.text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    versions = {
        name: str(wanted) for section in _SECTIONS for name, wanted in table_at(given, section).items()
    }
    given = table_at(given)
    versions = {str(given.get("name")): ""} | versions
    is_library = not given.get("private") and ("exports" in given or "peerDependencies" in given)
    named = [one for key in _OWN_CODE for one in (given.get(key), *table_at(given, key).values())]
    named += [run for name, run in table_at(given, "scripts").items() if _RUNNING_SCRIPTS.search(name)]
    words = (word for one in named if isinstance(one, str) for word in re.findall(r"[\w./-]+", one))
    starts = tuple(map(posixpath.normpath, words))
    return Package(versions, "scripts" in given, is_library, str(given.get("proxy", "")), starts)


def python_requirements(project: Project, field: str) -> list[Requirement]:
    """What the manifests in a file's folder, and in those above it, require."""
    manifests = (one for one in project.derived(_python_manifests) if field.startswith(manifest_folder(one)))
    return [requirement for manifest in manifests for requirement in project.derived(required_by, manifest)]


def manifest_folder(manifest: str) -> str:
    """The folder that a manifest is for, empty or with a closing slash."""
    return manifest[: manifest.rfind("/") + 1].removesuffix("requirements/")


def _python_manifests(project: Project) -> list[str]:
    return sorted(filter(PYTHON_MANIFEST.search, project.fields))


def includes_others(project: Project, manifest: str) -> bool:
    """Whether a requirements file takes packages or constraints from elsewhere, or was not recorded."""
    lines = project.text(manifest).splitlines()
    return not isinstance(project.fields[manifest], str) or any(line.startswith("-") for line in lines)


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def required_by(project: Project, manifest: str) -> list[Requirement]:
    read = _read_list if manifest.endswith((".txt", ".in")) else _read_toml
    return [one._replace(field=manifest) for one in project.summary(read, manifest)]


def _read_list(facts: Facts) -> list[Requirement]:
    lines = enumerate(facts.text.removeprefix("\ufeff").split("\n"), 1)
    return [one for at, line in lines for one in _parsed(_PIP_ONLY.sub("", line.rpartition("#egg=")[2]), at)]


def _read_toml(facts: Facts) -> list[Requirement]:
    """tomllib gives no lines, so each is that of the first key or string that starts with its name."""
    names = reversed(list(re.finditer(r"""(?m)(?:^|["'])([\w.-]+)""", facts.text)))
    lines = {normalised(name[1]): facts.line_at(name.start()) for name in names}
    found = (one for entry in _toml_entries(facts.text) for one in _parsed(entry, 1))
    return [one._replace(line=lines.get(one.name, 1)) for one in found]


def _parsed(entry: str, line: int) -> Iterator[Requirement]:
    from packaging import requirements

    try:
        given = requirements.Requirement(entry.strip())
    except (ValueError, RecursionError):
        return
    extras = frozenset(given.extras)
    yield Requirement(normalised(given.name), extras, str(given.specifier), "", line)


def _toml_entries(text: str) -> Iterator[str]:
    import tomllib

    try:
        settings = tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return
    project, poetry = table_at(settings, "project"), table_at(settings, "tool", "poetry")
    groups = table_at(project, "optional-dependencies") | table_at(settings, "dependency-groups")
    for group in [project.get("dependencies"), *groups.values()]:
        yield from (entry for entry in group if isinstance(entry, str)) if isinstance(group, list) else ()
    tables = [table_at(owner, "dependencies") for owner in (poetry, *table_at(poetry, "group").values())]
    tables += [table_at(settings, "packages"), table_at(settings, "dev-packages")]
    tables.append(table_at(poetry, "dev-dependencies"))
    for name, wanted in (entry for table in tables for entry in table.items()):
        details = wanted if isinstance(wanted, dict) else {"version": wanted}
        extras = re.findall(r"[\w-]+", str(details.get("extras", "")))
        yield f"{name}[{','.join(extras)}]{_specifier(str(details.get('version', '')))}"


def _specifier(wanted: str) -> str:
    """Poetry's `^1.2`, `~1.2`, `1.2` and `*` in the standard notation."""
    if not (found := re.fullmatch(r"([\^~]?)(\d{1,9})(?:\.(\d{1,9}))?[\w.*]*", wanted)):
        return wanted if re.fullmatch(r"[<>=!~][^|]+", wanted) else ""
    sign, major, minor = found[1], int(found[2]), found[3]
    limit = f"{major}.{int(minor) + 1}" if minor and (sign == "~" or major == 0) else f"{major + 1}"
    return f">={wanted[1:]},<{limit}" if sign else f"=={wanted}"


def lenient_json(text: str) -> Any:
    """Comments and closing commas are allowed. None if it cannot be read."""
    import pyjson5

    with suppress(pyjson5.Json5Exception):
        return pyjson5.decode(text.removeprefix("\ufeff"))


def table_at(value: Any, *keys: str) -> dict[Any, Any]:
    """The object under these keys, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
