"""Each distinct value, stored once: whole, or as a zstandard delta from a near copy."""

import hashlib
import json
import threading
from typing import Any, NamedTuple

import zstandard
from cachetools import LRUCache

from refine_replay.errors import InputError
from refine_replay.model.fields import SENTINEL, UNKNOWN_CODE
from refine_replay.store.database import SnapshotFile

# Two keys that name no row: a sentinel, and a sentinel that had no anchor to stand for.
SENTINEL_KEY = 0
UNKNOWN_KEY = -1

MAX_CHAIN = 48
# Part of the format: how many bytes of the base, either side of the changed middle, the dictionary holds.
_CONTEXT = 2048
_LEVEL = 3
_CACHE_BYTES = 24 << 20
_UNSTORED = {SENTINEL_KEY: SENTINEL, UNKNOWN_KEY: UNKNOWN_CODE}


class _Text(NamedTuple):
    value: Any
    raw: bytes
    depth: int


class Texts:
    def __init__(self, file: SnapshotFile) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._cache: LRUCache[int, _Text] = LRUCache(
            _CACHE_BYTES, getsizeof=lambda text: min(2 * len(text.raw) + 400, _CACHE_BYTES // 2)
        )

    def load(self, key: int) -> Any:
        return self._read(key).value if key > 0 else _UNSTORED[key]

    def chars(self, key: int) -> int:
        """The length of a text; 0 for any other value."""
        return self._file.value("SELECT chars FROM texts WHERE key = ?", (key,)) or 0

    def key_of(self, value: Any) -> int | None:
        return SENTINEL_KEY if value == SENTINEL else self._find(_serialise(value)[1])

    def store(self, value: Any, near: int | None) -> int:
        """Give the value's key, storing it if it is new. `near` is the key of a likely near copy."""
        if value == SENTINEL:
            return SENTINEL_KEY
        raw, digest = _serialise(value)
        if (key := self._find(digest)) is not None:
            return key
        base = self._read(near) if near else None
        if base is None or base.depth >= MAX_CHAIN or not base.raw:
            near, depth, (head, tail, data) = None, 0, _pack(raw, None)
        else:
            depth, (head, tail, data) = base.depth + 1, _pack(raw, base.raw)
        key = self._file.db.conn.execute(
            "INSERT INTO texts (hash, chars, base, depth, head, tail, data) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (digest, len(value) if isinstance(value, str) else None, near, depth, head, tail, data),
        ).lastrowid
        assert key is not None
        with self._lock:
            self._cache[key] = _Text(value if isinstance(value, str) else json.loads(raw), raw, depth)
        return key

    def detach(self, key: int) -> None:
        """Store a text whole, so that its base can go."""
        self._file.db.conn.execute(
            "UPDATE texts SET base = NULL, depth = 0, head = ?, tail = ?, data = ? WHERE key = ?",
            (*_pack(self._read(key).raw, None), key),
        )

    def clear_cache(self) -> None:
        with self._lock:
            self._cache.clear()

    def _find(self, digest: bytes) -> int | None:
        key: int | None = self._file.value("SELECT key FROM texts WHERE hash = ?", (digest,))
        return key

    def _cached(self, key: int) -> _Text | None:
        with self._lock:
            return self._cache.get(key)

    def _read(self, key: int) -> _Text:
        if text := self._cached(key):
            return text
        chain: list[Any] = []
        raw, link = None, key
        while link is not None and raw is None:
            rows = self._file.rows(
                "SELECT base, head, tail, data, hash, chars, depth FROM texts WHERE key = ?", (link,)
            )
            if not rows or len(chain) > MAX_CHAIN:
                raise self._damaged(key, "is missing, or its base is")
            chain += rows
            link = rows[0][0]
            if link is not None and (base := self._cached(link)):
                raw = base.raw
        try:
            for _, head, tail, data, *_ in reversed(chain):
                raw = _unpack(head, tail, data, raw)
        except (zstandard.ZstdError, TypeError, MemoryError) as error:
            raise self._damaged(key, "cannot be decompressed") from error
        *_, digest, chars, depth = chain[0]
        if raw is None or _digest(raw, is_text=chars is not None) != digest:
            raise self._damaged(key, "does not match its hash")
        text = _Text(json.loads(raw) if chars is None else raw.decode("utf-8", "surrogatepass"), raw, depth)
        with self._lock:
            self._cache[key] = text
        return text

    def _damaged(self, key: int, how: str) -> InputError:
        advice = "restore a copy, or import its sources into a new snapshot"
        return InputError(f"{self._file.path} is damaged: text {key} {how}; {advice}")


def _serialise(value: Any) -> tuple[bytes, bytes]:
    is_text = isinstance(value, str)
    raw = (value if is_text else json.dumps(value, sort_keys=True)).encode("utf-8", "surrogatepass")
    return raw, _digest(raw, is_text=is_text)


def _digest(raw: bytes, *, is_text: bool) -> bytes:
    # No UTF-8 text holds the byte FF, so the text `1` and the number 1 cannot share a hash.
    return hashlib.sha256(raw if is_text else b"\xff" + raw).digest()


def _pack(raw: bytes, base: bytes | None) -> tuple[int, int, bytes]:
    if base is None:
        return 0, 0, zstandard.compress(raw, _LEVEL)
    head, tail = _shared_ends(base, raw)
    compressor = zstandard.ZstdCompressor(_LEVEL, dict_data=_dictionary(base, head, tail))
    return head, tail, compressor.compress(raw[head : len(raw) - tail])


def _unpack(head: int, tail: int, data: bytes, base: bytes | None) -> bytes:
    if base is None:
        return zstandard.decompress(data)
    middle = zstandard.ZstdDecompressor(dict_data=_dictionary(base, head, tail)).decompress(data)
    return b"".join((base[:head], middle, base[len(base) - tail :]))


def _dictionary(base: bytes, head: int, tail: int) -> zstandard.ZstdCompressionDict:
    around = base[max(head - _CONTEXT, 0) : len(base) - tail + _CONTEXT]
    return zstandard.ZstdCompressionDict(around, dict_type=zstandard.DICT_TYPE_RAWCONTENT)


def _shared_ends(base: bytes, raw: bytes) -> tuple[int, int]:
    view, most = memoryview(base), min(len(base), len(raw))
    head = tail = 0
    step = 1 << most.bit_length()
    while step := step >> 1:
        if head + step <= most and raw.startswith(view[head : head + step], head):
            head += step
    step = 1 << most.bit_length()
    while step := step >> 1:
        end = len(base) - tail
        if head + tail + step <= most and raw.endswith(view[end - step : end], 0, len(raw) - tail):
            tail += step
    return head, tail
