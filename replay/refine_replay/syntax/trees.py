"""Syntax trees and compiled queries. Trees are large, so few are kept: keep what you read from one."""

import codecs
import re
import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from time import thread_time

from tree_sitter import Language as Grammar
from tree_sitter import Parser, Query, Tree

from refine_replay.syntax.caching import ABSENT, TextCache
from refine_replay.syntax.hunks import hunks_between
from refine_replay.syntax.languages import Language

# Recovering from errors takes quadratic time on some junk. This is twenty times what code takes.
_SECONDS, _SECONDS_A_CHARACTER = 0.5, 5e-6
_ONE_BYTE = "refine_replay.stand_ins"

_trees = TextCache(1_000_000)


@cache
def grammar_of(language: Language) -> Grammar:
    module, _, function = language.grammar.partition(":")
    return Grammar(getattr(import_module(f"tree_sitter_{module}"), function or "language")())


@cache
def query_of(language: Language, topic: str) -> Query | None:
    """The patterns of `queries/NAME.scm`, or with a topic of `queries/TOPIC/NAME.scm`, for each of its names."""
    files = (Path(__file__).parent / "queries" / topic / f"{name}.scm" for name in language.queries.split())
    source = "".join(file.read_text(encoding="utf-8") for file in files if file.exists())
    return Query(grammar_of(language), source) if source else None


def parse(language: Language, text: str, similar: str | None = None) -> Tree | None:
    """None if the parser gave up. Where the tree of a `similar` text is still at hand, most of it is reused."""
    tree: Tree | None = _trees.get((language.name, text))
    if tree is ABSENT:
        source, old = (
            text.encode("ascii", _ONE_BYTE).replace(b"\0", b" "),
            _trees.get((language.name, similar)),
        )
        # The grammars reject a bare & in JSX, and take | wherever & can stand.
        if language.family == "script":
            source = re.sub(rb"&(?<!&&)(?![&=]|#?\w+;)", b"|", source)
        tree = None
        # How the parser recovers from an error depends on the old tree, and a verdict must not.
        if similar and old is not ABSENT and old and not old.root_node.has_error:
            tree = _parse_in_time(language, source, _edited(old, similar, text))
        if tree is None or tree.root_node.has_error:
            tree = _parse_in_time(language, source)
        _trees.put((language.name, text), tree, len(text))
    return tree


def _stand_ins(error: UnicodeError) -> tuple[str, int]:
    """A letter or a space for each character beyond ASCII, so that a node's offsets are those of the text."""
    assert isinstance(error, UnicodeEncodeError)
    run = error.object[error.start : error.end]
    if run.isprintable():
        return "Z" * len(run), error.end
    return re.sub(r"[^ ]", "Z", re.sub(r"[\s\ufeff]", " ", run)), error.end


codecs.register_error(_ONE_BYTE, _stand_ins)


def _edited(tree: Tree, old: str, new: str) -> Tree:
    tree = tree.copy()
    for old_start, old_end, start, new_end in hunks_between(old, new):
        # The tree is that of the new text up to here.
        row = new.count("\n", 0, start)
        sides = old[old_start:old_end], new[start:new_end]
        ends = [(row + side.count("\n"), len(side) - side.rfind("\n") - 1) for side in sides]
        tree.edit(start, start + old_end - old_start, new_end, (row, 0), *ends)
    return tree


def _parse_in_time(language: Language, source: bytes, old: Tree | None = None) -> Tree | None:
    parser = Parser(grammar_of(language))
    seconds = _SECONDS + _SECONDS_A_CHARACTER * len(source)
    deadline = thread_time() + seconds
    # The timeout is deprecated, but `progress_callback`, which replaces it, crashes in tree-sitter 0.25.
    with warnings.catch_warnings(action="ignore"):
        parser.timeout_micros = int(seconds * 1e6)  # type: ignore[misc]
    while thread_time() < deadline:  # The timeout counts wall time, so on a busy machine parsing resumes.
        with suppress(ValueError):
            return parser.parse(source, old) if old else parser.parse(source)
    return None
