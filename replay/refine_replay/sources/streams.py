"""A file or standard input as a stream of UTF-8, unpacked and within the limits."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

from refine_replay import limits
from refine_replay.errors import InputError

_CHUNK = limits.MEBIBYTE
_GZIP_MAGIC = b"\x1f\x8b"


def utf8_stream(
    file: IO[bytes], encoding: str | None, advanced: Callable[[int], None]
) -> tuple[bytes, io.BufferedReader]:
    """The start of the content, to tell its format by, and all of it. `advanced` hears how much was read."""
    position = 0

    def raw_chunks() -> Iterator[bytes]:
        nonlocal position
        while chunk := file.read(_CHUNK):
            position += len(chunk)
            advanced(position)
            yield chunk

    head, chunks = _peek(raw_chunks())
    if head.startswith(_GZIP_MAGIC):
        chunks = _unpacked(_reader(chunks), lambda: position)
    if encoding and codecs.lookup(encoding).name != "utf-8":
        chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding))
    head = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    return head, _reader(chain([head], chunks))


def filtered(
    stream: io.BufferedReader, change: Callable[[Iterable[bytes]], Iterable[bytes]]
) -> io.BufferedReader:
    return _reader(change(iter(partial(stream.read, _CHUNK), b"")))


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = next(chunks, b"")
    return head, chain([head], chunks)


def _unpacked(packed: io.BufferedReader, packed_so_far: Callable[[], int]) -> Iterator[bytes]:
    size = 0
    try:
        for chunk in iter(partial(gzip.GzipFile(fileobj=packed).read, _CHUNK), b""):
            size += len(chunk)
            if size > max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * packed_so_far()):
                raise InputError(
                    f"it unpacks to over {limits.UNPACKED_BYTES // limits.MEBIBYTE} MiB and over"
                    f" {limits.UNPACKED_RATIO} times its size, which is the limit; unpack it first if you trust it"
                )
            yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip data is damaged or cut short ({error})") from None


def _reader(chunks: Iterable[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Chunks(chunks), _CHUNK)


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
