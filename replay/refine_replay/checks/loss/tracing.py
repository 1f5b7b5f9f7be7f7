"""Where each changed field's code went. Every sign of loss starts from this.

Code is *kept* or *moved* where its runs of words stand in the field, in lines that the edit wrote, or in a file that
the field now imports. It is *rewritten* where only its skeleton, or the terms that it alone used, are found again.
The rest is *lost*.
"""

from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from refine_replay.checks import thresholds
from refine_replay.checks.edit import Edit
from refine_replay.checks.loss.words import Code, Run, runs_of, terms_of, words_of
from refine_replay.checks.thresholds import FEWEST_WORDS, MOSTLY, NOTABLE, WIPED
from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.caching import recent
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.hunks import hunks_between
from refine_replay.syntax.outline import Declaration
from refine_replay.syntax.paths import imported_as
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import imported_files

# Lost code shares phrases with what survives, so a stretch of it has short gaps.
_STRETCH = lazy_pattern(rb"\x01++(?:\x00{1,24}+\x01++)*+")


@dataclass(frozen=True, slots=True)
class Loss:
    """The runs of one field that are found nowhere. Less what was rewritten, they are `share` of its code."""

    field: str
    gone: Set[Run] = frozenset()
    share: float = 0.0
    characters: int = 0
    words: int = 0

    @property
    def kept(self) -> float:
        return 1 - self.share


class Tracer:
    """Reads a field only when it is asked about, and once."""

    def __init__(self, edit: Edit) -> None:
        self.parent, self.output, self.changes = edit.parent, edit.output, edit.changes
        self.deleted = edit.deleted
        self._changed_runs: dict[str, tuple[Counter[Run], Counter[Run]]] = {}
        self._by_skeleton: dict[str, dict[bytes, list[tuple[str, Declaration]]]] = {}

    def before(self, field: str) -> Code:
        return self.parent.derived(_code, field)

    def after(self, field: str) -> Code:
        return self.output.derived(_code, field)

    def taken_out(self, field: str) -> Counter[Run]:
        """The runs that a field now has fewer of."""
        return self._removed_and_added(field)[0]

    def put_in(self, field: str) -> Counter[Run]:
        return self._removed_and_added(field)[1]

    @cached_property
    def written(self) -> set[Run]:
        """The runs that any field now has more of. Lines that merely stand in a changed file are not among them."""
        return set[Run]().union(*map(self.put_in, self.changes))

    def loss(self, field: str) -> Loss:
        taken_out = self.taken_out(field).keys()
        if len(taken_out) < FEWEST_WORDS or len(gone := taken_out - self.written) < FEWEST_WORDS:
            return Loss(field)
        before = self.before(field)
        gone = (gone & before.runs.keys()) - self.after(field).runs.keys()
        share = before.share_of(gone) if len(gone) >= FEWEST_WORDS else 0.0
        if share >= NOTABLE:
            gone = self._less_reworded(field, self.missing(field, gone))
            share = before.share_of(gone) * (1 - self.rewritten(field, gone))
        return self.measured(field, gone, share)

    def lost_lines(self, field: str) -> Loss:
        """The measure of a loss that is known from its effects, and too small to be traced by its words."""
        change = self.changes[field]
        old, new = (Counter(side.splitlines(keepends=True)) for side in (change.removed, change.added))
        size = sum(map(len, (old - new).elements()))
        return Loss(
            field, share=size / len(change.before.text) if size else change.is_deleted, characters=size
        )

    def measured(self, field: str, gone: Set[Run], share: float) -> Loss:
        before = self.before(field)
        return Loss(field, gone, share, round(share * before.size), round(share * len(before.words)))

    def missing(self, field: str, runs: Set[Run]) -> set[Run]:
        """Those of a field's runs that are found nowhere in the output."""
        gone = {run for run in runs if run not in self.written}
        for home in (field, *self.homes(field)) if gone else ():
            there = self.after(home).runs  # To subtract its keys would go through all of them.
            gone = {run for run in gone if run not in there}
        return gone

    def homes(self, field: str) -> list[str]:
        """Files that held some of a field's code already, and that now stand in for it."""
        return self.output.derived(self._homes, field)

    def heirs(self, field: str) -> list[str]:
        """The field itself, and the files in which the edit may have written its code anew."""
        is_deleted = self.changes[field].is_deleted
        new = (name for name, change in self.changes.items() if change.is_new and is_deleted)
        return list(
            dict.fromkeys([field, *new, *(one for one in self.successors(field) if one in self.changes)])
        )

    def successors(self, field: str) -> list[str]:
        """The files that a field newly imports, nearest first; for a deleted one, those that its importers do."""
        return self.output.derived(self._successors, field)

    def rewritten(self, field: str, gone: Set[Run]) -> float:
        """Of the terms that only this code used, the share that the field's heirs use. A handful prove little."""
        before = self.before(field)
        own = terms_of(before.words_among(gone)) - terms_of(before.words_among(before.runs.keys() - gone))
        unused = own.difference(*(terms_of(self.after(heir).words) for heir in self.heirs(field)))
        return (len(own) - len(unused)) / (len(own) + FEWEST_WORDS)

    def twins(self, field: str) -> Iterator[tuple[Declaration, str, Declaration]]:
        """The parent's declarations that stand in new words in an heir: renamed, minified or translated."""
        heirs = {heir: fresh for heir in self.heirs(field) if (fresh := self._fresh(heir))}
        before = self.before(field)
        untaken: dict[bytes, list[tuple[str, Declaration]]] = {}
        for found in [before.whole, *before.facts.declarations] if heirs else ():
            if (skeleton := before.skeleton(found.span)) not in untaken:
                untaken[skeleton] = [twin for fresh in heirs.values() for twin in fresh.get(skeleton, ())]
            if alike := untaken[skeleton]:
                heir, twin = alike.pop()
                had, has = before.words_in(found.span), self.after(heir).words_in(twin.span)
                # In bytes too, for the languages that are written without spaces.
                if any(size(has) >= thresholds.SAME_LENGTH * size(had) for size in (len, _bytes_in)):
                    yield found, heir, twin

    def first_lost_line(self, loss: Loss) -> int:
        """The parent's line on which the longest stretch of lost code starts."""
        before = self.before(loss.field)
        is_gone = bytes(map(loss.gone.__contains__, before.in_order))
        longest = max(_STRETCH.finditer(is_gone), key=lambda stretch: stretch[0].count(1), default=None)
        # The first two words of the first lost run may well be the last two that survive.
        return before.facts.line_at(before.offset_of_word(longest.start() + 2)) if longest else 1

    def _fresh(self, field: str) -> dict[bytes, list[tuple[str, Declaration]]]:
        """The output's declarations that have new words, by their skeleton, last first."""
        if field not in self._by_skeleton:
            after, known = self.after(field), self.before(field).runs.keys()
            fresh = self._by_skeleton[field] = {}
            for found in reversed([after.whole, *after.facts.declarations]):
                skeleton = after.skeleton(found.span)
                if len(skeleton) >= thresholds.SHORTEST_SKELETON and not after.runs_in(found.span) <= known:
                    fresh.setdefault(skeleton, []).append((field, found))
        return self._by_skeleton[field]

    def _less_reworded(self, field: str, gone: set[Run]) -> set[Run]:
        before = self.before(field)
        return gone.difference(*(before.runs_in(found.span) for found, _, _ in self.twins(field)))

    def _removed_and_added(self, field: str) -> tuple[Counter[Run], Counter[Run]]:
        if field not in self._changed_runs:
            old, new = self.before(field).text, self.after(field).text
            removed, added = Counter[Run](), Counter[Run]()
            for hunk in hunks_between(old, new):
                removed.update(_runs_around(old, hunk.old_start, hunk.old_end))
                added.update(_runs_around(new, hunk.new_start, hunk.new_end))
            self._changed_runs[field] = (
                (removed - added, added - removed) if old and new else (removed, added)
            )
        return self._changed_runs[field]

    def _homes(self, output: Project, field: str) -> list[str]:
        runs, stem = self.before(field).runs.keys(), imported_as(field)
        # Any file shares some boilerplate with any other. One that the field now imports must share more than that.
        homes = [
            home
            for home in self.successors(field)
            if len(runs & (has := self.after(home).runs.keys())) > NOTABLE * min(len(runs), len(has))
        ]
        # With no import to show it, only a copy stands in, and never for a file that is left there wiped.
        if self.changes[field].is_deleted:
            copies = [other for other in output.fields if stem in other and imported_as(other) == stem]
        else:
            copies = list(self.changes) if len(self.after(field).runs) >= WIPED * len(runs) else []
        copies = [other for other in copies[: thresholds.MOST_IMPORTS_FOLLOWED] if other != field]
        return homes + [
            other for other in copies if len(runs & self.after(other).runs.keys()) > NOTABLE * len(runs)
        ]

    def _successors(self, output: Project, field: str) -> list[str]:
        users = [field]
        if field not in output:
            stem = imported_as(field)
            users = [
                name for name, change in self.changes.items() if name in output and stem in change.removed
            ]
        had = {field, *(target for user in users for target in imported_files(self.parent, user))}
        found: dict[str, None] = {}
        for _ in range(thresholds.IMPORT_DEPTH):
            targets = dict.fromkeys(target for user in users for target in imported_files(output, user))
            fresh = (target for target in targets if target not in had and target not in found)
            users = list(islice(fresh, thresholds.MOST_IMPORTS_FOLLOWED - len(found)))
            found.update(dict.fromkeys(users))
        return list(found)


def is_mostly(some: Set[Run], runs: Set[Run]) -> bool:
    return len(some & runs) > MOSTLY * len(runs)


def _runs_around(code: str, start: int, end: int) -> Iterator[Run]:
    """With the two words on either side, so that the runs which cross into a stretch are counted with it."""
    lead, tail = words_of(code[max(start - 200, 0) : start])[-2:], words_of(code[end : end + 200])[:2]
    return iter(runs_of([*lead, *words_of(code[start:end]), *tail]))


def _bytes_in(words: list[bytes]) -> int:
    return sum(map(len, words))


def _code(project: Project, field: str) -> Code:
    facts = project.facts(field)
    return _code_of(facts, facts.text)


@recent(600_000)
def _code_of(facts: Facts, _text: str) -> Code:
    """One edit's output is soon another's parent."""
    return Code(facts)
