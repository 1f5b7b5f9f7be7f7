"""Erosion: refines that each pass, and together lose most of an app. It blocks no single edit."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from refine_replay.checks.substance.thresholds import ERODED
from refine_replay.history.fields import Fields


@dataclass(frozen=True, slots=True)
class Stage:
    """One version in a run. `size` is its text in characters, `lost` its edit's `Judgement.lost`."""

    id: str
    size: int
    lost: int
    load: Callable[[], Fields]


@dataclass(frozen=True, slots=True)
class Erosion:
    """The refines `ids`, in order, lost `share` of version `since`: `lost` characters."""

    since: str
    ids: tuple[str, ...]
    share: float
    lost: int


def find_erosion(before: Stage, refines: Iterable[Stage]) -> Iterator[Erosion]:
    """The spans, which never overlap, of one app's consecutive passing refines that follow `before`."""
    peak, span = before, list[Stage]()
    for refine in refines:
        span.append(refine)
        if refine.size >= peak.size:
            peak, span = refine, []
        elif (
            len(span) > 1
            and (lost := min(peak.size - refine.size, sum(s.lost for s in span))) > peak.size * ERODED
        ):
            yield Erosion(peak.id, tuple(stage.id for stage in span), lost / peak.size, lost)
            peak, span = refine, []
