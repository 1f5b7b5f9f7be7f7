import json
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from refine_replay.model.format import event_from_record
from tests.sources.histories import EVENTS, read, valid_records, written


def test_chosen_apps_go_to_a_private_gzipped_file(cli, tmp_path, incident_file):
    out = tmp_path / "out.jsonl.gz"
    assert cli("export", incident_file, "mixed-failures", "--out", out).status == 0
    assert (out.read_bytes()[:2], out.stat().st_mode & 0o777) == (b"\x1f\x8b", 0o600)
    assert read(out) == [event for event in EVENTS if event.app == "mixed-failures"]


def test_a_mark_travels_with_its_event(cli, tmp_path, incident_file):
    assert cli("mark", incident_file, "retry-on-fragment/v3", "intended", "--note", "asked for").status == 0
    cli("export", incident_file, "-o", tmp_path / "out.jsonl")
    marks = {(event.mark.state, event.mark.note) for event in read(tmp_path / "out.jsonl") if event.mark}
    assert marks == {("intended", "asked for")}
    assert cli("export", tmp_path / "out.jsonl").out == cli("export", incident_file).out


def test_a_refused_export_harms_no_file(cli, tmp_path, incident_file):
    db, out = tmp_path / "s.db", tmp_path / "out.jsonl"
    cli("import", db, incident_file)
    out.write_text("kept")
    assert "there is no app 'nobody'" in cli("export", db, "mixed-failures", "nobody", "-o", out).err
    assert cli("export", db, "-o", db).status == 2
    assert (out.read_text(), len(cli("export", db).out.splitlines())) == ("kept", 7)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(
    st.lists(valid_records, min_size=1, max_size=8, unique_by=lambda record: (record["app"], record["id"]))
)
def test_importing_an_export_gives_an_equal_snapshot(cli, records):
    with tempfile.TemporaryDirectory() as folder:
        first, second, out = (Path(folder, name) for name in ("1.db", "2.db", "out.jsonl"))
        assert cli("import", first, written(Path(folder, "h.jsonl"), records)).status == 0
        cli("export", first, "-o", out)
        cli("import", second, out)
        exported = [event_from_record(json.loads(line)) for line in cli("export", second).out.splitlines()]
        assert exported == read(out)
        assert {(event.app, event.id): event for event in exported} == {
            (event.app, event.id): event for event in map(event_from_record, records)
        }
        scans = [cli("scan", db, "--rule", "names-size", "--json").json for db in (first, second)]
        assert scans[0] == scans[1]
