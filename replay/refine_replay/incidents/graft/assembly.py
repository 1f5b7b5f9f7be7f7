"""Put chosen pieces into a version, with the imports, state, helpers and files that they need."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from refine_replay.checks.loss.words import words_of
from refine_replay.incidents.graft.homes import plain_runs
from refine_replay.incidents.graft.pieces import Left, Piece, Restored
from refine_replay.incidents.graft.placing import Placement, joined, place
from refine_replay.incidents.graft.states import is_bound
from refine_replay.incidents.graft.survey import WHOLE, Survey
from refine_replay.model.fields import text_of
from refine_replay.syntax.chunks import Chunk
from refine_replay.syntax.facts import facts_of
from refine_replay.syntax.import_statements import (
    destructuring_only,
    source_for,
    statement_for,
    with_more,
    with_only,
    with_source,
)
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.modules import Import, exports_of, imports_of
from refine_replay.syntax.names import bindings_of
from refine_replay.syntax.paths import imported_as
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import may_export, resolve


class Assembly:
    """`brought` has, for each field and line that is put in, the pieces that it came for."""

    def __init__(self, survey: Survey, pieces: Iterable[Piece]) -> None:
        self.survey, self.parent = survey, Project(survey.parent)
        self.changes: dict[str, Any] = {}
        self.fields = ChainMap(self.changes, survey.onto)  # type: ignore[arg-type]
        self.restored: list[Restored] = []
        self.displaced: list[Left] = []
        self.brought: defaultdict[tuple[str, str], set[Piece]] = defaultdict(set)
        self._jobs: defaultdict[tuple[str, str], list[tuple[Chunk, Piece]]] = defaultdict(list)
        self._asked: set[tuple[str, str]] = set()
        pieces = list(pieces)
        for piece in pieces:
            if piece.chunks:
                self._jobs[piece.origin, piece.field] += [(chunk, piece) for chunk in piece.chunks]
            elif piece.imports:
                self._jobs[piece.origin, piece.field] += []
            elif not piece.appends:
                self.changes[piece.field] = piece.value
                self.restored.append(Restored(piece, piece.field, piece.name))
                if piece.displaced:
                    self.displace(piece, piece.displaced)
        for piece in pieces:
            if not piece.chunks and isinstance(piece.value, str):
                self._follow_imports(piece.origin, piece.field, piece)
        while self._jobs:
            origin, home = next(iter(self._jobs))
            imports = [one for one in pieces if one.imports and one.origin == origin and one.field == home]
            _Filling(self, origin, home).fill(self._jobs.pop((origin, home)), imports)
        for piece in (one for one in pieces if one.appends):
            text = text_of(self.fields, piece.field)
            ending = "\r\n" if "\r\n" in text else "\n"
            offered, wanted = (exports_of(facts_of(piece.field, one)) or {} for one in (text, piece.appends))
            if wanted.keys() - offered.keys():  # Another piece may have brought the export along.
                self.changes[piece.field] = f"{text.rstrip()}{ending * 2}{piece.appends}{ending}"
            self.restored.append(Restored(piece, piece.field, piece.name))

    def displace(self, piece: Piece, text: str) -> None:
        why = f"these lines stood in the place of {piece.name}, and could not be kept beside it"
        self.displaced.append(Left(piece, f"the lines that replaced {piece.name}", why, text))

    def source_of(self, origin: str, home: str, imported: Import, names: list[str], piece: Piece) -> str:
        """Where an old import must lead now. What it led to is brought back if it is nowhere."""
        was = resolve(self.parent, origin, imported)
        if was.kind == "package":
            self._declare(origin, imported.source, piece)
        if was.kind != "local" or was.field not in self.parent:
            return imported.source
        now, target = Project(self.fields), was.field
        if (found := resolve(now, home, imported)).kind == "local" and home == origin and found.field in now:
            target = found.field
        elif target not in now and (successor := self._successor(target, names, home)):
            return successor
        elif target not in now:
            target = self.survey.since.renamed(target, self.parent.text(target)) or target
        for name in names:
            if name == "*" or (target in now and may_export(now, target, name)):
                continue
            if len(names) == 1 and (other := self.exporter_of(was.field, name)):
                target = other
            elif target in now and (target, name) not in self._asked:
                self._asked.add((target, name))
                top = self.survey.twins(was.field, target, now.text(target)).old.whole.children
                self._jobs[was.field, target] += [(one, piece) for one in top if name in one.labels]
        if target not in now and isinstance(self.parent.fields[target], str):
            self.changes[target] = self.parent.fields[target]
            self.restored.append(Restored(piece, target, WHOLE, is_need=True))
            self._follow_imports(target, target, piece)
        if resolve(Project(self.fields), home, imported).field == target:
            return imported.source
        return source_for(home, target)

    def _successor(self, gone: str, names: list[str], home: str) -> str | None:
        """The source from which the other users of a file that is gone take these names today."""
        onto, found = self.survey.since.onto, Counter[str]()
        for user in self.survey.touched if names and "*" not in names else ():
            if imported_as(gone) not in self.parent.text(user):
                continue
            had = (
                one
                for one in imports_of(self.parent.facts(user))
                if resolve(self.parent, user, one).field == gone
            )
            bound = {binding for one in had for binding in one.bindings if binding.name in names}
            for one in imports_of(onto.facts(user)) if bound else ():
                target = resolve(onto, user, one).field
                if (
                    bound.intersection(one.bindings)
                    and target in onto
                    and all(may_export(onto, target, name) for name in names)
                ):
                    found[source_for(home, target) if one.source.startswith(".") else one.source] += 1
        return max(found, key=found.__getitem__, default=None)

    def exporter_of(self, origin: str, name: str, *, or_default: bool = False) -> str | None:
        """The other file to which a top-level name of the parent's field has moved."""
        since, old = self.survey.since, self.parent.facts(origin)
        had = next((plain_runs(old.text_in(one.span)) for one in old.declarations if one.name == name), set())
        for other in self.survey.touched:
            text = since.onto.text(other)
            if (
                name in text
                and family_of(other) == family_of(origin)
                and not had.difference(plain_runs(text)) > had
            ):
                facts = since.onto.facts(other)
                exports = exports_of(facts) or {}
                is_exported = name in exports or (or_default and exports.get("default") == name)
                is_own = bindings_of(facts).get(name, "import") != "import" and is_exported
                if is_own and (other == origin or name not in bindings_of(self.parent.facts(other))):
                    return other
        return None

    def _follow_imports(self, origin: str, home: str, piece: Piece) -> None:
        """Of a file that has come back whole."""
        text = text_of(self.fields, home)
        for imported in imports_of(facts := Project({home: text}).facts(home)):
            statement = facts.text_in(imported.span)
            source = self.source_of(origin, home, imported, imported.names, piece)
            text = text.replace(statement, with_source(statement, imported.source, source))
        self.changes[home] = text
        for line in text.split("\n"):
            self.brought[home, line.strip()].add(piece)

    def _declare(self, origin: str, source: str, piece: Piece) -> None:
        """A package that was dropped from its manifest along with its last user."""
        package = "/".join(source.split("/")[: 1 + source.startswith("@")])
        manifest = self.parent.nearest(origin, "package.json")
        if manifest and (now := text_of(self.fields, manifest)) and f'"{package}"' not in now:
            entries = self.survey.twins(manifest, manifest, now).old.whole.descendants()
            self._jobs[manifest, manifest] += [(one, piece) for one in entries if package in one.labels][:1]


class _Filling:
    """The work on one file, with chunks of one field of the parent."""

    def __init__(self, assembly: Assembly, origin: str, home: str) -> None:
        self._assembly, self._origin, self._home = assembly, origin, home
        self._twins = assembly.survey.twins(origin, home, text_of(assembly.fields, home))
        self._old, self._new = self._twins.old, self._twins.new
        self._loss = assembly.survey.losses.get(origin)
        self._placed: dict[Chunk, Placement] = {}
        self._needers: defaultdict[Chunk, set[Piece]] = defaultdict(set)
        self._rewritten: dict[int, str] = {}
        self._respelled: dict[int, str] = {}
        self._imported: defaultdict[Import, dict[str, list[Piece]]] = defaultdict(dict)
        self._narrowed: defaultdict[Chunk, set[str]] = defaultdict(set)
        self._new_imports: dict[str, Piece] = {}

    def fill(self, wanted: list[tuple[Chunk, Piece]], imports: list[Piece]) -> None:
        for piece in imports:
            self._bring_import(piece.imports, piece)
        own = {chunk for _, piece in wanted for chunk in piece.chunks}
        for chunk, piece in wanted:
            if chunk in own or chunk not in self._twins.of:
                self._put(chunk, piece)
        for chunk, piece in wanted:
            if chunk in self._placed:
                self._bring_needs(chunk, piece)
        for imported, names in self._imported.items():
            self._import(imported, names)
        if not (self._placed or self._rewritten or self._new_imports):
            return
        assembly = self._assembly
        lines = joined(self._twins, self._placed.values(), self._rewritten, self._respelled)
        for text, source in lines:
            assembly.brought[self._home, text.strip()] |= self._needers[source] if source else set()
        texts = [text for text, _ in lines]
        if self._new_imports:
            whole = type(self._new)(self._home, "".join(texts)).whole
            at = max((one.end for one in whole.children if one.is_import), default=0)
            texts[at:at] = [f"{statement}\n" for statement in self._new_imports]
        assembly.changes[self._home] = "".join(texts)

    def _put(self, chunk: Chunk, piece: Piece, name: str = "") -> bool:
        """False if it has no place."""
        if chunk not in self._placed:
            has_moved = self._loss.has_moved if self._loss else lambda _: False
            if not (placement := place(self._twins, chunk, has_moved)):
                return False
            self._placed[chunk] = placement
            if placement.displaced:
                self._assembly.displace(piece, "".join(self._new.lines[line] for line in placement.displaced))
        self._needers[chunk].add(piece)
        if not chunk.is_comment and not any(
            chunk in other.chunks for other in self._needers[chunk] - {piece}
        ):
            is_need = chunk not in piece.chunks
            title = name or (self._old.title(chunk) if is_need else piece.name)
            self._note(piece, title, is_need, self._placed[chunk].is_guess and not is_need)
        return True

    def _note(self, piece: Piece, name: str, is_need: bool = True, is_guess: bool = False) -> None:
        self._assembly.restored.append(Restored(piece, self._home, name, is_need, is_guess))

    def _bring_needs(self, chunk: Chunk, piece: Piece) -> None:
        lines = [line for one in self._placed[chunk].insertions for line in one.lines]
        names = set[str]().union(*(self._old.names(line, line + 1) for line in lines))
        if chunk.is_import:
            return
        for name in sorted(names.difference(chunk.binds)):
            self._bring(name, chunk, piece)
        if not self._loss:
            return
        # An import that binds no name we can see, such as a style sheet or a header, may serve any code.
        for one in (one for one in self._old.whole.descendants() if one.is_import and one in self._loss.gone):
            words = [word.decode() for word in words_of(self._old.text_of(one))]
            if not any(found.bindings for found in self._imports_in(one)) and one not in self._twins.of:
                used = self._old.names(one.end, len(self._old.lines)).intersection(
                    words[-1:] if self._imports_in(one) else words[1:]
                )
                if not names.isdisjoint(words[-3:]) or not used:
                    self._put(one, piece)

    def _bring(self, name: str, user: Chunk, piece: Piece) -> None:
        """Looks outwards from the user for what declared the name in the parent."""
        for scope in user.ancestors():
            if declaration := next((one for one in scope.children if name in one.binds), None):
                self._bring_declaration(declaration, name, user, piece)
                return
            is_parameter = scope.groups and name in self._old.names(scope.start, scope.groups[0].start)
            if is_parameter and scope in self._twins.of and not self._is_known(name, user):
                self._lengthen(scope, name, piece)
        self._bring_import(name, piece)

    def _bring_import(self, name: str, piece: Piece) -> None:
        for imported in imports_of(self._old.facts) if name not in bindings_of(self._new.facts) else ():
            if any(name == binding.local.partition(".")[0] for binding in imported.bindings):
                self._imported[imported].setdefault(name, []).append(piece)
                return

    def _bring_declaration(self, chunk: Chunk, name: str, user: Chunk, piece: Piece) -> None:
        is_whole = chunk in self._placed and chunk not in self._narrowed
        if (is_whole and piece in self._needers[chunk]) or (not is_whole and self._is_known(name, user)):
            return
        is_movable = chunk.holder == "whole" and chunk not in self._placed
        if not is_whole and (chunk in self._twins.of or is_bound(self._twins, chunk)):
            if not (chunk in self._twins.of and self._lengthen(chunk, name, piece)):
                self._bring_narrowed(chunk, name, piece)
        elif is_movable and (other := self._assembly.exporter_of(self._origin, name, or_default=True)):
            is_default = not may_export(self._assembly.survey.since.onto, other, name)
            self._new_imports[statement_for(self._home, other, name, is_default=is_default)] = piece
            self._note(piece, f"import of {name}")
        elif self._put(chunk, piece):
            self._bring_needs(chunk, piece)

    def _bring_narrowed(self, chunk: Chunk, name: str, piece: Piece) -> None:
        """`const { a, b } = f()`, of which `a` is declared anew, comes back for `b` alone."""
        self._narrowed[chunk].add(name)
        text = destructuring_only(self._old.text_of(chunk), self._narrowed[chunk])
        if text and (placement := place(self._twins, chunk, beside_its_twin=True)):
            self._placed[chunk] = placement
            self._respelled |= dict.fromkeys(range(chunk.start, chunk.end), "") | {chunk.start: text}
            self._needers[chunk].add(piece)
            self._note(piece, name)
            self._bring_needs(chunk, piece)

    def _is_known(self, name: str, user: Chunk) -> bool:
        """Whether the newer text declares the name where the user will stand."""
        window = self._placed[user].window
        inner = (
            window.group.owner
            if window
            else next(self._twins.of[one] for one in user.ancestors() if one in self._twins.of)
        )
        scopes = (inner, *inner.ancestors())
        stand_ins = self._twins.stand_ins
        return bindings_of(self._new.facts).get(name) == "import" or any(
            any(name in one.binds and one not in stand_ins for one in scope.children)
            or (scope.groups and name in self._new.names(scope.start, scope.groups[0].start))
            for scope in scopes
        )

    def _lengthen(self, chunk: Chunk, name: str, piece: Piece) -> bool:
        """Gives a name back to the line that bound it, such as a list of parameters."""
        twin = self._twins.of[chunk]
        for line in (line for line in chunk.own_lines() if name in self._old.names(line, line + 1)):
            had = self._old.lines[line]
            for at in twin.own_lines()[:1] if line == chunk.start else twin.own_lines()[-1:]:
                has = self._rewritten.get(at, self._new.lines[at])
                if name.encode() in words_of(has):
                    return True
                if set(words_of(has)) < set(words_of(had)) and has.rstrip()[-1:] == had.rstrip()[-1:]:
                    longer: str | None = self._new.indent(at) + had.lstrip()
                else:
                    longer = with_more(has, had, [name])
                if longer:
                    if has.strip() not in self._old.line_counts:
                        why = f"it was changed to give `{name}` back, so check what else relies on it"
                        self._assembly.displaced.append(
                            Left(piece, f"the line that now has {name}", why, has)
                        )
                    self._rewritten[at] = longer
                    self._note(piece, name)
                return bool(longer)
        return False

    def _imports_in(self, chunk: Chunk) -> list[Import]:
        start, end = self._old.starts[chunk.start], self._old.starts[chunk.end]
        return [one for one in imports_of(self._old.facts) if start <= one.span.start < end]

    def _import(self, imported: Import, needers: dict[str, list[Piece]]) -> None:
        old, new = self._old, self._new
        line = old.facts.line_at(imported.span.start) - 1
        chunk = next((one for one in old.whole.descendants() if one.start == line), None)
        if not chunk:
            return
        is_back = chunk in self._placed and chunk.start not in self._respelled
        for name, some in needers.items():
            for piece in (one for one in some if not is_back or name == one.imports):
                self._note(piece, f"import of {name}", is_need=name != piece.imports)
        if is_back:
            return
        pieces = list(dict.fromkeys(piece for some in needers.values() for piece in some))
        wanted = [one.name for one in imported.bindings if one.local.partition(".")[0] in needers]
        source = self._assembly.source_of(self._origin, self._home, imported, wanted, pieces[0])
        earlier = old.facts.text_in(imported.span)
        # One statement may be two imports, of values and of types.
        names = {
            name for other, more in self._imported.items() if other.span == imported.span for name in more
        }
        for other in self._joinable(chunk, imported, source):
            first, last = new.facts.line_at(other.span.start) - 1, new.facts.line_at(other.span.end - 1)
            has = new.facts.text_in(other.span)
            if longer := with_more(has, earlier, names):
                self._rewritten |= dict.fromkeys(range(first, last), "")
                self._rewritten[first] = "".join(new.lines[first:last]).replace(has, longer, 1)
                for text in longer.split("\n"):
                    self._assembly.brought[self._home, text.strip()].update(pieces)
                return
        statement = with_source(with_only(earlier, names), imported.source, source)
        placement = place(self._twins, chunk, beside_its_twin=True)
        if placement:
            self._placed[chunk] = placement
            self._needers[chunk].update(pieces)
            self._respelled |= dict.fromkeys(range(chunk.start, chunk.end), "")
            self._respelled[chunk.start] = old.text_of(chunk).replace(earlier, statement, 1)
        else:
            self._new_imports[statement] = pieces[0]

    def _joinable(self, chunk: Chunk, imported: Import, source: str) -> list[Import]:
        """The newer imports that can take an old one's names, its own remains first."""
        loss, is_at_home = self._loss, self._origin == self._home
        # The lines of an edit that rewrote the file stay as it wrote them.
        if loss and (
            loss.is_rewritten or (is_at_home and chunk in loss.gone and chunk not in self._twins.of)
        ):
            return []
        others = (one for one in imports_of(self._old.facts) if one.span != imported.span)
        apart = {name for one in others for name in one.bindings}
        found = [
            one
            for one in imports_of(self._new.facts)
            if one.source == source and not apart.issuperset(one.bindings)
        ]
        return sorted(found, key=lambda one: set(imported.bindings).isdisjoint(one.bindings))
