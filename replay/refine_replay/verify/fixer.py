"""Any program as the auto-fix loop's fixer. docs/verify.md describes the protocol."""

import json
import os
import re
import shlex
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.fields import Fields, omitted_because
from refine_replay.sources.folders import read_version
from refine_replay.sources.paths import field_value
from refine_replay.verify.copies import write_copy
from refine_replay.verify.processes import run_program
from refine_replay.verify.repair.loop import Fix, FixRequest
from refine_replay.verify.repair.rounds import stage_of

PROTOCOL = 1
DEFAULT_SECONDS = 600.0
# Every file of the copy gets this time, so that a write shows even if it changes nothing.
_UNTOUCHED = 1_000_000_000
_INTERPRETER = re.compile(r"python[\d.]*|(?:ba|z)?sh|node|bun|ruby|perl")
_REPORT_KEYS = {"input_tokens": int, "output_tokens": int, "truncated": bool, "attempted": bool, "note": str}
_ASKING_AGAIN = {
    "cut-off": "Your answer was cut off at the token limit and discarded. Write less this time: "
    "make the smallest edits that work, and do not rewrite whole files.",
    "no-edit": "Reminder: your answer changed no file. These are defects in the code, and only an edit clears them.",
}


class CommandFixer:
    """The command is split as a shell would split it, and run with no shell, in a new copy of the app."""

    def __init__(self, command: str, original: Path | None = None, seconds: float = DEFAULT_SECONDS) -> None:
        try:
            program, *arguments = shlex.split(command) or [""]
        except ValueError as error:
            raise InputError(f"cannot read the fixer's command: {str(error).lower()}") from None
        if not (found := shutil.which(os.path.expanduser(program))):
            raise InputError(f"the fixer {program!r} is not a program that can be run")
        self._name = os.path.basename(program)
        if _INTERPRETER.fullmatch(self._name) and arguments and os.path.isfile(arguments[0]):
            # The script is meant from where the command was typed, and not from the copy.
            self._name, arguments[0] = os.path.basename(arguments[0]), os.path.abspath(arguments[0])
        self._arguments = [os.path.abspath(found), *arguments]
        self._original = original
        self._seconds = seconds

    def __call__(self, request: FixRequest) -> Fix:
        with tempfile.TemporaryDirectory(prefix="refine-replay-") as scratch:
            try:
                fix = self._ask(request, Path(scratch, "app"), Path(scratch, "report.json"))
            except (InputError, OSError) as error:
                fix = Fix(None, failed=True, note=str(error))
        return replace(fix, by=self._name)

    def _ask(self, request: FixRequest, copy: Path, report_file: Path) -> Fix:
        written = request.fields.keys() - write_copy(request.fields, copy, self._original).keys()
        for name in written:
            os.utime(copy / name, (_UNTOUCHED, _UNTOUCHED))
        seconds = min(self._seconds, request.seconds_left or self._seconds)
        finished = run_program(
            self._arguments,
            seconds,
            folder=copy,
            environment={**os.environ, "PWD": str(copy), "FIXER_REPORT": str(report_file)},
            given=json.dumps(_as_json(request, seconds)).encode(),
        )
        if finished.status is None:
            return Fix(None, failed=True, note=f"it was stopped after {seconds:.3g} s")
        report = _read_report(report_file)
        fix = Fix(
            None,
            truncated=report.get("truncated", False),
            input_tokens=report.get("input_tokens"),
            output_tokens=report.get("output_tokens"),
            note=report.get("note", "")[:1000],
        )
        if fix.truncated:
            return fix
        if finished.status:
            said = finished.last_words()
            return replace(fix, failed=True, note=f"exit status {finished.status}{said and ': '}{said}")
        edits = _edits(copy, written)
        if not (edits or report.get("attempted")):
            return fix
        kept = {name: value for name, value in request.fields.items() if name not in edits}
        return replace(fix, fields=kept | {name: text for name, text in edits.items() if text is not None})


def _as_json(request: FixRequest, seconds: float) -> dict[str, Any]:
    return {
        "protocol": PROTOCOL,
        "prompt": _prompt(request),
        "round": request.round,
        "blockers": [found.as_json() for found in request.asked_for],
        "ask_for_less": "cut-off" in request.in_this_round,
        "reminder": "no-edit" in request.in_this_round,
        "earlier": [earlier.as_json() for earlier in request.earlier],
        "tokens_left": request.tokens_left,
        "seconds_left": seconds,
    }


def _prompt(request: FixRequest) -> str:
    said = [_ASKING_AGAIN[effect] for effect in dict.fromkeys(request.in_this_round)]
    said.append("Edit the app in the current folder to clear these blockers. Keep all its other code.")
    if len({stage_of(found) for found in request.asked_for}) > 1:
        said.append("Mend them in this order, since the app must start before the rest can be tried.")
    places = (f"{found.field}, line {found.line}: " if found.field else "" for found in request.asked_for)
    listed = (f"\n- {place}{found.message}" for place, found in zip(places, request.asked_for, strict=True))
    return " ".join(said) + "".join(listed)


def _read_report(path: Path) -> dict[str, Any]:
    try:
        report = json.loads(path.read_bytes()) if path.is_file() else {}
    except (ValueError, RecursionError) as error:
        raise InputError(f"its report is not JSON: {error}") from None
    if not isinstance(report, dict):
        raise InputError("its report is not a JSON object")
    report = {key: report[key] for key in _REPORT_KEYS if report.get(key) is not None}
    for key, value in report.items():
        if type(value) is not _REPORT_KEYS[key] or (isinstance(value, int) and not 0 <= value < 1 << 53):
            raise InputError(f"its report has a bad `{key}`: {value!r:.50}")
    return report


def _edits(copy: Path, written: set[str]) -> Fields:
    """The text of each file that was written to, and None for each that was deleted."""
    edits: dict[str, Any] = {name: None for name in written if not os.path.lexists(copy / name)}
    for name, value in read_version(copy).items():
        path = copy / name
        if path.is_symlink() or (path.stat().st_mtime == _UNTOUCHED and name in written):
            continue
        if omitted_because(value) and path.stat().st_size <= limits.FIELD_CHARACTERS:
            value = field_value(path.read_bytes(), "")  # A new lock file can be the fix.
        if isinstance(value, str):
            edits[name] = value
    return edits
