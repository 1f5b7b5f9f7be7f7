"""A report as Markdown. Nothing that a user wrote can become a tag, a link or a heading."""

import html
import re
from collections.abc import Iterator, Sequence

from refine_replay_tui.report.document import (
    Bars,
    Block,
    Command,
    Document,
    Figures,
    Grid,
    Paragraph,
    Pictures,
    Steps,
    is_aligned,
    is_telling,
)
from refine_replay_tui.signs import Part, plain
from refine_replay_tui.text.story.told import Line
from refine_replay_tui.visible import visible

_MARKUP = re.compile(r"[\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_STARTS_A_BLOCK = re.compile(r"^(\d*)([-+=](?<!\d.)|(?<=\d)[.)](?= |$))")
_UNSAFE_AS_CODE = re.compile(r"`|<(?!\d)")
_CHART_WIDTH, _CHART_HEIGHT = 72, 6
_EIGHTHS = " ▁▂▃▄▅▆▇█"


def as_markdown(document: Document) -> str:
    chunks = [f"# {_line([document.title])}", _line([document.byline])]
    chunks += [f"> {_line([notice])}" for notice in document.notices]
    chunks.append(_line(document.answer))
    for heading, blocks in document.sections:
        chunks += [f"## {_line([heading])}", *("\n".join(_block(block)) for block in blocks)]
    return "\n\n".join(chunks) + "\n"


def _block(block: Block) -> Iterator[str]:
    match block:
        case Paragraph(parts):
            yield _line(parts)
        case Command(text):
            yield _code(text)
        case Figures(figures):
            yield from (f"- {_line([(number, 'strong'), f' {words}'])}" for number, words in figures)
        case Grid(headings, rows, caption):
            yield from [_line([caption]), ""] if caption else []
            yield _row([_line([heading.removeprefix(">")]) for heading in headings])
            yield _row(["--:" if heading.startswith(">") else "---" for heading in headings])
            yield from (_row([_line(cell) for cell in row]) for row in rows)
        case Bars():
            yield from _chart(block)
        case Steps(steps):
            for step in steps:
                indent = "  " * step.nested
                row: Line = [
                    f"{step.sign.mark} ",
                    (step.title, "strong"),
                    ": " * bool(plain(step.note)),
                    step.note,
                ]
                yield f"{indent}- {_line(row)}"
                for line in filter(None, step.lines) if is_telling(step) else ():
                    yield f"{indent}  - {_code(plain(*line)) if is_aligned(line) else _line(line)}"
        case Pictures(pictures):
            yield from (f"- {_line(picture.caption)}" for picture in pictures)


def _chart(chart: Bars) -> Iterator[str]:
    """Names stay outside the block, where they can be escaped."""
    bars = chart.thinned(_CHART_WIDTH)
    top = max(bar.value for bar in bars) or 1
    heights = [max(round(bar.value / top * _CHART_HEIGHT * 8), bar.value > 0) for bar in bars]
    switches = "".join(f" ┊ {bar.divider} from {bar.place}." for bar in bars if bar.divider)
    yield _line([f"{chart.caption} From {chart.bars[0].place} to {chart.bars[-1].place}.{switches}"])
    yield "\n```text"
    for level in reversed(range(_CHART_HEIGHT)):
        cells = [_EIGHTHS[max(0, min(8, height - 8 * level))] for height in heights]
        scale = chart.top if level == _CHART_HEIGHT - 1 else "" if level else "0"
        drawn = "".join("┊" * bool(bar.divider) + cell for bar, cell in zip(bars, cells, strict=True))
        yield f"{scale:>6} │{drawn}".rstrip()
    if signs := "".join(" " * bool(bar.divider) + (bar.sign or " ") for bar in bars).rstrip():
        yield " " * 8 + signs
    yield "```"


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _code(text: str) -> str:
    """Not every viewer keeps a tag inside code harmless."""
    return _line([text]) if _UNSAFE_AS_CODE.search(text) else f"`{visible(text).strip()}`"


def _line(parts: Line) -> str:
    line = " ".join("".join(map(_part, parts)).replace("****", "").split())
    return _STARTS_A_BLOCK.sub(r"\1\\\2", line)


def _part(part: Part) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", html.escape(visible(plain(part)), quote=False))
    words = escaped.strip().removeprefix(", ")  # Bold cannot open between a letter and a comma.
    if isinstance(part, str) or part[1] not in ("strong", "bad") or not words:
        return escaped
    return escaped.replace(words, f"**{words}**", 1)
