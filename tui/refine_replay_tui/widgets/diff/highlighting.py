"""Syntax colours, a chunk at a time and only where someone looks, so that size does not matter."""

import time
from bisect import bisect_right
from functools import cache
from typing import TYPE_CHECKING

from refine_replay.diff.texts import Pieces
from refine_replay.syntax.languages import name_of_language

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# A character's colour is its place in this table. The first token type that fits wins.
_COLOURS = {
    "Token.Text": "",
    "Token.Comment": "italic $foreground 60%",
    "Token.Keyword": "$text-accent",
    "Token.Operator.Word": "$text-accent",
    "Token.Literal.String": "$text-secondary",
    "Token.Literal": "$text-warning",
    "Token.Name.Tag": "$text-primary",
    "Token.Name.Function": "$text-primary",
    "Token.Name.Class": "$text-primary",
    "Token.Name.Builtin": "$text-primary",
    "Token.Name.Attribute": "$text-warning",
    "Token.Name.Decorator": "$text-warning",
    "Token.Generic.Heading": "bold",
}
STYLES = tuple(_COLOURS.values())

_BY_LANGUAGE = {"javascript": "jsx", "vue": "html", "svelte": "html"}
_BY_EXTENSION = {"yml": "yaml", "md": "markdown"} | {
    name: name for name in ("scss", "sql", "yaml", "toml", "sh")
}
_CHUNK = 12_000
_MOST_SECONDS_A_CHUNK = 0.5


class Highlights:
    def __init__(self, field: str, text: Pieces, is_json: bool = False) -> None:
        language = "json" if is_json else name_of_language(field)
        extension = field.rpartition(".")[2].lower()
        self._lexer = _BY_LANGUAGE.get(language, language) if language else _BY_EXTENSION.get(extension)
        self._text = text
        self._bounds = _chunk_bounds(text)
        self._colours: dict[int, bytes] = {}

    def chunk_of(self, piece: int) -> int:
        return bisect_right(self._bounds, self._text.starts[piece]) - 1

    def of(self, piece: int) -> bytes | None:
        """An index into `STYLES` for each character, or None until the piece's chunk has been lexed."""
        length = len(self._text.pieces[piece])
        if self._lexer is None:
            return bytes(length)
        chunk = self.chunk_of(piece)
        if chunk not in self._colours:
            return None
        start = self._text.starts[piece] - self._bounds[chunk]
        return self._colours[chunk][start : start + length].ljust(length, b"\0")

    def lex(self, chunk: int) -> None:
        """For a worker. Text on which the lexer stalls stays plain."""
        if chunk in self._colours or self._lexer is None:
            return
        whole, start, end = self._text.text, self._bounds[chunk], self._bounds[chunk + 1]
        opening, closing = (_open_tag(whole, at) if self._lexer == "html" else "" for at in (start, end))
        source = opening + whole[start:end] + closing.replace("<", "</") + "\n"
        tokens = _lexer_named(self._lexer).get_tokens_unprocessed(source)
        colours, deadline = bytearray(), time.thread_time() + _MOST_SECONDS_A_CHUNK
        for _, token, value in tokens:
            colours += _colour_of(token) * len(value)
            if time.thread_time() > deadline:
                break
        self._colours[chunk] = bytes(colours[len(opening) :])


def _chunk_bounds(text: Pieces) -> list[int]:
    """A lexer starts afresh in each chunk, so cut at a blank line outside long strings, if one is near."""
    whole, bounds = text.text, [0]
    while (start := bounds[-1]) + 2 * _CHUNK < len(whole):
        cut = start + _CHUNK
        for _ in range(20):
            cut = whole.find("\n\n", cut, start + 2 * _CHUNK) + 1
            if not cut or not (whole.count("`", start, cut) % 2 or whole.count('"""', start, cut) % 2):
                break
        bounds.append(text.starts[text.piece_at(cut or start + _CHUNK)])
    return [*bounds, len(whole)]


def _open_tag(html: str, at: int) -> str:
    """The script or style element that is open at an offset, if any."""
    opened, name = max((html.rfind(f"<{name}", 0, at), name) for name in ("script", "style"))
    return f"<{name}>" if opened >= 0 and html.find(f"</{name}", opened, at) < 0 else ""


@cache
def _lexer_named(name: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(name)


@cache
def _colour_of(token: object) -> bytes:
    return bytes([next((at for at, kind in enumerate(_COLOURS) if str(token).startswith(kind)), 0)])
