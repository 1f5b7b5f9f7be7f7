import random
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine_replay.diff.layout import lay_out
from refine_replay.diff.matching import gaps_between
from refine_replay.diff.search import find, rows_with
from refine_replay.diff.texts import AFTER, BEFORE, LONGEST_LINE, SIDES, Pieces, changed_words, diff_texts
from refine_replay.diff.unified import unified_lines
from refine_replay.diff.versions import as_text, field_changes
from refine_replay.model.fields import omitted

lines = st.sampled_from(["a\n", "  a\n", "b\n", "}\n", "\n", "c\r\n", "tail", "x;" * 300, "y" * 700 + "\n"])
texts = st.lists(lines, max_size=30).map("".join)
NUMBERED = "".join(f"line {n}\n" for n in range(1, 101))


@given(texts, texts)
def test_applying_the_gaps_to_one_text_gives_the_other(before, after):
    diff = diff_texts(before, after)
    pieces = list(diff.sides[BEFORE].pieces)
    for gap in reversed(diff.gaps):
        pieces[gap.start : gap.end] = diff.sides[AFTER].pieces[gap.new_start : gap.new_end]
    assert "".join(pieces) == after
    assert bool(diff.gaps) == (before != after)


@given(texts, texts, st.booleans())
def test_unfolded_rows_hold_both_texts_whole(before, after, split):
    diff = diff_texts(before, after)
    rows = lay_out(diff, split=split, context=None).rows
    for side, whole in zip(SIDES, (before, after), strict=True):
        assert "".join(diff.sides[side].pieces[row.piece(side)] for row in rows if side in row.sides) == whole


@given(texts, texts, st.booleans())
def test_every_piece_knows_its_row_when_folded_and_wrapped(before, after, split):
    diff = diff_texts(before, after)
    layout = lay_out(diff, split=split, height=lambda piece: len(piece) // 100 + 1)
    for side in SIDES:
        assert len(layout.row_of[side]) == len(diff.sides[side].pieces)
        for piece, at in enumerate(layout.row_of[side]):
            row = layout.rows[at]
            assert row.piece(side) <= piece < row.piece(side) + (row.n or 1)


def test_an_edit_in_one_minified_line_is_one_small_change():
    before = "".join(f"function f{n}(a){{return a+{n};}}" for n in range(5000))
    diff = diff_texts(before, before.replace("a+2500;", "a*2+2500;"))
    [gap] = diff.gaps
    assert diff.sides[AFTER].pieces[gap.new_start : gap.new_end] == ["return a*2+2500;"]
    assert (diff.removed, diff.added) == (1, 1)


@pytest.mark.parametrize("line", ["x" * 9000, ";" * 9000, "a, " * 3000 + "\n", "\u2028é" * 900 + "\r\n"])
def test_no_piece_is_long_and_all_stay_on_their_line(line):
    cut = Pieces(line)
    assert max(map(len, cut.pieces)) <= LONGEST_LINE
    assert ("".join(cut.pieces), set(cut.lines)) == (line, {1})


class Counted(str):
    touches = 0

    def __hash__(self):
        Counted.touches += 1
        return str.__hash__(self)


@pytest.mark.parametrize("alphabet", [2, 40, 1000])
def test_work_stays_linear_on_shuffled_repetitive_text(alphabet):
    pick = random.Random(1).randrange
    before, after = ([Counted(pick(alphabet)) for _ in range(5000)] for _ in range(2))
    Counted.touches = 0
    assert gaps_between(before, after)
    assert Counted.touches < 100 * 10_000


def test_only_the_changed_words_are_marked_and_only_in_lines_that_are_alike():
    gone, come = changed_words("let total = price * 2;\n", "let total = cost * 2;\n")
    assert (gone, come) == ([range(12, 17)], [range(12, 16)])
    assert changed_words("let total = price * 2;\n", "renderHeader(page);\n") == ([], [])


def test_reindented_lines_stand_beside_their_old_selves():
    diff = diff_texts("one\ntwo\n", "if x:\n  one\n  two\n")
    assert [(row.left, row.right) for row in lay_out(diff, split=True).rows] == [(-1, 0), (0, 1), (1, 2)]


def test_unchanged_runs_fold_until_a_piece_in_them_is_wanted():
    diff = diff_texts(NUMBERED, NUMBERED.replace("line 50\n", "fifty\n"))
    folded = lay_out(diff)
    assert [(row.left, row.n) for row in folded.rows if row.kind == "fold"] == [(0, 46), (53, 47)]
    assert folded.hunks == [4]
    assert [row.n for row in lay_out(diff, opened={(AFTER, 80)}).rows if row.kind == "fold"] == [46]


def test_search_is_plain_text_and_minds_case_only_when_asked():
    diff = diff_texts("a.b\nAxB\n", "A.B\nAxB\n")
    assert rows_with(find(diff, "a.b"), lay_out(diff)) == [0, 1]
    assert find(diff, "A.B").starts == ([], [0])


def test_unified_lines_are_a_patch_that_git_applies(tmp_path):
    after = NUMBERED.replace("line 2\n", "").replace("line 50\n", "fifty\nmore\n").rstrip("\n")
    (tmp_path / "f").write_text(NUMBERED)
    patch = "\n".join(["--- a/f", "+++ b/f", *unified_lines(diff_texts(NUMBERED, after)), ""])
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "f").read_text() == after


def test_fields_come_worst_first_and_any_value_can_be_shown():
    before = {"css": "a" * 10, "js": "a" * 900, "same": "x", "spec": {"b": 1}}
    after = {"css": "a" * 5000, "js": "a", "same": "x", "logo": omitted("binary", "abc")}
    changes = [(change.field, change.status) for change in field_changes(before, after)]
    assert changes == [("js", "changed"), ("css", "changed"), ("logo", "added"), ("spec", "removed")]
    assert as_text(before, "spec") == '{\n  "b": 1\n}\n'
    assert as_text(after, "logo") == "(content not recorded: binary abc)\n"


def test_an_edited_line_stands_beside_the_one_that_starts_alike():
    diff = diff_texts("// set up\nconst form = make(1);\n", "const form = make(2);\n")
    assert list(diff.pairs(diff.gaps[0])) == [(0, -1), (1, 0)]


def test_scattered_edits_in_a_long_text_are_found_one_by_one():
    lines = [f"step({n});\n" if n % 3 else "}\n" for n in range(9000)]
    edited = [f"leap({n});\n" if n % 500 == 1 else line for n, line in enumerate(lines)]
    diff = diff_texts("".join(lines), "".join(edited[:4000] + edited[4100:]))
    assert (diff.removed, diff.added) == (117, 17)
