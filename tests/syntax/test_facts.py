from operator import attrgetter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine_replay.syntax.facts import Facts, facts_of
from refine_replay.syntax.languages import language_of

SCRIPT = """import { useCallback } from "react"; // é😀 note
export const Cart = memo(() => {
  const save = useCallback(async () => { send(); }, []);
  const total = 1;
  return <p>image/* é</p>;
});
const sign = /[+/*-]/;
class Till { open = () => { ring(); }; close() {} }
app.get("/users", auth, (request, response) => { list(); });
"""


def texts(facts, spans):
    return [facts.text_in(span) for span in spans]


def test_declarations_have_their_owners_and_bodies():
    facts = facts_of("cart.tsx", SCRIPT)
    assert [(found.path, found.kind) for found in facts.declarations] == [
        (("Cart",), "function"),
        (("Cart", "save"), "function"),
        (("sign",), "value"),
        (("Till",), "class"),
        (("Till", "open"), "function"),
        (("Till", "close"), "function"),
        (('app.get "/users"',), "function"),
    ]
    assert facts.text_in(facts.declarations[1].body) == "{ send(); }"
    assert facts.line_at(facts.declarations[1].span.start) == 3


def test_only_a_comment_is_a_comment():
    facts = facts_of("cart.tsx", SCRIPT)
    assert texts(facts, facts.comments) == ["// é😀 note"]
    assert texts(facts, facts.prose) == ["image/* é"]
    assert len(facts.code) == len(SCRIPT)
    assert facts.code.lstrip() == SCRIPT.partition("\n")[2]


@pytest.mark.parametrize("field", ["html", "Page.vue", "Page.svelte"])
def test_a_page_has_the_facts_of_its_scripts_and_styles(field):
    page = '<nav id="top">é</nav><script>function go() { /* on */ }</script><style>a { color: red }</style>'
    facts = facts_of(field, page + '<script type="application/json">{"a": "/* no */"}</script>')
    assert [(found.name, found.kind) for found in facts.declarations] == [
        ("#top", "element"),
        ("go", "function"),
        ("a", "rule"),
    ]
    assert texts(facts, facts.comments) == ["/* on */"]


def test_a_text_with_no_grammar_has_only_its_lines():
    facts = facts_of("notes.txt", "one // two\nthree")
    assert (facts.has_grammar, facts.declarations, facts.code) == (False, [], "one // two\nthree")


@given(
    st.integers(0, len(SCRIPT)),
    st.integers(0, 40),
    st.sampled_from(["", "/*", "`", "}", "\nlet a = 1;\n", "é"]),
)
def test_what_was_read_before_never_changes_the_facts(start, length, inserted):
    edited, language = SCRIPT[:start] + inserted + SCRIPT[start + length :], language_of("cart.tsx")
    outline = attrgetter("declarations", "comments", "strings", "prose", "imports")
    outline(Facts(language, SCRIPT, "cart.tsx"))
    after_parent = outline(Facts(language, edited, "cart.tsx"))
    # The trailing line break keeps the first reading's tree from being reused.
    afresh = Facts(language, edited + "\n", repr((start, length, inserted)))
    if not afresh.passages[0][1].has_error:
        assert after_parent == outline(afresh)
