"""Dependency pairs: Python packages that install together and then break."""

from collections.abc import Iterator
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from refine_replay.checks.findings.reading.manifests import (
    Requirement,
    python_requirements,
    read_requirements,
)
from refine_replay.checks.project import Project
from refine_replay.model.verdicts import Finding

CHECK = "dependency-pairs"
LOCK_FILES = ("poetry.lock", "uv.lock", "Pipfile.lock", "pdm.lock")


class Pair(NamedTuple):
    """`package`, before version `mended_in` if there is one, breaks with `partner` from `breaks_from` on.

    It installs the partner itself unless that takes an `extra`.
    """

    package: str
    mended_in: str | None
    partner: str
    breaks_from: str
    extra: str = ""

    @property
    def pin(self) -> str:
        return f"{self.partner}<{self.breaks_from}"


PAIRS = (
    Pair("passlib", None, "bcrypt", "4.1", extra="bcrypt"),
    Pair("flask-login", "0.6.3", "werkzeug", "3"),
    Pair("flask", "2.2.3", "werkzeug", "3"),
    Pair("flask-sqlalchemy", "3", "sqlalchemy", "2"),
    Pair("openai", "1.55.3", "httpx", "0.28"),
    Pair("motor", "3.5.2", "pymongo", "4.9"),
    Pair("pandas", "2.1.2", "numpy", "2"),
)
# Releases before these do not use the partner, or hold it back themselves.
_FIRST_AFFECTED = {"flask": "2", "openai": "1", "motor": "3"}


class Fault(NamedTuple):
    """`partner` is the requirement to replace with the pair's pin; with None, the pin is to be added."""

    finding: Finding
    pair: Pair
    partner: Requirement | None


def find(project: Project, field: str) -> Iterator[Finding]:
    return (fault.finding for fault in faults(project, field))


def faults(project: Project, field: str) -> Iterator[Fault]:
    own, required = project.fact(read_requirements, field), python_requirements(project, field)
    is_locked = project.nearest(field, *LOCK_FILES) is not None or "\n-c " in "\n" + project.text(field)
    for pair in PAIRS:
        package = next((each for each in own if each.name == pair.package), None)
        partners = [each for each in required if each.name == pair.partner]
        if (
            package is None
            or not _is_affected(package, pair)
            or not (partners or pair.extra in package.extras)
        ):
            continue
        allowed = ",".join(filter(None, (each.versions for each in partners)))
        # An installer takes the newest version allowed; a lock file may hold any.
        if _allows(allowed, pair.breaks_from) and not (is_locked and _allows(allowed, "0", pair.breaks_from)):
            partner = next((each for each in partners if each.field == field), None)
            which = f"{pair.package} before {pair.mended_in}" if pair.mended_in else pair.package
            message = f"{which} breaks with {pair.partner} {pair.breaks_from} or later. Pin {pair.pin}."
            yield Fault(Finding(CHECK, "blocker", field, (partner or package).line, message), pair, partner)


def _is_affected(package: Requirement, pair: Pair) -> bool:
    if pair.mended_in is None:
        return True
    first = _FIRST_AFFECTED.get(pair.package, "0")
    return _allows(package.versions, first, pair.mended_in) and not _allows(package.versions, pair.mended_in)


def _allows(versions: str, lowest: str, below: str = "9999") -> bool:
    """Whether a specifier allows a version in this range. One that cannot be read allows none."""
    try:
        specifiers = SpecifierSet(versions)
        edges = [Version(each.version.removesuffix(".*")) for each in specifiers]
    except (InvalidSpecifier, InvalidVersion):
        return False
    probes = [Version(lowest), *edges, *(Version(f"{edge.base_version}.0.0.1") for edge in edges)]
    return any(Version(lowest) <= probe < Version(below) and probe in specifiers for probe in probes)
