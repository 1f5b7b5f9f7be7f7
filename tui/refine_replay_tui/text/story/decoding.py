"""What a raw answer did to each file, in words."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from refine_replay.answers.decoding import Decoded, Effect
from refine_replay.answers.lines import lines_of, nearest
from refine_replay.refine.steps import DecodeStep
from refine_replay.wording import listed, plural, size
from refine_replay_tui.signs import BAD, GOOD, UNSURE, WARN, Part, Tone
from refine_replay_tui.text.story.told import Line, Told, quoted

_MOST_QUOTED_LINES = 12
_MOST_UNAPPLIED_QUOTED = 5
# A snapshot keeps keys in no particular order.
_KEY_ORDER = {"type": -4, "name": -3, "id": -2, "file_path": -1, "path": -1, "new_string": 1, "new_str": 1}
_TONES: dict[str, Tone] = {"unapplied": "bad", "refused": "warn", "deleted": "warn"}


def decode_told(step: DecodeStep, answer: Any) -> Told:
    decoded = step.decoded
    edits = plural(len(decoded.effects), "edit")
    lines: list[Line] = [[decoded.problems[0] if decoded.unusable else f"Read as {decoded.format}: {edits}."]]
    note: Part = edits
    sign = UNSURE if any(map(_is_unknown, decoded.effects)) else GOOD
    if decoded.output is None:
        sign, note = BAD, ("unusable" if decoded.unusable else f"{len(decoded.unapplied)} unapplied", "bad")
    if step.differing:
        sign, note = WARN, ("record differs", "warn")
        recorded = f"! The builder recorded another {listed(step.differing, 3)}, and that is what is judged."
        lines.append([(recorded, "warn")])
    lines += _effect_lines(decoded)
    heading = f"Decoding of attempt {step.number}"
    return Told(sign, "Decode", note, heading, lines, step.number, True, answer=answer_text(answer))


def with_answer(told: Told, most_lines: int | None) -> Told:
    """For print, where the answer has no pane of its own."""
    if told.answer is None:
        return told
    lines = lines_of(told.answer)
    left = len(lines) - len(lines[:most_lines])
    more: list[Line] = (
        [[(f"and {plural(left, 'more line')}, which --answers prints", "muted")]] if left else []
    )
    raw = quoted((f"│ {line}" for line in lines[:most_lines]), "muted")
    return replace(told, lines=[*told.lines, [("The raw answer:", "muted")], *raw, *more])


def answer_text(answer: Any) -> str:
    """A provider's message is set out so that the code in it reads as code."""
    return answer if isinstance(answer, str) else "".join(f"{line}\n" for line in _outline(answer, ""))


def _outline(value: Any, indent: str) -> Iterator[str]:
    if isinstance(value, list):
        for at, item in enumerate(value):
            yield from [""] * bool(at)
            yield from _outline(item, indent)
    elif isinstance(value, dict):
        for key, held in sorted(value.items(), key=lambda item: _KEY_ORDER.get(item[0], 0)):
            if len(inner := list(_outline(held, indent + "  "))) == 1:
                yield f"{indent}{key}: {inner[0].removeprefix(indent + '  ')}"
            else:
                yield from [f"{indent}{key}:", *inner]
    else:
        yield from (
            indent + line for line in lines_of(value if isinstance(value, str) else json.dumps(value))
        )


def _is_unknown(effect: Effect) -> bool:
    return effect.action == "edited" and effect.after is None


def _effect_lines(decoded: Decoded) -> Iterator[Line]:
    quotable = decoded.unapplied[:_MOST_UNAPPLIED_QUOTED]
    for effect in decoded.effects:
        action: Part = (f"{effect.action:<10}", _TONES.get(effect.action, "muted"))
        yield [action, effect.field or "(no file)", (f"  {_outcome(effect)}", "muted")]
        if effect.sought and effect in quotable:
            yield from _sought_and_nearest(effect)


def _outcome(effect: Effect) -> str:
    if effect.action in ("moved", "copied"):
        return f"to {effect.note}"
    if effect.note or effect.action == "deleted":
        return effect.note.partition("\n")[0]
    if _is_unknown(effect):
        return "its whole text is unknown"
    before = "" if effect.before is None else f"{size(len(effect.before))} → "
    return "" if effect.after is None else before + size(len(effect.after))


def _sought_and_nearest(effect: Effect) -> Iterator[Line]:
    sought, found = lines_of(effect.sought), nearest(effect.before or "", effect.sought)
    there = lines_of(found[1]) if found else []
    # A long block is shown from just above the first line that differs.
    pairs = enumerate(zip(sought, there, strict=False))
    skipped = max(next((at for at, (mine, theirs) in pairs if mine != theirs), 0) - 2, 0)

    def shown(lines: list[str], others: list[str], mark: str, tone: Tone) -> Iterator[Line]:
        for line in lines[skipped : skipped + _MOST_QUOTED_LINES]:
            yield from quoted([f"  {line}"]) if line in others else quoted([f"{mark} {line}"], tone)

    yield [("It looked for:", "muted")]
    yield from shown(sought, there, "-", "bad")
    if found:
        yield [(f"The nearest text there, at line {found[0] + skipped}:", "muted")]
        yield from shown(there, sought, "+", "good")
    elif effect.before is not None:
        yield [("Nothing there is like it.", "muted")]
