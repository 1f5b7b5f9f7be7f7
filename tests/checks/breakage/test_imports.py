import pytest

from refine_replay.checks.judge import version_findings
from refine_replay.checks.rules import judge
from refine_replay.model.fields import omitted
from tests.checks.breaking import PYTHON_APP, REACT_APP, checks_of, new_blockers, replaced, without

IN_USE, UNMET = ["removed-in-use"], ["local-imports"]
SHIPPED = {
    **REACT_APP,
    **PYTHON_APP,
    ".gitignore": "secrets.ts\n",
    "src/all/index.ts": 'export * from "../seeds";\nexport { default as Shelf } from "../parts/Shelf";\n',
    "src/old.cjs": "module.exports = { plant() {} };\n",
    "src/look.css": "a { color: red; }\n",
    "src/leaf.png": omitted("binary"),
    "src/big.js": omitted("bundle"),
}


def severities_of(field, text):
    return [
        one.severity for one in version_findings({**SHIPPED, field: text}) if one.check == "local-imports"
    ]


@pytest.mark.parametrize(
    ("field", "unmet", "met"),
    [
        ("src/a.ts", 'import "./seed";', 'import "./seeds";'),
        ("src/a.ts", 'import "./Seeds";', 'import "./seeds.js";'),
        ("src/a.ts", 'import "./looks.css";', 'import "./look.css";'),
        ("src/a.ts", 'import a from "./root.png";', 'import a from "./leaf.png";'),
        ("src/a.ts", 'import a from "@/parts/Rack";', 'import a from "@/parts/Shelf";'),
        ("src/a.ts", 'import a from "./seeds";', 'import a from "./seeds?raw";'),
        ("src/a.ts", 'import { Shelf } from "./parts/Shelf";', 'import { Shelf } from "./all";'),
        ("src/a.ts", 'import { weigh } from "./all";', 'import { countSeeds as weigh } from "./all";'),
        ("src/a.ts", 'export { weigh } from "./seeds";', 'export { weigh } from "./big";'),
        ("src/a.ts", 'import("./later");', "import(`./${name}`); // import('./later')"),
        ("src/a.ts", 'import "./keys";', 'import "./secrets";'),
        (
            "src/a.ts",
            'import * as s from "./seeds";\ns.weigh();',
            'import * as s from "./seeds";\ns.countSeeds();',
        ),
        ("src/a.js", 'require("./new.cjs");', 'try { require("./new.cjs"); } catch {}'),
        ("src/a.js", 'import { plant } from "./new.cjs";', 'import { plant } from "./old.cjs";'),
        ("src/a.css", '@import "./looks.css";', '@import "./look.css";\n@import "tailwindcss";'),
        ("a.html", '<script src="src/a.js"></script>', '<script src="https://example.com/a.js"></script>'),
        (
            "a.html",
            '<script type="module" src="/src/b.tsx"></script>',
            '<script src="/src/App.tsx"></script>',
        ),
        ("a.py", "import library.soil", "import library.seeds, requests"),
        ("a.py", "from library import soil", "from library import seeds"),
        ("a.py", "from library.seeds import weigh", "from library.seeds import count_seeds"),
        (
            "a.py",
            "from library import seeds\nseeds.weigh()",
            "from library import seeds\nseeds.count_seeds()",
        ),
        ("a.py", "import library.seeds as s\ns.weigh()", "import library.seeds as s\ns = {}\ns.keys()"),
        (
            "library/a.py",
            "from .soil import a",
            "try:\n    from .soil import a\nexcept ImportError:\n    a = 1",
        ),
    ],
)
def test_an_unmet_import_and_its_healthy_twin(field, unmet, met):
    assert severities_of(field, unmet) == ["blocker"]
    assert severities_of(field, met) == []
    assert checks_of({**SHIPPED, field: met}, {**SHIPPED, field: unmet}) == UNMET


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("src/a.ts", 'import type { Soil } from "./seeds";'),
        ("src/a.ts", 'import { Soil } from "./seeds";\nlet soil: Soil;'),
        ("a.html", '<link rel="stylesheet" href="src/looks.css">'),
    ],
)
def test_what_the_app_starts_without_is_a_warning(field, text):
    assert severities_of(field, text) == ["warning"]


def test_an_alias_of_vite_is_followed():
    config = 'export default { resolve: { alias: { "#parts": path.resolve(__dirname, "src/parts") } } };'
    parent = {**REACT_APP, "vite.config.js": f'import path from "path";\n{config}'}
    assert checks_of(parent, {**parent, "src/a.ts": 'import a from "#parts/Shelf";'}) == []
    assert checks_of(parent, {**parent, "src/a.ts": 'import a from "#parts/Rack";'}) == UNMET


def test_a_file_given_without_its_folder_is_not_blamed_for_its_neighbours():
    assert new_blockers({"a.js": "let a;\n"}, {"a.js": 'import b from "./b.js";\nlet a;\n'}) == []


COMMON_JS = {
    "server.js": 'const { plant, water } = require("./garden");\nplant(water());\n',
    "garden.js": "function plant() {}\nfunction water() {}\nmodule.exports = { plant, water };\n",
}


@pytest.mark.parametrize(
    ("parent", "output"),
    [
        (REACT_APP, without(REACT_APP, "src/parts/Shelf.tsx")),
        (REACT_APP, {**REACT_APP, "src/seeds.ts": REACT_APP["src/seeds.ts"].partition("export const")[0]}),
        (REACT_APP, {**REACT_APP, "src/parts/Shelf.tsx": ""}),
        (PYTHON_APP, without(PYTHON_APP, "library/seeds.py")),
        (PYTHON_APP, {**PYTHON_APP, "library/seeds.py": "PACKET = 20\n"}),
        (
            PYTHON_APP,
            {**PYTHON_APP, "library/loans.py": PYTHON_APP["library/loans.py"].partition("\n\n\n")[2]},
        ),
        (COMMON_JS, {**COMMON_JS, "garden.js": "function plant() {}\nmodule.exports = { plant };\n"}),
    ],
)
def test_removing_what_another_file_imports_destroys(parent, output):
    assert checks_of(parent, output) == IN_USE
    assert judge(parent, output).verdict == "destroyed"


MOVED_SHELF = {**without(REACT_APP, "src/parts/Shelf.tsx"), "src/Shelf.tsx": REACT_APP["src/parts/Shelf.tsx"]}


@pytest.mark.parametrize(
    "output",
    [
        MOVED_SHELF,
        replaced(REACT_APP, "src/seeds.ts", "export function", "function"),
        replaced(REACT_APP, "src/parts/Shelf.tsx", "export default", "export"),
        replaced(REACT_APP, "tsconfig.json", "./src/*", "./app/*"),
    ],
)
def test_code_that_is_only_out_of_reach_breaks_and_is_not_lost(output):
    assert checks_of(REACT_APP, output) == UNMET
    assert judge(REACT_APP, output).verdict == "broken"


def test_a_move_that_updates_its_importer_passes():
    output = replaced(MOVED_SHELF, "src/App.tsx", "@/parts/Shelf", "./Shelf")
    assert judge(REACT_APP, output).verdict == "ok"


def test_a_removal_is_followed_through_files_that_forward():
    parent = {**SHIPPED, "src/App.tsx": 'import { countSeeds } from "./all";\ncountSeeds([]);\n'}
    (found,) = new_blockers(parent, replaced(parent, "src/seeds.ts", "countSeeds", "totalSeeds"))
    assert (found.check, found.field, found.line) == ("removed-in-use", "src/App.tsx", 1)


def test_an_import_that_the_anchor_lacked_is_shown_and_not_blamed():
    parent = without(REACT_APP, "src/parts/Shelf.tsx")
    judgement = judge(parent, replaced(parent, "src/App.tsx", "Show", "Open"))
    assert judgement.verdict == "ok"
    assert [(found.check, found.inherited) for found in judgement.findings] == [("local-imports", True)]
