"""What follows the opening of an engineer's report: the evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from refine_replay.fleet.dossier import AppDossier, Case
from refine_replay.incidents.story import Story
from refine_replay.model.entries import Entry
from refine_replay.model.incidents import DAMAGE_KINDS, FlagKind
from refine_replay.model.verdicts import RuleName
from refine_replay.refine.policies import POLICIES
from refine_replay.verify.render.result import Render
from refine_replay.wording import listed, plural, size, when
from refine_replay_tui.report.document import (
    Bar,
    Bars,
    Block,
    Figures,
    Grid,
    Paragraph,
    Picture,
    Pictures,
    Steps,
)
from refine_replay_tui.signs import Part, Sign, sign_of
from refine_replay_tui.text import incidents as words
from refine_replay_tui.text.glossary import POLICY_CHECKS
from refine_replay_tui.text.story.answers import cautions, outcome_of
from refine_replay_tui.text.story.steps import Narrator
from refine_replay_tui.text.story.told import Line

_EVENTS_BEFORE, _EVENTS_AFTER, _MOST_EVENTS, _MOST_DISCARDED, _MOST_LINES = 3, 3, 24, 25, 40
_DEEDS: dict[FlagKind, tuple[str, str]] = {
    "destroyed": ("edit", "destroyed code"),
    "broken": ("edit", "broke the app"),
    "dropped": ("save", "dropped fields"),
    "refused": ("edit", "blocked by a check"),
    "failed": ("edit", "failed"),
    "eroded": ("edit", "eroded the code"),
    "glue": ("save", "added spare display code"),
}


def figures(app: AppDossier, redact: bool) -> list[Block]:
    case, story = app.case, app.story
    span = f"from {when(app.history[0].at)} to {when(app.history[-1].at)}"
    more = len(story.incidents) - 1
    extent = Paragraph(
        [
            f"The history has {plural(len(app.history), 'event')}, {span}.",
            words.unjudged_words(story.verdict_counts),
            f" The app has had {plural(more, 'other incident')}." if more > 0 else "",
        ]
    )
    if case is None:
        return [extent]
    during = app.history[case.events[0].seq : case.events[-1].seq + 1]
    flags = [story.flags[event.key][0] for event in case.events]
    counts = [
        (f"{count:,}", f"{_DEEDS[kind][0]}{'s' * (count > 1)} {_DEEDS[kind][1]}")
        for kind, count in Counter(flag.kind for flag in flags).items()
    ]
    is_loss = case.incident.kind in (*DAMAGE_KINDS, "eroded")
    if most := max((flag.lost for flag in flags if (flag.kind != "refused") == is_loss), default=0):
        counts.insert(0, (f"{most:,}", f"characters {'lost' if is_loss else 'kept from loss'} at the worst"))
    if by_hand := sum(event.kind in ("restore", "save") for event in during):
        counts.append(
            (f"{by_hand:,}", "restore or save meanwhile" if by_hand == 1 else "restores and saves meanwhile")
        )
    pictures = [_picture(label, render, case, redact) for label, render in case.renders]
    return [Figures(counts), *([Pictures(pictures)] if pictures else []), extent]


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
        "!": "broken, or a faulty save",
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


def steps_of(app: AppDossier, rule: RuleName, redact: bool) -> list[Block]:
    if (case := app.case) is None or (comparison := case.replays.get(case.culprit.key)) is None:
        return []
    culprit = case.culprit
    steps = Narrator(comparison, culprit.policy, rule, case.previous_tokens).tell()
    # A step's row holds only counts, ids and the names of fields. Its explanation may quote anything.
    steps = [replace(step, lines=() if redact else _abridged(step.lines)) for step in steps]
    return [
        Paragraph(
            [
                f"This is {culprit.short_id} as it ran: under {culprit.policy} ({POLICY_CHECKS[culprit.policy]})."
            ]
        ),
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
        Grid(["Edit", *(f"{policy}: {POLICY_CHECKS[policy]}" for policy in POLICIES)], rows),
    ]


def discarded(app: AppDossier) -> list[Block]:
    recovery, story = app.recovery, app.story
    rows: list[list[Line]] = [
        [
            [when(event.at)],
            [event.short_id],
            [words.verdict_word(event, story.event(event.key).verdict, story.flags.get(event.key, ()))],
            [words.first_line(event.request) or (f"({event.kind})", "muted")],
        ]
        for event in recovery.discarded[:_MOST_DISCARDED]
    ]
    first = f"The first {len(rows)} of {len(recovery.discarded):,}." * (len(rows) < len(recovery.discarded))
    return [Grid(["Time", "Id", "Verdict", "Request"], rows, first)] if rows and recovery.damage else []


def _blocked(case: Case) -> Line:
    refines = sum(event.kind == "refine" for event in case.events)
    tally = listed([f"{policy} blocks {case.blocked_by(policy) or 'none'}" for policy in POLICIES])
    sample = f"{len(case.replays)} of " * (refines > len(case.replays))
    return [
        "A policy is how a builder checks and retries edits. The recorded answers were run through three, "
        f"with no model called. Of {sample}the incident's {plural(refines, 'edit')}, ",
        (tally, "strong"),
        ".",
    ]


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
