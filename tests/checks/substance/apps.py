"""Synthetic apps, and the edits that the rule must tell apart."""

import random
import re

from refine_replay.checks.rules import judge

_NOUNS = [
    "order",
    "table",
    "guest",
    "price",
    "stock",
    "shift",
    "route",
    "batch",
    "label",
    "token",
    "queue",
    "score",
    "level",
    "panel",
    "topic",
    "draft",
    "badge",
    "offer",
    "plant",
    "ticket",
    "venue",
    "wallet",
    "parcel",
    "recipe",
    "lesson",
    "rating",
    "budget",
    "course",
    "signal",
    "window",
    "garden",
    "market",
]
_STEPS = (
    "const {v} = state.{a}.filter((item) => item.{b} > {n}).map((item) => item.{c});",
    'const {v} = input.{a} ? input.{a}.trim() : "No {b} for this {c}";',
    "const {v} = Math.round((input.{a} * {n}) / (state.{b} + input.{c}));",
    "const {v} = {{ {a}: input.{b}, {c}Count: state.{c}.length + {n} }};",
    'const {v} = [input.{a}, state.{b}[{n}]].join(" or the {c} ");',
    "const {v} = Object.keys(state.{a}).some((key) => key === input.{b} && !state.{c}[key]);",
)


def name_of(index):
    return f"{_NOUNS[index % 32]}{_NOUNS[index // 32 % 32].title()}Report"


def body_of(index, steps=6, indent="  "):
    pick = random.Random(index)
    names = [f"{noun}Value" for noun in pick.sample(_NOUNS, steps)]
    lines = [
        pick.choice(_STEPS).format(
            v=name, n=pick.randrange(999), **dict(zip("abc", pick.sample(_NOUNS, 3), strict=True))
        )
        for name in names
    ]
    return "".join(f"{indent}{line}\n" for line in [*lines, f"return [{', '.join(names)}];"])


def function(index, body=None):
    return f"function {name_of(index)}(input) {{\n{body_of(index) if body is None else body}}}\n"


def script(indexes, bodies=None, unused=()):
    """Functions that are all called, but for those `unused`. `bodies` replaces some of their bodies."""
    functions = "".join(function(index, (bodies or {}).get(index)) for index in [*indexes, *unused])
    calls = "".join(f"results.push({name_of(index)}(state));\n" for index in indexes)
    return f"const state = {{}};\nconst results = [];\n{functions}{calls}"


def component(name, index):
    return f"export default function {name}({{ input, state }}) {{\n{body_of(index, 12)}}}\n".replace(
        "return [", "return <ul>{["
    ).replace("];\n}", "]}</ul>;\n}")


def project(pages=range(30)):
    """A React app with one component a page."""
    files = {f"src/components/View{page}.jsx": component(f"View{page}", page) for page in pages}
    imports = "".join(f'import View{page} from "./components/View{page}";\n' for page in pages)
    uses = "".join(f"    <View{page} />\n" for page in pages)
    return files | {
        "src/App.jsx": f"{imports}export default function App() {{\n  return <main>\n{uses}  </main>;\n}}\n"
    }


def python_module(indexes, bodies=None):
    def body(index):
        nouns = random.Random(index).sample(_NOUNS, 12)
        lines = [
            f"{a}_total = sum(row.{a} * {index} for row in rows if row.{b})"
            for a, b in zip(nouns[:6], nouns[6:], strict=True)
        ]
        return "".join(f"        {line}\n" for line in [*lines, f"return {nouns[0]}_total"])

    methods = [f"    def report_{i}(self, rows):\n{(bodies or {}).get(i) or body(i)}\n" for i in indexes]
    return "class Reports:\n" + "".join(methods)


def renamed(code, new_name=lambda number: f"renamed{number}"):
    """Every identifier and property gets a new name. Strings, keywords and built-ins stay."""
    fixed = {"const", "function", "return", "Math", "Object"}
    names = {}

    def rename(found):
        word = found[0]
        return word if word in fixed or word[0] == '"' else names.setdefault(word, new_name(len(names)))

    return re.sub(r'"[^"]*"|[A-Za-z_]\w*', rename, code)


def minified(code):
    return re.sub(r'("[^"]*")|\s*([^\w\s"])\s*', lambda found: found[1] or found[2], code)


def judge_js(before, after):
    return judge({"js": before}, {"js": after})


def checks_of(judgement):
    return {finding.check for finding in judgement.new_blockers}
