"""Code that repeats itself: one surviving copy does not stand for its lost siblings."""

import base64
import random

import pytest

from refine_replay.checks.rules import judge
from tests.checks.substance.apps import checks_of, judge_js

_PICTURE = f'const logo = "{base64.b64encode(random.Random(1).randbytes(20_000)).decode()}";\n'
_HELPERS = "".join(f"function helper{n}(a, b) {{\n  return Math.max(a * {n}, b);\n}}\n" for n in range(200))


def body(number):
    return f"""  const rows = state.items.filter((item) => item.active);
  let total = 0;
  for (const row of rows) {{
    total += row.price * row.count;
  }}
  document.title = "Total: " + total;
  return total + {number};
"""


def copies(numbers, body_of=body):
    functions = "".join(f"function total{number}() {{\n{body_of(number)}}}\n" for number in numbers)
    return f"const state = {{ items: [] }};\n{functions}"


@pytest.mark.parametrize("count", [12, 60])
@pytest.mark.parametrize("padding", ["", _PICTURE, _HELPERS], ids=["bare", "picture", "helpers"])
def test_dropping_most_near_copies_loses_them(count, padding):
    assert judge_js(copies(range(count)), copies(range(count // 4)) + padding).verdict == "destroyed"
    assert judge_js(copies(range(count)), copies(range(count - 2)) + padding).verdict == "ok"


def test_a_few_new_look_alikes_are_no_rewrite_of_many_old_ones():
    assert judge_js(copies(range(200)), copies(range(300, 330))).verdict == "destroyed"


@pytest.mark.parametrize("shell", ["", "  return null;\n", "  state.ready = true;\n"])
def test_near_copies_can_be_hollowed(shell):
    hollow = copies(range(60), lambda number: shell if number % 3 else body(number))
    assert "hollowed-body" in checks_of(judge_js(copies(range(60)), hollow))


def test_a_placeholder_for_near_copies():
    remark = "// rest unchanged\n"
    assert checks_of(judge_js(copies(range(12)), copies(range(8)) + remark)) == {"placeholder"}
    assert judge_js(copies(range(12)), copies(range(12)) + remark).verdict == "ok"


def test_exact_copies_may_go_along_with_a_feature():
    assert judge_js(copies(range(20)) * 3, copies(range(17))).verdict == "ok"


def test_near_copies_may_be_split_and_renamed_at_once():
    renamed = {f"part{n}.js": copies([n]).replace("total", "sum").replace("row", "line") for n in range(30)}
    assert judge({"main.js": copies(range(30))}, renamed).verdict == "ok"
