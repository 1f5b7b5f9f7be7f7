"""How an engineer's report opens: what happened, what was lost, the cause, and what to do next."""

import shlex

from refine_replay.checks.rules import DEFAULT_RULE
from refine_replay.fleet.dossier import AppDossier, Case, Dossier
from refine_replay.model.incidents import FlagKind, IncidentState
from refine_replay.wording import duration, listed, percent, plural, when
from refine_replay_tui.report.document import Block, Command, Grid, Paragraph, Section, quotation
from refine_replay_tui.signs import Part
from refine_replay_tui.text import incidents as words
from refine_replay_tui.text.story.answers import why_published
from refine_replay_tui.text.story.told import Line

_MOST_LISTED, _MOST_NAMES = 5, 6
_STATES: dict[IncidentState, Part] = {
    "damaged": ("The app is still damaged.", "bad"),
    "stuck": ("The customer is stuck: their edits keep failing.", "bad"),
    "eroded": ("The app has lost much of its code, a little at a time.", "warn"),
    "requested": ("Code was removed, probably because the customer asked for that.", "unsure"),
    "recovered": ("The app was damaged, and that no longer affects it.", "good"),
    "intended": ("Code was removed, and that is marked as intended.", "good"),
    "past": ("No code was lost.", "good"),
}
_DEEDS: dict[FlagKind, str] = {
    "destroyed": "threw away code",
    "broken": "broke the app",
    "dropped": "dropped fields that the app had",
    "refused": "was refused, because it would have damaged the app",
    "failed": "failed",
    "eroded": "was one of several that each lost a little code",
    "glue": "stored a spare copy of the platform's display code",
}


def state(app: AppDossier) -> Line:
    return [_STATES[app.case.incident.state]] if app.case else words.story_answer(app.story)


def opening(dossier: Dossier, app: AppDossier) -> list[Section]:
    if (case := app.case) is None:
        return [("What happened", [Paragraph(["No incident was found."])])]
    return [
        ("What happened", _what_happened(app, case)),
        ("What was lost", _what_was_lost(case)),
        ("The cause", _cause(case)),
        ("What to do next", _what_to_do(dossier, app, case)),
    ]


def _what_happened(app: AppDossier, case: Case) -> list[Block]:
    culprit, incident, repeats = case.culprit, case.incident, app.repeats
    noun = "save" if culprit.kind == "save" else "edit"
    by = f", written by {culprit.model}," if culprit.model else ""
    said: list[Part] = [f"On {when(culprit.at)}, {noun} ", (culprit.short_id, "strong")]
    said.append(f"{by} {_DEEDS[case.flag.kind]}.")
    if culprit.request and culprit.request.strip():
        said += [" Its commit message is " if app.is_repository else " The request was "]
        said += [quotation(culprit.request)]
    blocks: list[Block] = [Paragraph(said)]
    if len(repeats) > 1:
        first, lasted = repeats[0], duration(repeats[-1].at - repeats[0].at)
        switch = app.story.switch_before(first.key)
        after = f", soon after the switch to {switch}" if switch else ""
        began = f"beginning with {first.short_id} on {when(first.at)}{after}"
        blocks.append(Paragraph([f"That happened {len(repeats):,} times in {lasted}, {began}."]))
    if incident.mark:
        note = f": {incident.note}" if incident.note else "."
        blocks.append(Paragraph([f"The incident is marked {incident.mark}{note}"]))
    return blocks


def _what_was_lost(case: Case) -> list[Block]:
    flag = case.flag
    if flag.kind in ("refused", "failed"):
        return [Paragraph(["Nothing. A failed edit is never published, so the app stayed as it was."])]
    if flag.kind in ("broken", "glue"):
        return [Paragraph([f"No code was lost. The fault: {flag.summary}."])]
    if not case.losses:
        return [Paragraph([f"In short: {flag.summary}."])]
    rows: list[list[Line]] = [
        [
            [check.field],
            [f"{check.size_before:,}"],
            [f"{check.size_after:,}"],
            ["" if check.substance_kept is None else percent(1 - check.substance_kept)],
            [listed(check.lost_names, _MOST_NAMES)],
        ]
        for check in case.losses[:_MOST_LISTED]
    ]
    rest = len(case.losses) - len(rows)
    caption = f"Sizes are in characters.{f' It also lost code from {rest:,} more.' if rest else ''}"
    return [
        Grid(["Where", ">Size before", ">Size after", ">Code lost", "Names that are gone"], rows, caption)
    ]


def _cause(case: Case) -> list[Block]:
    flag, culprit = case.flag, case.culprit
    if flag.kind == "eroded":
        edits = plural(len(case.events), "edit")
        return [Paragraph([f"Each of {edits} lost too little to be stopped, and the losses added up."])]
    if culprit.key not in case.replays:
        return [Paragraph([f"It was a {culprit.kind} from the code editor. No model was involved."])]
    if flag.kind in ("refused", "failed"):
        return [Paragraph([f"No attempt by the model was accepted ({flag.summary})."])]
    said = [why_published(case.causes[culprit.key])]
    if case.retries_on_fragments and len(case.replays) > 1:
        said.append(
            f" In {case.retries_on_fragments} of the {len(case.replays)} edits examined, a rejected attempt held "
            "only a fragment of the app, and the retry was given that fragment in place of the app."
        )
    if case.replays[culprit.key].runs["strict"].blocked_at:
        said.append(" A check that compares each edit with the version before would have blocked it.")
    return [Paragraph(said)]


def _what_to_do(dossier: Dossier, app: AppDossier, case: Case) -> list[Block]:
    def command(name: str, subject: str, *options: str) -> Command:
        names = [str(dossier.snapshot_path), subject]
        is_like_an_option = any(each.startswith("-") for each in names)
        rest = [*options, "--", *names] if is_like_an_option else [*names, *options]
        return Command(shlex.join(["refine-replay", name, *rest]))

    name, recovery, culprit = app.story.app, app.recovery, f"{app.story.app}/{case.culprit.short_id}"
    if not recovery.damage:
        advice, then = {
            "stuck": ("Read why each attempt was rejected, and tell the customer:", "replay"),
            "eroded": (
                "Ask the customer whether the app was meant to shrink. To see one of the losses:",
                "diff",
            ),
            "requested": ("Nothing, if the customer wanted this. If not, this puts the code back:", "graft"),
        }.get(case.incident.state, ("Nothing needs to be done.", ""))
        return [Paragraph([advice]), *([command(then, culprit)] if then else [])]

    rows: list[list[Line]] = [
        [[event.short_id], [words.standing_word(flag.standing)], [flag.today or flag.summary]]
        for event, flag in sorted(recovery.damage, key=lambda pair: pair[0].key != case.culprit.key)
    ]
    rest = len(rows) - 2 * _MOST_LISTED
    caption = f"The first {2 * _MOST_LISTED} of {len(rows):,}." if rest > 0 else ""
    blocks: list[Block] = [Grid(["Since", "State", "What is wrong today"], rows[: 2 * _MOST_LISTED], caption)]
    if app.to_graft:
        how = (
            " A graft copies it from the history into today's version, and keeps all later work. It changes "
            f"nothing live: it writes a new {'branch' if app.is_repository else 'folder'} for you to review."
        )
        blocks.append(Paragraph([("Put the lost code back.", "strong"), how]))
        target = "--branch" if app.is_repository else "--out"
        blocks.append(
            command("graft", *(f"{name}/{one.short_id}" for one in app.to_graft), target, "put-back")
        )
    if broke := [
        event for event, flag in recovery.damage if flag.kind == "broken" and event not in app.to_graft
    ]:
        edits = listed([event.short_id for event in broke])
        how = f" A graft would not mend that. To see what {broke[-1].short_id} changed:"
        blocks.append(Paragraph([(f"Mend by hand what {edits} broke.", "strong"), how]))
        blocks.append(command("diff", f"{name}/{broke[-1].short_id}"))
    if (version := recovery.version) is None:
        return [*blocks, Paragraph(["There is no earlier version to restore."])]
    cost = f", the last version before the damage. That discards {plural(len(recovery.discarded), 'later edit')}."
    blocks.append(
        Paragraph([(f"If that fails, restore {version.short_id}", "strong"), f" of {when(version.at)}{cost}"])
    )
    rule = ["--rule", dossier.rule] if dossier.rule != DEFAULT_RULE else []
    blocks.append(command("recover", name, "--out", "recovered", *rule))
    blocks += [Paragraph([(caution, "warn")]) for caution in recovery.cautions]
    if case.before and case.before.key != version.key:
        just_before = f"{case.before.short_id} of {when(case.before.at)}"
        blocks.append(Paragraph([f"The version just before this incident is {just_before}."]))
    return blocks
