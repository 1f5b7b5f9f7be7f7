import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine_replay.checks.names_size import judge_names_size, names_in


def functions(count, size):
    return "".join(f"function f{n}(){{}}" for n in range(count)).ljust(size)


def verdict(before, after, field="js"):
    return judge_names_size({field: before}, {field: after}).verdict


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("function a(){} function\n$b_1 (x){}", ["a", "$b_1"]),
        ("const a = function(){}; let b=()=>1; var c = x=>x; const d = async (x) => x", ["a", "b", "c", "d"]),
        ("const a = async y => y; const b = async => 1", ["a", "b"]),
        ("const a = functionTable[k]; const b = (1 + 2)", ["a", "b"]),
        ("// function inComment(\n'function inString('", ["inComment", "inString"]),
        ("myfunction joined(); outlet x = (", ["joined", "x"]),
        ("const a = function b(){}", ["a"]),
        ("class A { method() {} }; const n = 1; function* gen(){}; const t: T = () => 1", []),
        ("Function Upper(); function é(); const a = async(x) => x", []),
    ],
)
def test_script_names(code, names):
    assert list(names_in("js", code)) == names


def test_html_names():
    page = """<a id="one" data-id="no"><b\nid = 'two'><i id=""> <u id="mixed'> <s ID="upper" id=bare>"""
    assert list(names_in("index.htm", page)) == ["one", "two", "mixed"]


_PIECES = [
    "function",
    "const",
    "let",
    "var",
    "async",
    " ",
    "\n",
    "a",
    "b$",
    "(",
    "=",
    "=>",
    "1",
    ";",
    "}\n\n",
    "é",
    "\xa0",
]
_AS_SPECIFIED = re.compile(
    r"function\s+([A-Za-z_$][A-Za-z0-9_$]*)\s*\(|(?:const|let|var)\s+([A-Za-z_$][A-Za-z0-9_$]*)\s*=\s*"
    r"(?:async\s+)?(?:function|\(|[A-Za-z_$][A-Za-z0-9_$]*\s*=>)"
)
_PHRASES = ["function a(", "const b = (", "let c=async ", "var d = e =>", "const f = function g("]


@given(st.lists(st.sampled_from(_PIECES + _PHRASES), max_size=60).map("".join))
def test_names_are_those_of_the_plain_pattern(code):
    assert set(names_in("js", code)) == {one or other for one, other in _AS_SPECIFIED.findall(code)}


@given(st.integers(3, 60), st.integers(3000, 5000), st.data())
def test_both_comparisons_are_strict(total, size, data):
    kept = data.draw(st.integers(max(0, total * 3 // 10 - 1), total * 3 // 10 + 1))
    new_size = data.draw(st.integers(size * 4 // 10 - 1, size * 4 // 10 + 1))
    expected = "destroyed" if kept * 10 < total * 3 and new_size * 10 < size * 4 else "ok"
    assert verdict(functions(total, size), functions(kept, new_size)) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (functions(10, 3000), functions(3, 100), "ok"),
        (functions(10, 3000), functions(2, 1200), "ok"),
        (functions(10, 3000), functions(2, 1199), "destroyed"),
        (functions(10, 2999), "", "skipped"),
        (functions(10, 200) + "é" * 2799, "", "skipped"),
        (functions(2, 9000), "", "skipped"),
        (functions(3, 3000), "", "destroyed"),
    ],
    ids=["30% of names", "40% of size", "under both", "small", "characters", "two names", "three names"],
)
def test_boundaries(before, after, expected):
    assert verdict(before, after) == expected


def test_an_absent_core_field_is_empty_but_a_deleted_file_is_not_judged():
    assert judge_names_size({"js": functions(5, 4000)}, {}).verdict == "destroyed"
    deleted = judge_names_size({"a.js": functions(5, 4000)}, {"b.js": ""})
    assert (deleted.verdict, deleted.skipped) == ("skipped", (("a.js", "deleted or renamed"),))


def test_a_skipped_script_is_not_made_ok_by_an_unchanged_page():
    page = "".join(f'<p id="p{n}"></p>' for n in range(5)).ljust(4000)
    assert (
        judge_names_size({"html": page, "js": "class A {}" * 500}, {"html": page, "js": ""}).verdict
        == "skipped"
    )


def test_only_changed_fields_are_listed():
    parent = {"js": functions(10, 4000), "a.ts": functions(4, 4000)}
    [check] = judge_names_size(parent, {**parent, "js": functions(1, 400)}).checked
    assert (check.field, check.names_kept, check.names_total, check.size_ratio) == ("js", 1, 10, 0.1)
    assert judge_names_size(parent, parent).verdict == "ok"
