"""A history file, in whichever format its content shows."""

import re
from collections.abc import Callable, Iterator
from typing import IO

from refine_replay.errors import InputError
from refine_replay.sources.copy_text import is_copied_json, is_copied_table, unescaped_chunks
from refine_replay.sources.json_files import document_rows, line_rows, unpacked_rows, why_not_decoded
from refine_replay.sources.options import FileFormat, ImportOptions
from refine_replay.sources.rows import Columns, Row
from refine_replay.sources.streams import filtered, utf8_stream
from refine_replay.sources.tables import table_rows

_DOCUMENT = re.compile(rb"\s*+(?:\[\s*+(?:[{\]]|\Z)|\{[ \t]*+[\r\n]|\{[^\n\r]*+\r[^\n])")
_COPIED_HEADING = re.compile(rb"\w*\r?\n?(?=\[?\{\")")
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
        layout = options.format or _format_of(head, name)
        if layout.startswith("escaped") and not options.format and b"\t\\N" not in head:
            plain = "csv" if layout == "escaped-tsv" else "jsonl"
            warn(
                "it is read as the text of psql's \\copy, where \\n is a line break;"
                f" if it is not, pass --format {plain}"
            )
        match layout:
            case "jsonl":
                yield from unpacked_rows(line_rows(stream), columns)
            case "json":
                yield from unpacked_rows(document_rows(stream), columns)
            case "escaped-json":
                if heading := _COPIED_HEADING.match(head):
                    stream.read(heading.end())
                yield from unpacked_rows(document_rows(filtered(stream, unescaped_chunks)), columns)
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
    if _COPIED_HEADING.match(head) and is_copied_json(head):
        return "escaped-json"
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
    return "escaped-tsv" if is_copied_table(head) else "csv"
