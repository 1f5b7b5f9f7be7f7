import json
import shlex

import pytest

from refine_replay.incidents import watching
from refine_replay.store import Snapshot
from refine_replay.store.alerts import sole_watcher
from refine_replay_tui.screens.triage import TriageScreen
from tests.histories import FRAGMENT, app, history, refused, restore, script, written
from tests.screens.driving import press, running, settle, shown, until

SOUND, LOST = {"fields": app()}, {"fields": app(FRAGMENT)}


class Watched:
    def __init__(self, cli, folder):
        self._cli, self.folder, self.db, self.inbox = cli, folder, folder / "watched.db", folder / "inbox"
        self.receiver = shlex.join(["tee", "-a", str(self.inbox)])
        self.source = self.write(shop=[SOUND, {"fields": app(script(31))}])
        cli("import", self.db, self.source)

    def write(self, **apps):
        known = self.apps = getattr(self, "apps", {})
        for name, events in apps.items():
            known[name] = known.get(name, []) + events
        return written(self.folder, [each for name in known for each in history(*known[name], name=name)])

    def look(self, *options):
        return self._cli("watch", self.db, "--once", "--json", *options)

    def told(self, *options):
        return ids(self.look(*options).out)

    @property
    def received(self):
        return ids(self.inbox.read_text()) if self.inbox.exists() else []


def ids(lines):
    return [f"{row['app']}/{row['id']}" for row in map(json.loads, lines.splitlines())]


@pytest.fixture
def watched(cli, tmp_path):
    return Watched(cli, tmp_path)


def test_an_incident_is_told_once_as_its_row_of_triage(cli, watched):
    assert (watched.look().status, watched.told()) == (0, [])
    watched.write(shop=[LOST])
    ran = watched.look("--exec", watched.receiver)
    assert (ran.status, [ran.json]) == (1, cli("triage", watched.db, "--json").json)
    assert (watched.look("--exec", watched.receiver).status, watched.received) == (0, ["shop/v3"])


def test_an_incident_that_grows_is_no_news_and_one_that_opens_again_is(watched):
    watched.write(shop=[LOST])
    assert watched.told() == ["shop/v3"]
    watched.write(shop=[{"fields": app(FRAGMENT + "function (")}])
    assert watched.told() == []
    watched.write(shop=[restore("v2"), LOST])
    assert watched.look().json["events"] == 3


def test_a_stuck_customer_is_told_once(watched):
    watched.write(shop=[refused()] * 3)
    assert watched.look().json["state"] == "stuck"
    watched.write(shop=[refused()])
    assert watched.told() == []


def test_an_incident_that_is_over_or_was_there_before_is_not_told(watched):
    watched.write(shop=[LOST])
    assert watched.told("--from-now") == []
    watched.write(cafe=[SOUND, LOST, restore("v1")], bar=[SOUND, LOST])
    assert watched.told() == ["bar/v2"]


def test_a_failed_delivery_is_tried_again_even_after_the_incident_has_closed(watched):
    watched.write(shop=[LOST])
    ran = watched.look("--exec", "false")
    assert ids(ran.out) == ["shop/v3"] and "was not delivered" in ran.err
    watched.write(shop=[restore("v2")])
    assert (watched.look("--exec", "false").status, watched.look().status) == (3, 3)
    assert (watched.told("--exec", watched.receiver), watched.received) == ([], ["shop/v3"])


def test_a_source_that_is_down_is_never_calm(watched):
    watched.source.unlink()
    ran = watched.look()
    assert (ran.status, ran.out) == (3, "") and f"{watched.source} does not exist" in ran.err
    watched.write(shop=[LOST])
    assert watched.told() == ["shop/v3"]


@pytest.mark.parametrize(
    "step", ["reviewing", "notice_incidents", "waiting_alerts", "mark_printed", "mark_delivered"]
)
def test_a_stop_before_any_step_loses_no_alert(watched, monkeypatch, step):
    def stop(*_):
        raise KeyboardInterrupt

    watched.write(shop=[LOST], cafe=[SOUND, LOST])
    with monkeypatch.context() as patched:
        patched.setattr(watching, step, stop)
        first = watched.look("--exec", watched.receiver)
    assert first.status == 130
    printed = ids(first.out) + watched.told("--exec", watched.receiver)
    assert set(printed) == set(watched.received) == {"shop/v3", "cafe/v2"}


def test_only_one_watch_runs_on_a_snapshot(watched):
    with Snapshot(watched.db) as snapshot, sole_watcher(snapshot):
        assert "another watch is running" in watched.look().err
    assert watched.look().status == 0


async def test_the_open_screen_picks_up_new_data_and_keeps_its_cursor(watched):
    watched.write(shop=[LOST], cafe=[{"fields": app(script(20))}, LOST])
    watched.look()
    with Snapshot(watched.db) as snapshot:
        async with running(TriageScreen(), snapshot=snapshot, follow_every=0.05) as pilot:
            await press(pilot, "down")
            assert "─ cafe: " in shown(pilot)
            watched.write(bar=[{"fields": app(script(60))}, LOST])
            await until(pilot, lambda: " bar " in shown(pilot) and not pilot.app.screen.unreviewed)
            await settle(pilot)
            assert "─ cafe: " in shown(pilot) and pilot.app.screen.table.cursor == 2
            watched.source.unlink()
            await until(pilot, lambda: "A source cannot be read" in shown(pilot))
