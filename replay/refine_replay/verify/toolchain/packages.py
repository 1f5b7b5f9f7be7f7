"""The installed packages that a version runs with: those in its own folder, or lent ones. None is ever installed."""

import json
import posixpath
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from refine_replay.errors import InputError
from refine_replay.model.fields import Fields
from refine_replay.verify.manifests import package_section

_ENVIRONMENTS = (".venv", "venv")


@dataclass(frozen=True, slots=True)
class Lent:
    """Each takes the place of the version's own."""

    node_modules: Path | None = None
    environment: Path | None = None


def lent_from(folders: Iterable[str | Path]) -> Lent:
    """Each folder is a `node_modules`, a virtual environment, or a project that holds either or both."""
    node_modules, environments = [], []
    for given in folders:
        folder = Path(given).expanduser().absolute()
        if not folder.is_dir():
            raise InputError(f"cannot use the packages in {given}: there is no such folder")
        places = [folder, *(folder / name for name in _ENVIRONMENTS)]
        python = [place for place in places if (place / "pyvenv.cfg").is_file()][:1]
        node = [place for place in (folder / "node_modules", folder) if _holds_node_packages(place)][:1]
        if not (python or node):
            raise InputError(f"{given} is neither a node_modules folder nor a virtual environment")
        node_modules += node
        environments += python
    if len(node_modules) > 1 or len(environments) > 1:
        raise InputError(
            "packages can come from one node_modules folder and one virtual environment, not more"
        )
    return Lent(next(iter(node_modules), None), next(iter(environments), None))


def _holds_node_packages(folder: Path) -> bool:
    if folder.name == "node_modules":
        return folder.is_dir()
    return not (folder / "package.json").exists() and any(folder.glob("*/package.json"))


@dataclass(frozen=True)
class Packages:
    """`original` is the folder that the version came from, if any."""

    fields: Fields
    original: Path | None
    lent: Lent

    def node_modules(self) -> dict[str, Path]:
        """By the folder of the app that each belongs in."""
        folders = [
            posixpath.dirname(name) for name in self.fields if posixpath.basename(name) == "package.json"
        ]
        if self.lent.node_modules:
            return dict.fromkeys(["", *folders], self.lent.node_modules)
        if not self.original:
            return {}
        own = {folder: (self.original / folder / "node_modules").absolute() for folder in ["", *folders]}
        return {folder: installed for folder, installed in own.items() if installed.is_dir()}

    def holder_of(self, folder: str, package: str) -> str | None:
        """The nearest folder, of `folder` and those above it, whose `node_modules` has the package."""
        installed = self.node_modules()
        places = (above for above in folders_up(folder) if above in installed)
        return next((above for above in places if (installed[above] / package).exists()), None)

    def versions(self, manifest: str, *sections: str) -> dict[str, str | None]:
        """The installed version of each package that a manifest declares; None for one that is lacking."""
        sections = sections or ("dependencies", "devDependencies")
        names = [name for section in sections for name in package_section(self.fields, manifest, section)]
        return {name: self._version(posixpath.dirname(manifest), name) for name in names}

    def _version(self, folder: str, package: str) -> str | None:
        if (holder := self.holder_of(folder, package)) is None:
            return None
        try:
            return str(
                json.loads((self.node_modules()[holder] / package / "package.json").read_bytes())["version"]
            )
        except (OSError, ValueError, KeyError, TypeError):
            return ""

    def python(self, folder: str) -> tuple[Path, Path]:
        """An interpreter and its environment. With neither a lent one nor the app's own, they are ours."""
        root = self.original
        own = [root / above / name for above in folders_up(folder) for name in _ENVIRONMENTS] if root else []
        for environment in filter(None, (self.lent.environment, *own)):
            if (environment / "bin/python").exists() or environment == self.lent.environment:
                return environment.absolute() / "bin/python", environment.absolute()
        return Path(sys.executable), Path(sys.prefix)


def folders_up(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""
