import pytest

from refine_replay.checks import rules
from refine_replay.checks.judge import version_findings
from tests.checks.lint.hostile import FIELDS, TEXTS, hostile_edits
from tests.checks.lint.scaffolds import LIBRARY
from tests.checks.lint.twins import edited

BOOKS = "frontend/src/Books.jsx"
DEAD_LINK = edited(LIBRARY, BOOKS, "/books/new", "/help")


@pytest.mark.parametrize("kind", TEXTS)
def test_hostile_text_hides_no_fault_elsewhere_and_is_blamed_only_for_itself(kind):
    for field in FIELDS:
        *_, (parent, output) = edits = hostile_edits(field, kind, 600)
        found = rules.judge(LIBRARY | parent, DEAD_LINK | output).new_blockers
        assert [(one.check, one.field) for one in found if one.field not in output] == [("routes", BOOKS)]
        for parent, output in edits[:-1]:
            for one in (*rules.judge(parent, output).findings, *version_findings(output)):
                assert 1 <= one.line <= (parent if one.in_parent else output)[one.field].count("\n") + 1
