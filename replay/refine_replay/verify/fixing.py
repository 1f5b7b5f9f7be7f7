"""An auto-fix run from end to end: on a version that stays as it is, into a new folder."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from refine_replay.checks.judge import version_findings
from refine_replay.errors import InputError
from refine_replay.model.fields import Fields, changed_fields
from refine_replay.model.format import record_from_event
from refine_replay.model.records import Event
from refine_replay.model.verdicts import Finding
from refine_replay.verify.copies import write_copy
from refine_replay.verify.repair.fixes import without_a_model
from refine_replay.verify.repair.loop import Budget, Fix, Fixer, FixRequest, FixRun, auto_fix
from refine_replay.verify.repair.record import TrialsOf, event_from_run
from refine_replay.verify.repair.rounds import Round
from refine_replay.verify.repair.scaffold import deleted_manifests
from refine_replay.verify.verification import Verification, Verifier
from refine_replay.wording import listed

EVENT_ID = "autofix"


@dataclass(frozen=True, slots=True)
class Fixed:
    """`unwritten` are the fields that have no file in `out`, with the reason."""

    run: FixRun
    verification: Verification
    out: Path
    history: Path
    unwritten: dict[str, str]

    @property
    def changed(self) -> list[str]:
        return changed_fields(self.run.original, self.run.fields)

    def as_json(self) -> dict[str, Any]:
        written = {"out": str(self.out), "history": str(self.history), "unwritten": self.unwritten}
        return {**self.run.rounds.as_json(), "changed": self.changed, **written}


def fix_into(
    out: Path,
    fields: Fields,
    app: str,
    verifier: Verifier,
    fixer: Fixer | None = None,
    budget: Budget | None = None,
    on_round: Callable[[Round], None] | None = None,
) -> Fixed:
    """The fixes that need no model go first; `fixer` is asked only in rounds in which they find nothing to do."""
    _claim(out, verifier.folder)
    verified: list[tuple[Fields, Verification]] = []

    def earlier() -> Iterator[Fields]:
        yield from (version for version, _ in reversed(verified))
        yield from verifier.earlier()

    def verification_of(version: Fields) -> Verification | None:
        return next((answer for known, answer in verified if known == version), None)

    def check(version: Fields) -> tuple[Finding, ...]:
        verified.append((version, replace(verifier, earlier=earlier).verify(version, judge_last=True)))
        return verified[-1][1].findings

    def fix(request: FixRequest) -> Fix:
        if deleted := deleted_manifests(request.fields, earlier()):
            return _put_back(request, deleted)
        mended = without_a_model(request)
        return fixer(request) if fixer and mended.fields is None else mended

    run = auto_fix(fields, check, fix, budget, remind=fixer is not None, on_round=on_round)
    unwritten = write_copy(run.fields, out, verifier.folder, links=True)
    history = _free_name(out, EVENT_ID, ".jsonl")
    events = _history(run, app, lambda version: known.trials if (known := verification_of(version)) else ())
    history.write_text("".join(json.dumps(record_from_event(event)) + "\n" for event in events))
    if verifier.folder is None:
        _free_name(out, "fields", ".json").write_text(json.dumps(run.fields, indent=2) + "\n")
    verification = verification_of(run.fields)
    assert verification
    return Fixed(run, verification, out, history, unwritten)


def _put_back(request: FixRequest, deleted: dict[str, str]) -> Fix:
    """With its breaking pairs pinned, so that the file is not put back as a blocker."""
    whole = {**request.fields, **deleted}
    uncovered = tuple(f for f in version_findings(whole) if f.field in deleted and f.severity == "blocker")
    pinned = without_a_model(replace(request, fields=whole, blockers=uncovered))
    note = f"{listed(list(deleted))} is back{f'; {pinned.note}' if pinned.fields else ''}"
    return replace(pinned, fields=pinned.fields or whole, note=note)


def _claim(out: Path, original: Path | None) -> None:
    """Before any round, so that no fixer is paid for a result that cannot be written."""
    if original and out.resolve().is_relative_to(original.resolve()):
        raise InputError(f"{out} lies in {original}, which is never changed; name a folder outside it")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder; name a new one")
    out.mkdir(parents=True, exist_ok=True)


def _history(run: FixRun, app: str, trials_of: TrialsOf) -> list[Event]:
    now = datetime.now(UTC)
    return [
        Event(app, "original", now, "generate", fields=run.original),
        event_from_run(
            run, app, EVENT_ID, now, run.original, trials_of, parent="original", request="Clear the blockers"
        ),
    ]


def _free_name(folder: Path, stem: str, suffix: str) -> Path:
    """The app may have a file of that name."""
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}{suffix}" for n in count(1))
    return next(path for path in paths if not (path.exists() or path.is_symlink()))
