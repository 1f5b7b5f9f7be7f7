from random import Random

import pytest

from refine_replay.checks.rules import judge
from tests.checks.substance.apps import judge_js, minified, renamed, script

APP = script(range(30))
FIELDS = [
    "name",
    "email",
    "phone",
    "street",
    "town",
    "country",
    "company",
    "birthday",
    "allergy",
    "deposit",
    "voucher",
    "consent",
]


def short_name(number):
    return chr(97 + number % 26) + chr(65 + number // 26)


def validator(field):
    return f"""function validate{field.title()}() {{
  const input = document.getElementById("{field}");
  if (input.value.trim().length === 0) {{
    input.setAttribute("aria-invalid", "true");
    problems.push("Please fill in the {field} field.");
  }}
  booking.{field} = input.value;
}}
validate{field.title()}();
"""


@pytest.mark.parametrize(
    "restate",
    [
        renamed,
        minified,
        lambda code: minified(renamed(code, short_name)),
        lambda code: code.replace('"', "'").replace(";", "").replace("  ", "\t").replace("\n", "\r\n"),
        lambda code: code.replace(", ", ",\n      ").replace("(item)", "item"),
    ],
    ids=["renamed", "minified", "mangled", "restyled", "wrapped"],
)
def test_the_same_code_in_other_words_loses_nothing(restate):
    for judgement in (judge_js(APP, restate(APP)), judge_js(restate(APP), APP)):
        assert (judgement.verdict, judgement.lost) == ("ok", 0)
    assert judge_js(APP, restate(script(range(8)))).verdict == "destroyed"


def test_near_copies_may_be_folded_into_one_but_not_dropped():
    state = "const booking = {};\nconst problems = [];\n"
    copies = state + "".join(map(validator, FIELDS))
    general = (
        validator("x")
        .replace('"x"', "key")
        .replace(".x", "[key]")
        .replace("X() {", "(key) {")
        .replace("validateX();", f"{FIELDS}.forEach(validate);")
    )
    assert judge_js(copies, state + general).verdict == "ok"
    assert judge_js(copies, state + validator("name")).verdict == "destroyed"


def test_new_wording_or_new_values_in_the_same_frame_lose_nothing():
    def page(words):
        return {"html": "".join(f"<p>{' '.join(Random(n).choices(words, k=30))}</p>\n" for n in range(30))}

    def sheet(shift):
        rules = [f".tile{n} {{ color: #{n + shift}; margin: {n + shift}px; }}\n" for n in range(100)]
        return {"css": "".join(rules)}

    assert judge(page(FIELDS), page([word[::-1] for word in FIELDS])).verdict == "ok"
    assert judge(page(FIELDS), page([""])).verdict == "destroyed"
    assert judge(sheet(100), sheet(500)).verdict == "ok"
