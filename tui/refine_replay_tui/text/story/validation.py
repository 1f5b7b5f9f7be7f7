"""Whether the app works, in words: findings, the render verdict and the rounds of the auto-fix loop."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from refine_replay.model.verdicts import Finding
from refine_replay.verify.backend_runs import BackendRun
from refine_replay.verify.repair.rounds import Rounds
from refine_replay.wording import listed, plural
from refine_replay_tui.signs import BAD, GOOD, NEUTRAL, UNSURE, WARN, Part, Sign, sign_of, signed
from refine_replay_tui.text.story.told import Line, Told, quoted

if TYPE_CHECKING:
    from refine_replay.verify.render.result import Render

_TRIALS = {
    "probe": "A create probe starts the backend on an empty database, sends it a record, and reads that back.",
    "scenario": "A scenario is a saved sequence of requests, replayed after every change of the source.",
}


def finding_lines(findings: Iterable[Finding], sign: Sign | None = None) -> list[Line]:
    lines: list[Line] = []
    for found in findings:
        mark, tone = sign or (NEUTRAL if found.inherited else sign_of(found.severity))
        where = f"{found.field}:{found.line} " if found.line else ""
        lines.append([(f"  {mark} {where}", tone), found.message])
    return lines


def findings_told(label: str, findings: Sequence[Finding] | None) -> Told:
    """`findings` is None until the checks have answered."""

    def told(sign: Sign, note: Part, *lines: Line) -> Told:
        return Told(
            sign, "Findings", note, f"Findings in {label}", lines, findings=findings or (), kind="findings"
        )

    if findings is None:
        return told(sign_of("checking"), ("checking", "unsure"), ["The static checks are running."])
    new = [found for found in findings if not found.inherited]
    inherited = [found for found in findings if found.inherited]
    lines: list[Line] = [["New in this edit:"], *finding_lines(new)] if new else []
    lines = lines or [["The static checks find nothing new in this edit."]]
    if inherited:
        lines += [[], ["Already there before this edit:"], *finding_lines(inherited)]
    for severity, sign in (("blocker", BAD), ("unverified", UNSURE), ("warning", WARN), ("style", NEUTRAL)):
        if count := sum(found.severity == severity for found in new):
            is_noun = severity in ("blocker", "warning")
            return told(
                sign,
                (plural(count, f"new {severity}") if is_noun else f"{count} {severity}", sign.tone),
                *lines,
            )
    return (
        told(NEUTRAL, f"{len(inherited):,} from before", *lines)
        if inherited
        else told(GOOD, "none new", *lines)
    )


def render_told(
    renders: Sequence[tuple[str, "Render | None"]], how_to_run: str, is_running: bool = False
) -> Told:
    """`renders` pairs the label of the output, then of its anchor, with the verdict if there is one."""
    lines: list[Line] = []
    for label, render in renders:
        if render is None:
            lines.append(
                [(f"{label}  ", "strong"), signed("checking") if is_running else ("not rendered", "muted")]
            )
            continue
        mark, tone = sign_of(render.verdict)
        said = "does not open" if render.verdict == "broken" else render.words
        lines.append([(f"{label}  ", "strong"), (f"{mark} {said}", tone)])
        lines += quoted(map(str, render.errors), "warn")
        lines += quoted((f"console.error: {error}" for error in render.console_errors), "muted")
        lines += quoted([f"not loaded: {listed(render.blocked, 3)}"] if render.blocked else [], "muted")
    label, render = renders[0]
    if not is_running and any(each is None for _, each in renders):
        lines += [[], [f"{how_to_run} runs the app in Chromium, with no network. Nothing runs unasked."]]
    word = "checking" if is_running else render.verdict if render else "skipped"
    note = {"ok": "opens", "broken": "does not open", "skipped": "not run"}.get(word, word)
    errors = [found for found in render.findings if found.field] if render else []
    sign = sign_of(word)
    return Told(
        sign, "Render", (note, sign.tone), f"Does {label} open?", lines, findings=errors, kind="render"
    )


def round_told(attempt: Told, rounds: Rounds | None) -> Told:
    """An attempt of an auto-fix run is its original or one of its rounds."""
    if rounds and attempt.attempt == 1:
        count = plural(len(rounds.blockers), "blocker")
        begins: list[Line] = [
            [f"The auto-fix loop begins with {count}:"],
            *finding_lines(rounds.blockers),
            [],
        ]
        return replace(attempt, lines=[*begins, *attempt.lines], findings=rounds.blockers)
    found = (
        next((each for each in rounds.rounds if each.attempt == attempt.attempt), None) if rounds else None
    )
    if found is None:
        return attempt
    lines: list[Line] = [[(f"{found.words}.", "strong")]]
    lines += quoted(
        [": ".join(filter(None, (found.by, found.note)))] if found.by or found.note else [], "muted"
    )
    lines += [["Cleared:"], *finding_lines(found.cleared, GOOD)] if found.cleared else []
    lines += [["Uncovered:"], *finding_lines(found.uncovered)] if found.uncovered else []
    counts = f"-{len(found.cleared)} +{len(found.uncovered)}, {len(found.after)} left"
    note: Part = (counts, "good") if found.effect == "improved" else (found.effect, "warn")
    title, heading = f"Round {found.number}", f"Round {found.number}, attempt {found.attempt}"
    return replace(
        attempt,
        title=title,
        note=note,
        heading=heading,
        lines=[*lines, [], *attempt.lines],
        findings=found.after,
    )


def trial_told(trial: BackendRun, attempt: int) -> Told:
    """A create probe or a scenario, as it ran on what that attempt left."""
    sign = sign_of(trial.verdict)
    said: Line = [(f"{trial.name} {trial.note}.", "strong")]
    lines: list[Line] = [said, [], *quoted(trial.exchanges), [], [(_TRIALS[trial.kind], "muted")]]
    title = trial.kind.capitalize()
    heading = f"{title}, after attempt {attempt}"
    return Told(
        sign,
        title,
        (trial.name, sign.tone),
        heading,
        lines,
        attempt,
        nested=True,
        findings=trial.findings,
        kind="trial",
    )


def stop_told(rounds: Rounds, attempt: int) -> Told:
    sign = WARN if rounds.left else GOOD
    lines: list[Line] = [[(rounds.words, sign.tone)], *finding_lines(rounds.left)]
    note: Part = (rounds.stop or "not recorded", sign.tone)
    return Told(
        sign, "Loop stops", note, "What stopped the auto-fix loop", lines, attempt, findings=rounds.left
    )


def given_up_told(attempt: int) -> Told:
    why = "The auto-fix loop gave up with blockers left. Whether a retry would have mended them is unknown."
    return Told(sign_of("failed"), "Outcome", ("incomplete", "warn"), "Outcome", [[why]], attempt)
