"""Packages: an import that no manifest declares."""

import re
from collections.abc import Collection, Hashable, Iterator

from refine_replay.checks.faults import Fault
from refine_replay.checks.lint.framework import rivals_in
from refine_replay.syntax import manifests
from refine_replay.syntax.known import known_names
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.manifests import normalised, python_requirements, script_packages
from refine_replay.syntax.modules import Import, imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import resolve

# The packages that are installed under another name than they are imported.
_DISTRIBUTIONS = {
    "attr": "attrs", "bs4": "beautifulsoup4", "bson": "pymongo", "Crypto": "pycryptodome", "cv2": "opencv-python",
    "fitz": "pymupdf", "gridfs": "pymongo", "MySQLdb": "mysqlclient", "PIL": "pillow", "pkg_resources": "setuptools",
    "googleapiclient": "google-api-python-client", "skimage": "scikit-image", "sklearn": "scikit-learn",
    "yaml": "pyyaml", "dotenv": "python-dotenv", "jwt": "pyjwt", "jose": "python-jose", "docx": "python-docx",
    "dateutil": "python-dateutil", "multipart": "python-multipart",
}  # fmt: skip
# What a package is expected to bring along.
_BROUGHT = {
    "fastapi": "pydantic starlette anyio", "flask": "werkzeug jinja2 click itsdangerous markupsafe",
    "pandas": "numpy dateutil pytz", "sqlmodel": "sqlalchemy pydantic", "flask-sqlalchemy": "sqlalchemy",
    "flask-migrate": "alembic", "flask-wtf": "wtforms", "motor": "pymongo", "boto3": "botocore",
    "requests": "urllib3 certifi", "pydantic": "typing-extensions", "pydantic-settings": "pydantic dotenv",
    "django": "asgiref", "uvicorn": "click",
}  # fmt: skip
_SCRIPT_PACKAGE = re.compile(r"(@[\w.-]++/[\w.-]++|\w[\w.-]*+)(?:/|$)")
_RUNS_IN_DENO = re.compile(r"(?:^|/)(?:supabase/functions|edge-functions)/")


class UndeclaredPackage(Fault, frozen=True):
    check = "packages"
    package: str
    manifest: str

    def sentence(self) -> str:
        return f"No manifest declares {self.package}. Add it to {self.manifest}."


def faults_in(project: Project, field: str) -> Iterator[Fault]:
    is_python = family_of(field) == "python"
    declared = _python_names(project, field) if is_python else script_packages(project, field) or None
    if declared is None or _RUNS_IN_DENO.search(field):
        return
    found: dict[str, Import] = {}
    for imported in project.summary(imports_of, field):
        name = (_undeclared_module if is_python else _undeclared_package)(imported, declared)
        if name and imported.kind != "optional" and resolve(project, field, imported).kind == "package":
            found.setdefault(name, imported)
    # Declaring a rival framework is not the cure, and a script with inline metadata declares its own.
    if found and not (is_python and "# /// script" in project.text(field)):
        for name in found.keys() - {rival.rival.lower() for rival in rivals_in(project, field)}:
            line = project.facts(field).line_at(found[name].span.start)
            manifest = "the requirements" if is_python else "package.json"
            yield UndeclaredPackage(field, line, name, manifest, severity="warning")


def _undeclared_package(imported: Import, declared: Collection[str]) -> str | None:
    if not (found := _SCRIPT_PACKAGE.match(imported.source)) or (name := found[1]) in declared:
        return None
    is_given = name in known_names("node_modules") or (
        imported.kind == "type" and f"@types/{name}" in declared
    )
    return None if is_given else name


def _python_names(project: Project, field: str) -> set[str] | None:
    """None with no manifest. A pyproject.toml that requires nothing may only hold the settings of tools."""
    required, listed = python_requirements(project, field), project.nearest(field, "requirements.txt")
    if not required and (not listed or manifests.includes_others(project, listed)):
        return None
    return {name for one in required for name in (one.name, *_BROUGHT.get(one.name, "").split(), *one.extras)}


def _undeclared_module(imported: Import, declared: Collection[str]) -> str | None:
    module = imported.source.partition(".")[0]
    if not module or module in known_names("python_modules"):
        return None
    name = _DISTRIBUTIONS.get(module, normalised(module))
    # openssl comes from pyOpenSSL, slugify from python-slugify, and psycopg2 from psycopg2-binary.
    is_declared = any(
        one.replace("-", "").endswith(known.replace("-", ""))
        or (one.startswith(f"{known}-") and known not in _BROUGHT)
        for known in {name, normalised(module)}
        for one in declared
    )
    return None if is_declared else name


def offered(project: Project) -> set[Hashable]:
    files = (
        *project.named("package.json"),
        *filter(manifests.PYTHON_MANIFEST.search, sorted(project.fields)),
    )
    scripts = {(one, name) for one in files for name in script_packages(project, one)}
    return {
        files,
        *scripts,
        *((one, each.name) for one in files for each in python_requirements(project, one)),
    }
