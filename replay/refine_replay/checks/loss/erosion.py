"""Erosion: refines that each pass, and together lose most of an app. It blocks no single edit."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from refine_replay.checks.edit import Edit
from refine_replay.checks.loss.tracing import Tracer
from refine_replay.checks.thresholds import ERODED, ORDINARY_LOSS, OUTGROWN, REPLENISHED
from refine_replay.model.fields import Fields, omitted_because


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
    """The spans, which never overlap, of one app's consecutive passing refines that follow `before`.

    Sizes and losses only pick the suspects. Each is then measured from its peak, which loads three versions
    at most, so that code which came back or was written twice is not counted.
    """
    for peak, decline in _declines(before, refines):
        losing = [index for index, stage in enumerate(decline) if stage.lost]
        # Half the threshold, since sizes count comments and losses do not.
        if len(losing) < 2 or sum(stage.lost for stage in decline) < peak.size * ERODED / 2:
            continue
        smallest = min(losing[1:], key=lambda index: (decline[index].size, -index))
        for last in dict.fromkeys([smallest, losing[-1]]):
            share, lost = _lost_between(peak, decline[last])
            if share > ERODED:
                yield Erosion(peak.id, tuple(stage.id for stage in decline[: last + 1]), share, lost)
                break


def _declines(peak: Stage, refines: Iterable[Stage]) -> Iterator[tuple[Stage, list[Stage]]]:
    """Each peak, with the refines that follow it until the next."""
    decline: list[Stage] = []
    for refine in refines:
        has_recovered = refine.size >= peak.size and refine.lost <= ORDINARY_LOSS * peak.size
        if has_recovered or refine.size > OUTGROWN * peak.size or not (decline or refine.lost):
            if decline:
                yield peak, decline
            peak, decline = refine, []
        else:
            decline.append(refine)
    if decline:
        yield peak, decline


def _lost_between(peak: Stage, end: Stage) -> tuple[float, int]:
    """The share of the peak's code that is gone, and its size; no share if new code took its place."""
    tracer = Tracer(Edit(peak.load(), end.load()))
    changes = [
        one for one in tracer.changes.values() if not omitted_because(tracer.output.fields.get(one.field))
    ]
    lost = sum(tracer.loss(change.field).characters for change in changes)
    unchanged = max(peak.size - sum(len(change.before.text) for change in changes), 0)
    had = unchanged + sum(tracer.before(change.field).size for change in changes)
    has = unchanged + sum(tracer.after(change.field).size for change in changes)
    return (lost / had if has < REPLENISHED * had else 0.0), lost
