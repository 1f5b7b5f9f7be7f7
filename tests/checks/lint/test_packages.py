"""Packages, Framework and Dependency pairs: what an app imports, against what its manifests require."""

from tests.checks.lint.scaffolds import EXPRESS, FASTAPI, FLASK, LIBRARY, NEXT, package
from tests.checks.lint.twins import Twins, assert_quiet, assert_told_apart, each, edited

MAIN, REQUIREMENTS = "backend/main.py", "backend/requirements.txt"
BOOKS, PACKAGE = "frontend/src/Books.jsx", "frontend/package.json"


def importing(fields, field, line):
    return {**fields, field: f"{line}\n{fields[field]}"}


def undeclared(fields, field, line, manifest, entry, says):
    defective = importing(fields, field, line)
    old, new = (
        ('"dependencies": {', f'"dependencies": {{"{entry}": "*",')
        if "json" in manifest
        else ("\n", f"\n{entry}\n")
    )
    return Twins(edited(defective, manifest, old, new), defective, field, line, says)


@each(
    "twins",
    python=undeclared(FASTAPI, MAIN, "import requests", REQUIREMENTS, "requests>=2", "declares requests"),
    other_name=undeclared(FASTAPI, MAIN, "from PIL import Image", REQUIREMENTS, "Pillow", "pillow"),
    yaml=undeclared(FASTAPI, MAIN, "import yaml", REQUIREMENTS, "PyYAML", "declares pyyaml"),
    dotenv=undeclared(FLASK, "app.py", "import dotenv", "requirements.txt", "python-dotenv", "python-dotenv"),
    flask_extension=undeclared(
        FLASK, "app.py", "import flask_cors", "requirements.txt", "Flask-Cors", "flask-cors"
    ),
    script=undeclared(
        LIBRARY, BOOKS, 'import dayjs from "dayjs";', PACKAGE, "dayjs", "Add it to package.json"
    ),
    scoped=undeclared(
        LIBRARY, BOOKS, 'import "@mui/material/Button";', PACKAGE, "@mui/material", "@mui/material."
    ),
    required=undeclared(
        EXPRESS, "server.js", 'require("dotenv").config();', "package.json", "dotenv", "dotenv"
    ),
    pyproject=Twins(
        {"pyproject.toml": '[project]\ndependencies = ["rich", "httpx>=0.27"]\n', "a.py": "import httpx\n"},
        {"pyproject.toml": '[project]\ndependencies = ["rich"]\n', "a.py": "import httpx\n"},
        "a.py",
        "httpx",
        "declares httpx",
    ),
    empty_manifest=Twins(
        {"requirements.txt": "httpx\n", "a.py": "import httpx\n"},
        {"requirements.txt": "# none yet\n", "a.py": "import httpx\n"},
        "a.py",
        "httpx",
        "declares httpx",
    ),
)
def test_an_import_that_no_manifest_declares(twins):
    assert_told_apart(twins, "packages", "warning")


@each(
    "fields",
    standard_library=importing(FASTAPI, MAIN, "import json, sqlite3"),
    brought_along=importing(FASTAPI, MAIN, "from starlette.responses import Response"),
    optional=importing(FASTAPI, MAIN, "try:\n    import ujson\nexcept ImportError:\n    ujson = None"),
    built_into_node=importing(EXPRESS, "server.js", 'require("node:fs"); require("fs/promises");'),
    by_address=importing(LIBRARY, BOOKS, 'import "https://cdn.invalid/confetti.js";'),
    no_manifest={"a.py": "import httpx\n"},
)
def test_an_import_that_needs_no_entry(fields):
    assert_quiet(fields)


def rival(fields, field, line, says):
    return Twins(fields, importing(fields, field, line), field, line, says)


BOTH = edited(FASTAPI, REQUIREMENTS, "uvicorn", "flask\nuvicorn")


@each(
    "twins",
    flask_into_fastapi=rival(
        FASTAPI, "backend/books.py", "from flask import jsonify", "Flask into an app built on FastAPI"
    ),
    fastapi_into_flask=rival(FLASK, "notes.py", "from fastapi import HTTPException", "Write it with Flask"),
    django_into_flask=rival(FLASK, "notes.py", "from django.http import JsonResponse", "Django"),
    both_required=rival(BOTH, "backend/books.py", "from flask import request", "FastAPI"),
    no_manifest=rival(
        {name: text for name, text in FASTAPI.items() if name != REQUIREMENTS},
        MAIN,
        "import flask",
        "FastAPI",
    ),
    next_into_vite=rival(LIBRARY, BOOKS, 'import Image from "next/image";', "next into an app built on vite"),
    router_into_next=rival(NEXT, "app/page.tsx", 'import { useNavigate } from "react-router-dom";', "next"),
    koa_into_express=rival(EXPRESS, "server.js", 'const Koa = require("koa");', "express"),
)
def test_a_rival_framework(twins):
    assert_told_apart(twins, "framework")


@each(
    "fields",
    two_services=FASTAPI | {f"admin/{name}": text for name, text in FLASK.items()},
    bridged=importing(
        BOTH, MAIN, "from fastapi.middleware.wsgi import WSGIMiddleware\nfrom flask import Flask"
    ),
    declared_beside={"package.json": package("express", "koa"), "a.js": 'require("koa");\n'},
)
def test_two_frameworks_that_work_together(fields):
    assert_quiet(fields)


def pair(healthy, defective, at, says, field="requirements.txt"):
    return Twins({field: healthy}, {field: defective}, field, at, says)


@each(
    "twins",
    pinned=pair("passlib\nbcrypt==4.3.0\n", "passlib\nbcrypt==5.0.0\n", "bcrypt", "Pin bcrypt<4.1"),
    at_least=pair(
        "passlib==1.7.4\nbcrypt>=4,<5\n", "passlib==1.7.4\nbcrypt>=4\n", "bcrypt", "bcrypt 5 or later"
    ),
    any_version=pair("bcrypt~=3.2\nPasslib\n", "bcrypt\nPasslib\n", "bcrypt", "passlib breaks"),
    by_its_extra=pair("passlib[bcrypt]\nbcrypt<4.1\n", "passlib[bcrypt]\n", "passlib", "Pin bcrypt<4.1"),
    old_flask=pair("Flask==2.0.1\nWerkzeug==2.0.3\n", "Flask==2.0.1\n", "Flask", "Pin werkzeug<3"),
    last_broken_flask=pair("Flask==2.2.4\n", "Flask==2.2.3\n", "Flask", "flask before 2.2.4"),
    flask_sqlalchemy=pair("Flask-SQLAlchemy==3.0.2\n", "Flask-SQLAlchemy==3.0.1\n", "Flask", "sqlalchemy<2"),
    mended_since=pair("openai==1.57.0\nhttpx\n", "openai==1.40.0\nhttpx\n", "httpx", "before 1.55.3"),
    pyproject=pair(
        '[project]\ndependencies = [\n  "passlib",\n  "bcrypt<4.1",\n]\n',
        '[project]\ndependencies = [\n  "passlib",\n  "bcrypt>=4.2",\n]\n',
        "bcrypt",
        "Pin",
        "pyproject.toml",
    ),
    poetry=pair(
        '[tool.poetry.dependencies]\npasslib = "^1.7"\nbcrypt = "^4.0"\n',
        '[tool.poetry.dependencies]\npasslib = "^1.7"\nbcrypt = "^5.0"\n',
        "bcrypt",
        "Pin",
        "pyproject.toml",
    ),
)
def test_a_pair_that_installs_and_breaks(twins):
    assert_told_apart(twins, "dependency-pairs")


@each("listed", alone="bcrypt==5.0.0\n", other_scheme="passlib[argon2]\n", comment="passlib\n# bcrypt==5\n")
def test_half_of_a_pair(listed):
    assert_quiet({"requirements.txt": listed})
