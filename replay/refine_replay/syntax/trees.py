"""Syntax trees and compiled queries. Trees are large, so few are kept: keep what you read from one."""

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
from refine_replay.syntax.hunks import shared_end, shared_start
from refine_replay.syntax.languages import Language

# Recovering from errors takes quadratic time on some junk. This is twenty times what code takes.
_SECONDS, _SECONDS_A_CHARACTER = 0.5, 5e-6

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
    if (known := _trees.get((language.name, text))) is ABSENT:
        source, old = _one_byte_each(text), _trees.get((language.name, similar))
        if (
            language.family == "script"
        ):  # The grammars reject a bare & in JSX, and take | wherever & can stand.
            source = re.sub(rb"&(?<!&&)(?![&=]|#?\w+;)", b"|", source)
        tree = None
        # How the parser recovers from an error depends on the old tree, and a verdict must not.
        if old is not ABSENT and old[0] and not old[0].root_node.has_error:
            tree = _parse_in_time(language, source, _edited(*old, source))
        if tree is None or tree.root_node.has_error:
            tree = _parse_in_time(language, source)
        _trees.put((language.name, text), known := (tree, source), len(text))
    found: Tree | None = known[0]
    return found


def _one_byte_each(text: str) -> bytes:
    """A letter or a space stands for each other character, so that a node's offsets are those of the text."""
    if not text.isascii():
        text = re.sub(r"[^\x00-\x7f]", "Z", re.sub(r"[^\S\x00-\x7f]|\ufeff", " ", text))
    return text.encode("ascii").replace(b"\0", b" ")


def _edited(tree: Tree, old: bytes, new: bytes) -> Tree:
    start = shared_start(old, new)
    tail = shared_end(old, new, min(len(old), len(new)) - start)
    ends = (old, start), (old, len(old) - tail), (new, len(new) - tail)
    points = [(source.count(b"\n", 0, end), end - source.rfind(b"\n", 0, end) - 1) for source, end in ends]
    tree = tree.copy()
    tree.edit(start, len(old) - tail, len(new) - tail, *points)
    return tree


def _parse_in_time(language: Language, source: bytes, *old: Tree) -> Tree | None:
    parser = Parser(grammar_of(language))
    seconds = _SECONDS + _SECONDS_A_CHARACTER * len(source)
    deadline = thread_time() + seconds
    # The timeout is deprecated, but `progress_callback`, which replaces it, crashes in tree-sitter 0.25.
    with warnings.catch_warnings(action="ignore"):
        parser.timeout_micros = int(seconds * 1e6)  # type: ignore[misc]
    while thread_time() < deadline:  # The timeout counts wall time, so on a busy machine parsing resumes.
        with suppress(ValueError):
            return parser.parse(source, *old)
    return None
