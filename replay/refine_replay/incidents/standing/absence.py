"""Whether the code that an edit lost from a field is still absent from a part that is in use."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypeAlias

from refine_replay.incidents.standing.damage import Damage
from refine_replay.incidents.standing.today import Today
from refine_replay.model.fields import CORE_FIELDS, changed_fields, omitted_because
from refine_replay.syntax.chunks import name_uses_of
from refine_replay.syntax.entry_points import entry_points
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.outline import Declaration
from refine_replay.syntax.paths import imported_as
from refine_replay.syntax.project import Project
from refine_replay.syntax.reach import loaded_files
from refine_replay.syntax.resolution import importers_of
from refine_replay.syntax.values import find

Fate: TypeAlias = Literal["absent", "back", "rewritten", "removed", "unused", "outgrown"]

# Code is compared clause by clause, by its words alone. Shorter clauses stand in any file.
_CLAUSE = re.compile(r"[^\n;{}]+")
_WORD = re.compile(r"\w+")
_FEWEST_WORDS = 3

# Clauses come back with small changes, so a loss is back well before all of them are.
_BACK_FROM = 0.6
# A function that has its name and this share of its size again was written anew.
_REGAINED_FROM = 0.5
# A gutted file was rewritten once new code makes up this share of the loss; an entry point needs the larger one.
_REGROWN_FROM, _ENTRY_REGROWN_FROM = 0.5, 0.9
# It was also rewritten once less than this share is left of what the edit wrote.
_LEAST_REMNANT = 0.6
# Or once this many later edits have reworked the very file, and none brought the loss back.
_REWORKED_AFTER = 6


class Loss:
    def __init__(self, damage: Damage, field: str) -> None:
        self.field, self._parent, self._output = field, damage.parent, damage.output
        self._before = self._parent.facts(field)
        self._left = self._output.summary(_clauses, field)
        self._lost = _clauses(self._before) - self._left

    def fate(self, today: Today, later_edits: int) -> Fate:
        """`later_edits` counts the edits of this field since."""
        project = today.project
        if self.is_of_note:
            return "absent" if project.fields.get(self.field) is None else "back"
        if (
            omitted_because(project.fields.get(self.field)) and self._before.text
        ):  # Nothing shows that it is back.
            return "absent"
        holder = self.holder(project)
        if self.is_back(project, holder, today):
            return "back"
        if holder is None and self.field in self._output:
            return "removed"
        if holder is None:
            return "absent" if self._was_part_of(today) else "unused"
        if holder not in today.in_use:
            return "unused"
        return "rewritten" if self._is_rewritten(project, holder, later_edits) else "absent"

    def holder(self, project: Project) -> str | None:
        """The field that has what the edit left, under its own name or a new one."""
        if self.field in project:
            return self.field
        new = [field for field in project.fields if field not in self._output]
        for field in new:
            if imported_as(field) == imported_as(self.field) and family_of(field) == family_of(self.field):
                return field
        for field in new if self._left else ():
            if _share(self._left, project.summary(_clauses, field)) >= _BACK_FROM:
                return field
        return None

    def is_back(self, project: Project, holder: str | None, today: Today | None = None) -> bool:
        """In its holder or, given `today`, in any file in use that was written since or that the holder loads."""
        fields = [holder] if holder else []
        fields += loaded_files(project, holder) if holder and today else ()
        regained = [
            _clauses_in(self._before.code[slice(*piece.span)])
            for piece in self.pieces
            if any(_is_whole(piece, project.summary(_sizes, field)) for field in fields)
        ]
        if today:
            fields += filter(today.in_use.__contains__, changed_fields(self._parent.fields, project.fields))
        back = {clause for field in fields for clause in self._lost & project.summary(_clauses, field)}
        back.update(*regained)
        if not self._lost:
            return holder is not None and project.fields[holder] != self._output.fields.get(self.field)
        return _share(self._lost, back) >= _BACK_FROM

    @cached_property
    def pieces(self) -> list[Declaration]:
        """The functions and classes that the edit took away or gutted, largest first."""
        after = _sizes(self._output.facts(self.field))
        gone = [piece for piece in _named(self._before) if not _is_whole(piece, after)]
        return sorted(gone, key=_size, reverse=True)

    def absent_names(self, project: Project) -> list[str]:
        """Those that no code of the holder has now, without the ones inside them."""
        holder = self.holder(project)
        sizes = _sizes(project.facts(holder)) if holder else {}
        gone = [piece for piece in self.pieces if piece.title not in sizes]
        paths = {piece.path for piece in gone}
        outer = (
            piece for piece in gone if not any(piece.path[:n] in paths for n in range(1, len(piece.path)))
        )
        return list(dict.fromkeys(piece.name for piece in outer))

    def is_still_supplied(self, project: Project) -> bool:
        """Whether its component is still given a prop that it declares, and that only the lost code used."""
        if not (holder := self.holder(project)):
            return False
        now = project.facts(holder)
        had, has = (Counter(use.name for use in name_uses_of(side)) for side in (self._before, now))
        idle = {name for name in _WORD.findall(now.code) if has[name] <= 1 < had[name]}
        tags = (
            tag
            for user in (importers_of(project, {holder}) if idle else ())
            for tag in find(project.facts(user), "element", imported_as(holder))
            if tag.name == imported_as(holder)
        )
        return any(part.kind == "entry" and part.name in idle for tag in tags for part in tag.parts)

    @property
    def share(self) -> float:
        before = _clauses(self._before)
        return _share(before, self._lost)

    def start(self) -> int:
        """The parent's line at which the longest stretch of lost code begins."""
        best = run = (0, 0)
        for number, line in enumerate(self._before.code.split("\n"), 1):
            clauses = _clauses_in(line)
            if clauses & self._lost:
                run = (run[0] + _weight(clauses), run[1] or number)
                best = max(best, run, key=lambda stretch: stretch[0])
            elif clauses:
                run = (0, 0)
        return best[1] or 1

    @property
    def is_of_main_entry(self) -> bool:
        """The field was the app itself, or a page at its top."""
        return self.field in CORE_FIELDS or ("/" not in self.field and family_of(self.field) == "page")

    @property
    def is_of_note(self) -> bool:
        """A whole field that is no code and no file was dropped, such as `design_spec`."""
        is_code_or_file = self._before.language or {".", "/"} & set(self.field)
        return not is_code_or_file and self._output.fields.get(self.field) is None

    def _was_part_of(self, today: Today) -> bool:
        """Whether a file that the edit deleted was an entry point, or loaded by a file that is still in use."""
        parent = self._parent
        if (
            not today.in_use.entries
            or self.field in CORE_FIELDS
            or self.field in parent.derived(entry_points)
        ):
            return True
        touched = changed_fields(parent.fields, self._output.fields)
        return any(self.field in loaded_files(parent, field) for field in touched if field in today.in_use)

    def _is_rewritten(self, project: Project, holder: str, later_edits: int) -> bool:
        now = project.summary(_clauses, holder)
        is_gutted = _weight(self._lost) > _weight(self._left)
        regrown = _weight(now - self._left) / max(_weight(self._lost), 1) if is_gutted else 0
        if self.is_of_main_entry:
            return regrown >= _ENTRY_REGROWN_FROM
        is_replaced = later_edits > 1 and _share(self._left, now) < _LEAST_REMNANT
        return regrown >= _REGROWN_FROM or is_replaced or later_edits >= _REWORKED_AFTER


def _clauses(facts: Facts) -> frozenset[str]:
    return _clauses_in(facts.code)


def _clauses_in(code: str) -> frozenset[str]:
    split = map(_WORD.findall, _CLAUSE.findall(code))
    return frozenset(" ".join(words) for words in split if len(words) >= _FEWEST_WORDS)


def _weight(clauses: frozenset[str] | set[str]) -> int:
    return sum(map(len, clauses))


def _share(clauses: frozenset[str], among: frozenset[str] | set[str]) -> float:
    return _weight(clauses & among) / _weight(clauses) if clauses else 1.0


def _named(facts: Facts) -> Iterator[Declaration]:
    return (found for found in facts.declarations if found.kind in ("function", "class"))


def _is_whole(piece: Declaration, sizes: dict[str, int]) -> bool:
    return sizes.get(piece.title, 0) >= _REGAINED_FROM * _size(piece)


def _sizes(facts: Facts) -> dict[str, int]:
    return {found.title: _size(found) for found in sorted(_named(facts), key=_size)}


def _size(declaration: Declaration) -> int:
    return declaration.span.end - declaration.span.start
