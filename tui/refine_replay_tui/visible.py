"""Users' text stays text: whatever could steer a terminal is replaced by a visible sign."""

_CONTROL_PICTURES = {code: chr(0x2400 + code) for code in range(0x20)} | {0x7F: "␡"}
_C1 = range(0x80, 0xA0)
_SEPARATORS_AND_BIDI = (*range(0x2028, 0x202F), *range(0x2066, 0x206A))
_SURROGATES = range(0xD800, 0xE000)
_SIGNS = _CONTROL_PICTURES | {code: f"<U+{code:04X}>" for code in (*_C1, *_SEPARATORS_AND_BIDI, *_SURROGATES)}
_IN_A_LINE = _SIGNS | {ord("\n"): "↵", ord("\t"): " "}
_IN_A_PARAGRAPH = _SIGNS | {ord("\n"): "\n", ord("\t"): "    "}


def visible(text: str, *, multiline: bool = False) -> str:
    """The result is still plain text: hand it to Textual or Rich as `Content` or `Text`, never as markup."""
    return text if text.isprintable() else text.translate(_IN_A_PARAGRAPH if multiline else _IN_A_LINE)
