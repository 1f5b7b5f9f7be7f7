"""Each kind of damage in each language, what is made of its healthy twin, and how it is mended."""

import html
import json
import re

import pytest

from refine_replay.checks.breakage import text
from refine_replay.checks.edit import Edit
from refine_replay.model.fields import omitted
from refine_replay.syntax.facts import facts_of
from refine_replay.syntax.project import Project
from tests.checks.breakage.sources import PLAIN, SOURCES

ALL = SOURCES | PLAIN


def faults(field, before, after):
    found = text.in_edit(Edit({field: before} if before else {}, {field: after}))
    return [fault for fault in found if fault.is_new_blocker]


def assert_caught(field, before, after, check, mended=None):
    (fault,) = faults(field, before, after)
    assert fault.check == check, fault.sentence()
    if mended is not None:
        assert fault.mended(before, after) == mended
    assert faults(field, after, before) == [], "the repair is no damage"
    return fault


def edited(source):
    changed = re.sub("(?<=> )0|(?<=in )January|(?<=8000:)8000|(?<=restart )shelf", "2", source)
    assert changed != source
    return changed


def with_line(source, line, at=6):
    lines = source.splitlines(keepends=True)
    return "".join([*lines[:at], f"{line}\n", *lines[at:]])


@pytest.mark.parametrize("field", ALL)
def test_a_sound_file_and_a_sound_edit_of_it(field):
    assert list(text.in_version(Project({field: ALL[field]}))) == []
    assert faults(field, ALL[field], edited(ALL[field])) == []
    assert faults(field, ALL[field], "\ufeff" + ALL[field].replace("\n", "\r\n")) == []


@pytest.mark.parametrize("field", ALL)
@pytest.mark.parametrize("is_old_first", [True, False])
def test_a_file_written_twice_keeps_its_edited_copy(field, is_old_first):
    old, new = ALL[field], edited(ALL[field])
    assert_caught(field, old, old + new if is_old_first else new + old, "duplicate", new)


@pytest.mark.parametrize("field", SOURCES)
def test_a_function_written_twice(field):
    source = SOURCES[field]
    span = next(one for one in facts_of(field, source).declarations if one.name.lower() == "label").span
    start, end = source.rfind("\n", 0, span.start) + 1, span.end + 1
    assert_caught(field, source, f"{source[:end]}\n{source[start:]}", "duplicate", source)
    renamed = re.sub("abel", "ine", source[start:], count=1)
    assert faults(field, source, f"{source[:end]}\n{renamed}") == []


@pytest.mark.parametrize(
    ("field", "code"),
    [
        ("A.java", "class A {\n  void f(int a) {}\n  void f(long a) {}\n}\n"),
        ("a.go", "package a\nfunc init() {}\nfunc init() {}\nfunc (a A) F() {}\nfunc (b B) F() {}\n"),
        ("a.rs", "#[cfg(unix)]\nfn f() {}\n#[cfg(windows)]\nfn f() {}\n"),
        ("a.rs", "impl Debug for A {\n  fn fmt() {}\n}\nimpl Display for A {\n  fn fmt() {}\n}\n"),
        ("a.c", "#ifdef A\nint f() { return 1; }\n#else\nint f() { return 2; }\n#endif\n"),
        (
            "a.cpp",
            "template <Small T>\nint f(T a) { return 1; }\ntemplate <Large T>\nint f(T a) { return 1; }\n",
        ),
        ("a.rb", "if A\n  def f\n    1\n  end\nelse\n  def f\n    2\n  end\nend\n"),
        ("a.js", "rows = [\n  {\n    run() {},\n  },\n  {\n    run() {},\n  },\n];\n"),
        ("a.ts", "class A {\n  get size() { return 1; }\n  set size(n) {}\n  static f() {}\n  f() {}\n}\n"),
        ("a.yaml", "---\n".join(f"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {n}\n" for n in "ab")),
    ],
)
def test_what_may_stand_twice(field, code):
    assert faults(field, "", code) == []


def test_a_section_of_a_document_written_twice():
    notes = PLAIN["NOTES.md"] + "\n"
    assert_caught("NOTES.md", notes, notes + notes[notes.index("## Hours") :], "duplicate", notes)


@pytest.mark.parametrize("field", ALL)
@pytest.mark.parametrize("marker", [">>>>>>> REPLACE", "<<<<<<< HEAD", "+++++++ REPLACE"])
def test_a_lone_marker(field, marker):
    new = edited(ALL[field])
    fault = assert_caught(field, ALL[field], with_line(new, marker), "debris")
    assert fault.line == 7
    assert fault.mended(ALL[field], with_line(new, marker)) == (None if "HEAD" in marker else new)


@pytest.mark.parametrize("field", ALL)
@pytest.mark.parametrize(
    "notice",
    [
        "[Showing lines 1-6 of 37. Use offset=7 to continue]",
        "... [truncated]",
        "... (31 more lines)",
        "(File has more lines. Use 'offset' parameter to read beyond line 6)",
        "[Output truncated at 2000 characters]",
        "<response clipped>",
    ],
)
def test_a_notice_in_place_of_the_tail(field, notice):
    head = "".join(ALL[field].splitlines(keepends=True)[:6])
    assert "notice" in assert_caught(field, ALL[field], f"{head}{notice}\n", "debris").sentence()


@pytest.mark.parametrize("field", SOURCES)
def test_a_fence_and_the_models_words_are_taken_off(field):
    source = SOURCES[field]
    assert_caught(field, source, f"Here is the updated file:\n```\n{source}```\n", "debris", source)


MARKERS = "<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n>>>>>>> theirs\n[Showing lines 1-6 of 37]\n"


@pytest.mark.parametrize(
    ("field", "wrapping"),
    [
        ("a.go", "package a\nvar s = `\n%s`\n"),
        ("a.rs", 'const S: &str = r#"\n%s"#;\n'),
        ("A.java", 'class A { String s = """\n%s"""; }\n'),
        ("a.kt", 'val s = """\n%s"""\n'),
        ("a.swift", 'let s = """\n%s"""\n'),
        ("a.dart", "var s = '''\n%s''';\n"),
        ("a.cpp", 'auto s = R"(\n%s)";\n'),
        ("A.cs", 'class A { string s = @"\n%s"; }\n'),
        ("a.php", "<?php\n$s = <<<'X'\n%sX;\n"),
        ("a.rb", "S = <<~X\n%sX\n"),
        ("a.c", "/*\n%s*/\n"),
        ("a.tsx", "export const A = () => <pre>{`\n%s`}</pre>;\n"),
        ("a.vue", "<template><pre>\n%s</pre></template>\n"),
        ("a.sh", "cat > a <<'X'\n%sX\n"),
        ("a.sh", "cat > a << X\n%sX\n"),
        ("a.toml", "s = '''\n%s'''\n"),
        ("a.md", "# Conflicts\n\n```\n%s```\n"),
        ("a.patch", "%s"),
    ],
)
def test_markers_that_are_quoted(field, wrapping):
    assert faults(field, "", wrapping % MARKERS) == []


@pytest.mark.parametrize("field", ALL)
@pytest.mark.parametrize("codec", ["latin-1", "cp1252", "cp1251", "cp437", "gbk", "shift_jis"])
def test_text_read_in_the_wrong_encoding(field, codec):
    new = ALL[field] + "\n"
    garbled = new.encode().decode(codec, "replace")
    fault = assert_caught(field, ALL[field], garbled, "encoding")
    assert fault.mended(ALL[field], garbled) == new


@pytest.mark.parametrize("field", ALL)
@pytest.mark.parametrize("stand_in", ["?", "???", "\ufffd", "\0"])
def test_characters_replaced(field, stand_in):
    new = ALL[field] + "\n"
    assert_caught(field, ALL[field], re.sub(r"[^\x00-\x7f]", stand_in, new), "encoding", new)


@pytest.mark.parametrize(
    "garble", [lambda line: line.encode().decode("cp1252"), lambda line: re.sub("[äü]", "?", line)]
)
def test_garbled_words_are_mended_in_a_line_that_was_edited_too(garble):
    old, new = "Keine Päckchen übrig\nNoch Päckchen da\n", "Keine Päckchen übrig\nViele Päckchen da\n"
    assert_caught("notes.txt", old, garble(new), "encoding", new)


@pytest.mark.parametrize("field", ALL)
def test_translating_or_simplifying_the_text_is_no_damage(field):
    assert faults(field, ALL[field], re.sub(r"[^\x00-\x7f]", "e", ALL[field])) == []
    assert faults(field, ALL[field], re.sub(r"[^\x00-\x7f]", "ж", ALL[field])) == []


@pytest.mark.parametrize("why", ["binary", "not UTF-8"])
def test_a_text_that_is_text_no_more(why):
    assert [fault.check for fault in faults("NOTES.md", PLAIN["NOTES.md"], omitted(why))] == ["encoding"]
    assert faults("NOTES.md", "", omitted(why)) == []
    assert faults("NOTES.md", PLAIN["NOTES.md"], omitted("too large")) == []


@pytest.mark.parametrize("field", [field for field in ALL if "&&" in ALL[field]])
def test_ampersands_turned_into_entities(field):
    new = edited(ALL[field])
    escaped = "&amp;&amp;".join(new.rsplit("&&", 1))
    assert_caught(field, ALL[field], escaped, "encoding", new)


@pytest.mark.parametrize(
    ("field", "source"),
    [
        ("guide.html", "<h1>Tags</h1>\n<p>Write <code>&lt;b&gt;</code> for bold.</p>\n"),
        ("res/strings.xml", "<r>\n<s>Seeds &amp; bulbs</s>\n<s>Terms &amp; rules</s>\n</r>\n"),
        ("escape.py", 'def safe(s):\n    return s.replace("&", "&amp;").replace("<", "&lt;")\n'),
        ("escape.rb", "SAFE = {\n  '<' => '&lt;',\n  '>' => '&gt;'\n}\n"),
    ],
)
def test_entities_decoded_all_through_a_file(field, source):
    (fault,) = faults(field, source, html.unescape(source))
    assert (fault.check, fault.mended(source, html.unescape(source))) == ("encoding", source)


def test_entities_that_need_not_be_there_may_go():
    source = "export const A = () => <p>Seeds &amp; bulbs, &quot;dry&quot;</p>;\n"
    assert faults("A.tsx", source, html.unescape(source)) == []


@pytest.mark.parametrize("field", SOURCES)
def test_an_escape_turned_into_a_line_break(field):
    source = SOURCES[field]
    assert_caught(field, source, source.replace("\\n", "\n"), "encoding", source)


@pytest.mark.parametrize("field", [field for field in SOURCES if not field.endswith((".rs", ".php", ".rb"))])
def test_a_new_string_that_runs_past_its_line(field):
    source = SOURCES[field]
    assert_caught(field, source, source.replace("\\n", "!\n"), "syntax")


@pytest.mark.parametrize(
    ("field", "source"),
    [
        ("price.js", "const TAX = 1;\nexport const price = (n) => `$${n * TAX}`;\n"),
        ("Makefile", "LIMIT = 1\nall:\n\tfor f in *.c; do echo $$f; done\n"),
        ("run.sh", "sleep 1\necho $$ > shelf.pid\n"),
        ("touch.sql", "select 1;\ncreate function f() returns int as $$\nselect 2;\n$$ language sql;\n"),
    ],
)
def test_two_dollar_signs_become_one(field, source):
    new = source.replace("1", "10")
    assert_caught(field, source, new.replace("$$", "$"), "encoding", new)


def test_a_dollar_sign_may_be_taken_out_on_purpose():
    assert faults("price.js", "a = `$${n}`;\n", "a = `${n}`;\n") == []


@pytest.mark.parametrize("field", SOURCES)
@pytest.mark.parametrize("gap", [r"\2", " ", ""])
def test_a_lost_line_break_turns_code_into_a_comment(field, gap):
    source = SOURCES[field]
    joined = re.sub(r"(negative|counts)\n(\s*)", rf"\1{gap}", source)
    assert_caught(field, source, joined, "encoding", source)
    sign = "#" if field.endswith((".py", ".rb")) else "//"
    assert faults(field, source, re.sub(r"((?:negative|counts)\n\s*)", rf"\1{sign} ", source)) == []


@pytest.mark.parametrize("field", SOURCES)
def test_a_cut_anywhere_in_a_body(field):
    source = SOURCES[field]
    body = next(one for one in facts_of(field, source).declarations if one.name.lower() == "label").body
    for at in range(body.start + 2, source.rindex("\\n", 0, body.end), 5):
        assert_caught(field, source, source[:at], "cut-off")


@pytest.mark.parametrize("field", PLAIN)
def test_a_text_with_no_grammar_that_stops_mid_line(field):
    source = PLAIN[field]
    assert_caught(field, source, source[:50], "cut-off", source)
    assert faults(field, source, source[: source.index("\n", 50) + 1]) == []


@pytest.mark.parametrize("field", SOURCES)
def test_any_lost_bracket(field):
    source, facts = SOURCES[field], facts_of(field, SOURCES[field])
    text_spans = [*facts.strings, *facts.prose]
    for bracket in re.finditer(r"[(){}]|(?<=  )end", source):
        if not any(start <= bracket.start() < end for start, end in text_spans):
            output = source[: bracket.start()] + source[bracket.end() :]
            assert faults(field, source, output), output


@pytest.mark.parametrize(
    ("field", "sound", "old", "new"),
    [
        ("a.yaml", "a: [1, 2]\nb: !Ref c\nd: ${{ e }}\n", "2]", "2"),
        ("a.yaml", "a:\n  b: 1\n  c: 2\nd: 3\n", "  c", " c"),
        ("a.toml", "[a]\nb = [1, 2]\nc = 3\n", "2]", "2"),
        ("a.jsonc", '{\n// note\n"a": [1,],\n"b": 2\n}\n', "1,]", "1,"),
        ("a.ipynb", json.dumps({"cells": [{"source": ['print("a")']}]}, indent=1), '\\"', '"'),
    ],
)
def test_data_that_no_longer_parses(field, sound, old, new):
    assert_caught(field, sound, sound.replace(old, new), "syntax")


@pytest.mark.parametrize(
    ("field", "source"),
    [
        ("data.json", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"),
        ("rows.json", '{"a": 1}\n{"a": 2}\n'),
        ("config/editor.json", '{\n  // note\n  "a": 1\n}\n'),
        ("templates/a.yaml", "a:\n  {{- if .Values.b }}\n  b: {{ .Values.b }}\n  {{- end }}\n"),
        ("config/database.yml", "<% if ENV['A'] %>\na: 1\n<% end %>\n"),
        ("template/a.json", '{"port": {{ port }}}'),
        ("template/a.py", "{% if cookiecutter.a %}\nimport a\n{% endif %}\n"),
        ("a.html", "<script>\n{% if a %}\nif (a) {\n{% else %}\nif (b) {\n{% endif %}\n}\n</script>"),
        ("a.c", "void f() {\n#ifdef A\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n}\n"),
        ("a.c", "#if 0\nit's (not code\n#endif\nint a;\n"),
        ("a.h", '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void);\n#ifdef __cplusplus\n}\n#endif\n'),
        ("a.h", "@interface A : NSObject\n- (void)run;\n+ (id)shared;\n@end\n"),
        ("parser/testdata/open.go", "package a\nfunc f() {\n"),
        ("tests/invalid.py", "def f(:\n"),
        ("a.py", "class Box[T = int, *Ts = *tuple[int]]:\n    pass\ntype A[\n  T,\n] = list[T]\n"),
        ("a.py", "try:\n    a = t'{b}'\nexcept A, B:\n    a = f'{b['c']} {\n  d  # e\n}'\n"),
        ("a.py", "lazy import json\nrows = [*row for row in table]\n"),
        ("a.ts", "export const A = styled.div<{ a: boolean }>`\n  color: red;\n`\n"),
        ("a.tsx", "export const A = () => <p>Terms & Conditions, it's A && B :)</p>\n"),
        ("a.js", "// @flow\nconst same = <T>(a: T): T => a;\nconst face = ':)';\n"),
        ("a.css", "@container (width > 4px) { a { & b { color: rgb(from red r g b / 50%) } } }\n"),
        ("a.svelte", '<script lang="ts" generics="T extends A<B>">\nlet a: T;\n</script>\n{a < b ? 1 : 2}\n'),
        ("a.vue", '<template><p /></template>\n<style src="./a.css" />\n'),
    ],
)
def test_what_looks_wrong_and_is_not(field, source):
    assert faults(field, "", source) == []
    assert [one for one in text.in_version(Project({field: source})) if one.is_new_blocker] == []


def test_newer_python_does_not_hide_an_error_after_it():
    (fault,) = faults("a.py", "", "class Box[T = int]:\n    a = f'{b['c']}'\n      b = 1\n")
    assert fault.line == 3


def test_test_data_that_was_whole_may_not_be_cut_off():
    rows = json.dumps([{"seed": "bean", "packets": n} for n in range(9)], indent=1)
    assert_caught("tests/fixtures/rows.json", rows, rows[:150], "cut-off")
