"""What `names-size` would flag at other thresholds. Only the fields that shrank are held in memory."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter
from typing import TypeAlias

from refine_replay.checks.names_size import PRODUCTION, Thresholds, covers, is_page
from refine_replay.errors import InputError
from refine_replay.model.lineage import Label
from refine_replay.store import Snapshot, tallies
from refine_replay.store.measures import Selection, Shrunk

# How many refines are flagged, for each model and label.
Flagged: TypeAlias = Counter[tuple[str, Label]]

USUAL = (Thresholds(0.2, 0.3), PRODUCTION, Thresholds(0.3, 0.5), Thresholds(0.5, 0.5))
STEPS = tuple(step / 20 for step in range(21))


class Sweep:
    def __init__(self, shrunk: Sequence[Shrunk]) -> None:
        self._shrunk = shrunk

    def only(self, fields: Sequence[str]) -> "Sweep":
        """`js` and `html` stand for all fields in that language; anything else is a path or a pattern."""

        @cache
        def is_wanted(field: str) -> bool:
            kind = "html" if is_page(field) else "js"
            return any(wanted in (kind, field) or fnmatchcase(field, wanted) for wanted in fields)

        return Sweep([one for one in self._shrunk if is_wanted(one.field)]) if fields else self

    def flagged(self, thresholds: Thresholds) -> Flagged:
        if thresholds.kept in STEPS and thresholds.size in STEPS:
            return self._at_steps[thresholds.kept, thresholds.size]
        return Counter((one.model, one.label) for one in self.behind(thresholds))

    def behind(self, thresholds: Thresholds) -> list[Shrunk]:
        """One flagged field of each flagged refine."""
        flagged = {one.event: one for one in self._shrunk if thresholds.flag(one.names_ratio, one.size_ratio)}
        return list(flagged.values())

    @cached_property
    def _at_steps(self) -> dict[tuple[float, float], Flagged]:
        """Every pair of steps at once, so that moving a threshold is a look-up however large the fleet."""
        firsts: dict[tuple[int, int], Flagged] = {}
        for _, group in groupby(self._shrunk, attrgetter("event")):
            fields = list(group)
            corners = sorted(
                (bisect_right(STEPS, f.names_ratio), bisect_right(STEPS, f.size_ratio)) for f in fields
            )
            # Each size step notes the first names step that flags the refine, so several fields count once.
            covered = len(STEPS)
            for kept, size in corners:
                for step in range(size, covered):
                    firsts.setdefault((kept, step), Counter())[fields[0].model, fields[0].label] += 1
                covered = min(covered, size)
        table = {}
        for size, size_step in enumerate(STEPS):
            running: Flagged = Counter()
            for kept, kept_step in enumerate(STEPS):
                if (kept, size) in firsts:
                    running = running + firsts[kept, size]
                table[kept_step, size_step] = running
        return table


def sweep_of(snapshot: Snapshot, selection: Selection) -> Sweep:
    """Tally the snapshot first."""
    return Sweep(list(tallies.shrunk_fields(snapshot, selection)))


def check_fields(fields: Sequence[str]) -> None:
    for wanted in fields:
        if not covers(wanted) and not set(wanted) & set("*?["):
            raise InputError(
                f"names-size never judges {wanted!r}; choose js, html, a path or a pattern such as 'src/*.tsx'"
            )


def stepped(threshold: float, steps: int) -> float:
    return STEPS[max(1, min(len(STEPS) - 1, STEPS.index(threshold) + steps))]
