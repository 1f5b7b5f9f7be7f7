"""Whether a screenshot shows anything."""

import struct
import zlib


def is_blank(png: bytes) -> bool:
    """Whether one of Chromium's 8-bit screenshots has a single colour.

    The rows are not unfiltered: for one colour, what each PNG filter makes of a row is known in advance.
    """
    width, height = struct.unpack_from(">II", png, 16)
    chunks, at = [], 8
    while at < len(png):
        size, kind = struct.unpack_from(">I4s", png, at)
        if kind == b"IDAT":
            chunks.append(png[at + 8 : at + 8 + size])
        at += size + 12
    rows = zlib.decompress(b"".join(chunks))
    stride = len(rows) // height
    pixel = rows[1 : 1 + (stride - 1) // width]
    zero, half = bytes(len(pixel)), bytes(value - value // 2 for value in pixel)

    def filtered(*starts_and_rests: tuple[bytes, bytes]) -> set[bytes]:
        return {bytes([n]) + start + rest * (width - 1) for n, (start, rest) in enumerate(starts_and_rests)}

    # In the order of the filters: none, sub, up, average, Paeth.
    first = filtered((pixel, pixel), (pixel, zero), (pixel, pixel), (pixel, half), (pixel, zero))
    later = filtered((pixel, pixel), (pixel, zero), (zero, zero), (half, zero), (zero, zero))
    return all(rows[at : at + stride] in (later if at else first) for at in range(0, len(rows), stride))
