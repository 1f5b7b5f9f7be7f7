"""A synthetic snapshot of very many small refines.

Ten thousand are imported and reviewed in the ordinary way. Their apps are then copied inside SQLite, which
takes seconds where judging them all would take an hour. The copies share their texts, and nothing else.
"""

import random
import sqlite3
from contextlib import closing
from datetime import timedelta

from refine_replay.checks.rules import RULES
from refine_replay.incidents.review import reviewing
from refine_replay.model.records import Attempt, Event
from refine_replay.store import Snapshot, importing
from tests.histories import FRAGMENT, START, app, script

SEED_REFINES = 10_000
LONGEST_APP = "long"
_LENGTHS = {LONGEST_APP: 2_000} | {f"app{number}": 20 for number in range(400)}
_COPIED = {"apps", "events", "versions", "incidents", "verdicts"}


def _events(name, refines, rng):
    at, count = START + timedelta(minutes=rng.randrange(30_000)), 4
    yield Event(name, "r0", at, "generate", fields=app(script(count)))
    for number in range(1, refines + 1):
        at += timedelta(minutes=rng.randrange(1, 600))
        count = 4 if count > 8 else count + 1
        fields = app(FRAGMENT if rng.random() < 0.03 else script(8) + script(count - 3, 20))
        attempts = (Attempt(app(FRAGMENT), ("It does nothing.",)),) * (number % 10 == 0) + (Attempt(fields),)
        model = "new" if at > START + timedelta(days=14) else "old"
        yield Event(
            name,
            f"r{number}",
            at,
            fields=fields,
            model=model,
            request=f"Add step {number}",
            attempts=attempts,
        )


def copy_apps(path, copies):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA cache_size = -200000")
        spans = {table: db.execute(f"SELECT max(key) FROM {table}").fetchone()[0] for table in _COPIED}
        db.execute("CREATE TEMP TABLE copies (copy INTEGER)")
        db.executemany("INSERT INTO copies VALUES (?)", [(copy,) for copy in range(1, copies)])
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            targets = {key[3]: key[2] for key in db.execute(f"PRAGMA foreign_key_list({table})")}
            shifted = {column: to for column, to in (targets | {"key": table}).items() if to in _COPIED}
            if shifted:
                values = {column: f"{column} + copy * {spans[to]}" for column, to in shifted.items()}
                values |= {"name": "name || '-' || copy"} if table == "apps" else {}
                columns = [column[1] for column in db.execute(f"PRAGMA table_info({table})")]
                selected = ", ".join(values.get(column, f'"{column}"') for column in columns)
                db.execute(f"INSERT INTO {table} SELECT {selected} FROM copies CROSS JOIN {table}")


def build(path, refines=1_000_000):
    """Keeps a snapshot that is there already, unless the rules have changed since."""
    if path.exists():
        with Snapshot(path) as snapshot:
            if all(reviewing(rule).is_done(snapshot) for rule in RULES):
                return
    partial, rng = path.with_suffix(".partial"), random.Random(1)
    partial.unlink(missing_ok=True)
    with Snapshot(partial, create=True) as snapshot:
        with importing(snapshot) as batch:
            for name, length in _LENGTHS.items():
                for event in _events(name, length, rng):
                    batch.add(event)
        for rule in RULES:
            reviewing(rule).run(snapshot)
    copy_apps(partial, refines // SEED_REFINES)
    partial.replace(path)
