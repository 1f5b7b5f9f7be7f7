"""Faults on the way in: none may cost what the snapshot had."""

import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest

from refine_replay.incidents.judging import judging
from refine_replay.incidents.review import mark_events
from refine_replay.store import Snapshot, find
from tests.sources.faults import COMMAND, content, incompressible_records, kill_imports
from tests.sources.histories import SMALL, json_lines, record, verdicts, written


@pytest.fixture
def db(cli, tmp_path):
    (tmp_path / "store").mkdir()
    cli("import", tmp_path / "store/s.db", written(tmp_path / "old.jsonl", [record(1), record(2, SMALL)]))
    return tmp_path / "store/s.db"


def test_a_killed_import_loses_nothing_and_a_repeat_completes_it(tmp_path):
    assert kill_imports(tmp_path, kills=4, events=150, seed=1).total() == 4


def test_a_full_disk_loses_nothing_and_a_repeat_completes_the_import(cli, db, tmp_path):
    before, history = content(db), written(tmp_path / "new.jsonl", incompressible_records(200))
    full = subprocess.run(
        [*COMMAND, "import", db, history],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        capture_output=True,
        text=True,
    )
    assert (full.returncode, content(db)) == (2, before)
    assert "disk" in full.stderr
    assert cli("import", db, history, "--json").json["added"] == 200


def test_a_snapshot_can_be_read_while_another_process_imports(cli, db):
    with subprocess.Popen([*COMMAND, "import", db, "-"], stdin=subprocess.PIPE, text=True) as importer:
        importer.stdin.write(
            json_lines(incompressible_records(200))
        )  # Returns once most of it has been read.
        assert verdicts(cli, db) == {"v2": "destroyed"}
        assert cli("history", db, "a").status in (0, 1)
        assert len(cli("export", db).out.splitlines()) == 2
    assert (importer.returncode, len(content(db))) == (0, 202)


def test_a_mark_made_after_judging_beside_an_import_reaches_the_file(db):
    with Snapshot(db) as snapshot:
        with closing(sqlite3.connect(db)) as importer:
            importer.execute("BEGIN IMMEDIATE")
            judging("names-size").run(snapshot)
        assert snapshot.value("SELECT verdict FROM verdicts ORDER BY event DESC") == "destroyed"
        mark_events(snapshot, "a", [find(snapshot, "v2").key], "confirmed")
    assert b'"state":"confirmed"' in content(db)[1]


def test_a_read_only_snapshot_can_be_read_but_not_imported_into(cli, db, incident_file):
    before = db.read_bytes()
    db.chmod(0o400)
    db.parent.chmod(0o500)
    assert verdicts(cli, db) == {"v2": "destroyed"}
    assert len(cli("export", db).out.splitlines()) == 2
    for ran in (cli("import", db, incident_file), cli("forget", db, "a")):
        assert (ran.status, "read-only" in ran.err) == (2, True)
    assert (db.read_bytes(), list(db.parent.iterdir())) == (before, [db])


def test_a_text_that_no_longer_fits_its_hash_is_never_given_out(cli, db):
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("UPDATE texts SET hash = randomblob(length(hash))")
    for ran in (cli("export", db), cli("scan", db)):
        assert (ran.status, ran.out, "damaged" in ran.err) == (2, "", True)


def test_a_damaged_page_gives_the_true_history_or_a_clear_message(cli, db):
    whole, history = db.read_bytes(), cli("export", db).out
    cut_short = whole[: len(whole) // 2]
    for damaged in [
        cut_short,
        *(whole[:at] + b"\xff" * 4096 + whole[at + 4096 :] for at in range(0, len(whole), 4096)),
    ]:
        db.write_bytes(damaged)
        ran = cli("export", db)
        assert ran.out == history or (
            ran.status == 2 and ("damaged" in ran.err or "not a refine-replay" in ran.err)
        )
