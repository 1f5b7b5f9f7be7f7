"""The packages that a project declares: package.json, requirements files, pyproject.toml and Pipfile."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from refine_replay.checks.project import Project
from refine_replay.checks.project.script_config import read_jsonc

PYTHON_MANIFEST = re.compile(
    r"(?:^|/)(?:[\w.-]*requirements[\w.-]*\.(?:txt|in)|requirements/[\w.-]+\.txt|pyproject\.toml|Pipfile)$"
)
SCRIPT_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")

_REQUIREMENT = re.compile(r"\s*+([A-Za-z0-9][\w.-]*+)\s*+(?:\[([^\]]*+)\])?\s*+\(?([<>=!~][^;#)\\]*+)?")


class Requirement(NamedTuple):
    """`name` is normalised. `versions` is a specifier such as `>=2,<3`, or empty for any."""

    name: str
    extras: str
    versions: str
    field: str
    line: int


def script_packages(project: Project, field: str) -> frozenset[str] | None:
    """What the package.json files above a file declare. None if there is none, or one cannot be read."""
    return project.derived(_script_packages_in, posixpath.dirname(field))


def _script_packages_in(project: Project, folder: str) -> frozenset[str] | None:
    manifest = project.nearest(posixpath.join(folder, "_"), "package.json")
    if manifest is None or (declared := project.fact(_read_package, manifest)) is None:
        return None
    above = posixpath.dirname(manifest)
    return declared | (script_packages(project, above) or frozenset()) if above else declared


def _read_package(field: str, text: str) -> frozenset[str] | None:
    if not isinstance(package := read_jsonc(field, text), dict):
        return None
    own = [package["name"]] if isinstance(package.get("name"), str) else []
    return frozenset([*own, *(name for section in SCRIPT_SECTIONS for name in _table(package, section))])


def python_requirements(project: Project, field: str) -> list[Requirement]:
    """What the manifests in a file's folder, and in those above it, require."""
    return [
        requirement
        for manifest in project.derived(_python_manifests)
        if field.startswith(manifest_folder(manifest))
        for requirement in project.fact(read_requirements, manifest)
    ]


def manifest_folder(manifest: str) -> str:
    """The folder that a manifest is for, empty or with a closing slash."""
    return manifest[: manifest.rfind("/") + 1].removesuffix("requirements/")


def _python_manifests(project: Project) -> list[str]:
    return sorted(field for field in project.fields if PYTHON_MANIFEST.search(field))


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def read_requirements(field: str, text: str) -> tuple[Requirement, ...]:
    lines = text.removeprefix("\ufeff").split("\n")
    listed = list(enumerate(lines, 1))
    if not field.endswith((".txt", ".in")):
        line_of = {normalised(word): n for n, line in reversed(listed) for word in _toml_names(line)}
        listed = [
            (line_of.get(normalised(re.split(r"[^\w.-]", entry)[0]), 1), entry)
            for entry in _toml_entries(text)
        ]
    return tuple(
        Requirement(
            normalised(found[1]), found[2] or "", (found[3] or "").partition(" --")[0].strip(), field, number
        )
        for number, entry in listed
        if (found := _REQUIREMENT.match(entry.rpartition("#egg=")[2]))
    )


def _toml_names(line: str) -> list[str]:
    return re.findall(r"""(?:^|["'])([\w.-]++)""", line)


def _toml_entries(text: str) -> Iterator[str]:
    try:
        settings = tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return
    project, poetry = _table(settings, "project"), _table(_table(settings, "tool"), "poetry")
    groups = [
        *_table(project, "optional-dependencies").values(),
        *_table(settings, "dependency-groups").values(),
    ]
    for group in [project.get("dependencies"), *groups]:
        yield from (entry for entry in group if isinstance(entry, str)) if isinstance(group, list) else ()
    tables = [_table(owner, "dependencies") for owner in (poetry, *_table(poetry, "group").values())]
    tables += [
        _table(poetry, "dev-dependencies"),
        _table(settings, "packages"),
        _table(settings, "dev-packages"),
    ]
    for table in tables:
        for name, wanted in table.items():
            details = wanted if isinstance(wanted, dict) else {"version": wanted}
            extras = re.findall(r"[\w-]+", str(details.get("extras", "")))
            yield f"{name}[{','.join(extras)}]{_specifier(str(details.get('version', '')))}"


def _specifier(wanted: str) -> str:
    """Poetry's `^1.2`, `~1.2` and `1.2` in the standard notation."""
    if not (found := re.fullmatch(r"([\^~]?)(\d{1,9})(?:\.(\d{1,9}))?[\w.*]*", wanted)):
        return wanted
    sign, major, minor = found[1], int(found[2]), found[3]
    keeps_minor = minor and (sign == "~" or major == 0)
    limit = f"{major}.{int(minor) + 1}" if keeps_minor else f"{major + 1}"
    return f">={wanted[1:]},<{limit}" if sign else f"=={wanted}"


def _table(owner: Any, name: str) -> dict[str, Any]:
    value = owner.get(name) if isinstance(owner, dict) else None
    return value if isinstance(value, dict) else {}
