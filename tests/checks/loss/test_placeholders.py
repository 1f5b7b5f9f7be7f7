import pytest

from refine_replay.checks.rules import judge
from tests.checks.substance.apps import checks_of, function, judge_js, python_module

FUNCTIONS = [function(index) for index in range(30)]
APP = "".join(FUNCTIONS)
REMARKS = [
    "// ... keep existing code",
    "/* rest of the file unchanged */",
    "// Other handlers remain the same",
    "// (omitted for brevity)",
    "// Le reste du code est inchangé",
    "// El resto del código sigue igual",
    "// O restante permanece inalterado",
    "// Der übrige Code bleibt unverändert",
    "// остальной код без изменений",
    "// 其余代码保持不变",
    "// 以下省略",
    "// le reste ne change pas",
    "// Rest bleibt wie gehabt",
    "// … loput koodista",
    "...",
]


def with_remark(remark, dropped):
    return "".join([*FUNCTIONS[:10], f"{remark}\n", *FUNCTIONS[10 + dropped :]])


@pytest.mark.parametrize("remark", REMARKS)
def test_a_placeholder_needs_loss_beside_it(remark):
    judgement = judge_js(APP, with_remark(remark, dropped=2))
    [finding] = [found for found in judgement.findings if found.check == "placeholder"]
    assert judgement.verdict == "destroyed"
    assert (finding.line, finding.in_parent) == (pytest.approx(10 * 9 + 1, abs=1), True)
    assert "placeholder" not in checks_of(judge_js(APP, with_remark(remark, dropped=0)))


def test_a_remark_on_a_removal_is_no_placeholder():
    assert judge_js(APP, with_remark("// The export feature was retired", dropped=2)).verdict == "ok"


@pytest.mark.parametrize(
    "remark",
    [
        "// Reuse the existing logic",
        "// Mettre à jour l'entrée existante",
        "// Rows with no price are returned unchanged",
        "// Long titles are truncated to fit",
        "// Sorted as before, newest first",
    ],
)
def test_a_caption_of_code_is_no_placeholder(remark):
    assert judge_js(APP, with_remark(f"{remark}\nconst merged = Object.assign({{}});", 2)).verdict == "ok"
    assert judge_js(APP, with_remark(remark, dropped=2)).verdict == "ok"


def test_the_same_words_are_a_placeholder_where_they_caption_nothing():
    assert judge_js(APP, with_remark("// The existing logic\n", dropped=2)).verdict == "destroyed"


def test_prose_may_use_the_same_words():
    lines = [f"Step {n} takes {n} minutes, and leads to step {n + 1}.\n" for n in range(60)]
    output = "".join([*lines[:50], "The rest of the plan is unchanged.\n"])
    assert judge({"plan.md": "".join(lines)}, {"plan.md": output}).verdict == "ok"


def test_the_same_words_in_a_string_are_no_placeholder():
    assert judge_js(APP, with_remark('const hint = "// ... rest unchanged";', dropped=2)).verdict == "ok"


def test_an_old_placeholder_is_not_this_edit_s():
    assert judge_js(with_remark(REMARKS[0], 0), with_remark(REMARKS[0], 2)).verdict == "ok"


def test_a_small_removal_elsewhere_is_not_beside_it():
    assert judge_js(APP, with_remark(REMARKS[0], 0).replace(FUNCTIONS[25], "")).verdict == "ok"


def test_code_that_moved_is_not_missing():
    output = {"js": with_remark(REMARKS[0], dropped=2), "more.js": "".join(FUNCTIONS[10:12])}
    assert judge({"js": APP}, output).verdict == "ok"


@pytest.mark.parametrize(
    ("field", "remark"),
    [
        ("a.py", "# ... other methods"),
        ("a.sql", "-- rest unchanged"),
        ("a.md", "[Rest of the guide unchanged]"),
    ],
)
def test_each_kind_of_text_has_its_own_remarks(field, remark):
    parent = {field: python_module(range(20))}
    assert "placeholder" in checks_of(judge(parent, {field: f"{python_module(range(18))}{remark}\n"}))


def test_markup():
    rows = [f"<li>Question {n}: how long does step {n} take?</li>\n" for n in range(60)]
    output = "".join([*rows[:50], "<!-- remaining content here -->\n"])
    assert checks_of(judge({"html": "".join(rows)}, {"html": output})) == {"placeholder"}


def test_a_comment_at_the_end_of_a_line_describes_that_line():
    assert judge_js(APP, with_remark("Infinity; // Local and saved are the same", dropped=2)).verdict == "ok"
