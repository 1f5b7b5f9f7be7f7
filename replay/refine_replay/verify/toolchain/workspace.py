"""What the toolchain's checks share: the copy in its sandbox, and its packages."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding
from refine_replay.syntax.project import Project
from refine_replay.verify.backend_runs import BackendRun
from refine_replay.verify.manifests import package_section
from refine_replay.verify.sandbox import APP, CannotRun, Sandbox
from refine_replay.verify.toolchain.packages import Packages
from refine_replay.wording import listed


class Outcome(NamedTuple):
    """`written` are the files that a build wrote, where they were asked for."""

    findings: Sequence[Finding] = ()
    trials: Sequence[BackendRun] = ()
    written: Mapping[str, bytes] | None = None


class Job(NamedTuple):
    """One run of a tool, for the field that calls for it. `run` raises `CannotRun`."""

    tool: str
    field: str
    run: Callable[[], Outcome]


@dataclass(frozen=True)
class Workspace:
    """`absent` are the files whose content the copy lacks."""

    project: Project
    packages: Packages
    sandbox: Sandbox
    absent: tuple[str, ...]

    @property
    def fields(self) -> Fields:
        return self.project.fields

    def named(self, *file_names: str) -> list[str]:
        return list(filter(self.has, self.project.named(*file_names)))

    def has(self, name: str) -> bool:
        return name not in self.absent and isinstance(self.fields.get(name), str)

    def scripts(self, manifest: str) -> dict[str, str]:
        return {name: str(line) for name, line in package_section(self.fields, manifest, "scripts").items()}

    def require_packages(self, field: str, *sections: str) -> None:
        """Raises `CannotRun` if a package is lacking that the package.json nearest to `field` declares."""
        manifest = self.project.nearest(field, "package.json") or "package.json"
        versions = self.packages.versions(manifest, *sections)
        if lacking := listed([name for name, version in versions.items() if version is None], 3):
            if lent := self.packages.lent.node_modules:
                raise CannotRun(f"{lent} lacks {lacking}, which {manifest} declares")
            own = f"run `npm install` beside {manifest}, or " if self.packages.original else ""
            raise CannotRun(
                f"the app's packages are not installed ({lacking}): {own}lend them with --packages"
            )

    def field_at(self, path: str, folder: str) -> str | None:
        name = posixpath.relpath(posixpath.join(APP, folder, path.removeprefix("file://")), APP)
        return name if name in self.fields else None
