import json
import shlex
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from refine_replay.model.fields import SENTINEL
from refine_replay.store import Snapshot, find
from refine_replay_tui.screens.replay import ReplayScreen
from tests.histories import FRAGMENT, app, history, script, snapshot_of
from tests.screens.driving import press, running, shown

KEY = "sk-secret-key"
WHOLE = {"html": SENTINEL, "css": SENTINEL, "js": script(31)}
ON_A_FRAGMENT = [{"output": app(FRAGMENT), "errors": ["no start()"]}, {"output": app(FRAGMENT + "start();")}]
asked = []


def keeps_the_code(question):
    asked.append(question)
    return f"Here it is:\n```json\n{json.dumps(WHOLE)}\n```"


def loses_every_other_time(question):
    asked.append(question)
    return {"answer": WHOLE | {"js": FRAGMENT} if len(asked) % 2 else WHOLE, "output_tokens": 1234}


@pytest.fixture
def db(tmp_path):
    asked.clear()
    refines = [
        {"id": "retried", "fields": ON_A_FRAGMENT[1]["output"], "attempts": ON_A_FRAGMENT, "scope": ["js"]},
        {"id": "bare", "fields": app(FRAGMENT)},
        {"id": "sound", "fields": app(script(31))},
    ]
    events = [{"parent": "v1", "request": "Add a step", **refine} for refine in refines]
    snapshot_of(tmp_path, history({"fields": app()}, *events)).close()
    return tmp_path / "history.db"


def rerun(cli, db, event, model=keeps_the_code, *options):
    return cli("rerun", db, event, "--command", f"tests.refine.test_live:{model.__name__}", *options)


@pytest.mark.parametrize("event", ["retried", "bare"])
def test_the_model_is_asked_for_what_is_assumed_or_unrecorded_and_the_record_stays(cli, db, event):
    before = cli("export", db).out, cli("replay", db, event, "--json").json
    ran = rerun(cli, db, event, keeps_the_code, "--json")
    assert (ran.status, ran.json["outcome"], ran.json["blocked_at"], ran.json["assumed"]) == (
        1,
        "published",
        1,
        False,
    )
    assert [(each["live"], each["base"]) for each in ran.json["attempts"]] == [
        (False, "anchor"),
        (True, "anchor"),
    ]
    [question] = asked
    assert (question["request"], question["fields"]) == ("Add a step", app())
    assert question["feedback"] == ran.json["attempts"][1]["feedback"] != []
    after = cli("replay", db, event, "--json").json
    assert [run["outcome"] for run in after["live"]] == ["published"]
    assert (cli("export", db).out, after | {"live": []}) == before


def test_no_code_is_sent_where_the_record_has_every_answer(cli, db):
    ran = rerun(cli, db, "sound")
    assert (ran.status, asked, ran.err) == (0, [], "") and "No model was asked" in ran.out


def test_fresh_runs_count_how_often_code_is_lost(cli, db, tmp_path):
    (tmp_path / "prompt").write_bytes("\ufeffBe brief.\r\n".encode())
    options = ("--fresh", "--times", 4, "--policy", "legacy", "--prompt", tmp_path / "prompt", "--json")
    ran = rerun(cli, db, "sound", loses_every_other_time, *options)
    assert (ran.status, ran.json["lost"]) == (1, 2)
    assert [run["verdict"] for run in ran.json["runs"]] == ["destroyed", "ok"] * 2
    assert {question["prompt"] for question in asked} == {"Be brief.\n"}
    assert cli("forget", db, "shop").status == 0
    assert b"Step30" not in db.read_bytes()


def test_a_command_answers_on_standard_output_and_its_arguments_are_not_stored(cli, db):
    code = "import json, sys; print(json.dumps(json.load(sys.stdin)['fields']))"
    ran = cli("rerun", db, "bare", "--command", shlex.join([sys.executable, "-Sc", code, KEY]), "--json")
    assert ran.json["outcome"] == "published" and KEY.encode() not in db.read_bytes()
    ran = cli("rerun", db, "bare", "--command", "false", "--json")
    assert (ran.status, ran.json["outcome"]) == (3, "unknown") and "false exited with 1" in ran.err


async def test_replay_shows_a_live_run_beside_the_record(cli, db):
    rerun(cli, db, "retried", loses_every_other_time)
    with Snapshot(db) as snapshot:
        async with running(ReplayScreen.of(snapshot, find(snapshot, "retried")), snapshot=snapshot) as pilot:
            assert "1 live run follows" in " ".join(shown(pilot).split())
            await press(pilot, "G")
            assert "Live 1" in shown(pilot) and "1,234" in shown(pilot)
            await press(pilot, "enter")
            assert shown(pilot).startswith(" LIVE: under strict") and "[strict] (live)" in shown(pilot)
            notes = [
                told.note[0] for told in pilot.app.screen.told if told.title in ("Attempt 3", "Validate")
            ]
            assert notes == ["1 error", "not run", "live, 1,234 out", "not run"]
            await press(pilot, "p", "p", "p", "d", "escape", "escape")
            assert "Live 1" in shown(pilot)


class Endpoint(ThreadingHTTPServer):
    """Answers each request with the next of `replies`: a status and a body, or None to stay silent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.over = [], [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], sent))
        if (reply := self.server.replies.pop(0)) is None:
            self.server.over.wait()
            return
        body = json.dumps(reply[1]).encode()
        self.send_response(reply[0])
        headers = {
            "Content-Length": len(body),
            "Retry-After-Ms": 1,
            "Location": f"{self.server.url}/elsewhere",
        }
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


def completion(text, ending="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": ending}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 2000, "completion_tokens": 700}}


def ask(cli, db, endpoint, *options):
    return cli("rerun", db, "bare", "--endpoint", endpoint.url, "--model", "small", "--json", *options)


def test_an_endpoint_is_asked_again_after_a_rate_limit_and_a_cut_off_answer_is_never_used(cli, db, endpoint):
    whole = json.dumps(WHOLE)
    endpoint.replies = [(429, {}), completion(whole, "length"), (503, {}), completion(whole)]
    ran = ask(cli, db, endpoint)
    assert [each["reasons"] for each in ran.json["attempts"]] == [["destroyed"], ["unusable"], []]
    assert (ran.json["input_tokens"], ran.json["output_tokens"]) == (4000, 1400)
    path, authorization, sent = endpoint.requests[0]
    assert (path, authorization, sent["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "small")
    handed = (script(), "Add a step", *ran.json["attempts"][1]["feedback"])
    assert all(text in sent["messages"][1]["content"] for text in handed)
    assert f"to small at {endpoint.url}, with the key in OPENAI_API_KEY" in ran.err
    assert KEY.encode() not in db.read_bytes() + (ran.out + ran.err).encode()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {"error": {"message": f"bad key {KEY}"}}), "status 401: bad key ***"),
        ((307, {}), "status 307"),
        ((200, {"hello": 1}), "did not answer with a chat completion"),
        (None, "gave no answer within 0.2 s"),
    ],
)
def test_an_endpoint_that_gives_no_answer_leaves_the_outcome_unknown(
    cli, db, endpoint, monkeypatch, reply, cause
):
    monkeypatch.setattr("refine_replay.refine.live_models._RETRIES", 0)
    endpoint.replies = [reply]
    ran = ask(cli, db, endpoint, "--times", 3, "--timeout", 60 if reply else 0.2)
    assert (ran.status, ran.json["outcome"], ran.json["runs"]) == (3, "unknown", [])
    assert cause in ran.err and len(endpoint.requests) <= 1


def test_bad_usage_sends_nothing(cli, db, endpoint):
    named = ("--endpoint", endpoint.url, "--model", "small")
    for options, cause in (
        ((), "name one model"),
        (named[:2], "name one model"),
        ((*named, "--command", "cat"), "name one model"),
        (("--endpoint", "no address", "--model", "small"), "http or https"),
        ((*named, "--key-variable", "NO_SUCH_VARIABLE"), "is not set"),
        ((*named, "--prompt", "no-such-file"), "cannot read no-such-file"),
    ):
        ran = cli("rerun", db, "bare", *options)
        assert ran.status == 2 and cause in ran.err
    assert endpoint.requests == []
