"""How much input is too much. Each limit lies far above real use; docs/limits.md states them."""

MEBIBYTE = 1 << 20

FIELD_CHARACTERS = 16 * MEBIBYTE
RECORD_BYTES = 64 * MEBIBYTE
NAME_CHARACTERS = 1000
NESTING = 100
UNSTAGED_FILES = 5000
# Histories are large, so gzip may unpack the greater of an allowance and a multiple of the file's size.
UNPACKED_BYTES = 128 * MEBIBYTE
UNPACKED_RATIO = 500

TOO_DEEP = f"the JSON is nested more than {NESTING} levels deep, which is the limit"
RECORD_TOO_LARGE = f"the record is larger than {RECORD_BYTES // MEBIBYTE} MiB, which is the limit"
