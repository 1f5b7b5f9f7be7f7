"""Lost substance: code of the parent that is found nowhere in the output."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"\w+")


def _triples(text: str) -> set[tuple[str, str, str]]:
    words = _WORD.findall(text)
    return set(zip(words, words[1:], words[2:], strict=False))


def share_kept(before: str, afters: Iterable[str]) -> float:
    had = _triples(before)
    return 1 - len(had.difference(*map(_triples, afters))) / len(had) if had else 1.0
