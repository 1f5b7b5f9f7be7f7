"""An open snapshot."""

from pathlib import Path
from typing import Self

from refine_replay.store.database import SnapshotFile
from refine_replay.store.texts import Texts
from refine_replay.store.versions import Versions


class Snapshot(SnapshotFile):
    """`Snapshot(path)` opens one and `create=True` makes it if need be. Any other file is refused, untouched."""

    def __init__(self, path: Path | str, *, create: bool = False) -> None:
        super().__init__(Path(path), create=create)
        self.texts = Texts(self)
        self.versions = Versions(self, self.texts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.finish_writing()
        self.close()

    @property
    def synthetic(self) -> bool:
        """Whether any app came with the key `synthetic`, as the demo's do."""
        return self.value("SELECT 1 FROM apps WHERE synthetic LIMIT 1") is not None

    def clear_caches(self) -> None:
        self.texts.clear_cache()
        self.versions.clear_cache()
