import json

import pytest

from tests.histories import FRAGMENT, app, history, restore, script, written
from tests.verify.browser import needs_browser

GOOD, GROWN, LOST = {"fields": app()}, {"fields": app(script(31))}, {"fields": app(FRAGMENT)}


@pytest.fixture
def recover(cli, tmp_path):
    return lambda records, *options: cli("recover", written(tmp_path, records), "shop", *options)


def test_it_passes_over_damage_that_was_built_upon(recover):
    later = {"fields": app(FRAGMENT + "// later"), "request": "Add a footer"}
    found = recover(history(GOOD, GROWN, LOST, later), "--json").json
    assert (found["id"], [event["request"] for event in found["discarded"]]) == ("v2", [None, "Add a footer"])
    assert "v3" in found["why"]


def test_it_passes_over_a_save_that_dropped_a_field(cli, incident_file):
    assert cli("recover", incident_file, "retry-on-fragment", "--json").json["id"] == "v1"


def test_with_no_damage_it_says_so_and_gives_the_newest(recover):
    ran = recover(history(GOOD, LOST, restore("v1"), GROWN, {"kind": "chat"}))
    assert ran.status == 0
    assert ran.out.startswith("No damage stands in shop. Its newest version is v4")


def test_it_warns_when_the_version_has_damage_that_was_mended_later(recover):
    drops = {"kind": "save", "fields": app(FRAGMENT)}
    found = recover(
        history({"fields": app(spec=1)}, {"fields": app(FRAGMENT, spec=1)}, drops, GOOD), "--json"
    ).json
    assert (found["id"], found["cautions"]) == (
        "v2",
        ["It has the damage of v2, mended only in v4. The version before that damage is v1."],
    )


def test_losing_the_code_of_a_blocker_does_not_mend_it(recover):
    broken = {"fields": app(script() + "definedNowhere();\n")}
    found = recover(history(GOOD, broken, LOST), "--json").json
    assert (found["id"], [event["id"] for event in found["damage"]]) == ("v1", ["v3"])
    assert found["cautions"][0].startswith("v2 was passed over: it is itself broken")


def test_a_blocker_that_was_mended_before_a_loss_stays_mended(recover):
    broken = {"fields": app(script() + "definedNowhere();\n")}
    assert recover(history(GOOD, broken, GROWN, LOST), "--json").json["id"] == "v3"


def test_a_refused_overwrite_writes_nothing(recover, tmp_path):
    (tmp_path / "out" / "version.json").mkdir(parents=True)
    assert recover(history(GOOD), "--out", tmp_path / "out", "--force").status == 2
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["version.json"]


def test_a_cleared_history_has_nothing_to_offer(recover):
    ran = recover(history(GOOD, {"kind": "clear"}), "--json")
    assert (ran.status, ran.json["id"]) == (3, None)


def test_it_writes_byte_for_byte_inside_the_folder_and_never_overwrites(recover, tmp_path):
    fields = app(
        "\ufeffcafé\r\n",
        **{"../escape": "x", str(tmp_path / "absolute"): "x", "version.json": "mine", "spec": [1]},
    )
    records, out = history({"fields": fields}), tmp_path / "out"
    assert recover(records, "--out", out).status == 0
    assert (out / "js").read_bytes() == "\ufeffcafé\r\n".encode()
    assert (out / "version.json").read_text() == "mine"
    assert json.loads((out / "_version.json").read_text()) == fields
    assert sorted(path.name for path in tmp_path.iterdir()) == ["history.jsonl", "out"]

    (out / "js").write_text("edited since")
    assert recover(records, "--out", out).status == 2
    assert (out / "js").read_text() == "edited since"
    assert recover(records, "--out", out, "--force").status == 0
    assert (out / "js").read_bytes() == "\ufeffcafé\r\n".encode()


@needs_browser
def test_with_render_it_offers_only_a_version_that_opens(recover):
    records = history(GOOD, {"fields": app(script() + "null.crash;\n")})
    assert recover(records, "--json").json["id"] == "v2"
    found = recover(records, "--render", "--json").json
    assert found["id"] == "v1"
    assert found["cautions"][0].startswith("v2 was passed over")


def test_with_no_browser_it_offers_nothing(recover, monkeypatch):
    monkeypatch.setenv("REFINE_REPLAY_BROWSER", "/nonexistent/chromium")
    ran = recover(history(GOOD), "--render", "--json")
    assert (ran.status, ran.json["id"]) == (3, None)
    assert "unverified" in ran.json["why"]


@pytest.mark.parametrize("leaving", [restore("v1"), {"kind": "clear"}])
def test_a_chosen_version_that_was_left_behind_is_not_called_the_newest(recover, leaving):
    ran = recover(history(GOOD, LOST, leaving), "--version", "v2")
    assert ran.out.startswith("Restore shop to v2")
    assert "It is itself damaged" in ran.out and "no longer in the live lineage" in ran.out
    assert f"({leaving['kind']})" in ran.out


@needs_browser
def test_the_three_fields_are_also_written_as_a_page_that_opens(recover, cli, tmp_path):
    js = 'document.querySelector("h1").title = "</script><!-- <script>";\n'
    recover(history({"fields": app(js)}), "--out", tmp_path / "out")
    assert "h1 { margin: 0 }" in (tmp_path / "out/index.html").read_text()
    assert cli("verify", tmp_path / "out/index.html", "--render").status == 0


@pytest.mark.parametrize("command", ["recover", "report", "history"])
def test_a_search_stands_for_the_app_that_it_finds(cli, tmp_path, command):
    path = written(
        tmp_path,
        [
            *history({**GOOD, "customer": "cus_1"}, LOST, name="florist"),
            *history({**GOOD, "customer": "cus_1"}, name="healthy"),
            *history({**GOOD, "customer": "cus_2"}, LOST, name="bakery"),
        ],
    )
    assert cli(command, path, "cus_2").out == cli(command, path, "bakery").out
    assert "found the app florist" in cli(command, path, "cus_1").err
    wide, none = cli(command, path, "cus_"), cli(command, path, "cus_3")
    assert (wide.status, none.status) == (2, 2)
    assert "finds 3 apps" in wide.err
