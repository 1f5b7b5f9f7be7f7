"""Erosion: refines that each pass, and together lose most of an app. It blocks no single edit."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from refine_replay.checks.project import Edit
from refine_replay.checks.substance.code import Code
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.checks.substance.loss import measure_losses
from refine_replay.checks.substance.remains import remains_under
from refine_replay.checks.substance.thresholds import ERODED
from refine_replay.model.fields import Fields, omitted_because

# A refine that loses under this share of the app is ordinary work.
_ORDINARY = 0.02
# An app that has grown by this much is a new peak, whatever it lost on the way.
_OUTGROWN = 1.25
# An app that keeps this share of its length in new code was rewritten, not eroded.
_REPLENISHED = 0.6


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
        has_recovered = refine.size >= peak.size and refine.lost <= _ORDINARY * peak.size
        if has_recovered or refine.size > _OUTGROWN * peak.size or not (decline or refine.lost):
            if decline:
                yield peak, decline
            peak, decline = refine, []
        else:
            decline.append(refine)
    if decline:
        yield peak, decline


def _lost_between(peak: Stage, end: Stage) -> tuple[float, int]:
    """The share of the peak's code that is gone, and its size; no share if new code took its place."""
    comparison = Comparison(Edit(peak.load(), end.load()))
    changes = comparison.changes
    fields = [
        field
        for field, change in changes.items()
        if change.before and not omitted_because(comparison.output.fields.get(field))
    ]
    lost = sum(loss.characters for loss in measure_losses(comparison, fields))
    befores = [comparison.before(field) for field in fields]
    changed = sum(len(code.text) for code in befores)
    total = max(changed, peak.size - sum(len(changes[field].before) for field in fields) + changed)
    if not lost or lost <= ERODED * total:
        return 0.0, lost
    # The unchanged fields are part of what remains.
    limit = 1 - (1 - _REPLENISHED) * total / changed
    whole = Code("", "\n".join(code.text for code in befores))
    has_shrunk = remains_under(limit, whole, [comparison.after(field) for field in changes])
    return (lost / total if has_shrunk else 0.0), lost
