"""What narrows the work queue, as a person types it: `model:new since:2026-09-23 words to find`."""

import re
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta

from refine_replay.errors import InputError
from refine_replay.model.incidents import FLAG_KINDS, INCIDENT_STATES
from refine_replay.model.times import parse_typed_time

_TERM = re.compile(r'(?<!\S)(app|model|since|until|verdict|state):("[^"]*"|\S+)', re.IGNORECASE)
_CHOICES: dict[str, tuple[str, ...]] = {"verdict": FLAG_KINDS, "state": INCIDENT_STATES}


@dataclass(frozen=True, slots=True)
class Filter:
    """`app` is any part of a name. `words` are looked for in app names, ids, requests, notes and unknown keys."""

    app: str = ""
    model: str = ""
    since: str = ""
    until: str = ""
    verdict: str = ""
    state: str = ""
    words: str = ""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) and value not in choices:
                raise InputError(f"there is no {name} {value!r}; choose from {', '.join(choices)}")
        self.period()

    @classmethod
    def parse(cls, typed: str) -> "Filter":
        terms = {name.lower(): value.strip('"') for name, value in _TERM.findall(typed)}
        terms |= {name: terms[name].lower() for name in _CHOICES if name in terms}
        return cls(**terms, words=_TERM.sub("", typed).strip())

    def __str__(self) -> str:
        given = [(term.name, getattr(self, term.name)) for term in fields(self)[:-1]]
        terms = [f'{name}:"{value}"' if " " in value else f"{name}:{value}" for name, value in given if value]
        return " ".join([*terms, self.words]).strip()

    def __bool__(self) -> bool:
        return self != Filter()

    def including(self, **terms: str) -> "Filter":
        return replace(self, **terms)

    def period(self) -> tuple[datetime | None, datetime | None]:
        """`until` a date takes in the whole of that day."""
        until = parse_typed_time(self.until) if self.until else None
        if until and ":" not in self.until and until == until.replace(hour=0, minute=0, second=0):
            until += timedelta(days=1, microseconds=-1)
        return parse_typed_time(self.since) if self.since else None, until
