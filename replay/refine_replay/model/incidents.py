"""What went wrong in a history: flags on events, and the incidents that they form."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias, get_args

from refine_replay.model.records import MarkState
from refine_replay.model.verdicts import Verdict

# Worst first. `refused` is a failed refine in which a guard blocked an attempt.
FlagKind: TypeAlias = Literal["destroyed", "broken", "dropped", "refused", "failed", "eroded", "glue"]
FLAG_KINDS: tuple[FlagKind, ...] = ("destroyed", "broken", "dropped", "refused", "failed", "eroded", "glue")
DAMAGE_KINDS: tuple[FlagKind, ...] = ("destroyed", "broken", "dropped")

# What damage means for the app's newest version, gravest first. The first two are open.
Standing: TypeAlias = Literal["breaks", "missing", "requested", "superseded"]

# `replaced`: it left the live lineage, but not by a restore. `past`: a failure that the app has moved on from.
FlagState: TypeAlias = Literal["standing", "requested", "mended", "undone", "replaced", "intended", "past"]
STATE_OF_STANDING: dict[Standing, FlagState] = {
    "breaks": "standing",
    "missing": "standing",
    "requested": "requested",
    "superseded": "mended",
}

IncidentState: TypeAlias = Literal["damaged", "stuck", "eroded", "requested", "recovered", "intended", "past"]
INCIDENT_STATES: tuple[IncidentState, ...] = get_args(IncidentState)

# A customer who is stuck needs help as much as one whose app is damaged. Within a rank, the larger loss leads.
URGENCY: dict[IncidentState, int] = {
    "damaged": 4,
    "stuck": 4,
    "eroded": 3,
    "requested": 2,
    "recovered": 2,
    "past": 1,
    "intended": 0,
}
OPEN_FROM = URGENCY["eroded"]


@dataclass(frozen=True, slots=True)
class Flag:
    """`event` and `mended_by` are a snapshot's keys. `lost` counts characters lost, or kept from loss.

    `summary` tells what the event did, and `today` what its `standing` means. `preview` has a place on its first
    line, and then a few lines of the faulty or the lost code.
    """

    event: int
    kind: FlagKind
    state: FlagState
    lost: int
    summary: str
    mended_by: int | None = None
    standing: Standing | None = None
    today: str = ""
    preview: str = ""

    @property
    def is_standing_damage(self) -> bool:
        return self.state == "standing" and self.kind in DAMAGE_KINDS


@dataclass(frozen=True, slots=True)
class Incident:
    """A run of flagged events in one app.

    `cause_event` is the one that matters most today, and `kind`, `standing` and `today` are its own. The
    `worst_event`, whose `model` this is, is another only where the same loss came before and was undone.
    """

    urgency: int
    lost: int
    kind: FlagKind
    state: IncidentState
    events: int
    first_event: int
    worst_event: int
    first_at: datetime
    last_at: datetime
    model: str | None
    summary: str
    mark: MarkState | None
    note: str | None
    standing: Standing | None
    today: str
    cause_event: int
    # Known once it is stored.
    app: str = ""
    key: int = 0

    @property
    def is_open(self) -> bool:
        return self.urgency >= OPEN_FROM


def verdict_with(flags: Iterable[Flag], verdict: Verdict | None) -> Verdict | None:
    """A rule judges only code, but a save that dropped any field has destroyed it."""
    return "destroyed" if any(flag.kind == "dropped" for flag in flags) else verdict
