"""An event in its place in an app's history, without its code: what lists show."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from refine_replay.model.lineage import Label
from refine_replay.model.records import Kind, Mark, PolicyName, Status
from refine_replay.wording import short_id


@dataclass(frozen=True, slots=True)
class Entry:
    """`key`, `anchor` and `restored` are a snapshot's keys of events. `size` is None where there is no code."""

    key: int
    app: str
    id: str
    seq: int
    at: datetime
    kind: Kind
    status: Status
    model: str | None
    request: str | None
    policy: PolicyName
    extra: Mapping[str, Any]
    anchor: int | None
    anchor_id: str | None
    anchor_size: int | None
    restored: int | None
    restores: str | None
    size: int | None
    label: Label | None
    undone: bool
    live: bool
    problem: str | None
    attempts: int
    mark: Mark | None

    @property
    def short_id(self) -> str:
        return short_id(self.id)

    @property
    def has_code(self) -> bool:
        return self.size is not None
