import pytest

from refine_replay.checks.findings import findings_of, version_findings
from refine_replay.checks.project import Edit
from tests.checks.findings.hostile import FIELDS, TEXTS, hostile_edits


@pytest.mark.parametrize("kind", TEXTS)
def test_hostile_text_gets_findings_that_point_into_it(kind):
    for field in FIELDS:
        for parent, output in hostile_edits(field, kind, 4000):
            for found in (*findings_of(Edit(parent, output)), *version_findings(output)):
                assert 1 <= found.line <= output[found.field].count("\n") + 1
