"""What a file imports and exports, in any language."""

from typing import Literal, NamedTuple, TypeAlias

from refine_replay.checks.languages import SCRIPT_LANGUAGES, Language, language_of

MODULE_LANGUAGES: frozenset[Language] = SCRIPT_LANGUAGES | {"html", "python"}

ImportKind: TypeAlias = Literal["static", "type", "dynamic", "optional", "tag"]


class Import(NamedTuple):
    """`source` is as written: `./api`, `react`, or in Python `..models`.

    `names` are the exports asked for, `default` among them; `*` stands for all. A `static` import is
    needed to load the file; `type` is erased before it runs; `dynamic` is a call, or stands in a function;
    `optional` stands in a `try` or under a condition; `tag` is a page's `<script src>`.
    """

    source: str
    line: int
    names: tuple[str, ...] = ()
    kind: ImportKind = "static"


class Module(NamedTuple):
    """`exports` is None where they cannot be listed. All that `forwards` export is exported too."""

    imports: tuple[Import, ...] = ()
    exports: frozenset[str] | None = None
    forwards: tuple[Import, ...] = ()


class Target(NamedTuple):
    """`field` is the file for `local`, and the path that was looked for if `missing`."""

    kind: Literal["local", "package", "missing", "unknown"]
    field: str = ""


PACKAGE = Target("package")
UNKNOWN = Target("unknown")


def read_module(field: str, text: str) -> Module:
    language = language_of(field)
    if language in SCRIPT_LANGUAGES:
        from refine_replay.checks.project.script_modules import read_script

        return read_script(field, text)
    if language == "html":
        from refine_replay.checks.project.script_modules import read_page_scripts

        return read_page_scripts(field, text)
    if language == "python":
        from refine_replay.checks.project.python_modules import read_python

        return read_python(text)
    return Module()
