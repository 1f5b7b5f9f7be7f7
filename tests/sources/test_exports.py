"""Exports as they really come: each gives the clean file's events, or a message with the flag that settles it."""

import json
import os
import re
from pathlib import Path

import pytest

from refine_replay.model.format import event_from_record
from refine_replay.sources import streams
from refine_replay.sources.options import parse_renames
from refine_replay.store import Snapshot
from refine_replay.store.imports import reimport
from tests.sources.histories import BIG, SMALL, json_lines, read, record, table, verdicts, written

PAGE = "<main>\n  <h1>Shop</h1>\n</main>\n"
VERSIONS = [{"html": PAGE, "js": BIG}, {"html": PAGE + "<p>Open</p>\n", "js": SMALL}]
CLEAN = [record(number, fields=fields) for number, fields in enumerate(VERSIONS, 1)]
EVENTS = [event_from_record(each) for each in CLEAN]


def shaped(shape):
    return [
        {key: value for key, value in each.items() if key != "fields"} | shape(each["fields"])
        for each in CLEAN
    ]


def listed(fields, path="path", content="content"):
    return [{path: name, content: text, "language": "web"} for name, text in fields.items()]


@pytest.fixture
def db(tmp_path):
    return tmp_path / "s.db"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="export"):
        (tmp_path / name).write_text(text, newline="")
        return tmp_path / name

    return save


@pytest.mark.parametrize("form", [json_lines, table])
@pytest.mark.parametrize(
    "shape",
    [
        lambda fields: {"fields": {name: {"content": text, "type": "file"} for name, text in fields.items()}},
        lambda fields: {"fields": {name: {"file": {"contents": text}} for name, text in fields.items()}},
        lambda fields: {"fields": listed(fields)},
        lambda fields: {"fields": {"files": listed(fields, "file_path", "code")}},
        lambda fields: {"files": [*listed(fields, "name", "contents"), {"name": "src", "type": "folder"}]},
        lambda fields: {"Files": {name: {"code": text} for name, text in fields.items()}},
    ],
)
def test_wrapped_and_listed_files_are_fields(saved, form, shape):
    assert read(saved(form(shaped(shape)))) == EVENTS


def test_a_spec_and_a_parsed_manifest_stay_objects(saved):
    fields = {"js": BIG, "design": {"content": "calm"}, "package.json": {"name": "a", "source": "src/a.js"}}
    assert read(saved(json_lines([record(1, fields=fields)])))[0].fields == fields


def test_check_reads_wrapped_files_too(cli, saved):
    parent, output = (
        saved(json.dumps({"files": listed(each)}), f"{n}.json") for n, each in enumerate(VERSIONS)
    )
    assert cli("check", parent, output, "--json").json["verdict"] == "destroyed"


@pytest.mark.parametrize("form", [json_lines, table])
@pytest.mark.parametrize(
    "shape",
    [
        *[
            lambda fields, key=key: {"html": fields["html"], key: fields["js"]}
            for key in ("javascript", "js_code", "appScript", "logic")
        ],
        lambda fields: {"html": fields["html"], "data": {"client": {"code": fields["js"]}}},
        lambda fields: {"fields": fields | {"js": {"body": fields["js"]}}},
        lambda fields: {"code": fields["js"]},
        lambda fields: {"result": {"tree": listed(fields)}},
    ],
)
def test_code_under_another_name_is_no_all_clear_and_the_advice_works(cli, db, saved, form, shape):
    path = saved(form(shaped(shape)))
    assert cli("scan", path).status in (2, 3)
    [advice] = re.findall(r"--map (\S+=\w+)", cli("import", db, path).err)
    assert cli("import", db, path, "--map", advice).status == 0
    assert verdicts(cli, db) == {"v2": "destroyed"}


def test_keys_that_only_quote_code_are_kept_in_silence(cli, db, saved):
    quoting = {
        "raw_response": BIG + "//",
        "previous_js": BIG + "//",
        "error_code": "E42;",
        "source": "web (beta)",
    }
    ran = cli("import", db, saved(json_lines([record(1, **quoting)])))
    assert (ran.status, ran.err) == (0, "")


@pytest.mark.parametrize("again", ["export", "a copy"])
def test_a_better_mapping_completes_events_and_keeps_their_marks(cli, db, saved, again):
    mark = {"state": "confirmed", "note": "seen", "at": 5}
    rows = shaped(lambda fields: {"html": fields["html"], "javascript": fields["js"]})
    path = saved(json_lines(rows), "first")
    cli("import", db, saved(json_lines([rows[0], rows[1] | {"mark": mark}])), "--not-code", "javascript")
    cli("import", db, path, "--not-code", "javascript")
    assert verdicts(cli, db) != {"v2": "destroyed"}
    ran = cli(
        "import", db, path if again == "export" else saved(table(rows), again), "--map", "javascript=js"
    )
    assert "2 stored events completed" in ran.out
    with Snapshot(db) as snapshot:
        assert reimport(snapshot).completed == 0
    assert (verdicts(cli, db), '"note":"seen"' in cli("export", db).out) == ({"v2": "destroyed"}, True)


@pytest.mark.parametrize("other", [{"fields": {"css": BIG}}, {"fields": {}}, {"model": "m"}, {"at": 0}])
def test_other_content_is_still_a_bad_record(cli, db, saved, other):
    cli("import", db, saved(json_lines([record(1)])))
    assert "other content" in cli("import", db, saved(json_lines([record(1) | other]))).err


def test_changed_only_carries_the_other_fields_over(cli, db, saved):
    rows = [record(1, fields={"js": BIG, "css": "a {}"}), record(2, fields={"css": "b {}"}), record(3, SMALL)]
    path = saved(
        json_lines([*rows, record(4, fields=[{"path": "css", "content": None}, *listed({"js": BIG})])])
    )
    cli("import", db, path)
    assert verdicts(cli, db)["v2"] == "destroyed"
    assert cli("import", db, path, "--changed-only").status == 0
    assert [name for name, verdict in verdicts(cli, db).items() if verdict == "destroyed"] == ["v3"]
    assert json.loads(cli("export", db).out.splitlines()[3])["changes"] == {"css": None, "js": BIG}


@pytest.mark.parametrize("form", [json_lines, table])
def test_map_follows_a_path_through_objects_lists_and_json_text(saved, form):
    row = {"meta": {"ids": ["a", "v1"], "when.utc": 9}, "out": json.dumps({"list": [0, {"a.js": BIG}]})}
    pairs = ["meta.ids[0]=app", "meta.ids.1=id", "meta.when.utc=at", "out.list[-1].a.js=fields.src/a.js"]
    [event] = read(saved(form([row])), renames=parse_renames(pairs))
    assert (event.app, event.id, event.at.second, event.fields) == ("a", "v1", 9, {"src/a.js": BIG})
    assert "function" not in str(event.extra)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "wrapped",
    [
        {"data": CLEAN, "meta": {"page": 1}},
        {"id": "request-1", "columns": [{"name": "id"}], "result": {"rows": CLEAN}},
        [{"items": CLEAN[:1]}, {"items": CLEAN[1:]}],
    ],
)
def test_records_inside_a_wrapper(saved, wrapped, indent):
    assert read(saved(json.dumps(wrapped, indent=indent))) == EVENTS


@pytest.mark.parametrize("form", ["jsonl", "tsv"])
@pytest.mark.parametrize("code", ["say('a\\nb')", "/\\d+\\n/.test(a);\\n", "a();\nb('\\n');\n"])
def test_a_backslash_that_belongs_to_the_code_stays(saved, form, code):
    rows = [{"app": "a", "id": number, "at": 0, "js": code} for number in (1, 2)]
    text = json_lines(rows) if form == "jsonl" else table(rows, delimiter="\t")
    assert [event.fields for event in read(saved(text))] == [{"js": code}] * 2


def test_copied_text_is_known_below_a_title_and_a_quoted_table_is_not_taken_for_it(saved):
    assert read(saved("Edits\n \napp\tid\tat\tjs\na\t1\t0\ta();\\nb();\n"))[0].fields == {"js": "a();\nb();"}
    row = {"app": "a", "id": 1, "at": 0, "js": 'say("a;\\n")'}
    assert read(saved(table([row], delimiter="\t")))[0].fields == {"js": row["js"]}


def test_a_copy_reads_alike_wherever_its_buffer_ends(saved, monkeypatch):
    rows = [record(1, 'é("\\\\");\n')]
    path = saved(json.dumps(rows[0], ensure_ascii=False).replace("\\", "\\\\"))
    for size in range(1, 12):
        monkeypatch.setattr(streams, "_CHUNK", size)
        assert read(path, format="escaped-json") == [event_from_record(rows[0])]


@pytest.mark.parametrize("code", ['say("hello"); ' * 9 + "\n", "go(); stop(); " * 9])
def test_a_table_cut_anywhere_in_its_last_cell_is_refused(cli, db, saved, code):
    whole = table([{"app": "a", "id": n, "at": n, "html": "<p>", "js": code} for n in (1, 2)])
    whole = whole.removesuffix("\r\n")
    for end in range(whole.rindex("<p>,") + 4, len(whole)):
        ran = cli("import", db, saved(whole[:end]), "--dry-run")
        assert (ran.status, "cut short" in ran.err) == (2, True), whole[end - 20 : end]
    assert len(read(saved(whole))) == 2


def test_a_table_that_only_lacks_its_last_line_break_is_whole(saved):
    assert read(saved(table(shaped(dict)).rstrip())) == EVENTS


def test_another_export_at_the_same_path_is_not_merged_and_marks_stay(cli, tmp_path):
    path = written(tmp_path / "h.jsonl", CLEAN)
    cli("mark", path, "a/v2", "confirmed", "--note", "ticket 7")
    first = cli("export", path).out
    written(path, [record(1, app="b"), record(2, app="b")])
    [home] = Path(os.environ["REFINE_REPLAY_DATA_DIR"]).glob("*.db")
    with Snapshot(home) as snapshot:
        assert "now holds another history" in reimport(snapshot).failures[0]
    ran = cli("scan", path, "--json")
    assert ([row["app"] for row in ran.json], f"the earlier history is in {home}" in ran.err) == (["b"], True)
    assert cli("export", home).out == first
    assert cli("export", written(path, CLEAN)).out == first


def test_the_manuals_langfuse_mapping(cli, db, saved, pytestconfig):
    manual = (pytestconfig.rootpath / "docs/importing.md").read_text(encoding="utf-8")
    command = re.search(r"refine-replay import fleet.db traces.json (.*?)\n```", manual, re.DOTALL)[1]
    traces = [
        {
            "id": each["id"],
            "timestamp": f"2026-01-14T10:0{number}:00.000Z",
            "sessionId": "s1",
            "userId": None,
            "input": json.dumps({"query": "Make it"}),
            "output": json.dumps({"response": f"app.js\n```js\n{each['fields']['js']}```"}),
            "metadata": {"model": "m"},
        }
        for number, each in enumerate([CLEAN[0], CLEAN[0] | {"id": "v1b"}, CLEAN[1]])
    ]
    quoted_again = [
        {key: json.dumps("" if value is None else value) for key, value in each.items()} for each in traces
    ]
    for name, text in (("traces.json", json.dumps(traces)), ("traces.csv", table(quoted_again))):
        assert (
            cli(
                "import", db.with_name(name + ".db"), saved(text, name), *command.replace("\\", "").split()
            ).status
            == 0
        )
        last = cli("scan", db.with_name(name + ".db"), "--json").json[-1]
        assert (last["app"], last["id"], last["model"], last["verdict"]) == ("s1", "v2", "m", "destroyed")
