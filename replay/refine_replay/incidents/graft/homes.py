"""What became of a field and its code between the edit and the version that is grafted onto."""

from functools import cached_property

from refine_replay.checks.loss.words import Code, Run
from refine_replay.checks.thresholds import MOSTLY
from refine_replay.incidents.graft.limits import FAMILIAR, SURROUNDINGS
from refine_replay.incidents.graft.losses import Stretch
from refine_replay.incidents.graft.sheets import is_telling
from refine_replay.model.fields import Fields, changed_fields
from refine_replay.syntax.facts import facts_of
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.names import bindings_of, uses_of
from refine_replay.syntax.paths import imported_as
from refine_replay.syntax.project import Project


class Since:
    def __init__(self, output: Fields, onto: Fields) -> None:
        self.output, self.onto = Project(output), Project(onto)

    @cached_property
    def changed(self) -> list[str]:
        return [field for field in changed_fields(self.output.fields, self.onto.fields) if field in self.onto]

    def home_of(self, field: str, stretch: Stretch) -> str | None:
        """The file that now has the code which stood around a stretch, or that misses its names."""
        around = set(stretch.surroundings)
        is_top = stretch.chunks[0].holder == "whole"
        names = {name for chunk in stretch.chunks for name in chunk.binds} if is_top else set()
        scores = {}
        for other in [field, *self._kin(field)] if field in self.onto else self._kin(field):
            lines = self.onto.derived(_lines, other)
            if other != field and around & lines:
                lines = lines - self.output.derived(_lines, other)
            # A line or two, such as "use client", do not show that another file is the place.
            share = len(around & lines) / max(len(around), 1 if other == field else SURROUNDINGS // 2)
            is_marked = bool(lines.intersection(stretch.stand_ins))
            is_own = other == field and (is_top or is_marked or not around)
            if share >= FAMILIAR or is_own or (names and around & lines):
                marks = is_marked + 2 * self.misses(other, names)
                if marks or share >= FAMILIAR or other == field:
                    scores[other] = marks + share + (other == field) * (1 if is_top else FAMILIAR) * 0.99
        return max(scores, key=scores.__getitem__, default=None) or (self.renamed(field) if is_top else None)

    def misses(self, field: str, names: set[str]) -> bool:
        facts = self.onto.facts(field)
        return bool(names and uses_of(facts, names.difference(bindings_of(facts))))

    def renamed(self, field: str, text: str = "") -> str | None:
        """The new file that has most of a field which is gone, or its name and some of it."""
        lines = _telling(text or self.output.text(field))
        shares = {
            other: len(lines & self.onto.derived(_lines, other)) / max(len(lines), 1)
            for other in self._kin(field)
            if other not in self.output
        }
        found = [
            other
            for other, share in shares.items()
            if share > MOSTLY
            or (imported_as(other) == imported_as(field) and (share >= FAMILIAR or not lines))
        ]
        return max(found, key=shares.__getitem__, default=None)

    def copies(self, field: str, runs: set[Run]) -> dict[str, float]:
        """For each file, the share of these runs that was written into it since."""
        return {
            other: len(runs & self.onto.derived(self._written, other)) / len(runs)
            for other in self.changed
            if family_of(other) == family_of(field) or family_of(other) in ("page", "component")
        }

    def _kin(self, field: str) -> list[str]:
        return [other for other in self.changed if other != field and family_of(other) == family_of(field)]

    def _written(self, onto: Project, field: str) -> set[Run]:
        return plain_runs(onto.text(field)) - plain_runs(self.output.text(field))


def plain_runs(text: str) -> set[Run]:
    """Read without a grammar, since every file that changed is asked."""
    return set(Code(facts_of("", text)).in_order)


def _lines(project: Project, field: str) -> set[str]:
    return {line.strip() for line in project.text(field).split("\n")}


def _telling(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n") if is_telling(line)}
