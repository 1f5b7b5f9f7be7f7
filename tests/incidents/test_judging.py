from refine_replay.checks import rules
from refine_replay.incidents.judging import judging
from refine_replay.incidents.review import reviewing
from refine_replay.model.fields import SENTINEL
from refine_replay.store import Snapshot
from refine_replay.store.upkeep.background import Background
from refine_replay.store.verdicts import scanned
from tests.histories import FRAGMENT, add, app, history, script, snapshot_of


def verdicts(snapshot, rule="substance"):
    judging(rule).run(snapshot)
    return {refine.id: refine.verdict for refine in scanned(snapshot, rule)}


def test_a_late_event_has_those_after_it_judged_again(tmp_path):
    first, late, last = history({"fields": app(FRAGMENT)}, {"fields": app()}, {"fields": app(FRAGMENT)})
    with snapshot_of(tmp_path, [first, last]) as snapshot:
        assert verdicts(snapshot) == {"v3": "ok"}
        add(snapshot, [late])
        assert verdicts(snapshot) == {"v2": "ok", "v3": "destroyed"}


def test_a_late_event_changes_what_later_sentinels_stand_for(tmp_path):
    first, late, *rest = history(
        {"fields": app(FRAGMENT)}, {"fields": app()}, {"fields": app(SENTINEL)}, {"fields": app(FRAGMENT)}
    )
    with snapshot_of(tmp_path, [first, *rest]) as snapshot:
        assert verdicts(snapshot)["v4"] == "ok"
        add(snapshot, [late])
        assert verdicts(snapshot)["v4"] == "destroyed"


def test_what_the_history_hides_is_never_ok(tmp_path):
    records = history(
        {"kind": "refine", "fields": app(SENTINEL)},
        {"fields": app(FRAGMENT)},
        {"fields": app(), "parent": "absent"},
        {"kind": "clear"},
        {"fields": app()},
    )
    with snapshot_of(tmp_path, records) as snapshot:
        assert verdicts(snapshot) == {
            "v1": "unverified",
            "v2": "unverified",
            "v3": "unverified",
            "v5": "skipped",
        }


def test_verdicts_are_stored_until_the_revision_changes(tmp_path, monkeypatch):
    with snapshot_of(tmp_path, history({"fields": app()}, {"fields": app(FRAGMENT)})) as snapshot:
        verdicts(snapshot)
        snapshot.rows("UPDATE verdicts SET verdict = 'ok'")
        assert verdicts(snapshot) == {"v2": "ok"}
        monkeypatch.setitem(rules.REVISIONS, "substance", rules.REVISIONS["substance"] + 1)
        assert verdicts(snapshot) == {"v2": "destroyed"}
        assert snapshot.value("SELECT revision FROM verdicts") == rules.REVISIONS["substance"]


def test_a_long_history_is_judged_in_other_processes(tmp_path):
    edits = ({"fields": app(FRAGMENT if n % 100 == 99 else script(30 + n % 2))} for n in range(400))
    with snapshot_of(tmp_path, history(*edits)) as snapshot:
        Background(snapshot).run(reviewing("names-size"))
        assert reviewing("names-size").is_done(snapshot)
        destroyed = [refine.id for refine in scanned(snapshot, "names-size") if refine.verdict == "destroyed"]
        assert destroyed == ["v100", "v200", "v300", "v400"]


def test_a_read_only_snapshot_is_judged_and_left_as_it_was(tmp_path):
    snapshot_of(tmp_path, history({"fields": app()}, {"fields": app(FRAGMENT)})).close()
    path = tmp_path / "history.db"
    path.chmod(0o400)
    before = path.read_bytes()
    with Snapshot(path) as snapshot:
        assert verdicts(snapshot) == {"v2": "destroyed"}
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
