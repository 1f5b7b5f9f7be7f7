"""A mark and its note are typed by a person, so neither is ever dropped."""

import sqlite3
import threading
from contextlib import closing

import pytest

from refine_replay.errors import InputError
from refine_replay.store import Snapshot, database
from refine_replay_tui.screens.triage import TriageScreen
from tests.screens.driving import press, running, shown, until


@pytest.fixture
def db(cli, tmp_path, incident_file, monkeypatch):
    monkeypatch.setattr(database, "_SECONDS_TO_WAIT_FOR_A_WRITER", 0.05)
    monkeypatch.setattr(database, "_SECONDS_THAT_MEAN_AN_IMPORT", 0.05)
    cli("import", tmp_path / "s.db", incident_file)
    cli("triage", tmp_path / "s.db")
    return tmp_path / "s.db"


@pytest.fixture
def writer(db):
    with closing(sqlite3.connect(db, isolation_level=None, check_same_thread=False)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield connection


def test_the_command_waits_for_another_writer(cli, db, writer, monkeypatch):
    said = []

    def finish_once_told(message):
        said.append(message)
        threading.Timer(0.3, writer.rollback).start()

    monkeypatch.setattr("refine_replay_tui.cli.snapshots.warn", finish_once_told)
    assert cli("mark", db, "retry-on-fragment/v3", "confirmed", "--note", "ticket 7").status == 0
    assert "The mark is saved when it finishes" in said[0]
    assert "ticket 7" in cli("export", db).out


async def test_a_mark_that_waits_is_saved_even_after_the_screens_are_closed(cli, db, writer):
    with Snapshot(db) as snapshot:
        snapshot.notice = lambda message: writer.rollback()
        async with running(TriageScreen(), snapshot=snapshot, size=(200, 24)) as pilot:
            await press(pilot, "m", "enter", *"t7")
            await pilot.press("enter")
            await until(pilot, lambda: "Another process is writing" in shown(pilot))
    assert '"note":"t7"' in cli("export", db).out


async def test_the_note_of_a_mark_that_failed_is_offered_again(db, monkeypatch):
    def refuse(*_):
        raise InputError("the disk is full")

    monkeypatch.setattr("refine_replay_tui.screens.app_actions.mark_incident", refuse)
    with Snapshot(db) as snapshot:
        async with running(TriageScreen(), snapshot=snapshot) as pilot:
            await press(pilot, "m", "enter", *"t7", "enter")
            assert "the disk is full" in shown(pilot)
            assert pilot.app.screen.query_one("Input").value == "t7"
