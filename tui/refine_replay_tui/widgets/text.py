"""The one way from data to the screen: never parsed as markup, and with control characters made visible."""

from typing import TypeAlias

from rich.segment import Segment
from textual.content import Content
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from refine_replay_tui.signs import Part, Tone
from refine_replay_tui.visible import visible

Shown: TypeAlias = Part | Content

STYLES: dict[Tone, str] = {
    "plain": "",
    "strong": "bold",
    "muted": "$foreground 62%",
    "accent": "$text-primary",
    "good": "$text-success",
    "warn": "$text-warning",
    "unsure": "italic $text-accent",
    "bad": "bold $text-error",
}


def text(*parts: Shown, multiline: bool = False) -> Content:
    """Join plain strings, `(string, tone)` pairs and `Content`: fit for any widget or border title."""
    pieces: list[Content | tuple[str, str]] = []
    for part in parts:
        if isinstance(part, Content):
            pieces.append(part)
        else:
            words, style = (part, "") if isinstance(part, str) else (part[0], STYLES[part[1]])
            pieces.append((visible(words, multiline=multiline), style))
    return Content.assemble(*pieces)


def strip_of(widget: Widget, line: Content, base: Style) -> Strip:
    """One line for `render_line`, in the colours of the current theme."""
    parse = widget.app.stylesheet.parse_style
    return Strip([Segment(words, style.rich_style) for words, style in line.render(base, "", parse)])
