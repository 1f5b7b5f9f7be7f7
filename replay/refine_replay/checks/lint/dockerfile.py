"""Dockerfile: a `COPY` of what the build context lacks, and `npm ci` with no lock file."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from refine_replay.checks.faults import Fault
from refine_replay.syntax.deployment import build_contexts, instructions_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution.targets import absent

_NPM_LOCK_FILES = ("package-lock.json", "npm-shrinkwrap.json")
_NOT_A_PLAIN_PATH = re.compile(r"[*?$\[\\]|://|^git@|^<<|^--|\{\{|(?:^|/)(?:target|bin|obj|publish)(?:/|$)")
_FETCHING = {"clone", "curl", "wget", "tar"}


class AbsentSource(Fault, frozen=True):
    check = "dockerfile"
    instruction: str
    source: str
    is_ignored: bool

    def sentence(self) -> str:
        why = "is left out of {} by .dockerignore" if self.is_ignored else "is not in {}"
        why = why.format("the build context")
        return f"{self.instruction} source {self.source} {why}. Add it, or do not copy it."


class NoLockFile(Fault, frozen=True):
    check = "dockerfile"

    def sentence(self) -> str:
        return "npm ci needs a package-lock.json, and there is none. Use npm install, or add the lock file."


def faults_in(project: Project, field: str) -> Iterator[AbsentSource | NoLockFile]:
    """Each is at the first line of its instruction."""
    has_fetched = False
    for name, words, line, _ in project.summary(instructions_of, field):
        is_from_a_stage = any(word.startswith("--from") for word in words)
        if name in ("COPY", "ADD") and not is_from_a_stage:
            for source in (word for word in words[:-1] if not _NOT_A_PLAIN_PATH.search(word)):
                if (is_ignored := _if_absent(project, field, source)) is not None:
                    yield AbsentSource(field, line, name, source, is_ignored)
        steps = list(pairwise(words)) if name == "RUN" else []
        # An earlier step may have made or fetched the lock file, and a later one may stand in for this.
        installs = {("npm", "install"), ("npm", "i")} & {*steps} and not {"-g", "--global"} & {*words}
        has_fetched |= is_from_a_stage or bool(
            installs or (_FETCHING & {*words} and not {"install", "add"} & {*words})
        )
        has_fallback = has_fetched or {"||", "if"} & {*words}
        if ("npm", "ci") in steps and not has_fallback and _lacks_lock(project, field):
            yield NoLockFile(field, line)


def _contexts(project: Project, field: str) -> list[str]:
    """The folders that Compose files build it in. Where that is given on the command line, any may be meant."""
    named = build_contexts(project, field)
    return [one or "" for one in named] if named and None not in named else ["", *sorted(project.folders)]


def _if_absent(project: Project, field: str, source: str) -> bool | None:
    """Whether that is through .dockerignore. None if the source is there, or may be."""
    inside = posixpath.normpath("/" + source.lstrip("/")).lstrip("/")
    contexts = project.derived(_contexts, field)
    paths = {context: posixpath.join(context, inside) for context in contexts}
    holders = [
        context for context, path in paths.items() if not inside or path in project or path in project.folders
    ]
    if holders:
        lists = (project.text(posixpath.join(at, ".dockerignore")).splitlines() for at in holders)
        ignored = ([] if "!" in "".join(lines) else [line.strip("/ ") for line in lines] for lines in lists)
        has_own_list = f"{field}.dockerignore" in project
        return True if inside and not has_own_list and all(inside in names for names in ignored) else None
    nearby = (path for context, path in paths.items() if len(contexts) == 1 or field.startswith(context))
    return False if all(absent(project, path, f"{path}/").kind == "missing" for path in nearby) else None


def _lacks_lock(project: Project, field: str) -> bool:
    manifest = project.nearest(field, "package.json") or min(project.named("package.json"), default=None)
    if manifest is None or project.nearest(manifest, *_NPM_LOCK_FILES):
        return False
    folders = (posixpath.dirname(field), *(one or "" for one in build_contexts(project, field)))
    is_below = any(lock.startswith(folders) for lock in project.named(*_NPM_LOCK_FILES))
    lock = manifest.removesuffix("package.json") + _NPM_LOCK_FILES[0]
    return not is_below and absent(project, lock).kind == "missing"
