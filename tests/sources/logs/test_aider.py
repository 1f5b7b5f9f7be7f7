import json
import re

import pytest

from refine_replay.sources.logs.aider import answered_commits
from refine_replay.sources.logs.aider_commits import FILE_NAME
from tests.answers.writing import APP, PATH, SOUND, search_replace
from tests.sources.test_git import Repository

REJECTED = "The LLM did not conform to the edit format."
NO_MATCH = (
    "# 1 SEARCH/REPLACE block failed to match!\n\n## In a.js\n    \nThe SEARCH section must exactly match it"
)
STUMP = "import { total } from './totals.js';\nimport {"


def chat(*entries, model="Main model: big with diff edit format"):
    """A text that starts with `>` is aider's, one with `#` the person's, and any other the model's."""
    written = ["\n# aider chat started at 2026-09-01 10:00:00\n\n"]
    for entry in (f">{model}", ">Weak model: small", *entries):
        if entry[0] == ">":
            written.append(f"> {entry[1:]}  \n")
        elif entry[0] == "#":
            written.append("\n" + "".join(f"#### {line}  \n" for line in entry[1:].split("\n")))
        else:
            written.append(f"\n{entry}\n\n")
    return "".join(written)


def told(history):
    return [(one.commit, one.model, one.request, len(one.attempts)) for one in answered_commits(history)]


APPLIED = ">Tokens: 1.5k sent, 2k cache hit, 73 received.", ">Applied edit to a.js"
FAILED = ">Tokens: 5,359 sent, 961 received.", f">{REJECTED}", f">{NO_MATCH}"


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["#Go", "A\n\n#### A heading\n> A quotation\nB", *APPLIED, ">Commit aaaaaaa x"], [("Go", 1)]),
        (["#Go", "A", *FAILED, "B", ">Committing a.js before applying edits.", ">Commit 1111111 x", *APPLIED,
          ">Commit aaaaaaa x"], [("Go", 2)]),
        (["#Go", "A", *FAILED, f"#{NO_MATCH}", "B", *APPLIED, ">Commit aaaaaaa x"], [("Go", 2)]),
        (["#Go", "A", *FAILED, ">Commit aaaaaaa x", "B", *APPLIED, ">Commit aaaaaaa y"], [("Go", 1), ("Go", 1)]),
        (["#Go", "A", *FAILED, "#Stop\nDo this", "B", *APPLIED, ">Commit aaaaaaa x"], [("Stop\nDo this", 1)]),
        (["#Go", "Add a.js", ">Add a.js to the chat? (Y)es/(N)o [Yes]: y", "B", *APPLIED, ">Commit aaaaaaa x"],
         [("Go", 2)]),
        (["#Go", "A plan", APPLIED[0], ">Edit the files? (Y)es/(N)o [Yes]: y", "B", *APPLIED, ">Commit aaaaaaa x"],
         [("Go", 1)]),
        (["#Go", "A", ">Applied edit to a.js", ">Commit aaaaaaa x", ">Attempt to fix lint errors? y",
          "## Fix any errors below, if possible.", "B", ">Applied edit to a.js", ">Commit aaaaaaa y"],
         [("Go", 1), ("Go", 1)]),
        (["#Go", "A", *APPLIED, "#/commit", ">Commit aaaaaaa x"], []),
    ],
)  # fmt: skip
@pytest.mark.parametrize("is_trimmed", [False, True])
def test_each_commit_gets_the_answers_that_led_to_it(entries, expected, is_trimmed):
    history = re.sub(r"(?m) +$", "", chat(*entries)) if is_trimmed else chat(*entries)
    assert told(history) == [("aaaaaaa", "big", *each) for each in expected]


def test_each_run_and_each_switch_names_its_own_model():
    edit = "#Go", "A", *APPLIED, ">Commit aaaaaaa x"
    history = chat(
        *edit, "#/model b", ">Model: b with whole edit format", ">Model b has hit a token limit!", *edit
    )
    history += chat(*edit, model="Models: c with diff edit format, weak model d")
    assert [model for _, model, _, _ in told(history)] == ["big", "b", "c"]


@pytest.fixture
def incident(tmp_path):
    """An answer is rejected for its format, the next is cut short, and a lint repair works on the stump."""
    shop = Repository(tmp_path / "shop")
    shop.commit("Start", {PATH: APP.replace(*SOUND)})
    dirty, cut = shop.commit("By hand", {PATH: APP}), shop.commit("feat: Add a map", {PATH: STUMP})
    mended = shop.commit("fix: Lint", {PATH: "import './map.js';\n"})
    history = chat(
        *(
            "#Add a map",
            f"{PATH}\n```\n{APP}```\n\n```\nnpm i\n```",
            FAILED[0],
            f">{REJECTED}",
            ">No filename",
        ),
        *(f"Sorry.\n\n{PATH}\n```\n{STUMP}", APPLIED[0], f">Committing {PATH} before applying edits."),
        *(f">Commit {dirty:.7} By hand", APPLIED[1], f">Commit {cut:.7} feat: Add a map"),
        *(
            "># Fix any errors below, if possible.",
            ">2█import {",
            ">Attempt to fix lint errors? (Y)es/(N)o: y",
        ),
        *(search_replace(STUMP + "\n", "import './map.js';\n"), *APPLIED, f">Commit {mended:.7} fix: Lint"),
        *("#Undone", "A", *APPLIED, ">Commit fffffff gone"),
    )
    return shop, history, cut, mended


@pytest.mark.parametrize("place", ["folder", "committed", "named", "named later"])
def test_the_incident_replays_with_its_attempts_wherever_the_history_lies(place, incident, cli, tmp_path):
    shop, history, cut, mended = incident
    db, apart = tmp_path / "s.db", tmp_path / "chat.md"
    cli("import", db, shop.path)
    cli("mark", db, cut, "confirmed")
    (apart if "named" in place else shop.path / FILE_NAME).write_bytes(history.replace("\n", "\r\n").encode())
    if place == "committed":
        shop.commit("Add the history")
        (shop.path / FILE_NAME).unlink()
        shop.commit("Stop tracking it")
    ran = cli("import", db, *{"named": [apart, shop.path], "named later": [apart]}.get(place, [shop.path]))
    assert ran.status == 0 and "tells of 3 commits, and the imported branch lacks 1" in ran.err

    replayed = cli("replay", db, cut, "--json").json
    first, second = replayed["attempts"]
    assert (first["reasons"], first["input_tokens"], second["output_tokens"]) == (["validator"], 5359, 73)
    assert (second["base"], second["feedback"]) == ("anchor", [f"{REJECTED}\nNo filename"])
    assert [run["blocked_at"] for run in replayed["policies"].values()] == [None, 2, 2]
    assert replayed["warnings"] == [] and "2█import {" in cli("replay", db, mended).out
    events = {event["id"]: event for event in map(json.loads, cli("export", db).out.splitlines())}
    assert [events[cut][key] for key in ("model", "request", "message")] == [
        "big",
        "Add a map",
        "feat: Add a map",
    ]
    assert events[cut]["mark"]["state"] == "confirmed" and events[mended]["attempts"][0]["step"] == "repair"
    assert cli("import", db, shop.path, "--json").json["completed"] == 0


def test_a_history_alone_asks_for_its_repository(incident, cli, tmp_path):
    (tmp_path / "chat.md").write_text(incident[1], encoding="utf-8")
    ran = cli("import", tmp_path / "s.db", tmp_path / "chat.md")
    assert ran.status == 2 and "import DB REPOSITORY HISTORY" in ran.err
