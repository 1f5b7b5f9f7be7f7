"""What a file's path says of its part in an app."""

import re

from refine_replay.syntax.project import Project

_ENTRY_STEMS = frozenset({"App", "app", "main", "index", "layout", "server", "__main__", "manage"})
# A framework or a browser opens these by their path, with no import.
_OPENED = re.compile(r"(?:^|/)(?:page|layout|route|\+page)\.\w+$|\.html?$")
_PAGES_FOLDER = re.compile(r"(?<![^/])(?:pages|routes)/")
_APP_ROOTS = ("App.tsx", "App.jsx", "App.js", "App.vue")
_COMPONENT = re.compile(
    r"\.(?:[jt]sx|vue|svelte|astro|html?)$|(?:^|/)(?:components|pages|views|screens)/.*\.js$"
)


def stem_of(field: str) -> str:
    """The name by which a file is imported: its folder's, for an index."""
    folder, _, name = field.rpartition("/")
    stem = name.partition(".")[0]
    is_index = stem in ("index", "__init__", "page", "route")
    return folder.rpartition("/")[2] if folder and is_index else stem or name


def is_page_or_component(field: str) -> bool:
    return bool(_COMPONENT.search(field))


def is_entry(field: str) -> bool:
    return field.rpartition("/")[2].partition(".")[0] in _ENTRY_STEMS and field.count("/") <= 2


def is_routed(project: Project, field: str) -> bool:
    """Pages beside an `App` are imported by it like any other component."""
    folder = _PAGES_FOLDER.search(field)
    is_page = folder and all(field[: folder.start()] + root not in project for root in _APP_ROOTS)
    return bool(is_page or _OPENED.search(field))
