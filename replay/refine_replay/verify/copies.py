"""A version as a folder that programs can work in."""

import shutil
from pathlib import Path

from refine_replay.model.fields import Fields, omitted_because
from refine_replay.sources.folders import write_version


def write_copy(fields: Fields, folder: Path, original: Path | None, *, links: bool = False) -> dict[str, str]:
    """Gives the fields that have no file, with the reason.

    `original` is the folder that the version came from: it supplies file modes, and the files whose content a
    version leaves out. Links are copied only on request, since a program could write through one.
    """
    unwritten = write_version(fields, folder)
    for name in fields if original else ():
        assert original
        source, copy = original / name, folder / name
        if name not in unwritten:
            if source.is_file() and not source.is_symlink():
                copy.chmod(source.stat().st_mode & 0o777 | 0o600)
        elif omitted_because(fields[name]) and (links if source.is_symlink() else source.is_file()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy, follow_symlinks=False)
            del unwritten[name]
    return unwritten
