"""Small refines to open screens on."""

import json
from datetime import UTC, datetime
from pathlib import Path

from refine_replay.model.format import event_from_record
from refine_replay.model.records import Anchor, Event
from refine_replay.store import Snapshot, importing

AT = datetime(2026, 9, 23, tzinfo=UTC)
INCIDENT = Path(__file__).parents[1] / "incident.jsonl"


def function(name, lines=6):
    body = "".join(
        f"  const {name}Part{n} = order.{name}Value{n} * {n} + '{name} {n}'.length;\n" for n in range(lines)
    )
    return f"function {name}(order) {{\n{body}  return {name}Part0;\n}}\n\n"


FUNCTIONS = {
    name: function(name, 20 if name == "renderAdmin" else 6) for name in (*"abcdef", "renderAdmin", *"ghijk")
}
APP = "".join(FUNCTIONS.values())
ADMIN_LINE = APP[: APP.index("function renderAdmin")].count("\n") + 1


def refine(anchor_fields=None, **more):
    return Event("shop", "r2", AT, **more), Anchor("r1", anchor_fields or {"js": APP})


def snapshot_of(path, events):
    snapshot = Snapshot(path, create=True)
    with importing(snapshot) as batch:
        for event in events:
            batch.add(event)
    return snapshot


def incident_snapshot(path):
    return snapshot_of(
        path, (event_from_record(json.loads(line)) for line in INCIDENT.read_text().splitlines())
    )
