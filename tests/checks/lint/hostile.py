"""Texts that make careless regexes and tree walks slow. Each is an opening, a middle and a closing part."""

FIELDS = ("js", "html", "css", "src/a.tsx", "a.py", "a.json")

TEXTS = {
    "minified": ("function f#(a){return g#(a,{b:[1,'x']})/2};", "", ""),
    "undefined calls": ("call#();\n", "", ""),
    "nested calls": ("f(", "1", ")"),
    "nested blocks": ("{\n", "f();", "}\n"),
    "nested elements": ("<a onclick='f()'>", "x", "</a>"),
    "nested templates": ("`${", "f()", "}`"),
    "nested arrows": ("a=>", "f()", ""),
    "nested exports": ("module.exports = {", "", "}"),
    "open brackets": ("([{", "", ""),
    "open tags": ("<a b='", "", ""),
    "open generics": ("f<", "", ""),
    "open comments": ("/*<!--", "", ""),
    "open imports": ("import {", "", ""),
    "open declarations": ("const [", "", ""),
    "chain": ("a.f().", "f()", ""),
    "sum": ("f()+", "1", ""),
    "one word": ("a", "(", ""),
    "spaces": (" ", "f(", "\t"),
    "blank lines": ("\n", "f(", " \n"),
    "slashes": ("=/[", "", ""),
    "quotes": ("'\\\"\\", "", ""),
    "escaped newlines": ("a();\\n", "", ""),
    "prose": ("Here is the updated code\n", "", ""),
    "fences": ("```\n", "", ""),
    "scripts": ("<script>f#()</script>\n", "", ""),
    "lookups": ('<p id="a#"></p>\n', "\n", 'document.getElementById("a#").x;\n'),
    "imports": ('import { A# } from "./b#";\n', "", "let a#: A#;\n"),
    "python imports": ("from b# import c\n", "", ""),
    "methods": ("class A# {\n  f#() {\n    this.g#();\n  }\n}\n", "", "A#.h#();\n"),
    "function heads": ("f(a) {\n ", "", ""),
    "nested routes": ('<Route path="a#" element={<a href="/b#" />}>', "", "</Route>"),
    "nested forms": ("<form onSubmit={() => {}}>", "<input />", "</form>"),
    "constants of each other": ('const u# = u0 + u# + "/";\n', "", "fetch(u#);\n"),
    "helpers": ("const f# = (p) => fetch(API + p);\n", "", 'f#("/a");\n'),
    "empty calls": (
        'fetch();app.use();app.get();useState();axios.create();z.object();useParams();"express"\n',
        "",
        "",
    ),
    "empty decorators": ("@app.get()\ndef f#(*, a: int): CheckConstraint(); app.mount()\n", "", ""),
    "beyond ASCII": ("以下\ud800\0 f(\n", "", ""),
}


def hostile_edits(field, kind, size):
    """The text arrives, is changed at both ends, and goes."""
    opening, middle, closing = TEXTS[kind]
    numbers = range(size // len((opening + closing).replace("#", "0000")))
    text = middle.join("".join(part.replace("#", str(n)) for n in numbers) for part in (opening, closing))
    small = {"html": "<p>Seeds</p>\n", "js": "", field: "\n"}
    large = {**small, field: text}
    return [(large, small), (large, {**small, field: f"h({text[9:]}\n;"}), (small, large)]
