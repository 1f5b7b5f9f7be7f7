"""Synthetic logs, written record by record as the agents write them."""

import difflib
import json
from datetime import UTC, datetime, timedelta

ROOT = "/home/ann/shop"
SECRET = "sk-live-zanzibar"


class Log:
    def __init__(self, session="s1", root=ROOT, day=1):
        self.session, self.root, self.records = session, str(root), []
        self._start = datetime(2026, 10, day, tzinfo=UTC)

    def add(self, **record):
        at = self._start + timedelta(seconds=len(self.records))
        self.records.append({"timestamp": at.isoformat(), **record})
        return self

    @property
    def next_id(self):
        return f"{self.session}-{len(self.records)}"

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in self.records))
        return path


class ClaudeLog(Log):
    def record(self, kind, content, message=(), **more):
        said = {"role": kind, "content": content, **dict(message)}
        return self.add(
            type=kind, message=said, uuid=self.next_id, sessionId=self.session, cwd=self.root, **more
        )

    def user(self, content, **more):
        return self.record("user", content, **more)

    def tool(self, name, given, details=None, said="Done", failed=False, **more):
        call = self.next_id
        usage = {"input_tokens": 3, "cache_read_input_tokens": 1000, "output_tokens": 40}
        about = {"id": call, "model": "claude-x", "usage": usage}
        self.record(
            "assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}], about, **more
        )
        result = {"type": "tool_result", "tool_use_id": call, "content": said, "is_error": failed}
        return self.user([result], toolUseResult=details, **more)

    def edit(self, name, old, new, text, shows_original=True, **more):
        given = {"file_path": f"{self.root}/{name}", "old_string": old, "new_string": new}
        details = {"originalFile": text if shows_original else None, **_patch(text, text.replace(old, new))}
        return self.tool("Edit", given, details, **more)

    def write_file(self, name, new, old=None):
        details = {"type": "update" if old else "create", "originalFile": None, **_patch(old or new, new)}
        return self.tool("Write", {"file_path": f"{self.root}/{name}", "content": new}, details)

    def read(self, name, text):
        file = {"filePath": f"{self.root}/{name}", "content": text, "startLine": 1}
        return self.tool("Read", {}, {"file": file | {"totalLines": text.count("\n") + 1}}, said=text)


def _patch(old, new):
    hunks = []
    for line in list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:]:
        if line.startswith("@@"):
            hunks.append({"oldStart": int(line[4:].split()[0].split(",")[0]), "lines": []})
        else:
            hunks[-1]["lines"].append(line.replace("\t", "  "))
    return {"structuredPatch": hunks}


class CodexLog(Log):
    def __init__(self, *arguments, is_bare=False, commit=None, **options):
        super().__init__(*arguments, **options)
        self._is_bare = is_bare
        if is_bare:
            self.add(id=self.session, instructions=None)
        else:
            meta = {"id": self.session, "cwd": self.root, "git": {"commit_hash": commit}}
            self.add(type="session_meta", payload=meta)
            self.add(type="turn_context", payload={"model": "gpt-x"})
        self._say(f"# AGENTS.md instructions for {self.root}\n\n{SECRET}")
        self._say(f"<environment_context>\n  <cwd>{self.root}</cwd>\n</environment_context>")

    def item(self, **item):
        if self._is_bare:
            self.records.append(item)
            return self
        return self.add(type="response_item", payload=item)

    def _say(self, text):
        self.item(type="message", role="user", content=[{"type": "input_text", "text": text}])

    def user(self, text):
        self._say(text)
        return (
            self
            if self._is_bare
            else self.add(type="event_msg", payload={"type": "user_message", "message": text})
        )

    def shell(self, script, output="", status=0):
        call, arguments = self.next_id, json.dumps({"command": ["bash", "-lc", script]})
        self.item(type="function_call", name="shell", arguments=arguments, call_id=call)
        said = json.dumps({"output": output, "metadata": {"exit_code": status}})
        return self.item(type="function_call_output", call_id=call, output=said)

    def patch(self, patch, said="Success. Updated the following files:\n"):
        if self._is_bare:
            return self.shell(f"apply_patch <<'EOF'\n{patch}EOF\n", said, int(not said.startswith("Success")))
        call = self.next_id
        self.item(type="custom_tool_call", name="apply_patch", input=patch, call_id=call)
        return self.item(type="custom_tool_call_output", call_id=call, output=said)
