"""An edit, and the places where the parent's code may live on."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from refine_replay.checks.project import Edit, Project
from refine_replay.checks.substance.code import Code, Triple, code_of, triples_of, words_of
from refine_replay.checks.substance.thresholds import SMALL_APP

_IMPORT_DEPTH = 3
_MOST_FOLLOWED = 40
_MOST_NAMESAKES = 5
_MAY_IMPORT = re.compile(r"""import|require|src|href|from\s*+["']""")


class Comparison:
    """Reads and prepares a field only when it is asked for, and once."""

    def __init__(self, edit: Edit) -> None:
        self.parent, self.output, self.changes = edit.parent, edit.output, edit.changes
        self.is_small_app = len(edit.parent.fields) <= SMALL_APP

    def before(self, field: str) -> Code:
        return self.parent.derived(_code, field)

    def after(self, field: str) -> Code:
        return self.output.derived(_code, field)

    @cached_property
    def added(self) -> set[Triple]:
        """The code of the lines that the edit wrote, in any field."""
        triples: set[Triple] = set()
        for field, change in self.changes.items():
            triples.update(triples_of(words_of(code_of(field, change.added))))
        return triples

    def thinned(self, triples: set[Triple]) -> set[Triple]:
        """Those that the edit took out more often than it put them in, though a copy may stand elsewhere."""
        removed, added = self._removed_and_added
        return {triple for triple in triples if removed.get(triple, 0) > added.get(triple, 0)}

    @cached_property
    def written(self) -> set[Triple]:
        """The code of every changed field, as it is now."""
        held = [self.after(field).triples for field in self.changes if field in self.output]
        return held[0] if len(held) == 1 else set().union(*held)

    def successors(self, field: str) -> list[str]:
        """The files that a field newly imports, nearest first; for a deleted one, its importers' too."""
        return self.output.derived(self._successors, field)

    def unchanged_homes(self, field: str) -> list[str]:
        """Unchanged files that may hold a field's code: new imports, and likely duplicates."""
        if self.is_small_app:
            likely = list(self.output.fields)
        else:
            likely = [*self.successors(field), *self.output.derived(_namesakes, stem_of(field))]
        return [home for home in dict.fromkeys(likely) if home not in self.changes]

    def missing(self, field: str, triples: set[Triple]) -> set[Triple]:
        """Those of a field's triples that are found nowhere in the output."""
        gone = triples - self.written
        for home in self.unchanged_homes(field) if gone else ():
            gone = gone - self.after(home).triples
        return gone

    def importers(self, field: str) -> list[str]:
        """The changed fields that imported or named this one before the edit."""
        stem = stem_of(field)
        return [name for name, change in self.changes.items() if name != field and stem in change.removed]

    @cached_property
    def _removed_and_added(self) -> tuple[Counter[Triple], Counter[Triple]]:
        removed, added = Counter[Triple](), Counter[Triple]()
        for field, change in self.changes.items():
            removed.update(triples_of(words_of(code_of(field, change.removed))))
            added.update(triples_of(words_of(code_of(field, change.added))))
        return removed, added

    def _successors(self, output: Project, field: str) -> list[str]:
        users = [field] if field in output else [name for name in self.importers(field) if name in output]
        if not any(_MAY_IMPORT.search(self.changes[user].added) for user in users):
            return []
        had = {field, *(target for user in users for target in _imported(self.parent, user))}
        found: dict[str, None] = {}
        for _ in range(_IMPORT_DEPTH):
            targets = dict.fromkeys(target for user in users for target in _imported(output, user))
            fresh = (target for target in targets if target not in had and target not in found)
            users = list(islice(fresh, _MOST_FOLLOWED - len(found)))
            found.update(dict.fromkeys(users))
        return list(found)


def stem_of(field: str) -> str:
    """The name by which a file is imported: its folder's, for an index."""
    folder, _, name = field.rpartition("/")
    stem = name.partition(".")[0]
    is_index = stem in ("index", "__init__", "page", "route")
    return folder.rpartition("/")[2] if folder and is_index else stem or name


def _namesakes(project: Project, stem: str) -> list[str]:
    return sorted([field for field in project.fields if stem in field and stem_of(field) == stem])[
        :_MOST_NAMESAKES
    ]


def _code(project: Project, field: str) -> Code:
    return Code(field, project.text(field))


def _imported(project: Project, field: str) -> Iterator[str]:
    for imported in project.module(field).imports:
        target = project.resolve(field, imported)
        if target.kind == "local":
            yield target.field
