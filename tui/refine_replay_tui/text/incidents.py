"""Incidents, events and recoveries in words: the same on screens and in commands."""

from collections.abc import Mapping, Sequence

from refine_replay.incidents.recovery import Recovery
from refine_replay.incidents.story import Story
from refine_replay.model.entries import Entry
from refine_replay.model.incidents import (
    DAMAGE_KINDS,
    Flag,
    FlagKind,
    FlagState,
    Incident,
    IncidentState,
    Standing,
)
from refine_replay.model.verdicts import Verdict
from refine_replay.store.queue import Totals
from refine_replay.wording import listed, plural, short_id, size, when
from refine_replay_tui.signs import BAD, GOOD, NEUTRAL, WARN, Part, Sign, Tone, sign_of, signed

FLAG_SIGNS: dict[FlagKind, Sign] = {
    "destroyed": sign_of("destroyed"),
    "broken": sign_of("broken"),
    "dropped": BAD,
    "refused": sign_of("failed"),
    "failed": sign_of("failed"),
    "eroded": Sign("↘", "warn"),
    "glue": WARN,
}
KIND_SIGNS = {"restore": Sign("↺", "warn"), "save": Sign("✎", "muted"), "clear": Sign("∅", "muted")}
LAST_GOOD = Sign("★", "good")

_STATE_SIGNS: dict[IncidentState, Sign] = {
    "damaged": BAD,
    "stuck": Sign("⊘", "bad"),
    "eroded": FLAG_SIGNS["eroded"],
    "requested": Sign("?", "unsure"),
    "recovered": GOOD,
    "intended": NEUTRAL,
    "past": NEUTRAL,
}
STATE_MEANINGS: dict[IncidentState, str] = {
    "damaged": "the app is still damaged",
    "stuck": "the customer is still stuck",
    "eroded": "the app is still eroded",
    "requested": "the loss was probably asked for",
    "recovered": "the damage was undone, mended or replaced, or is no longer in use",
    "intended": "the loss was marked intended",
    "past": "nothing was lost",
}
_FLAG_STATES: dict[FlagState, str] = {
    "standing": "still stands",
    "requested": "probably asked for",
    "mended": "no longer matters",
    "undone": "undone by a restore",
    "replaced": "no longer in the live lineage",
    "intended": "marked intended",
    "past": "",
}


def first_line(request: str | None) -> str:
    return (request or "").strip()[:400].partition("\n")[0].rstrip("\r")


def state_of(incident: Incident) -> Part:
    mark, tone = _STATE_SIGNS[incident.state]
    return f"{mark} {incident.state}", tone if incident.urgency else "muted"


def trouble_of(incident: Incident) -> str:
    """What is wrong today or, if nothing is, what happened."""
    return (
        incident.today if incident.state in ("damaged", "requested") and incident.today else incident.summary
    )


def lost_in(incident: Incident) -> str:
    return size(incident.lost) if incident.lost and incident.kind != "refused" else ""


def flag_word(flag: Flag) -> Part:
    mark, tone = FLAG_SIGNS[flag.kind]
    return f"{mark} {flag.kind}", "muted" if flag.state in ("intended", "requested", "mended") else tone


def flag_sentence(flag: Flag, story: Story | None = None) -> list[Part]:
    state = (
        f"mended in {story.short_id(flag.mended_by)}"
        if story and flag.mended_by
        else _FLAG_STATES[flag.state]
    )
    tone: Tone = "bad" if flag.state == "standing" else "muted"
    did = flag.summary.removeprefix(f"{flag.kind}: ")
    said = f"{flag.today}. At the time: {did}" if flag.today and not flag.mended_by else did
    return [flag_word(flag), (f", {state}" if state else "", tone), f": {said}"]


def standing_word(standing: Standing | None) -> Part:
    """A guess has a question mark."""
    if standing == "requested":
        return "requested?", "unsure"
    return standing or "", "muted" if standing == "superseded" else "bad"


def standing_of(flags: Sequence[Flag]) -> Part:
    for flag in flags:
        if flag.standing:
            return ("intended", "muted") if flag.state == "intended" else standing_word(flag.standing)
    return ""


def event_answer(event: Entry, flags: Sequence[Flag], measured: list[Part]) -> list[Part]:
    """The first line of an event's diff. A rule's answer is `measured`, and knows nothing of saves and restores."""
    if dropped := next((flag for flag in flags if flag.kind == "dropped"), None):
        return [("✗ DROPPED", "bad"), f": {dropped.summary}."]
    if event.kind == "restore":
        target = short_id(event.restores) if event.restores else "an earlier version"
        return [("↺ RESTORE", "warn"), f": it went back to {target}. A restore is not judged."]
    return [*measured, *((f" And {flag.summary}.", "warn") for flag in flags if flag.kind == "glue")]


def today_line(flags: Sequence[Flag]) -> list[Part]:
    """What an event's damage means now; empty if that is not known."""
    flag = next((flag for flag in flags if flag.kind in DAMAGE_KINDS and flag.state != "past"), None)
    if flag is None:
        return []
    if flag.standing is None or flag.state == "intended":
        return [("Today: ", "muted"), f"{_FLAG_STATES[flag.state]}."]
    return [("Today: ", "muted"), standing_word(flag.standing), f": {flag.today}."]


def verdict_word(event: Entry, verdict: Verdict | None, flags: Sequence[Flag]) -> Part:
    if flags:
        return flag_word(flags[0])
    if verdict:
        return signed(verdict)
    return "" if event.label is None else ("… not judged", "unsure")


def kind_word(event: Entry) -> Part:
    mark, tone = KIND_SIGNS.get(event.kind, Sign(" ", "plain" if event.kind == "refine" else "muted"))
    return f"{mark} {event.kind}", tone


def size_change(event: Entry) -> Part:
    if event.size is None or event.anchor_size is None or event.size == event.anchor_size:
        return ""
    change = event.size - event.anchor_size
    return (
        f"{'+' if change > 0 else '−'}{size(abs(change))}",
        "warn" if -change > event.anchor_size / 4 else "muted",
    )


def aftermath(event: Entry) -> Part:
    """What the user did next, and whether a restore has since taken the event out of the live lineage."""
    if event.undone and event.label != "restored" and event.kind != "restore":
        return "undone", "warn"
    return event.label or "", "warn" if event.label == "restored" else "muted"


def event_words(event: Entry, story: Story) -> list[Part]:
    """The request, after whatever sets the event apart."""
    parts: list[Part] = []
    if event.key == story.last_good:
        parts.append((f"{LAST_GOOD.mark} last good ", LAST_GOOD.tone))
    if event.key in story.switches:
        parts.append((f"⇄ {event.model} ", "accent"))
    if event.restores:
        parts.append((f"back to {short_id(event.restores)} ", "warn"))
    if event.problem:
        parts.append(("? ", "unsure"))
    flags = story.flags.get(event.key)
    return [*parts, first_line(event.request) or (flags[0].summary if flags else "", "muted")]


def unjudged_words(counts: Mapping[Verdict, int]) -> str:
    unjudged = [
        f"{counts[verdict]:,} {verdict}" for verdict in ("skipped", "unverified") if counts.get(verdict)
    ]
    return f" Not judged: {listed(unjudged)}." if unjudged else ""


def fleet_answer(totals: Totals, worst: Incident | None) -> list[Part]:
    """What is on fire?"""
    if not totals.apps:
        return ["This snapshot is empty."]
    fires = [
        f"{plural(count, one, many)} {state}"
        for count, one, many, state in (
            (totals.damaged, "app is", "apps are", "still damaged"),
            (totals.stuck, "customer is", "customers are", "stuck"),
            (totals.eroded, "app has", "apps have", "eroded"),
        )
        if count
    ]
    if not fires:
        guesses = f" {plural(totals.requested, 'loss was', 'losses were')} probably asked for."
        return [
            ("No incident is open", "strong"),
            f" in {plural(totals.refines, 'refine')} of {plural(totals.apps, 'app')}.",
            (guesses if totals.requested else "", "unsure"),
        ]
    lead: Part = (f"{listed(fires)}.", "bad")
    if worst is None or not worst.today:
        return [lead, f" Worst: {worst.app}, since {worst.first_at:%Y-%m-%d}." if worst else ""]
    return [lead, f" In {worst.app}, {worst.today}." if totals.apps > 1 else f" Today, {worst.today}."]


def story_answer(story: Story) -> list[Part]:
    """What happened to this app?"""
    worst, counts = story.worst, story.verdict_counts
    if worst is None or worst.state == "past":
        refines = plural(counts.get("ok", 0), "judged refine")
        lead = f"No damage was found in {refines}." if counts.get("ok") else "No refine could be judged."
        return [(lead, "good" if counts.get("ok") else "unsure"), unjudged_words(counts)]
    if worst.state == "stuck":
        return [("STUCK", "bad"), f" since {when(worst.first_at)}: {worst.summary}."]
    flag, switch = story.flags[worst.worst_event][0], story.switch_before(worst.worst_event)
    what = f"On {story.event(flag.event).at[:10]}, {_deed(flag, story)}"
    what += f", after the switch to {switch}." if switch else "."
    if story.damage_stands:
        good = f" Last good version: {story.short_id(story.last_good)}." if story.last_good else ""
        today = f" Today, {worst.today}." if worst.today else ""
        return [("STILL DAMAGED. ", "bad"), what, today, (good, "good")]
    if worst.state == "requested":
        return [("No damage is open. ", "good"), what, (" That was probably asked for.", "unsure")]
    if worst.state == "eroded":
        return [("ERODED. ", "warn"), what]
    return [("No damage stands. ", "good"), what, f" Since then, {STATE_MEANINGS[worst.state]}."]


def _deed(flag: Flag, story: Story) -> str:
    culprit = story.short_id(flag.event)
    if flag.kind == "destroyed":
        return (
            f"{culprit} lost {size(flag.lost)} characters" if flag.lost else f"{culprit} removed code in use"
        )
    return f"{culprit} broke the app" if flag.kind == "broken" else f"{flag.summary} ({culprit})"


def recovery_answer(recovery: Recovery) -> list[Part]:
    version = recovery.version
    if version is None:
        return [(f"There is no version of {recovery.app} to offer.", "bad")]
    named = f"{version.short_id} of {when(version.at)}, {plural(version.size or 0, 'character')}."
    if not recovery.damage and not recovery.discarded:
        return [(f"No damage stands in {recovery.app}.", "good"), f" Its newest version is {named}"]
    if recovery.is_only_broken:
        edits = plural(len(recovery.discarded), "later edit")
        return [
            (f"Mend {recovery.app} in place: it lost no code that matters.", "strong"),
            f" A restore to {version.short_id} would discard {edits}.",
        ]
    return [(f"Restore {recovery.app} to ", "strong"), (named, "good")]


def recovery_lines(recovery: Recovery) -> list[list[Part]]:
    lines: list[list[Part]] = [[recovery.why]]
    if len(recovery.damage) > 1:
        lines += [["  ", standing_word(flag.standing), f"  {flag.today}"] for _, flag in recovery.damage[1:]]
    lines += [[(f"! {caution}", "warn")] for caution in recovery.cautions]
    if recovery.git_command:
        lines.append([("With git: ", "muted"), recovery.git_command])
    if recovery.discarded:
        lines += [[], [(f"A restore discards {plural(len(recovery.discarded), 'later edit')}:", "strong")]]
    damage = {event.key: flag for event, flag in recovery.damage}
    for event in recovery.discarded:
        flag = [flag_word(damage[event.key]), "  "] if event.key in damage else []
        asked = first_line(event.request) or f"({event.kind})"
        lines.append([f"  {event.short_id}  ", (f"{when(event.at)}  ", "muted"), *flag, asked])
    return lines
