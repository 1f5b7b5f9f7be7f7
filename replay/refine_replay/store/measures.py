"""What is counted over a fleet, and among which refines."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from refine_replay.checks.names_size import MIN_SIZE
from refine_replay.model.lineage import Label
from refine_replay.model.verdicts import RuleName

NO_MODEL = "no model"

# `refines` are the published ones, and `asked` adds those that failed. The rest divide up the `lost`.
Measure: TypeAlias = Literal[
    "asked",
    "refines",
    "continued",
    "restored",
    "undone",
    "destroyed",
    "unjudged",
    "failed",
    "blocked",
    "blocked_attempts",
    "lost",
    "retried",
    "on_fragment",
    "patch",
    "retried_patch",
    "short_rewrite",
    "unrecorded",
]
WhatIfMeasure: TypeAlias = Literal[
    "refines", "blocked", "published", "failed", "unknown", "assumed", "unjudged"
]


@dataclass(frozen=True, slots=True)
class Selection:
    """The refines whose anchor has over `min_size` characters of JavaScript. `rule` says what is destroyed."""

    rule: RuleName
    min_size: int = MIN_SIZE
    since: datetime | None = None


class Shrunk(NamedTuple):
    """A field that lost both names and size, so that some pair of thresholds flags it."""

    event: int
    model: str
    label: Label
    field: str
    names_ratio: float
    size_ratio: float


class Observation(NamedTuple):
    """A refine at its own time or, if `is_restore`, the restore that followed it at the restore's."""

    at: str
    is_restore: bool
    event: int
    app: int
    is_candidate: bool
    is_published: bool
    verdict: str | None
