"""Rebuild an app's timeline after an import, and drop the verdicts that it outdates."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, cached_property
from typing import Any

from refine_replay.checks.names_size import is_script
from refine_replay.model.lineage import Node, trace
from refine_replay.store.carrying import NO_CODE, Code, carried_over
from refine_replay.store.schema import JUDGED_TABLES
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.texts import SENTINEL_KEY, UNKNOWN_KEY
from refine_replay.store.versions import resolved

_ENCODER = json.JSONEncoder(separators=(",", ":"))


def lay_out(snapshot: Snapshot, app: int, completed: Collection[int] = ()) -> list[Node]:
    """`completed` are the keys of the events whose content has just changed."""
    rows = snapshot.rows(
        "SELECT events.key, id, at, kind, status, parent, restores, "
        "version IS NOT NULL OR changes IS NOT NULL OR EXISTS "
        "(SELECT 1 FROM attempts WHERE event = events.key AND answer IS NOT NULL), "
        "version, size, script_size, is_tree, sentinels, model, changes "
        "FROM events LEFT JOIN versions ON versions.key = version WHERE events.app = ? ORDER BY events.key",
        (app,),
    )
    details = {row[0]: row[8:] for row in rows}
    head = snapshot.value("SELECT head FROM apps WHERE key = ?", (app,))
    nodes = trace([Node(*row[:8]) for row in rows], head)
    heirs = _Heirs(snapshot, app)
    codes: dict[Node | None, Code] = {None: NO_CODE}
    old = {row[0]: row for row in snapshot.rows("SELECT * FROM timeline WHERE app = ?", (app,))}
    # The events whose answer gave no output. The search for an anchor passes over them, as over a failed one.
    void: set[Node] = set()
    size = model = None

    def carried(node: Node) -> Code:
        row, anchor = old.get(node.key), codes[node.anchor]
        if row and row[5] and node.key not in completed and row[4] == node.anchor_unknown:
            old_anchor = old[row[3]][5:7] if row[3] else (None, None)
            if old_anchor == anchor[:2]:
                return Code(*row[5:7], *row[8:11])
        return carried_over(snapshot, app, node, anchor)

    for node in nodes:
        version, own_size, script_size, is_tree, sentinels, own_model, changes = details[node.key]
        node.anchor, node.restored = (
            n.anchor if n and n in void else n for n in (node.anchor, node.restored)
        )
        code = NO_CODE
        if node.has_code and node.has_fields and not version:
            code = carried(node)
            if code is NO_CODE:
                void.add(node)
                node.anchor_unknown = True
            elif node.live or head is None:
                size = code.size
            if node.seq == 0 and node.kind == "save" and changes and not node.anchor_unknown:
                node.problems.clear()  # Every agent's log starts so.
        elif node.has_code:
            code = Code(version, None, own_size, script_size, is_tree) if version else codes[node.restored]
            code = heirs.resolve(node, code, codes[node.anchor]) if sentinels else code
            size = code.size if node.live or head is None else size
        codes[node], model = code, own_model or model

    _replace_timeline(snapshot, app, nodes, codes, old)
    times = [node.at for node in nodes]
    refines = sum(node.kind == "refine" for node in nodes)
    snapshot.db.conn.execute(
        "UPDATE apps SET events = ?, refines = ?, first_at = ?, last_at = ?, size = ?, model = ? WHERE key = ?",
        (len(nodes), refines, min(times), max(times), size, model, app),
    )
    return nodes


class _Heirs:
    """Works out what the sentinels of an app's versions stand for."""

    def __init__(self, snapshot: Snapshot, app: int) -> None:
        self._snapshot, self._app = snapshot, app
        self._chars = cache(snapshot.texts.chars)

    def resolve(self, node: Node, own: Code, anchor: Code) -> Code:
        assert own.version and own.size is not None and own.script_size is not None
        names = [name for name, key in self._refs(own.version).items() if key == SENTINEL_KEY]
        if anchor.version is None:
            inherited = dict.fromkeys(names, UNKNOWN_KEY)
            node.problems.append(f"it has no anchor for the sentinel in {', '.join(names[:5])}")
        else:
            available = resolved(self._refs(anchor.version), anchor.inherited)
            inherited = {name: available[name] for name in names if name in available}
        return Code(
            own.version,
            _ENCODER.encode(inherited),
            own.size + sum(map(self._chars, inherited.values())),
            own.script_size + sum(self._chars(key) for name, key in inherited.items() if is_script(name)),
            own.is_tree,
        )

    def _refs(self, version: int) -> Mapping[str, int]:
        return self._small_versions.get(version) or self._snapshot.versions.refs(version)

    @cached_property
    def _small_versions(self) -> dict[int, dict[str, int]]:
        """One query for most of them, in place of one for each."""
        found: dict[int, dict[str, int]] = defaultdict(dict)
        for version, name, text in self._snapshot.rows(
            "SELECT key, name, text FROM versions JOIN fields ON version = key "
            "WHERE app = :app AND base IS NULL AND NOT is_tree "
            "AND key IN (SELECT version FROM events WHERE app = :app)",
            {"app": self._app},
        ):
            found[version][name] = text
        return found


def _replace_timeline(
    snapshot: Snapshot, app: int, nodes: list[Node], codes: dict[Node | None, Code], old: dict[int, Any]
) -> None:
    connection = snapshot.db.conn
    changed, recoded, outdated = [], set(), set()
    for node in nodes:
        code, anchor = codes[node], node.anchor and node.anchor.key
        basis = (anchor, node.anchor_unknown, code.version, code.inherited)
        place = (node.label, node.undone, node.live, "; ".join(node.problems) or None)
        row = (node.key, app, node.seq, *basis, node.restored and node.restored.key, *code[2:], *place)
        before = old.get(node.key)
        if row != before:
            changed.append(row)
        if before and before[5:7] != basis[2:]:
            recoded.add(node.key)
        if before and (before[3:7] != basis or anchor in recoded):
            outdated.add(node.key)
    connection.executemany(f"INSERT OR REPLACE INTO timeline VALUES (?{', ?' * 14})", changed)
    for table in JUDGED_TABLES if outdated else ():
        connection.executemany(f"DELETE FROM {table} WHERE event = ?", [(key,) for key in outdated])
