"""The events of a history, as their source gave them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeAlias

from refine_replay.model.fields import Fields

Kind: TypeAlias = Literal["generate", "refine", "chat", "save", "restore", "clear"]
Status: TypeAlias = Literal["published", "failed"]
PolicyName: TypeAlias = Literal["legacy", "guarded", "strict"]
MarkState: TypeAlias = Literal["confirmed", "intended", "resolved"]


@dataclass(frozen=True, slots=True)
class Attempt:
    """One answer of the writing call. An `output` that is not a mapping is unusable."""

    output: Any
    errors: tuple[str, ...] = ()
    step: str | None = None
    truncated: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_repair(self) -> bool:
        return self.step == "repair"


@dataclass(frozen=True, slots=True)
class Mark:
    """What a person decided about the incident that an event belongs to."""

    state: MarkState
    note: str
    at: datetime


@dataclass(frozen=True, slots=True)
class Event:
    """`at` is in UTC. `fields` may hold sentinels. No `parent` means the app's previous event."""

    app: str
    id: str
    at: datetime
    kind: Kind = "refine"
    parent: str | None = None
    fields: Fields | None = None
    restores: str | None = None
    status: Status = "published"
    model: str | None = None
    request: str | None = None
    scope: tuple[str, ...] | None = None
    policy: PolicyName = "legacy"
    attempts: tuple[Attempt, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)
    mark: Mark | None = None


@dataclass(frozen=True, slots=True)
class Anchor:
    """The version that every attempt of a refine is compared with. `passed` are the ids walked past."""

    id: str
    fields: Fields
    passed: tuple[str, ...] = ()
