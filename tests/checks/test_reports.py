"""Small synthetic edits, written after public bug reports about AI coding tools, each with a healthy twin."""

import json
from pathlib import Path

import pytest

from refine_replay.checks.rules import judge

LINES = (Path(__file__).parent / "reports.jsonl").read_text(encoding="utf-8").rstrip("\n").split("\n")
CASES = {case["name"]: case for case in map(json.loads, LINES)}
# Only the request says that this line should have stayed.
BLIND_SPOT = "python-line-after-replacement-dropped"


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name]["damaged"] and name != BLIND_SPOT])
def test_the_damage_is_flagged(name):
    assert judge(CASES[name]["parent"], CASES[name]["damaged"]).verdict in ("broken", "destroyed")


@pytest.mark.parametrize("name", CASES)
def test_the_healthy_twin_is_ok(name):
    assert judge(CASES[name]["parent"], CASES[name]["healthy"]).verdict == "ok"
