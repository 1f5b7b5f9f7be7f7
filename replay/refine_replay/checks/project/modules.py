"""What a file imports and exports, in any language."""

from typing import Literal, NamedTuple, TypeAlias

from refine_replay.checks.languages import SCRIPT_LANGUAGES, Language, language_of

MODULE_LANGUAGES: frozenset[Language] = SCRIPT_LANGUAGES | {"html", "css", "python"}

ImportKind: TypeAlias = Literal["static", "type", "dynamic", "optional", "tag", "member", "style"]


class Import(NamedTuple):
    """`source` is as written: `./api`, `react`, or in Python `..models`.

    `names` are the exports asked for, `default` among them; `*` stands for all. A `static` import is
    needed to load the file; `type` is erased before it runs; `dynamic` is a call, or stands in a function;
    `optional` stands in a `try` or under a condition; `tag` is a page's `<script src>`; `member` is
    a call on a module that was imported whole; `style` is a style sheet that a page or another sheet loads.
    """

    source: str
    line: int
    names: tuple[str, ...] = ()
    kind: ImportKind = "static"


class Module(NamedTuple):
    """`exports` is None where they cannot be listed. All that `forwards` export is exported too.

    `uses` is what else it needs of other files: the imports of the kinds `member` and `style`.
    """

    imports: tuple[Import, ...] = ()
    exports: frozenset[str] | None = None
    forwards: tuple[Import, ...] = ()
    uses: tuple[Import, ...] = ()

    @property
    def needs(self) -> tuple[Import, ...]:
        return self.imports + self.uses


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
    if language == "css" and "@import" in text:
        from refine_replay.checks.project.styles import read_style

        return read_style(text)
    return Module()
