"""How well the logs of agents are rebuilt, and how many of their turns are flagged.

python -m tests.benchmarks.agent_logs FOLDER... AIDER_HISTORY.md...
"""

import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from refine_replay.incidents.judging import judging
from refine_replay.sources.logs import claude_code
from refine_replay.sources.logs.aider import answered_commits
from refine_replay.sources.logs.finding import log_at, log_files, records_in
from refine_replay.sources.logs.rebuilding import Workspace
from refine_replay.sources.logs.sessions import CLAUDE_CODE, Call
from refine_replay.store import Snapshot, app_names, events
from refine_replay.store.imports import import_into
from refine_replay.store.verdicts import scanned


def records(path):
    return [record for _, record in records_in(path) if isinstance(record, dict)]


def certain_texts(path):
    """Read apart from the product: what a turn left of each file, where the last edit's own record proves it."""
    texts, last = set(), {}
    for record in records(path):
        result, item = record.get("toolUseResult"), record.get("payload") or {}
        content = (record.get("message") or {}).get("content")
        is_request = isinstance(content, str) and record["type"] == "user" and not record.get("isMeta")
        if (is_request and not content.startswith(("<", "This session"))) or item.get(
            "type"
        ) == "user_message":
            texts, last = texts | set(last.values()), {}
        elif isinstance(result, dict) and "structuredPatch" in result:
            original = result.get("originalFile")
            is_edit = "oldString" in result
            edited = is_edit and original and original.replace(result["oldString"], result["newString"])
            last[result["filePath"]] = edited if is_edit else result.get("content")
        elif item.get("name") == "apply_patch":
            for action, name, body in re.findall(
                r"\*\*\* (\w+) File: (.+)\n((?:\+.*\n)*)", item.get("input", "")
            ):
                last[name] = re.sub(r"(?m)^\+", "", body) if action == "Add" else None
    return {text for text in texts | set(last.values()) if text}


def inferred_texts(path):
    """With `originalFile` hidden from every edit, count the texts that are still claimed, and the right ones."""
    sessions = [claude_code.read_session(records(path)) for _ in range(2)]
    for turn in sessions[1].turns:
        for _, step in turn.steps:
            if isinstance(step, Call) and step.name != "Write":
                step.found.clear()
    full, blind = (Workspace(session.root, lambda *_: None) for session in sessions)
    counts = Counter()
    for turn, blind_turn in zip(*(session.turns for session in sessions), strict=True):
        truth, claimed = full.play(turn)[0], blind.play(blind_turn)[0]
        for name, file in claimed.items():
            if isinstance(truth[name].after, str):
                is_right = file.after == truth[name].after
                counts["right" if is_right else "wrong" if isinstance(file.after, str) else "unknown"] += 1
    return counts


def measure(folder, db):
    import_into(db, [folder])
    logs = [log for path in log_files(folder) if (log := log_at(path))]
    with Snapshot(db) as snapshot:
        changes = [event.changes or {} for app in app_names(snapshot) for event in events(snapshot, app)]
        judging("substance").run(snapshot)
        rows = list(scanned(snapshot, "substance"))
    rebuilt = {text for fields in changes for text in fields.values() if isinstance(text, str)}
    for agent in sorted({log.agent for log in logs}):
        # A shorter copy of a log stops within a turn that the longest one finishes.
        longest = {}
        for log in sorted(
            (log for log in logs if log.agent == agent), key=lambda log: log.path.stat().st_size
        ):
            with log.path.open("rb") as file:
                longest[re.search(rb'"(?:sessionId|id)":\s*"([^"]+)', file.read(1 << 20))[1]] = log.path
        certain = set().union(*map(certain_texts, longest.values()))
        print(f"{folder.name}, {agent}: {len(certain & rebuilt)} of {len(certain)} certain texts are rebuilt")
        if agent == CLAUDE_CODE:
            print("  without originalFile:", dict(sum(map(inferred_texts, longest.values()), Counter())))
    print("  verdicts:", json.dumps(Counter(row.verdict for row in rows)))
    for row in rows:
        if row.judgement.blocks:
            blockers = [f"{found.check} in {found.field}" for found in row.judgement.new_blockers]
            print(f"  {row.app}/{row.id} {row.verdict}: {', '.join(blockers[:3])}")


def measure_aider(path):
    """Read apart from the product: each answer ends with a `Tokens:` line, and a banner names the model."""
    history = path.read_text(encoding="utf-8")
    found = {one.commit: (one.model, len(one.attempts)) for one in answered_commits(history)}
    counts, model, answers, is_dirty = Counter(), None, 0, False
    for line in history.split("\n"):
        if line.startswith("# aider chat") or (line.startswith("#### ") and line.endswith("  ")):
            answers = 0
        elif banner := re.match(r"> (?:Main model|Models?): (\S+) with", line):
            model = banner[1]
        elif (commit := re.match(r"> Commit (\w{7})", line)) and answers and not is_dirty:
            counts["several" if answers > 1 else "one", found.get(commit[1]) == (model, answers)] += 1
            answers = 0
        answers += line.startswith("> Tokens:")
        is_dirty = line.startswith("> Committing") or (
            is_dirty and not line.startswith(("> Commit ", "> Applied"))
        )
    print(f"{path.name}, aider: (answers, right):", dict(counts))


if __name__ == "__main__":
    for given in sys.argv[1:]:
        if given.endswith(".md"):
            measure_aider(Path(given))
            continue
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(given), Path(scratch, "logs.db"))
