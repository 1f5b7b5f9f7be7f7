"""A defective app beside its healthy twin, and all that must hold of such a pair."""

from typing import NamedTuple

import pytest

from refine_replay.checks import rules
from refine_replay.checks.judge import edit_findings, version_findings


def edited(fields, field, old, new):
    assert old in fields[field]
    return {**fields, field: fields[field].replace(old, new)}


def without(fields, field):
    return {name: text for name, text in fields.items() if name != field}


class Twins(NamedTuple):
    """`defective` has one finding: in `field`, on the line that holds `at`, with `says` in its message."""

    healthy: dict
    defective: dict
    field: str
    at: str
    says: str


def swapped(healthy, field, old, new, says, at=None):
    """Twins that differ by one replacement, with the finding in that field."""
    return Twins(healthy, edited(healthy, field, old, new), field, at or new.strip().split("\n")[0], says)


def each(name, **cases):
    return pytest.mark.parametrize(name, cases.values(), ids=cases)


def assert_quiet(fields):
    assert version_findings(fields) == []


def assert_told_apart(twins, check, severity="blocker"):
    healthy, defective, field, at, says = twins
    assert_quiet(healthy)
    (found,) = version_findings(defective)
    assert (found.check, found.severity, found.field) == (check, severity, field)
    assert at in defective[field].split("\n")[found.line - 1]
    assert says in found.message

    assert edit_findings(healthy, defective) == [found]
    assert edit_findings(defective, healthy) == []
    # Where the defect is that a function lost its work, the edit counts as destroyed as well.
    assert rules.judge(healthy, defective).verdict in (
        ("broken", "destroyed") if severity == "blocker" else ("ok",)
    )
    shifted = {**defective, field: "\n" + defective[field]}
    assert all(old.inherited for old in edit_findings(defective, shifted))
