import random
import resource
import subprocess

from tests.sources.faults import COMMAND, incompressible_records
from tests.sources.histories import BIG, SMALL, record, verdicts, written


def test_nothing_of_the_app_stays_in_any_file_and_other_apps_are_whole(cli, tmp_path):
    (tmp_path / "store").mkdir()
    db = tmp_path / "store/s.db"
    mark = {"state": "confirmed", "note": "private note", "at": 0}
    attempts = [{"output": "private answer", "errors": ["private error"]}]
    noise = random.Random(1).randbytes(100_000).hex()
    private = [
        record(1, f"{BIG}function privateName() {{}} // {noise}", app="private-app"),
        record(
            2,
            SMALL,
            app="private-app",
            id="private-id",
            request="private words",
            mark=mark,
            attempts=attempts,
        ),
    ]
    cli("import", db, written(tmp_path / "h.jsonl", [*private, record(1), record(2, SMALL)]))
    cli("scan", db)
    kept, size = cli("export", db, "a").out, db.stat().st_size
    ran = cli("forget", db, "private-app", "--json")
    assert ran.json == {"app": "private-app", "events": 2}
    assert "brings it back" in ran.err
    assert not any(b"private" in path.read_bytes() for path in db.parent.iterdir())
    assert db.stat().st_size < size - 90_000
    assert (cli("export", db).out, verdicts(cli, db)) == (kept, {"v2": "destroyed"})


def test_an_unknown_app_is_refused(cli, incident_file):
    ran = cli("forget", incident_file, "mixed")
    assert ran.status == 2
    assert "mixed-failures" in ran.err


def test_on_a_full_disk_it_says_that_the_app_is_gone_and_how_to_finish(cli, tmp_path):
    db = tmp_path / "s.db"
    records = [*incompressible_records(60), record(1, app="private-app")]
    cli("import", db, written(tmp_path / "h.jsonl", records))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (db.stat().st_size // 2,) * 2)

    ran = subprocess.run(
        [*COMMAND, "forget", db, "private-app", "-y"], preexec_fn=little_room, capture_output=True, text=True
    )
    assert (ran.returncode, "keeps all" in ran.stderr) == (2, False)
    assert "private-app is removed, but traces may stay" in ran.stderr
    assert cli("forget", db, "--traces").status == 0
    assert b"private" not in db.read_bytes()
    assert len(cli("export", db).out.splitlines()) == 60
