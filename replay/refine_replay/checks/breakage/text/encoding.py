"""Check `encoding`: text that was readable in the anchor, and now is garbled or is no text at all."""

import re
from collections import defaultdict
from contextlib import suppress

from refine_replay.checks.breakage.text.damage import TextFault, line_of
from refine_replay.checks.edit import Change, Edit
from refine_replay.model.fields import omitted_because
from refine_replay.patterns import lazy_pattern

# What Windows, terminals and editors take UTF-8 for.
_CODECS = (
    *("cp1252", "latin-1", "cp1251", "cp1250", "cp437", "cp850", "mac-roman"),
    *("gbk", "shift_jis", "cp932", "cp949", "big5"),
)
_FOREIGN = lazy_pattern(r"[^\x00-\x7f]+")
_UNKNOWN = r"[?\ufffd\x00-\x08\x0e-\x1f]+"
_WORD = rf"(?:\w|{_UNKNOWN[:-1]})++"


class Undecodable(TextFault, frozen=True):
    check = "encoding"
    is_binary: bool

    def sentence(self) -> str:
        what = "holds NUL bytes, as UTF-16 or a binary file does" if self.is_binary else "is not valid UTF-8"
        return f"This file was text, and now {what}. Save it as UTF-8."


class Garbled(TextFault, frozen=True):
    """`codec` is what the UTF-8 was read as. It is empty if the characters were simply replaced."""

    check = "encoding"
    was: str
    now: str
    codec: str = ""

    def sentence(self) -> str:
        cause = f", as when UTF-8 is read as {self.codec}" if self.codec else ""
        now = re.sub(r"[\x00-\x1f]", lambda sign: f"\\x{ord(sign[0]):02x}", self.now)
        return f"`{self.was}` has become `{now}`{cause}. Restore the characters, and keep the file in UTF-8."

    def mended(self, before: str, after: str) -> str | None:
        """Old lines come back as they were. New ones are decoded again, if no byte of them was lost."""
        originals, lines = _by_garbled_form(before, _CODECS), []
        accented = (word for word in re.findall(r"\w++", before) if re.search("[a-z]{2}", word))
        words = {_FOREIGN.sub("?", word): word for word in accented if not word.isascii()}
        for line in after.split("\n"):
            if waiting := originals.get(_folded(line)):
                line = waiting.pop(0) if len(waiting) > 1 else waiting[0]
            elif self.codec:
                line = _FOREIGN.sub(lambda run: _decoded(run[0], self.codec), line)
            else:
                line = re.sub(_WORD, lambda word: words.get(_folded(word[0]), word[0]), line)
            lines.append(line)
        return "\n".join(lines)


def garbled(edit: Edit, change: Change) -> TextFault | None:
    field, before, after = change.field, change.before.text, change.after.text
    if (why := omitted_because(edit.output.fields.get(field))) in ("binary", "not UTF-8") and before.strip():
        return Undecodable(field, line=1, is_binary=why == "binary")
    lost = [] if change.removed.isascii() else _lost_runs(change)
    if lost and not change.added.isascii():
        codec, runs = max(
            ((one, _misread_runs(change, lost, one)) for one in _CODECS), key=lambda p: len(p[1])
        )
        for was, now in runs[:1]:
            return Garbled(field, line_of(after, now), was, now, codec)
    if lost and re.search(_UNKNOWN, change.added):
        originals = _by_garbled_form(change.removed)
        for line in change.added.split("\n"):
            for old in originals.get(_folded(line), ())[:1]:
                if (held := [run for run in lost if run in old]) and re.search(r"\w|\?\?|\ufffd", line):
                    at = old.rfind(" ", 0, old.find(held[0])) + 1
                    was, now = (side[at:].partition(" ")[0][:24] for side in (old, line))
                    if line not in before and _unknowns(line) > _unknowns(old):
                        return Garbled(field, line_of(after, line), was, now)
    if "\0" in after and before and "\0" not in before:
        return Undecodable(field, line_of(after, "\0"), is_binary=True)
    if lost and "\ufffd" in change.added and "\ufffd" not in before:
        return Garbled(field, line_of(after, "\ufffd"), lost[0], now="\ufffd")
    return None


def _lost_runs(change: Change) -> list[str]:
    """Readable characters beyond ASCII of which the changed lines now have fewer. A few speak for all."""
    runs = list(dict.fromkeys(run[:12] for run in _FOREIGN.findall(change.removed)))[:100]
    return [
        run for run in runs if change.added.count(run) < change.removed.count(run) and run not in "\ufffd？¿"
    ]


def _misread_runs(change: Change, lost: list[str], codec: str) -> list[tuple[str, str]]:
    """Up to the first byte that the codec lacks, since programs differ in what they put for that."""
    found = []
    for run in lost:
        now, cut, _ = _misread(run, codec).partition("\ufffd")
        if len(now) > bool(cut) and now in change.added and now not in change.before.text:
            found.append((run, now))
    return found


def _by_garbled_form(text: str, codecs: tuple[str, ...] = ()) -> dict[str, list[str]]:
    originals = defaultdict(list)
    for line in text.split("\n"):
        if not line.isascii():
            for form in {_FOREIGN.sub("?", line), *(_folded(_misread(line, codec)) for codec in codecs)}:
                originals[_folded(form)].append(line)
    return originals


def _folded(line: str) -> str:
    return re.sub(_UNKNOWN, "?", line)


def _unknowns(line: str) -> int:
    return sum(map(len, re.findall(_UNKNOWN, line)))


def _misread(text: str, codec: str) -> str:
    return text.encode(errors="replace").decode(codec, "replace")


def _decoded(run: str, codec: str) -> str:
    with suppress(UnicodeError):
        # Windows reads the bytes that its code page leaves undefined as control characters.
        return b"".join(one.encode("latin-1" if one < "\xa0" else codec) for one in run).decode()
    return run
