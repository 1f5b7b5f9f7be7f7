"""Keep a snapshot's incidents up to date with its events, its marks, the rules and the settings."""

import json
from datetime import UTC, datetime, timedelta
from functools import partial

from refine_replay.checks import rules
from refine_replay.incidents.judging import judging
from refine_replay.model.entries import Entry
from refine_replay.model.incidents import Flag, Incident
from refine_replay.model.records import Mark, MarkState
from refine_replay.model.verdicts import RuleName
from refine_replay.settings import Settings, load_settings
from refine_replay.store import Snapshot, code_of
from refine_replay.store.incidents import (
    Review,
    digest_of,
    events_to_review,
    flags_in,
    flags_on,
    last_review,
    store_review,
)
from refine_replay.store.marks import set_marks
from refine_replay.store.origins import partly_read
from refine_replay.store.tasks import stale_apps
from refine_replay.store.timeline import app_key
from refine_replay.store.upkeep.task import Task
from refine_replay.store.verdicts import Span

# Raise it with any change to how flags or incidents are found: snapshots are then reviewed again.
_REVISION = 9


def reviewing(rule: RuleName) -> Task:
    """Judge what is new, then find the incidents."""
    settings = load_settings()
    return Task(
        name=f"review {rule}",
        stamp=json.dumps([_REVISION, rules.REVISIONS, settings.incident_gap_hours, settings.glue_start]),
        doing="Finding incidents",
        work=partial(_review_app, rule=rule, settings=settings),
        store=partial(store_review, rule=rule),
        needs=(judging(rule),),
        whole_apps=True,
    )


def is_reviewed(snapshot: Snapshot, app: str, rule: RuleName) -> bool:
    if partly_read(snapshot):
        return False
    task = reviewing(rule)
    return task.is_done(snapshot) or app_key(snapshot, app) not in stale_apps(snapshot, task.name, task.stamp)


def known_flags(snapshot: Snapshot, event: Entry, rule: RuleName) -> list[Flag]:
    """An event's flags, without waiting for its app to be reviewed. Until then, only a save's own faults."""
    from refine_replay.incidents.saves import save_flags

    if is_reviewed(snapshot, event.app, rule):
        return flags_on(snapshot, event.key, rule)
    stored, saved = code_of(snapshot, event.anchor or 0), code_of(snapshot, event.key)
    if event.kind != "save" or stored is None or saved is None:
        return []
    return list(save_flags(event.key, stored, saved, load_settings().glue_start))


def mark_incident(snapshot: Snapshot, incident: Incident, state: MarkState | None, note: str = "") -> None:
    """Mark every event of an incident; None takes the mark off."""
    mark_events(snapshot, incident.app, [flag.event for flag in flags_in(snapshot, incident)], state, note)


def mark_events(
    snapshot: Snapshot, app: str, events: list[int], state: MarkState | None, note: str = ""
) -> None:
    set_marks(snapshot, app, events, Mark(state, note, datetime.now(UTC)) if state else None)


def _review_app(snapshot: Snapshot, span: Span, rule: RuleName, settings: Settings) -> Review:
    from refine_replay.incidents.flags import AppReview
    from refine_replay.incidents.grouping import incident_of, runs_of

    events = events_to_review(snapshot, span.app, rule)
    by_key = {event.key: event for event in events}
    revisions = (_REVISION, rules.REVISIONS)
    last = last_review(snapshot, span.app, rule, events, revisions)
    review = AppReview(snapshot, events, rule, settings.glue_start)
    runs = [
        *runs_of(review.flags(last), by_key, timedelta(hours=settings.incident_gap_hours)),
        *review.erosions(),
    ]
    incidents = [(incident_of(flags, by_key), flags) for flags in runs]
    return Review(incidents, len(events), digest_of(events, revisions) if incidents else None)
