"""Judge each published refine once, and again when its anchor or the rule's revision changes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from refine_replay.checks import rules
from refine_replay.checks.verdicts import Finding, Judgement, RuleName
from refine_replay.snapshot import Snapshot, tasks, verdicts
from refine_replay.snapshot.timeline import app_key
from refine_replay.snapshot.verdicts import Edit, PackedVerdict, Span
from refine_replay.triage.workers import Progress, no_progress, spread

_FEWEST_EVENTS_A_JOB = 64
_MOST_EVENTS_A_JOB = 4000
_JOBS_WANTED = 48


def ensure_judged(
    snapshot: Snapshot, rule: RuleName, *, app: str | None = None, progress: Progress = no_progress
) -> None:
    """Bring the stored verdicts of a rule up to date, for one app or all. What is done survives a kill."""
    task = f"judge {rule}"
    apps = tasks.stale_apps(snapshot, task, str(rules.REVISIONS[rule]))
    if app is not None:
        apps = list({app_key(snapshot, app)}.intersection(apps))
    if not apps:
        return
    changes = tasks.change_counts(snapshot)
    counts = verdicts.event_counts(snapshot, apps)
    done, total = 0, sum(counts.values())
    progress(f"Judging with {rule}", done, total)
    for spans, results in spread(snapshot, partial(_judge_spans, rule=rule), list(jobs_of(counts))):
        with snapshot.writing(derived=True) as connection:
            for span, packed in zip(spans, results, strict=True):
                if tasks.is_unchanged(snapshot, span.app, changes):
                    verdicts.store_verdicts(connection, packed)
                    if span.stop == counts[span.app]:
                        tasks.mark_done(connection, task, span.app)
                done += span.stop - span.start
        progress(f"Judging with {rule}", done, total)


def jobs_of(event_counts: dict[int, int], *, whole_apps: bool = False) -> Iterator[list[Span]]:
    """Jobs of about equal size. An app's events stay in order, since each edit's output is the next's parent."""
    size = min(max(sum(event_counts.values()) // _JOBS_WANTED, _FEWEST_EVENTS_A_JOB), _MOST_EVENTS_A_JOB)
    job: list[Span] = []
    held = 0
    for app, count in event_counts.items():
        step = max(count, 1) if whole_apps else size
        for start in range(0, max(count, 1), step):
            job.append(Span(app, start, min(start + step, count)))
            held += job[-1].stop - start
            if held >= size:
                yield job
                job, held = [], 0
    if job:
        yield job


def _judge_spans(snapshot: Snapshot, spans: list[Span], rule: RuleName) -> list[list[PackedVerdict]]:
    revision = rules.REVISIONS[rule]
    return [
        [
            verdicts.pack(edit.event, _judge(edit, rule))
            for edit in verdicts.unjudged(snapshot, span, rule, revision)
        ]
        for span in spans
    ]


def _judge(edit: Edit, rule: RuleName) -> Judgement:
    if edit.parent is not None and edit.output is not None:
        judgement = rules.judge(edit.parent, edit.output, rule)
    else:
        why = "its code was not recorded" if edit.output is None else "there is no anchor to compare it with"
        judgement = Judgement(rule, rules.REVISIONS[rule], "skipped", skipped=(("", why),))
    # Code that is seen to be gone is gone, whatever else is unknown. Nothing else can be trusted.
    if edit.is_partial and judgement.verdict != "destroyed":
        why = edit.problem or "a field of its anchor is not in the history"
        judgement = replace(
            judgement, verdict="unverified", findings=(Finding("history", "unverified", "", 1, why),)
        )
    return judgement
