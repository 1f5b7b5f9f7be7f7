"""The report's parts on one app."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from refine_replay.checks.rules import DEFAULT_RULE
from refine_replay.fleet.dossier import AppDossier, Case
from refine_replay.incidents.story import Story
from refine_replay.model.entries import Entry
from refine_replay.model.incidents import DAMAGE_KINDS, FlagKind
from refine_replay.model.verdicts import RuleName
from refine_replay.refine.policies import POLICIES
from refine_replay.verify.render.result import Render
from refine_replay.wording import duration, listed, plural, size, when
from refine_replay_tui.report.document import (
    Bar,
    Bars,
    Block,
    Command,
    Figures,
    Grid,
    Paragraph,
    Picture,
    Pictures,
    Steps,
)
from refine_replay_tui.signs import Part, Sign, sign_of
from refine_replay_tui.text import incidents as words
from refine_replay_tui.text.story.answers import cautions, outcome_of, replay_answer
from refine_replay_tui.text.story.steps import Narrator
from refine_replay_tui.text.story.told import Line

_EVENTS_BEFORE, _EVENTS_AFTER, _MOST_EVENTS, _MOST_DISCARDED, _MOST_LINES = 3, 3, 24, 25, 40
_LONGEST_REQUEST = 600
_DEEDS: dict[FlagKind, tuple[str, str]] = {
    "destroyed": ("edit", "destroyed code"),
    "broken": ("edit", "broke the app"),
    "dropped": ("save", "dropped fields"),
    "refused": ("refine", "met a guard's refusal"),
    "failed": ("refine", "failed"),
    "eroded": ("edit", "eroded the code"),
    "glue": ("save", "piled up glue"),
}


def gist(app: AppDossier, rule: RuleName) -> list[tuple[str, Line]]:
    """For a reader who goes no further."""
    said: list[tuple[str, Line]] = []
    if (case := app.case) and case.culprit.key in case.replays:
        said += [("Cause", _as_it_ran(case, rule)), ("Guards", _blocked(case))]
    return [*said, ("To do", words.recovery_answer(app.recovery))] if app.recovery.damage else said


def what_happened(app: AppDossier, redact: bool) -> list[Block]:
    case, story = app.case, app.story
    span = f"from {when(app.history[0].at)} to {when(app.history[-1].at)}"
    extent = f"The history has {plural(len(app.history), 'event')}, {span}.{words.unjudged_words(story.verdict_counts)}"
    if case is None:
        return [Paragraph([f"No incident was found. {extent}"])]
    incident, culprit = case.incident, case.culprit
    during = app.history[case.events[0].seq : case.events[-1].seq + 1]
    flags = [story.flags[event.key][0] for event in case.events]
    figures = [
        (f"{count:,}", f"{_DEEDS[kind][0]}{'s' * (count > 1)} {_DEEDS[kind][1]}")
        for kind, count in Counter(flag.kind for flag in flags).items()
    ]
    is_loss = incident.kind in (*DAMAGE_KINDS, "eroded")
    if most := max((flag.lost for flag in flags if (flag.kind != "refused") == is_loss), default=0):
        figures.insert(0, (f"{most:,}", f"characters {'lost' if is_loss else 'kept from loss'} at the worst"))
    if by_hand := sum(event.kind in ("restore", "save") for event in during):
        figures.append((f"{by_hand:,}", "restores and saves meanwhile"))
    lasted = f", and went on for {duration(incident.last_at - incident.first_at)}" * (len(flags) > 1)
    on = f", on {culprit.model}" if culprit.model else ""
    blocks: list[Block] = [
        Figures(figures),
        Paragraph(
            [
                f"The incident began at {when(incident.first_at)} with {case.events[0].short_id}{lasted}. ",
                f"{words.STATE_MEANINGS[incident.state].capitalize()}. The edit to look at is {culprit.short_id}{on}: ",
                *words.flag_sentence(story.flags[culprit.key][0], story),
                ".",
            ]
        ),
    ]
    if incident.today and incident.cause_event != culprit.key:
        blocks.append(Paragraph([f"Today, {incident.today}."]))
    if request := (culprit.request or "").strip():
        cut = "…" * (len(request) > _LONGEST_REQUEST)
        blocks.append(Paragraph(["The user had asked: ", (f"“{request[:_LONGEST_REQUEST]}{cut}”", "accent")]))
    if case.renders:
        blocks.append(Pictures([_picture(label, render, case, redact) for label, render in case.renders]))
    if incident.mark:
        blocks.append(
            Paragraph([f"It is marked {incident.mark}", f": {incident.note}" if incident.note else "."])
        )
    more = len(story.incidents) - 1
    blocks.append(Paragraph([extent, f" The app has had {plural(more, 'other incident')}." if more else ""]))
    return blocks


def timeline(app: AppDossier) -> list[Block]:
    story, history = app.story, app.history
    bars, in_effect = [], 0
    for event in history:
        in_effect = 0 if event.kind == "clear" else in_effect if event.size is None else event.size
        mark, tone = _sign(event, story)
        divider = event.model if event.key in story.switches else None
        bars.append(Bar(in_effect, f"{event.short_id[:12]} · {event.at:%m-%d}", tone, mark, divider or ""))
    meanings = {
        "★": "last good",
        "✗": "destroyed or dropped",
        "!": "broken, or piled-up glue",
        "⊘": "failed",
        "↘": "eroded",
    }
    meanings |= {sign.mark: kind for kind, sign in words.KIND_SIGNS.items()}
    legend = ", ".join(
        f"{mark} {meaning}" for mark, meaning in meanings.items() if any(b.sign == mark for b in bars)
    )
    caption = f"The app's size in characters, event by event.{f' {legend}.' if legend else ''}"

    start, stop = max(0, len(history) - _MOST_EVENTS // 2), len(history)
    if app.case:
        start = max(0, app.case.events[0].seq - _EVENTS_BEFORE, app.case.culprit.seq - _MOST_EVENTS + 10)
        stop = min(start + _MOST_EVENTS, app.case.events[-1].seq + _EVENTS_AFTER + 1, stop)
    rows: list[list[Line]] = [
        [
            [when(event.at)],
            [event.short_id],
            [words.kind_word(event)],
            [size(event.size) if event.size is not None else ""],
            [words.size_change(event)],
            [words.verdict_word(event, story.event(event.key).verdict, story.flags.get(event.key, ()))],
            words.event_words(event, story),
        ]
        for event in history[start:stop]
    ]
    which = f"Events {start + 1:,} to {stop:,} of {len(history):,}." if len(rows) < len(history) else ""
    return [
        Bars(caption, bars, size(int(max(bar.value for bar in bars)))),
        Grid(["Time", "Id", "Kind", ">Size", ">Change", "Verdict", "Request"], rows, which),
    ]


def cause(app: AppDossier, rule: RuleName, redact: bool) -> list[Block]:
    if (case := app.case) is None:
        return []
    culprit = case.culprit
    comparison = case.replays.get(culprit.key)
    if comparison is None:
        faults = [Paragraph(words.flag_sentence(flag, app.story)) for flag in app.story.flags[culprit.key]]
        return [Paragraph([f"{culprit.short_id} is a {culprit.kind}: no model ran."]), *faults]
    steps = Narrator(comparison, culprit.policy, rule, case.previous_tokens).tell()
    # A step's row holds only counts, ids and the names of fields. Its explanation may quote anything.
    steps = [replace(step, lines=() if redact else _abridged(step.lines)) for step in steps]
    return [
        Paragraph(_as_it_ran(case, rule)),
        *(Paragraph([(caution, "warn")]) for caution in cautions(comparison, culprit.problem)),
        Steps(steps),
    ]


def policies(app: AppDossier, rule: RuleName) -> list[Block]:
    if app.case is None or not app.case.replays:
        return []
    replays = app.case.replays
    rows: list[list[Line]] = []
    for key, comparison in replays.items():
        outcomes = (outcome_of(comparison, policy, rule) for policy in POLICIES)
        cells: list[Line] = [
            [(f"{sign.mark} {said}", sign.tone), (aside and f" ({aside})", "muted")]
            for sign, said, aside in outcomes
        ]
        rows.append([[app.story.short_id(key)], *cells])
    return [
        Paragraph(_blocked(app.case)),
        Grid(["Refine", *POLICIES], rows),
        Paragraph(
            [
                (
                    "legacy never looks at the parent; guarded adds the names-size rule, and strict the substance "
                    "rule. Each refine is replayed on its recorded anchor, and no model is called. Unknown: the policy "
                    "wants a retry that was never recorded. Assumed: a recorded attempt only stands in for one.",
                    "muted",
                )
            ]
        ),
    ]


def restoring(app: AppDossier, snapshot_name: str, rule: RuleName) -> list[Block]:
    recovery, story = app.recovery, app.story
    blocks: list[Block] = [Paragraph(words.recovery_answer(recovery)), Paragraph([recovery.why])]
    blocks += [Paragraph([(caution, "warn")]) for caution in recovery.cautions]
    if recovery.version is None:
        return blocks
    before = app.case.before if app.case and recovery.damage else None
    if before and before.key != recovery.version.key:
        blocks.append(
            Paragraph([f"The version just before this incident is {before.short_id} of {when(before.at)}."])
        )
    options = ["--out", "recovered", *(["--rule", rule] if rule != DEFAULT_RULE else [])]
    names = [*["--"] * (story.app.startswith("-") or snapshot_name.startswith("-")), snapshot_name, story.app]
    blocks.append(Command(shlex.join(["refine-replay", "recover", *options, *names])))
    rows: list[list[Line]] = [
        [
            [when(event.at)],
            [event.short_id],
            [words.verdict_word(event, story.event(event.key).verdict, story.flags.get(event.key, ()))],
            [words.first_line(event.request) or (f"({event.kind})", "muted")],
        ]
        for event in recovery.discarded[:_MOST_DISCARDED]
    ]
    if rows:
        first = f" These are the first {len(rows)}." if len(rows) < len(recovery.discarded) else ""
        caption = f"A restore discards {plural(len(recovery.discarded), 'later edit')}.{first}"
        blocks.append(Grid(["Time", "Id", "Verdict", "Request"], rows, caption))
    return blocks


def _as_it_ran(case: Case, rule: RuleName) -> Line:
    culprit = case.culprit
    if case.incident.kind == "eroded":
        edits = plural(len(case.events), "edit")
        return [
            f"Each of {edits} lost too little to be stopped, and the losses added up. One is {culprit.short_id}."
        ]
    return [
        (f"{culprit.short_id}: ", "strong"),
        replay_answer(case.replays[culprit.key], culprit.policy, rule)[-1],
    ]


def _blocked(case: Case) -> Line:
    replays, refines = case.replays.values(), sum(event.kind == "refine" for event in case.events)
    blocked = {policy: sum(bool(each.runs[policy].blocked_at) for each in replays) for policy in POLICIES}
    tally = listed([f"{policy} blocks {count or 'none'}" for policy, count in blocked.items()])
    sample = f"{len(replays)} of " * (refines > len(replays))
    return [f"Of {sample}the incident's {plural(refines, 'refine')}, ", (tally, "strong"), "."]


def _sign(event: Entry, story: Story) -> Sign:
    if event.key == story.last_good:
        return words.LAST_GOOD
    if flags := story.flags.get(event.key):
        # A save that dropped fields keeps its size, so red is left to the edits that a chart of sizes explains.
        mark, tone = words.FLAG_SIGNS[flags[0].kind]
        return Sign(mark, "warn" if event.kind == "save" else tone)
    return words.KIND_SIGNS.get(event.kind, Sign("", "accent"))


def _abridged(lines: Sequence[Line]) -> list[Line]:
    rest: Line = [
        (f"and {plural(len(lines) - _MOST_LINES, 'more line')}, which the replay command prints", "muted")
    ]
    return [*lines[:_MOST_LINES], rest] if len(lines) > _MOST_LINES else list(lines)


def _picture(label: str, render: Render, case: Case, redact: bool) -> Picture:
    mark, tone = sign_of(render.verdict)
    said = (
        {"ok": "opens", "broken": "does not open"}.get(render.verdict, render.verdict)
        if redact
        else render.words
    )
    side: Part = (f"{'After' if label == case.culprit.short_id else 'Before'}, {label}: ", "strong")
    return Picture([side, (f"{mark} {said}", tone)], None if redact else render.screenshot)
