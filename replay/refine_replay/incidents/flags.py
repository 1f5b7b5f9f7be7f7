"""Find what went wrong in one app: damage, faulty saves, failed refines and erosion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from refine_replay.incidents.saves import dropped_fields, save_flags
from refine_replay.incidents.summaries import harm_done
from refine_replay.model.fields import StoredFields
from refine_replay.model.incidents import STATE_OF_STANDING, Flag, FlagState
from refine_replay.model.verdicts import Judgement, RuleName
from refine_replay.refine.replay import replay
from refine_replay.store import Snapshot, code_of, entry, recorded
from refine_replay.store.incidents import LastReview, Reviewed
from refine_replay.store.verdicts import judgement_of
from refine_replay.wording import percent, plural, short_id

if TYPE_CHECKING:
    from refine_replay.incidents.standing.damage import Damage
    from refine_replay.incidents.standing.earlier_blame import EarlierBlame

# A customer is stuck after this many failed refines with none published since.
STUCK_AFTER = 3


class AppReview:
    def __init__(self, snapshot: Snapshot, events: list[Reviewed], rule: RuleName, glue_start: str) -> None:
        self._snapshot, self._events, self._rule, self._glue_start = snapshot, events, rule, glue_start

    def flags(self, last: LastReview | None) -> Iterator[Flag]:
        found = [pair for event in self._events for pair in self._flags_on(event)]
        damages = [damage for _, damage in found if damage]
        assessed = {}
        if damages and self._lineage:
            from refine_replay.incidents.standing.assessment import Assessor

            assessor = Assessor([event.key for event in self._lineage], self._code)
            assessed = assessor.assess(damages, last and self._earlier_blame(last))
        for flag, damage in found:
            if damage in assessed:
                standing, today, preview, mender = assessed[damage]
                state = flag.state if flag.state == "intended" else STATE_OF_STANDING[standing]
                yield replace(
                    flag, state=state, mended_by=mender, standing=standing, today=today, preview=preview
                )
            else:
                yield flag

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
                state = self._state(eroding[-1])
                mended_by = self._regrown(by_id[erosion.since], eroding[-1]) if state == "standing" else None
                state = "mended" if mended_by else state
                yield [
                    Flag(event.key, "eroded", state, erosion.lost, summary, mended_by) for event in eroding
                ]

    def _earlier_blame(self, last: LastReview) -> "EarlierBlame | None":
        from refine_replay.incidents.standing.earlier_blame import EarlierBlame

        later = self._events[last.events :]
        if len(self._lineage) <= len(later) or not all(
            event.live and event.kind == "refine" and event.verdict == "ok" for event in later
        ):
            return None
        return EarlierBlame(self._code(self._lineage[-1 - len(later)].key), last.breaking)

    def _flags_on(self, event: Reviewed) -> Iterator[tuple[Flag, "Damage | None"]]:
        """Each flag, with the damage to assess if it may matter today."""
        state = self._state(event)
        if event.verdict == "destroyed" or (event.verdict == "broken" and event.kind == "refine"):
            judgement = judgement_of(self._snapshot, event.key, self._rule)
            assert judgement is not None
            flag = Flag(event.key, event.verdict, state, judgement.lost, harm_done(judgement))
            yield flag, self._damage(event, judgement)
        elif event.status == "failed" and event.kind == "refine":
            yield self._failure(event), None
        if event.kind == "save" and event.anchor and event.size is not None:
            stored, saved = self._code(event.anchor), self._code(event.key)
            for flag in save_flags(event.key, stored, saved, self._glue_start):
                if flag.kind == "dropped":
                    yield replace(flag, state=state), self._damage(event, None, dropped_fields(stored, saved))
                else:
                    yield flag, None

    def _damage(
        self, event: Reviewed, judgement: Judgement | None, dropped: Sequence[str] = ()
    ) -> "Damage | None":
        from refine_replay.incidents.standing.damage import Damage

        if not (event.live or event.undone):
            return None
        assert event.anchor is not None
        request = entry(self._snapshot, event.key).request if event.live else None
        is_confirmed = event.mark == "confirmed"
        return Damage(
            event.key, short_id(event.id), request, is_confirmed, event.anchor, self._code, judgement, dropped
        )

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
    def _state(event: Reviewed) -> FlagState:
        """As far as its mark and its place in the history tell."""
        if event.mark == "intended":
            return "intended"
        return "standing" if event.live else "undone" if event.undone else "replaced"

    def _regrown(self, peak: Reviewed, eroded: Reviewed) -> int | None:
        later = self._lineage[self._lineage.index(eroded) + 1 :]
        return next((event.key for event in later if (event.size or 0) >= (peak.size or 0)), None)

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
    def _lineage(self) -> list[Reviewed]:
        return [event for event in self._events if event.live and event.size is not None]

    def _code(self, event: int) -> StoredFields:
        code = code_of(self._snapshot, event)
        assert code is not None
        return code
