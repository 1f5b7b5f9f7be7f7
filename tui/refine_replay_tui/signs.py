"""The sign, word and tone of each verdict. Signs and words carry the meaning; colour only repeats it."""

from typing import Literal, NamedTuple, TypeAlias

Tone: TypeAlias = Literal["plain", "strong", "muted", "accent", "good", "warn", "unsure", "bad"]
# A piece of a line: plain text, or text with a tone. Either may hold users' text.
Part: TypeAlias = str | tuple[str, Tone]


class Sign(NamedTuple):
    mark: str
    tone: Tone


GOOD = Sign("✓", "good")
BAD = Sign("✗", "bad")
WARN = Sign("!", "warn")
UNSURE = Sign("?", "unsure")
NEUTRAL = Sign("·", "muted")

SIGNS: dict[str, Sign] = {
    "ok": GOOD,
    "destroyed": BAD,
    "broken": Sign("!", "bad"),
    "skipped": Sign("–", "muted"),
    "unverified": UNSURE,
    "checking": Sign("…", "unsure"),
    "published": Sign("↑", "plain"),
    "failed": Sign("⊘", "warn"),
    "blocked": GOOD,
    "unknown": UNSURE,
    "assumed": Sign("≈", "unsure"),
    "kept": Sign("=", "muted"),
    "moved": Sign("→", "accent"),
    "rewritten": Sign("~", "plain"),
    "hollowed": Sign("○", "warn"),
    "lost": BAD,
    "blocker": BAD,
    "warning": WARN,
    "style": NEUTRAL,
}


def sign_of(word: str) -> Sign:
    """For a verdict, outcome, fate or severity. A word with no sign of its own never looks like a pass."""
    return SIGNS.get(word, NEUTRAL)


def signed(word: str) -> tuple[str, Tone]:
    """Such as "✗ destroyed", with its tone."""
    mark, tone = sign_of(word)
    return f"{mark} {word}", tone


def plain(*parts: Part) -> str:
    return "".join(part if isinstance(part, str) else part[0] for part in parts)


def gauge(share: float, threshold: float | None = None, width: int = 20, tone: Tone = "accent") -> list[Part]:
    """A bar of `width` cells, full at 1, with a tick where the threshold lies."""
    halves = max(int(min(share, 1) * width * 2), share > 0)
    bar = "━" * (halves // 2) + "╸" * (halves % 2)
    cells: list[tuple[str, Tone]] = [(cell, tone) for cell in bar]
    cells += [("·", "muted")] * (width - len(bar))
    if threshold is not None:
        # Between two cells, so that a bar on either side of the threshold is seen to be so.
        cells.insert(round(threshold * width), ("┊", "strong"))
    return list(cells)
