"""Everything that an incident report tells, gathered in one place."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from refine_replay.comparing.policies import Comparison
from refine_replay.errors import InputError
from refine_replay.fleet.rates import FleetRates, fleet_rates
from refine_replay.fleet.tallying import tallying
from refine_replay.incidents.recovery import Recovery, find_recovery, version_before
from refine_replay.incidents.review import reviewing
from refine_replay.incidents.story import Story, story_of
from refine_replay.model.entries import Entry
from refine_replay.model.filters import Filter
from refine_replay.model.incidents import Flag, Incident
from refine_replay.model.verdicts import RuleName, Verdict
from refine_replay.progress import Progress, no_progress
from refine_replay.store import Snapshot, code_of, entries, previous_tokens, reach, recorded
from refine_replay.store.incidents import flags_in, incident
from refine_replay.store.measures import Selection
from refine_replay.store.queue import Totals, incident_keys, totals, verdict_counts
from refine_replay.store.timeline import app_key
from refine_replay.verify.render.renders import Renders
from refine_replay.verify.render.result import Render
from refine_replay.wording import plural

_MOST_REPLAYED = 20
_MOST_OTHERS = 15


@dataclass(frozen=True)
class Case:
    """An app's worst incident. `culprit` is its worst event, and `before` the version that it began from.

    `replays` are of its first refines and of the culprit. `renders` are of the culprit's anchor and result.
    """

    incident: Incident
    events: list[Entry]
    culprit: Entry
    before: Entry | None
    replays: dict[int, Comparison]
    previous_tokens: tuple[str, int | None, int | None] | None
    renders: list[tuple[str, Render]]


@dataclass(frozen=True)
class AppDossier:
    story: Story
    history: list[Entry]
    recovery: Recovery
    case: Case | None


@dataclass(frozen=True)
class Dossier:
    """`others` are the worst incidents of other apps, one each. `app` is None if no app has an incident."""

    rule: RuleName
    snapshot_name: str
    is_synthetic: bool
    reaches: datetime
    totals: Totals
    verdicts: dict[Verdict, int]
    rates: FleetRates
    others: list[Incident]
    app: AppDossier | None


def gather(
    snapshot: Snapshot,
    app: str | None,
    rule: RuleName,
    *,
    render: bool = False,
    progress: Progress = no_progress,
) -> Dossier:
    """With no `app`, the one with the worst incident. Stored renders are used; `render` makes those that lack."""
    reaches = reach(snapshot)
    if reaches is None:
        raise InputError(f"{snapshot.path} is empty, so there is nothing to report")
    if app is not None:
        app_key(snapshot, app)  # An unknown app is refused before the whole fleet is judged.
    reviewing(rule).run(snapshot, progress=progress)
    tallying(rule).run(snapshot, progress=progress)
    worst_of: dict[str, Incident] = {}
    for key in incident_keys(snapshot, rule, Filter()):
        if len(worst_of) > _MOST_OTHERS:
            break
        if found := incident(snapshot, key):
            worst_of.setdefault(found.app, found)
    app = next(iter(worst_of), None) if app is None else app
    others = (
        found for found in worst_of.values() if found.app != app and found.state not in ("past", "intended")
    )
    return Dossier(
        rule=rule,
        snapshot_name=snapshot.path.name,
        is_synthetic=snapshot.synthetic,
        reaches=reaches,
        totals=totals(snapshot, rule),
        verdicts=verdict_counts(snapshot, rule),
        rates=fleet_rates(snapshot, Selection(rule)),
        others=list(islice(others, _MOST_OTHERS)),
        app=None if app is None else _of_app(snapshot, app, rule, render),
    )


def _of_app(snapshot: Snapshot, app: str, rule: RuleName, render: bool) -> AppDossier:
    story, history = story_of(snapshot, app, rule), entries(snapshot, app)
    recovery = find_recovery(snapshot, app, rule)
    if story.worst is None:
        return AppDossier(story, history, recovery, None)
    by_key = {event.key: event for event in history}
    events = [by_key[key] for key in dict.fromkeys(flag.event for flag in flags_in(snapshot, story.worst))]
    culprit = by_key[story.worst.worst_event]
    refines = [event for event in events if event.kind == "refine"]
    replayed = [e for position, e in enumerate(refines) if position < _MOST_REPLAYED or e is culprit]
    case = Case(
        incident=story.worst,
        events=events,
        culprit=culprit,
        before=version_before(snapshot, story.worst.first_event),
        replays={e.key: Comparison(*recorded(snapshot, e)) for e in replayed},
        previous_tokens=previous_tokens(snapshot, culprit),
        renders=_renders(snapshot, [by_key[key] for key in (culprit.anchor, culprit.key) if key], render),
    )
    return AppDossier(story, history, recovery, case)


def _renders(snapshot: Snapshot, versions: list[Entry], render: bool) -> list[tuple[str, Render]]:
    found = []
    with Renders(snapshot) as renders:
        for version in versions:
            if (fields := code_of(snapshot, version.key)) is not None:
                result = renders.render(fields, version.app) if render else renders.stored(fields)
                found += [(version.short_id, result)] if result else []
    return found


def without_words(app: AppDossier) -> AppDossier:
    """With no request, unknown key, note or summary. Replays and renders stay whole: their teller must take care."""

    def bare(event: Entry) -> Entry:
        return replace(event, request=None, extra={}, mark=None)

    def summary(found: Flag | Incident) -> str:
        if found.kind == "dropped":
            return "a save dropped fields"
        if found.kind == "eroded":
            return f"a run of edits lost {plural(found.lost, 'character')}"
        if isinstance(found, Incident) and found.state == "stuck":
            return f"{plural(found.events, 'refine')} failed"
        fate = "kept from loss" if found.kind == "refused" else "lost"
        return f"{plural(found.lost, 'character')} {fate}" if found.lost else "details are left out"

    def bare_sentence(sentence: str) -> str:
        for flag in (flag for own in app.story.flags.values() for flag in own if flag.summary):
            for words in filter(None, (flag.summary, flag.today)):
                sentence = sentence.replace(f": {words}.", f": {summary(flag)}.")
        return sentence

    def bare_incident(found: Incident) -> Incident:
        return replace(found, summary=summary(found), today="", note=None)

    def bare_flag(flag: Flag) -> Flag:
        return replace(flag, summary=summary(flag), today="", preview="")

    flags = {key: list(map(bare_flag, own)) for key, own in app.story.flags.items()}
    story = replace(app.story, flags=flags, incidents=[bare_incident(found) for found in app.story.incidents])
    recovery = replace(
        app.recovery,
        why=bare_sentence(app.recovery.why),
        cautions=[bare_sentence(caution) for caution in app.recovery.cautions],
        discarded=[bare(event) for event in app.recovery.discarded],
        damage=[(bare(event), bare_flag(flag)) for event, flag in app.recovery.damage],
        git_command=None,
    )
    case = app.case and replace(
        app.case,
        incident=bare_incident(app.case.incident),
        events=[bare(event) for event in app.case.events],
        culprit=bare(app.case.culprit),
    )
    return AppDossier(story, [bare(event) for event in app.history], recovery, case)
