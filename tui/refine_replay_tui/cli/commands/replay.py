"""`replay`: print what the Replay screen shows."""

import click

from refine_replay.comparing.policies import Comparison
from refine_replay.model.records import PolicyName
from refine_replay.model.verdicts import RuleName
from refine_replay.refine.policies import DEFAULT_POLICY, POLICIES
from refine_replay.refine.runs import Run
from refine_replay.store import Snapshot, find, previous_tokens, recorded
from refine_replay.store.live_runs import live_runs
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, say_json, warn
from refine_replay_tui.cli.snapshots import open_snapshot, say_if_synthetic
from refine_replay_tui.exits import Exit
from refine_replay_tui.signs import plain
from refine_replay_tui.text.story.answers import cautions, replay_answer
from refine_replay_tui.text.story.decoding import with_answer
from refine_replay_tui.text.story.live import live_json, live_told
from refine_replay_tui.text.story.replay import stories, whereabouts
from refine_replay_tui.text.story.steps import Previous
from refine_replay_tui.text.story.told import printed
from refine_replay_tui.text.story.validation import findings_told, render_told

_LINES_OF_ANSWER = 12


@click.command("replay")
@db_argument
@click.argument("event_id", metavar="ID")
@click.option(
    "--policy",
    type=click.Choice(list(POLICIES)),
    default=DEFAULT_POLICY,
    show_default=True,
    help="The policy whose steps are printed, and which sets the exit status.",
)
@click.option("--answers", "with_answers", is_flag=True, help="Also print each raw answer, word for word.")
@rule_option
@json_option
def command(
    db: str, event_id: str, policy: PolicyName, with_answers: bool, rule: RuleName, as_json: bool
) -> Exit:
    """Replay one refine: why did it end as it did, and would the fix have stopped it?

    Prints every policy's outcome, and the steps of one. No model is called. Policies bring their own rule:
    --rule only judges what they let through. Exit status: 1 blocked or failed, else 3 unknown or
    with its anchor missing from the history, else 0.

    \b
    Example:
      refine-replay replay demo.db booking/r73 --policy guarded
    """
    with open_snapshot(db) as snapshot:
        entry = find(snapshot, event_id)
        comparison = Comparison(*recorded(snapshot, entry))
        warnings = cautions(comparison, entry.problem)
        lives = [comparison.showing(live) for live in live_runs(snapshot, entry.key)]
        if as_json:
            say_if_synthetic(snapshot)
            say_json(
                _as_json(comparison, policy, rule, warnings)
                | {"live": [live_json(each, rule) for each in lives]}
            )
            for warning in warnings:
                warn(f"warning: {warning}")
        else:
            _show(
                snapshot, comparison, policy, rule, previous_tokens(snapshot, entry), warnings, with_answers
            )
            for index, each in enumerate(lives):
                for line in [[], *printed(live_told(each, rule, index))]:
                    say(*line)
    run = comparison.runs[policy]
    if run.blocked_at or run.outcome == "failed":
        return Exit.FOUND
    lacks_its_anchor = comparison.anchor is None and entry.problem and POLICIES[policy].rule
    return Exit.COULD_NOT_TELL if run.outcome == "unknown" or lacks_its_anchor else Exit.FINE


def _as_json(
    comparison: Comparison, policy: PolicyName, rule: RuleName, warnings: list[str]
) -> dict[str, object]:
    def outcome(run: Run) -> dict[str, object]:
        return {"outcome": run.outcome, "assumed": run.assumed, "blocked_at": run.blocked_at}

    event = comparison.event
    return {
        "app": event.app,
        "id": event.id,
        **comparison.runs[policy].as_json(),
        "answer": plain(*replay_answer(comparison, policy, rule)),
        "recorded": {"policy": event.policy, "status": event.status},
        "policies": {name: outcome(run) for name, run in comparison.runs.items()},
        "autofix": comparison.rounds.as_json() if comparison.rounds else None,
        "warnings": warnings,
    }


def _show(
    snapshot: Snapshot,
    comparison: Comparison,
    policy: PolicyName,
    rule: RuleName,
    previous: Previous | None,
    warnings: list[str],
    with_answers: bool,
) -> None:
    from refine_replay.verify.render.renders import Renders

    told = stories(comparison, rule, previous)
    say(*told[policy].answer)
    say(("synthetic · " * snapshot.synthetic, "warn"), *whereabouts(comparison.event))
    for warning in warnings:
        say((f"! {warning}", "warn"))
    say()
    for name, story in told.items():
        sign, words, aside = story.outcome
        label = f"[{name}]" if name == policy else f" {name}"
        say(f"{label:<10}", (f"{sign.mark} {words}", sign.tone), (aside and f" ({aside})", "muted"))
    steps = list(told[policy].steps)
    if comparison.result:
        with Renders(snapshot) as renders:
            stored = [(version.label, renders.stored(version.fields)) for version in comparison.renderable]
        steps += [
            findings_told(comparison.result.label, comparison.findings()),
            render_told(stored, "verify --render"),
        ]
    for step in steps:
        if not step.nested:
            say()
        for line in printed(with_answer(step, None if with_answers else _LINES_OF_ANSWER)):
            say(*line)
