"""Caches that are bounded by the size of the texts behind their entries.

cachetools would do, but importing it takes a twentieth of the time that `check` may spend.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from threading import Lock
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

ABSENT: Any = object()
_ENTRY_SIZE = 1000


class TextCache:
    """Drops what was used longest ago, until the rest stands for `characters` at most. The newest stays."""

    def __init__(self, characters: int) -> None:
        self._room = characters
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = Lock()

    def clear(self) -> None:
        with self._lock:
            self._room += sum(size for _, size in self._entries.values())
            self._entries.clear()

    def get(self, key: Hashable) -> Any:
        try:  # With no lock, since this is the engine's most frequent call.
            self._entries.move_to_end(key)
            return self._entries[key][0]
        except KeyError:
            return ABSENT

    def put(self, key: Hashable, value: Any, characters: int) -> None:
        with self._lock:
            self._room += self._entries.pop(key, (None, 0))[1] - characters - _ENTRY_SIZE
            self._entries[key] = value, characters + _ENTRY_SIZE
            while self._room < 0 and len(self._entries) > 1:
                self._room += self._entries.popitem(last=False)[1][1]


def recent(characters: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`lru_cache` for a pure function of a text, with positional arguments only."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cache = TextCache(characters)

        @wraps(function)
        def remembered(*args: P.args, **kwargs: P.kwargs) -> T:
            value: T = cache.get(args)
            if value is ABSENT:
                value = function(*args)  # type: ignore[call-arg]
                cache.put(args, value, sum(len(one) for one in args if isinstance(one, str)))
            return value

        remembered.cache_clear = cache.clear  # type: ignore[attr-defined]
        return remembered

    return decorate
