"""Projects that their tools accept, which no check of references may call broken."""

import pytest

from tests.checks.breakage.references import blockers, outcome

PAGE = "<!doctype html><body>{}</body>"
PACKAGE = {"package.json": "{}"}

WORKING = {
    "a runner's globals": {**PACKAGE, "src/check.ts": "describe('a', () => it('b', () => expect(vi.fn())));"},
    "a runner's set-up file": {**PACKAGE, "jest.setup.js": "import 'x';\nenableFetchMocks();"},
    "an element's methods": {
        "index.html": PAGE.format(
            "<input oninput=\"reportValidity(); stepUp(); checkValidity()\" onclick='show()'>"
        )
    },
    "a form's control": {"index.html": PAGE.format('<form><input name="q" oninput="q.focus()"></form>')},
    "a handler over several lines": {
        "index.html": PAGE.format('<a onclick="const go = () => 1;\ngo()">a</a>')
    },
    "a handler that a module puts on window": {
        "index.html": PAGE.format('<a onclick="go()">a</a><script type="module" src="a.js"></script>'),
        "a.js": 'import "./b.js";',
        "b.js": "window.go = () => 1;",
    },
    "a script that a page adds to a fragment": {
        "index.html": PAGE.format("<script>function go() {}</script>"),
        "part.html": '<a onclick="go()">a</a><script>go();</script>',
    },
    "runes and stores": {
        "a.svelte": "<script>let { a } = $props(); let b = $derived.by(() => $t(a)); $: c = 1; c();</script>",
        "b.svelte.js": "export const b = $state.raw(1); $effect.root(() => $inspect(b));",
    },
    "Vue's macros": {"a.vue": '<script setup lang="ts">withDefaults(defineProps<P>(), {});</script>'},
    "Nuxt's imports": {
        "package.json": '{"dependencies": {"nuxt": "3"}}',
        "a/b.ts": "export default useState();",
    },
    "a bundler's globals": {
        "webpack.config.js": "module.exports = { plugins: [new globalThis.ProvidePlugin({ h: ['preact', 'h'] })] };",
        "a.ts": "export default h('a');",
    },
    "injected React": {
        "vite.config.js": "export default { esbuild: { jsxInject: `import React from 'react'` } };",
        "a.jsx": "export default React.memo(() => null);",
    },
    "an outside script's global in a module": {
        "index.html": PAGE.format('<script src="https://example.com/pay.js"></script>'),
        "a.ts": "export const pay = new Payments();",
    },
    "TypeScript files that are no modules": {"a.ts": "function greet() {}", "b.ts": "greet();"},
    "a declared global": {
        "a.d.ts": "export {};\ndeclare global { function track(): void }",
        "b.ts": "track();",
    },
    "overloads, enums and namespaces": {
        "a.ts": "export function f(a: 1): 1;\nexport function f(a) { return a; }\n"
        "export declare function g(): void;\nexport const enum E {}\nexport namespace N { export const a = f(1); }\n"
        "export abstract class C { constructor(private go: () => 1) { this.go(); this.h(); } abstract h(): 1; }",
        "b.ts": 'import { f, g, E, N, C } from "./a";\nf(g, E, N.a, C);',
    },
    "an export under a string's name": {
        "a.js": 'let a;\nexport { a as "b c" };',
        "b.js": 'import { "b c" as d } from "./a";',
    },
    "exports made in a loop": {
        "a.js": "for (const k of ['b']) exports[k] = 1;",
        "b.js": 'require("./a").b();',
    },
    "a constructor with members": {
        "a.js": "function A() {}\nA.make = () => 1;\nmodule.exports = A;",
        "b.js": 'const A = require("./a");\nA.make();',
    },
    "a script that a route serves": {
        "index.html": PAGE.format('<script src="/settings.js"></script>'),
        "server.py": 'import flask\nflask.Flask("a").get("/settings.js")(str)',
    },
    "a file in Git LFS": {
        "a.js": "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n",
        "b.js": 'import { a } from "./a.js";',
    },
    "newer Python": {
        "a.py": "import tomllib, annotationlib\ntype P[T] = list[T]\n"
        "def f[T](a: T):\n    return T, P, PythonFinalizationError",
        "b.py": "from a import P, f",
    },
    "Python's other bindings": {
        "a.py": """\
match input():
    case [a, *b] | {"c": a, **b} if a:
        print(b)
    case str() as d:
        print(d, {}.values())
with open("a") as (e, f), open("b") as g:
    print([h for h in e if (i := h)], f, g, i, __file__)
try:
    shelf = {}
    shelf.values()
except* OSError as j:
    print(j, lambda *k, m=1, **n: (k, m, n), f"{a!r:{d}}")
class C:
    o = 1
    p = o
    async def q(self, /, r: int, *, s: int = 1):
        async for t in r:
            yield s, t
""",
    },
    "a module named as a package": {
        "app/main.py": "from app.services import chat",
        "app/services/chat.py": "from openai import OpenAI",
        "app/services/openai.py": "KEY = 1",
    },
    "a package that replaces its module": {
        "a.py": "from b import c\nc.go()",
        "b/__init__.py": "from .c import c",
        "b/c.py": "c = object()",
    },
    "a package that an alias also matches": {
        "package.json": '{"dependencies": {"@kit/forms": "1"}}',
        "tsconfig.json": '{"compilerOptions": {"paths": {"@kit/*": ["./kit/*"]}}}',
        "a.ts": 'import "@kit/forms";',
    },
    "a stale script beside its source": {
        "a.ts": 'import { u } from "./u";',
        "u.js": "",
        "u.ts": "export let u;",
    },
    "a folder with a main file": {
        "a.js": 'import { u } from "./lib";',
        "lib/package.json": '{"main": "u.js"}',
        "lib/index.js": "",
    },
    "exports under another name": {
        "a.js": 'const { u } = require("./b"); u();',
        "b.js": "const b = module.exports = {};",
    },
    "an optional export": {
        "a.js": 'const { u } = require("./b"); if (u) u();',
        "b.js": "module.exports = {};",
    },
    "a snippet": {"a.svelte": "<script>row();</script>{#snippet row()}a{/snippet}"},
    "window under another name": {
        "a.html": PAGE.format("<script>(w => { w.go = 1; })(window); go();</script>")
    },
    "markup that is only shown": {
        "a.html": PAGE.format('<textarea><a onclick="a()"></a></textarea>'),
        "b.html": PAGE.format("""<script>alert('<a onclick="b()">')</script>"""),
    },
    "an added built-in": {"a.py": "import builtins\nbuiltins.tr = str", "b.py": "tr(1)"},
    "a compiled module": {"p/__init__.py": "from .fast import a", "p/fast.c": ""},
    "a folder of data with a package's name": {"a.py": "from models.vision import a", "models/a.json": "{}"},
    "a method that heirs define": {
        "a.js": "export class Shape { draw() { this.trace(); } }",
        "b.js": 'import { Shape } from "./a.js";\nexport class Dot extends Shape { trace() {} }',
    },
}


@pytest.mark.parametrize("name", WORKING)
def test_a_working_project_has_no_blocker(name):
    assert blockers(WORKING[name]) == []
    assert outcome({"README.md": "", "LICENSE": ""}, WORKING[name]) == "ok"
