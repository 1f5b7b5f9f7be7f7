"""No output may replace a snapshot, or anything that a snapshot was made from."""

import os
from pathlib import Path

from refine_replay.errors import InputError
from refine_replay.store.database import is_sqlite
from refine_replay.store.origins import sources
from refine_replay.store.snapshot import Snapshot

_SQLITE_COMPANIONS = ("-wal", "-shm", "-journal")


def refuse_own_file(path: Path, snapshot: Snapshot | None = None) -> None:
    """Call it before writing to a path that the user named."""
    place = os.path.realpath(path)
    for ending in ("", *_SQLITE_COMPANIONS):
        if is_sqlite(Path(place.removesuffix(ending))):
            raise InputError(f"{path} is {'part of ' if ending else ''}a database; it was left untouched")
    if snapshot and os.path.exists(place):
        for source in sources(snapshot):
            if _holds(source.location, Path(place)):
                raise InputError(
                    f"{path} holds the history that this snapshot is imported from; it was left untouched."
                    " Name another file"
                )


def _holds(location: str, place: Path) -> bool:
    """A repository's history is its `.git`, so its working files may be written."""
    own = next((path for path in (Path(location, ".git"), Path(location)) if os.path.exists(path)), None)
    return own is not None and any(own.samefile(each) for each in (place, *place.parents))
