import struct
import zlib

from hypothesis import given
from hypothesis import strategies as st

from refine_replay.verify.render.blank import is_blank

WIDTH, HEIGHT = 4, 3


def png(rows, filters):
    """A plain encoder, written from the PNG specification."""
    data, above = b"", bytes(len(rows[0]))
    for row, kind in zip(rows, filters, strict=True):
        data += bytes([kind])
        for at, value in enumerate(row):
            a, b, c = (row[at - 3], above[at], above[at - 3]) if at >= 3 else (0, above[at], 0)
            paeth = sorted((abs(a + b - c - near), order, near) for order, near in enumerate((a, b, c)))[0][2]
            data += bytes([(value - (0, a, b, (a + b) // 2, paeth)[kind]) % 256])
        above = row
    packed = zlib.compress(data)
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)
    chunks = [(b"IHDR", header), (b"IDAT", packed[:5]), (b"IDAT", packed[5:]), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks
    )


@given(
    st.binary(min_size=3, max_size=3),
    st.lists(st.integers(0, 4), min_size=HEIGHT, max_size=HEIGHT),
    st.integers(0, HEIGHT - 1),
    st.integers(0, WIDTH * 3 - 1),
)
def test_one_colour_is_blank_and_one_other_pixel_is_not(colour, filters, y, x):
    rows = [bytearray(colour * WIDTH) for _ in range(HEIGHT)]
    assert is_blank(png(rows, filters))
    rows[y][x] ^= 1
    assert not is_blank(png(rows, filters))
