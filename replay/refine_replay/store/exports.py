"""Write a snapshot's events in the history format."""

import gzip
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.format import record_from_event
from refine_replay.store import Snapshot, app_names, events
from refine_replay.store.timeline import app_key


def history_lines(snapshot: Snapshot, apps: Sequence[str], warn: Callable[[str], None]) -> Iterator[bytes]:
    """The JSON Lines of these apps, or of all. They are ASCII, so any text survives and none steers a terminal."""
    for app in apps:
        app_key(snapshot, app)  # An unknown app is refused before anything is written.
    for app in dict.fromkeys(apps) or app_names(snapshot):
        too_large = 0
        for event in events(snapshot, app):
            line = json.dumps(record_from_event(event), separators=(",", ":")).encode() + b"\n"
            too_large += len(line) > limits.RECORD_BYTES
            yield line
        if too_large:
            warn(f"{too_large:,} events of {app} cannot be imported again: {limits.RECORD_TOO_LARGE}")


def write_history(lines: Iterator[bytes], path: Path) -> int:
    """Write a file for its owner only, gzipped if so named, whole or not at all. Gives the number of lines."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file; leave out --out to write to standard output")
    if not path.parent.is_dir():
        raise InputError(f"cannot create {path}: the folder {path.parent} does not exist")
    path = path.resolve()
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    count = 0
    try:
        with (
            open(descriptor, "wb") as file,
            gzip.GzipFile("", "wb", 6, file) if path.suffix == ".gz" else nullcontext(file) as stream,
        ):
            for line in lines:
                stream.write(line)
                count += 1
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    return count
