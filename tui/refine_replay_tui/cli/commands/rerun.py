"""`rerun`: ask a live model for what a replay cannot know."""

from pathlib import Path
from typing import Any

import click

from refine_replay import limits
from refine_replay.comparing.policies import Comparison
from refine_replay.errors import InputError
from refine_replay.model.fields import text_of
from refine_replay.model.records import PolicyName
from refine_replay.model.verdicts import RuleName
from refine_replay.programs import program_named
from refine_replay.refine.live import ask_live
from refine_replay.refine.live_models import KEY_VARIABLE, EndpointModel, ProgramModel
from refine_replay.refine.policies import DEFAULT_POLICY, POLICIES
from refine_replay.refine.steps import ModelCall
from refine_replay.sources.folders import read_text
from refine_replay.store import find, recorded
from refine_replay.store.live_runs import store_live_run
from refine_replay.wording import plural
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, say_json, warn
from refine_replay_tui.cli.snapshots import open_snapshot, say_if_synthetic
from refine_replay_tui.exits import Exit
from refine_replay_tui.text.story.live import live_json, live_told
from refine_replay_tui.text.story.told import printed


@click.command("rerun")
@db_argument
@click.argument("event_id", metavar="ID")
@click.option("--command", "program", metavar="CMD", help="The model: a command, or package.module:function.")
@click.option("--endpoint", metavar="URL", help="The model: an OpenAI-compatible API, with --model.")
@click.option("--model", metavar="M", help="The model's name.")
@click.option("--policy", type=click.Choice(list(POLICIES)), default=DEFAULT_POLICY, show_default=True)
@click.option("--fresh", is_flag=True, help="Ask for every attempt, and use none of the recorded ones.")
@click.option("--times", type=click.IntRange(1, 1000), default=1, metavar="N", help="Run it this often.")
@click.option("--prompt", type=click.Path(path_type=Path), help="A file with your own system prompt.")
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="The longest answer of an endpoint.")
@click.option("--key-variable", metavar="NAME", help=f"The variable that holds the key [{KEY_VARIABLE}].")
@click.option("--timeout", default=600.0, show_default=True, help="Seconds for one answer.")
@rule_option
@json_option
def command(
    db: str,
    event_id: str,
    policy: PolicyName,
    fresh: bool,
    times: int,
    rule: RuleName,
    as_json: bool,
    **about_the_model: Any,
) -> Exit:
    """Replay a refine, and ask a live model for each attempt that is assumed or was never recorded.

    This sends the request and the app's code to that model. A command reads {"request", "scope", "fields",
    "feedback"} and prints an answer. The run is kept beside the record, and Replay shows it. Exit status: 3 if
    the model gave no answer, else 1 if an attempt was blocked or lost code, or the refine fails.

    \b
    Examples:
      refine-replay rerun history.db booking/r73 --command ./ask-model.sh
      refine-replay rerun history.db booking/r73 --endpoint URL --model M --fresh --times 5
    """
    model = _model(**about_the_model)
    with open_snapshot(db) as snapshot:
        say_if_synthetic(snapshot)
        entry = find(snapshot, event_id)
        comparison = Comparison(*recorded(snapshot, entry))
        if entry.problem and comparison.anchor is None:
            raise InputError(f"the code that this refine was built on is not known: {entry.problem}")
        with snapshot.writing():  # Find out now, and not after paying for an answer, that it cannot be kept.
            pass

        def asking(call: ModelCall) -> None:
            code = plural(sum(len(text_of(call.fields, name)) for name in call.fields), "character")
            warn(f"Attempt {call.number}: sending the request and {code} of code to {model.destination}")

        shown = []
        for _ in range(times):
            live = ask_live(
                comparison.event,
                comparison.anchor,
                policy,
                model,
                fresh=fresh,
                asking=asking,
                judge=comparison.judge,
            )
            shown.append(comparison.showing(live))
            if live.answers:
                store_live_run(snapshot, entry.key, live)
            if live.problem or not live.answers:
                break
        _report(shown, rule, as_json)
        runs = [each.shown_run[1] for each in shown]
        is_lost = any(each.live_model_lost_code(rule) for each in shown)
    if live.problem:
        warn(f"error: {live.problem}")
        return Exit.COULD_NOT_TELL
    return (
        Exit.FOUND if is_lost or any(run.blocked_at or run.outcome == "failed" for run in runs) else Exit.FINE
    )


def _model(
    program: str | None,
    endpoint: str | None,
    model: str | None,
    prompt: Path | None,
    max_tokens: int | None,
    key_variable: str | None,
    timeout: float,
) -> ProgramModel | EndpointModel:
    text = _read_prompt(prompt) if prompt else None
    if program is not None and endpoint is None:
        if max_tokens or key_variable:
            raise InputError("--max-tokens and --key-variable are for an --endpoint")
        return ProgramModel(program_named(program, timeout=timeout), model, text)
    if program is None and endpoint is not None and model:
        return EndpointModel(
            endpoint, model, text, timeout=timeout, max_tokens=max_tokens, key_variable=key_variable
        )
    raise InputError("name one model: --command CMD, or --endpoint URL with --model M")


def _read_prompt(path: Path) -> str:
    text = read_text(str(path), limits.FIELD_CHARACTERS).removeprefix("\ufeff")
    if not text.strip():
        raise InputError(f"the prompt file {path} is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _report(shown: list[Comparison], rule: RuleName, as_json: bool) -> None:
    (live, run), event = shown[-1].shown_run, shown[-1].event
    answered = [each for each in shown if each.shown_run[0].answers]
    lost = sum(each.live_model_lost_code(rule) for each in answered)
    if as_json:
        counts = {"runs": [live_json(each, rule) for each in answered], "lost": lost, "problem": live.problem}
        say_json({"app": event.app, "id": event.id, **live_json(shown[-1], rule), **counts})
    elif not (answered or live.problem):
        say(
            f"No model was asked: under {live.policy}, the record alone ends as {run.outcome}. --fresh asks anyway."
        )
    elif answered:
        for index, each in enumerate(answered):
            for line in printed(live_told(each, rule, index)):
                say(*line)
            say()
        unusable = sum(not any(t.live and t.fields for t in each.shown_run[1].attempts) for each in answered)
        say(
            (
                f"The model lost code in {lost:,} of {plural(len(answered), 'run')}",
                "bad" if lost else "strong",
            ),
            (f", and gave no usable answer in {unusable:,}" * bool(unusable), "unsure"),
            ". The Replay screen has every step.",
        )
