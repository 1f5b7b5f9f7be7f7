"""The events of a history, as their source gave them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeAlias

from refine_replay.model.fields import Fields

Kind: TypeAlias = Literal["generate", "refine", "chat", "save", "restore", "clear"]
Status: TypeAlias = Literal["published", "failed"]
PolicyName: TypeAlias = Literal["legacy", "guarded", "strict"]
MarkState: TypeAlias = Literal["confirmed", "intended", "resolved"]

# An attempt with a raw answer says `"applied": false` if its builder wrote none of it.
APPLIED = "applied"


@dataclass(frozen=True, slots=True)
class Attempt:
    """One answer of the writing call. An `output` that is not a mapping is unusable.

    Where `output` is None, it is decoded from `answer`: the model's raw text, or the provider's message.
    """

    output: Any = None
    errors: tuple[str, ...] = ()
    step: str | None = None
    truncated: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    answer: Any = None

    @property
    def is_repair(self) -> bool:
        return self.step == "repair"

    @property
    def was_applied(self) -> bool:
        return self.answer is None or self.extra.get(APPLIED) is not False


@dataclass(frozen=True, slots=True)
class Mark:
    """What a person decided about the incident that an event belongs to."""

    state: MarkState
    note: str
    at: datetime


@dataclass(frozen=True, slots=True)
class Event:
    """`at` is in UTC. `fields` may hold sentinels. No `parent` means the app's previous event.

    `changes` stands in place of `fields`: only what the event wrote, with None for what it deleted.
    """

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
    changes: Fields | None = None

    @property
    def brings_code(self) -> bool:
        """Whether its version is given, or can be worked out from its anchor."""
        has_answer = bool(self.attempts) and self.attempts[-1].answer is not None
        return self.fields is not None or self.changes is not None or has_answer


# Asked when an id comes back with other content, with the stored event and the new one. It gives the event to
# keep, which may be the stored one, or None if the two conflict.
Completion: TypeAlias = Callable[[Event, Event], Event | None]


@dataclass(frozen=True, slots=True)
class Anchor:
    """The version that every attempt of a refine is compared with. `passed` are the ids walked past."""

    id: str
    fields: Fields
    passed: tuple[str, ...] = ()
