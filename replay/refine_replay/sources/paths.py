"""Which files of a repository or folder are the app's source, and what stands in for the others."""

from typing import Any

from refine_replay.model.fields import omitted
from refine_replay.patterns import lazy_pattern

TOO_LARGE = "too large"
SYMBOLIC_LINK = "symbolic link"

_DEPENDENCY_FOLDER = lazy_pattern(
    r"^vendor/|(?:^|/)(?:\.git|\.hg|\.svn|node_modules|bower_components|jspm_packages|\.pnpm-store|\.yarn"
    r"|\.?venv|site-packages|\.pythonlibs|__pycache__|\.(?:mypy|pytest|ruff)_cache|\.tox)(?:/|$)"
)
_GENERATED_FOLDERS = dict.fromkeys((".next", ".nuxt", ".svelte-kit", ".vite", ".turbo", ".cache"), "bundle")
# These are also ordinary words: src/pages/vendor/ is the app's own code.
_FOLDERS_OUTSIDE_SOURCE = {
    "dist": "bundle",
    "build": "bundle",
    "vendor": "vendored",
    "attached_assets": "upload",
}
_SOURCE_FOLDERS = frozenset(("src", "app", "pages", "components", "routes"))
_LOCK_FILES = frozenset(("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum"))
_BINARY_EXTENSION = lazy_pattern(
    "png|jpe?g|gif|webp|avif|ico|bmp|tiff|heic|psd|woff2?|ttf|otf|eot|mp[34]|m4a|wav|ogg|webm|mov|pdf"
    "|zip|t?gz|bz2|xz|7z|jar|wasm|so|dll|exe|pyc|sqlite|glb|docx|xlsx|pptx"
)
_BUNDLE = lazy_pattern(
    r"[.-](?:min|bundle|chunk)\.(?:[cm]?js|css)$"
    r"|\.(?:[cm]?js|css)\.map$"
    r"|[.-](?=[a-f]{0,31}\d)(?=\d{0,31}[a-f])[0-9a-f]{8,32}\.(?:m?js|css)$"
)
_VITE_HASH = lazy_pattern(r"-(?=[\w-]{0,7}[A-Z\d])(?![A-Z]?[a-z-]{7})[\w-]{8}\.(?:js|css)$")


def is_left_out(path: str) -> bool:
    """Whether the path lies in a dependency folder, of which nothing is recorded."""
    return bool(_DEPENDENCY_FOLDER.search(path))


def why_not_read(path: str) -> str | None:
    """Why only the path of this file is recorded, if its name says so."""
    *folders, name = path.split("/")
    extension = name.rpartition(".")[2].lower() if "." in name else ""
    if name in _LOCK_FILES or extension in ("lock", "lockb"):
        return "lock file"
    if _BINARY_EXTENSION.fullmatch(extension):
        return "binary"
    in_source = False
    for folder in folders:
        in_source = in_source or folder in _SOURCE_FOLDERS
        if why := _GENERATED_FOLDERS.get(folder) or (not in_source and _FOLDERS_OUTSIDE_SOURCE.get(folder)):
            return why
    if _BUNDLE.search(name) or ("assets" in folders and not in_source and _VITE_HASH.search(name)):
        return "bundle"
    return None


def field_value(content: bytes, identity: str) -> Any:
    """A file's text, or its stand-in if it holds none."""
    if b"\0" in content[:8000]:  # Git's own test for a binary file.
        return omitted("binary", identity)
    try:
        return content.decode()
    except UnicodeDecodeError:
        return omitted("not UTF-8", identity)
