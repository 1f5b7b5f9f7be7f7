"""Keep a snapshot's incidents up to date with its events, its marks, the rules and the settings."""

import json
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeAlias

from refine_replay.checks import rules
from refine_replay.checks.verdicts import RuleName
from refine_replay.history.incidents import Flag, Incident
from refine_replay.history.records import Mark, MarkState
from refine_replay.settings import Settings, load_settings
from refine_replay.snapshot import Snapshot, tasks
from refine_replay.snapshot.incidents import events_to_review, flags_in, store_incidents
from refine_replay.snapshot.marks import set_marks
from refine_replay.snapshot.timeline import app_key
from refine_replay.snapshot.verdicts import Span, event_counts
from refine_replay.triage.workers import Progress, no_progress, spread

# Raise it with any change to how flags or incidents are found: snapshots are then reviewed again.
_REVISION = 1

_Found: TypeAlias = list[tuple[Incident, list[Flag]]]


def is_reviewed(snapshot: Snapshot, rule: RuleName) -> bool:
    return tasks.is_current(snapshot, f"review {rule}", _stamp(load_settings()))


def events_awaiting_review(snapshot: Snapshot, rule: RuleName) -> int:
    apps = tasks.stale_apps(snapshot, f"review {rule}", _stamp(load_settings()))
    return sum(event_counts(snapshot, apps).values())


def ensure_reviewed(
    snapshot: Snapshot, rule: RuleName, *, app: str | None = None, progress: Progress = no_progress
) -> None:
    """Judge what is new, then find the incidents, of one app or all."""
    from refine_replay.triage.judging import ensure_judged, jobs_of

    settings, task = load_settings(), f"review {rule}"
    apps = tasks.stale_apps(snapshot, task, _stamp(settings))
    if app is not None:
        apps = list({app_key(snapshot, app)}.intersection(apps))
    if not apps:
        return
    changes, counts = tasks.change_counts(snapshot), event_counts(snapshot, apps)
    ensure_judged(snapshot, rule, app=app, progress=progress)
    done, total = 0, sum(counts.values())
    progress("Finding incidents", done, total)
    jobs = list(jobs_of(counts, whole_apps=True))
    for spans, results in spread(snapshot, partial(_review_apps, rule=rule, settings=settings), jobs):
        with snapshot.writing(derived=True) as connection:
            for span, found in zip(spans, results, strict=True):
                if tasks.is_unchanged(snapshot, span.app, changes):
                    store_incidents(connection, span.app, rule, found)
                    tasks.mark_done(connection, task, span.app)
                done += span.stop
        progress("Finding incidents", done, total)


def mark_incident(snapshot: Snapshot, incident: Incident, state: MarkState | None, note: str = "") -> None:
    """Mark every event of an incident; None takes the mark off."""
    mark_events(snapshot, incident.app, [flag.event for flag in flags_in(snapshot, incident)], state, note)


def mark_events(
    snapshot: Snapshot, app: str, events: list[int], state: MarkState | None, note: str = ""
) -> None:
    set_marks(snapshot, app, events, Mark(state, note, datetime.now(UTC)) if state else None)


def _stamp(settings: Settings) -> str:
    return json.dumps([_REVISION, rules.REVISIONS, settings.incident_gap_hours, settings.glue_start])


def _review_apps(snapshot: Snapshot, spans: list[Span], rule: RuleName, settings: Settings) -> list[_Found]:
    from refine_replay.triage.flags import AppReview
    from refine_replay.triage.grouping import incident_of, runs_of

    results = []
    for span in spans:
        events = events_to_review(snapshot, span.app, rule)
        by_key = {event.key: event for event in events}
        review = AppReview(snapshot, events, rule, settings.glue_start)
        runs = [
            *runs_of(review.flags(), by_key, timedelta(hours=settings.incident_gap_hours)),
            *review.erosions(),
        ]
        results.append([(incident_of(flags, by_key), flags) for flags in runs])
    return results
