"""The standing of each damaging event of one app, worked out backwards from its newest version."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from refine_replay.checks.faults import Fault
from refine_replay.incidents.standing import wording
from refine_replay.incidents.standing.absence import Fate, Loss
from refine_replay.incidents.standing.blame import blame
from refine_replay.incidents.standing.damage import Damage
from refine_replay.incidents.standing.earlier_blame import EarlierBlame
from refine_replay.incidents.standing.requests import asking_words
from refine_replay.incidents.standing.today import Today
from refine_replay.model.fields import StoredFields, changed_fields, parts_of
from refine_replay.model.incidents import Standing
from refine_replay.syntax.project import Project

# To name the edit that brought a loss back, this many later edits of its field are tried.
_EDITS_TRIED = 20
# In real histories, few losses still matter after this much work across the app, if no fault points to them.
_OUTGROWN_AFTER_EDITS, _OUTGROWN_AFTER_FILES = 100, 20
# An edit that wrote this many files was a rework, which its owner has accepted by building on it for a while.
_REWORK_FILES, _REWORK_ACCEPTED_AFTER = 8, 10


class Assessment(NamedTuple):
    """`today` says why in one clause. `preview` is a place and a few lines of the faulty or the lost code."""

    standing: Standing
    today: str
    preview: str = ""
    mended_by: int | None = None


class Assessor:
    """`lineage` has the keys of the live versions, oldest first, and `code` reads one."""

    def __init__(self, lineage: Sequence[int], code: Callable[[int], StoredFields]) -> None:
        self._lineage, self._code = lineage, code
        self._places = {event: place for place, event in enumerate(lineage)}
        self._today = Today(code(lineage[-1]))
        # For each field, the earliest loss seen so far that is open or was asked for, and what it was built on.
        self._next_loss: dict[str, tuple[Damage, Standing]] = {}
        self._blamed_ends: set[Fault] = set()

    def assess(self, damages: Sequence[Damage], earlier: EarlierBlame | None) -> dict[Damage, Assessment]:
        """`damages` are in order. An undone one has a standing only if its fault is live all the same."""
        live = [damage for damage in reversed(damages) if damage.event in self._places]
        undone = [damage for damage in reversed(damages) if damage.event not in self._places]
        found = {damage: self._of_losses(damage) for damage in live}
        if earlier and earlier.still_holds(self._today, damages):
            for damage in damages:
                if damage.judgement and (flag := earlier.breaking.get(damage.event)):
                    found[damage] = Assessment("breaks", flag.today, flag.preview)
            return found
        guilty = blame(self._today, live, undone)
        for damage in damages:
            if damage.judgement and (faults := guilty.get(damage.event)):
                said = wording.of_faults(self._today.project, faults, damage.short_id)
                found[damage] = Assessment("breaks", *said)
        return found

    def _of_losses(self, damage: Damage) -> Assessment:
        ends = (self._today.remains_of(one) for one in damage.cut_ends)
        if dead := [one for one in dict.fromkeys(ends) if one and one not in self._blamed_ends]:
            self._blamed_ends.update(dead)
            return Assessment("missing", *wording.of_faults(self._today.project, dead, damage.short_id))
        losses = [Loss(damage, field) for field in damage.lost_fields]
        if not losses:
            return Assessment("superseded", wording.NO_LIVE_FAULT)
        if unseen := [loss.field for loss in losses if self._may_still_lack(damage, loss.field)]:
            return Assessment(
                "missing", f"nothing shows that {unseen[0]} got back what {damage.short_id} lost"
            )
        fates = {loss: self._fate(damage, loss) for loss in losses}
        fates |= {
            loss: "outgrown" for loss in losses if fates[loss] == "absent" and self._is_outgrown(damage, loss)
        }
        absent = [loss for loss in losses if fates[loss] == "absent"]
        if not absent:
            told = next((loss for loss in losses if fates[loss] == "outgrown"), losses[0])
            mender = self._mender(damage, told) if fates[told] == "back" else None
            return Assessment("superseded", wording.of_fate(told.field, fates[told]), "", mender)
        is_accident = any(damage.is_accident(loss.field) for loss in absent)
        asked = None if is_accident or damage.is_confirmed else asking_words(damage.request)
        standing: Standing = "requested" if asked else "missing"
        self._next_loss |= {loss.field: (damage, standing) for loss in absent}
        said = wording.of_absence(self._today.project, absent, damage, asked)
        return Assessment(standing, said, wording.lost_lines(damage.parent, absent[0]))

    def _may_still_lack(self, damage: Damage, field: str) -> bool:
        """Where a log shows only the edit, doubt keeps the loss open while what it wrote may still be there."""
        parts, now = parts_of(damage.output.fields.get(field)), self._today.project.fields.get(field)
        if not parts or now is None:
            return False
        return not isinstance(now, str) or all(new in now for _, new in parts)

    def _fate(self, damage: Damage, loss: Loss) -> Fate:
        """To lose the rest of a part mends nothing, so a loss is held against the version before the next one."""
        edits = self._edits_after(damage, loss.field)
        following, standing = self._next_loss.get(loss.field, (damage, None))
        if following.event == damage.event:
            return loss.fate(self._today, len(edits))
        if standing == "requested":
            return "back" if loss.is_back(following.parent, loss.holder(following.parent)) else "rewritten"
        before = bisect_right(edits, self._places[following.event] - 1)
        return loss.fate(self._today.with_code(following.parent.fields), before)

    def _is_outgrown(self, damage: Damage, loss: Loss) -> bool:
        """Whether the app has been built on so long that it is no longer the one that lost this."""
        if damage.is_confirmed or loss.is_of_main_entry or loss.is_of_note or damage.is_accident(loss.field):
            return False
        project, output = self._today.project, damage.output
        later_edits = len(self._lineage) - 1 - self._places[damage.event]
        written = [one for one in changed_fields(damage.parent.fields, output.fields) if one in output]
        if len(written) >= _REWORK_FILES and loss.field in output:
            has_moved_on = later_edits >= _REWORK_ACCEPTED_AFTER
        else:
            changed = changed_fields(output.fields, project.fields)
            has_moved_on = later_edits >= _OUTGROWN_AFTER_EDITS and len(changed) >= _OUTGROWN_AFTER_FILES
        return has_moved_on and not (
            any(map(self._today.remains_of, damage.loose_ends)) or loss.is_still_supplied(project)
        )

    def _mender(self, damage: Damage, loss: Loss) -> int | None:
        for place in self._edits_after(damage, loss.field)[:_EDITS_TRIED]:
            project = Project(self._code(self._lineage[place]))
            if loss.field in project and loss.is_back(project, loss.field):
                return self._lineage[place]
        return None

    def _edits_after(self, damage: Damage, field: str) -> list[int]:
        places = self._edits[field]
        return places[bisect_right(places, self._places[damage.event]) :]

    @cached_property
    def _edits(self) -> dict[str, list[int]]:
        """For each field, the places in the lineage at which it changed."""
        found = defaultdict(list)
        for place, (before, after) in enumerate(pairwise(map(self._code, self._lineage)), 1):
            for field in changed_fields(before, after):
                found[field].append(place)
        return found
