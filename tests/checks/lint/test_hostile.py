import pytest

from refine_replay.checks.catalogue import edit_faults
from refine_replay.checks.edit import Edit
from refine_replay.checks.judge import version_findings
from tests.checks.lint.hostile import FIELDS, TEXTS, hostile_edits


@pytest.mark.parametrize("kind", TEXTS)
def test_hostile_text_gets_findings_that_point_into_it(kind):
    for field in FIELDS:
        for parent, output in hostile_edits(field, kind, 4000):
            for found in (*edit_faults(Edit(parent, output)), *version_findings(output)):
                assert 1 <= found.line <= output[found.field].count("\n") + 1
