"""Make the whole version of an event that gives only its `changes`, or only the model's raw answer."""

from datetime import UTC, datetime
from typing import NamedTuple

from refine_replay.checks.names_size import is_script
from refine_replay.model.fields import CORE_FIELDS, OTHER_FILES, changed_fields
from refine_replay.model.lineage import Node
from refine_replay.model.records import Anchor, Event, PolicyName
from refine_replay.store.columns import from_json
from refine_replay.store.reader import attempts_of
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.texts import SENTINEL_KEY, UNKNOWN_KEY
from refine_replay.store.versions import MAX_CHAIN, resolved


class Code(NamedTuple):
    """The columns of the timeline that describe what an event left."""

    version: int | None = None
    inherited: str | None = None
    size: int | None = None
    script_size: int | None = None
    is_tree: bool | None = None


NO_CODE = Code()


def carried_over(snapshot: Snapshot, app: int, node: Node, anchor: Code) -> Code:
    """`NO_CODE` if its answer gives no output. The node's `problems` then say why."""
    changes = snapshot.value("SELECT changes FROM events WHERE key = ?", (node.key,))
    if changes is None:
        written = _decoded(snapshot, node, anchor)
    else:
        null = snapshot.texts.key_of(None)
        refs = snapshot.versions.refs(changes).items()
        written = {name: None if key == null else key for name, key in refs if key != SENTINEL_KEY}
    if written is None:
        return NO_CODE
    if node.anchor_unknown:
        written[OTHER_FILES] = UNKNOWN_KEY
    return _write(snapshot, app, anchor, written)


def _decoded(snapshot: Snapshot, node: Node, anchor: Code) -> dict[str, int | None] | None:
    from refine_replay.refine.replay import replay

    [(recorded, scope)] = snapshot.rows("SELECT policy, scope FROM events WHERE key = ?", (node.key,))
    attempts = attempts_of(snapshot, node.key)
    # A policy only chooses the base of retries, and one with no rule spares the judging.
    policy: PolicyName = recorded if len(attempts) > 1 else "legacy"
    event = Event("", "", datetime.now(UTC), scope=from_json(scope, None), policy=policy, attempts=attempts)
    before = snapshot.versions.fields(anchor.version, anchor.inherited) if anchor.version else None
    last = replay(event, None if before is None else Anchor("", before), policy).attempts[-1]
    if last.fields is None:
        why = last.decoded.problems[:1] if last.decoded else []
        node.problems.append(
            f"it left no version. {why[0] if why else 'The answer is unusable.'}".rstrip(".")
        )
        return None
    near = before.refs if before else {}
    return {
        name: snapshot.texts.store(last.fields[name], near.get(name)) if name in last.fields else None
        for name in changed_fields(before or {}, last.fields)
    }


def _write(snapshot: Snapshot, app: int, anchor: Code, written: dict[str, int | None]) -> Code:
    before = resolved(snapshot.versions.refs(anchor.version), anchor.inherited) if anchor.version else {}
    refs = {name: key for name, key in {**before, **written}.items() if key is not None}
    size, script_size = anchor.size or 0, anchor.script_size or 0
    for name, key in written.items():
        growth = snapshot.texts.chars(key or 0) - snapshot.texts.chars(before.get(name, 0))
        size, script_size = size + growth, script_size + growth * is_script(name)
    depth = snapshot.value("SELECT depth + 1 FROM versions WHERE key = ?", (anchor.version,))
    is_whole = depth is None or depth > MAX_CHAIN or anchor.inherited is not None
    is_tree = not any(name in refs for name in CORE_FIELDS)
    connection = snapshot.db.conn
    version = connection.execute(
        "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)",
        (app, *((None, 0) if is_whole else (anchor.version, depth)), size, script_size, is_tree),
    ).lastrowid
    rows = [(version, name, key) for name, key in (refs if is_whole else written).items()]
    connection.executemany("INSERT INTO fields VALUES (?, ?, ?)", rows)
    # Judging looks for unknown fields only in a version that has inherited something.
    return Code(version, "{}" if UNKNOWN_KEY in refs.values() else None, size, script_size, is_tree)
