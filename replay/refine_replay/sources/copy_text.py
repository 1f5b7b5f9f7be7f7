"""The text format of PostgreSQL's COPY and psql's \\copy, which writes a line break as \\n and doubles a backslash."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile

_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0"}
_QUOTED_CELL = re.compile(rb'\t"(?:\{|[^"\t\n]*+"")')
_NULL = re.compile(rb"\t\\N[\t\r\n]")
_NOT_WRITTEN_BY_COPY = re.compile(rb"\\[^bfnrtvN0]")
# A line break where code has one. A \n that a program's own string holds seldom stands there.
_LINE_BREAK = re.compile(rb"[;{}>:)](?:\\\\?r)?\\\\?n|\\n(?:  |\\\\?t)")
_SINGLE_ESCAPE_IN_JSON = re.compile(rb'\t[\[{]+"[^\t\n]*?\\[nrt]')
_NO_ESCAPE_OF_JSON = re.compile(rb'\\\\[^"/\\bfnrtu]')
_DOUBLED_BEFORE_A_QUOTE = re.compile(rb'\\\\"(?!\s*[,:}\]])')


def is_copied_table(head: bytes) -> bool:
    single = head.replace(b"\\\\", b"")
    if _NULL.search(head):
        return b'\t"{' not in head
    lines = [line for line in head.splitlines() if line.strip()]
    *tabs, _ = [line.count(b"\t") for line in dropwhile(lambda line: line.count(b"\t") < 2, lines)] or [0]
    return (
        len(set(tabs)) == 1  # Below any title, each row is one line. The last may be cut.
        and not _QUOTED_CELL.search(head)
        and not (_NOT_WRITTEN_BY_COPY.search(single) or _SINGLE_ESCAPE_IN_JSON.search(single))
        and bool(_LINE_BREAK.search(head))
    )


def is_copied_json(head: bytes) -> bool:
    """JSON's own escapes have one backslash. Copied, all have two, and only `json_agg` adds line breaks."""
    single = re.sub(rb", \\n ", b"", head.replace(b"\\\\", b"")).removesuffix(b"\\")
    if b"\\" in single or _NO_ESCAPE_OF_JSON.search(head.replace(b"\\" * 4, b"")):
        return False
    return bool(_LINE_BREAK.search(head) or _DOUBLED_BEFORE_A_QUOTE.search(head))


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda sign: _ESCAPED.get(sign[1], sign[1]), text)


def unescaped_chunks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    open_escape = b""
    for given in chunks:
        chunk = open_escape + given
        open_escape = b"\\" * ((len(chunk) - len(chunk.rstrip(b"\\"))) % 2)
        # Latin-1 passes each byte through, wherever a chunk has cut a character.
        yield unescaped(chunk.removesuffix(open_escape).decode("latin-1")).encode("latin-1")
