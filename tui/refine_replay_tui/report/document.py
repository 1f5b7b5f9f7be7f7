"""What a report is made of, whatever its format. Any string in it may be a user's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from refine_replay_tui.signs import Part, Tone, plain
from refine_replay_tui.text.story.told import Line, Told

_LONGEST_REQUEST = 600


@dataclass(frozen=True)
class Paragraph:
    parts: Sequence[Part]


@dataclass(frozen=True)
class Command:
    text: str


@dataclass(frozen=True)
class Figures:
    """A few numbers, each with what it counts."""

    figures: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Grid:
    """A heading that starts with `>` aligns its column to the right."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Line]]
    caption: str = ""


class Bar(NamedTuple):
    """`place` names it on the axis, and `divider` starts a new period."""

    value: float
    place: str
    tone: Tone = "accent"
    sign: str = ""
    divider: str = ""


@dataclass(frozen=True)
class Bars:
    """`top` spells the largest value."""

    caption: str
    bars: Sequence[Bar]
    top: str

    def thinned(self, most: int) -> list[Bar]:
        """Where bars must share a place, the most telling one is kept, and so is any divider."""
        count = min(most, len(self.bars))
        kept = []
        for n in range(count):
            shared = self.bars[n * len(self.bars) // count : (n + 1) * len(self.bars) // count]
            bar = max(shared, key=lambda bar: (bar.tone == "good", bar.tone == "bad", bool(bar.sign)))
            kept.append(bar._replace(divider=next((each.divider for each in shared if each.divider), "")))
        return kept


@dataclass(frozen=True)
class Steps:
    steps: Sequence[Told]


class Picture(NamedTuple):
    caption: Line
    png: bytes | None


@dataclass(frozen=True)
class Pictures:
    pictures: Sequence[Picture]


Block: TypeAlias = Paragraph | Command | Figures | Grid | Bars | Steps | Pictures
Section: TypeAlias = tuple[str, Sequence[Block]]


@dataclass(frozen=True)
class Document:
    """`notices` say what the reader must bear in mind throughout."""

    title: str
    byline: str
    notices: Sequence[str]
    answer: Sequence[Part]
    sections: Sequence[Section]


def quotation(request: str) -> Part:
    request = request.strip()
    return f"“{request[:_LONGEST_REQUEST]}{'…' * (len(request) > _LONGEST_REQUEST)}”", "accent"


def is_telling(step: Told) -> bool:
    """Whether a step's explanation is part of the cause, and not only for look-up."""
    tones = {step.sign.tone, *(part[1] for line in step.lines for part in line if not isinstance(part, str))}
    return bool(tones & {"bad", "warn"})


def is_aligned(line: Line) -> bool:
    """Whether a line is set in columns, and so needs letters of one width."""
    return "  " in plain(*line).strip()
