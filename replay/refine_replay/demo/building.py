"""Put the demo into a snapshot."""

from pathlib import Path

from refine_replay.errors import InputError
from refine_replay.progress import Progress, no_progress
from refine_replay.settings import load_settings
from refine_replay.store import Snapshot, app_names, importing


def default_path() -> Path:
    folder = load_settings().data_folder
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder / "demo.db"


def fill(snapshot: Snapshot, progress: Progress = no_progress) -> None:
    """Fill an empty snapshot. A demo that is there stays, marks and all; a real history is refused."""
    from refine_replay.demo import booking, demo_events

    if apps := app_names(snapshot):
        if snapshot.synthetic and booking.APP in apps:
            return
        raise InputError(f"{snapshot.path} holds another history and was left untouched; name a new file")
    with importing(snapshot) as batch:
        for event in demo_events():
            batch.add(event)
            progress("Generating the synthetic demo", batch.added, 0)
