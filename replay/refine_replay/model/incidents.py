"""What went wrong in a history: flags on events, and the incidents that they form."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

from refine_replay.model.records import MarkState

# Worst first. `refused` is a failed refine in which a guard blocked an attempt.
FlagKind: TypeAlias = Literal["destroyed", "broken", "dropped", "refused", "failed", "eroded", "glue"]
FLAG_KINDS: tuple[FlagKind, ...] = ("destroyed", "broken", "dropped", "refused", "failed", "eroded", "glue")
DAMAGE_KINDS: tuple[FlagKind, ...] = ("destroyed", "broken", "dropped")

# `replaced`: it left the live lineage, but not by a restore. `past`: a failure that the app has moved on from.
FlagState: TypeAlias = Literal["standing", "mended", "undone", "replaced", "intended", "past"]

IncidentState: TypeAlias = Literal["damaged", "stuck", "eroded", "recovered", "intended", "past"]
INCIDENT_STATES: tuple[IncidentState, ...] = ("damaged", "stuck", "eroded", "recovered", "intended", "past")

# A customer who is stuck needs help as much as one whose app is damaged. Within a rank, the larger loss leads.
URGENCY: dict[IncidentState, int] = {
    "damaged": 4,
    "stuck": 4,
    "eroded": 3,
    "recovered": 2,
    "past": 1,
    "intended": 0,
}
OPEN_FROM = URGENCY["eroded"]


@dataclass(frozen=True, slots=True)
class Flag:
    """`event` and `mended_by` are a snapshot's keys. `lost` counts characters lost, or kept from loss."""

    event: int
    kind: FlagKind
    state: FlagState
    lost: int
    summary: str
    mended_by: int | None = None

    @property
    def is_standing_damage(self) -> bool:
        return self.state == "standing" and self.kind in DAMAGE_KINDS


@dataclass(frozen=True, slots=True)
class Incident:
    """A run of flagged events in one app.

    `kind`, `lost` and `summary` tell what still stands, if anything does. `model` is the worst event's.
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
    # Known once it is stored.
    app: str = ""
    key: int = 0

    @property
    def is_open(self) -> bool:
        return self.urgency >= OPEN_FROM
