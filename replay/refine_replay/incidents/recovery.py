"""Find an app's last good version."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from refine_replay.model.entries import Entry
from refine_replay.model.incidents import DAMAGE_KINDS, Flag
from refine_replay.model.verdicts import RuleName
from refine_replay.sources.git_trees import restore_command
from refine_replay.store import Snapshot, entries, entry, version_of
from refine_replay.store.incidents import events_to_review, flags_of
from refine_replay.store.repositories import repository_of
from refine_replay.store.timeline import app_key
from refine_replay.store.verdicts import judgement_of
from refine_replay.wording import plural

# Says why a version cannot be offered, or None if it can.
Objection: TypeAlias = Callable[[Entry], str | None]


@dataclass(frozen=True, slots=True)
class Recovery:
    """`version` is None when there is none to offer. `discarded` are the live edits that came after it.

    `git_command` makes it the working tree, if the app is a repository.
    """

    app: str
    version: Entry | None
    why: str
    damage: list[tuple[Entry, Flag]] = field(default_factory=list)
    discarded: list[Entry] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    git_command: str | None = None
    # All open damage is faults in code that is still there, and nobody asked for this version by name.
    is_only_broken: bool = False

    def as_json(self) -> dict[str, Any]:
        return {
            "app": self.app,
            "id": self.version.id if self.version else None,
            "at": self.version.at.isoformat() if self.version else None,
            "damaged": bool(self.damage),
            "why": self.why,
            "cautions": self.cautions,
            "git": self.git_command,
            "damage": [
                {
                    "id": event.id,
                    **{name: getattr(flag, name) for name in ("kind", "summary", "standing", "today")},
                }
                for event, flag in self.damage
            ],
            "discarded": [
                {"id": event.id, "at": event.at.isoformat(), "kind": event.kind, "request": event.request}
                for event in self.discarded
            ],
        }


def find_recovery(
    snapshot: Snapshot,
    app: str,
    rule: RuleName,
    *,
    chosen: Entry | None = None,
    objection: Objection | None = None,
) -> Recovery:
    """The newest live version before all damage that still stands, unless one is `chosen`. Review the app first."""
    history = entries(snapshot, app)
    by_key = {event.key: event for event in history}
    lineage = [event for event in history if event.live and event.has_code]
    flags = flags_of(snapshot, app, rule)
    damage = [(by_key[flag.event], flag) for flag in flags if flag.is_standing_damage]
    first = damage[0][0] if damage else None

    candidates = (
        [chosen] if chosen else [event for event in reversed(lineage) if not first or event.seq < first.seq]
    )
    broken = {flag.event: flag for flag in flags if flag.kind == "broken" and flag.state != "intended"}
    good, passed_over = None, dict[int, str]()
    for candidate in (_stands_for(event, by_key) for event in candidates):
        if candidate.key not in passed_over:
            refusal = None
            if (
                first
                and not chosen
                and candidate.key in broken
                and _loads_its_fault(snapshot, candidate, rule)
            ):
                refusal = f"it is itself broken: {broken[candidate.key].summary}."
            elif objection:
                refusal = objection(candidate)
            if refusal is None:
                good = candidate
                break
            passed_over[candidate.key] = f"{candidate.short_id} was passed over: {refusal}"
    cautions = list(passed_over.values())
    if good is None:
        return Recovery(app, None, _why_none(first, bool(passed_over)), damage, [], cautions)

    for flag in flags:
        mender = by_key[flag.mended_by] if flag.mended_by else None
        is_unwanted = flag.kind in DAMAGE_KINDS and flag.state not in ("requested", "intended")
        if flag.event == good.key and is_unwanted and not mender:
            cautions.append(f"It is itself damaged: {flag.summary}.{_further_back(snapshot, flag)}")
        elif flag.kind in DAMAGE_KINDS and mender and by_key[flag.event].seq <= good.seq < mender.seq:
            culprit = by_key[flag.event].short_id
            cautions.append(
                f"It has the damage of {culprit}, mended only in {mender.short_id}.{_further_back(snapshot, flag)}"
            )
        elif flag.kind == "eroded" and flag.state == "standing" and by_key[flag.event].seq <= good.seq:
            cautions.append(f"It is eroded: {flag.summary}.")
    cautions += _unjudged(snapshot, app, rule, good)
    if good.live:
        discarded = [event for event in lineage if event.seq > good.seq and event.kind != "restore"]
    else:  # Going back to it also overrides the restore or the clear that left it behind.
        cautions.append("It is no longer in the live lineage.")
        discarded = [
            event
            for event in history[good.seq + 1 :]
            if (event.live and event.has_code) or event.kind == "clear"
        ]
    why = "It was asked for by name." if chosen else _why(good, damage, bool(passed_over))
    repository = repository_of(snapshot, app)
    command = restore_command(repository, good.id) if repository and discarded else None
    is_only_broken = not chosen and {flag.kind for _, flag in damage} == {"broken"}
    return Recovery(app, good, why, damage, discarded, list(dict.fromkeys(cautions)), command, is_only_broken)


def find_opening_recovery(
    snapshot: Snapshot, app: str, rule: RuleName, *, chosen: Entry | None = None
) -> Recovery:
    """As `find_recovery`, but it runs each candidate in a browser and passes over those that do not open."""
    from refine_replay.verify.render import Renders

    class Unverified(Exception):
        pass

    def objection(version: Entry) -> str | None:
        render = renders.render(version_of(snapshot, version), app)
        if render.verdict == "unverified":  # It may well open, so an older version is no better an answer.
            raise Unverified(f"Whether {version.short_id} opens is {render.words}")
        return None if render.verdict == "ok" else f"it {render.words}"

    with Renders(snapshot) as renders:
        try:
            recovery = find_recovery(snapshot, app, rule, chosen=chosen, objection=objection)
        except Unverified as doubt:
            return replace(
                find_recovery(snapshot, app, rule), version=None, why=str(doubt), discarded=[], cautions=[]
            )
    return replace(recovery, why=f"{recovery.why} It opens in a browser.") if recovery.version else recovery


def version_before(snapshot: Snapshot, first_event: int) -> Entry | None:
    """What an incident's first event was built on. Old damage can put the last good version much further back."""
    key = entry(snapshot, first_event).anchor
    while key is not None and (event := entry(snapshot, key)).restored:
        key = event.restored
    return None if key is None else event


def _loads_its_fault(snapshot: Snapshot, version: Entry, rule: RuleName) -> bool:
    """A fault is gone from the newest version once its code is lost, but a restore would bring both back."""
    from refine_replay.incidents.standing.today import Today

    judgement, then = judgement_of(snapshot, version.key, rule), Today(version_of(snapshot, version))
    return judgement is not None and any(then.holds(found.field) for found in judgement.new_blockers)


def _further_back(snapshot: Snapshot, flag: Flag) -> str:
    before = version_before(snapshot, flag.event)
    return f" The version before that damage is {before.short_id}." if before else ""


def _stands_for(event: Entry, by_key: dict[int, Entry]) -> Entry:
    while event.restored:
        event = by_key[event.restored]
    return event


def _why(good: Entry, damage: list[tuple[Entry, Flag]], passed_over: bool) -> str:
    newest = "the newest version that was not passed over" if passed_over else "the newest version"
    if not damage:
        return f"No damage stands, so {good.short_id} is simply {newest}."
    first, flag = damage[0]
    others = f" {plural(len(damage) - 1, 'later damaging edit')} came after it." if len(damage) > 1 else ""
    return f"It is {newest} before {first.short_id}, whose damage still stands: {flag.today}.{others}"


def _why_none(first_damage: Entry | None, passed_over: bool) -> str:
    if passed_over:
        return "Every version that could be offered was passed over."
    if first_damage:
        return f"The history has no version before the damage of {first_damage.short_id}."
    return "The app has no code: its history was cleared, or holds no version."


def _unjudged(snapshot: Snapshot, app: str, rule: RuleName, good: Entry) -> list[str]:
    history = events_to_review(snapshot, app_key(snapshot, app), rule)[: good.seq + 1]
    count = sum(
        event.live and event.kind == "refine" and event.verdict in ("skipped", "unverified")
        for event in history
    )
    return [f"{rule} could not judge {plural(count, 'refine')} that led to it."] if count else []
