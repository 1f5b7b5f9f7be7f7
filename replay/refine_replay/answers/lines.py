"""Find runs of lines in a text."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence


def lines_of(text: str) -> list[str]:
    """Without their ends. Only a line feed ends a line: code may hold form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []


def text_from(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def places(
    lines: list[str], sought: list[str], start: int = 0, key: Callable[[str], str] | None = None
) -> Iterator[int]:
    """Each index from `start` on at which the sought lines stand, comparing what `key` makes of them."""
    if key:
        lines, sought = list(map(key, lines)), list(map(key, sought))
    text, needle = f"\n{text_from(lines[start:])}", f"\n{text_from(sought)}"
    index, counted, at = start, 0, text.find(needle)
    while at >= 0:
        index, counted = index + text.count("\n", counted, at), at
        yield index
        at = text.find(needle, at + 1)


def matches(lines: list[str], old: list[str], new: list[str]) -> list[tuple[int, list[str]]]:
    """Where the old lines stand, with the new ones. Failing that, where all are indented by one other amount."""
    if exact := [(at, new) for at in places(lines, old)]:
        return exact
    shared = min((len(line) - len(line.lstrip()) for line in old + new if line.strip()), default=0)
    found = []
    for at in places(lines, old, key=str.lstrip):
        pairs = zip(lines[at : at + len(old)], old, strict=True)
        indents = {there.removesuffix(line[shared:]) for there, line in pairs if line.strip()}
        if len(indents) == 1 and not (indent := indents.pop()).strip():
            found.append((at, [indent + line[shared:] if line.strip() else line for line in new]))
    return found


def nearest(text: str, sought: str) -> tuple[int, str] | None:
    """The run of lines that is most like `sought`, and the number of its first line. It is never applied."""
    from difflib import get_close_matches

    lines, wanted = lines_of(text), lines_of(sought)
    where: dict[str, list[int]] = {}
    for index, line in enumerate(lines):
        if line.strip():
            where.setdefault(line.strip()[:200], []).append(index)
    keys = [(offset, line.strip()[:200]) for offset, line in enumerate(wanted) if line.strip()]
    # Only the first few lines that stand nowhere are looked for loosely, since that is slow.
    for position in [at for at, (_, key) in enumerate(keys) if key not in where][:3]:
        offset, key = keys[position]
        keys[position] = offset, next(iter(get_close_matches(key, where, 1)), key)
    votes: Counter[int] = Counter()
    for offset, key in keys:
        for index in where.get(key, [])[:50]:
            votes[max(index - offset, 0)] += len(key)
    if not votes:
        return None
    [(start, _)] = votes.most_common(1)
    return start + 1, text_from(lines[start : start + len(wanted)])
