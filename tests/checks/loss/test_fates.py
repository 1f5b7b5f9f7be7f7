from refine_replay.checks.loss.fates import block_fates
from tests.checks.substance.apps import body_of, function, minified, name_of, python_module, renamed, script


def fates(parent, output):
    return {block.name: block for block in block_fates(parent, output)}


def test_each_fate_and_where_it_leads():
    parent = {"js": "".join(map(function, range(5))), "css": "p { color: red; }"}
    reworked = function(4).replace("return [", "return [0, ")
    output = parent | {"js": reworked + function(0) + function(1, ""), "more.js": "\n\n" + function(2)}
    blocks = block_fates(parent, output)
    assert {block.name: (block.line, block.fate, block.to_field, block.to_line) for block in blocks} == {
        name_of(0): (1, "kept", "js", 10),
        name_of(1): (10, "hollowed", "js", 19),
        name_of(2): (19, "moved", "more.js", 3),
        name_of(3): (28, "lost", None, None),
        name_of(4): (37, "kept", "js", 1),
    }
    assert [block.size for block in blocks] == sorted((block.size for block in blocks), reverse=True)


def test_renamed_and_minified_functions_are_kept():
    app = script(range(10))
    for output in (renamed(app), minified(app), minified(renamed(app))):
        assert {block.fate for block in block_fates({"js": app}, {"js": output})} == {"kept"}


def test_methods_are_named_with_their_class():
    blocks = fates({"a.py": python_module(range(4))}, {"a.py": python_module(range(3))})
    assert (blocks["Reports"].fate, blocks["Reports.report_3"].fate) == ("kept", "lost")


def test_a_page_lists_its_elements_styles_and_scripts():
    page = '<nav id="menu"><a>Our opening hours</a></nav>\n<style>\n.wide { margin: 0 auto; }\n</style>\n'
    blocks = fates({"html": f"{page}<script>\n{function(0)}</script>"}, {"html": page, "js": function(0)})
    assert {name: (block.line, block.fate) for name, block in blocks.items()} == {
        "#menu": (1, "kept"),
        ".wide": (3, "kept"),
        name_of(0): (6, "moved"),
    }


def test_text_with_no_grammar_is_one_block():
    [block] = block_fates({"notes.txt": body_of(1), "spec": {"a": 1}}, {})
    assert (block.field, block.fate) == ("notes.txt", "lost")
