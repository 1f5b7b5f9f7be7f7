"""The `names-size` rule, exactly as it ran in production, blind spots included."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from refine_replay.errors import InputError
from refine_replay.model.fields import CORE_FIELDS, Fields, changed_fields, omitted_because, text_of
from refine_replay.model.verdicts import FieldCheck, Judgement, Verdict
from refine_replay.patterns import lazy_pattern

REVISION = 1
MIN_SIZE = 3000
MIN_NAMES = 3
_LONGEST_REMEMBERED = 4000

# Possessive quantifiers match the same text here as greedy ones, and never backtrack.
_IDENTIFIER = r"[A-Za-z_$][A-Za-z0-9_$]*+"
_SCRIPT_NAME = lazy_pattern(
    rf"function\s++({_IDENTIFIER})\s*+\("
    rf"|(?:const|let|var)\s++({_IDENTIFIER})\s*+=\s*+(?:async\s++)?(?:function|\(|{_IDENTIFIER}\s*+=>)"
)
_HTML_ID = lazy_pattern(r"""id(?<=\sid)\s*+=\s*+["']([^"']++)["']""")


@dataclass(frozen=True, slots=True)
class Thresholds:
    """A field is destroyed when it keeps under `kept` of its names and under `size` of its size."""

    kept: float = 0.3
    size: float = 0.4

    def flag(self, names_ratio: float, size_ratio: float) -> bool:
        return names_ratio < self.kept and size_ratio < self.size


PRODUCTION = Thresholds()


def parse_thresholds(typed: str) -> Thresholds:
    """Such as `0.3,0.4` or `30%,40%`."""
    try:
        kept, size = (
            float(part.strip()[:-1]) / 100 if part.strip().endswith("%") else float(part)
            for part in typed.split(",")
        )
    except ValueError:
        raise InputError(
            f"{typed!r} is not a pair of thresholds; write names kept, then size: 0.3,0.4"
        ) from None
    if not (0 <= kept <= 1 and 0 <= size <= 1):
        raise InputError(f"the thresholds {typed!r} must lie between 0 and 1; write 0.3,0.4 or 30%,40%")
    return Thresholds(kept, size)


def is_script(field: str) -> bool:
    """The rule has suffixes of its own, so that it does not change when the language table does."""
    return field == "js" or field.lower().endswith((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"))


def is_page(field: str) -> bool:
    return field == "html" or field.lower().endswith((".html", ".htm"))


def covers(field: str) -> bool:
    return is_script(field) or is_page(field)


def names_in(field: str, text: str) -> dict[str, None]:
    """The distinct names of a field, in the order in which they first appear."""
    return _names(is_page(field), text) if covers(field) else {}


@lru_cache(maxsize=128)
def _names(is_html: bool, text: str) -> dict[str, None]:
    if is_html:
        return dict.fromkeys(_HTML_ID.findall(text))
    # No match holds a brace, so the pieces between them give the names of the whole. An edit changes few.
    found = [
        _remembered(piece) if len(piece) < _LONGEST_REMEMBERED else _declared(piece)
        for piece in text.split("}\n\n")
    ]
    return dict.fromkeys(chain.from_iterable(found))


def _declared(script: str) -> list[str]:
    return [declared or assigned for declared, assigned in _SCRIPT_NAME.findall(script)]


_remembered = lru_cache(maxsize=2048)(_declared)


def line_of_name(field: str, text: str, name: str) -> int | None:
    """The line on which a name is first declared."""
    pattern = _HTML_ID if is_page(field) else _SCRIPT_NAME
    starts = (match.start() for match in pattern.finditer(text) if name in match.groups())
    return next((text.count("\n", 0, start) + 1 for start in starts), None)


def measure(field: str, before: str, after: str, thresholds: Thresholds = PRODUCTION) -> FieldCheck:
    """Count the names and the size that a field keeps, whether or not the rule would skip it."""
    names, remaining = names_in(field, before), names_in(field, after)
    lost = tuple([name for name in names if name not in remaining])
    kept = len(names) - len(lost)
    destroyed = bool(names) and thresholds.flag(kept / len(names), len(after) / len(before))
    return FieldCheck(field, destroyed, kept, len(names), len(before), len(after), lost)


def judge_names_size(parent: Fields, output: Fields, thresholds: Thresholds = PRODUCTION) -> Judgement:
    checked, skipped = [], []
    for field in changed_fields(parent, output):
        if field not in parent:
            continue
        if reason := _why_skipped(field, parent, output):
            skipped.append((field, reason))
        else:
            checked.append(measure(field, text_of(parent, field), text_of(output, field), thresholds))
    destroyed = [check for check in checked if check.destroyed]
    verdict: Verdict
    if checked:
        verdict = "destroyed" if destroyed else "ok"
    elif any(covers(field) for field, _ in skipped):
        verdict = "skipped"
    else:  # No field that the rule covers has changed: that is a pass only if it could have judged one.
        verdict = "skipped" if all(_why_skipped(field, parent, output) for field in parent) else "ok"
    lost = sum(check.size_before - check.size_after for check in destroyed)
    return Judgement("names-size", REVISION, verdict, tuple(checked), (), tuple(skipped), lost)


def _why_skipped(field: str, parent: Fields, output: Fields) -> str | None:
    if not covers(field):
        return "neither JavaScript nor HTML"
    if field not in output and field not in CORE_FIELDS:
        return "deleted or renamed"
    text = text_of(parent, field)
    if len(text) < MIN_SIZE:
        return f"under {MIN_SIZE:,} characters"
    if len(names_in(field, text)) < MIN_NAMES:
        return f"under {MIN_NAMES} names"
    if omitted_because(output.get(field)):
        return "its new content was not recorded"
    return None
