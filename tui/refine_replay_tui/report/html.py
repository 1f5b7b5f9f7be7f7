"""A report as one HTML file that loads nothing and runs nothing."""

from base64 import b64encode
from html import escape
from importlib.resources import files

from refine_replay_tui.report.document import (
    Bars,
    Block,
    Command,
    Document,
    Figures,
    Grid,
    Paragraph,
    Picture,
    Pictures,
    Steps,
    is_aligned,
    is_telling,
)
from refine_replay_tui.text.story.told import Line, Told
from refine_replay_tui.visible import visible

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
_WIDTH, _HEIGHT, _LEFT, _TOP, _BELOW = 880, 230, 48, 24, 44
_MOST_BARS, _WIDEST_BAR, _ROOM_FOR_A_LABEL, _ROOM_FOR_A_SIGN = 200, 44, 110, 9


def as_html(document: Document) -> str:
    notices = "".join(f'<p class="notice">{_text(notice)}</p>' for notice in document.notices)
    sections = "\n".join(
        f"<section><h2>{_text(heading)}</h2>\n" + "\n".join(map(_block, blocks)) + "</section>"
        for heading, blocks in document.sections
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{_text(document.title)}</title>
<style>
{files(__package__).joinpath("report.css").read_text(encoding="utf-8")}</style>
</head>
<body>
<header><h1>{_text(document.title)}</h1><p class="muted">{_text(document.byline)}</p>{notices}
<p class="answer">{_line(document.answer)}</p></header>
<main>
{sections}
</main>
</body>
</html>
"""


def _block(block: Block) -> str:
    match block:
        case Paragraph(parts):
            return f"<p>{_line(parts)}</p>"
        case Command(text):
            return f"<pre>{_text(text)}</pre>"
        case Figures(figures):
            tiles = (f"<li><b>{_text(number)}</b> {_text(words)}</li>" for number, words in figures)
            return f'<ul class="figures">{"".join(tiles)}</ul>'
        case Grid():
            return _grid(block)
        case Bars():
            return _chart(block)
        case Steps(steps):
            return f'<ol class="steps">{"".join(map(_step, steps))}</ol>'
        case Pictures(pictures):
            return f'<div class="pictures">{"".join(map(_picture, pictures))}</div>'


def _grid(grid: Grid) -> str:
    sides = [' class="right"' * heading.startswith(">") for heading in grid.headings]
    head = "".join(
        f"<th{side}>{_text(heading.removeprefix('>'))}</th>"
        for side, heading in zip(sides, grid.headings, strict=True)
    )
    rows = "\n".join(
        f"<tr>{''.join(f'<td{side}>{_line(cell)}</td>' for side, cell in zip(sides, row, strict=True))}</tr>"
        for row in grid.rows
    )
    caption = f"<caption>{_text(grid.caption)}</caption>" if grid.caption else ""
    return f'<div class="grid"><table>{caption}<thead><tr>{head}</tr></thead><tbody>\n{rows}</tbody></table></div>'


def _step(step: Told) -> str:
    row = f'<span class="sign {step.sign.tone}">{step.sign.mark}</span><b>{_text(step.title)}</b> {_line([step.note])}'
    lines = "".join(
        f'<div class="{"aligned" if is_aligned(line) else "prose"}">{_line(line)}</div>'
        for line in step.lines
        if line
    )
    whole = (
        f"<details{' open' * is_telling(step)}><summary>{row}</summary>{lines}</details>" if lines else row
    )
    return f'<li class="nested">{whole}</li>' if step.nested else f"<li>{whole}</li>"


def _picture(picture: Picture) -> str:
    image = (
        f'<img alt="A screenshot" src="data:image/png;base64,{b64encode(picture.png).decode()}">'
        if picture.png
        else ""
    )
    return f"<figure>{image}<figcaption>{_line(picture.caption)}</figcaption></figure>"


def _chart(chart: Bars) -> str:
    bars, floor = chart.thinned(_MOST_BARS), _HEIGHT - _BELOW
    top, step = max(bar.value for bar in bars) or 1, min((_WIDTH - _LEFT) / len(bars), _WIDEST_BAR)

    def label(x: float, y: float, words: str, tone: str = "muted", anchor: str = "start") -> str:
        return f'<text x="{x:.1f}" y="{y}" class="{tone}" text-anchor="{anchor}">{_text(words)}</text>'

    shapes = [
        f'<path class="rule" d="M{_LEFT} {_TOP}H{_WIDTH}M{_LEFT} {floor}H{_WIDTH}"/>',
        label(_LEFT - 6, _TOP + 4, chart.top, anchor="end"),
        label(_LEFT - 6, floor + 4, "0", anchor="end"),
    ]
    free_for_label = free_for_divider = free_for_sign = 0.0
    for position, bar in enumerate(bars):
        x, height = _LEFT + position * step, max(bar.value / top * (floor - _TOP), 1.5 * (bar.value > 0))
        shapes.append(
            f'<rect class="{bar.tone}" x="{x + step * 0.1:.1f}" y="{floor - height:.1f}" width="{step * 0.8:.1f}" '
            f'height="{height:.1f}"><title>{_text(bar.place)}</title></rect>'
        )
        if bar.sign and (x >= free_for_sign or bar.tone == "good"):
            shapes.append(label(x + step / 2, floor + 14, bar.sign, f"{bar.tone} mark", "middle"))
            free_for_sign = x + min(_ROOM_FOR_A_SIGN, step * 0.99 if step > 5 else _ROOM_FOR_A_SIGN)
        if bar.divider:
            shapes.append(f'<path class="divider" d="M{x:.1f} 4V{floor}"/>')
            if x >= free_for_divider:
                is_late = x > _WIDTH - 2 * _ROOM_FOR_A_LABEL
                shapes.append(
                    label(
                        x + (-6 if is_late else 6), 15, bar.divider, "strong", "end" if is_late else "start"
                    )
                )
                free_for_divider = x + _ROOM_FOR_A_LABEL
        if free_for_label <= x <= _WIDTH - 7.5 * len(bar.place):
            shapes.append(
                f'<path class="rule" d="M{x:.1f} {floor + 20}v18"/>' + label(x + 4, floor + 34, bar.place)
            )
            free_for_label = x + max(_ROOM_FOR_A_LABEL, 7.5 * len(bar.place))
    caption = _text(chart.caption)
    return (
        f'<figure><svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{caption}">{"".join(shapes)}</svg>'
        f"<figcaption>{caption}</figcaption></figure>"
    )


def _line(parts: Line) -> str:
    return "".join(
        _text(part) if isinstance(part, str) else f'<span class="{part[1]}">{_text(part[0])}</span>'
        for part in parts
    )


def _text(words: str) -> str:
    return escape(visible(words))
