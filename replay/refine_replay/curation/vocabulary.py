"""The words that redaction keeps."""

import keyword
from functools import cache

AFFIXES = frozenset(["use", "on", "set", "handle", "submit", "id", "0", "1"])


@cache
def kept_words() -> frozenset[str]:
    return frozenset(
        [
            *keyword.kwlist,
            *"abcdefghijklmnopqrstuvwxyz01",
            "function",
            "const",
            "let",
            "var",
            "id",
            "js",
            "html",
            "css",
            "tsx",
            "ts",
        ]
    )


def placeholder_spans(text: str) -> list[tuple[int, int]]:
    return []


def every_kept_word() -> list[str]:
    return sorted(kept_words() | AFFIXES)
