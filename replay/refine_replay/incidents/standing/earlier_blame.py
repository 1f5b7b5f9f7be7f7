"""Whether the blame that the last review found still holds, so that the whole app need not be checked again."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from refine_replay.checks.catalogue import edit_faults
from refine_replay.checks.edit import Edit
from refine_replay.incidents.standing.damage import Damage
from refine_replay.incidents.standing.today import Today
from refine_replay.incidents.standing.wording import field_shown
from refine_replay.model.fields import Fields, changed_fields
from refine_replay.model.incidents import Flag


class EarlierBlame(NamedTuple):
    """What broke the version `fields`, by event. All edits since have passed, so none has brought a fault."""

    fields: Fields
    breaking: Mapping[int, Flag]

    def still_holds(self, today: Today, damages: Sequence[Damage]) -> bool:
        """It does unless those edits touched or mended a fault, or changed which files are in use."""
        now = today.project.fields
        changed = set(changed_fields(self.fields, now))
        if not changed or not any(damage.blockers for damage in damages):
            return True
        guilty = [damage for damage in damages if damage.event in self.breaking]
        faulty = {blocker.field for damage in guilty for blocker in damage.blockers}
        if changed & (faulty | {field_shown(flag.preview) for flag in self.breaking.values()}):
            return False
        # To take an edit back brings back what it mended.
        if guilty and any(fault.is_new_blocker for fault in edit_faults(Edit(now, self.fields))):
            return False
        in_use_then = Today(self.fields).in_use
        return all((field in in_use_then) == (field in today.in_use) for field in self.fields)
