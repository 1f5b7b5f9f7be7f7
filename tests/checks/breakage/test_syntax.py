import pytest

from refine_replay.checks.judge import version_findings
from refine_replay.checks.rules import judge
from tests.checks.breaking import PAGE_APP, REACT_APP, checks_of, replaced


def syntax_of(field, text):
    return [(one.severity, one.line) for one in version_findings({field: text}) if one.check == "syntax"]


@pytest.mark.parametrize(
    ("field", "flawed", "line", "healthy"),
    [
        ("a.js", "if (a) {\n  b = 1;\n", 1, "if (a) {\n  b = '}';\n}"),
        ("a.js", "a = 1;\n}\nb = 2;", 2, "a = 1; // }\nb = 2; /* ) */"),
        ("a.js", "a = [1,\n  2);", 2, "a = [1,\n  /[)\\]]/];"),
        ("a.js", "a = 1;\nb = 'it's';", 2, "a = 1;\nb = 'it\\'s';"),
        ("a.js", "a = 1;\nb = `x ${a};", 2, "b = `x ${`{${1}`} (`;"),
        ("a.js", "a = 1;\n/* note\nb = 2;", 2, "a = '/*';\nb = 4 / 2 / (1);"),
        ("a.js", "if (a) /[(]/.test(b;", 1, "if (a) /[(]/.test(b);"),
        ("a.js", "a = 1;\nb = a +", 2, "a = 1\nb = a + 1"),
        ("a.jsx", "a = <p>\n  <b>it's</p>;", 2, "a = <p>\n  Tom & Jerry's :) <b>on</b></p>;"),
        ("a.tsx", "a = <ul>{b.map((c) => <li />}</ul>;", 1, "const same = <T,>(a: T): Array<T> => [a];"),
        ("a.ts", "const a = <p>hello</p>;", 1, "const a = <number>b / <number>c;"),
        ("a.py", "def a():\n    return (1\n", 2, "def a():\n    return '('\n"),
        ("a.py", "if a:\nb = 1\n", 2, "type Pair[T] = tuple[T, T]\n"),
        ("a.py", "print 'seed'\n", 1, '\ufeffa = f"{b["c"]}"\n'),
        ("a.json", '{\n  "a": 1\n  "b": 2\n}', 3, '\ufeff{"a": 1}'),
        ("package.json", '{\n  // none\n  "a": 1\n}', 2, '{"//": "none"}'),
        ("tsconfig.json", '{\n  "a": [1\n}', 3, '{\n  // none\n  "a": [1,],\n}'),
        ("a.css", "a {\n  color: red;\n", 1, "a {\n  content: '{'; background: url(a{.png);\n}"),
        ("a.html", "<p>a\n<script>\nif (a) {\n</script>", 3, '<p>a {\n<script type="x-shader">{</script>'),
        ("a.html", "<p>a</p>\n<!-- note\n<p>b</p>", 2, "<ul><li>a<li>b</ul></div>"),
    ],
)
def test_a_flaw_and_its_healthy_twin(field, flawed, line, healthy):
    assert syntax_of(field, flawed) == [("blocker", line)]
    assert syntax_of(field, healthy) == []


def test_a_stray_brace_in_a_style_sheet_is_only_a_warning():
    assert syntax_of("a.css", "a { color: red; }\n}\nb { color: blue; }") == [("warning", 2)]


@pytest.mark.parametrize(
    ("field", "text"), [("a.json", "[" * 9999 + "]" * 9999), ("a.py", "-" * 9999 + "1")], ids=len
)
def test_what_nests_too_deeply_to_parse_is_unverified(field, text):
    assert syntax_of(field, text) == [("unverified", 1)]


@pytest.mark.parametrize(
    ("app", "field", "old", "new"),
    [
        (PAGE_APP, "js", ">= LIMIT) return;", ">= LIMIT) { return;"),
        (PAGE_APP, "js", '("loans")', '("loans)'),
        (PAGE_APP, "js", "</li>`)", "</li>)"),
        (PAGE_APP, "css", "#ddd;\n}", "#ddd;"),
        (REACT_APP, "src/App.tsx", "</button>", "</a>"),
        (REACT_APP, "src/App.tsx", "    <main>\n", ""),
        (REACT_APP, "src/seeds.ts", "return seeds.reduce(", "return <b>a</b> || seeds.reduce("),
        (REACT_APP, "package.json", '"^18.3.0",', '"^18.3.0"'),
    ],
)
def test_an_edit_that_adds_a_flaw_is_broken(app, field, old, new):
    output = replaced(app, field, old, new)
    assert checks_of(app, output) == ["syntax"]
    assert judge(app, output).verdict == "broken"
    assert judge(output, app).verdict == "ok"


def test_a_field_that_did_not_parse_before_is_not_blamed():
    parent = replaced(PAGE_APP, "js", ">= LIMIT) return;", ">= LIMIT) { return;")
    judgement = judge(parent, replaced(parent, "js", "const LIMIT", "\n\nconst LIMIT"))
    assert judgement.verdict == "ok"
    assert [(found.check, found.inherited) for found in judgement.findings] == [("syntax", True)]
