"""What a file's path says of its part in an app."""

import re
from functools import lru_cache

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.project import Project

_ENTRY_STEMS = frozenset({"App", "app", "main", "index", "layout", "server", "__main__", "manage"})
# A framework or a browser opens these by their path, with no import.
_OPENED = lazy_pattern(r"(?:^|/)(?:page|layout|route|\+page)\.\w+$|\.html?$")
_PAGES_FOLDER = lazy_pattern(r"(?<![^/])(?:pages|routes)/")
_APP_ROOTS = ("App.tsx", "App.jsx", "App.js", "App.vue")
_COMPONENT = lazy_pattern(
    r"\.(?:[jt]sx|vue|svelte|astro|html?)$|(?:^|/)(?:components|pages|views|screens)/.*\.js$"
)
_ASIDE = lazy_pattern(
    r"(?:^|/)(?:\.[^/]+|__\w+__|tests?|e2e|cypress|coverage|backups?|te?mp)/|(?:^|/)(?:test[_-]|conftest\.)[^/]*$"
    r"|[._](?:test|spec|stories)\.\w+$|\.(?:md|mdx|rst|log|bak|backup|old|orig)$",
    re.IGNORECASE,
)
# Below src/ or app/, a folder such as docs/ or examples/ holds pages of the app.
_NOT_THE_APP = lazy_pattern(
    r"(?:^|/)(?:__\w+__|tests?|e2e|cypress)/(?!(?:page|route)\.)|[._](?:test|spec|stories|cy)\.|\.d\.ts$|\.pyi$"
    r"|(?:^|/)(?:test_|conftest\.)"
    r"|^(?:(?!(?:src|app|pages)/)[^/]+/)*(?:examples?|samples?|demos?|docs?|docs_src|bench\w*|fixtures|test\w+|playground)/"
)


def is_aside(field: str) -> bool:
    """Whether its name says that it is no part of the running app: a test, a note, a backup or a tool's own file."""
    return bool(_ASIDE.search(field))


@lru_cache(maxsize=16384)
def is_app_code(field: str) -> bool:
    """Tests, examples and documentation are often incomplete or wrong on purpose."""
    return not _NOT_THE_APP.search(field)


def stem_of(field: str) -> str:
    return field.rpartition("/")[2].partition(".")[0]


def imported_as(field: str) -> str:
    """The name by which a file is imported: its folder's, for an index."""
    folder, _, name = field.rpartition("/")
    is_index = stem_of(name) in ("index", "__init__", "page", "route")
    return folder.rpartition("/")[2] if folder and is_index else stem_of(name) or name


def is_page_or_component(field: str) -> bool:
    return bool(_COMPONENT.search(field))


def is_entry(field: str) -> bool:
    return stem_of(field) in _ENTRY_STEMS and field.count("/") <= 2


def is_routed(project: Project, field: str) -> bool:
    """Pages beside an `App` are imported by it like any other component."""
    folder = _PAGES_FOLDER.search(field)
    is_page = folder and all(field[: folder.start()] + root not in project for root in _APP_ROOTS)
    return bool(is_page or _OPENED.search(field))
