from refine_replay.checks.judge import version_findings
from tests.checks.lint.scaffolds import NEXT, VITE, package
from tests.checks.lint.twins import Twins, assert_quiet, assert_told_apart, each, edited, without

CONFIG, BOOKS = "frontend/vite.config.js", "frontend/src/Books.jsx"
NO_PLUGIN = edited(VITE, CONFIG, "react()", "")
CARD = "export const Card = () => <p>Hello</p>;\n"
IMPORT = 'import React from "react";\n'


def bare(healthy, defective):
    return Twins(healthy, defective, BOOKS, "<main>", "call the React plugin")


def typescript(jsx):
    config = f'{{"compilerOptions": {{"jsx": "{jsx}"}}}}'
    return {"package.json": package("react", "typescript"), "tsconfig.json": config, "src/Card.tsx": CARD}


@each(
    "twins",
    plugin_imported_and_not_called=bare(VITE, NO_PLUGIN),
    plugin_in_a_comment=bare(VITE, edited(VITE, CONFIG, "react()", "/* react() */")),
    no_config=bare(VITE, without(VITE, CONFIG)),
    import_removed=bare({**NO_PLUGIN, BOOKS: IMPORT + VITE[BOOKS]}, NO_PLUGIN),
    classic_typescript=Twins(
        typescript("react-jsx"), typescript("react"), "src/Card.tsx", "<p>", "react-jsx"
    ),
    no_build_tool=Twins(
        {"package.json": package("react"), "src/Card.jsx": IMPORT + CARD},
        {"package.json": package("react"), "src/Card.jsx": CARD},
        "src/Card.jsx",
        "<p>",
        "Import React",
    ),
)
def test_jsx_with_no_runtime(twins):
    assert_told_apart(twins, "jsx-runtime")


@each(
    "fields",
    next=NEXT,
    create_react_app={"package.json": package("react", "react-scripts"), "src/Card.js": CARD},
    esbuild_option=edited(VITE, CONFIG, "plugins: [react()]", 'esbuild: { jsx: "automatic" }'),
    plugin_under_another_name=edited(
        edited(VITE, CONFIG, "import react", "import ui"), CONFIG, "react()", "ui()"
    ),
    namespace_import={**NO_PLUGIN, BOOKS: 'import * as React from "react";\n' + VITE[BOOKS]},
    markup_in_a_string={"package.json": package("vite"), "a.js": 'document.body.innerHTML = "<p>Hi</p>";\n'},
    lone_file={"Card.jsx": CARD},
)
def test_jsx_with_a_runtime_or_where_it_cannot_be_known(fields):
    assert_quiet(fields)


def test_vite_may_take_the_runtime_from_tsconfig_so_that_is_a_warning():
    (found,) = version_findings(typescript("react-jsx") | {"package.json": package("react", "vite")})
    assert (found.check, found.severity) == ("jsx-runtime", "warning")
