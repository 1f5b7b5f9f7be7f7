"""The two versions that naming one or two stored events asks for."""

from refine_replay.diff.versions import Version, anchor_version
from refine_replay.errors import InputError
from refine_replay.model.entries import Entry
from refine_replay.refine.replay import replay
from refine_replay.store import Snapshot, anchor_of, recorded, version_of
from refine_replay.wording import plural


def stored_versions(snapshot: Snapshot, entry: Entry, other: Entry | None = None) -> tuple[Version, Version]:
    """An event's anchor and its code or, given two events, the first's code and the second's.

    A failed refine has no code, so its last usable attempt stands in.
    """
    if other is not None:
        first, second = (
            Version(f"{each.app}/" * (entry.app != other.app) + each.short_id, version_of(snapshot, each))
            for each in (entry, other)
        )
        return first, second
    if entry.status == "failed":
        return attempt_versions(snapshot, entry, None)
    return anchor_version(anchor_of(snapshot, entry)), Version(entry.short_id, version_of(snapshot, entry))


def attempt_versions(
    snapshot: Snapshot, entry: Entry, number: int | None, *, against_base: bool = False
) -> tuple[Version, Version]:
    """An attempt as it ran, by default the last usable one, and its anchor or its base."""
    event, anchor = recorded(snapshot, entry)
    attempts, name = replay(event, anchor, event.policy).attempts, f"{entry.app}/{entry.short_id}"
    if number is not None and not 1 <= number <= len(attempts):
        raise InputError(f"{name} has {plural(len(attempts), 'attempt')}, so there is no attempt {number}")
    for tried in reversed(attempts) if number is None else [attempts[number - 1]]:
        if tried.fields is None:
            continue
        before = anchor_version(anchor)
        if against_base and tried.call.base != "anchor":
            before = Version(f"attempt {tried.call.base}", tried.call.fields)
        return before, Version(f"{entry.short_id} attempt {tried.number}", tried.fields)
    which = "no usable output was recorded" if number is None else f"attempt {number} is unusable"
    raise InputError(f"{name} has no code to compare: {which}")
