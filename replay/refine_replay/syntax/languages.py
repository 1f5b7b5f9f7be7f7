"""The language table. A language is one row here, and one query file in `queries/`."""

from functools import lru_cache
from typing import NamedTuple

from refine_replay.model.fields import CORE_FIELDS


class Language(NamedTuple):
    """`family` says whose rules its imports and names follow. `suffixes` has whole file names too, capitalised.

    `grammar` is its tree-sitter wheel, less the prefix `tree_sitter_`, with the function to call if that is not
    `language`. A data format has none. `queries` name its files in `queries/`, which some languages share.
    `blocks` are the words that open and end a block, if it has such. With `long_strings`, any string may span lines.
    A grammar `is_flat` if a function's head and body are two statements, so that a text must be read in one piece.
    """

    name: str
    suffixes: str
    family: str
    grammar: str = ""
    queries: str = ""
    blocks: str = ""
    long_strings: bool = False
    is_flat: bool = False

    @property
    def embeds(self) -> bool:
        return self.family in ("page", "component")


_RUBY_FILES = "rb rake gemspec ru Gemfile Rakefile Podfile"
_RUBY_BLOCKS = "def class module do begin case if unless while until for end"

LANGUAGES = (
    Language("javascript", "js jsx mjs cjs", "script", "javascript", "script javascript jsx"),
    Language("typescript", "ts mts cts", "script", "typescript:language_typescript", "script typescript"),
    Language("tsx", "tsx", "script", "typescript:language_tsx", "script typescript jsx"),
    Language("python", "py pyi pyw", "python", "python", "python"),
    Language("html", "html htm", "page", "html", "html"),
    Language("vue", "vue", "component", "html", "html"),
    Language("svelte", "svelte", "component", "html", "html"),
    Language("css", "css", "style", "css", "css"),
    Language("go", "go", "other", "go", "go"),
    Language("rust", "rs", "other", "rust", "rust", long_strings=True),
    Language("java", "java", "other", "java", "java"),
    Language("kotlin", "kt kts", "other", "kotlin", "kotlin"),
    Language("swift", "swift", "other", "swift", "swift"),
    Language("dart", "dart", "other", "dart", "dart", is_flat=True),
    Language("c", "c", "other", "c", "c"),
    # A header may be C or C++, and the grammar of C++ reads both.
    Language("cpp", "cpp cc cxx c++ h hpp hh hxx ipp ino", "other", "cpp", "c cpp"),
    Language("csharp", "cs csx", "other", "c_sharp", "csharp"),
    Language("php", "php phtml", "other", "php:language_php", "php", long_strings=True),
    Language("ruby", _RUBY_FILES, "other", "ruby", "ruby", _RUBY_BLOCKS, long_strings=True),
    Language("json", "json jsonc webmanifest", "data"),
    Language("notebook", "ipynb", "data"),
    Language("yaml", "yaml yml", "data"),
    Language("toml", "toml Pipfile", "data"),
)

BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}


@lru_cache(maxsize=8192)
def language_of(field: str) -> Language | None:
    """Goes by the name alone. The fields `html`, `css` and `js` are named after their suffixes."""
    _, dot, suffix = field.rpartition("/")[2].rpartition(".")
    if dot or field in CORE_FIELDS:
        return BY_SUFFIX.get(suffix.lower())
    return BY_SUFFIX.get(suffix) if suffix.istitle() else None


def name_of_language(field: str) -> str:
    return language.name if (language := language_of(field)) else ""


@lru_cache(maxsize=8192)
def family_of(field: str) -> str:
    return language.family if (language := language_of(field)) else ""
