"""One case for each language. Each has a comment, a string that looks like one, an import, and a body `work()`."""

import pytest

from refine_replay.syntax.facts import facts_of
from refine_replay.syntax.languages import LANGUAGES, name_of_language

SCRIPT = """import tax from "tax";
// note
const LIMIT = "/* no */";
class Cart { add() { work(); } }
"""
STYLE = "<style>a { color: red }</style>"
C = """#include <tax.h>
// note
const char *LIMIT = "/* no */";
struct Cart { int size; };
static char **add(void) { work(); }
"""

CASES = {
    "cart.mjs": (SCRIPT, "LIMIT Cart Cart.add"),
    "cart.svelte.ts": (SCRIPT + "interface Row {}", "LIMIT Cart Cart.add Row"),
    "cart.tsx": (SCRIPT, "LIMIT Cart Cart.add"),
    "cart.py": (
        'import tax\n# note\nLIMIT = "/* no */"\nclass Cart:\n    def add(self):\n        work()\n',
        "LIMIT Cart Cart.add",
    ),
    "cart.html": (f"<script type=module>{SCRIPT}</script>", "LIMIT Cart Cart.add"),
    "Cart.vue": (
        f"<template><p v-if=a<b @click=go>{{{{ a < b }}}}</p></template>\n<script lang=ts>{SCRIPT}</script>{STYLE}",
        "<template> LIMIT Cart Cart.add a",
    ),
    "Cart.svelte": (
        f"{{#if a < b}}<Row on:click={{() => go(a > 1)}} {{...rest}} />{{/if}}\n<script>{SCRIPT}</script>{STYLE}",
        "LIMIT Cart Cart.add a",
    ),
    "cart.css": ('@import url(tax.css);\n/* note */\nadd { content: "/* no */"; color: work(); }', "add"),
    "cart.go": (
        """package shop
import "tax"
// note
const LIMIT = `/* no */`
type Cart struct{ size int }
func (c *Cart) add() { var local = 1; work() }
""",
        "LIMIT Cart add",
    ),
    "cart.rs": (
        """use tax::rate;
/// note
const LIMIT: &str = r#"/* no */"#;
struct Cart;
impl Cart { fn add<'a>(&'a self) { work(); } }
""",
        "LIMIT Cart Cart Cart.add",
    ),
    "Cart.java": (
        """import tax.Rate;
/** note */
class Cart { static String LIMIT = "/* no */"; Cart() {} void add() { work(); } }
""",
        "Cart Cart.LIMIT Cart.Cart Cart.add",
    ),
    "Cart.kt": (
        """import tax.Rate
// note
val LIMIT = "/* no */"
data class Row(val id: Int)
class Cart {
    fun add() { work() }
}
""",
        "LIMIT Row Cart Cart.add",
    ),
    "Cart.swift": (
        """import tax
// note
let LIMIT = "/* no */"
struct Cart {
    var body: some View { Text() }
    func add(row: Row) -> Int { work() }
}
""",
        "LIMIT Cart Cart.body Cart.add",
    ),
    "cart.dart": (
        """import 'tax.dart';
/// note
const LIMIT = '/* no */';
class Cart { int get size => 1; factory Cart.empty() { return Cart(); } void add() async { work(); } }
void main() {}
""",
        "LIMIT Cart Cart.size Cart.empty Cart.add main",
    ),
    "cart.c": (C, "LIMIT Cart add"),
    "cart.hpp": (
        C + "namespace shop { class Till { void ring(); }; int &Till::total() { return n; } }",
        "LIMIT Cart add Till Till.ring Till::total",
    ),
    "Cart.cs": (
        """using tax;
namespace Shop;
/// note
class Cart { const string LIMIT = @"/* no */"; int Size { get; set; } void add() { work(); } }
""",
        "Cart Cart.LIMIT Cart.Size Cart.add",
    ),
    "cart.php": (
        """<h1>Cart</h1><?php
use tax\\Rate;
# note
const LIMIT = '/* no */';
class Cart { function add() { work(); } }
""",
        "LIMIT Cart Cart.add",
    ),
    "cart.rb": (
        """require "tax"
# note
LIMIT = "/* no */"
class Cart
  def add
    work()
  end
  def self.empty
  end
end
""",
        "LIMIT Cart Cart.add Cart.empty",
    ),
}


def test_every_language_with_a_grammar_has_a_case():
    assert set(map(name_of_language, CASES)) == {language.name for language in LANGUAGES if language.grammar}


@pytest.mark.parametrize("field", CASES)
def test_a_language_has_declarations_bodies_comments_strings_and_imports(field):
    text, titles = CASES[field]
    facts = facts_of(field, text)
    assert [found.title for found in facts.declarations] == titles.split()
    (add,) = (found for found in facts.declarations if found.name == "add")
    assert "work()" in facts.text_in(add.body)
    assert "add" not in facts.text_in(add.body)
    assert ["note" in facts.text_in(span) for span in facts.comments] == [True]
    assert sum("/* no */" in facts.text_in(span) for span in facts.strings) == 1
    assert ["tax" in facts.text_in(span) for span in facts.imports] == [True]


def test_an_empty_body_with_no_brackets_is_still_a_body():
    facts = facts_of("app.rb", 'def add(row)\nend\nget "/rows" do\nend\n')
    assert [(found.name, facts.text_in(found.body)) for found in facts.declarations] == [
        ("add", ""),
        ('get "/rows"', ""),
    ]


@pytest.mark.parametrize(
    ("field", "language"),
    [
        ("api/Gemfile", "ruby"),
        ("build.gradle.kts", "kotlin"),
        ("a.CTS", "typescript"),
        ("js", "javascript"),
        ("go", ""),
        ("bin/go", ""),
        ("v1.c/README", ""),
    ],
)
def test_a_language_is_known_by_suffix_or_by_whole_name(field, language):
    assert name_of_language(field) == language
