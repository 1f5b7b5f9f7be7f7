"""How long work says how far it is."""

from collections.abc import Callable
from typing import TypeAlias

# Called with what is being done, how much of it is done, and how much there is. A total of 0 is unknown.
Progress: TypeAlias = Callable[[str, int, int], None]


def no_progress(doing: str, done: int, total: int) -> None:
    pass
