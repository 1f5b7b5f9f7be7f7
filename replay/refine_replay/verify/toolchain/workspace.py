"""What the toolchain's checks share: the copy in its sandbox, and the tools and packages that are installed."""

import posixpath
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding
from refine_replay.verify.manifests import package_section
from refine_replay.verify.processes import Finished
from refine_replay.verify.sandbox import APP, CannotRun, Sandbox
from refine_replay.wording import listed

# What a failure says when the sandbox, and not the app, is its cause.
_NOT_THE_APPS_FAULT = {
    "it needs the network or a server": (
        r"ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|getaddrinfo|name resolution|Name or service not known"
        r"|Connection refused|Network is unreachable|fetch failed|Failed to fetch|connection to server"
    ),
    "it ran into the limit on memory": (
        r"MemoryError|[Oo]ut of memory|[Aa]llocation failed|ENOMEM|bad_alloc|memory allocation of|ENOSPC|No space left"
    ),
    "it writes outside the app": r"EROFS|Read-only file system",
    "it needs settings from the environment": r"(?i)environ\b|environment variable|process\.env|must be set|not set",
    "it needs a program that is not installed": r"(?m): (command )?not found$",
}


class Job(NamedTuple):
    """One run of a tool, for the field that calls for it. `run` raises `CannotRun`."""

    tool: str
    field: str
    run: Callable[[], list[Finding]]


@dataclass(frozen=True)
class Workspace:
    """`original` is the folder that the version came from. `absent` are the files that the copy lacks."""

    fields: Fields
    original: Path | None
    sandbox: Sandbox
    absent: tuple[str, ...]

    def named(self, file_name: str) -> list[str]:
        return [
            name for name in sorted(self.fields) if posixpath.basename(name) == file_name and self.has(name)
        ]

    def has(self, name: str) -> bool:
        return name not in self.absent and isinstance(self.fields.get(name), str)

    def installed(self, folder: str, path: str) -> str | None:
        """The nearest of `folder` and those above it that holds `path` in the original."""
        if not self.original:
            return None
        return next((above for above in folders_up(folder) if (self.original / above / path).exists()), None)

    def require_packages(self, folder: str) -> None:
        manifests = (posixpath.join(above, "package.json") for above in folders_up(folder))
        manifest = next(filter(self.has, manifests), "package.json")
        sections = (
            package_section(self.fields, manifest, name) for name in ("dependencies", "devDependencies")
        )
        if lacking := [
            n for section in sections for n in section if self.installed(folder, f"node_modules/{n}") is None
        ]:
            where = (
                f"beside {manifest}" if self.original else "in a folder with this version, and verify that"
            )
            raise CannotRun(
                f"the app's packages are not installed ({listed(lacking, 3)}): run `npm install` {where}"
            )

    def field_at(self, path: str, folder: str) -> str | None:
        name = posixpath.relpath(posixpath.join(APP, folder, path), APP)
        return name if name in self.fields else None

    def excuse(self, failed: Finished) -> None:
        """Raises `CannotRun` if the failure may not be the app's."""
        for why, pattern in _NOT_THE_APPS_FAULT.items():
            if re.search(pattern, failed.output):
                raise CannotRun(f"{why}, which the sandbox does not allow ({error_line(failed)})")
        if lacking := [name for name in self.absent if posixpath.basename(name) in failed.output]:
            raise CannotRun(f"it needs {listed(lacking)}, whose content was not kept")

    def blame(self, tool: str, what: str, failed: Finished, field: str) -> list[Finding]:
        """A blocker at the place in the app that the output names, or else in `field`."""
        self.excuse(failed)
        folder = posixpath.dirname(field)
        # Python's tracebacks end with the innermost place; other tools begin with it.
        places = re.findall(r'File "([^"\n]{1,300})", line (\d{1,9})', failed.output)[::-1]
        places += re.findall(r"(?<![\w./@-])([\w./@-]{1,300})(?::| ?\()(\d{1,9})", failed.output)
        found = ((name, int(line)) for path, line in places if (name := self.field_at(path, folder)))
        name, line = next(found, (field, 0))
        return [Finding(tool, "blocker", name, line, f"{what}: {error_line(failed)}")]


def error_line(failed: Finished) -> str:
    lines = [
        line.strip() for line in failed.output.replace(":\n", ": ").replace(f" {APP}/", " ").splitlines()
    ]
    named = [line for line in lines if re.match(r"[\w.]{0,80}(Error|Exception)\b[^:\n]{0,40}: ", line)]
    worded = [line for line in lines if re.search(r"(?i)\berror\b", line) and not line.startswith("at ")]
    return (named[-1:] + worded + [failed.last_words(2) or f"exit status {failed.status}"])[0][:400]


def folders_up(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def find_program(name: str, how_to_get: str) -> Path:
    """On the path, or beside the Python that runs this."""
    if found := shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent):
        return Path(found).resolve()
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
