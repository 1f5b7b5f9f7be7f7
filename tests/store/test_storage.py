import sqlite3
import stat
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine_replay.errors import InputError
from refine_replay.model.fields import SENTINEL
from refine_replay.model.records import Attempt, Event
from refine_replay.store import (
    ConflictError,
    Snapshot,
    events,
    find,
    forget,
    importing,
    texts,
    version_of,
    versions,
)
from refine_replay.store.schema import FORMAT_VERSION, migrations
from tests.histories import START, add, app, history, script, snapshot_of

any_text = st.text(st.characters(exclude_categories=()), max_size=30)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)
near_copies = st.builds(
    lambda at, new: script(3)[:at] + new + script(3)[at + 9 :], st.integers(0, 700), any_text
)
field_names = st.sampled_from(["js", "html", *(f"src/{n}.ts" for n in range(12))])
some_fields = st.dictionaries(field_names, st.just(SENTINEL) | near_copies | any_text | json_values)
attempts = st.builds(
    Attempt, some_fields | any_text | st.none(), st.lists(st.text(max_size=5), max_size=2).map(tuple)
)


@given(
    st.lists(
        st.tuples(some_fields, st.lists(attempts, max_size=2), st.text(max_size=9)), min_size=1, max_size=6
    )
)
def test_events_come_back_as_they_went_in(tmp_path_factory, versions):
    given_events = [
        Event(
            "shop",
            str(n),
            START + timedelta(seconds=n),
            fields=fields,
            attempts=tuple(tried),
            request=request,
        )
        for n, (fields, tried, request) in enumerate(versions)
    ]
    path = tmp_path_factory.mktemp("round-trip") / "history.db"
    for expected_new in (True, False):
        with Snapshot(path, create=True) as snapshot, importing(snapshot) as batch:
            assert {batch.add(event) for event in given_events} == {expected_new}
    with Snapshot(path) as snapshot:
        assert list(events(snapshot, "shop")) == given_events


def test_near_copies_cost_little_and_chains_are_bounded(tmp_path):
    tree = {f"src/{n}.js": f"export const n = {n};" for n in range(40)}
    records = history(*({"fields": {**tree, "main.js": script(200 + n)}} for n in range(300)))
    snapshot_of(tmp_path, records).close()
    with Snapshot(tmp_path / "history.db") as snapshot:
        assert (
            snapshot.value("SELECT sum(length(data)) FROM texts")
            < snapshot.value("SELECT sum(chars) FROM texts") / 100
        )
        assert snapshot.value("SELECT max(depth) FROM texts") == texts.MAX_CHAIN
        assert snapshot.value("SELECT max(depth) FROM versions") == versions.MAX_CHAIN
        assert snapshot.value("SELECT count(*) FROM fields") < 500
        for number in (300, 129, 49):
            assert dict(version_of(snapshot, find(snapshot, f"v{number}"))) == records[number - 1]["fields"]


def test_the_text_1_and_the_number_1_stay_apart(tmp_path):
    with snapshot_of(
        tmp_path, history({"fields": {"a": "1"}}, {"fields": {"a": 1}}, {"fields": {"a": True}})
    ) as snapshot:
        assert [repr(event.fields["a"]) for event in events(snapshot, "shop")] == ["'1'", "1", "True"]


def test_a_failed_import_leaves_nothing_behind(tmp_path):
    with snapshot_of(tmp_path, history({"fields": app()})) as snapshot:
        before = list(snapshot.db.conn.iterdump())
        with pytest.raises(ConflictError, match=r"shop/v1 .* code differs"):
            add(
                snapshot,
                [*history({"fields": app(script(40))}, name="other"), *history({"fields": app("changed")})],
            )
        assert list(snapshot.db.conn.iterdump()) == before
        add(snapshot, history({"fields": app("fresh")}, name="other"))
        assert version_of(snapshot, find(snapshot, "other/v1"))["js"] == "fresh"


@pytest.mark.parametrize(
    ("change", "named"), [({"request": "other"}, "request"), ({"attempts": (Attempt("other"),)}, "attempt 1")]
)
def test_a_conflict_names_what_differs(tmp_path, change, named):
    event = Event("shop", "v1", START, fields={}, attempts=(Attempt("text"),))
    with Snapshot(tmp_path / "history.db", create=True) as snapshot, importing(snapshot) as batch:
        batch.add(event)
        with pytest.raises(ConflictError, match=named):
            batch.add(replace(event, **change))


def altered(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)
    return path


def test_a_newer_or_foreign_file_is_refused_untouched(tmp_path):
    snapshot_of(tmp_path, []).close()
    (tmp_path / "notes.txt").write_text("notes")
    for path, cause in (
        (altered(tmp_path / "history.db", "PRAGMA user_version = 99"), "format 99, newer"),
        (altered(tmp_path / "other.db", "CREATE TABLE events (id)"), "another program's SQLite"),
        (tmp_path / "notes.txt", "not a refine-replay snapshot"),
    ):
        before = path.read_bytes()
        with pytest.raises(InputError, match=cause):
            Snapshot(path, create=True)
        assert path.read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["history.db", "notes.txt", "other.db"]


def test_opening_creates_nothing_and_creating_is_private(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        Snapshot(tmp_path / "history.db")
    assert not list(tmp_path.iterdir())
    with snapshot_of(tmp_path, history({"fields": app()})) as snapshot:
        assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o600}
        assert snapshot.value("PRAGMA user_version") == FORMAT_VERSION == len(migrations.applied(snapshot.db))


@pytest.mark.parametrize(
    "damage", ["UPDATE texts SET data = x'00'", "UPDATE texts SET hash = key", "DELETE FROM texts"]
)
def test_a_damaged_text_is_reported(tmp_path, damage):
    snapshot_of(tmp_path, history({"fields": app()})).close()
    with (
        Snapshot(altered(tmp_path / "history.db", damage)) as snapshot,
        pytest.raises(InputError, match="is damaged"),
    ):
        version_of(snapshot, find(snapshot, "v1"))["js"]


def test_forgetting_an_app_keeps_texts_that_another_leans_on(tmp_path):
    secret = history(
        {"fields": app(script(20) + "// confidential")},
        {"fields": app(script(21)), "request": "confidential"},
    )
    with snapshot_of(tmp_path, [*secret, *history({"fields": app(script(21))}, name="other")]) as snapshot:
        assert forget(snapshot, "shop") == 2
        assert version_of(snapshot, find(snapshot, "v1"))["js"] == script(21)
        assert snapshot.value("SELECT count(*) FROM texts") == 3
    assert b"confidential" not in b"".join(path.read_bytes() for path in tmp_path.iterdir())


def test_every_table_and_column_is_documented(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/snapshot.md").read_text()
    with snapshot_of(tmp_path, []) as snapshot:
        tables = [table for table in snapshot.db.tables if not table.name.lstrip("_").startswith("sqlite")]
        for table in tables:
            row = next((line for line in manual.splitlines() if line.startswith(f"| `{table.name}` ")), "")
            assert [name for name in table.columns_dict if f"`{name}`" not in row] == [], table.name


@pytest.mark.parametrize(
    ("reference", "found"),
    [
        ("abc1", "a/b:abc1"),
        ("abc12", "a/b:abc12"),
        ("abd", "a/b:abd9"),
        ("a/b/same", "a/b:same"),
        ("x/y", "c:x/y"),
    ],
)
def test_ids_prefixes_and_apps(tmp_path, reference, found):
    records = history(*({"id": name, "fields": {}} for name in ("abc1", "abc12", "abd9", "same")), name="a/b")
    with snapshot_of(
        tmp_path, records + history({"id": "same", "fields": {}}, {"id": "x/y", "fields": {}}, name="c")
    ) as snapshot:
        event = find(snapshot, reference)
        assert f"{event.app}:{event.id}" == found
        for wrong, cause in (
            ("same", "ambiguous"),
            ("ab", "ambiguous"),
            ("%", "no event"),
            ("d/same", "no app"),
        ):
            with pytest.raises(InputError, match=cause):
                find(snapshot, wrong)
