"""Work out, once for each refine, what the fleet's counts need to know of it."""

import json
from functools import partial

from refine_replay.checks.names_size import is_script
from refine_replay.checks.rules import REVISIONS
from refine_replay.incidents.judging import judging
from refine_replay.model.verdicts import RuleName
from refine_replay.store import Snapshot, tallies
from refine_replay.store.tallies import Recorded, Tally
from refine_replay.store.upkeep.task import Task
from refine_replay.store.verdicts import Span

# Raise it with any change to what a tally holds: snapshots are then tallied again.
_REVISION = 1


def tallying(rule: RuleName) -> Task:
    return Task(
        name=f"tally {rule}",
        stamp=json.dumps([_REVISION, REVISIONS]),
        doing="Counting refines",
        work=partial(_tally_app, rule=rule),
        store=partial(tallies.store_tallies, rule=rule),
        needs=(judging("names-size"), judging(rule)),
        whole_apps=True,
    )


def _tally_app(snapshot: Snapshot, span: Span, rule: RuleName) -> list[Tally]:
    snapshot.clear_caches()  # The last app's code is of no use to this one.
    return [_tally(snapshot, refine) for refine in tallies.refines_of(snapshot, span.app, rule)]


def _tally(snapshot: Snapshot, refine: Recorded) -> Tally:
    from refine_replay.fleet import shapes

    weight = refine.anchor_script
    lost = refine.script is not None and shapes.is_loss(weight, refine.script)
    if refine.is_tree and refine.label:
        # A whole repository hardly ever shrinks by much, so its files are measured one by one.
        judged = tallies.judged_sizes(snapshot, refine.event)
        weight = max((before + 1 for _, before, _ in judged), default=0)  # The rule's minimum is inclusive.
        lost = any(is_script(field) and shapes.is_loss(before, after) for field, before, after in judged)
    was_refused = refine.retries is not None and (refine.retries > 0 or refine.label is None)
    blocked, on_fragment, is_patch = 0, False, False
    if lost or (was_refused and refine.policy != "legacy"):
        blocked, on_fragment, is_patch = shapes.how_it_ran(snapshot, refine.event, lost=lost)
    event, model, at, *aftermath = refine[:9]
    return Tally._make((event, model, at, weight, *aftermath, blocked, lost, on_fragment, is_patch))
