"""A step of a replay, ready to be shown."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from refine_replay.model.records import PolicyName
from refine_replay.model.verdicts import Finding
from refine_replay_tui.signs import Part, Sign, Tone

Line: TypeAlias = Sequence[Part]
PARTING = "◆"


@dataclass(frozen=True)
class Told:
    """`title` and `note` make its row; `heading` and `lines` explain it. It is about attempt `attempt`.

    `findings` are listed beside it in place of the parent's blocks. `parting` are the policies that first
    decide otherwise here. `answer` is the raw answer that it decodes, and `live` the index of the live run
    that it sums up.
    """

    sign: Sign
    title: str
    note: Part
    heading: str
    lines: Sequence[Line]
    attempt: int | None = None
    nested: bool = False
    findings: Sequence[Finding] | None = None
    parting: tuple[PolicyName, ...] = ()
    kind: Literal["step", "check", "findings", "render", "live", "trial"] = "step"
    answer: str | None = None
    live: int | None = None


def quoted(messages: Iterable[str], tone: Tone = "plain") -> list[Line]:
    """Users' and validators' words, set in from ours."""
    return [[(f"  {line}", tone)] for message in messages for line in message.split("\n")]


def spelled(value: object) -> str:
    """The value of an unknown key: text as it stands, anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def printed(told: Told) -> list[Line]:
    """Its row and its explanation, for a terminal or a file."""
    indent = "  " * told.nested
    row: Line = [indent, (told.sign.mark, told.sign.tone), (f" {told.title}  ", "strong"), told.note]
    return [row, *([f"{indent}    ", *line] for line in told.lines if line)]
