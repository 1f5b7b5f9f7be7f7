"""A synthetic backend that stops saving, and two runs of the real auto-fix loop over it.

The demo executes nothing, so the probes and scenarios come from parts/clinic_trials.json. That file holds what
the sandbox gives for each of `versions()`, and a test runs them again to keep it so.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from importlib.resources import files

import msgspec

from refine_replay.demo.code import parts
from refine_replay.demo.recorder import NEW_MODEL, about
from refine_replay.model.fields import Fields
from refine_replay.model.records import Event
from refine_replay.model.verdicts import Finding
from refine_replay.verify.backend_runs import BackendRun
from refine_replay.verify.repair.loop import Fix, FixRequest, auto_fix
from refine_replay.verify.repair.record import event_from_run

APP = "vet-clinic"
_AT = datetime(2026, 10, 6, 9, 10, tzinfo=UTC)
_ASKED = "Every owner must give a phone number"
_INSERT = """    with connect() as db:
        row = db.execute("INSERT INTO owners (name) VALUES (?)", (owner.name,))
"""
_IGNORED = _INSERT.replace("INSERT INTO", "INSERT OR IGNORE INTO")
_MENDED = _INSERT.replace("(name) VALUES (?)", "(name, phone) VALUES (?, ?)").replace(
    "name,)", "name, owner.phone)"
)


def versions() -> dict[str, Fields]:
    """The table gains a required column that the route leaves out. One fix hides the error, and one mends it."""
    first = parts("clinic")
    broken = (
        first["main.py"]
        .replace("name TEXT NOT NULL);", "name TEXT NOT NULL, phone TEXT NOT NULL);")
        .replace("class Owner(BaseModel):\n", "class Owner(BaseModel):\n    phone: str\n")
    )
    texts = {
        "broken": broken,
        "hidden": broken.replace(_INSERT, _IGNORED),
        "mended": broken.replace(_INSERT, _MENDED),
    }
    return {name: {**first, "main.py": text} for name, text in texts.items()}


def backend_events() -> Iterator[Event]:
    first, version, extra = parts("clinic"), versions(), about(50110)
    recorded = files(__package__).joinpath("parts/clinic_trials.json").read_bytes()
    trials = msgspec.json.decode(recorded, type=dict[str, list[BackendRun]])

    def trials_of(fields: Fields) -> list[BackendRun]:
        return next(trials[name] for name in version if version[name] == fields)

    def check(fields: Fields) -> list[Finding]:
        return [found for trial in trials_of(fields) for found in trial.findings]

    def refine(id: str, at: datetime, *answers: Fix) -> Event:
        def fixer(request: FixRequest) -> Fix:
            return answers[len(request.earlier)]

        run = auto_fix(version["broken"], check, fixer)
        return event_from_run(
            run, APP, id, at, first, trials_of, model=NEW_MODEL, request=_ASKED, extra=extra
        )

    def answer(fields: Fields | None, output_tokens: int, truncated: bool = False) -> Fix:
        return Fix(fields, truncated, input_tokens=1_900, output_tokens=output_tokens, by="scripted fixer")

    request = "A register of pets and their owners"
    yield Event(
        APP,
        "r1",
        _AT - timedelta(hours=2),
        "generate",
        fields=first,
        model=NEW_MODEL,
        request=request,
        extra=extra,
    )
    yield refine("r2", _AT, answer(version["hidden"], 610), answer(None, 40), answer(None, 35))
    yield refine("r3", _AT + timedelta(minutes=12), answer(None, 4_096, True), answer(version["mended"], 180))
