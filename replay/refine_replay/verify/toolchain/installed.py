"""The programs on this machine, and what the sandbox must show of it for each to run."""

import shutil
import sys
from pathlib import Path

from refine_replay.verify.sandbox import CannotRun


def find_program(name: str, how_to_get: str, *, follow_links: bool = True) -> Path:
    """On the path, or beside the Python that runs this."""
    if found := shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent):
        return Path(found).resolve() if follow_links else Path(found)
    raise CannotRun(f"{name} is not installed: {how_to_get}")


def installation_of(program: Path) -> list[Path]:
    """The folders that a program needs, and as little as possible besides."""
    if "node_modules" in program.parts:
        return [Path(*program.parts[: program.parts.index("node_modules") + 1])]
    prefix = program.parent.parent
    is_own_prefix = (prefix / "include").is_dir() and not Path.home().is_relative_to(prefix)
    return [prefix] if is_own_prefix and prefix.name != ".local" else [program]


def node_tools() -> tuple[Path, list[Path]]:
    """npm, and what it and Node need."""
    node, npm = (find_program(name, "install Node.js and npm") for name in ("node", "npm"))
    return npm, [*installation_of(node), *installation_of(npm)]
