"""What a file imports and exports."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from tree_sitter import Node

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.names import bindings_of, read_bindings
from refine_replay.syntax.statements import Span, Statement
from refine_replay.syntax.values import find

FAMILIES = ("script", "python", "page", "component", "style")

ImportKind: TypeAlias = Literal["static", "type", "dynamic", "optional", "tag", "style"]

_GUARDS = (
    *("try_statement", "if_statement", "with_statement", "match_statement", "switch_statement"),
    *("ternary_expression", "binary_expression"),
)
_NAMES_MADE_AT_RUN_TIME = ("globals()", "locals()", "vars()", "exec(", "sys.modules", "__import__(__name__")
_PYTHON_IMPORT = lazy_pattern(r"(?:from |import )(?:[^\n(\\]++|\\\s*+|\([^)]*+\))*+")
_PATH = lazy_pattern(r"""(?:from|import|require|src=|href=|url)[\s("']++([^"'\s>)]++)""")
_STYLE_IMPORT = lazy_pattern(r"""@import\s*(?:url\(\s*)?["']?(\.\.?/[^"')\s;]+)""")


class Imported(NamedTuple):
    """`name` is the export asked for: `default`, or `*` for the whole module. `local` is empty if none is bound.

    Of Python's `import a.b`, `local` is `a.b`.
    """

    name: str
    local: str


class Import(NamedTuple):
    """`source` is as written: `./api`, `react`, or in Python `..models`. `span` is that of the statement, call or tag.

    A `static` import is needed to load the file; `type` is erased before it runs; `dynamic` is a call, or stands in a
    function; `optional` stands in a `try` or under a condition; `tag` is a page's `<script src>`; `style` is a style
    sheet that a page or another sheet loads. If it `forwards`, the file offers all that the source does.
    """

    source: str
    span: Span = Span(0, 0)
    kind: ImportKind = "static"
    bindings: tuple[Imported, ...] = ()
    forwards: bool = False

    @property
    def names(self) -> list[str]:
        return [binding.name for binding in self.bindings]


class _Part(NamedTuple):
    imports: list[Import]
    exports: dict[str, str]
    is_listable: bool = True


def imports_of(facts: Facts) -> list[Import]:
    """In the order of the text. Serves as a `Project.summary`."""
    return facts.derived(_imports)


def exports_of(facts: Facts) -> dict[str, str] | None:
    """Each export with the name that it has in the file, if any. None if they cannot be listed. Serves as a summary."""
    return facts.derived(_exports)


def is_module(facts: Facts) -> bool:
    """Whether a script keeps its top-level names to itself. A classic script shares them with its page."""
    if not facts.language or facts.language.name != "javascript":
        return True
    return any(
        part.exports or not part.is_listable or facts.text.startswith(("import ", "export "), at)
        for at, part in facts.read(_read)
    ) or any(
        not facts.text.startswith("import", one.span.start) or one.kind == "static"
        for one in imports_of(facts)
    )


def makes_names_at_run_time(facts: Facts) -> bool:
    """Of a Python file."""
    return any(sign in facts.text for sign in _NAMES_MADE_AT_RUN_TIME)


def is_garbled(facts: Facts) -> bool:
    """Whether an error leaves in doubt what the code binds and uses."""
    return any(
        passage.has_error for _, passage in facts.passages if passage.language.family in ("script", "python")
    )


def import_words(facts: Facts) -> frozenset[str]:
    """Among them, the last word of each path that it imports. Parses nothing, so all files can be asked."""
    if facts.family == "python":
        return frozenset(re.findall(r"\w+", " ".join(_PYTHON_IMPORT.findall(facts.text))))
    return frozenset(re.split("[.?#]", path.rpartition("/")[2])[0] for path in _PATH.findall(facts.text))


def _imports(facts: Facts) -> list[Import]:
    has_any = any(word in facts.text for word in ("import", "require", "export"))
    found = [
        one._replace(span=Span(at + one.span.start, at + one.span.end))
        for at, part in (facts.read(_read) if has_any else ())
        for one in part.imports
    ]
    found += _tags(facts) if facts.language and facts.language.embeds else ()
    return sorted(found, key=lambda one: one.span)


def _exports(facts: Facts) -> dict[str, str] | None:
    family = facts.family
    if family not in ("script", "python") or is_garbled(facts):
        return None
    if family == "python":
        is_open = "__getattr__" in bindings_of(facts) or makes_names_at_run_time(facts)
        return None if is_open else {name: name for name in bindings_of(facts)}
    parts = [part for _, part in facts.read(_read)]
    exports = {name: local for part in parts for name, local in part.exports.items()}
    # With no export at all, it may be a module of another system, a declaration file or one fenced template.
    is_foreign = not exports and re.search(
        r"\bdefine\(|\bdeclare\s|^```|^this\.|\bmodule\[", facts.text, re.M
    )
    return exports if all(part.is_listable for part in parts) and not is_foreign else None


def _read(statement: Statement) -> _Part:
    family, text = statement.language.family, statement.text
    if family == "script":
        return _script(statement)
    if family == "python" and "import" in text:
        nodes = statement.captures("imports").get("import", ())
        return _Part([one for node in nodes for one in _python(statement, node)], {})
    # The grammar fails on an address with no quotes.
    if family == "style" and (found := _STYLE_IMPORT.match(text)):
        return _Part([Import(found[1], Span(0, len(text)), "style")], {})
    return _Part([], {})


def _script(statement: Statement) -> _Part:
    node, part = statement.node, _Part([], {})
    is_listable = True
    if node.type in ("import_statement", "export_statement"):
        is_listable = _clauses(statement, part)
    if re.search(r"(?:import|require) ?\(", statement.text) or "exports" in statement.text:
        understood = 0
        for _, captured in statement.matches("imports"):
            if "call" in captured:
                part.imports.extend(_call(statement, captured))
            else:
                understood += _common_js(statement, captured["target"][0], captured["value"][0], part.exports)
        # Any other mention may add to the exports.
        if node.type not in ("comment", "export_statement"):
            is_listable = len(re.findall(r"\bexports\s*[.\[,)=;]", statement.text)) <= understood
    return part._replace(is_listable=is_listable)


def _clauses(statement: Statement, part: _Part) -> bool:
    """Reads an `import` or `export` statement, and says whether what it exports can be listed."""
    node, is_export = statement.node, statement.node.type == "export_statement"
    words = {child.type for child in node.children}
    source = node.child_by_field_name("source")
    bindings: dict[bool, list[Imported]] = {False: [], True: []}
    pending = [one for one in node.named_children if one.type.endswith(("_clause", "namespace_export"))]
    while pending:
        entry = pending.pop(0)
        names = [
            statement.text_of(one).strip("'\"") for one in entry.children if one.type not in ("as", "comment")
        ]
        if entry.type.endswith("_specifier") or entry.type.startswith("namespace_"):
            is_type = entry.children[0].type == "type"
            name, alias = names[is_type], names[-1]
            bindings[is_type].append(Imported(name, "" if is_export else alias))
            part.exports.update({alias: "" if source else name} if is_export else {})
        elif entry.type == "import_require_clause":
            source = entry.child_by_field_name("source")
            bindings[False].append(Imported("*", names[0]))
        elif entry.type == "identifier":
            bindings[False].append(Imported("default", statement.text_of(entry)))
        else:
            pending += entry.named_children
    for is_type, listed in bindings.items() if source else ():
        if source and (listed or not (is_type or bindings[True])):
            kind: ImportKind = "type" if is_type or "type" in words else "static"
            path = statement.text_of(source)[1:-1]
            part.imports.append(Import(path, statement.span(node), kind, tuple(listed), "*" in words))
    declared = read_bindings(statement) if node.child_by_field_name("declaration") else {}
    if "default" in words:
        value = node.child_by_field_name("value")
        part.exports["default"] = (
            statement.text_of(value) if value and not value.child_count else min(declared, default="")
        )
    else:
        part.exports.update({name: name for name in declared})
    return "=" not in words and not statement.text.startswith("export import")


def _call(statement: Statement, captured: dict[str, list[Node]]) -> Iterator[Import]:
    call, function = captured["call"][0], statement.text_of(captured["function"][0])
    if function not in ("import", "require") or re.search("-ignore|Ignore", statement.text_of(call)):
        return
    around = list(_around(statement, call))
    bindings = []
    if function == "require" and around and around[0].type == "variable_declarator":
        pattern = around[0].children[0]
        bindings += [Imported("*", statement.text_of(pattern))] if pattern.type == "identifier" else []
        for entry in pattern.named_children if pattern.type == "object_pattern" else ():
            if names := re.fullmatch(r"([\w$]+)(?:\s*:\s*([\w$]+))?", statement.text_of(entry)):
                bindings.append(Imported(names[1], names[2] or names[1]))
    kind: ImportKind = "dynamic"
    if function == "require" and any(node.type in _GUARDS for node in around):
        kind = "optional"
    elif any("type" in node.type for node in around):
        kind = "type"
    yield Import(statement.text_of(captured["source"][0])[1:-1], statement.span(call), kind, tuple(bindings))


def _common_js(statement: Statement, target: Node, value: Node, exports: dict[str, str]) -> bool:
    """Notes what an assignment exports, and says whether it is one that was understood."""
    if not (found := re.fullmatch(r"(?:module\.)?exports(?:\.([\w$]+))?", statement.text_of(target))):
        return False
    exports["default"] = ""
    if found[1]:
        exports[found[1]] = found[1]
        return True
    entries = [one for one in value.named_children if one.type != "comment"]
    keys = [one.child_by_field_name("key") or one.child_by_field_name("name") or one for one in entries]
    names = [statement.text_of(key).strip("'\"") for key in keys]
    is_alone = target.parent and target.parent.parent and target.parent.parent.type == "expression_statement"
    is_listable = (
        bool(is_alone) and value.type == "object" and not any(name.startswith(("...", "[")) for name in names)
    )
    exports.update({name: name for name in names if is_listable})
    return is_listable


def _python(statement: Statement, node: Node) -> Iterator[Import]:
    kind: ImportKind = "static"
    for outer in _around(statement, node):
        if outer.type == "if_statement" and statement.text_of(outer.children[1]).endswith("TYPE_CHECKING"):
            kind = "type"
        elif outer.type in _GUARDS and kind != "type":
            kind = "optional"
        elif outer.type == "function_definition" and kind == "static":
            kind = "dynamic"
    listed = node.children_by_field_name("name")
    parts = (entry.named_children if entry.type == "aliased_import" else [entry] for entry in listed)
    entries = [["".join(statement.text_of(one).split()) for one in entry] for entry in parts]
    if module := node.child_by_field_name("module_name"):
        bindings = tuple(Imported(entry[0], entry[-1]) for entry in entries)
        yield Import(
            "".join(statement.text_of(module).split()), statement.span(node), kind, bindings, not entries
        )
    else:
        for entry in entries:
            yield Import(entry[0], statement.span(node), kind, (Imported("*", entry[-1]),))


def _tags(facts: Facts) -> Iterator[Import]:
    for tag in find(facts, "element", "<script", "<link", "<SCRIPT", "<LINK"):
        if (name := tag.name.lower()) in ("script", "link"):
            given = {key.lower(): (value.string or "").strip() for key, value in tag.entries.items()}
            if name == "script" and given.get("src"):
                yield Import(given["src"], Span(tag.start, tag.end), "tag")
            elif given.get("rel", "").lower() == "stylesheet" and given.get("href"):
                yield Import(given["href"], Span(tag.start, tag.end), "style")


def _around(statement: Statement, node: Node) -> list[Node]:
    """The nodes that hold this one, from the innermost to the statement."""
    around, outer = [], statement.node
    while outer != node:
        around.append(outer)
        outer = outer.child_with_descendant(node) or node
    return around[::-1]
