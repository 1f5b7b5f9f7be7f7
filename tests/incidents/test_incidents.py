import pytest

from refine_replay.model.fields import SENTINEL
from refine_replay.settings import Settings
from tests.histories import FRAGMENT, app, history, refused, restore, script, written

GOOD, GROWN, LOST = {"fields": app()}, {"fields": app(script(31))}, {"fields": app(FRAGMENT)}
GLUE = f"{Settings.glue_start}<script>bridge()</script>{Settings.glue_end}"


@pytest.fixture
def triage(cli, tmp_path):
    return lambda records, *search: cli("triage", written(tmp_path, records), *search, "--json").json


def states(incidents):
    return [(incident["id"], incident["state"]) for incident in incidents]


@pytest.mark.parametrize(
    ("afterwards", "state"),
    [
        ([], "damaged"),
        ([{"fields": app(FRAGMENT + script(2, start=90))}], "damaged"),
        ([restore("v1")], "recovered"),
        ([GROWN], "recovered"),
        ([{"kind": "clear"}], "recovered"),
        ([restore("v1"), restore("v2")], "damaged"),
    ],
    ids=["nothing", "built upon", "restored", "mended", "cleared", "restored to the damage"],
)
def test_whether_damage_still_stands(triage, afterwards, state):
    assert states(triage(history(GOOD, LOST, *afterwards))) == [("v2", state)]


def test_a_broken_edit_is_mended_by_its_fix(triage):
    broken = {"fields": app(script() + "showConsent();\n")}
    assert [(found["kind"], found["state"]) for found in triage(history(GOOD, broken))] == [
        ("broken", "damaged")
    ]
    fixed = {"fields": app(script() + "showConsent();\nfunction showConsent() {}\n")}
    assert states(triage(history(GOOD, broken, fixed, name="fixed"), "app:fixed")) == [("v2", "recovered")]


def test_the_gap_between_events_cuts_incidents_and_is_a_setting(triage, monkeypatch):
    records = history(GOOD, LOST, restore("v1"), LOST, hours_apart=12)
    assert [found["events"] for found in triage(records)] == [2]
    monkeypatch.setenv("REFINE_REPLAY_INCIDENT_GAP_HOURS", "23")
    assert states(triage(records)) == [("v4", "damaged"), ("v2", "recovered")]


def test_worst_first(triage):
    records = [
        *history({"fields": app(script(90))}, LOST, restore("v1"), name="recovered"),
        *history(GOOD, LOST, name="small"),
        *history({"fields": app(script(60))}, LOST, name="large"),
        *history(GOOD, GROWN, name="healthy"),
    ]
    assert [found["app"] for found in triage(records)] == ["large", "small", "recovered"]


def test_a_customer_is_stuck_until_a_refine_is_published(triage):
    records = history(GOOD, refused(), {"kind": "chat"}, refused(), refused(), GROWN)
    [found] = triage(records[:5])
    assert (found["state"], found["kind"], found["events"]) == ("stuck", "refused", 3)
    assert triage(records)[0]["state"] == "past"


def test_faulty_saves_are_flagged(cli, tmp_path):
    records = history(
        {"fields": app(design_spec={"theme": "dark"})},
        {"kind": "save", "fields": {**app(SENTINEL), "html": "<p>" + GLUE, "design_spec": SENTINEL}},
        {"kind": "save", "fields": {**app(SENTINEL), "html": "<p>" + GLUE * 2}},
    )
    events = cli("history", written(tmp_path, records), "shop", "--json").json["events"]
    assert [[flag["kind"] for flag in event["flags"]] for event in events] == [[], [], ["dropped", "glue"]]
    assert "design_spec" in events[2]["flags"][0]["summary"]


def test_erosion_is_shown_though_every_refine_passes(cli, tmp_path):
    path = written(
        tmp_path, history(*({"fields": app(script(count))} for count in (60, 50, 42, 35, 29, 24, 20)))
    )
    assert cli("scan", path).status == 0
    assert [found["state"] for found in cli("triage", path, "--json").json] == ["eroded"]


def test_marks_survive_imports_and_new_damage_opens_the_incident_again(cli, tmp_path):
    records = history({"fields": app(script(200))}, {"fields": app(script(30, start=300))}, LOST)
    path = written(tmp_path, records[:2])
    assert cli("triage", path).status == 1
    assert cli("mark", path, "v2", "intended", "--note", "ticket 7").status == 0
    assert cli("triage", path).status == 0
    assert cli("triage", path, "TICKET 7", "--json").json[0]["mark"] == {
        "state": "intended",
        "note": "ticket 7",
    }
    assert cli("recover", path, "shop", "--json").json["id"] == "v2"

    written(tmp_path, records)
    assert states(cli("triage", path, "--json").json) == [("v3", "damaged")]
    assert cli("recover", path, "shop", "--json").json["id"] == "v2"


def test_resolved_closes_the_incident_but_mends_nothing(cli, tmp_path):
    path = written(tmp_path, history(GOOD, LOST))
    cli("mark", path, "v2", "resolved")
    assert (cli("triage", path).status, cli("recover", path, "shop", "--json").json["id"]) == (0, "v1")
    cli("mark", path, "v2", "none")
    assert cli("triage", path).status == 1


@pytest.mark.parametrize(
    ("search", "apps"),
    [
        ("cus_42", ["b"]),
        ("cus%42", []),
        ("b/v2", ["b"]),
        ("b/v9", []),
        ("ÉTÉ", ["a"]),
        ("model:new", ["b"]),
        ("App:A", ["a"]),
        ("since:2026-09-02", ["b"]),
        ("until:2026-09-01", ["a"]),
        ("state:recovered", ["a"]),
        ("verdict:broken", []),
    ],
)
def test_search_and_filters(triage, search, apps):
    records = [
        *history(GOOD, {**LOST, "model": "old", "request": "Menu d'été"}, restore("v1"), name="a"),
        *history({**GOOD, "customer": "cus_42"}, {**LOST, "model": "new"}, name="b", hours_apart=30),
    ]
    assert [found["app"] for found in triage(records, search)] == apps


def test_a_search_that_finds_nothing_says_so(cli, incident_file):
    ran = cli("triage", incident_file, "no-such-customer")
    assert (ran.status, ran.out.splitlines()[-1]) == (0, "No incident fits the search.")
