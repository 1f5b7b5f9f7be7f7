from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine_replay.checks.loss.fates import block_fates
from refine_replay.checks.rules import REVISIONS, judge
from refine_replay.model.fields import StoredFields, omitted
from tests.checks.substance.apps import body_of, function, judge_js, name_of, project, script

APP = script(range(30))


@pytest.mark.parametrize(
    ("parent", "output", "verdict"),
    [
        ({}, {}, "skipped"),
        ({"js": APP}, {"js": APP}, "ok"),
        ({"js": APP}, {"js": APP, "notes.md": "Hello"}, "ok"),
        ({"js": APP}, {"js": omitted("too large")}, "skipped"),
        ({"logo.png": omitted("binary", "1")}, {}, "skipped"),
        ({"spec": {"a": 1}}, {"spec": {"a": 2}}, "skipped"),
        ({"spec": {"a": 1}, "js": "1;"}, {"spec": {"a": 2}, "js": "2;"}, "ok"),
        ({"js": APP, "html": "<p>Hi</p>"}, {"html": "<p>Hi</p>"}, "destroyed"),
    ],
)
def test_verdicts(parent, output, verdict):
    judgement = judge(parent, output)
    assert (judgement.verdict, judgement.revision) == (verdict, REVISIONS["substance"])


def test_both_rules_count_names_alike():
    edit = {"js": APP}, {"js": script(range(3))}
    [ours], [theirs] = judge(*edit, "substance").checked, judge(*edit, "names-size").checked
    assert replace(ours, substance_kept=None, lost_names=()) == replace(theirs, lost_names=())
    assert sorted(ours.lost_names) == sorted(theirs.lost_names)


def test_lost_names_start_with_the_largest_block():
    parent = script(range(30), {20: body_of(20, steps=20)})
    assert judge_js(parent, script(range(3))).checked[0].lost_names[0] == name_of(20)


def test_removing_code_that_is_still_called_destroys_the_field():
    judgement = judge_js(APP, APP.replace(function(4), ""))
    assert (judgement.verdict, judgement.checked[0].destroyed) == ("destroyed", True)


def test_a_reference_to_what_was_only_renamed_is_broken():
    assert judge_js(APP, APP.replace(f"function {name_of(4)}", "function other")).verdict == "broken"


def test_an_import_of_a_deleted_file_is_broken_if_its_code_lives_on():
    parent = project()
    output = {name: text for name, text in parent.items() if not name.endswith("View7.jsx")}
    assert judge(parent, output).verdict == "destroyed"
    moved = output | {"src/views/View7.jsx": parent["src/components/View7.jsx"]}
    assert judge(parent, moved).verdict == "broken"


def test_an_element_is_gone_though_a_variable_keeps_its_name():
    lookup = '<script>\nconst total = document.getElementById("total");\ntotal.textContent = 1;\n</script>\n'
    assert judge({"html": f'<p id="total"></p>\n{lookup}'}, {"html": lookup}).verdict == "destroyed"


def test_a_function_that_is_no_longer_exported_is_not_lost():
    main = {"src/main.js": f'import {{ {name_of(1)} }} from "./reports";\n{name_of(1)}();\n'}

    def verdict(reports):
        exported = f"export {function(1)}export {function(2)}"
        return judge(main | {"src/reports.js": exported}, main | {"src/reports.js": reports}).verdict

    assert verdict(f"{function(1)}export {function(2)}") == "broken"
    assert verdict(f"export {function(2)}") == "destroyed"


def test_a_tool_s_own_notes_are_not_judged():
    assert judge({".builder/plan.md": APP}, {".builder/plan.md": "Done."}).verdict == "skipped"
    assert judge({"docs/plan.md": APP}, {"docs/plan.md": "Done."}).verdict == "destroyed"


def test_a_new_blocker_with_nothing_lost_is_broken():
    assert judge_js(APP, f"{APP}neverDefined();\n").verdict == "broken"


def test_a_cut_off_is_broken_until_much_is_lost():
    library = "".join(map(function, range(30)))
    assert judge_js(library, library[: library.index(name_of(29)) + 60]).verdict == "broken"
    assert judge_js(library, library[: library.index(name_of(15)) + 60]).verdict == "destroyed"


def test_a_small_edit_reads_few_files_of_a_large_project():
    files = project(range(300))
    texts, read = [*files.values(), files["src/components/View7.jsx"].replace("<ul>", '<ul id="a">')], set()

    def load(ref):
        read.add(ref)
        return texts[ref]

    refs = {name: ref for ref, name in enumerate(files)}
    output = StoredFields(refs | {"src/components/View7.jsx": len(texts) - 1}, load)
    assert judge(StoredFields(refs, load), output).verdict == "ok"
    assert len(read) < 10


@given(
    st.sampled_from(["js", "a.tsx", "html", "css", "a.py", "a.json", "a.txt"]),
    st.integers(0, 3000),
    st.integers(0, 3000),
    st.sampled_from(["", "/*", "`", "}", "\ud800", "\r", "// ...\n", "<script>", '"""', "\x00"]),
)
def test_any_splice_is_judged_and_every_loss_has_evidence(field, start, length, inserted):
    before = script(range(5))
    parent, output = {field: before}, {field: before[:start] + inserted + before[start + length :]}
    judgement = judge(parent, output)
    assert judgement.blocks == bool(judgement.new_blockers)
    assert 0 <= judgement.lost <= len(before)
    lines = [found.line for found in judgement.findings if found.in_parent]
    assert all(
        1 <= line <= before.count("\n")
        for line in lines + [block.line for block in block_fates(parent, output)]
    )
