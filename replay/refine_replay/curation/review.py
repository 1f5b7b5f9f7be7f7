"""A corpus as a whole: how near each fixture lies to the thresholds, and what the corpus lacks or repeats."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TypeAlias

from refine_replay.checks.names_size import PRODUCTION, Thresholds
from refine_replay.checks.verdicts import FieldCheck, Judgement
from refine_replay.curation.layout import find_fixtures, is_fixture
from refine_replay.curation.reading import read_fixture
from refine_replay.curation.records import Case, FixtureClass
from refine_replay.curation.runner import Result
from refine_replay.errors import InputError
from refine_replay.history.fields import SENTINEL, text_of
from refine_replay.wording import plural

_ALIKE = 0.9
_LETTER = re.compile(r"\w")
# For each attempt, the lines that it removes and the lines that it adds.
_Shape: TypeAlias = list[set[str]]


@dataclass(frozen=True, slots=True)
class Margin:
    """The field that decides, with each of its measures: what it is, its share, and the threshold."""

    check: FieldCheck
    shares: tuple[tuple[str, float, float], ...]

    @property
    def distance(self) -> float:
        """Below zero, the field is flagged: it is under every threshold."""
        return max(share - threshold for _, share, threshold in self.shares)


def margin(judgement: Judgement, thresholds: Thresholds = PRODUCTION) -> Margin | None:
    """None if no field was measured, or if something other than the threshold decided."""
    if judgement.rule == "names-size":
        margins = [
            Margin(
                check,
                (("names", check.names_ratio, thresholds.kept), ("size", check.size_ratio, thresholds.size)),
            )
            for check in judgement.checked
        ]
        return min(margins, key=lambda one: one.distance, default=None)
    from refine_replay.checks.substance.thresholds import KEPT

    margins = [
        Margin(check, (("code", check.substance_kept, KEPT),))
        for check in judgement.checked
        if check.substance_kept is not None and check.destroyed == judgement.blocks
    ]
    nearest = min(margins, key=lambda one: one.distance, default=None)
    return nearest if nearest and (nearest.distance < 0) == judgement.blocks else None


@dataclass(frozen=True, slots=True)
class Move:
    """A fixture that `names-size` would put on the other side under other thresholds."""

    name: str
    kind: FixtureClass
    blocked: bool
    attempt: int

    @property
    def counts(self) -> bool:
        """A known miss needs another signal, so it is never an argument for a threshold."""
        return self.kind != "known-miss"

    @property
    def is_better(self) -> bool:
        return self.kind != "sequence" and self.blocked != (self.kind == "control")

    @property
    def words(self) -> str:
        side = "would be blocked" if self.blocked else "would pass"
        side += f" on attempt {self.attempt}" if self.kind == "sequence" else ""
        return f"{side}: {('better' if self.is_better else 'worse') if self.counts else 'not counted'}"

    def as_json(self) -> dict[str, object]:
        return {"name": self.name, "class": self.kind, "blocked": self.blocked, "counts": self.counts}


def parse_thresholds(typed: str) -> Thresholds:
    try:
        kept, size = map(float, typed.split(","))
    except ValueError:
        kept = size = -1
    if not (0 <= kept <= 1 and 0 <= size <= 1):
        raise InputError(f"thresholds are two shares between 0 and 1, such as 0.3,0.4, not {typed!r}")
    return Thresholds(kept, size)


def moves(results: Iterable[Result], thresholds: Thresholds) -> list[Move]:
    found = []
    for result in results:
        check = result.check("names-size")
        if result.fixture is None or check is None:
            continue
        for attempt, judgement in check.judgements.items():
            nearest = margin(judgement, thresholds)
            blocked = nearest is not None and nearest.distance < 0
            if blocked != judgement.blocks:
                found.append(Move(result.name, result.fixture.kind, blocked, attempt))
                break
    return found


def moves_in_words(found: Sequence[Move], thresholds: Thresholds) -> str:
    counted = [move for move in found if move.counts]
    better = sum(move.is_better for move in counted)
    tally = f" ({better} better, {len(counted) - better} worse)" if counted else ""
    return (
        f"With names under {thresholds.kept:.0%} and size under {thresholds.size:.0%}, "
        f"{plural(len(counted), 'fixture')} would change sides{tally}."
    )


def warnings_about(results: Iterable[Result], corpus: Path) -> list[str]:
    fixtures = {result.name: result.fixture for result in results if result.fixture}
    said = []
    is_corpus = corpus.is_dir() and not is_fixture(corpus)
    if fixtures and is_corpus and not any(fixture.kind == "control" for fixture in fixtures.values()):
        said.append("There is no control: a guard that blocks every edit would go unnoticed.")
    shapes = {name: _shape(fixture.case) for name, fixture in fixtures.items()}
    repeats: dict[str, str] = {}
    for first, second in combinations(shapes, 2):
        if second not in repeats and _alike(shapes[first], shapes[second]):
            repeats[second] = first
    return said + [f"{second} is a near duplicate of {first}." for second, first in repeats.items()]


def near_duplicates(case: Case, corpus: Path) -> list[Path]:
    """The fixtures of `corpus` that hold much the same edit, however each was redacted."""
    shape, found = _shape(case), []
    for folder in find_fixtures(corpus) if corpus.is_dir() else ():
        try:
            if _alike(shape, _shape(read_fixture(folder).case)):
                found.append(folder)
        except InputError:  # Running the corpus reports it.
            continue
    return found


def _shape(case: Case) -> _Shape:
    shape: _Shape = []
    for attempt in case.attempts or case.script[:1]:
        written = attempt.output if isinstance(attempt.output, Mapping) else {}
        names = [name for name in written if written[name] != SENTINEL]
        before, after = (_lines(text_of(side, name) for name in names) for side in (case.parent, written))
        shape += [set(_masked(before - after)), set(_masked(after - before))]
    return shape


def _lines(texts: Iterable[str]) -> set[str]:
    return {line.strip() for text in texts for line in text.splitlines()}


def _masked(lines: set[str]) -> list[str]:
    """Redaction keeps lengths and punctuation, so these are the same before and after it."""
    return _LETTER.sub("a", "\n".join(lines)).split("\n")


def _alike(one: _Shape, other: _Shape) -> bool:
    pairs = zip(one, other, strict=False)
    return len(one) == len(other) and all(len(a & b) >= _ALIKE * len(a | b) for a, b in pairs)
