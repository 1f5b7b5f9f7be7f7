"""How an app is built into an image and served: Dockerfiles, Compose files and a host's forwarding rules."""

import io
import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.project import Project

COMPOSE_FILE = lazy_pattern(r"(?:^|/)(?:docker-)?compose(?:[.-][\w.-]+)?\.ya?ml$")
HOST_RULES = lazy_pattern(
    r"(?:^|/)(?:(?:vercel|firebase|staticwebapp\.config)\.json|netlify\.toml|_redirects|\.htaccess|Caddyfile"
    r"|setupProxy\.js|[\w.-]*nginx[\w.-]*|[\w.-]+\.conf)$"
)
_HEREDOC = lazy_pattern(r"""<<-?["']?([A-Za-z_]\w*)""")
# A rule that only hands out the front end's page forwards nothing.
_FORWARDS = lazy_pattern(
    r"""(?m)(?:"(?:destination|dest|rewrite|redirect|function)"\s*:\s*"|^\s*to\s*=\s*["']|^/\S*[ \t]+)"""
    r"""(?!/(?:index\.html)?["'\s])\S"""
    r"""|proxy_pass|[pP]roxyMiddleware|reverse_proxy|^\s*(?:rewrite|redir|return 30|Redirect)"""
)


class Instruction(NamedTuple):
    """`words` follow the `name`, which is in capitals. The lines are those of the whole instruction."""

    name: str
    words: tuple[str, ...]
    line: int
    last_line: int


def instructions_of(facts: Facts) -> list[Instruction]:
    from dockerfile_parse import DockerfileParser

    lines = facts.text.removeprefix("\ufeff").split("\n")
    closing = None
    for index, line in enumerate(lines):  # The library takes the lines of a here-document for instructions.
        if closing:
            lines[index], closing = "", None if line.strip() == closing else closing
        elif not line.lstrip().startswith("#") and (opened := _HEREDOC.search(line)):
            closing = opened[1]
    parser = DockerfileParser(fileobj=io.BytesIO("\n".join(lines).encode(errors="replace")))
    return [
        Instruction(one["instruction"], _words(one["value"]), one["startline"] + 1, one["endline"] + 1)
        for one in parser.structure
    ]


def _words(value: str) -> tuple[str, ...]:
    flags, bracket, listed = value.partition("[")
    try:
        return (*flags.split(), *map(str, json.loads(bracket + listed)))
    except (ValueError, RecursionError):
        return tuple(word.strip("\"'") for word in value.split())


def build_contexts(project: Project, dockerfile: str) -> list[str | None]:
    """The folders in which Compose files build it. None stands for one that is remote or comes from a variable."""
    found: list[str | None] = []
    for compose in filter(COMPOSE_FILE.search, project.fields):
        for context, name in project.summary(_builds, compose):
            folder = posixpath.normpath(posixpath.join(posixpath.dirname(compose), context))
            if re.search("[$:]", context + name):
                found.append(None)
            elif posixpath.normpath(posixpath.join(folder, name)) == dockerfile:
                found.append("" if folder == "." else folder)
    return found


def _builds(facts: Facts) -> list[tuple[str, str]]:
    import yaml

    try:
        services = yaml.safe_load(facts.text)["services"].values()
        return [build for service in services for build in _build(service.get("build"))]
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _build(given: Any) -> Iterator[tuple[str, str]]:
    settings = given if isinstance(given, dict) else {"context": given}
    context, name = settings.get("context", "."), settings.get("dockerfile", "Dockerfile")
    if isinstance(context, str) and isinstance(name, str) and "dockerfile_inline" not in settings:
        yield context, name


def host_forwards(project: Project) -> bool:
    """Whether a host or proxy is told to answer some addresses from elsewhere."""
    return any(_FORWARDS.search(project.text(field)) for field in filter(HOST_RULES.search, project.fields))
