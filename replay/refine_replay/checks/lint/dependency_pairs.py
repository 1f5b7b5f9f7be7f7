"""Dependency pairs: Python packages that install together and then break."""

from collections.abc import Iterator
from typing import NamedTuple

from refine_replay.checks.faults import Fault, blocker_unless
from refine_replay.syntax.manifests import includes_others, python_requirements, required_by
from refine_replay.syntax.project import Project

_LOCK_FILES = ("poetry.lock", "uv.lock", "Pipfile.lock", "pdm.lock")
_HOLD_NUMPY_BACK = "scipy<1.13 numba<0.60 matplotlib<3.9 tensorflow<2.18"


class Pair(NamedTuple):
    """`package`, from version `first` until `mended_in`, breaks with `partner` from `breaks_from` on.

    It installs the partner itself unless that takes an `extra`. The mend holds the partner under `pinned_under`.
    The packages that it is `held_by` may keep the partner back, in a release before the one named.
    """

    package: str
    first: str
    mended_in: str
    partner: str
    breaks_from: str
    pinned_under: str = ""
    extra: str = ""
    held_by: str = ""

    @property
    def limit(self) -> str:
        return f"<{self.pinned_under or self.breaks_from}"

    @property
    def pin(self) -> str:
        return self.partner + self.limit


# Each was installed and run on both sides of these lines.
PAIRS = (
    # With bcrypt 4.1 and later it works, but logs a traceback.
    Pair("passlib", "0", "", "bcrypt", "5", pinned_under="4.1", extra="bcrypt"),
    Pair("flask-login", "0", "0.6.3", "werkzeug", "3", held_by="flask<2"),
    Pair("flask", "2", "2.2.4", "werkzeug", "3"),
    Pair("flask-sqlalchemy", "0", "3.0.2", "sqlalchemy", "2"),
    Pair("openai", "1", "1.55.3", "httpx", "0.28"),
    Pair("motor", "3", "3.5.2", "pymongo", "4.9"),
    Pair("pandas", "0", "2.1.2", "numpy", "2", held_by=_HOLD_NUMPY_BACK),
)


class BreakingPair(Fault, frozen=True):
    """If `is_partners_line`, the pin belongs in place of that line's range. Otherwise it is to be added."""

    check = "dependency-pairs"
    pair: Pair
    is_partners_line: bool

    def sentence(self) -> str:
        pair = self.pair
        which = f"{pair.package} before {pair.mended_in}" if pair.mended_in else pair.package
        return f"{which} breaks with {pair.partner} {pair.breaks_from} or later. Pin {pair.pin}."


def faults_in(project: Project, field: str) -> Iterator[BreakingPair]:
    own = {one.name: one for one in required_by(project, field)}
    for pair in PAIRS:
        if not (package := own.get(pair.package)):
            continue
        required = python_requirements(project, field)
        partners = [one for one in required if one.name == pair.partner]
        if not (partners or pair.extra in ("", *package.extras)) or not _is_affected(package.versions, pair):
            continue
        # An installer takes the newest version allowed, while a lock file or a constraint may hold any.
        allowed = ",".join(filter(None, (one.versions for one in partners)))
        is_locked = project.nearest(field, *_LOCK_FILES) or (
            field.endswith(".txt") and includes_others(project, field)
        )
        if _allows(allowed, pair.breaks_from) and not (is_locked and _allows(allowed, "0", pair.breaks_from)):
            line = own.get(pair.partner, package).line
            holders = dict(holder.split("<") for holder in pair.held_by.split())
            is_held = any(
                one.name in holders and not _allows(one.versions, holders[one.name]) for one in required
            )
            severity = blocker_unless(is_held)
            yield BreakingPair(field, line, pair, severity=severity, is_partners_line=pair.partner in own)


def _is_affected(versions: str, pair: Pair) -> bool:
    return not pair.mended_in or (
        _allows(versions, pair.first, pair.mended_in) and not _allows(versions, pair.mended_in)
    )


def _allows(versions: str, lowest: str, below: str = "9999") -> bool:
    """Whether a specifier allows a version in this range. One that cannot be read allows none."""
    from packaging.specifiers import SpecifierSet
    from packaging.version import Version

    try:
        specifiers = SpecifierSet(versions)
        edges = [Version(one.version.removesuffix(".*")) for one in specifiers]
    except ValueError:
        return False
    probes = [Version(lowest), *edges, *(Version(f"{edge.base_version}.0.0.1") for edge in edges)]
    return any(Version(lowest) <= probe < Version(below) and probe in specifiers for probe in probes)
