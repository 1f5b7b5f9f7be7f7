"""Find what went wrong in one app: damage, faulty saves, failed refines and erosion."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from refine_replay.incidents.mending import Later, edit_mended_by, save_mended_by
from refine_replay.incidents.saves import dropped_fields, repeated_glue
from refine_replay.incidents.summaries import harm_done
from refine_replay.model.fields import OTHER_FILES, StoredFields
from refine_replay.model.incidents import Flag, FlagKind, FlagState
from refine_replay.model.verdicts import Judgement, RuleName
from refine_replay.refine.replay import replay
from refine_replay.store import Snapshot, code_of, entry, recorded
from refine_replay.store.incidents import Reviewed
from refine_replay.store.verdicts import judgement_of
from refine_replay.wording import listed, percent, plural, short_id

# A customer is stuck after this many failed refines with none published since.
STUCK_AFTER = 3


class AppReview:
    def __init__(self, snapshot: Snapshot, events: list[Reviewed], rule: RuleName, glue_start: str) -> None:
        self._snapshot, self._events, self._rule, self._glue_start = snapshot, events, rule, glue_start

    def flags(self) -> Iterator[Flag]:
        for position, event in enumerate(self._events):
            if event.verdict == "destroyed" or (event.verdict == "broken" and event.kind == "refine"):
                flag, _ = self._losses.get(position) or self._damage(position, event)
                yield flag
            elif event.status == "failed" and event.kind == "refine":
                yield self._failure(event)
            if event.kind == "save" and event.anchor and event.size is not None:
                yield from self._save_faults(position, event)

    def erosions(self) -> Iterator[list[Flag]]:
        if self._rule != "substance" or sum(bool(e.lost) and e.verdict == "ok" for e in self._events) < 2:
            return
        from refine_replay.checks.loss.erosion import Stage, find_erosion

        by_id = {event.id: event for event in self._events}
        for run in self._passing_runs():
            before, *refines = [
                Stage(e.id, e.size or 0, e.lost or 0, partial(self._code, e.key)) for e in run
            ]
            for erosion in find_erosion(before, refines):
                eroding = [by_id[event_id] for event_id in erosion.ids]
                summary = (
                    f"{plural(len(eroding), 'passing refine')} together lost {percent(erosion.share)} "
                    f"of {short_id(erosion.since)}"
                )
                state, mended_by = self._state(
                    eroding[-1], partial(self._regrown, by_id[erosion.since], eroding[-1])
                )
                yield [
                    Flag(event.key, "eroded", state, erosion.lost, summary, mended_by) for event in eroding
                ]

    @cached_property
    def _losses(self) -> dict[int, tuple[Flag, set[str]]]:
        return {
            position: self._damage(position, event)
            for position, event in enumerate(self._events)
            if event.verdict == "destroyed"
        }

    def _while_present(self, position: int, fields: set[str]) -> Later:
        """The later versions, up to a standing loss of one of `fields`: to lose a blocker's code mends nothing."""
        later = self._after(position)
        for at, (flag, emptied) in self._losses.items():
            if at > position and flag.state == "standing" and emptied & fields:
                return later[: bisect_left(self._live, at) - bisect_right(self._live, position)]
        return later

    def _damage(self, position: int, event: Reviewed) -> tuple[Flag, set[str]]:
        """Its flag, and the fields that it destroyed."""
        judgement = judgement_of(self._snapshot, event.key, self._rule)
        assert judgement is not None

        def mended_by() -> int | None:
            assert event.anchor is not None
            later = (
                self._while_present(position, {found.field for found in judgement.new_blockers})
                if event.verdict == "broken"
                else self._after(position)
            )
            return edit_mended_by(judgement, self._code(event.anchor), self._code(event.key), later)

        kind: FlagKind = "destroyed" if judgement.verdict == "destroyed" else "broken"
        state, mender = self._state(event, mended_by)
        emptied = {check.field for check in judgement.checked if check.destroyed}
        return Flag(event.key, kind, state, judgement.lost, harm_done(judgement), mender), emptied

    def _save_faults(self, position: int, event: Reviewed) -> Iterator[Flag]:
        assert event.anchor is not None
        stored, saved = self._code(event.anchor), self._code(event.key)
        if OTHER_FILES in saved:  # The files as an agent found them, which no editor wrote.
            return
        if dropped := dropped_fields(stored, saved):
            values = [stored[name] for name in dropped]
            lost = sum(len(value if isinstance(value, str) else json.dumps(value)) for value in values)
            state, mender = self._state(event, lambda: save_mended_by(dropped, self._after(position)))
            yield Flag(event.key, "dropped", state, lost, f"a save dropped {listed(dropped, 3)}", mender)
        if copies := repeated_glue(stored, saved, self._glue_start):
            summary = f"a save left {max(copies.values())} copies of the glue in {listed(list(copies), 3)}"
            yield Flag(event.key, "glue", "past", 0, summary)

    def _failure(self, event: Reviewed) -> Flag:
        state: FlagState = "standing" if event.key in self._stuck_on else "past"
        refine, anchor = recorded(self._snapshot, entry(self._snapshot, event.key))
        attempts = replay(refine, anchor, refine.policy).attempts
        blocked: list[Judgement] = [
            tried.judgement for tried in attempts if tried.blocked and tried.judgement
        ]
        if blocked:
            worst = max(blocked, key=lambda judgement: judgement.lost)
            return Flag(
                event.key, "refused", state, worst.lost, f"{refine.policy} refused: {harm_done(worst)}"
            )
        causes = [cause for tried in reversed(attempts) for cause in (*tried.errors, *tried.reasons)]
        return Flag(
            event.key, "failed", state, 0, f"failed: {causes[0][:200] if causes else 'no cause recorded'}"
        )

    @staticmethod
    def _state(event: Reviewed, find_mender: Callable[[], int | None]) -> tuple[FlagState, int | None]:
        if event.mark == "intended":
            return "intended", None
        if not event.live:
            return "undone" if event.undone else "replaced", None
        mender = find_mender()
        return "standing" if mender is None else "mended", mender

    def _regrown(self, peak: Reviewed, eroded: Reviewed) -> int | None:
        later = self._live[bisect_right(self._live, self._events.index(eroded)) :]
        return next(
            (e.key for e in map(self._events.__getitem__, later) if (e.size or 0) >= (peak.size or 0)), None
        )

    def _passing_runs(self) -> Iterator[list[Reviewed]]:
        """Each run is a version, then the passing refines that were built on it, one upon the other."""
        by_key = {event.key: event for event in self._events}
        run: list[Reviewed] = []
        for event in self._events:
            if event.verdict == "ok" and event.kind == "refine" and event.anchor:
                if run and run[-1].key != event.anchor:
                    yield run
                    run = []
                run = run or [by_key[event.anchor]]
                run.append(event)
        if run:
            yield run

    @cached_property
    def _stuck_on(self) -> set[int]:
        failed = set()
        for event in reversed(self._events):
            if event.status == "published" and event.kind in ("refine", "generate", "clear"):
                break
            if event.status == "failed" and event.kind == "refine":
                failed.add(event.key)
        return failed if len(failed) >= STUCK_AFTER else set()

    @cached_property
    def _live(self) -> list[int]:
        return [
            position for position, event in enumerate(self._events) if event.live and event.size is not None
        ]

    @cached_property
    def _live_code(self) -> Later:
        return [(self._events[at].key, partial(self._code, self._events[at].key)) for at in self._live]

    def _after(self, position: int) -> Later:
        return self._live_code[bisect_right(self._live, position) :]

    def _code(self, event: int) -> StoredFields:
        code = code_of(self._snapshot, event)
        assert code is not None
        return code
