"""Events that give only their changes or their raw answer, and events that are completed in place."""

import json
from dataclasses import replace

import pytest

from refine_replay.model.format import event_from_record
from refine_replay.store import ConflictError, Snapshot, code_of, events, find, importing
from tests.answers.writing import APP, BASE, PATH, SOUND, STUMP, call, search_replace
from tests.histories import history


@pytest.fixture
def imported(cli, tmp_path):
    def add(records, name="s.db"):
        (tmp_path / "h.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        ran = cli("import", tmp_path / name, tmp_path / "h.jsonl")
        assert ran.status == 0, ran.err
        return tmp_path / name

    return add


def code(db, event_id):
    with Snapshot(db) as snapshot:
        fields = code_of(snapshot, find(snapshot, event_id).key)
        return fields and dict(fields)


def verdicts(cli, db):
    return {row["id"]: row["verdict"] for row in cli("scan", db, "--json").json}


CHANGES = history(
    {"fields": BASE | {"old.txt": "x"}},
    {"changes": {"notes.md": "Hello", "old.txt": None}},
    {"changes": {PATH: STUMP}},
    {"Changes": json.dumps({"notes.md": "Hi", "index.html": "@@REFINE_UNCHANGED@@"})},
)


def test_what_changes_do_not_name_carries_over(cli, imported):
    db = imported(CHANGES)
    assert code(db, "v2") == BASE | {"notes.md": "Hello"}
    assert code(db, "v4") == BASE | {"notes.md": "Hi", PATH: STUMP}
    assert verdicts(cli, db)["v3"] == "destroyed"
    assert cli("replay", db, "v3", "--json").json["blocked_at"] == 1
    exported = list(map(json.loads, cli("export", db).out.splitlines()))
    assert exported[1]["changes"] == CHANGES[1]["changes"] and "fields" not in exported[1]
    assert cli("export", imported(exported, "copy.db")).out == cli("export", imported(exported)).out


def test_changes_may_arrive_before_what_they_change(cli, imported):
    late = [{**record, "parent": f"v{number}"} for number, record in enumerate(CHANGES[1:], 1)]
    assert "ok" not in verdicts(cli, imported(late)).values()
    assert code(imported(CHANGES[:1]), "v4") == BASE | {"notes.md": "Hi", PATH: STUMP}


def test_a_long_run_of_changes_reads_back(imported):
    db = imported(history({"fields": BASE}, *({"changes": {f"{n}.md": "x"}} for n in range(300))))
    assert len(code(db, "v301")) == 302


def test_the_version_is_what_an_answer_decodes_to_and_an_unapplied_one_leaves_none(cli, imported):
    db = imported(
        history(
            {"fields": BASE},
            {"answer": search_replace(*SOUND)},
            {"answer": search_replace(*SOUND)},
            {"answer": call("Write", file_path=PATH, content=STUMP)},
        )
    )
    assert (code(db, "v2"), code(db, "v3")) == (BASE | {PATH: APP.replace(*SOUND)}, None)
    assert verdicts(cli, db) == {"v2": "ok", "v3": "unverified", "v4": "destroyed"}
    assert cli("replay", db, "v3", "--json").json["attempts"][0]["reasons"] == ["unapplied"]
    assert cli("replay", db, "v4", "--json").json["attempts"][0]["anchor"] == "v2"
    assert "The nearest text there, at line" in cli("replay", db, "v3").out


def test_the_recorded_result_is_what_was_published_and_another_decoding_is_pointed_out(cli, imported):
    attempts = [{"answer": search_replace("nowhere\n", "")}]
    db = imported(history({"fields": BASE}, {"fields": BASE | {PATH: STUMP}, "attempts": attempts}))
    replayed = cli("replay", db, "v2", "--json").json
    assert replayed["policies"]["legacy"]["outcome"] == "published" and replayed["blocked_at"] == 1
    assert f"another {PATH} than its answer decodes to" in replayed["warnings"][0]


@pytest.mark.parametrize(
    "own",
    [
        {"fields": BASE, "changes": {"by": "Ann"}, "answer": "Done"},
        {"changes": "two lines", "answer": 42},
        {"kind": "chat", "answer": "It is blue."},
        {"attempts": [{"output": "text", "errors": [], "answer": "Done"}]},
    ],
)
def test_elsewhere_the_keys_stay_a_users_own(own):
    event = event_from_record(history({}, own)[1])
    assert event.changes is None and all(attempt.answer is None for attempt in event.attempts)
    assert (event.attempts[0] if event.attempts else event).extra.get("answer") in ("Done", 42, "It is blue.")


@pytest.mark.parametrize("own", [{"changes": {PATH: STUMP}}, {"answer": "Done"}])
def test_an_event_that_format_1_stored_keeps_its_meaning(own, imported, tmp_path):
    first, second = map(event_from_record, history({"fields": BASE}, {}))
    with Snapshot(tmp_path / "s.db", create=True) as snapshot, importing(snapshot) as batch:
        batch.add(first)
        batch.add(replace(second, extra=own))
    assert code(imported(history({"fields": BASE}, own)), "v2") is None


def test_an_event_is_completed_in_place_with_its_mark_and_later_versions_follow(cli, imported):
    db = imported(CHANGES)
    assert verdicts(cli, db)["v3"] == "destroyed"
    cli("mark", db, "v3", "confirmed")
    fuller = replace(event_from_record(CHANGES[2]), changes={PATH: APP.replace(*SOUND)}, model="m")
    with Snapshot(db) as snapshot:
        with pytest.raises(ConflictError, match="its model differs"), importing(snapshot) as batch:
            batch.add(fuller, lambda stored, new: None)
        with importing(snapshot) as batch:
            batch.add(fuller, lambda stored, new: stored)
            batch.add(fuller, lambda stored, new: new)
        assert (batch.added, batch.known, batch.completed) == (0, 1, 1)
        completed = list(events(snapshot, "shop"))[2]
    assert (completed.model, completed.mark.state) == ("m", "confirmed")
    assert verdicts(cli, db)["v3"] == "ok" and code(db, "v4")[PATH] == APP.replace(*SOUND)


def test_forgetting_another_app_keeps_raw_answers(cli, imported):
    mine = history({"fields": BASE}, {"answer": search_replace(*SOUND)})
    db = imported(mine + history({"fields": BASE}, name="other"))
    assert cli("forget", db, "other", "--yes").status == 0
    assert json.loads(cli("export", db).out.splitlines()[1])["attempts"][0]["answer"] == mine[1]["answer"]
