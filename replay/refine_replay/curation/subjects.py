"""What fixtures are run against: this engine, or a team's own guard or pipeline."""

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

from refine_replay.checks.rules import DEFAULT_RULE, RULES
from refine_replay.checks.verdicts import RuleName, Verdict
from refine_replay.curation.records import Case
from refine_replay.errors import InputError
from refine_replay.history.fields import Fields
from refine_replay.history.records import PolicyName
from refine_replay.refine.policies import DEFAULT_POLICY, POLICIES, policy_named

PROTOCOL = 1
DEFAULT_TIMEOUT = 60.0
_LONGEST_TIMEOUT = 86_400
_IMPORT_PATH = re.compile(r"[\w.]+:[\w.]+")


class SubjectError(Exception):
    """The code under test crashed, or gave an answer that cannot be read."""


@dataclass(frozen=True, slots=True)
class Program:
    """A team's own code: a Python function, or a command that reads one JSON object and prints another."""

    name: str
    target: Callable[..., object] | list[str]
    folder: Path
    timeout: float

    def verdict(self, parent: Fields, output: Fields, rule: RuleName) -> Verdict:
        question = {"format": PROTOCOL, "rule": rule, "parent": parent, "output": output}
        answer = self._ask(question, parent, output)
        said = answer.get("verdict") if isinstance(answer, Mapping) else getattr(answer, "verdict", answer)
        verdicts: tuple[Verdict, ...] = get_args(Verdict)
        if said not in verdicts:
            raise SubjectError(
                f"the guard answered {answer!r:.200}; a verdict is one of {', '.join(verdicts)}"
            )
        return verdicts[verdicts.index(said)]

    def refine(self, case: Case, policy: PolicyName) -> object:
        question = {
            "format": PROTOCOL,
            "policy": policy,
            "parent": case.parent,
            "request": case.request,
            "scope": [*case.scope],
            "attempts": [
                {"output": one.output, "errors": [*one.errors], "truncated": one.truncated, "step": one.step}
                for one in case.script
            ],
        }
        return self._ask(question, question)

    def _ask(self, question: Mapping[str, Any], *arguments: Mapping[str, Any]) -> object:
        if isinstance(self.target, list):
            return self._run(self.target, json.dumps(question))
        try:
            with redirect_stdout(sys.stderr):  # What it prints must not land in the runner's JSON.
                answer = self.target(*deepcopy(arguments))
                return _awaited(answer) if inspect.isawaitable(answer) else answer
        except (Exception, SystemExit) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            raise SubjectError(f"{self.name} raised {error!r} at {place.filename}:{place.lineno}") from error

    def _run(self, command: list[str], question: str) -> object:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=self.folder, start_new_session=True
            )
        except OSError as error:
            raise SubjectError(f"{command[0]} cannot be started: {error.strerror}") from error
        with process:
            try:
                printed, complaints = process.communicate(question.encode(), self.timeout)
            except subprocess.TimeoutExpired:
                raise SubjectError(f"{self.name} gave no answer within {self.timeout:g} s") from None
            finally:
                if process.returncode is None:
                    _stop(process)
        if process.returncode in (0, 1):  # Many checkers exit with 1 when they find something.
            with suppress(ValueError, RecursionError):
                return json.loads(printed)
        shown = (complaints or printed).decode(errors="replace").strip()[-600:] or "it printed nothing"
        raise SubjectError(f"{self.name} exited with {process.returncode} and no JSON answer: {shown}")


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


@dataclass(frozen=True, slots=True)
class Subject:
    """The rules and policies to check, and the team's code that stands in for ours, if any."""

    rules: tuple[RuleName, ...] = RULES
    policies: tuple[PolicyName, ...] = tuple(POLICIES)
    guard: Program | None = None
    pipeline: Program | None = None


def choose_subject(
    *,
    guard: str | None = None,
    pipeline: str | None = None,
    rule: RuleName | None = None,
    policy: PolicyName | None = None,
    folder: Path = Path(),
    timeout: float = DEFAULT_TIMEOUT,
) -> Subject:
    """A team's guard is held to one rule and its pipeline to one policy; then nothing of ours is tested."""
    if rule and rule not in RULES:
        raise InputError(f"there is no rule {rule!r}; the rules are {' and '.join(RULES)}")
    if not 0 < timeout <= _LONGEST_TIMEOUT:
        raise InputError(f"the timeout must be above 0 and at most {_LONGEST_TIMEOUT:,} seconds")
    if policy:
        policy_named(policy)
    if not (guard or pipeline or rule or policy):
        return Subject()
    if pipeline and rule and not guard:
        raise InputError("a rule is what a guard is held to; for a pipeline, name a policy")
    if guard and policy and not pipeline:
        raise InputError("a policy is what a pipeline is held to; for a guard, name a rule")
    return Subject(
        (rule or DEFAULT_RULE,) if guard or rule else (),
        (policy or DEFAULT_POLICY,) if pipeline or policy else (),
        _program(guard, folder, timeout) if guard else None,
        _program(pipeline, folder, timeout) if pipeline else None,
    )


def _program(name: str, folder: Path, timeout: float) -> Program:
    """`package.module:function` is imported, from `folder` too. Anything else is a command, with no shell."""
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
