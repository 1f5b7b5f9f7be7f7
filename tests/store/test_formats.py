"""A snapshot of each released format opens whole. Add a dump for each new format, and change none."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "dump", sorted(Path(__file__).parent.glob("format_*.sql")), ids=lambda dump: dump.stem
)
def test_an_old_snapshot_has_its_events_code_and_marks(dump, cli, incident_file, tmp_path):
    old, new = tmp_path / "old.db", tmp_path / "new.db"
    with closing(sqlite3.connect(old)) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))
    cli("import", new, incident_file)

    kept = list(map(json.loads, cli("export", old).out.splitlines()))
    marks = [event.pop("mark")["note"] for event in kept if "mark" in event]
    assert (kept, marks) == (list(map(json.loads, cli("export", new).out.splitlines())), ["ticket 4821"])
    assert cli("scan", old, "--json").json == cli("scan", new, "--json").json
