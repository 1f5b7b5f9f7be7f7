"""`trial`: run a user's own guard over a whole history."""

from typing import Any

import click

from refine_replay.fleet.trial import run_trial
from refine_replay.model.verdicts import RuleName
from refine_replay.programs import DEFAULT_TIMEOUT
from refine_replay.store import Snapshot, entry
from refine_replay.store.trials import TrialMeasure, guard_verdict, latest_trial, refines_in_trial
from refine_replay.store.verdicts import judgement_of
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, say_json, say_table
from refine_replay_tui.cli.progress import progress_line
from refine_replay_tui.cli.snapshots import open_snapshot, say_if_synthetic
from refine_replay_tui.exits import Exit
from refine_replay_tui.signs import Part, signed
from refine_replay_tui.text.fleet.layout import table_lines
from refine_replay_tui.text.fleet.trial import guard_said, trial_answer, trial_table

_LISTS: dict[TrialMeasure, str] = {
    "missed": "Missed",
    "extra": "Blocked by it alone",
    "unanswered": "No answer",
}
_MOST_LISTED = 10


@click.command("trial")
@db_argument
@click.option(
    "--guard", required=True, metavar="G", help="Your guard: package.module:function, or a command."
)
@click.option(
    "--timeout", default=DEFAULT_TIMEOUT, show_default=True, help="Seconds for one answer of a command."
)
@rule_option
@json_option
def command(db: str, guard: str, timeout: float, rule: RuleName, as_json: bool) -> Exit:
    """Run your own guard on every published refine, beside our rule.

    A function takes (parent, output) and returns a verdict. A command reads {"rule", "parent", "output"} and
    prints {"verdict": "destroyed"}. The Fleet screen shows the latest trial. Exits 1 if the two differ, and 3 if
    they do not but some refine has no answer.

    \b
    Example:
      refine-replay trial history.db --guard myapp.guard:verdict
    """
    with open_snapshot(db) as snapshot:
        say_if_synthetic(snapshot)
        with progress_line() as progress:
            run_trial(snapshot, guard, rule, timeout, progress)
        trial = latest_trial(snapshot, rule)
        assert trial is not None
        counts = {measure: count for (measure, cohort), count in trial.counts.items() if cohort == "all"}
        if as_json:
            lists = {
                measure: [_as_json(snapshot, key, rule) for key in refines_in_trial(snapshot, rule, measure)]
                for measure in _LISTS
            }
            kept = {"kept": trial.counts["refines", "kept"], "blocked_kept": trial.counts["blocked", "kept"]}
            say_json({"guard": guard, "rule": rule, **counts, **kept, **lists})
        else:
            say(*trial_answer(trial, rule))
            say()
            for line in table_lines(trial_table(trial, rule)):
                say(*line)
            for measure in _LISTS:
                _list(snapshot, rule, measure)
    if counts["missed"] or counts["extra"]:
        return Exit.FOUND
    return Exit.COULD_NOT_TELL if counts["unanswered"] or not counts["refines"] else Exit.FINE


def _list(snapshot: Snapshot, rule: RuleName, measure: TrialMeasure) -> None:
    def row(key: int) -> list[Part]:
        event, ours, theirs = (
            entry(snapshot, key),
            judgement_of(snapshot, key, rule),
            guard_verdict(snapshot, key),
        )
        return [
            f"{event.app}/{event.short_id}",
            signed(ours.verdict) if ours else "",
            guard_said(theirs) if theirs else "",
        ]

    if keys := refines_in_trial(snapshot, rule, measure):
        say()
        say_table((_LISTS[measure], rule, "Your guard"), [row(key) for key in keys[:_MOST_LISTED]])
        if len(keys) > _MOST_LISTED:
            say(
                (
                    f"and {len(keys) - _MOST_LISTED:,} older ones, which --json and the Fleet screen list",
                    "muted",
                )
            )


def _as_json(snapshot: Snapshot, key: int, rule: RuleName) -> dict[str, Any]:
    event, ours, theirs = (
        entry(snapshot, key),
        judgement_of(snapshot, key, rule),
        guard_verdict(snapshot, key),
    )
    return {
        "app": event.app,
        "id": event.id,
        "label": event.label,
        "undone": event.undone,
        "verdict": ours and ours.verdict,
        "guard_verdict": theirs and theirs.verdict,
        "problem": theirs and theirs.problem,
    }
