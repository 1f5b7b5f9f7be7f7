"""What `verify` prints: the answer first, then the findings, then what was and was not run."""

import shlex
from collections import Counter

from refine_replay.model.verdicts import Finding
from refine_replay.verify.fixing import EVENT_ID, Fixed
from refine_replay.verify.render import Render
from refine_replay.verify.requirements.ledger import Ledger
from refine_replay.verify.verification import Verification, verdict_of
from refine_replay.wording import listed, plural
from refine_replay_tui.cli.output import say
from refine_replay_tui.signs import sign_of

_NOUNS = {
    "blocker": "blocker",
    "unverified": "unverified check",
    "warning": "warning",
    "style": "note on style",
}


def show_verification(verification: Verification) -> None:
    counts = Counter(found.severity for found in verification.findings)
    counted = [
        plural(n, _NOUNS[kind], "notes on style" if kind == "style" else None) for kind, n in counts.items()
    ]
    verdict = verification.verdict
    say((f"{verdict.upper()}: {listed(counted) or 'no findings'}.", sign_of(verdict).tone))
    if verification.findings:
        say()
    for found in verification.findings:
        say(_line(found))
    say()
    if verification.render:
        _show_render(verification.render)
    else:
        say("– render: not run (--render opens the app)")
    if not verification.tools:
        why = (
            "not run (--toolchain runs the app's tools)" if verification.tools is None else "no tool applies"
        )
        say(f"– toolchain: {why}")
    for run in verification.tools or ():
        verdict = verdict_of(run.findings)
        say(f"{sign_of(verdict).mark} {run.tool}{f' ({run.field})' if run.field else ''}: {verdict}")
        for trial in run.trials:
            said = trial.note if trial.verdict == "ok" else f"is {trial.verdict}"
            say(
                f"    {sign_of(trial.verdict).mark} {'' if trial.kind == 'probe' else 'scenario '}{trial.name} {said}"
            )
            for exchange in trial.exchanges if trial.verdict != "ok" else ():
                say((f"        {exchange}", "muted"))
    if verification.ledger and verification.ledger.entries:
        _show_ledger(verification.ledger)


def show_fixed(fixed: Fixed) -> None:
    rounds = fixed.run.rounds
    say()
    say((f"Auto-fix: {rounds.words}", "strong"))
    for each in rounds.rounds:
        say(f"  {each.words} ({each.by}{each.note and ': '}{each.note})")
        for word, findings in (("cleared", each.cleared), ("uncovered", each.uncovered)):
            for found in findings:
                say(f"    {word:<9} {_place(found)}{found.message}")
    say(f"Wrote {fixed.out}, with {f'changes to {listed(fixed.changed)}' if fixed.changed else 'no change'}.")
    if fixed.unwritten:
        say(f"Not written as files: {listed([f'{name} ({why})' for name, why in fixed.unwritten.items()])}.")
    if rounds.rounds:
        say(f"Step through the rounds: refine-replay {shlex.quote(str(fixed.history))} {EVENT_ID}")


def _show_render(render: Render) -> None:
    said = {"ok": "the app opens", "broken": "the app does not open", "unverified": "unverified"}[
        render.verdict
    ]
    say(f"{sign_of(render.verdict).mark} render: {said}")
    for error in render.errors if render.verdict == "unverified" else ():
        say(f"    not blamed on the app: {error}")
    for error in render.console_errors:
        say(f"    console.error: {error}")
    if render.blocked:
        say(f"    not loaded: {listed(render.blocked)}")


def _show_ledger(ledger: Ledger) -> None:
    met = [each for each in ledger.entries if each.state == "met"]
    mark = sign_of(verdict_of(ledger.findings)).mark
    say(f"{mark} requirements: {len(met):,} of {len(ledger.entries):,} met, by the judge's checked evidence")
    for each in met:
        say(
            f"    {sign_of('ok').mark} {each.requirement.id} {each.requirement.text} ({each.field}:{each.line})"
        )


def _line(found: Finding) -> str:
    return f"{_place(found)}{found.severity}: {found.message} ({found.check})"


def _place(found: Finding) -> str:
    return f"{found.field}:{found.line}: " if found.line else found.field and f"{found.field}: "
