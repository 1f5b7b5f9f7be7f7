import json

import pytest

from refine_replay.syntax.modules import Import
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import imported_files, resolve


def tsconfig(**options):
    return f"// A comment\n{json.dumps({'compilerOptions': options})}"


def vite(alias, before=""):
    return {"vite.config.ts": f"{before}export default {{ resolve: {{ alias: {alias} }} }};"}


PATHS = {"tsconfig.json": tsconfig(paths={"@/*": ["./src/*"], "@/ui/*": ["./kit/*"]})}
EXTENDS = {
    "tsconfig.json": '{"extends": ["@tsconfig/vite", "./base/a.json", "./base/b"],}',
    "base/a.json": tsconfig(paths={"@/*": ["../src/*"]}),
    "base/b.json": tsconfig(paths={"@/*": ["../kit/*"]}),
}


@pytest.mark.parametrize(
    ("config", "source", "expected"),
    [
        ({}, "./b", "local src/b.ts"),
        ({}, "./b.js", "local src/b.ts"),
        ({}, "./c", "missing src/c"),
        ({}, "react", "package "),
        ({}, "@/b", "local src/b.ts"),
        ({}, "@/c", "unknown src/c"),
        ({".gitignore": "/src/c.ts"}, "./c", "unknown "),
        ({".gitignore": "*.ts\n!c.ts"}, "./c", "missing src/c"),
        ({"src/c.ios.tsx": ""}, "./c", "unknown "),
        (PATHS, "@/c", "missing src/c"),
        (PATHS, "@/ui/b", "local kit/b.ts"),
        (EXTENDS, "@/b", "local kit/b.ts"),
        ({"tsconfig.json": tsconfig(rootDirs=["src", "kit"])}, "./only", "local kit/only.ts"),
        ({"tsconfig.json": tsconfig(baseUrl=".")}, "kit/b", "local kit/b.ts"),
        ({"tsconfig.json": tsconfig(paths={"@/*": ["${configDir}/kit/*"]})}, "@/b", "local kit/b.ts"),
        ({"package.json": '{"imports": {"#kit/*": "./kit/*.ts"}}'}, "#kit/b", "local kit/b.ts"),
        (vite('{ "@": path.resolve(process.cwd(), "kit") }'), "@/b", "local kit/b.ts"),
        (vite('{ "@": fileURLToPath(new URL("./kit", import.meta.url)) }'), "@/c", "missing kit/c"),
        (vite('[{ find: "@", replacement: kit }]', 'const kit = "/kit";'), "@/b", "local kit/b.ts"),
        ({**PATHS, **vite('{ "@": folderFor(mode) }')}, "@/c", "unknown src/c"),
        ({**PATHS, **vite("aliases")}, "@/c", "unknown src/c"),
        ({**PATHS, **vite('{ "@": "/kit" }')}, "@/b", "unknown "),
        ({"a.html": '<script type="importmap">{"imports": {"./src/c": "/b"}}</script>'}, "./c", "unknown "),
    ],
)
def test_a_script_s_import(config, source, expected):
    project = Project(
        {**dict.fromkeys(["src/a.ts", "src/b.ts", "src/ui/b.ts", "kit/b.ts", "kit/only.ts"], ""), **config}
    )
    assert " ".join(resolve(project, "src/a.ts", Import(source))) == expected


@pytest.mark.parametrize(
    ("more", "source", "expected"),
    [
        ({}, "stripe", "local app/web/stripe.py"),
        ({}, ".stripe", "local app/web/stripe.py"),
        ({}, "app.web.stripe", "local app/web/stripe.py"),
        ({}, "app.web.tax", "missing app/web/tax.py"),
        ({"app/web/email.py": ""}, "email", "package "),
        ({"requirements.txt": "stripe==9\n"}, "stripe", "package "),
        ({"app/web/stripe.py": "import stripe\n"}, "stripe", "unknown "),
        ({"app/web/__init__.py": ""}, "stripe", "unknown "),
        ({"app/main.py": "from app.web import orders\n"}, "stripe", "unknown "),
    ],
)
def test_a_python_import(more, source, expected):
    project = Project({"app/web/orders.py": "", "app/web/stripe.py": "", **more})
    assert " ".join(resolve(project, "app/web/orders.py", Import(source))) == expected


def test_the_files_that_one_imports():
    project = Project({"a.py": "import os\nfrom b import c, d", "b/__init__.py": "d = 1", "b/c.py": ""})
    assert imported_files(project, "a.py") == ["b/__init__.py", "b/c.py"]
