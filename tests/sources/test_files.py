import gzip
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.format import event_from_record
from refine_replay.model.records import Event
from refine_replay.sources.options import parse_renames
from tests.sources.histories import (
    EVENTS,
    RECORDS,
    json_lines,
    read,
    record,
    table,
    with_field_columns,
)

LINES, CSV = json_lines(RECORDS), table()
HEADER, _, ROWS = CSV.partition("\r\n")
FORMS = {
    "lines.jsonl": LINES,
    "no-extension": LINES,
    "windows.jsonl": "\ufeff" + LINES.replace("\n", "\r\n"),
    "old-mac.jsonl": LINES.replace("\n", "\r"),
    "blank-lines.jsonl": "\n \n" + LINES.replace("\n", "\n\n\n\t\n").rstrip(),
    "joined.jsonl": LINES.replace("\n", "\n\ufeff").removesuffix("\ufeff"),
    "upper.jsonl": json_lines({key.upper(): value for key, value in row.items()} for row in RECORDS),
    "columns.jsonl": json_lines(map(with_field_columns, RECORDS)),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "jq.jsonl": "\n".join(json.dumps(row, indent=2) for row in RECORDS),
    "commas.csv": CSV,
    "semicolons.csv": "sep=;\r\n" + table(delimiter=";"),
    "tabs.tsv": table(delimiter="\t"),
    "pipes.txt": table(delimiter="|") + "(7 rows)\n",
    "quoted.csv": "\ufeff" + table(quoting=1),
    "titled.csv": 'Refines, as of "October"\r\n,,\r\n\r\n' + CSV + ",,,\r\n",
    "capitals.csv": f"{HEADER.title()}\r\n{ROWS}",
    "joined.csv": CSV + HEADER + "\r\n",
    "columns.csv": table([with_field_columns(row) for row in RECORDS]),
    "nulls.csv": table(restval="NULL"),
}


def file_with(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_form_gives_the_events_of_the_clean_file(tmp_path, name, pack):
    assert read(file_with(tmp_path, name, pack(FORMS[name].encode()))) == EVENTS


@pytest.mark.parametrize("form", [json_lines, json.dumps, table])
def test_records_much_longer_than_a_buffer(tmp_path, form):
    records = [record(n, f'say("é{n}\\n", [1]);\n' * 90_000) for n in range(1, 4)]
    assert read(file_with(tmp_path, "long", form(records))) == [event_from_record(row) for row in records]


def test_an_array_reads_alike_wherever_its_buffer_ends(tmp_path, monkeypatch):
    records = [record(n, "é😀\\", plan=[True, None, -1.5e-7]) for n in range(1, 4)]
    path = file_with(tmp_path, "a.json", json.dumps(records, indent=1))
    for size in range(1, 200):
        monkeypatch.setattr(limits, "MEBIBYTE", size)
        assert read(path) == [event_from_record(row) for row in records]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text", ["app,id,at,request\na,1,0,déjà €\n", '{"app":"a","id":1,"at":0,"request":"déjà €"}']
)
def test_another_encoding_must_be_named(tmp_path, cli, text, encoding):
    path = file_with(tmp_path, "export", text.encode(encoding))
    refused = cli("import", tmp_path / "s.db", path)
    assert refused.status == 2
    assert "--encoding" in refused.err
    assert read(path, encoding=encoding)[0].request == "déjà €"


def test_map_renames_keys_and_keeps_the_one_that_it_displaces(tmp_path):
    path = file_with(tmp_path, "a.csv", "id,UUID,Created At,script,spec\n7,u1,0,go(),blue\n")
    renames = parse_renames(["uuid=id", "at=created_at", "script=js,spec=fields.design_spec"])
    [event] = read(path, app="shop", renames=renames)
    assert (event.app, event.id, event.extra) == ("shop", "u1", {"source_id": "7"})
    assert event.fields == {"js": "go()", "design_spec": "blue"}


def test_code_in_a_cell_keeps_its_white_space(tmp_path):
    path = file_with(tmp_path, "a.csv", 'app,id,at,js,css\n a ,1,0,"a\r\n\r\n\nb ",  c\n')
    [event] = read(path)
    assert (event.app, event.fields) == ("a", {"js": "a\r\n\r\n\nb ", "css": "  c"})


def test_a_parent_that_a_data_frame_wrote_with_a_point(tmp_path):
    path = file_with(tmp_path, "a.csv", "app,id,at,parent\na,12,0,11.0\na,1.1,0,1.0\n")
    assert [event.parent for event in read(path)] == ["11", "1.0"]


def test_a_table_with_backslash_escapes(tmp_path):
    path = file_with(tmp_path, "a.tsv", 'app\tid\tat\tparent\tjs\na\t1\t0\t\\N\t"a\\\\n"\\n\\tb\n')
    assert read(path)[0].fields == {"js": '"a\\n"\n\tb'}


def test_a_cell_that_excel_cut_is_named(tmp_path, cli):
    path = file_with(tmp_path, "a.csv", f"app,id,at,js\na,1,0,{'x' * 32767}\n")
    assert "line 2: js has exactly 32,767 characters" in cli("import", tmp_path / "s.db", path).err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", LINES + "\n\n\n{oops\n", "line 11: not valid JSON"),
        ("a.jsonl", LINES + "[1]\n", "line 8: an event must be a JSON object, not a list"),
        ("a.jsonl", '{"plan":' + "[" * 100_000, "line 1: the JSON is nested more than 100"),
        ("a.jsonl", '{"id":' + "9" * 5000 + "}", "too many digits"),
        ("a.jsonl", '{"id": 1, "at": 0}', "`app` is missing"),
        ("a.jsonl", "\n", "no events"),
        ("a.json", json.dumps(RECORDS)[:-1], "cut short"),
        ("a.json", json.dumps(RECORDS, indent=1)[:60], "line 5 (record 1): not valid JSON"),
        ("a.gz", gzip.compress(LINES.encode())[:-30], "damaged or cut short"),
        (
            "a.csv",
            'app,id,at,js\na,1,0,"x\ny"\n\na,2,03/04/2026,z\n',
            "line 5: `at`: '03/04/2026' is ambiguous",
        ),
        ("a.csv", 'app,id,at,js\na,1,0,"never closed\na,2,1,x\n', "line 2: a quote is out of place or never"),
        ("a.csv", "app,id,at,js\na,1,0,f(a,b)\n", "line 2: it has 5 cells and the header 4"),
        ("a.csv", "app,id,at,html,js\na,1,0,<p", "cut short"),
        ("a.csv", "app,id,created\na,1,0\n", "--map COLUMN=at"),
        ("a.csv", "app,id,at,ID\na,1,0,2\n", "`id` is given twice"),
        ("a.csv", 'app,id,at,js,fields\na,1,0,x,"{""js"":""y""}"\n', "`js` differs"),
        ("a.xlsx", b"PK\x03\x04", "save the sheet as CSV"),
        ("a.txt", "Dear all\n", "not a history"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_with_its_cause_and_leaves_no_snapshot(tmp_path, cli, name, content, cause):
    ran = cli("import", tmp_path / "s.db", file_with(tmp_path, name, content))
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("form", [json_lines, json.dumps, table])
def test_a_record_past_the_limit_is_refused(tmp_path, cli, monkeypatch, form):
    monkeypatch.setattr(limits, "RECORD_BYTES", 20_000)
    ran = cli(
        "import", tmp_path / "s.db", file_with(tmp_path, "a", form([record(1), record(2, "x" * 30_000)]))
    )
    assert ran.status == 2
    assert limits.RECORD_TOO_LARGE in ran.err


@pytest.mark.parametrize("start", [b"", b"app,id,at\n", b"["])
def test_a_gzip_bomb_is_refused(tmp_path, monkeypatch, start):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEBIBYTE)
    with pytest.raises(InputError, match="times its size"):
        read(file_with(tmp_path, "a.gz", gzip.compress(start + b"\n" * 3 * limits.MEBIBYTE)))


_SAMPLES = [
    form([record(1, "a"), record(2, "b", scope=["js"])]).encode() for form in (json_lines, json.dumps, table)
]
_damaged = st.builds(
    lambda sample, at, cut, noise: sample[:at] + noise + sample[at + cut :],
    st.sampled_from([*_SAMPLES, gzip.compress(_SAMPLES[0], mtime=0)]),
    st.integers(0, 200),
    st.integers(0, 20),
    st.binary(max_size=6) | st.text('"\\,;{}[]\r\n\t\0', max_size=4).map(str.encode),
)


@given(
    st.lists(_damaged | st.binary(), min_size=5, max_size=10),
    st.sampled_from([None, None, "utf-16", "utf-7"]),
)
def test_any_bytes_give_events_or_a_clear_error(contents, encoding):
    with tempfile.TemporaryDirectory() as folder:
        for content in contents:
            try:
                found = read(file_with(Path(folder), "a", content), encoding=encoding)
            except InputError as error:
                found = [error]
            assert all(isinstance(item, Event) or str(item) for item in found)
