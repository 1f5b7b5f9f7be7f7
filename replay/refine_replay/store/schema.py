"""The stored format. docs/snapshot.md describes every table.

Never edit a released migration: add one, which raises the format version by one.
"""

from sqlite_utils import Database
from sqlite_utils.migrations import Migrations

APPLICATION_ID = int.from_bytes(b"RfRp")
FORMAT_VERSION = 2

migrations = Migrations("refine-replay")

_RECORDED = """
CREATE TABLE sources (
    key INTEGER PRIMARY KEY, location TEXT NOT NULL, options TEXT NOT NULL, cursor TEXT,
    imported_at TEXT NOT NULL, UNIQUE (location, options)
);
CREATE TABLE apps (
    key INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, synthetic INTEGER NOT NULL DEFAULT 0,
    events INTEGER NOT NULL DEFAULT 0, refines INTEGER NOT NULL DEFAULT 0, first_at TEXT, last_at TEXT,
    size INTEGER, model TEXT, changes INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX apps_by_time ON apps (last_at);
CREATE INDEX synthetic_apps ON apps (key) WHERE synthetic;
CREATE TABLE texts (
    key INTEGER PRIMARY KEY AUTOINCREMENT, hash BLOB NOT NULL UNIQUE, chars INTEGER,
    base INTEGER REFERENCES texts, depth INTEGER NOT NULL, head INTEGER NOT NULL, tail INTEGER NOT NULL,
    data BLOB NOT NULL
);
CREATE TABLE versions (
    key INTEGER PRIMARY KEY AUTOINCREMENT, app INTEGER NOT NULL REFERENCES apps,
    base INTEGER REFERENCES versions, depth INTEGER NOT NULL, size INTEGER NOT NULL,
    script_size INTEGER NOT NULL, is_tree INTEGER NOT NULL, sentinels INTEGER NOT NULL
);
CREATE INDEX versions_by_app ON versions (app);
CREATE TABLE fields (
    version INTEGER NOT NULL REFERENCES versions, name TEXT NOT NULL, text INTEGER,
    PRIMARY KEY (version, name)
) WITHOUT ROWID;
CREATE TABLE events (
    key INTEGER PRIMARY KEY AUTOINCREMENT, app INTEGER NOT NULL REFERENCES apps, id TEXT NOT NULL,
    at TEXT NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL, parent TEXT, restores TEXT, model TEXT,
    policy TEXT NOT NULL, scope TEXT, version INTEGER REFERENCES versions, request TEXT, extra TEXT,
    UNIQUE (app, id)
);
CREATE INDEX events_by_id ON events (id);
CREATE TABLE attempts (
    event INTEGER NOT NULL REFERENCES events, number INTEGER NOT NULL, step TEXT, truncated INTEGER NOT NULL,
    errors TEXT, input_tokens INTEGER, output_tokens INTEGER, extra TEXT,
    version INTEGER REFERENCES versions, unusable INTEGER REFERENCES texts, PRIMARY KEY (event, number)
) WITHOUT ROWID;
CREATE TABLE marks (
    event INTEGER PRIMARY KEY REFERENCES events, state TEXT NOT NULL, note TEXT NOT NULL, at TEXT NOT NULL
);
CREATE TABLE renders (
    code_hash TEXT PRIMARY KEY, verdict TEXT NOT NULL, at TEXT NOT NULL, detail TEXT NOT NULL, screenshot BLOB
);
CREATE TABLE render_apps (
    code_hash TEXT NOT NULL REFERENCES renders, app TEXT NOT NULL, PRIMARY KEY (app, code_hash)
) WITHOUT ROWID
"""

_DERIVED = """
CREATE TABLE timeline (
    event INTEGER PRIMARY KEY REFERENCES events, app INTEGER NOT NULL REFERENCES apps, seq INTEGER NOT NULL,
    anchor INTEGER REFERENCES events, anchor_unknown INTEGER NOT NULL, version INTEGER REFERENCES versions,
    inherited TEXT, restored INTEGER REFERENCES events, size INTEGER, script_size INTEGER, is_tree INTEGER,
    label TEXT, undone INTEGER NOT NULL, live INTEGER NOT NULL, problem TEXT
);
CREATE INDEX timeline_by_app ON timeline (app, seq);
CREATE TABLE tasks (name TEXT PRIMARY KEY, stamp TEXT NOT NULL);
CREATE TABLE stale (
    task TEXT NOT NULL REFERENCES tasks, app INTEGER NOT NULL REFERENCES apps, PRIMARY KEY (task, app)
) WITHOUT ROWID;
CREATE TABLE verdicts (
    key INTEGER PRIMARY KEY, event INTEGER NOT NULL REFERENCES events, rule TEXT NOT NULL,
    revision INTEGER NOT NULL, verdict TEXT NOT NULL, lost INTEGER NOT NULL, judgement TEXT NOT NULL,
    UNIQUE (event, rule)
);
CREATE INDEX damaging_verdicts ON verdicts (event) WHERE verdict IN ('destroyed', 'broken');
CREATE TABLE name_checks (
    event INTEGER NOT NULL REFERENCES events, field TEXT NOT NULL, names_kept INTEGER NOT NULL,
    names_total INTEGER NOT NULL, size_before INTEGER NOT NULL, size_after INTEGER NOT NULL,
    PRIMARY KEY (event, field)
) WITHOUT ROWID;
CREATE TABLE incidents (
    key INTEGER PRIMARY KEY AUTOINCREMENT, rule TEXT NOT NULL, app INTEGER NOT NULL REFERENCES apps,
    urgency INTEGER NOT NULL, lost INTEGER NOT NULL, kind TEXT NOT NULL, state TEXT NOT NULL,
    events INTEGER NOT NULL, first_event INTEGER NOT NULL REFERENCES events,
    worst_event INTEGER NOT NULL REFERENCES events, first_at TEXT NOT NULL, last_at TEXT NOT NULL,
    model TEXT, summary TEXT NOT NULL, mark TEXT, note TEXT
);
CREATE INDEX incidents_worst_first ON incidents (rule, urgency DESC, lost DESC, last_at DESC, state, app, mark);
CREATE INDEX incidents_by_app ON incidents (app, rule);
CREATE TABLE flags (
    event INTEGER NOT NULL REFERENCES events, rule TEXT NOT NULL, kind TEXT NOT NULL, state TEXT NOT NULL,
    lost INTEGER NOT NULL, summary TEXT NOT NULL, mended_by INTEGER REFERENCES events,
    incident INTEGER REFERENCES incidents,
    PRIMARY KEY (event, rule, kind)
) WITHOUT ROWID;
CREATE INDEX flags_by_incident ON flags (incident);
CREATE TABLE tallies (
    app INTEGER NOT NULL REFERENCES apps, rule TEXT NOT NULL, event INTEGER NOT NULL REFERENCES events,
    model TEXT NOT NULL, at TEXT NOT NULL, weight INTEGER NOT NULL, label TEXT, restored_at TEXT,
    undone INTEGER NOT NULL, verdict TEXT, tokens INTEGER, retries INTEGER, blocked INTEGER NOT NULL,
    lost INTEGER NOT NULL, on_fragment INTEGER NOT NULL, is_patch INTEGER NOT NULL,
    PRIMARY KEY (app, rule, event)
) WITHOUT ROWID;
CREATE TABLE what_ifs (
    event INTEGER NOT NULL REFERENCES events, policy TEXT NOT NULL, stamp TEXT NOT NULL, outcome TEXT NOT NULL,
    blocked INTEGER NOT NULL, assumed INTEGER NOT NULL, unjudged INTEGER NOT NULL, PRIMARY KEY (event, policy)
) WITHOUT ROWID;
CREATE VIEW history AS
    SELECT apps.name AS app, events.id, timeline.seq, events.at, kind, status, events.model, request,
        (SELECT id FROM events AS anchors WHERE anchors.key = timeline.anchor) AS anchor,
        timeline.size, label, undone, live, problem,
        (SELECT verdict FROM verdicts WHERE event = events.key AND rule = 'substance') AS substance,
        (SELECT verdict FROM verdicts WHERE event = events.key AND rule = 'names-size') AS names_size,
        events.key AS event
    FROM events JOIN apps ON apps.key = events.app JOIN timeline ON timeline.event = events.key
"""

# Derived tables with an `event` column, whose rows hold only while that event's code and anchor stay the same.
JUDGED_TABLES = ("verdicts", "name_checks", "what_ifs", "guard_verdicts")


@migrations()
def format_1(db: Database) -> None:
    for statement in f"{_RECORDED};{_DERIVED}".split(";"):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")


_FORMAT_2 = """
CREATE TABLE trial (guard TEXT NOT NULL, at TEXT NOT NULL);
CREATE TABLE guard_verdicts (event INTEGER PRIMARY KEY REFERENCES events, verdict TEXT, problem TEXT);
CREATE TABLE noticed_flags (
    event INTEGER NOT NULL REFERENCES events, kind TEXT NOT NULL, rule TEXT NOT NULL,
    PRIMARY KEY (event, kind, rule)
) WITHOUT ROWID;
CREATE TABLE alerts (
    key INTEGER PRIMARY KEY, event INTEGER NOT NULL REFERENCES events, row TEXT NOT NULL, printed INTEGER NOT NULL
);
CREATE TABLE live_runs (key INTEGER PRIMARY KEY, event INTEGER NOT NULL REFERENCES events, run TEXT NOT NULL);
CREATE INDEX live_runs_by_event ON live_runs (event);
CREATE TABLE reviews (
    app INTEGER NOT NULL REFERENCES apps, rule TEXT NOT NULL, events INTEGER NOT NULL, digest BLOB,
    PRIMARY KEY (app, rule)
) WITHOUT ROWID;
CREATE TABLE judge_answers (
    app TEXT NOT NULL, question TEXT NOT NULL, answer TEXT NOT NULL, PRIMARY KEY (app, question)
);
ALTER TABLE events ADD COLUMN changes INTEGER REFERENCES versions;
ALTER TABLE attempts ADD COLUMN answer INTEGER REFERENCES texts;
ALTER TABLE flags ADD COLUMN standing TEXT;
ALTER TABLE flags ADD COLUMN today TEXT NOT NULL DEFAULT '';
ALTER TABLE flags ADD COLUMN preview TEXT NOT NULL DEFAULT '';
ALTER TABLE incidents ADD COLUMN standing TEXT;
ALTER TABLE incidents ADD COLUMN today TEXT NOT NULL DEFAULT '';
ALTER TABLE incidents ADD COLUMN cause_event INTEGER REFERENCES events;
ALTER TABLE apps ADD COLUMN head TEXT;
CREATE INDEX saves ON events (key) WHERE kind = 'save'
"""


@migrations()
def format_2(db: Database) -> None:
    for statement in _FORMAT_2.split(";"):
        db.execute(statement)
    db.execute("PRAGMA user_version = 2")
