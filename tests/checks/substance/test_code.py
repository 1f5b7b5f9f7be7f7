import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine_replay.checks.substance.code import code_of, words_of


@pytest.mark.parametrize(
    ("field", "text", "words"),
    [
        ("js", "a // b\nc /* d\ne */ f", "a c f"),
        ("js", "a(\"//b\", `/* c`, '*/') // d", "a b c"),
        ("a.jsx", "<p>It's at https://b.c</p> {/* d */}", "p It s at https b c p"),
        ("js", r"a(/\/*b/) // c", "a b"),
        ("css", "a { b: url(//c) } /* d */", "a b url c"),
        ("html", "<!-- a --><p>b // c</p><script>d // e\n</script>", "p b c p script d script"),
        ("a.py", '"""a"""\ndef b():\n    """c\n    d"""\n    e("#f", """g""")  # h', "def b e f g"),
        ("a.sql", "a -- b\nc - 'd--e'", "a c d e"),
        ("a.md", "# a // b", "a b"),
    ],
)
def test_comments_go_and_strings_stay(field, text, words):
    assert b" ".join(words_of(code_of(field, text))).decode() == words


@given(
    st.sampled_from(["js", "css", "html", "a.py", "a.sql", "a.sh"]),
    st.lists(st.sampled_from([*"\"'`/*\\#-\n a", '"""', "<!--", "-->", "<script>", "</script>"])).map(
        "".join
    ),
)
def test_every_line_keeps_its_number(field, text):
    assert code_of(field, text).count("\n") == text.count("\n")
