import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from refine_replay.sources.folders import write_version
from tests.histories import FRAGMENT, script
from tests.sources.test_git import Repository

PLACEHOLDER = script(2) + "// ... rest of the code remains the same\n"


class Agent:
    def __init__(self, cli, monkeypatch, folder):
        self._cli, self._monkeypatch, self.folder = cli, monkeypatch, folder

    def send(self, given):
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        ran = self._cli("hook", "claude-code")
        assert (ran.status, ran.err) == (0, "")
        return ran.json if ran.out else None

    def call(self, event, **more):
        common = {"session_id": "../one", "cwd": str(self.folder), "hook_event_name": event}
        return self.send(json.dumps(common | more).encode())

    def use(self, tool, path="src/app.js", **arguments):
        return self.call(
            "PreToolUse", tool_name=tool, tool_input={"file_path": str(self.folder / path), **arguments}
        )

    def write(self, files):
        write_version(files, self.folder, overwrite=True)


@pytest.fixture
def agent(cli, monkeypatch, tmp_path):
    write_version({"src/app.js": script()}, tmp_path / "plain")
    return Agent(cli, monkeypatch, tmp_path / "plain")


@pytest.fixture(params=["a repository", "a plain folder"])
def anywhere(request, agent, tmp_path):
    if request.param == "a repository":
        shop = Repository(tmp_path / "shop")
        shop.commit("Start", {"src/app.js": script()})
        agent.folder = shop.path
    return agent


def refusal(answer):
    decision = answer["hookSpecificOutput"]
    assert (decision["hookEventName"], decision["permissionDecision"]) == ("PreToolUse", "deny")
    return decision["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (PLACEHOLDER, "A comment cannot stand in for code"),
        (script()[:-60], "ends too early"),
        (f"```js\n{script()}```\n", "Take out what is not code"),
    ],
    ids=["placeholder", "cut-off", "debris"],
)
def test_a_write_that_is_certainly_damage_is_denied_with_advice(agent, content, advice):
    reason = refusal(agent.use("Write", content=content))
    assert advice in reason and "src/app.js" in reason
    assert (agent.folder / "src/app.js").read_text() == script()


def test_edits_are_judged_by_what_they_leave(agent):
    edit = {"old_string": script(28, 2), "new_string": "// ... existing code ...\n"}
    assert refusal(agent.use("Edit", **edit))
    assert refusal(agent.use("MultiEdit", edits=[{"old_string": "guestStep0", "new_string": "first"}, edit]))


def test_nothing_else_is_denied_and_nothing_is_ever_granted(agent):
    answers = [
        agent.use("Write", content=script(31)),
        agent.use("Write", content=FRAGMENT),
        agent.use("Write", content="// ... existing code ...\n" + script()),
        agent.use("Write", "src/new.js", content='import "./later.js";\n'),
        agent.use("Edit", old_string="function guestStep0", new_string="if (ready) {\nfunction guestStep0"),
        agent.use("Edit", old_string="not there", new_string="```"),
        agent.use("Read"),
        agent.call("Notification"),
    ]
    assert answers == [None] * len(answers)


def test_a_turn_that_loses_code_is_sent_back_once_with_the_earlier_text(anywhere):
    anywhere.write({"src/app.js": script(32)})
    assert anywhere.call("UserPromptSubmit", prompt="Add a title") is None
    anywhere.write({"src/app.js": FRAGMENT})
    answer = anywhere.call("Stop", stop_hook_active=False)
    earlier = Path(re.search("before this turn, in (.*)", answer["reason"])[1])
    assert (answer["decision"], (earlier / "src/app.js").read_text()) == ("block", script(32))
    again = anywhere.call("Stop", stop_hook_active=True)
    assert list(again) == ["systemMessage"] and "ends with damage" in again["systemMessage"]
    anywhere.call("SessionEnd")
    assert not earlier.exists()


def test_a_move_passes_and_so_does_what_the_person_did_before_the_turn(anywhere):
    anywhere.call("UserPromptSubmit")
    anywhere.write({"src/app.js": 'import "./steps.js";\n', "src/steps.js": script()})
    assert anywhere.call("Stop") is None
    anywhere.write({"src/steps.js": FRAGMENT})
    anywhere.call("UserPromptSubmit")
    assert anywhere.call("Stop") is None


def test_a_commit_does_not_hide_a_loss(agent, tmp_path):
    shop = Repository(tmp_path / "shop")
    shop.commit("Start", {"src/app.js": script()})
    agent.call("UserPromptSubmit", cwd=str(shop.path / "src"))
    shop.commit("Shrink", {"src/app.js": FRAGMENT})
    assert agent.call("Stop")["decision"] == "block"


def test_what_goes_wrong_is_shown_and_blocks_nothing(agent, monkeypatch):
    monkeypatch.setattr("refine_replay.gate.writes.Edit", lambda *_: 1 / 0)
    for answer, cause in (
        (agent.send(b"\xff{"), "is not JSON"),
        (agent.send(b"[]"), "not a JSON object"),
        (agent.call("PreToolUse", tool_name="Write"), "has no file_path"),
        (agent.call("Stop"), "were not noted"),
        (agent.use("Write", content=PLACEHOLDER), "a fault of ours: ZeroDivisionError"),
    ):
        assert list(answer) == ["systemMessage"] and cause in answer["systemMessage"]


def test_the_settings_of_the_manual_name_a_command_that_answers(agent):
    page = (Path(__file__).parents[2] / "docs/gating.md").read_text(encoding="utf-8")
    hooks = json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])["hooks"]
    assert list(hooks) == ["PreToolUse", "UserPromptSubmit", "Stop", "SessionEnd"]
    [command] = {hook["command"] for groups in hooks.values() for group in groups for hook in group["hooks"]}
    arguments = {"file_path": "src/app.js", "content": PLACEHOLDER}
    call = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": arguments}
    ran = subprocess.run(
        [sys.executable, "-m", "refine_replay_tui", *command.split()[1:]],
        input=json.dumps(call).encode(),
        cwd=agent.folder,
        capture_output=True,
        check=True,
    )
    assert refusal(json.loads(ran.stdout))
