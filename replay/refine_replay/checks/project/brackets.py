"""Pairs brackets in bulk, with no loop over them."""

_NOT_BRACKETS = bytes(set(range(256)).difference(b"(){}[]"))
_MAX_DEPTH = 40


def unpaired_brackets(code: str, also: bytes = b"") -> bytes:
    """What is left of the brackets, and of the signs in `also`, when the pairs are taken out."""
    left = code.encode("ascii", "ignore").translate(None, _NOT_BRACKETS.translate(None, also))
    for _ in range(_MAX_DEPTH):
        shorter = left.replace(b"()", b"").replace(b"{}", b"").replace(b"[]", b"").replace(b"``", b"")
        if shorter == left:
            break
        left = shorter
    return left
