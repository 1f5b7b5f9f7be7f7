"""Group an app's flags into incidents, and rank them."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from refine_replay.model.incidents import DAMAGE_KINDS, FLAG_KINDS, URGENCY, Flag, Incident, IncidentState
from refine_replay.store.incidents import Reviewed


def runs_of(flags: Iterable[Flag], events: dict[int, Reviewed], gap: timedelta) -> Iterator[list[Flag]]:
    """Flags in order, cut wherever more than `gap` passes between two."""
    run: list[Flag] = []
    previous = None
    for flag in flags:
        at = datetime.fromisoformat(events[flag.event].at)
        if previous is not None and abs(at - previous) > gap:
            yield run
            run = []
        run.append(flag)
        previous = at
    if run:
        yield run


def incident_of(flags: list[Flag], events: dict[int, Reviewed]) -> Incident:
    members = [events[key] for key in dict.fromkeys(flag.event for flag in flags)]
    state = _state(flags)
    unmarked = [flag for flag in flags if flag.state != "intended"] or flags
    cause = _gravest(
        [flag for flag in flags if flag.standing == "breaks" and flag.state == "standing"]
        or [flag for flag in flags if flag.state == "standing"]
        or [flag for flag in flags if flag.state == "requested"]
        or unmarked
    )
    # A customer who restores and asks again loses the same code again. The story starts with the first time.
    worst = next(
        flag for flag in unmarked if flag is cause or (flag.state == "undone" and _is_same_loss(cause, flag))
    )
    # An event that joins a marked incident is not marked, and so opens it again.
    marked = members[-1] if all(member.mark for member in members) else None
    mark = marked.mark if marked else None
    times = [datetime.fromisoformat(member.at) for member in members]
    return Incident(
        urgency=0 if mark in ("resolved", "intended") else URGENCY[state],
        lost=0 if worst.kind == "broken" else worst.lost,
        kind=cause.kind,
        state=state,
        events=len(members),
        first_event=members[0].key,
        worst_event=worst.event,
        first_at=min(times),
        last_at=max(times),
        model=events[worst.event].model,
        summary=worst.summary,
        mark=mark,
        note=marked.note if marked else None,
        standing=cause.standing,
        today=cause.today,
        cause_event=cause.event,
    )


def _state(flags: list[Flag]) -> IncidentState:
    if any(flag.is_standing_damage for flag in flags):
        return "damaged"
    if standing := [flag for flag in flags if flag.state == "standing"]:
        return "eroded" if standing[0].kind == "eroded" else "stuck"
    harm = [flag for flag in flags if flag.kind in (*DAMAGE_KINDS, "eroded")]
    if not harm:
        return "past"
    if any(flag.state == "requested" for flag in harm):
        return "requested"
    return "intended" if all(flag.state == "intended" for flag in harm) else "recovered"


def _gravest(flags: list[Flag]) -> Flag:
    """Where much the same loss came again and again, the first time that it did."""
    gravest = min(flags, key=lambda flag: (FLAG_KINDS.index(flag.kind), -flag.lost))
    return next((flag for flag in flags if _is_same_loss(flag, gravest)), gravest)


def _is_same_loss(one: Flag, other: Flag) -> bool:
    return one.kind == other.kind == "destroyed" and abs(one.lost - other.lost) < other.lost / 4
