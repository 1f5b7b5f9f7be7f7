"""A history file, in whichever format its content shows."""

import re
from collections.abc import Callable, Iterator
from typing import IO

from refine_replay.errors import InputError
from refine_replay.sources.json_files import document_rows, line_rows, why_not_decoded
from refine_replay.sources.options import FileFormat, ImportOptions
from refine_replay.sources.rows import Columns, Row
from refine_replay.sources.streams import utf8_stream
from refine_replay.sources.tables import table_rows

_DOCUMENT = re.compile(rb"\s*+(?:\[\s*+(?:[{\]]|\Z)|\{[ \t]*+[\r\n]|\{[^\n\r]*+\r[^\n])")
_ESCAPED_NULL = re.compile(rb"\t\\N[\t\r\n]")
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive or a workbook; unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook; save the sheet as CSV",
    b"PGDMP": "a PostgreSQL dump; restore it, and import from the database with --query",
    b"PAR1": "a Parquet file; export it as JSON Lines or CSV",
}


def file_rows(
    file: IO[bytes],
    name: str,
    options: ImportOptions,
    columns: Columns,
    *,
    warn: Callable[[str], None],
    advanced: Callable[[int], None],
) -> Iterator[Row]:
    try:
        head, stream = utf8_stream(file, options.encoding, advanced)
        match options.format or _format_of(head, name):
            case "jsonl":
                yield from line_rows(stream)
            case "json":
                yield from document_rows(stream)
            case table:
                yield from table_rows(stream, columns, warn, escaped=table == "escaped-tsv")
    except UnicodeError as error:
        raise InputError(why_not_decoded(error)) from None


def _format_of(head: bytes, name: str) -> FileFormat:
    for magic, what in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise InputError(f"it is {what}")
    if b"\0" in head[:16]:
        raise InputError("it is not UTF-8 text; if it is text, name its encoding, as in --encoding utf-16")
    if _DOCUMENT.match(head):
        return "json"
    suffix = name.lower().removesuffix(".gz").rpartition(".")[2]
    start = head.lstrip()[:1]
    if (
        start == b""
        or suffix in ("jsonl", "ndjson", "json")
        or (start == b"{" and suffix not in ("csv", "tsv"))
    ):
        return "jsonl"
    return "escaped-tsv" if _ESCAPED_NULL.search(head) and b'\t"{' not in head else "csv"
