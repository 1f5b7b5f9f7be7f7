"""Everything that a report tells, gathered in one place."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from refine_replay.comparing.causes import Cause, cause_of
from refine_replay.comparing.policies import Comparison
from refine_replay.errors import InputError
from refine_replay.fleet.rates import FleetRates, fleet_rates
from refine_replay.fleet.tallying import tallying
from refine_replay.incidents.graft.plans import worth_grafting
from refine_replay.incidents.recovery import Recovery, find_recovery, version_before
from refine_replay.incidents.review import reviewing
from refine_replay.incidents.story import Story, story_of
from refine_replay.model.entries import Entry
from refine_replay.model.filters import Filter
from refine_replay.model.incidents import DAMAGE_KINDS, Flag, Incident
from refine_replay.model.records import PolicyName
from refine_replay.model.verdicts import FieldCheck, RuleName, Verdict
from refine_replay.progress import Progress, no_progress
from refine_replay.store import Snapshot, code_of, entries, previous_tokens, reach, recorded
from refine_replay.store.incidents import flags_in, incident
from refine_replay.store.measures import Selection
from refine_replay.store.queue import Totals, incident_keys, totals, verdict_counts
from refine_replay.store.repositories import repository_of
from refine_replay.store.verdicts import judgement_of
from refine_replay.verify.render.renders import Renders
from refine_replay.verify.render.result import Render
from refine_replay.wording import plural

_MOST_REPLAYED = 20
_MOST_APPS = 15


@dataclass(frozen=True)
class Case:
    """An app's worst incident. `culprit` is the event that matters most today, and `flag` what it did.

    `losses` are the fields that the culprit destroyed, largest loss first, and `before` is the version that the
    incident began from. `replays` are of its first refines and of the culprit, and `causes` say why each was
    published. `renders` are of the culprit's anchor and result.
    """

    incident: Incident
    events: list[Entry]
    culprit: Entry
    flag: Flag
    losses: list[FieldCheck]
    before: Entry | None
    replays: dict[int, Comparison]
    causes: dict[int, Cause | None]
    previous_tokens: tuple[str, int | None, int | None] | None
    renders: list[tuple[str, Render]]

    @property
    def retries_on_fragments(self) -> int:
        return sum(bool(cause and cause.fragment) for cause in self.causes.values())

    def blocked_by(self, policy: PolicyName) -> int:
        return sum(bool(replayed.runs[policy].blocked_at) for replayed in self.replays.values())


@dataclass(frozen=True)
class AppDossier:
    """It holds nothing of any other app."""

    story: Story
    history: list[Entry]
    recovery: Recovery
    case: Case | None
    is_repository: bool
    to_graft: list[Entry]

    @property
    def repeats(self) -> list[Entry]:
        """The incident's events that did the same kind of harm as the culprit, itself included."""
        if (case := self.case) is None:
            return []
        return [e for e in case.events if any(f.kind == case.flag.kind for f in self.story.flags[e.key])]


@dataclass(frozen=True)
class FleetDossier:
    """`worst` are the open incidents of the worst apps, one each."""

    totals: Totals
    verdicts: dict[Verdict, int]
    worst: list[Incident]


@dataclass(frozen=True)
class Dossier:
    """Only a report on the whole fleet has a `fleet`; its `app` is the worst, or None if none has an incident."""

    rule: RuleName
    snapshot_path: Path
    is_synthetic: bool
    reaches: datetime
    app: AppDossier | None
    fleet: FleetDossier | None
    rates: FleetRates | None


def gather(
    snapshot: Snapshot,
    app: str | None,
    rule: RuleName,
    *,
    render: bool = False,
    with_rates: bool = True,
    progress: Progress = no_progress,
) -> Dossier:
    """With no `app`, it is on the whole fleet. Stored renders are used; `render` makes those that lack."""
    reaches = reach(snapshot)
    if reaches is None:
        raise InputError(f"{snapshot.path} is empty, so there is nothing to report")
    reviewing(rule).run(snapshot, app=app, progress=progress)
    if with_rates:
        tallying(rule).run(snapshot, progress=progress)
    fleet = None
    if app is None:
        worst = _worst_of_each_app(snapshot, rule)
        fleet = FleetDossier(
            totals(snapshot, rule), verdict_counts(snapshot, rule), [each for each in worst if each.is_open]
        )
        app = worst[0].app if worst else None
    return Dossier(
        rule=rule,
        snapshot_path=snapshot.path,
        is_synthetic=snapshot.synthetic,
        reaches=reaches,
        app=None if app is None else _of_app(snapshot, app, rule, render),
        fleet=fleet,
        rates=fleet_rates(snapshot, Selection(rule)) if with_rates else None,
    )


def _worst_of_each_app(snapshot: Snapshot, rule: RuleName) -> list[Incident]:
    worst_of: dict[str, Incident] = {}
    for key in incident_keys(snapshot, rule, Filter()):
        if len(worst_of) == _MOST_APPS:
            break
        if found := incident(snapshot, key):
            worst_of.setdefault(found.app, found)
    return list(worst_of.values())


def _of_app(snapshot: Snapshot, app: str, rule: RuleName, render: bool) -> AppDossier:
    story, history = story_of(snapshot, app, rule), entries(snapshot, app)
    case = _case(snapshot, story, story.worst, history, rule, render) if story.worst else None
    is_repository = repository_of(snapshot, app) is not None
    recovery = find_recovery(snapshot, app, rule)
    return AppDossier(story, history, recovery, case, is_repository, worth_grafting(snapshot, recovery))


def _case(
    snapshot: Snapshot, story: Story, worst: Incident, history: list[Entry], rule: RuleName, render: bool
) -> Case:
    by_key = {event.key: event for event in history}
    events = [by_key[key] for key in dict.fromkeys(flag.event for flag in flags_in(snapshot, worst))]
    culprit = by_key[worst.cause_event]
    flag = next(flag for flag in story.flags[culprit.key] if flag.kind == worst.kind)
    judgement = judgement_of(snapshot, culprit.key, rule) if flag.kind in DAMAGE_KINDS else None
    losses = [check for check in judgement.checked if check.destroyed] if judgement else []
    refines = [event for event in events if event.kind == "refine"]
    replays = {
        event.key: Comparison(*recorded(snapshot, event))
        for position, event in enumerate(refines)
        if position < _MOST_REPLAYED or event is culprit
    }
    return Case(
        incident=worst,
        events=events,
        culprit=culprit,
        flag=flag,
        losses=sorted(losses, key=lambda check: check.size_after - check.size_before),
        before=version_before(snapshot, worst.first_event),
        replays=replays,
        causes={key: cause_of(replayed, rule) for key, replayed in replays.items()},
        previous_tokens=previous_tokens(snapshot, culprit),
        renders=_renders(snapshot, [by_key[key] for key in (culprit.anchor, culprit.key) if key], render),
    )


def _renders(snapshot: Snapshot, versions: list[Entry], render: bool) -> list[tuple[str, Render]]:
    found = []
    with Renders(snapshot) as renders:
        for version in versions:
            if (fields := code_of(snapshot, version.key)) is not None:
                result = renders.render(fields, version.app) if render else renders.stored(fields)
                found += [(version.short_id, result)] if result else []
    return found


def without_words(dossier: Dossier) -> Dossier:
    """With no request, unknown key, note or summary. Replays and renders stay whole: their teller must take care."""
    return replace(
        dossier,
        snapshot_path=Path(dossier.snapshot_path.name),
        app=dossier.app and _bare_app(dossier.app),
        fleet=dossier.fleet and replace(dossier.fleet, worst=list(map(_bare_incident, dossier.fleet.worst))),
    )


def _bare_app(app: AppDossier) -> AppDossier:
    flags = {key: list(map(_bare_flag, own)) for key, own in app.story.flags.items()}
    story = replace(app.story, flags=flags, incidents=list(map(_bare_incident, app.story.incidents)))
    recovery = replace(
        app.recovery,
        why="",
        cautions=["The recover command has more to say of this version."] * bool(app.recovery.cautions),
        discarded=list(map(_bare_event, app.recovery.discarded)),
        damage=[(_bare_event(event), _bare_flag(flag)) for event, flag in app.recovery.damage],
        git_command=None,
    )
    case = app.case and replace(
        app.case,
        incident=_bare_incident(app.case.incident),
        events=list(map(_bare_event, app.case.events)),
        culprit=_bare_event(app.case.culprit),
        flag=_bare_flag(app.case.flag),
        losses=[replace(check, lost_names=()) for check in app.case.losses],
    )
    return replace(
        app, story=story, history=list(map(_bare_event, app.history)), recovery=recovery, case=case
    )


def _bare_event(event: Entry) -> Entry:
    return replace(event, request=None, extra={}, mark=None)


def _bare_incident(found: Incident) -> Incident:
    return replace(found, summary=_bare_summary(found), today="", note=None)


def _bare_flag(flag: Flag) -> Flag:
    return replace(flag, summary=_bare_summary(flag), today="", preview="")


def _bare_summary(found: Flag | Incident) -> str:
    if found.kind == "dropped":
        return "a save dropped fields"
    if found.kind == "eroded":
        return f"a run of edits lost {plural(found.lost, 'character')}"
    if isinstance(found, Incident) and found.state == "stuck":
        return f"{plural(found.events, 'edit')} failed"
    fate = "kept from loss" if found.kind == "refused" else "lost"
    return f"{plural(found.lost, 'character')} {fate}" if found.lost else "details are left out"
