"""`gate` and the hook against an empty Python, in a synthetic repository of 3,000 files. `make bench` runs it."""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from refine_replay.sources.folders import write_version
from tests.benchmarks.processes import PROGRAM, Figure, cached_environment
from tests.histories import FRAGMENT, script
from tests.sources.test_git import Repository

ROUNDS = 9
FILES = 3000
LARGE = script(165)


def path_of(number):
    return f"src/part{number // 50}/module{number}.ts"


def module(number, functions=15):
    """About 3 KB. Each imports from the one before it, so that a check of who uses what has work to do."""
    exported = script(functions, number * 20).replace("function ", "export function ")
    if not number:
        return f"export const value0 = 0;\n{exported}"
    earlier = path_of(number - 1).removeprefix("src/").removesuffix(".ts")
    head = f'import {{ value{number - 1} }} from "../{earlier}";\n'
    return f"{head}export const value{number} = value{number - 1} + 1;\n{exported}"


def cost(command, given, environment):
    """Seconds on the clock and of processor time, with those of git; and how it ended."""
    start = time.perf_counter()
    usage = _usage()
    ran = subprocess.run(command, input=given, capture_output=True, env=environment)
    return time.perf_counter() - start, _usage() - usage, ran


def _usage():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def gate_figures(folder, options):
    with tempfile.TemporaryDirectory() as scratch:
        shop = Repository(Path(scratch, "shop"))
        files = {path_of(number): module(number) for number in range(FILES - 2)}
        shop.commit("Start", files | {"src/large.js": LARGE, "package.json": "{}"})
        time.sleep(1)  # Git reads again each file that is as new as its index.
        shop.git("status")
        five = range(100, 3000, 600)
        sound = {path_of(number): module(number, 16) for number in five}
        pruned = {path_of(number): module(number, 14) for number in five}
        destructive = sound | {path_of(100): FRAGMENT}

        def call(event, **more):
            return json.dumps(
                {"session_id": "s", "cwd": str(shop.path), "hook_event_name": event, **more}
            ).encode()

        def write(content):
            return call(
                "PreToolUse", tool_name="Write", tool_input={"file_path": "src/large.js", "content": content}
            )

        gate, hook = [PROGRAM, "gate", shop.path], [PROGRAM, "hook", "claude-code"]
        cases = [
            ("gate: five files grow", 15, sound, gate, b"", b"OK"),
            ("gate: five files each lose an unused export", 15, pruned, gate, b"", b"OK"),
            ("gate: one of five is destroyed", 15, destructive, gate, b"", b"DESTROYED"),
            ("hook: a sound write of 30 KB", 10, {}, hook, write(script(166)), b""),
            (
                "hook: a placeholder over 30 KB",
                10,
                {},
                hook,
                write(script(2) + "// ... rest unchanged\n"),
                b'{"hook',
            ),
            ("hook: UserPromptSubmit", None, {}, hook, call("UserPromptSubmit"), b""),
            ("hook: Stop, after five files grew", None, sound, hook, call("Stop"), b""),
        ]
        environment = cached_environment() | {"REFINE_REPLAY_DATA_DIR": str(Path(scratch, "data"))}
        for name, target, change, command, given, start in cases:
            shop.git("checkout", ".")
            write_version(change, shop.path, overwrite=True)
            ratios = []
            for _ in range(ROUNDS):
                empty, ours = (
                    cost([sys.executable, "-c", "pass"], b"", environment),
                    cost(command, given, environment),
                )
                assert ours[2].stdout[: len(start) or None] == start, ours[2]
                ratios.append((ours[0] / empty[0], ours[1] / empty[1]))
            clock, processor = map(statistics.median, zip(*ratios, strict=True))
            yield Figure(name, clock, target, remark=f"in processor time {processor:.1f} ×")
