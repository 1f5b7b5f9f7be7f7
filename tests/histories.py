"""Small synthetic histories for tests."""

import json
from datetime import UTC, datetime, timedelta

from refine_replay.model.format import event_from_record
from refine_replay.store import Snapshot, importing

START = datetime(2026, 9, 1, tzinfo=UTC)
FRAGMENT = 'document.title = "Booking";\n'
_WORDS = ("guest", "table", "menu", "price", "slot", "note", "voucher", "waiter", "room", "deposit", "review")


def script(count=30, start=0):
    """Functions of about 200 characters, each with words of its own."""
    return "".join(
        f"function {_WORDS[n % 11]}Step{n}(order) {{\n"
        f"  const {_WORDS[n % 7]}{n} = order.{_WORDS[n % 5]}Field{n} * {n + 2};\n"
        f'  console.log("{_WORDS[n % 3]} number {n} was counted", {_WORDS[n % 7]}{n});\n'
        f"  return {{ total{n}: {_WORDS[n % 7]}{n}, label{n}: order.caption{n} }};\n}}\n"
        for n in range(start, start + count)
    )


def app(js=None, **others):
    return {
        "html": "<h1>Booking</h1>",
        "css": "h1 { margin: 0 }",
        "js": script() if js is None else js,
        **others,
    }


def history(*events, name="shop", hours_apart=1):
    """Records with the ids v1, v2... in order. The first is a `generate` unless it says otherwise."""
    return [
        {
            "app": name,
            "id": f"v{number}",
            "at": (START + timedelta(hours=hours_apart * number)).isoformat(),
            "kind": "generate" if number == 1 else "refine",
            **event,
        }
        for number, event in enumerate(events, 1)
    ]


def restore(target):
    return {"kind": "restore", "restores": target}


def refused(policy="guarded"):
    attempt = {"output": app(FRAGMENT), "errors": []}
    return {"status": "failed", "policy": policy, "attempts": [attempt] * 3, "request": "Add a field"}


def add(snapshot, records):
    with importing(snapshot) as batch:
        for record in records:
            batch.add(event_from_record(record))
    return batch


def snapshot_of(folder, records):
    snapshot = Snapshot(folder / "history.db", create=True)
    add(snapshot, records)
    return snapshot


def written(folder, records):
    path = folder / "history.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
