import gzip
import io
import json
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from refine_replay.model.fields import SENTINEL
from refine_replay.store import Snapshot
from refine_replay.store.imports import reimport
from tests.sources.histories import BIG, SMALL, json_lines, record, spoiled_records, table, verdicts, written

NOT_JUDGED = ("skipped", "unverified")


@pytest.fixture
def db(tmp_path):
    return tmp_path / "s.db"


@pytest.fixture
def take(cli, db, tmp_path):
    """Imports records into the snapshot."""
    return lambda records, *options: cli("import", db, written(tmp_path / "h.jsonl", records), *options)


def test_an_import_is_private_and_safe_to_repeat(cli, db, incident_file):
    assert cli("import", db, incident_file).out == f"Imported 7 events of 2 apps into {db}.\n"
    assert db.stat().st_mode & 0o777 == 0o600
    report = cli("import", db, incident_file, "--json").json
    assert (report["added"], report["known"]) == (0, 7)


def test_standard_input_may_be_a_gzipped_table(cli, db, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(table().encode()))))
    assert cli("import", db, "-", "--json").json["added"] == 7


def test_several_sources_are_kept_or_refused_as_one(cli, db, take, tmp_path, incident_file):
    take([record(1)])
    before = db.read_bytes()
    bad = written(tmp_path / "bad.jsonl", [record(2), record(3, kind="edit")])
    ran = cli("import", db, incident_file, bad)
    assert (ran.status, db.read_bytes()) == (2, before)
    assert ran.err.startswith(f"error: {bad}, line 2: `kind`")
    assert cli("import", db, incident_file, tmp_path / "none").err.endswith("none does not exist\n")


def test_the_arguments_in_the_wrong_order_touch_nothing(cli, db, take, tmp_path):
    take([record(1)])
    assert cli("import", tmp_path / "h.jsonl", db).status == 2
    assert (tmp_path / "h.jsonl").read_text() == json_lines([record(1)])


def test_skip_bad_goes_on_and_lists_what_it_left_out(take):
    ran = take([record(1), "junk", record(2, at="soon"), record(1, SMALL), record(3)], "--skip-bad", "--json")
    assert (ran.status, ran.json["added"], ran.json["skipped_count"]) == (0, 2, 3)
    assert [bad["place"] for bad in ran.json["skipped"]] == ["line 2", "line 3", "line 4"]
    assert ran.err.count("left out: ") == 3


def test_a_dry_run_shows_the_first_rows_and_writes_nothing(take, db):
    ran = take([record(n, request="rows[i] [/b]\x1b[2J") for n in range(1, 9)], "--dry-run")
    assert (ran.status, db.exists(), ran.out.count("rows[i] [/b]␛[2J")) == (0, False, 5)
    assert f"js ({len(BIG):,} characters)" in ran.out
    assert take([record(1, at="03/04/2026")], "--dry-run").status == 2
    [row] = take([record(1, at="03/04/2026")], "--dry-run", "--json", "--date-order", "dmy").json
    assert row["event"]["at"] == "2026-04-03T00:00:00+00:00"


def test_options_that_did_nothing_and_edits_with_no_code_are_named(take, cli, db):
    ran = take([record(1), record(2, fields=None, script=SMALL)], "--app", "b", "--map", "scrpt=js")
    for doubt in ("no code came with 1 published edit, first at line 2", "the key scrpt", "keep it"):
        assert doubt in ran.err
    assert verdicts(cli, db)["v2"] in NOT_JUDGED


@pytest.mark.parametrize(
    ("records", "named", "doubtful"),
    [
        ([record(2, SMALL)], "the history starts here", "v2"),
        ([record(1), record(3, SMALL, parent="v2")], "its parent v2 is not in the history", "v3"),
        ([record(1, SENTINEL), record(2, SMALL)], "no anchor for the sentinel", "v2"),
        ([record(1), record(2, parent="v3"), record(3, SMALL, parent="v2")], "cycle", "v2"),
        ([record(1), record(2, parent="v2")], "cycle", "v2"),
        (
            [record(1), record(2, kind="restore", restores="v0", fields=None), record(3, SMALL)],
            "restores v0",
            "v3",
        ),
    ],
)
def test_a_gap_is_named_and_gets_no_verdict(take, cli, db, records, named, doubtful):
    assert named in take(records).err
    assert verdicts(cli, db)[doubtful] in NOT_JUDGED


def test_equal_times_keep_the_order_of_the_source_and_are_named(take, cli, db):
    assert "same time" in take([record(9, at=5, kind="generate"), record(2, SMALL, at=5)]).err
    assert verdicts(cli, db) == {"v2": "destroyed"}


def test_each_branch_is_compared_with_its_own_parent(take, cli, db):
    take([record(3, BIG + SMALL, parent="v1"), record(4, SMALL, parent="v1"), record(2, SMALL), record(1)])
    assert verdicts(cli, db) == {"v2": "destroyed", "v3": "ok", "v4": "destroyed"}


def test_events_that_arrive_later_correct_the_verdicts(take, cli, db):
    take([record(1, SMALL), record(3, SMALL)])
    assert verdicts(cli, db)["v3"] == "skipped"
    take([record(2)])
    assert verdicts(cli, db)["v3"] == "destroyed"


def test_an_id_that_returns_with_other_content_is_refused(take, cli, db):
    take([record(1), record(2)])
    ran = take([record(1), record(2, SMALL)])
    assert (ran.status, verdicts(cli, db)) == (2, {"v2": "ok"})
    assert "line 2: a/v2 is already there with other content" in ran.err


def test_reimport_fetches_from_each_source_that_is_still_there(cli, db, tmp_path):
    gone, growing = (
        written(tmp_path / "gone", [record(1, app="b")]),
        written(tmp_path / "growing", [record(1)]),
    )
    cli("import", db, gone, growing)
    with Snapshot(db) as snapshot:
        assert reimport(snapshot).known == 0
        gone.unlink()
        written(growing, [record(1), record(2)])
        report = reimport(snapshot)
    assert (report.added, report.failures) == (1, [f"{gone} does not exist"])


def test_a_history_in_place_of_a_snapshot(cli, tmp_path):
    history, folder = tmp_path / "h.jsonl", Path(os.environ["REFINE_REPLAY_DATA_DIR"])
    history.write_text("{oops\n")
    assert (cli("scan", history).status, list(folder.iterdir())) == (2, [])
    ran = cli("scan", written(history, [record(2)]))
    [home] = folder.glob("*.db")
    assert f"Snapshot: {home}" in ran.err
    assert "the history starts here" in ran.err
    assert verdicts(cli, written(history, [record(2), record(3, SMALL)]))["v3"] == "destroyed"
    assert f"are in {home}" in cli("scan", written(history, ["junk"])).err


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.lists(spoiled_records, max_size=8))
def test_any_events_give_a_result_or_a_clear_error(cli, records):
    with tempfile.TemporaryDirectory() as folder:
        history, db = written(Path(folder, "h.jsonl"), records), Path(folder, "s.db")
        for ran in (cli("import", db, history, "--skip-bad", "--json"), cli("scan", db, "--json")):
            assert ran.status in (0, 1, 2, 3), ran.err
            assert ran.err if ran.status == 2 else json.loads(ran.out) is not None


@pytest.mark.parametrize(
    ("row", "is_doubted"), [("refine,<p>", True), ("refine,<p>,", False), ("chat", False)]
)
def test_a_short_row_that_loses_a_column_of_code_is_named(cli, db, tmp_path, row, is_doubted):
    path = tmp_path / "h.csv"
    path.write_text(f"app,id,at,kind,html,js\na,1,1790000000,generate,<p>,go()\na,2,1790000100,{row}\n")
    warnings = cli("import", db, path, "--json").json["warnings"]
    named = "line 3: it has 5 cells and the header 6, so js is read as gone"
    assert [named in warning for warning in warnings] == [True] * is_doubted
