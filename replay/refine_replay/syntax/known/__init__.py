"""Names that code may use without defining them. They are listed, so that no verdict depends on the host."""

from functools import cache
from pathlib import Path


@cache
def known_names(topic: str) -> frozenset[str]:
    """The words of `TOPIC.txt` in this folder."""
    lines = (Path(__file__).parent / f"{topic}.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
