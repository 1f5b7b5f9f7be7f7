"""In each format, a sound answer gives exactly the right text, a destructive one is blocked, and so on."""

import difflib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refine_replay import run_refine
from refine_replay.answers.decoding import decode
from refine_replay.answers.lines import nearest
from refine_replay.model.fields import OTHER_FILES, omitted, parts_of
from refine_replay.refine.merge import merge
from tests.answers.writing import APP, BASE, EDITS, FORMATS, PATH, SOUND, STUMP, call, search_replace


def after(answer, base):
    decoded = decode(answer, base)
    assert decoded.output is not None, decoded.problems
    return dict(merge(base, decoded.output).fields)


def reasons(answer):
    result = run_refine(BASE, "Add a phone field", model=lambda _: answer, raw=True)
    return result.as_json()["attempts"][0]["reasons"]


@pytest.mark.parametrize("name", FORMATS)
def test_a_sound_answer_gives_exactly_the_right_text(name):
    expected = APP.replace(*SOUND)
    expected = expected.strip() if name == "dyad" else expected  # Dyad trims what it writes.
    assert after(FORMATS[name](APP, *SOUND), BASE) == BASE | {PATH: expected}
    assert reasons(FORMATS[name](APP, *SOUND)) == []


@pytest.mark.parametrize("name", FORMATS)
def test_a_destructive_answer_is_blocked(name):
    assert reasons(FORMATS[name](APP, APP, STUMP)) == ["destroyed"]


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_that_does_not_match_is_unapplied(name):
    other = APP.replace("total3(rows)", "total3(lines)")
    answer = EDITS[name](other, "export function total3(lines) {\n", "export function sum(lines) {\n")
    assert reasons(answer) == ["unapplied"]
    [effect] = decode(answer, BASE).unapplied
    assert "total3(lines)" in effect.sought and "total3(rows)" in nearest(effect.before, effect.sought)[1]


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_keeps_windows_line_ends(name):
    base = {PATH: APP.replace("\n", "\r\n")}
    assert after(EDITS[name](APP, *SOUND), base)[PATH] == APP.replace(*SOUND).replace("\n", "\r\n")


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_to_an_unknown_text_leaves_it_unknown(name):
    for base in ({PATH: omitted("too large")}, {OTHER_FILES: omitted("not shown")}):
        [(old, new)] = parts_of(
            next(v for k, v in after(EDITS[name](APP, *SOUND), base).items() if PATH in k)
        )
        assert SOUND[0] in old and SOUND[1] in new


@pytest.mark.parametrize("name", FORMATS)
def test_no_cut_of_an_answer_raises(name):
    answer = FORMATS[name]("a\nb\n", "b\n", "c\n")
    text = answer if isinstance(answer, str) else json.dumps(answer)
    for end in range(len(text)):
        decoded = decode(text[:end], {PATH: "a\nb\n"})
        assert (decoded.output is None) == bool(decoded.problems)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(*[st.lists(st.sampled_from(["a", "b", "", " ", "- c", "+d", "  e", "@@"]), max_size=20)] * 2)
def test_any_diff_gives_back_its_text(old, new):
    old, new = (["top\n", *(f"{line}\n" for line in lines)] for lines in (old, [*new, "end"]))
    diff = "".join(difflib.unified_diff(old, new, "a/f.txt", "b/f.txt", n=1))
    assert after(f"{diff}\n- That is all.\n", {"f.txt": "".join(old)}) == {"f.txt": "".join(new)}


@pytest.mark.parametrize(
    ("before", "answer", "expected"),
    [
        # aider: the first match, another indentation, an elision, and an empty SEARCH, which appends.
        ("x\nx\n", search_replace("x\n", "y\n"), "y\nx\n"),
        ("if a:\n    b\n      c\n", search_replace("b\n  c\n", "d\n  e\n"), "if a:\n    d\n      e\n"),
        ("a\nb\nc\n", search_replace("a\n...\nc\n", "A\n...\nC\n"), "A\nb\nC\n"),
        ("a\n", search_replace("", "b\n"), "a\nb\n"),
        (None, search_replace("", "b\n"), "b\n"),
        ("a\nb\n", search_replace("a\n", "c\n") + search_replace("b\n", "d\n", ""), "c\nd\n"),
        ("a\n", f"### {PATH}\n```js\n" + search_replace("a\n", "b\n").partition("\n\n")[2], "b\n"),
        # Cline: lines that differ only at their ends, and blocks in the order of the file.
        ("  a \nb\n", EDITS["cline"]("", "a\n", "c\n"), "c\nb\n"),
        # Codex: a line to look below, the end of the file, and typographic signs.
        ("x\nf\nx\n", f"*** Begin Patch\n*** Update File: {PATH}\n@@ f\n-x\n+y\n*** End Patch", "x\nf\ny\n"),
        (
            "x\nx",
            f"*** Begin Patch\n*** Update File: {PATH}\n-x\n+y\n*** End of File\n*** End Patch",
            "x\ny\n",
        ),
        ("a – b\n", f"*** Begin Patch\n*** Update File: {PATH}\n-a - b\n+c\n*** End Patch", "c\n"),
        # Diffs: a wrong line number, none, and no last newline.
        ("a\nb\n", f"--- {PATH}\n+++ {PATH}\n@@ -40,9 +40,9 @@\n a\n-b\n+c\n", "a\nc\n"),
        ("  a\n", f"--- {PATH}\n+++ {PATH}\n@@ ... @@\n-a\n+b\n", "  b\n"),
        ("a\nb\n", f"{PATH}\n```diff\n@@ ... @@\n-b\n+c\n```\n", "a\nc\n"),
        ("a\n", f"--- {PATH}\n+++ {PATH}\n@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file\n", "b"),
        ("a", f"--- {PATH}\n+++ {PATH}\n@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n", "b\n"),
        # Whole files: Markdown around the name, a block within, quoted edits, and a fence that never closes.
        ("a\n", f"### **`{PATH}`**:\n\n```js\nb\n```\nRun:\n```sh\nnpm i\n```\n", "b\n"),
        ("a\n", f"```js:{PATH}\nb\n```\n", "b\n"),
        ("a\n", f"{PATH}\n```md\nb\n```sh\nc\n```\n```\n", "b\n```sh\nc\n```\n"),
        ("a\n", f'{PATH}\n```\n{{"js": 1}}\n```\n', '{"js": 1}\n'),
        ("a\n", f"{PATH}\n```\nb\n<<<<<<< SEARCH\n```\n", "b\n<<<<<<< SEARCH\n"),
        ("a\n", f"{PATH}\r\n```\r\nb\r\n", "b\n"),
        ("a\n", f'<boltAction type="file" filePath="{PATH}">\n```js\n&lt;b&gt;\n```\n</boltAction>', "<b>\n"),
        ("a a\n", call("Edit", file_path=PATH, old_string="a", new_string="b", replace_all=True), "b b\n"),
        (
            "a\n",
            call("str_replace_editor", command="insert", path=PATH, insert_line=0, new_str="b"),
            "b\na\n",
        ),
        ("a\n", call("write_to_file", absolutePath=f"/work/{PATH}", content="b"), "b"),
        ("a\n", call("write_app", **{PATH: "b"}), "b"),
        ("a\n", {"role": "assistant", "content": [{"type": "text", "text": search_replace("a\n", "")}]}, ""),
        ("a\n", call("delete_file", path=PATH), None),
        ("a\n", f'<dyad-delete path="{PATH}"></dyad-delete>', None),
        ("a\n", f"--- a/{PATH}\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", None),
    ],
)
def test_each_tools_own_rules(before, answer, expected):
    base = {"other.js": "1"} | ({} if before is None else {PATH: before})
    assert after(answer, base) == {"other.js": "1"} | ({} if expected is None else {PATH: expected})


@pytest.mark.parametrize(
    "answer",
    [
        "*** Begin Patch\n*** Update File: a.js\n*** Move to: b.js\n@@\n-1\n+2\n*** End Patch\n",
        "diff --git a/a.js b/b.js\nrename from a.js\nrename to b.js\n--- a/a.js\n+++ b/b.js\n@@ -1 +1 @@\n-1\n+2\n",
        '<dyad-rename from="a.js" to="b.js"></dyad-rename><dyad-search-replace path="b.js">\n'
        "<<<<<<< SEARCH\n1\n=======\n2\n>>>>>>> REPLACE\n</dyad-search-replace>",
    ],
)
def test_a_file_is_moved_and_edited(answer):
    assert after(answer, {"a.js": "1\n"}) == {"b.js": "2\n"}


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (call("Edit", file_path=PATH, old_string="x", new_string="y"), "more than once"),
        (f"--- {PATH}\n+++ {PATH}\n@@ @@\n-x\n+y\n", "more than once"),
        (search_replace("x\n", "y\n", "src/other.js"), "no such file"),
        (search_replace("x\n", "y\n", ""), "names no file"),
        ('{"files": [{"path": "\\ud800.js", "content": ""}]}', "cannot be kept"),
        ([call("Edit", path=PATH, old_str="x", new_str="x" * 5000, replace_all=True)] * 3, "longer than"),
        ("Sure, what should the field be called?", "no edit"),
        ('{"error": "overloaded"}', "no edit"),
        (f'{{"files": [{{"path": "{PATH}", "content": "x"}}, {{"path": "b.js", "cont', "no edit"),
        (f'<dyad-write path="{PATH}">\nx', "stops inside"),
        (f"{PATH}\n<<<<<<< SEARCH\nx\n=======\ny\n", "not complete"),
        (call("Write", file_path=PATH, content="x") | {"stop_reason": "max_tokens"}, "cut off"),
        (
            call("edit_file", target_file=PATH, code_edit="// ... existing code ..."),
            "do not give its new text",
        ),
        ('{"a":' * 100_000, "no edit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_nothing_is_guessed(answer, why):
    decoded = decode(answer, {PATH: "x\nx\n", "b.js": ""})
    assert decoded.output is None and why in decoded.problems[0]


def test_an_absolute_path_is_found_among_the_fields():
    base = {"index.js": "", "src/index.js": "", "app/page.tsx": ""}
    for name in ("index.js", "src/index.js", "src/new/index.js", "app/page.tsx"):
        for root in ("/home/ann/shop/", "/work/", "C:\\work\\shop\\"):
            assert after(call("Write", file_path=root + name, content="x"), base) == base | {name: "x"}


def test_edits_leave_the_other_fields_alone_but_an_object_of_fields_may_miss_one():
    base = {"html": "<p>", "css": "p {}", "js": "a\n"}
    assert merge(base, decode(search_replace("a\n", "b\n", "js"), base).output).missing == ()
    assert merge(base, decode('Here: {"js": "b"}', base).output).missing == ("html", "css")
