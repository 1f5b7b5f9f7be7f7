"""How History draws an app's events: as rows, as details, and as the points of its chart."""

import sys
from typing import TYPE_CHECKING

from refine_replay.incidents.story import Story
from refine_replay.model.entries import Entry
from refine_replay.wording import plural, short_id, size, when
from refine_replay_tui.signs import Part, Sign, sign_of, signed
from refine_replay_tui.text import incidents as words
from refine_replay_tui.text.story.told import spelled
from refine_replay_tui.widgets.chart import Point
from refine_replay_tui.widgets.rows import Column, Row
from refine_replay_tui.widgets.text import text

if TYPE_CHECKING:
    from refine_replay.verify.render import Render

LEGEND = "✗! damage  ↺ restore  ✎ save  ⊘ failed  ↘ eroded  ★ last good  ┊ model"
OPENS = {"ok": "opens", "broken": "does not open", "unverified": "unverified"}


def columns_for(id_width: int, has_models: bool = True) -> tuple[Column, ...]:
    return (
        Column("Id", id_width),
        Column("When", 16, needs=120),
        Column("Kind", 10),
        Column("Size", 4, right=True),
        Column("Change", 6, right=True),
        Column("Verdict", 12),
        Column("Today", 10),
        Column("Then", 9, needs=110),
        Column("Model", 12, needs=150 if has_models else sys.maxsize),
        Column("Request", 16, grow=1),
    )


def row_of(event: Entry, story: Story, note: Part) -> Row:
    verdict = story.event(event.key).verdict if event.key in story.positions else None
    return [
        (event.short_id, "muted" if event.undone else "plain"),
        (when(event.at), "muted"),
        words.kind_word(event),
        "" if event.size is None else size(event.size),
        words.size_change(event),
        words.verdict_word(event, verdict, story.flags.get(event.key, ())),
        words.standing_of(story.flags.get(event.key, ())),
        words.aftermath(event),
        (event.model or "", "muted"),
        text(note, *words.event_words(event, story)),
    ]


def render_note(render: "Render | None", is_checking: bool) -> Part:
    if render is None:
        return ("… checking ", "unsure") if is_checking else ""
    mark, tone = sign_of(render.verdict)
    return f"{mark} {OPENS[render.verdict]} ", tone


def details_of(
    event: Entry, story: Story, unjudged: str, render: "Render | None"
) -> tuple[str, list[list[Part]]]:
    facts = [event.short_id, when(event.at), event.model, words.aftermath(event)[0]]
    lines = [words.flag_sentence(flag, story) for flag in story.flags.get(event.key, ())]
    if unjudged:
        lines.append([signed(story.event(event.key).verdict or "unknown"), f": {unjudged}"])
    if event.problem and event.problem != unjudged:
        lines.append([("? ", "unsure"), event.problem])
    if render:
        lines.append([("Render  ", "muted"), (render.words, sign_of(render.verdict).tone)])
    if event.mark:
        lines.append(
            [(f"Marked {event.mark.state}", "accent"), f": {event.mark.note}" if event.mark.note else ""]
        )
    if event.request:
        asked = [line for line in event.request[:20_000].splitlines() if line.strip()] or [""]
        lines += [[("       " if number else "Asked  ", "muted"), line] for number, line in enumerate(asked)]
    made = [f"built on {short_id(event.anchor_id)}" if event.anchor_id else ""]
    made += [
        plural(event.attempts, "attempt") if event.attempts else "",
        plural(event.size, "character") if event.size else "",
    ]
    made += [f"{name}: {spelled(value)[:2000]}" for name, value in event.extra.items()]
    return " · ".join(filter(None, facts)), [*lines, [(" · ".join(filter(None, made)), "muted")]]


def points_of(story: Story, stopped_opening: set[int]) -> list[Point]:
    points, standing_size = [], 0
    for event in story.events:
        standing_size = 0 if event.kind == "clear" else standing_size if event.size is None else event.size
        flags = [flag for flag in story.flags.get(event.key, ()) if flag.state != "intended"]
        sign, weight = Sign("", "accent"), 0
        if event.key == story.last_good:
            sign, weight = words.LAST_GOOD, 6
        elif event.key in stopped_opening:
            sign, weight = sign_of("broken"), 5
        elif flags and flags[0].kind != "glue":
            sign, weight = words.FLAG_SIGNS[flags[0].kind], 4 if flags[0].kind == "destroyed" else 3
        elif event.kind in words.KIND_SIGNS:
            sign, weight = words.KIND_SIGNS[event.kind], 2 if event.kind == "restore" else 1
        divider = (event.model or "") if event.key in story.switches else ""
        tone = sign.tone if weight > 2 else "accent"
        points.append(Point(standing_size, tone, sign.mark, weight, divider, sign.tone))
    return points
