"""What a render answers."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from refine_replay.model.verdicts import Finding, Verdict

WINDOW_SECONDS = 9.0


@dataclass(frozen=True, slots=True)
class PageError:
    """`line` counts from 1 in `field`; it is 0 where the browser names no place in the app."""

    message: str
    field: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.message} ({self.field}, line {self.line})" if self.line else self.message


@dataclass(frozen=True, slots=True)
class Render:
    """`reason` says why the verdict is unverified. `blocked` are the addresses that were asked for in vain.

    `clock` is the kind of time that the app ran on, or None if it was never mounted.
    """

    verdict: Verdict
    reason: str = ""
    errors: tuple[PageError, ...] = ()
    console_errors: tuple[PageError, ...] = ()
    blocked: tuple[str, ...] = ()
    clock: Literal["virtual", "real"] | None = None
    screenshot: bytes | None = field(default=None, repr=False)

    @property
    def words(self) -> str:
        if self.verdict == "broken":
            return f"does not open: {self.errors[0]}"
        return "opens" if self.verdict == "ok" else f"unverified: {self.reason}"

    @property
    def findings(self) -> list[Finding]:
        """Errors are blockers only when the verdict blames the app for them."""
        if self.verdict == "unverified":
            return [Finding("render", "unverified", "", 0, self.reason)]
        return [Finding("render", "blocker", e.field, e.line, e.message) for e in self.errors]

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "screenshot"}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], screenshot: bytes | None) -> "Render":
        return cls(
            stored["verdict"],
            stored["reason"],
            tuple(PageError(**error) for error in stored["errors"]),
            tuple(PageError(**error) for error in stored["console_errors"]),
            tuple(stored["blocked"]),
            stored["clock"],
            screenshot,
        )


class CannotRender(Exception):
    """The message says what is missing, and how to get it where that is possible."""
