"""Dockerfile: a `COPY` of what the build context lacks, and `npm ci` with no lock file."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from refine_replay.checks.project import Project
from refine_replay.checks.project.shipping import absent
from refine_replay.checks.project.view import LineCounter
from refine_replay.model.verdicts import Finding

CHECK = "dockerfile"
NPM_LOCK_FILES = ("package-lock.json", "npm-shrinkwrap.json")
COMPOSE_FILES = ("docker-compose.yml", "docker-compose.yaml", "compose.yml", "compose.yaml")
NPM_CI = re.compile(r"\bnpm\s++ci\b")

_INSTRUCTION = re.compile(
    r"^[ \t]*+(COPY|ADD|RUN)[ \t]++((?:\\[ \t]*+\r?\n(?:[ \t]*+#.*+\n)*+|[^\n])*+)", re.I | re.M
)
_COMMENT = re.compile(r"(?<=\n)[ \t]*+#.*+")
_HEREDOC = re.compile(r"""<<-?["']?([A-Za-z_]\w*+)""")
_WORD = re.compile(r'"([^"]*+)"|([^\s,\[\]\\"]++)')
_NOT_A_PLAIN_PATH = re.compile(r"[*?$]|\[.*\]|://|^git@|^<<")
_BRINGS_FILES = re.compile(
    r"git clone|npm i(?:nstall)?\b(?! (?:-g|--global))|--from=|curl|wget|\btar\b", re.I
)
_HAS_FALLBACK = re.compile(r"\|\||\bif\b")
_BUILD = re.compile(r"""^[ \t]++(?:build|context):[ \t]*+["']?([\w./-]++)""", re.M)


class Fault(NamedTuple):
    """`start` and `end` are the offsets of the whole instruction. `source` is None for `npm ci`."""

    finding: Finding
    start: int
    end: int
    source: str | None


def find(project: Project, field: str) -> Iterator[Finding]:
    return (fault.finding for fault in faults(project, field))


def faults(project: Project, field: str) -> Iterator[Fault]:
    text, contexts = project.text(field), _contexts(project, field)
    lines, has_fetched, resume = LineCounter(text), False, 0
    for found in _INSTRUCTION.finditer(text):
        if found.start() < resume:
            continue
        body = _COMMENT.sub(lambda comment: " " * len(comment[0]), found[2])
        if heredoc := _HEREDOC.search(body):
            resume = text.find(f"\n{heredoc[1]}", found.end()) % (len(text) + 1)
        if found[1].upper() != "RUN":
            for source in _sources(body):
                if why := _why_absent(project, contexts, source):
                    message = f"{found[1].upper()} source {source} {why}. Add it, or do not copy it."
                    yield Fault(
                        Finding(CHECK, "blocker", field, lines.at(found.start()), message),
                        *found.span(),
                        source,
                    )
        elif (
            (run := NPM_CI.search(body))
            and not (has_fetched or _HAS_FALLBACK.search(body))
            and _lacks_lock(project, field)
        ):
            message = (
                "npm ci needs a package-lock.json, and there is none. Use npm install, or add the lock file."
            )
            line = lines.at(found.start(2) + run.start())
            yield Fault(Finding(CHECK, "blocker", field, line, message), *found.span(), None)
        has_fetched |= (
            _BRINGS_FILES.search(body.partition("npm ci")[0]) is not None
            and "apt" not in body
            and "apk" not in body
        )


def _sources(body: str) -> list[str]:
    if "--from" in body or ("[" in body and '"' not in body):
        return []
    words = [quoted or bare for quoted, bare in _WORD.findall(body)]
    return [word for word in words[:-1] if not word.startswith("--") and not _NOT_A_PLAIN_PATH.search(word)]


def _contexts(project: Project, field: str) -> list[str]:
    """The folder that a Compose file builds it in or, as that is given on the command line, any above it."""
    folder = posixpath.dirname(field)
    if (compose := project.nearest(field, *COMPOSE_FILES)) and "dockerfile:" not in project.text(compose):
        named = (
            posixpath.join(posixpath.dirname(compose), path) for path in _BUILD.findall(project.text(compose))
        )
        if (folder or ".") in map(posixpath.normpath, named):
            return [folder]
    steps = folder.split("/") if folder else []
    return ["/".join(steps[:count]) for count in range(len(steps), -1, -1)]


def _why_absent(project: Project, contexts: list[str], source: str) -> str | None:
    inside = posixpath.normpath("/" + source.lstrip("/")).lstrip("/")
    paths = {context: posixpath.join(context, inside).rstrip("/") for context in contexts}
    holders = [
        context for context, path in paths.items() if not path or path in project or path in project.folders
    ]
    if holders:
        is_ignored = inside and all(
            inside in project.fact(_ignored, posixpath.join(at, ".dockerignore")) for at in holders
        )
        return "is left out of the build context by .dockerignore" if is_ignored else None
    is_missing = all(absent(project, path).kind == "missing" for path in paths.values())
    return "is not in the build context" if is_missing else None


def _ignored(field: str, text: str) -> frozenset[str]:
    return frozenset() if "!" in text else frozenset(line.strip().strip("/") for line in text.splitlines())


def _lacks_lock(project: Project, field: str) -> bool:
    manifest = project.nearest(field, "package.json") or next(iter(project.named("package.json")), None)
    if manifest is None or project.nearest(manifest, *NPM_LOCK_FILES):
        return False
    folder = posixpath.dirname(field)
    is_below = any(lock.startswith(folder) for lock in project.named(*NPM_LOCK_FILES))
    return (
        not is_below
        and absent(project, manifest.removesuffix("package.json") + NPM_LOCK_FILES[0]).kind == "missing"
    )
