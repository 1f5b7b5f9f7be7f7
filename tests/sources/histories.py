"""Sample histories, the forms in which people export them, and strategies for arbitrary ones."""

import csv
import io
import json
from pathlib import Path

from hypothesis import strategies as st

from refine_replay.model.fields import CORE_FIELDS, SENTINEL
from refine_replay.model.format import EVENT_KEYS, event_from_record
from refine_replay.sources.options import ImportOptions
from refine_replay.store.imports import preview

RECORDS = [
    json.loads(line) for line in (Path(__file__).parents[1] / "incident.jsonl").read_text().splitlines()
]
EVENTS = [event_from_record(record) for record in RECORDS]
KEYS = list(dict.fromkeys(key for record in RECORDS for key in record))
BIG = "".join(f"function step{n}() {{\n  return {'1 + ' * 30}{n};\n}}\n" for n in range(40))
SMALL = "start();\n"


def record(number, js=BIG, **more):
    """Event `number` of the app `a`, that many minutes after the first."""
    kind = "refine" if number > 1 else "generate"
    return {
        "app": "a",
        "id": f"v{number}",
        "at": 1790000000 + 60 * number,
        "kind": kind,
        "fields": {"js": js},
    } | more


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def written(path, records):
    path.write_text(json_lines(records))
    return path


def cell(value):
    return json.dumps(value) if isinstance(value, dict | list) else value


def table(records=RECORDS, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for record in records for key in record)), **dialect)
    writer.writeheader()
    writer.writerows({key: cell(value) for key, value in record.items()} for record in records)
    return text.getvalue()


def with_field_columns(record):
    fields = dict(record.get("fields", {}))
    columns = {name: fields.pop(name, None) for name in CORE_FIELDS}
    return record | columns | {"fields": fields or None}


def read(source, **options):
    """The events of a source, with the error of each bad record in its place."""
    return [
        event for _, (_, event) in preview([source], ImportOptions(**options), 10**6, lambda message: None)
    ]


def verdicts(cli, db):
    return {row["id"]: row["verdict"] for row in cli("scan", db, "--rule", "names-size", "--json").json}


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=5,
)
_ids = st.sampled_from(["1", "2", "3", "4", "x/y"])
_code = st.sampled_from([SENTINEL, BIG, SMALL, "", "cut \ud83d", "\0"]) | json_values
_fields = st.dictionaries(st.sampled_from([*CORE_FIELDS, "src/a.ts", "", "é\n"]), _code, max_size=3)
_attempts = st.fixed_dictionaries(
    {"output": _fields | json_values},
    optional={
        "errors": st.lists(st.text(), max_size=2),
        "step": st.just("repair"),
        "truncated": st.booleans(),
        "input_tokens": st.integers(0, 10**6),
        "cost": json_values,
    },
)
valid_records = st.fixed_dictionaries(
    {"app": st.sampled_from(["a", "b [/b]"]), "id": _ids, "at": st.integers(0, 3)},
    optional={
        "kind": st.sampled_from(["generate", "refine", "chat", "save", "restore", "clear"]),
        "status": st.sampled_from(["published", "failed"]),
        "policy": st.sampled_from(["legacy", "guarded", "strict"]),
        "parent": _ids,
        "restores": _ids,
        "fields": _fields,
        "model": st.text(max_size=5),
        "request": st.text(),
        "scope": st.lists(st.text(max_size=5), max_size=2),
        "attempts": st.lists(_attempts, max_size=3),
        "mark": st.just({"state": "intended", "note": "asked for", "at": 9}),
        "plan": json_values,
    },
)
spoiled_records = st.builds(
    lambda good, bad: good | bad,
    valid_records,
    st.dictionaries(st.sampled_from([*sorted(EVENT_KEYS), "js", "ID", "fields.x"]), json_values, max_size=2),
)
