"""Where a fixture's files lie. The pytest plugin loads this in every run, so it imports next to nothing."""

import os
from pathlib import Path

MANIFEST = "refine-fixture.toml"
ATTRIBUTES = ".gitattributes"
ATTRIBUTES_TEXT = b"# Sizes are judged, so git must not convert line endings here.\n* -text\n"
PARENT = "parent"


def is_fixture(folder: Path) -> bool:
    """One that has lost its manifest still counts, so that it fails and does not just vanish."""
    if os.path.lexists(folder / MANIFEST):
        return True
    if not (os.path.isdir(folder / PARENT) and os.path.isfile(folder / ATTRIBUTES)):
        return False
    return (folder / ATTRIBUTES).read_bytes().split() == ATTRIBUTES_TEXT.split()


def find_fixtures(corpus: Path) -> list[Path]:
    """The fixture folders at or below `corpus`, in order."""

    def refuse(error: OSError) -> None:
        raise error

    found = []
    for folder, below, _ in os.walk(corpus, onerror=refuse):
        if is_fixture(Path(folder)):
            found.append(Path(folder))
            below.clear()
        below[:] = [name for name in below if not name.startswith(".") and name != "node_modules"]
    return sorted(found)
