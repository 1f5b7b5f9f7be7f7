"""Packages: an import that no manifest declares."""

import re
import sys
from collections.abc import Iterator

from refine_replay.checks.findings.framework import rivals_in
from refine_replay.checks.findings.reading.manifests import normalised, python_requirements, script_packages
from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Project
from refine_replay.checks.project.modules import Import
from refine_replay.model.verdicts import Finding

CHECK = "packages"
NODE_MODULES = frozenset({
    "assert", "async_hooks", "buffer", "child_process", "cluster", "console", "constants", "crypto",
    "dgram", "diagnostics_channel", "dns", "domain", "events", "fs", "http", "http2", "https", "inspector",
    "module", "net", "os", "path", "perf_hooks", "process", "punycode", "querystring", "readline", "repl",
    "stream", "string_decoder", "sys", "timers", "tls", "tty", "url", "util", "v8", "vm", "wasi",
    "worker_threads", "zlib", "bun", "server-only", "client-only",
})  # fmt: skip
# The packages that are installed under another name than they are imported.
DISTRIBUTIONS = {
    "attr": "attrs", "bs4": "beautifulsoup4", "bson": "pymongo", "Crypto": "pycryptodome", "cv2": "opencv-python",
    "fitz": "pymupdf", "gridfs": "pymongo", "MySQLdb": "mysqlclient", "PIL": "pillow", "pkg_resources": "setuptools",
    "googleapiclient": "google-api-python-client", "skimage": "scikit-image", "sklearn": "scikit-learn",
    "yaml": "pyyaml", "dotenv": "python-dotenv", "jwt": "pyjwt", "jose": "python-jose", "docx": "python-docx",
    "dateutil": "python-dateutil", "multipart": "python-multipart",
}  # fmt: skip
# What a package is expected to bring along.
BROUGHT = {
    "fastapi": "pydantic starlette anyio", "flask": "werkzeug jinja2 click itsdangerous markupsafe",
    "pandas": "numpy dateutil pytz", "sqlmodel": "sqlalchemy pydantic", "flask-sqlalchemy": "sqlalchemy",
    "flask-migrate": "alembic", "flask-wtf": "wtforms", "motor": "pymongo", "boto3": "botocore",
    "requests": "urllib3 certifi", "pydantic": "typing-extensions", "pydantic-settings": "pydantic dotenv",
    "django": "asgiref", "uvicorn": "click",
}  # fmt: skip

_SCRIPT_PACKAGE = re.compile(r"(@[\w.-]++/[\w.-]++|\w[\w.-]*+)(?:/|$)")
_RUNS_IN_DENO = re.compile(r"(?:^|/)(?:supabase/functions|edge-functions)/")


def find(project: Project, field: str) -> Iterator[Finding]:
    is_python = language_of(field) == "python"
    declared = _python_names(project, field) if is_python else script_packages(project, field)
    if declared is None or _RUNS_IN_DENO.search(field):
        return
    if is_python and "# /// script" in project.text(field):  # it declares its own
        return
    told = {normalised(rival) for rival in rivals_in(project, field)}  # declaring one is not the cure
    for imported in project.module(field).imports:
        name = (_undeclared_module if is_python else _undeclared_package)(imported, declared)
        if (
            name
            and name not in told
            and imported.kind != "optional"
            and project.resolve(field, imported).kind == "package"
        ):
            told.add(name)
            manifest = "the requirements" if is_python else "package.json"
            yield Finding(
                CHECK, "warning", field, imported.line, f"No manifest declares {name}. Add it to {manifest}."
            )


def _undeclared_package(imported: Import, declared: frozenset[str]) -> str | None:
    if not (found := _SCRIPT_PACKAGE.match(imported.source)) or (name := found[1]) in NODE_MODULES:
        return None
    return None if name in declared or (imported.kind == "type" and f"@types/{name}" in declared) else name


def _python_names(project: Project, field: str) -> frozenset[str] | None:
    """None with no manifest. A pyproject.toml that requires nothing may only hold the settings of tools."""
    required = python_requirements(project, field)
    if not (
        required or ((listed := project.nearest(field, "requirements.txt")) and _is_empty(project, listed))
    ):
        return None
    named = (f"{each.name} {BROUGHT.get(each.name, '')} {each.extras.replace(',', ' ')}" for each in required)
    return frozenset(" ".join(named).split())


def _is_empty(project: Project, manifest: str) -> bool:
    return isinstance(project.fields[manifest], str) and not re.search(r"^-", project.text(manifest), re.M)


def _undeclared_module(imported: Import, declared: frozenset[str]) -> str | None:
    module = imported.source.partition(".")[0]
    if not module or module in sys.stdlib_module_names:
        return None
    name = DISTRIBUTIONS.get(module, normalised(module))
    # openssl comes from pyOpenSSL, slugify from python-slugify, and psycopg2 from psycopg2-binary.
    is_declared = any(
        each.replace("-", "").endswith(known.replace("-", ""))
        or (each.startswith(f"{known}-") and known not in BROUGHT)
        for known in {name, normalised(module)}
        for each in declared
    )
    return None if is_declared else name
