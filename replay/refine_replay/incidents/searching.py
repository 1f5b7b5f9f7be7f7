"""The one app that a name, or a search as Triage takes it, stands for."""

from refine_replay.errors import InputError
from refine_replay.incidents.review import reviewing
from refine_replay.model.filters import Filter
from refine_replay.model.verdicts import RuleName
from refine_replay.progress import Progress, no_progress
from refine_replay.store import Snapshot, queue
from refine_replay.store.incidents import incidents_of
from refine_replay.store.timeline import app_key, has_app
from refine_replay.wording import listed

# Of a customer's few apps, the one with an open incident is meant. A search that finds more is too wide for that.
_MOST_COMPARED = 20


def app_sought(snapshot: Snapshot, typed: str, rule: RuleName, progress: Progress = no_progress) -> str:
    """A name wins over a search. With nothing typed, it is the snapshot's only app."""
    if has_app(snapshot, typed):
        return typed
    wanted = Filter.parse(typed)
    if wanted.state or wanted.verdict:
        reviewing(rule).run(snapshot, progress=progress)
    keys = queue.app_keys(snapshot, rule, wanted)
    names = [app.name for key in keys[:_MOST_COMPARED] if (app := queue.app_summary(snapshot, key))]
    if not names:
        app_key(snapshot, typed)  # Refuses it, and names the apps that come close.
    if len(names) == 1:
        return names[0]
    if wanted and len(keys) <= _MOST_COMPARED:
        for name in names:
            reviewing(rule).run(snapshot, app=name, progress=progress)
        burning = [
            name for name in names if any(i.is_open for i in incidents_of(snapshot, name, rule, most=1))
        ]
        if len(burning) == 1:
            return burning[0]
    found = f"{typed!r} finds" if wanted else "the snapshot has"
    raise InputError(f"{found} {len(keys):,} apps, such as {listed(names[:3])}; name one")
