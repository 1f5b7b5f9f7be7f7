"""How a source is to be read."""

import codecs
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self, TypeAlias

from refine_replay.errors import InputError
from refine_replay.model.fields import CORE_FIELDS
from refine_replay.model.format import ATTEMPT_KEYS, EVENT_KEYS, OPTIONAL_KEYS
from refine_replay.model.times import DateOrder

FileFormat: TypeAlias = Literal["jsonl", "json", "csv", "escaped-tsv", "escaped-json"]

FIELD_PREFIX = "fields."
ATTEMPT_NUMBER = "attempt"
_COLUMN_KEYS = EVENT_KEYS | ATTEMPT_KEYS | OPTIONAL_KEYS | {*CORE_FIELDS, ATTEMPT_NUMBER}


@dataclass(frozen=True, slots=True)
class ImportOptions:
    """A snapshot stores these with each source, so a name here is part of the stored format."""

    app: str | None = None
    query: str | None = None
    attempts_query: str | None = None
    cursor: str | None = None
    renames: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    format: FileFormat | None = None
    date_order: DateOrder | None = None
    skip_bad: bool = False
    changed_only: bool = False
    not_code: Sequence[str] = ()
    is_whole: bool = False  # The file is all that its snapshot holds, as when it is opened directly.
    newest: int | None = None  # Of a repository, read about this many commits for now. It is never stored.

    def __post_init__(self) -> None:
        if self.app is not None and not self.app.strip():
            raise InputError("--app needs a name")
        if (self.attempts_query or self.cursor) and not self.query:
            raise InputError("--attempts-query and --cursor go with --query")
        try:
            b"".decode(codecs.lookup(self.encoding or "utf-8").name)
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"there is no text encoding {self.encoding!r}; try cp1252 or utf-16") from None

    def as_json(self) -> dict[str, Any]:
        return {
            name: value for name, value in (asdict(self) | {"not_code": list(self.not_code)}).items() if value
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{name: value for name, value in stored.items() if name in cls.__slots__})


def parse_renames(pairs: Iterable[str]) -> dict[str, str]:
    """Read `THEIRS=OURS` pairs. They may stand the other way round where only one side is a key of ours."""
    renames: dict[str, str] = {}
    for pair in (part for given in pairs for part in (given.split(",") if given.count("=") > 1 else [given])):
        theirs, _, ours = (side.strip() for side in pair.partition("="))
        if not (theirs and ours):
            raise InputError(f"--map takes THEIRS=OURS, such as created_at=at, not {pair!r}")
        if _is_ours(theirs) and not _is_ours(ours):
            theirs, ours = ours, theirs
        if ours in renames.values() or theirs in renames:
            raise InputError(f"--map names {theirs if theirs in renames else ours} twice")
        renames[theirs] = ours
    return renames


def _is_ours(key: str) -> bool:
    return key.lower() in _COLUMN_KEYS or key.startswith(FIELD_PREFIX)
