"""The report for the app's owner: no terms of ours, ids, models, policies, notes or commands.

It says what can be done and promises nothing, since that is for the sender to do.
"""

from datetime import datetime

from refine_replay.fleet.dossier import AppDossier, Case
from refine_replay.model.incidents import FlagKind, IncidentState
from refine_replay.model.verdicts import FieldCheck
from refine_replay.wording import listed, percent, plural
from refine_replay_tui.report.document import (
    Block,
    Grid,
    Paragraph,
    Picture,
    Pictures,
    Section,
    quotation,
)
from refine_replay_tui.signs import Part
from refine_replay_tui.text.incidents import first_line
from refine_replay_tui.text.story.told import Line

_MOST_PARTS, _MOST_CHANGES = 5, 15
_PARTS = {"js": "the code that makes your app work", "html": "your app's page", "css": "your app's styling"}
_STATES: dict[IncidentState, Part] = {
    "damaged": ("A change damaged your app, and the damage is still there.", "bad"),
    "stuck": ("Your latest changes did not go through. Your app is as it was before them.", "warn"),
    "eroded": ("Your app has lost much of its code over several changes.", "warn"),
    "requested": ("A change removed part of your app. It looks as if that was asked for.", "unsure"),
    "recovered": ("A change damaged your app. That damage no longer affects it.", "good"),
    "intended": ("A change removed part of your app, as intended.", "good"),
    "past": ("Nothing was lost from your app.", "good"),
}
_DEEDS: dict[FlagKind, str] = {
    "destroyed": "a change removed part of your app",
    "broken": "a change brought an error into your app",
    "dropped": "saving in the code editor left out some of the information that is stored with your app",
    "refused": "a change was stopped, because it would have damaged your app",
    "failed": "a change could not be made",
    "eroded": "a change removed a small part of your app",
    "glue": "saving in the code editor added some code that your app does not need",
}


def state(app: AppDossier) -> Line:
    if app.case:
        return [_STATES[app.case.incident.state]]
    counts = app.story.verdict_counts
    if not counts["ok"]:
        return [("None of the changes to your app could be checked.", "unsure")]
    unchecked = counts["skipped"] + counts["unverified"]
    return [
        (f"We checked {plural(counts['ok'], 'change')} to your app, and found no damage.", "good"),
        f" {plural(unchecked, 'other change')} could not be checked." if unchecked else "",
    ]


def sections(app: AppDossier, redact: bool) -> list[Section]:
    if (case := app.case) is None:
        return []
    return [
        ("What happened", [*_what_happened(app, case), *([] if redact else _screenshots(case))]),
        ("What was lost", [Paragraph([_what_was_lost(case)])]),
        ("Why it happened", [Paragraph([_why(case)])]),
        ("What can be done", _what_can_be_done(app, case)),
    ]


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def _what_happened(app: AppDossier, case: Case) -> list[Block]:
    culprit, repeats = case.culprit, app.repeats
    said: list[Part] = [f"On {day(culprit.at)} at {culprit.at:%H:%M} UTC, {_DEEDS[case.flag.kind]}."]
    if asked := first_line(culprit.request):
        said += [" It was described as " if app.is_repository else " The request was ", quotation(asked)]
    blocks: list[Block] = [Paragraph(said)]
    if len(repeats) > 1:
        first, last = day(repeats[0].at), day(repeats[-1].at)
        span = "that day" if first == last else f"between {first} and {last}"
        blocks.append(Paragraph([f"This happened {len(repeats):,} times {span}."]))
    if others := sum(event.key != culprit.key for event, _ in app.recovery.damage):
        blocks.append(Paragraph([f"Damage from {plural(others, 'other change')} is also still there."]))
    return blocks


def _screenshots(case: Case) -> list[Block]:
    pictures = [
        Picture([f"{'After' if label == case.culprit.short_id else 'Before'} the change"], render.screenshot)
        for label, render in case.renders
        if render.screenshot
    ]
    return [Pictures(pictures)] if pictures else []


def _what_was_lost(case: Case) -> str:
    match case.flag.kind:
        case "destroyed" if case.losses:
            parts = listed(list(map(_part_lost, case.losses)), _MOST_PARTS)
            return f"The change removed {parts}. Earlier versions of your app still have all of it."
        case "destroyed":
            return "Code that the rest of your app needed. Earlier versions of your app still have it."
        case "eroded":
            return "Each change removed a little code. Earlier versions of your app still have all of it."
        case "dropped":
            return "Information that is stored with your app. Earlier versions of your app still have it."
        case "broken":
            return "Nothing was lost, but an error like this can stop an app from opening or from saving."
        case "refused" | "failed" | "glue":
            return "Nothing was lost."


def _part_lost(check: FieldCheck) -> str:
    kept = check.size_ratio if check.substance_kept is None else check.substance_kept
    part = _PARTS.get(check.field, f"the file {check.field}")
    return f"about {percent(1 - kept)} of {part}" if 0.01 < kept < 0.9 else f"{_how_much(kept)} of {part}"


def _how_much(kept: float) -> str:
    return "all" if kept == 0 else "nearly all" if kept <= 0.01 else "a part"


def _why(case: Case) -> str:
    kind, cause = case.flag.kind, case.causes.get(case.culprit.key)
    if case.culprit.kind == "save":
        return "What the code editor saved was not the same as what was stored before, and nothing noticed."
    if kind == "eroded":
        return "No single change removed enough to be stopped, and the losses added up."
    if kind in ("refused", "failed"):
        return "The AI that writes your changes did not produce a version that passed our checks."
    if cause is None or not cause.was_validated:
        return "The change went into your app without the problem being noticed. Our records do not show why."
    made = "made a mistake in the code" if kind == "broken" else "sent back only a part of your app"
    retry = " It was then asked to correct that part, without being shown the rest again." * bool(
        cause.fragment
    )
    return (
        f"The AI that writes your changes {made}.{retry} Our checks did not notice, and the result went live."
    )


def _what_can_be_done(app: AppDossier, case: Case) -> list[Block]:
    recovery = app.recovery
    if not recovery.damage:
        advice = {
            "stuck": "Your app is safe to use as it is. Asking for a smaller change, one step at a time, may help.",
            "eroded": "If you miss anything, tell us. It can be copied from an earlier version.",
            "requested": "If you did not want this, tell us. It can be copied from an earlier version.",
        }
        return [Paragraph([advice.get(case.incident.state, "Nothing needs to be done.")])]
    first = (
        "We can try to put what was lost back into today's version of your app."
        if app.to_graft
        else "The error can be corrected in today's version of your app."
    )
    blocks: list[Block] = [
        Paragraph([(first, "strong"), " That keeps the changes that you have made since."])
    ]
    if recovery.version:
        undone = plural(len(recovery.discarded), "later change")
        back = f"If that does not work, your app can go back to how it was on {day(recovery.version.at)}."
        blocks.append(Paragraph([f"{back} That would undo {undone}."]))
        rows: list[list[Line]] = [
            [[day(event.at)], [first_line(event.request)]] for event in recovery.discarded if event.request
        ]
        if rows:
            caption = f"The first {_MOST_CHANGES}." if len(rows) > _MOST_CHANGES else ""
            blocks.append(Grid(["Date", "Requests that would be undone"], rows[:_MOST_CHANGES], caption))
    return blocks
