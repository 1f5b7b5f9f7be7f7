"""A user's own program, named one way everywhere: `package.module:function`, or a command with no shell."""

import inspect
import json
import os
import pkgutil
import re
import shlex
import shutil
import signal
import subprocess
import sys
import traceback
from collections.abc import Awaitable, Callable, Mapping
from contextlib import redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from refine_replay.errors import InputError
from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import RuleName, Verdict

PROTOCOL = 1
DEFAULT_TIMEOUT = 60.0
_LONGEST_TIMEOUT = 86_400
_IMPORT_PATH = re.compile(r"[\w.]+:[\w.]+")
_SHELL_OPERATORS = frozenset(("|", "<", ">", ">>", "&&", "||", ";"))


class ProgramError(Exception):
    """The user's program crashed, or gave an answer that cannot be read."""


@dataclass(frozen=True, slots=True)
class Program:
    """A Python function, or a command that reads one JSON object as a line on standard input."""

    name: str
    target: Callable[..., object] | list[str]
    folder: Path
    timeout: float

    def verdict(self, parent: Fields, output: Fields, rule: RuleName) -> Verdict:
        """What the program, as a guard, says of an edit."""
        parent, output = dict(parent), dict(output)
        question = {"format": PROTOCOL, "rule": rule, "parent": parent, "output": output}
        answer = self.ask(question, parent, output)
        said = answer.get("verdict") if isinstance(answer, Mapping) else getattr(answer, "verdict", answer)
        verdicts: tuple[Verdict, ...] = get_args(Verdict)
        if said not in verdicts:
            raise ProgramError(
                f"the guard answered {answer!r:.200}; a verdict is one of {', '.join(verdicts)}"
            )
        return verdicts[verdicts.index(said)]

    def ask(self, question: Mapping[str, Any], *arguments: Mapping[str, Any]) -> object:
        """The JSON that a command prints for `question`, or what a function returns for `arguments`."""
        if not isinstance(self.target, list):
            return self._call(self.target, arguments)
        ran = self._run(self.target, question)
        if ran.returncode in (0, 1):  # Many checkers exit with 1 when they find something.
            with suppress(ValueError, RecursionError):
                return json.loads(ran.stdout)
        raise self._failure(ran, " and no JSON answer")

    def tell(self, message: Mapping[str, Any]) -> object:
        """The text that a command prints before it exits with 0, or what a function returns."""
        if not isinstance(self.target, list):
            return self._call(self.target, (message,))
        ran = self._run(self.target, message)
        if ran.returncode:
            raise self._failure(ran)
        return ran.stdout.decode(errors="replace")

    def _call(self, function: Callable[..., object], arguments: tuple[Mapping[str, Any], ...]) -> object:
        try:
            with redirect_stdout(sys.stderr):  # What it prints must not land in our JSON.
                answer = function(*deepcopy(arguments))
                return _awaited(answer) if inspect.isawaitable(answer) else answer
        except (Exception, SystemExit) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            raise ProgramError(f"{self.name} raised {error!r} at {place.filename}:{place.lineno}") from error

    def _run(self, command: list[str], given: Mapping[str, Any]) -> "subprocess.CompletedProcess[bytes]":
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=self.folder, start_new_session=True
            )
        except OSError as error:
            raise ProgramError(f"{command[0]} cannot be started: {error.strerror}") from error
        with process:
            try:
                printed, complaints = process.communicate(f"{json.dumps(given)}\n".encode(), self.timeout)
            except subprocess.TimeoutExpired:
                raise ProgramError(f"{self.name} gave no answer within {self.timeout:g} s") from None
            finally:
                if process.returncode is None:
                    _stop(process)
        return subprocess.CompletedProcess(command, process.returncode, printed, complaints)

    def _failure(self, ran: "subprocess.CompletedProcess[bytes]", lacking: str = "") -> ProgramError:
        shown = (ran.stderr or ran.stdout).decode(errors="replace").strip()[-600:] or "it printed nothing"
        if _SHELL_OPERATORS.intersection(ran.args):
            shown += " (a command runs with no shell; for a pipe or a redirection, write sh -c '...')"
        return ProgramError(f"{self.name} exited with {ran.returncode}{lacking}: {shown}")


def program_named(name: str, folder: Path = Path(), timeout: float = DEFAULT_TIMEOUT) -> Program:
    """`package.module:function` is imported, from `folder` too. Anything else is a command, run in `folder`."""
    require_timeout(timeout)
    if not _IMPORT_PATH.fullmatch(name):
        try:
            command = shlex.split(name)
        except ValueError as error:
            raise InputError(f"cannot read the command {name}: {error}") from None
        if not command or not (shutil.which(command[0]) or shutil.which(folder.resolve() / command[0])):
            raise InputError(f"{name!r} is neither an import path, as package.module:function, nor a command")
        return Program(name, command, folder, timeout)
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    try:
        with redirect_stdout(sys.stderr):
            function = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import {name}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(f"{name} is not a function")
    return Program(name, function, folder, timeout)


def require_timeout(seconds: float) -> None:
    if not 0 < seconds <= _LONGEST_TIMEOUT:
        raise InputError(f"the timeout must be above 0 and at most {_LONGEST_TIMEOUT:,} seconds")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """End a command together with what it started, as `npm run` does."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _awaited(answer: Awaitable[object]) -> object:
    import asyncio

    async def wait() -> object:
        return await answer

    return asyncio.run(wait())
