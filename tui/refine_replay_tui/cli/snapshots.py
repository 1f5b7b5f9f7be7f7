"""Open what a command was given as DB: a snapshot, or a source that is imported into one first."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from refine_replay.errors import InputError
from refine_replay.model.verdicts import RuleName
from refine_replay.store import Snapshot, is_sqlite
from refine_replay.store.origins import partly_read
from refine_replay_tui.cli.output import warn
from refine_replay_tui.cli.progress import progress_line


def open_snapshot(db: str, *, newest: int | None = None) -> Snapshot:
    """With `newest`, a repository's older commits may be left for the screens to read."""
    snapshot = _opened(db, newest)
    snapshot.notice = warn
    if newest is None and (part := partly_read(snapshot)):
        from refine_replay.store.upkeep.deepening import Deepening

        try:
            with progress_line() as progress:
                Deepening().run(snapshot, progress=progress)
        except InputError as error:
            warn(f"warning: only the newest {part.read:,} of {part.total:,} commits have been read: {error}")
    return snapshot


def _opened(db: str, newest: int | None) -> Snapshot:
    path = Path(db)
    if "://" in db and not path.exists():  # Not echoed, since it may hold a password.
        raise InputError("a database needs a query: run refine-replay import DB URL --query SQL first")
    if not path.exists() or is_sqlite(path) or (path.is_file() and path.suffix in (".db", ".sqlite")):
        return Snapshot(path)

    from refine_replay.store.homes import import_at_home
    from refine_replay_tui.cli.import_output import warn_of_imperfections

    with progress_line() as progress:
        home, report = import_at_home(path, _home_of(path), progress, newest)
    warn_of_imperfections(report)
    warn(f"Snapshot: {home}")
    return Snapshot(home)


def open_reviewed(db: str, rule: RuleName) -> Snapshot:
    """As `open_snapshot`, with all incidents up to date."""
    from refine_replay.incidents.review import reviewing

    snapshot = open_snapshot(db)
    with progress_line() as progress:
        reviewing(rule).run(snapshot, progress=progress)
    say_if_synthetic(snapshot)
    return snapshot


def open_app(db: str, search: Sequence[str], rule: RuleName) -> tuple[Snapshot, str]:
    """The snapshot and the app that a name or a search finds there, with that app's incidents up to date."""
    from refine_replay.incidents.review import reviewing
    from refine_replay.incidents.searching import app_sought

    snapshot, typed = open_snapshot(db), " ".join(search)
    with progress_line() as progress:
        app = app_sought(snapshot, typed, rule, progress)
        reviewing(rule).run(snapshot, app=app, progress=progress)
    if typed and typed != app:
        warn(f"The search found the app {app}.")
    say_if_synthetic(snapshot)
    return snapshot, app


def say_if_synthetic(snapshot: Snapshot) -> None:
    if snapshot.synthetic:
        warn("This snapshot holds synthetic data.")


def _home_of(source: Path) -> Path:
    from refine_replay.settings import load_settings

    folder = load_settings().data_folder
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    place = source.resolve()
    name = re.sub(r"[^\w.-]+", "-", place.name)[:60].strip(".-")
    home = folder / f"{name}-{hashlib.sha256(bytes(place)).hexdigest()[:10]}.db"
    if source.is_dir() and not home.exists():
        from refine_replay.store.repositories import bring_snapshot

        return bring_snapshot(source, home)
    return home
