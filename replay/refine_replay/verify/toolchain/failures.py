"""What a program printed as it failed: the error, its place in the app, and whether the app is to blame."""

import posixpath
import re

from refine_replay.verify.environment import unset_variable
from refine_replay.verify.sandbox import APP, CannotRun
from refine_replay.verify.toolchain.workspace import Workspace
from refine_replay.wording import listed

_NAMED_ERROR = re.compile(r"[\w.]{0,80}(Error|Exception|NotFound)\b[^:\n]{0,40}: |\[[A-Z]+_[A-Z_]+\] ")
_DECORATION = re.compile(r"\x1b\[[\d;]*m")
# Errors that only the code can cause, whatever their words.
_MISTAKE = re.compile(
    r"[\w.]{0,80}(Attribute|Name|UnboundLocal|Reference|Syntax|Indentation|Integrity)Error\b"
)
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
    "it needs a reserved port": r"listen EACCES",
    "it needs settings from the environment": (
        r"(?im)environment variable|\benv var|pydantic_settings|(?-i:\b[A-Z]{2,40}_[A-Z_]{2,40}\b).{0,40}"
        r"(must be set|not set|is required|is missing)"
    ),
    "it needs a program that is not installed": r"(?m): (command )?not found$",
}
_LACKS_MODULE = re.compile(r"No module named '?(\w+)|pip install ['\"`]?([\w\[\]-]+)")
_LACKS_PACKAGE = re.compile(
    r"""(?:Cannot find (?:module|package)|(?:[Ff]ailed to|Could not|Can't) resolve(?: import)?) ["']"""
    r"((?:@[\w.-]+/)?\w[\w.-]*)"
)


def error_line(output: str) -> str:
    text = _DECORATION.sub("", output).replace(":\n", ": ").replace(f" {APP}/", " ")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    named = [line for line in lines if _NAMED_ERROR.match(line)]
    worded = [line for line in lines if re.search(r"(?i)\berror\b", line) and not line.startswith("at ")]
    return (named[-1:] + worded + [" ".join(lines[-2:]) or "it printed nothing"])[0][:400]


def is_mistake(output: str) -> bool:
    return bool(_MISTAKE.match(error_line(output)))


def blame(workspace: Workspace, output: str, field: str, folder: str, line: int = 0) -> tuple[str, int, str]:
    """The file, line and error of a program that ran in `folder`. The place is `field` unless it names one.

    Raises `CannotRun` if the failure may not be the app's.
    """
    output = _DECORATION.sub("", output)
    # Python's tracebacks end with the innermost place; other tools begin with it.
    places = re.findall(r'File "([^"\n]{1,300})", line (\d{1,9})', output)[::-1]
    places += re.findall(r"(?<![\w./@-])([\w./@-]{1,300})(?::| ?\()(\d{1,9})", output)
    found = ((name, int(at)) for path, at in places if (name := workspace.field_at(path, folder)))
    name, line = next(found, (field, line))
    error = error_line(output)
    if variable := unset_variable(workspace.project, name, line, error):
        raise CannotRun(
            f"it needs the environment variable {variable}, which is not set in the sandbox ({error})"
        )
    if not is_mistake(output):
        excuse(workspace, output, field)
    return name, line, error


def excuse(workspace: Workspace, output: str, field: str) -> None:
    """Raises `CannotRun` if the sandbox or the installed packages may have caused the failure."""
    error = error_line(output)
    # What a program logged before it failed is not what it failed of.
    start = re.search(rf"(?m)^Traceback |^\s*{_NAMED_ERROR.pattern}", output)
    said = output[start.start() :] if start else output
    for why, pattern in _NOT_THE_APPS_FAULT.items():
        if re.search(pattern, said):
            raise CannotRun(f"{why}, which the sandbox does not allow ({error})")
    if lacking := [name for name in workspace.absent if posixpath.basename(name) in said]:
        raise CannotRun(f"it needs {listed(lacking)}, whose content was not kept")
    own = {part for name in workspace.fields for part in posixpath.splitext(name)[0].split("/")}
    if (module := _LACKS_MODULE.search(error)) and module[1] not in own:
        lent = workspace.packages.lent.environment
        how = (
            f" in {lent}"
            if lent
            else ": install the app's packages in its .venv, or lend them with --packages"
        )
        raise CannotRun(f"{module[1] or module[2]} is not installed{how}")
    if not field.endswith(".py"):
        workspace.require_packages(field)
        lent, package = workspace.packages.lent.node_modules, _LACKS_PACKAGE.search(said)
        if lent and package and package[1] not in own and not (lent / package[1]).exists():
            raise CannotRun(f"{lent} lacks {package[1]}")
