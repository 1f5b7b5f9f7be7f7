import pytest

from refine_replay.syntax.facts import facts_of
from refine_replay.syntax.modules import exports_of, imports_of, is_module
from refine_replay.syntax.names import bindings_of, uses_in


@pytest.mark.parametrize(
    ("field", "text", "bound", "used"),
    [
        ("a.js", "const { a, b: [c = d], ...e } = f;", "a c e", "d f"),
        ("a.js", "function a(b) { let c = b + d; }\nfunction e() { return c; }", "a e", "d c"),
        ("a.js", "const a = function b() { return b(c => c); };", "a", ""),
        ("a.js", "try { var a; } catch (b) { c.d({ e, f: 1 }); }", "a b", "c e"),
        ("a.jsx", "const A = () => <div><B c={d}></B></div>;", "A", "B d"),
        ("a.ts", 'import a, { b as c } from "d";\nexport { c as e };\nexport * as f from "g";', "a c", "c"),
        ("a.ts", "export interface A { b(c: D): void }\nexport enum E { F }", "A E", "D"),
        (
            "a.py",
            "import a.b, c as d\nfrom e import f\n@g\ndef h(i=j):\n    k = i.l(m=n)",
            "a d f h",
            "g j n",
        ),
        (
            "a.py",
            "def a():\n    global b\n    b = 1\ntry:\n    c, *d = e\nexcept F as g:\n    pass",
            "a b c d g",
            "e F",
        ),
        ("a.html", "<script>function a() { b(); }</script>", "a", "b"),
    ],
)
def test_what_a_text_binds_and_needs(field, text, bound, used):
    facts = facts_of(field, text)
    assert sorted(bindings_of(facts)) == bound.split()
    assert [use.name for use in uses_in(facts)] == used.split()
    assert all(text.startswith(use.name, use.at) for use in uses_in(facts))


def test_each_use_has_a_role():
    text = "a(); b.c(); d.e = f; g = 1; typeof h; let i: J; k.l?.();"
    assert [(use.name, use.role) for use in uses_in(facts_of("a.ts", text))] == [
        *[("a", "call"), ("b", "method"), ("d", "set"), ("f", "read")],
        *[("g", "write"), ("h", "probe"), ("J", "type"), ("k", "read")],
    ]


@pytest.mark.parametrize(
    ("field", "text", "expected"),
    [
        ("a.ts", 'import a, { b as c } from "s";', [("static", [("default", "a"), ("b", "c")])]),
        ("a.ts", 'import { type A, b } from "s";', [("static", [("b", "b")]), ("type", [("A", "A")])]),
        ("a.js", 'const { a: b } = require("s");', [("dynamic", [("a", "b")])]),
        ("a.js", 'try { require("s"); } catch {}', [("optional", [])]),
        ("a.py", "def f():\n    from s import a as b", [("dynamic", [("a", "b")])]),
        ("a.py", "if TYPE_CHECKING:\n    import s", [("type", [("*", "s")])]),
        ("a.html", '<!-- <script src="t"></script> --><script src=s></script>', [("tag", [])]),
        ("a.vue", '<script setup lang="ts">import * as a from "s";</script>', [("static", [("*", "a")])]),
    ],
)
def test_imports(field, text, expected):
    found = imports_of(facts_of(field, text))
    assert [(one.kind, list(one.bindings)) for one in found] == expected
    assert {one.source for one in found} == {"s"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("export const a = 1, { b } = c;\nexport { d as e };", {"a": "a", "b": "b", "e": "d"}),
        ("export default function a() {}", {"default": "a"}),
        ("module.exports = { a };\nexports.b = 1;", {"default": "", "a": "a", "b": "b"}),
        ("module.exports = { ...a };", None),
        ("Object.assign(exports, a);", None),
        ("", {}),
    ],
)
def test_exports(text, expected):
    assert exports_of(facts_of("a.js", text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("export {};", True), ('import "a";', True), ('require("a");', True), ('import("a"); // export', False)],
)
def test_a_module_is_told_from_a_classic_script(text, expected):
    assert is_module(facts_of("a.js", text)) == expected
