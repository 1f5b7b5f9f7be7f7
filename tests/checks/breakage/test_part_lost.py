"""Part of a file lost: a function, a line or a translation that the rest still needs."""

import pytest

from tests.checks.breakage.references import outcome
from tests.checks.breaking import replaced, without

# A file with a place for a function, the function that `total` calls, and an unrelated one.
SOURCES = {
    "cart.js": (
        "export function total(n) { return lateFee(n); }\n@\n",
        "function NAME(n) {\n  return BODY;\n}",
    ),
    "cart.py": ("def total(n):\n    return lateFee(n)\n\n@\n", "def NAME(n):\n    return BODY"),
    "cart.go": (
        "package a\n\nfunc total(n int) int { return lateFee(n) }\n\n@\n",
        "func NAME(n int) int {\n\treturn BODY\n}",
    ),
    "store.go": (
        "package a\n\nfunc (s *S) total() int { return s.lateFee(1) }\n\n@\n",
        "func (s *S) NAME(n int) int {\n\treturn BODY\n}",
    ),
    "cart.rs": (
        "impl Cart {\n  fn total(&self) -> u8 { self.lateFee(1) }\n\n@\n}\n",
        "fn NAME(&self, n: u8) -> u8 {\n  BODY\n}",
    ),
    "Cart.java": (
        "class Cart {\n  int total() { return lateFee(1); }\n\n@\n}\n",
        "int NAME(int n) {\n  return BODY;\n}",
    ),
    "Cart.kt": (
        "class Cart(val a: Int) {\n  fun total() = lateFee(1)\n\n@\n}\n",
        "fun NAME(n: Int): Int {\n  return BODY\n}",
    ),
    "Cart.swift": (
        "struct Cart {\n  func total() -> Int { return lateFee(n: 1) }\n\n@\n}\n",
        "func NAME(n: Int) -> Int {\n  return BODY\n}",
    ),
    "cart.dart": (
        "class Cart {\n  int total() => lateFee(1);\n\n@\n}\n",
        "int NAME(int n) {\n  return BODY;\n}",
    ),
    "cart.c": ("@\n\nint total(void) { return lateFee(1); }\n", "int NAME(int n) {\n  return BODY;\n}"),
    "cart.cpp": (
        "int Cart::total() { return lateFee(1); }\n\n@\n",
        "int Cart::NAME(int n) {\n  return BODY;\n}",
    ),
    "Cart.cs": (
        "class Cart : Page {\n  int Total() { return lateFee(1); }\n\n@\n}\n",
        "private int NAME(int n) {\n  return BODY;\n}",
    ),
    "cart.php": (
        "<?php\nclass Cart {\n  function total() { return $this->lateFee(1); }\n\n@\n}\n",
        "function NAME($n) {\n  return BODY;\n}",
    ),
    "cart.rb": ("class Cart\n  def total\n    lateFee + 1\n  end\n\n@\nend\n", "def NAME\n  BODY\nend"),
}


def version(field, *functions):
    frame, function = SOURCES[field]
    written = (function.replace("NAME", name).replace("BODY", body) for name, body in functions)
    return {field: frame.replace("@", "\n\n".join(written))}


FEE, TAX = ("lateFee", "5 + 30 * 7 - 2"), ("salesTax", "100 / 19")


@pytest.mark.parametrize("field", SOURCES)
@pytest.mark.parametrize(
    ("functions", "expected"),
    [([TAX], "lost"), ([], "lost"), ([("fine", FEE[1])], "broken"), ([FEE, TAX], "ok"), ([TAX, FEE], "ok")],
)
def test_a_function_that_is_still_called(field, functions, expected):
    assert outcome(version(field, FEE), version(field, *functions)) == expected


def test_a_function_that_a_header_still_declares():
    header = {"cart.h": "class Cart {\n  int lateFee(int n);\n};\n"}
    parent, output = (replaced(version("cart.cpp", one), "cart.cpp", "lateFee(1)", "1") for one in (FEE, TAX))
    assert outcome(parent | header, output | header) == "lost"
    assert outcome(parent | header, output | {"cart.h": "class Cart {};\n"}) == "ok"


@pytest.mark.parametrize(
    ("field", "old", "new", "more"),
    [
        ("cart.go", "", "", {"fees.go": "package a\n\nfunc lateFee(n int) int { return n }\n"}),
        ("cart.go", "lateFee(n)", "fees.lateFee(n)", {}),
        ("cart.go", "return lateFee(n)", 'return len("lateFee(n)") /* lateFee(n) */', {}),
        ("cart.go", "total(n int)", "total(n int, lateFee func(int) int)", {}),
        ("Cart.java", "class Cart", "class Cart extends Priced", {}),
        ("Cart.java", "class Cart", "import static fees.Fees.*;\nclass Cart", {}),
        ("cart.c", "int total", "#define lateFee(n) n\nint total", {}),
        ("cart.c", "int total", "#include <fees.h>\nint total", {}),
        ("cart.rs", "impl Cart {", "fees! { fn lateFee(n) }\nimpl Cart {", {}),
        ("cart.rb", "  def total", "  attr_reader :lateFee\n  def total", {}),
    ],
)
def test_a_function_that_comes_from_elsewhere_now(field, old, new, more):
    assert outcome(version(field, FEE), replaced(version(field), field, old, new) | more) == "ok"


@pytest.mark.parametrize(
    ("field", "old", "new"), [("cart.go", "lateFee", "max"), ("Cart.cs", "private", "override")]
)
def test_a_function_that_stood_in_for_another(field, old, new):
    parent, output = ({field: one[field].replace(old, new)} for one in (version(field, FEE), version(field)))
    assert outcome(parent, output) == "ok"


@pytest.mark.parametrize(
    ("field", "text", "line"),
    [
        ("a.py", "def a(n):\n    due = n * 2\n    return due\ndef b():\n    due = 1\n", "    due = n * 2\n"),
        ("a.py", "def a(ns):\n    due = 0\n    for n in ns:\n        due += n\n", "    due = 0\n"),
        (
            "a.ts",
            "class A {\n  a(n) {\n    const due = n;\n    return due;\n  }\n  b(due) {}\n}",
            "    const due = n;\n",
        ),
        (
            "a.vue",
            '<template><a @click="pay">a</a></template>\n<script setup>\nconst pay = () => 1;\n</script>',
            "const pay = () => 1;\n",
        ),
        (
            "a.svelte",
            "<script>\nfunction pay() {}\n</script>\n<a on:click={pay}>a</a>",
            "function pay() {}\n",
        ),
    ],
)
def test_a_dropped_line_that_defined_a_name(field, text, line):
    assert outcome({field: text}, replaced({field: text}, field, line, "")) == (
        "lost" if "pay" in line else "broken"
    )


SIBLINGS = {"tools/run.py": "import fees\nprint(fees.LATE)\n", "tools/fees.py": "LATE = 5\nEARLY = 2\n"}


@pytest.mark.parametrize("folder", ["tools/", ""])
@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({}, "lost"),
        ({"tools/fines.py": SIBLINGS["tools/fees.py"]}, "broken"),
        ({"tools/fees/__init__.py": SIBLINGS["tools/fees.py"]}, "ok"),
        ({"requirements.txt": "fees==1.0\n"}, "ok"),
        ({"tools/run.py": "print(5)\n"}, "ok"),
    ],
)
def test_a_python_module_that_its_sibling_imports(folder, more, expected):
    sides = SIBLINGS, without(SIBLINGS, "tools/fees.py") | more
    assert (
        outcome(*({name.replace("tools/", folder): side[name] for name in side} for side in sides))
        == expected
    )


@pytest.mark.parametrize(
    ("catalogue", "text", "reader", "code"),
    [
        (
            "locales/en.json",
            '{\n"a": "A",\n"cart.pay": "Pay now",\n"b": "B"}',
            "a.js",
            'export default (t) => t("cart.pay");',
        ),
        (
            "messages/en.json",
            '{"cart": {\n"pay": "Pay now",\n"b": "B"}}',
            "a.js",
            'const t = x.useTranslations("cart"); t("pay");',
        ),
        ("locales/en/cart.json", '{\n"pay": "Pay now",\n"b": "B"}', "a.vue", "<p>{{ $t('cart:pay') }}</p>"),
        (
            "src/i18n/en.ts",
            'export default { cart: {\npay: "Pay now",\nb: "B" } };',
            "a.js",
            'i18n.t("cart.pay");',
        ),
        (
            "config/locales/en.yml",
            "en:\n  cart:\n    pay: Pay now\n    b: B\n",
            "a.html.erb",
            "<%= t('cart.pay') %>",
        ),
        (
            "messages.properties",
            "cart.pay=Pay now\nb=B\n",
            "A.java",
            'class A { String a = b.getString("cart.pay"); }',
        ),
        (
            "app/res/values/strings.xml",
            '<resources>\n<string name="pay">Pay now</string>\n</resources>',
            "A.kt",
            "val a = R.string.pay",
        ),
        (
            "lib/l10n/app_en.arb",
            '{\n"pay": "Pay now",\n"b": "B"}',
            "a.dart",
            "var a = AppLocalizations.of(context)!.pay;",
        ),
    ],
)
def test_a_translation_that_is_still_read(catalogue, text, reader, code):
    parent = {catalogue: text, reader: code}
    dropped = {**parent, catalogue: "\n".join(line for line in text.split("\n") if "Pay now" not in line)}
    assert outcome(parent, dropped) == "lost"
    assert outcome(parent, replaced(parent, catalogue, "pay", "buy")) == "broken"
    assert outcome(parent, replaced(dropped, reader, "pay", "b")) == "ok"


def test_a_translation_may_move_or_have_a_default():
    parent = {"locales/en.json": '{"cart.pay": "Pay", "b": "B"}', "a.js": 'i18n.t("cart.pay");'}
    dropped = {**parent, "locales/en.json": '{"b": "B"}'}
    assert outcome(parent, {**dropped, "locales/en/cart.json": '{"pay": "Pay"}'}) == "ok"
    assert outcome(parent, {**dropped, "a.js": 'i18n.t("cart.pay", "Pay");'}) == "ok"
    assert outcome(parent, {**dropped, "a.js": '// i18n.t("cart.pay");'}) == "ok"


FILLER = "".join(f"  function step{n}(a) {{\n    return a + {n};\n  }}\n" for n in range(80))
LONG_BODY = "".join(f"    n += {n};\n" for n in range(80))
WRAPPED = {
    "js": f"(function (\n  rate,\n) {{\n  function fee(n) {{\n{LONG_BODY}  }}\n{FILLER}"
    f"  const due = 2;\n{FILLER.replace('step', 'stage')}  fee(due * rate);\n}})();\n"
}


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"a + 40;": "fee(a) + due;"}, "ok"),
        ({"a + 40;": "fine(a);"}, "broken"),
        ({"  rate,\n": ""}, "broken"),
        ({"  const due = 2;\n": ""}, "broken"),
        ({"  function fee": "  /*\n  function fee", "  function step0": "  */\n  function step0"}, "lost"),
    ],
)
def test_a_small_edit_inside_one_long_function(edits, expected):
    output = WRAPPED
    for old, new in edits.items():
        output = replaced(output, "js", old, new)
    assert outcome(WRAPPED, output) == expected
