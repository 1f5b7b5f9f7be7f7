"""Versions: which text each field name stands for. A large one lists only what differs from its base."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from refine_replay.checks.names_size import is_script
from refine_replay.errors import InputError
from refine_replay.model.fields import CORE_FIELDS, Fields, StoredFields
from refine_replay.store.database import SnapshotFile
from refine_replay.store.texts import SENTINEL_KEY, Texts

MAX_CHAIN = 128
_ALWAYS_WHOLE_UP_TO = 8
_CACHED_NAMES = 60_000
_CACHED_CHARS = 12 << 20
_NEW = object()


class Versions:
    def __init__(self, file: SnapshotFile, texts: Texts) -> None:
        self._file = file
        self._load = texts.load
        self._lock = threading.Lock()
        self._cache: LRUCache[int, dict[str, int]] = LRUCache(
            _CACHED_NAMES, getsizeof=lambda refs: min(len(refs) + 20, _CACHED_NAMES // 4)
        )

    def fields(self, version: int, inherited: str | None = None) -> StoredFields:
        """`inherited` is the timeline's record of what the version's sentinels stand for."""
        return StoredFields(resolved(self.refs(version), inherited), self._load)

    def refs(self, version: int) -> dict[str, int]:
        chain: list[list[Any]] = []
        known, link = self._cached(version), version
        while known is None:
            rows = self._file.rows(
                "SELECT base, name, text FROM versions LEFT JOIN fields ON version = key WHERE key = ?",
                (link,),
            )
            if not rows or len(chain) > MAX_CHAIN:
                raise InputError(f"{self._file.path} is damaged: version {link} is missing")
            chain.append(rows)
            link = rows[0][0]
            known = {} if link is None else self._cached(link)
        if not chain:
            return known
        refs = dict(known)
        for rows in reversed(chain):
            for _, name, text in rows:
                if text is None:
                    refs.pop(name, None)
                else:
                    refs[name] = text
        with self._lock:
            self._cache[version] = refs
        return refs

    def clear_cache(self) -> None:
        with self._lock:
            self._cache.clear()

    def _cached(self, version: int) -> dict[str, int] | None:
        with self._lock:
            return self._cache.get(version)


def resolved(refs: Mapping[str, int], inherited: str | None) -> Mapping[str, int]:
    if inherited is None:
        return refs
    return {name: key for name, key in {**refs, **json.loads(inherited)}.items() if key != SENTINEL_KEY}


@dataclass(slots=True)
class _Newest:
    """The version last written for an app, against which the next is compared."""

    near: dict[str, int]
    key: int | None = None
    depth: int = 0
    values: dict[str, Any] = field(default_factory=dict)
    refs: dict[str, int] = field(default_factory=dict)
    size: int = 0
    script_size: int = 0
    sentinels: int = 0


class VersionWriter:
    """Writes the versions of one import, at a cost that follows what changed."""

    def __init__(self, file: SnapshotFile, texts: Texts) -> None:
        self._file = file
        self._texts = texts
        self._newest: LRUCache[int, _Newest] = LRUCache(
            _CACHED_CHARS, getsizeof=lambda newest: min(newest.size + 2000, _CACHED_CHARS // 2)
        )

    def write(self, app: int, fields: Fields) -> int:
        newest = self._newest.pop(app, None) or _Newest(self._recent_texts(app))
        old = newest.values
        changes: dict[str, int | None] = dict.fromkeys(old.keys() - fields.keys())
        for name in [name for name, value in fields.items() if old.get(name, _NEW) is not value]:
            value = fields[name]
            if not (isinstance(value, str) and value == old.get(name)):
                key = self._texts.store(value, newest.near.get(name))
                if key != newest.refs.get(name):
                    changes[name] = key
        self._apply(newest, changes, fields)
        if changes or newest.key is None:
            self._insert(app, newest, changes)
        self._newest[app] = newest
        assert newest.key is not None
        return newest.key

    def _recent_texts(self, app: int) -> dict[str, int]:
        return dict(
            self._file.rows(
                "SELECT name, max(text) FROM fields WHERE text > 0 AND version IN "
                "(SELECT key FROM versions WHERE app = ? ORDER BY key DESC LIMIT ?) GROUP BY name",
                (app, MAX_CHAIN + 1),
            )
        )

    @staticmethod
    def _apply(newest: _Newest, changes: dict[str, int | None], fields: Fields) -> None:
        for name, key in changes.items():
            was = newest.refs.pop(name, None)
            growth = _chars(fields.get(name), key) - _chars(newest.values.get(name), was)
            newest.size += growth
            newest.script_size += growth if is_script(name) else 0
            newest.sentinels += (key == SENTINEL_KEY) - (was == SENTINEL_KEY)
            if key is not None:
                newest.refs[name] = key
            if key:
                newest.near[name] = key
        newest.values = dict(fields)

    def _insert(self, app: int, newest: _Newest, changes: dict[str, int | None]) -> None:
        is_small = len(newest.refs) <= max(_ALWAYS_WHOLE_UP_TO, 2 * len(changes))
        is_whole = is_small or newest.key is None or newest.depth >= MAX_CHAIN
        base, newest.depth = (None, 0) if is_whole else (newest.key, newest.depth + 1)
        is_tree = not any(name in newest.refs for name in CORE_FIELDS)
        connection = self._file.db.conn
        newest.key = connection.execute(
            "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (app, base, newest.depth, newest.size, newest.script_size, is_tree, newest.sentinels),
        ).lastrowid
        rows = [(newest.key, name, text) for name, text in (newest.refs if is_whole else changes).items()]
        connection.executemany("INSERT INTO fields VALUES (?, ?, ?)", rows)


def _chars(value: Any, key: int | None) -> int:
    return len(value) if key and isinstance(value, str) else 0
