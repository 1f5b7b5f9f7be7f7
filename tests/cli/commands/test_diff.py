import pytest

from refine_replay.model.fields import SENTINEL
from refine_replay.model.records import Event
from tests.histories import app, history, written
from tests.screens.driving import HOSTILE, HOSTILE_SHOWN
from tests.screens.refines import AT, snapshot_of


def test_it_says_what_was_lost_and_prints_every_line(cli, incident_file):
    ran = cli("diff", incident_file, "v3")
    lines = ran.out.splitlines()
    assert ran.status == 0
    assert lines[0].startswith("✗ DESTROYED: it kept 52 of")
    assert any(line.split()[:3] == ["✗", "lost", "validateName"] for line in lines)
    assert {
        "--- js (v1)",
        "-function validateName() {",
        '+document.getElementById("consent").required = true;',
    } <= set(lines)
    assert "--- js" not in cli("diff", incident_file, "v3", "--summary").out


@pytest.mark.parametrize(
    ("arguments", "before", "after", "fields"),
    [
        (["v3"], "v1", "v3", ["js"]),
        (["v3", "v1"], "v3", "v1", ["js"]),
        (["v5"], "v4", "v5", ["css", "backend_requirements"]),
        (["v5", "--field", "css"], "v4", "v5", ["css"]),
        (["v4", "v1"], "v4", "v1", []),
        (["v3", "--attempt", "1"], "v1", "v3 attempt 1", ["js"]),
        (["v3", "--attempt", "2", "--base"], "attempt 1", "v3 attempt 2", ["js"]),
        (["mixed-failures/v2"], "v1", "v2 attempt 3", ["js"]),
        (["v4", "mixed-failures/v1"], "retry-on-fragment/v4", "mixed-failures/v1", None),
    ],
)
def test_what_is_compared(cli, incident_file, arguments, before, after, fields):
    answer = cli("diff", incident_file, *arguments, "--json").json
    assert (answer["before"], answer["after"]) == (before, after)
    assert fields is None or {change["field"] for change in answer["fields"]} == set(fields)


def test_users_text_is_text(cli, tmp_path):
    snapshot_of(tmp_path / "s.db", [Event(HOSTILE, "r1", AT, "generate", fields={HOSTILE: HOSTILE})]).close()
    printed = cli("diff", tmp_path / "s.db", "r1").out
    assert f"\n+{HOSTILE_SHOWN}\n" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["retry-on-fragment/v2"], "is a chat and has no code"),
        (["v3", "--attempt", "7"], "has 2 attempts, so there is no attempt 7"),
        (["v3", "--field", "jss"], "neither version has a field 'jss'"),
        (["v3", "v1", "--base"], "go with one ID"),
    ],
)
def test_bad_input_gets_one_line(cli, incident_file, arguments, cause):
    ran = cli("diff", incident_file, *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err.splitlines()[-1]


@pytest.mark.parametrize("rule", ["names-size", "substance"])
def test_with_no_anchor_nothing_is_called_ok(cli, tmp_path, rule):
    events = history(
        {"fields": app()}, {"parent": "absent", "fields": app()}, {"kind": "clear"}, {"fields": app()}
    )
    path = written(tmp_path, events)
    for event in ("v1", "v2", "v4"):
        answer = cli("diff", path, event, "--rule", rule, "--json").json
        assert answer["verdict"] == "skipped"
        assert "there is no anchor" in answer["answer"]


def test_an_edit_to_unknown_code_is_unverified_as_in_scan(cli, tmp_path):
    path = written(
        tmp_path, history({"kind": "refine", "fields": app(SENTINEL)}, {"fields": app(html="<p>")})
    )
    assert cli("scan", path, "--json").json[1]["verdict"] == "unverified"
    assert cli("diff", path, "v2", "--json").json["verdict"] == "unverified"
