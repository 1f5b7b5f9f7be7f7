"""Run a check in a process of its own.

Parsing a megabyte holds Python's interpreter lock for tenths of a second, in which no other thread of a UI
could answer a key. A process also can be stopped when nobody waits for its answer any more.
"""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from typing import Any, Protocol, TypeVar

from refine_replay.errors import InputError
from refine_replay.model.fields import changed_fields, text_of

Answer = TypeVar("Answer")

# Characters, on both sides of an edit together, from which a process is worth its start-up.
LARGE = 300_000


class Runner(Protocol):
    """Calls a check: a module-level function of one or two versions and, after them, plain values."""

    def __call__(self, check: Callable[..., Answer], *arguments: Any) -> Answer: ...


def here(check: Callable[..., Answer], *arguments: Any) -> Answer:
    return check(*arguments)


def apart_if_large(check: Callable[..., Answer], *arguments: Any, is_cancelled: Callable[[], bool]) -> Answer:
    if is_cancelled():
        raise CancelledError
    versions = [each for each in arguments if isinstance(each, Mapping)]
    read = changed_fields(*versions) if len(versions) == 2 else list(versions[0])
    if sum(len(text_of(version, name)) for version in versions for name in read) < LARGE:
        return check(*arguments)
    with tempfile.TemporaryFile() as question:
        pickle.dump(
            (check, [dict(each) if isinstance(each, Mapping) else each for each in arguments]), question
        )
        question.seek(0)
        # -P: the working folder may be a customer's app, and nothing is imported from there.
        command = [sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(
            command, stdin=question, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as child:
            while not is_cancelled():
                try:
                    written, complaint = child.communicate(timeout=0.05)
                except subprocess.TimeoutExpired:
                    continue
                if child.returncode < 0:
                    raise InputError("the check's process was killed, perhaps for lack of memory")
                if child.returncode:
                    raise RuntimeError(f"{check.__name__} failed:\n{complaint.decode(errors='replace')}")
                answer: Answer = pickle.loads(written)
                return answer
            child.kill()
    raise CancelledError


if __name__ == "__main__":
    asked, given = pickle.load(sys.stdin.buffer)
    pickle.dump(asked(*given), sys.stdout.buffer)
