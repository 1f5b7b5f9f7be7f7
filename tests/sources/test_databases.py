import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from refine_replay.sources.urls import database_url, hide_passwords
from refine_replay.store import Snapshot
from refine_replay.store.imports import reimport
from tests.sources.faults import COMMAND
from tests.sources.histories import EVENTS, KEYS, RECORDS, SMALL, cell, read, table, with_field_columns
from tests.sources.postgres import PASSWORD, postgres_server

COLUMNS = ["seq", *(key for key in KEYS if key != "attempts"), "html", "css", "js"]
ATTEMPT_COLUMNS = ["app", "id", "attempt", "output", "errors", "input_tokens", "output_tokens"]
POSTGRES_TYPES = {"at": "timestamptz", "fields": "jsonb"}
EVENTS_QUERY = f"SELECT {', '.join(COLUMNS[1:])} FROM events ORDER BY seq; -- all of them"
QUERIES = ("--query", EVENTS_QUERY, "--attempts-query", "SELECT * FROM attempts")


class Database:
    def __init__(self, url, connection, mark, types):
        self.url, self.execute, self._mark = url, connection.execute, mark
        types = types | dict.fromkeys(("seq", "attempt", "input_tokens", "output_tokens"), "integer")
        for name, columns in (("events", COLUMNS), ("attempts", ATTEMPT_COLUMNS)):
            typed = [f"{key} {types.get(key, 'text')}" for key in columns]
            self.execute(f"CREATE TABLE {name} ({', '.join(typed)})")
        for seq, record in enumerate(RECORDS):
            self.add(record | {"seq": seq})

    def add(self, record):
        self._insert("events", COLUMNS, with_field_columns(record))
        for number, attempt in reversed(list(enumerate(record.get("attempts", ())))):
            self._insert("attempts", ATTEMPT_COLUMNS, record | attempt | {"attempt": number})

    def _insert(self, name, columns, record):
        marks = ", ".join([self._mark] * len(columns))
        self.execute(f"INSERT INTO {name} VALUES ({marks})", [cell(record.get(key)) for key in columns])


@pytest.fixture(scope="module")
def port():
    with postgres_server() as server_port:
        yield server_port


@pytest.fixture
def postgres(port):
    import psycopg

    url = f"postgresql://builder:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        yield Database(url, connection, "%s", POSTGRES_TYPES)


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "builder.sqlite", isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        yield Database(f"sqlite:///{tmp_path}/builder.sqlite", connection, "?", {})


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "s.db"


def test_lines_csv_and_a_database_give_the_same_scan_and_export(database, cli, db, tmp_path, incident_file):
    (tmp_path / "export.csv").write_text(table(), newline="")
    assert cli("import", db, database.url, *QUERIES).status == 0
    scan = cli("scan", incident_file, "--json").json
    assert [row["verdict"] for row in scan] == ["destroyed"]
    assert cli("scan", db, "--json").json == cli("scan", tmp_path / "export.csv", "--json").json == scan
    assert read(database.url, query=EVENTS_QUERY, attempts_query=QUERIES[3]) == EVENTS


def test_a_repeat_with_a_cursor_fetches_only_what_is_new(database, cli, db):
    command = ("import", db, database.url, *QUERIES, "--cursor", "at", "--json")
    assert cli(*command).json["added"] == 7
    attempts = [{"output": "cut of", "errors": ["cut"]}, {"output": {"js": SMALL}, "errors": []}]
    database.add(RECORDS[-1] | {"id": "v9", "attempts": attempts})
    report = cli(*command).json
    assert (report["added"], report["known"], report["warnings"]) == (1, 1, [])
    assert json.loads(cli("export", db, "mixed-failures").out.splitlines()[-1])["attempts"] == attempts
    assert cli(*command, "--full").json["known"] == 8


def test_the_cursor_waits_for_a_row_that_was_left_out(sqlite, cli, db):
    command = ("import", db, sqlite.url, *QUERIES, "--cursor", "at", "--skip-bad", "--json")
    sqlite.execute("UPDATE events SET kind = 'talk' WHERE kind = 'chat'")
    assert [bad["place"] for bad in cli(*command).json["skipped"]] == ["row 2"]
    sqlite.execute("UPDATE events SET kind = 'chat' WHERE kind = 'talk'")
    assert cli(*command).json["added"] == 1


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM events RETURNING *",
        "SELECT * FROM events; COMMIT; DELETE FROM events",
        "WITH gone AS (DELETE FROM events RETURNING *) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM events RETURNING *",
        "WITH one AS (SELECT 1) UPDATE events SET id = NULL RETURNING *",
    ],
)
def test_a_query_cannot_write(database, cli, db, query):
    assert cli("import", db, database.url, "--query", query).status == 2
    assert database.execute("SELECT count(id) FROM events").fetchone() == (7,)


def test_the_transaction_itself_is_read_only(postgres):
    query = "SELECT 'a' AS app, 1 AS id, now() AS at, current_setting('transaction_read_only') AS request"
    assert read(postgres.url, query=query)[0].request == "on"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "--query"),
        (("--query", "SELECT * FROM nowhere"), "nowhere"),
        (("--query", "SELECT app, id FROM events"), "no column at"),
        (("--query", "SELECT app, id, at, kind AS id FROM events"), "two columns named id"),
        (("--query", "SELECT app, id, 'soon' AS at FROM events WHERE id LIKE 'v%'"), "row 1: `at`"),
        (("--query", "SELECT * FROM events", "--cursor", "nothing"), "--cursor nothing is not a column"),
    ],
)
def test_a_bad_query_gets_one_line(database, cli, db, options, cause):
    ran = cli("import", db, database.url, *options)
    assert (ran.status, ran.err.count("\n"), db.exists()) == (2, 1, False)
    assert cause in ran.err


def test_postgres_types(postgres):
    uuid = "0f8fad5b-d9cb-469f-a165-70867728950e"
    query = f"""SELECT 7::numeric AS app, '{uuid}'::uuid AS id, extract(epoch FROM '2026-09-23'::date) AS at,
        ARRAY['js'] AS scope, 'go()'::bytea AS js, 0.5 AS cost, '2026-01-02'::date AS joined"""
    [event] = read(postgres.url, query=query)
    assert (event.app, event.id, event.at.day, event.scope, event.fields) == (
        "7",
        uuid,
        23,
        ("js",),
        {"js": "go()"},
    )
    assert event.extra == {"cost": 0.5, "joined": "2026-01-02"}


@pytest.mark.parametrize("form", ["csv", "text"])
def test_what_copy_writes_is_read(postgres, tmp_path, form):
    query = f"SELECT {', '.join(COLUMNS[1:])} FROM events"
    with postgres.execute("SELECT 1").copy(f"COPY ({query}) TO STDOUT (FORMAT {form}, HEADER)") as copy:
        (tmp_path / "copy").write_bytes(b"".join(copy))
    assert read(tmp_path / "copy") == read(postgres.url, query=query)


def test_the_password_reaches_neither_the_screen_nor_the_snapshot(postgres, port, cli, db, monkeypatch):
    place = f"127.0.0.1:{port}/postgres"
    urls = [
        postgres.url,
        f"postgres://builder:{PASSWORD}@{place}",
        f"postgresql://{place}?password={PASSWORD}&user=builder",
    ]
    runs = [cli("import", db, url, *QUERIES, "--json") for url in urls]
    assert [ran.status for ran in runs] == [0, 0, 0]
    for url in urls:
        runs.append(cli("import", db, url, "--query", "SELECT nothing"))
        runs.append(cli("import", db, url.replace("word", "wort"), *QUERIES))
        runs += [cli("import", url, db, *QUERIES), cli("import", db, url.replace("postgres", "mysql", 1))]
        runs += [cli("scan", url), cli(url), cli("import", db, url, *QUERIES, "--dry-run")]
    runs.append(cli("import", db, f"host=127.0.0.1 port={port} password={PASSWORD}", *QUERIES))
    assert [ran for ran in runs if "s3cr" in ran.out + ran.err] == []
    assert b"s3cr" not in db.read_bytes()
    with Snapshot(db) as snapshot:
        assert "PGPASSWORD" in reimport(snapshot).failures[0]
        monkeypatch.setenv("PGPASSWORD", PASSWORD)
        assert reimport(snapshot).failures == []


@pytest.mark.parametrize(
    ("url", "public", "password"),
    [
        ("postgresql+psycopg2://u:p%40ss@h:5432/d", "postgresql://u@h:5432/d", "p@ss"),
        ("postgres://u:a:b?c=d@e@h/d?sslmode=require", "postgresql://u@h/d?sslmode=require", "a:b?c=d@e"),
        ("postgresql://h:5432/d?user=u@corp&password=p@ss", "postgresql://h:5432/d?user=u@corp", "p@ss"),
        ("postgresql://u:pw@h/d?application_name=a@b", "postgresql://u@h/d?application_name=a@b", "pw"),
        ("postgresql://u@h:5432/d", "postgresql://u@h:5432/d", None),
    ],
)
def test_a_url_is_parted_from_its_password(url, public, password):
    assert (database_url(url).public, database_url(url).secrets.get("password")) == (public, password)
    assert hide_passwords(url).partition("://")[2] == public.partition("://")[2]


def test_after_a_dropped_connection_nothing_is_lost_and_a_repeat_completes(postgres, cli, db):
    cli("import", db, postgres.url, "--query", "SELECT * FROM events WHERE seq < 2")
    before = cli("export", db).out
    dropping = "SELECT * FROM events WHERE CASE WHEN seq = 6 THEN pg_terminate_backend(pg_backend_pid()) ELSE true END"
    ran = cli("import", db, postgres.url, "--query", dropping)
    assert (ran.status, cli("export", db).out) == (2, before)
    assert "the connection was lost" in ran.err
    assert cli("import", db, postgres.url, "--query", "SELECT * FROM events", "--json").json["added"] == 5


def test_the_worked_query_of_the_manual(postgres, cli, db):
    manual = (Path(__file__).parents[2] / "docs/importing.md").read_text()
    tables, events, attempts = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    postgres.execute(tables)
    postgres.execute(
        """INSERT INTO projects VALUES (1, 'booking');
        INSERT INTO revisions VALUES
            (1, 1, NULL, NULL, 'create', 'live', 'old', 'A form', NULL, '<p>', '', 'a()', '{"design_spec": 1}', now()),
            (2, 1, 1, NULL, 'ai_edit', 'error', 'new', 'Mend', '{js}', NULL, NULL, NULL, NULL, now()),
            (3, 1, 2, 1, 'rollback', 'live', NULL, NULL, NULL, NULL, NULL, NULL, NULL, now());
        INSERT INTO llm_calls VALUES (1, 2, '{"js": "b(', '{"cut off"}', 'length', 900, 40)"""
    )
    ran = cli("import", db, postgres.url, "--query", events, "--attempts-query", attempts, "--cursor", "id")
    assert (ran.status, ran.err) == (0, "")
    first, failed, restore = map(json.loads, cli("export", db).out.splitlines())
    assert first["fields"] == {"design_spec": 1, "html": "<p>", "css": "", "js": "a()"}
    assert (failed["status"], failed["attempts"][0]["truncated"], restore["restores"]) == (
        "failed",
        True,
        "1",
    )


@pytest.mark.parametrize(
    ("values", "is_in_order"),
    [
        (["8", "9", "10", "11"], True),
        (["r98", "r99", "r100", "r101"], True),
        (["2026-01-01T10:00:00.500Z", "2026-01-01T11:00:00Z", "2026-01-02T09:00:00Z", "2026-01-03"], True),
        (["9/29/2026", "9/30/2026", "10/1/2026", "10/2/2026"], False),
    ],
)
def test_a_cursor_on_a_text_column_skips_no_row(database, cli, db, values, is_in_order):
    database.execute("CREATE TABLE edits (id text, at integer)")
    command = ("import", db, database.url, "--query", "SELECT * FROM edits", "--app", "a", "--cursor", "id")
    for at, value in enumerate(values):
        database.execute(f"INSERT INTO edits VALUES ('{value}', {at})")
        report = cli(*command, "--json").json
        assert (report["added"], report["known"]) == (1, min(at, 1) if is_in_order else at)
        assert any("fetches all rows" in warning for warning in report["warnings"]) != is_in_order


def test_values_that_python_lacks_are_kept_as_text(postgres):
    odd = "'infinity'::timestamptz AS until, '0044-03-15 BC'::date AS day, 'inf'::float AS cost, '24:00'::time AS t"
    query = f"SELECT 'a' AS app, 1 AS id, now() AS at, interval '90 s' AS took, {odd}"
    [event] = read(f"{postgres.url}?options=-cIntervalStyle%3Diso_8601", query=query)
    assert list(event.extra.values()) == ["0:01:30", "infinity", "0044-03-15 BC", "inf", "24:00:00"]


def test_an_infinite_time_costs_its_own_row_and_does_not_hold_the_cursor(postgres, cli, db):
    postgres.execute("UPDATE events SET at = 'infinity' WHERE kind = 'chat'")
    command = ("import", db, postgres.url, *QUERIES, "--cursor", "at")
    assert re.search("row 2: `at`: 'infinity' is not a time.*--skip-bad", cli(*command).err)
    assert cli(*command, "--skip-bad", "--json").json["added"] == 6


def test_a_url_as_prisma_writes_it(postgres):
    postgres.execute('ALTER SCHEMA public RENAME TO "My App"; CREATE SCHEMA public')
    url = f"{postgres.url}?schema=My%20App&connection_limit=5&sslmode=disable"
    assert read(url, query=EVENTS_QUERY, attempts_query=QUERIES[3]) == EVENTS


@pytest.mark.skipif(not shutil.which("bwrap"), reason="a read-only mount takes bubblewrap")
@pytest.mark.parametrize("endings", [[""], ["", "-wal"]])
def test_a_wal_database_or_snapshot_on_a_read_only_mount(sqlite, cli, db, tmp_path, endings):
    mount = tmp_path / "mount"
    mount.mkdir()

    def mounted(name, *arguments):
        for ending in endings:
            shutil.copy(tmp_path / f"{name}{ending}", mount)
        bound = ("bwrap", "--dev-bind", "/", "/", "--ro-bind", mount, mount)
        return subprocess.run([*bound, *COMMAND, *arguments], capture_output=True, text=True)

    sqlite.execute("PRAGMA journal_mode = WAL")
    sqlite.add(RECORDS[-1] | {"id": "only in the log"})
    ran = mounted("builder.sqlite", "import", db, mount / "builder.sqlite", *QUERIES)
    assert ran.stdout.startswith(f"Imported {6 + len(endings)} events"), ran.stderr
    with closing(sqlite3.connect(db)) as holding_the_log_open:
        holding_the_log_open.execute("SELECT * FROM apps").fetchall()
        cli("triage", db)
        assert mounted("s.db", "export", mount / "s.db").stdout == cli("export", db).out


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize(
    "copied",
    [
        "edits TO STDOUT (HEADER)",
        "(SELECT app, id, at, json_build_object('js', js) AS fields FROM edits) TO STDOUT (HEADER)",
        "(SELECT row_to_json(edits) FROM edits) TO STDOUT",
        "(SELECT row_to_json(edits) FROM edits) TO STDOUT (HEADER)",
        "(SELECT json_agg(edits) FROM edits) TO STDOUT",
    ],
)
def test_the_default_text_of_copy(postgres, tmp_path, copied, quote):
    codes = [f"function é() {{\n\treturn {quote}\\n{quote} + {number};\r\n}}\n" for number in (1, 2)]
    postgres.execute("CREATE TABLE edits (app text, id int, at int, js text)")
    for number, code in enumerate(codes):
        postgres.execute("INSERT INTO edits VALUES ('a', %s, 0, %s)", (number, code))
    with postgres.execute("SELECT").copy(f"COPY {copied}") as copy:
        (tmp_path / "export").write_bytes(b"".join(map(bytes, copy)))
    assert [event.fields for event in read(tmp_path / "export")] == [{"js": code} for code in codes]


def test_a_better_query_completes_events_and_takes_the_place_of_the_first(sqlite, cli, db):
    query = "SELECT app, id, at, kind, js AS {} FROM events"
    cli("import", db, sqlite.url, "--query", query.format("program"))
    assert cli("import", db, sqlite.url, "--query", query.format("js"), "--json").json["completed"]
    with Snapshot(db) as snapshot:
        report = reimport(snapshot)
    assert (report.known, report.completed, report.failures) == (7, 0, [])
