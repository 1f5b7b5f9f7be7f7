"""Placeholders: a new remark such as "rest unchanged", standing where code was. It needs loss beside it."""

import re
from bisect import bisect
from collections import Counter
from functools import cache, lru_cache
from itertools import count
from typing import Literal

from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Change
from refine_replay.checks.substance.code import code_of, comment_syntax, triples_of, words_of
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.checks.substance.loss import Loss, first_lost_line
from refine_replay.checks.substance.thresholds import MIN_BESIDE_PLACEHOLDER, MIN_LOST_WHOLE, NEAR_PLACEHOLDER
from refine_replay.model.verdicts import Finding
from refine_replay.wording import percent

CHECK = "placeholder"

_MOST_NAMED = 5
_LONGEST_REMARK = 200
_SHORTEST_LANDMARK = 12
_MOSTLY = 0.5

_SET_OFF = re.compile(r"[\s*_#>-]*+(?:[\[(<…（【]|\.\.\.|//|/\*)")
# An ellipsis means the same in every language.
_PHRASES = (
    r"^\W*?(?:\.\.\.|…)",
    # English
    r"unchanged|\bomitted|for brevity|\btruncated|as before|same as (?:above|previous|original)",
    r"(?:remains?|stays?|keeps?|kept) (?:exactly )?(?:the same|as.is|intact)",
    r"\b(?:is|are) (?:exactly )?the same\W*$|^\W*(?:etc|and so on)\W*$",
    r"(?<!would )\b(?:go(?:es)?|continues?) here|\bkeep (?:\w+ ){0,2}?(?:existing|rest)",
    r"^\W*(?:the )?(?:rest|remainder) of\b",
    # French, Spanish, Portuguese, Italian
    r"\binchang|comme avant|sans changement|ne change(?:nt)? pas|\b(?:reste|resto) d\w+ (?:cod|cód)",
    r"sin cambios|no cambian?\b|sem (?:altera|mudan)|não muda|inalterad|\bomitid|como antes",
    r"(?:permanece|sigue|continua|queda)\w* (?:igua|o mesmo)|invariat|come prima",
    # German, Dutch, Polish, Turkish, Indonesian, Vietnamese
    r"unverändert|\brest de[sr]|wie (?:zuvor|bisher|vorher|gehabt)|bleibt gleich",
    r"ongewijzigd|\brest van|bez zmian|\breszta|geri kalan|değişmedi|aynı kal|mevcut kod",
    r"tetap sama|tidak berubah|giữ nguyên|không đổi",
    # Swedish, Danish, Norwegian, Finnish, Czech, Hungarian, Romanian, Greek, Hebrew, Persian, Thai
    r"oförändra|uændre|uendre|\bresten a[fv]|ennallaan|beze změn|\bzbytek|változatlan|neschimbat|\brestul",
    r"υπόλοιπ|αμετάβλητ|ללא שינוי|שאר ה|بدون تغییر|بقیه|เหมือนเดิม|ส่วนที่เหลือ",
    # Russian, Ukrainian, Chinese, Japanese, Korean, Arabic, Hindi
    r"без изменени|без змін|\bрешта|不变|不變|省略|现有代码|保持原|其他代码|同上|変更なし|そのまま",
    r"생략|변경 없|دون تغيير|अपरिवर्तित",
)
# An ordinary comment says these too, and is then followed by the new code that it describes.
_LOOSE_PHRASES = (
    r"(?:\.\.\.|…)\W*$|\b(?:rest|remainder) of\b|no changes?\b|\bkeep (?:\w+ ){0,2}?other",
    r"\b(?:existing|previous|original|remaining|other) (?:\w+ ){0,3}?"
    r"(?:code|content|logic|implementation|functions|methods|imports|styles|routes|handlers|markup|here)\b",
    r"\b(?:le reste|[eio]l? resto)\b|\breste d[ue]|\bresto d[eoa]|\brestante|\bidentiques?\b",
    r"\bexist[ae]nte?s?\b|\besistent|restliche|bestehende|bestaande|còn lại|остальн|существующ",
    r"其余|其餘|原有|原来的|其他部分|既存の|残りの|기존|나머지|동일|باقي|بقية|बाकी",
)


def placeholders(comparison: Comparison, loss: Loss) -> list[Finding]:
    change = comparison.changes[loss.field]
    if not loss.gone and "import" not in change.removed:
        return []
    remarks = _new_remarks(change)
    if not remarks:
        return []
    old = list(map(str.strip, code_of(loss.field, change.before).split("\n")))
    new = list(map(str.strip, code_of(loss.field, change.after).split("\n")))
    landmarks = _landmarks(old, new)
    gaps: dict[int, tuple[int, str]] = {}
    for index, remark in remarks:
        gaps.setdefault(bisect(landmarks, (index, -1)), (index, remark))
    findings = []
    for gap, (index, remark) in gaps.items():
        (new_start, old_start), (new_end, old_end) = landmarks[gap - 1], landmarks[gap]
        had, has = "\n".join(old[old_start + 1 : old_end]), "\n".join(new[new_start + 1 : new_end])
        if _is_lost(comparison, loss.field, words_of(had), words_of(has)):
            line = next(number for number in range(old_start + 1, old_end) if old[number]) + 1
            message = (
                f"“{remark[:80]}”, on line {index + 1} of the output, stands where {len(had):,} characters "
                "of code were. Write that code out in full."
            )
            findings.append(Finding(CHECK, "blocker", loss.field, line, message, in_parent=True))
            if len(findings) == _MOST_NAMED:
                break
    if not findings and _has_shrunk(comparison, loss):
        index, remark = remarks[0]
        message = (
            f"“{remark[:80]}” is new on line {index + 1} of the output, and {percent(loss.share)} of the field's "
            "code is gone. Write that code out in full."
        )
        line = first_lost_line(comparison, loss)
        findings.append(Finding(CHECK, "blocker", loss.field, line, message, in_parent=True))
    return findings


def _has_shrunk(comparison: Comparison, loss: Loss) -> bool:
    """A model that abridges a field does not always leave its remark on the very spot."""
    if loss.share < NEAR_PLACEHOLDER or loss.words < MIN_LOST_WHOLE:
        return False
    had, has = comparison.before(loss.field).words, comparison.after(loss.field).words
    return len(has) < (1 - NEAR_PLACEHOLDER) * len(had) and not comparison.successors(loss.field)


def _new_remarks(change: Change) -> list[tuple[int, str]]:
    """The added lines that read like a placeholder, each with its index in the output."""
    syntax = comment_syntax(change.field)
    if syntax and not any(mark in change.added for mark in ("//", "*", "#", "--", "...", "…", '""')):
        return []
    is_prose = syntax is None and language_of(change.field) != "json"
    fresh = set(Counter(change.added.split("\n")) - Counter(change.removed.split("\n")))
    lines, codes = change.after.split("\n"), code_of(change.field, change.after).split("\n")
    remarks = []
    for index, (line, code) in enumerate(zip(lines, codes, strict=True)):
        if line not in fresh or (line == code and not is_prose and "..." not in line and "…" not in line):
            continue
        stripped = code.strip()
        is_bare = is_prose or stripped.startswith(("... ", "…", "[...", "(...")) or stripped in ("...", "")
        remark = (line if is_bare else _comment_in(line, code)).strip()
        # Prose uses the same phrases in earnest, so there a placeholder is set off by brackets or dots.
        if not 0 < len(remark) < _LONGEST_REMARK or (is_prose and not _SET_OFF.match(remark)):
            continue
        if not (wording := _wording(remark.lower())):
            continue
        following = "".join(codes[index + 1 : index + 2]).strip()
        if wording == "plain" or len(words_of(following)) < 2 or following in change.before:
            remarks.append((index, remark))
    return remarks


@lru_cache(maxsize=256)
def _wording(remark: str) -> Literal["plain", "loose"] | None:
    if not _placeholder().search(remark):
        return None
    return "plain" if re.search("|".join(_PHRASES), remark) else "loose"


def _comment_in(line: str, code: str) -> str:
    """What `line` has beyond its `code`."""
    start = _shared_length(line, code)
    return line[start : len(line) - _shared_length(line[start:][::-1], code[start:][::-1])]


def _shared_length(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(one), len(other)))


def _landmarks(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The lines that each side has once, as (index in `new`, index in `old`), between the two ends."""
    in_old, in_new = Counter(old), Counter(new)
    places = dict(zip(old, count()))
    shared = [
        (index, places[line])
        for index, line in enumerate(new)
        if len(line) >= _SHORTEST_LANDMARK and in_old.get(line) == in_new[line] == 1
    ]
    return [(-1, -1), *shared, (len(new), len(old))]


def _is_lost(comparison: Comparison, field: str, had: list[bytes], has: list[bytes]) -> bool:
    if len(had) - len(has) < max(MIN_BESIDE_PLACEHOLDER, 0.3 * len(had)):
        return False
    triples = set(triples_of(had)) - set(triples_of(has))
    gone = comparison.missing(field, triples)
    if len(gone) >= max(MIN_BESIDE_PLACEHOLDER, _MOSTLY * len(triples)):
        return True
    # Near copies survive in each other, all but what told them apart.
    is_thinned = comparison.before(field).is_repetitive and not comparison.successors(field)
    return is_thinned and len(comparison.thinned(triples)) > _MOSTLY * len(triples) and bool(gone)


@cache
def _placeholder() -> re.Pattern[str]:
    return re.compile("|".join((*_PHRASES, *_LOOSE_PHRASES)))
