"""Open what a command was given as DB: a snapshot, or a source that is imported into one first."""

import hashlib
import re
from pathlib import Path

from refine_replay.errors import InputError
from refine_replay.snapshot import Snapshot, is_sqlite
from refine_replay_tui.cli.output import warn
from refine_replay_tui.cli.progress import progress_line


def open_snapshot(db: str) -> Snapshot:
    path = Path(db)
    if "://" in db and not path.exists():  # Not echoed, since it may hold a password.
        raise InputError("a database needs a query: run refine-replay import DB URL --query SQL first")
    if not path.exists() or is_sqlite(path):
        return Snapshot(path)

    from refine_replay.importing import import_source

    snapshot = Snapshot(_home_of(path), create=True)
    with progress_line() as progress:
        import_source(snapshot, db, progress=progress)
    warn(f"Snapshot: {snapshot.path}")
    return snapshot


def _home_of(source: Path) -> Path:
    from refine_replay.settings import load_settings

    folder = load_settings().data_folder
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    place = source.resolve()
    name = re.sub(r"[^\w.-]+", "-", place.name)[:60].strip(".-")
    return folder / f"{name}-{hashlib.sha256(bytes(place)).hexdigest()[:10]}.db"
