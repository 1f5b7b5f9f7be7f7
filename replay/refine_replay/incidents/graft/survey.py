"""The pieces that an edit lost, each with where it belongs in a later version and whether it is needed there."""

import json
import re
from collections.abc import Iterator
from typing import Any

from refine_replay.checks.edit import Edit
from refine_replay.checks.loss.tracing import Tracer
from refine_replay.checks.rules import judge
from refine_replay.checks.thresholds import FEWEST_WORDS, KEPT, MOSTLY
from refine_replay.incidents.graft import stumps
from refine_replay.incidents.graft.demands import Demands, unmet_exports
from refine_replay.incidents.graft.homes import Since, plain_runs
from refine_replay.incidents.graft.limits import DOUBTFUL
from refine_replay.incidents.graft.losses import FieldLoss, Likelihood, Stretch
from refine_replay.incidents.graft.pieces import Piece
from refine_replay.incidents.graft.sheets import Sheet
from refine_replay.incidents.graft.states import RESHAPED, state_of
from refine_replay.incidents.graft.twins import Twins
from refine_replay.model.fields import Fields, changed_fields, equal_fields, omitted_because, text_of
from refine_replay.syntax.chunks import Chunk
from refine_replay.syntax.import_statements import export_of
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.modules import exports_of, imports_of, is_module
from refine_replay.syntax.names import bindings_of
from refine_replay.syntax.paths import imported_as
from refine_replay.wording import listed

WHOLE = "the whole file"
_MEANT = "the checks found no loss here, so the edit may have removed it on purpose"
_TOKEN = re.compile(r"[\w$-]+")


class Survey:
    """`losses` has what the edit took out of each field that it left as text."""

    def __init__(self, parent: Fields, output: Fields, onto: Fields) -> None:
        self.parent, self.onto = parent, onto
        self.since = Since(output, onto)
        self.pieces: list[Piece] = []
        self.losses: dict[str, FieldLoss] = {}
        self._twins: dict[tuple[str, str, str], Twins] = {}
        self._sheets: dict[str, Sheet] = {}
        self._tracer = Tracer(edit := Edit(parent, output))
        self._demands = Demands(edit)
        self._destroyed = {one.field for one in judge(parent, output, "substance").checked if one.destroyed}
        self.touched = [field for field in changed_fields(parent, onto) if field in onto]
        deleted = []
        for field, change in self._tracer.changes.items():
            if change.is_new:
                self._survey_new(field, text_of(output, field))
            elif change.is_deleted:
                deleted.append(field)
            elif isinstance(parent[field], str) and isinstance(output[field], str):
                self._survey_text(field, output[field])
            else:
                self._survey_value(field, output[field])
        self._choose(deleted)

    def twins(self, field: str, home: str, text: str) -> Twins:
        """Of the parent's field and a text that stands at `home`."""
        if field not in self._sheets:
            self._sheets[field] = Sheet(field, text_of(self.parent, field))
        if (key := (field, home, text)) not in self._twins:
            loss = self.losses.get(field)
            known = (loss.without_twin, loss.remarks, loss.marked) if loss else ()
            self._twins[key] = Twins(self._sheets[field], Sheet(home, text), *known)
        return self._twins[key]

    def _whole(self, field: str, name: str = WHOLE, **more: Any) -> Piece:
        old = self.parent.get(field, "")
        text = old if isinstance(old, str) else "" if omitted_because(old) else json.dumps(old, indent=2)
        self.pieces.append(piece := Piece(more.pop("home", field), name, field, 1, text, **more))
        return piece

    def _survey_new(self, field: str, text: str) -> None:
        if stumps.fault_of(field, "", text) and (mend := stumps.undone(field, "", text_of(self.onto, field))):
            self._whole(field, mend.title, value=mend.text)

    def _survey_value(self, field: str, written: Any) -> None:
        old, now = self.parent[field], self.onto.get(field)
        if omitted_because(old) or omitted_because(written) not in (None, "binary", "not UTF-8"):
            return
        if omitted_because(written) or not written:
            if old and now == written:
                gone = "Its new content is not text, so what the edit meant to change in it cannot be read."
                self._whole(field, value=old, displaced=gone if written else "")
            elif old:
                self._whole(field, present="it has been written anew since")
        elif isinstance(old, dict) and isinstance(written, dict) and isinstance(now, dict):
            keys = [key for key in old if key not in written and key not in now]
            if keys:
                self._whole(field, listed(keys), value={**now, **{key: old[key] for key in keys}})

    def _survey_text(self, field: str, written: str) -> None:
        old = self.parent[field]
        home = field if field in self.onto else self.since.renamed(field) or field
        now = text_of(self.onto, home)
        is_copy = any(other in self.parent for other in equal_fields(self.since.output.fields, field))
        if is_copy and field in self._destroyed and written.strip() and now == written:
            self._whole(field, value=old, home=home)
            return
        tracer = self._tracer
        if stumps.fault_of(field, old, written) or self._is_stump(field, written):
            mends = {text: self._mend(field, text) for text in {written, now}}
            if mend := mends[now]:
                self._whole(field, mend.title, home=home, value=mend.text, displaced=mend.displaced)
            elif fault := stumps.fault_of(field, old, now):
                self._whole(field, home=home, obstacle=f"mending it takes judgement: {fault.sentence()}")
                return
            mend = mends[written]
            if mend and mend.title != stumps.REST:
                written = mend.text
                tracer = Tracer(Edit(self.parent, {**self.since.output.fields, field: written}))
            elif mends[now] or not self._is_mostly_absent(field, written):
                if not mends[now]:
                    self._whole(field, stumps.REST, home=home, present="the file has been mended since")
                return
            else:
                written = ""
        if tracer.taken_out(field) or field in self._destroyed:
            self.losses[field] = FieldLoss(
                tracer, self.twins(field, field, written), self._demands, field in self._destroyed
            )

    def _mend(self, field: str, text: str) -> stumps.Mend | None:
        old = self.parent[field]
        mend = stumps.undone(field, old, text)
        text = mend.text if mend else text
        if stumps.fault_of(field, old, text) or self._is_stump(field, text):
            twins = self.twins(field, field, text)
            return stumps.regrown(twins.old, twins.new)
        return mend

    def _is_stump(self, field: str, text: str) -> bool:
        """Whether a text that the checks take for whole is only an inner part of the old one, or is no code."""
        if field not in self._destroyed or not text.strip() or 2 * len(text) > len(self.parent[field]):
            return False
        twins = self.twins(field, field, text)
        top = [one for one in twins.new.whole.children if not one.is_comment and one not in twins.stand_ins]
        inner = {twin for one, twin in twins.of.items() if one.holder != "whole" and one.kind != "whole"}
        is_fragment = bool(top) and not any(one.is_import or "default" in one.labels for one in top)
        return stumps.parses_worse(twins.old, twins.new) or (is_fragment and inner.issuperset(top))

    def _is_mostly_absent(self, field: str, written: str) -> bool:
        runs = plain_runs(self.parent[field]) - plain_runs(written)
        return len(runs) >= FEWEST_WORDS and max(self.since.copies(field, runs).values(), default=0) <= MOSTLY

    def _choose(self, deleted: list[str]) -> None:
        """An edit that shows an accident may well have meant its other removals."""
        lost = [field for field in deleted if self._is_lost_file(field)]
        chosen = {field: loss.accidents() for field, loss in self.losses.items()}
        sure = self._destroyed | {field for field in chosen if any(one.is_certain for one in chosen[field])}
        if not (sure or self.pieces or lost or any(chosen.values())):
            chosen = {field: loss.slighter() for field, loss in self.losses.items()}
        doubted = {field for field in (*chosen, *lost) if field not in sure and (sure or self.pieces)}
        meant = {
            one
            for field, loss in self.losses.items()
            for one in chosen[field]
            if field in doubted or (loss.is_explained and not one.is_certain)
        }
        unexplained = {} if sure or self.pieces else chosen
        ranks = {one: self.losses[field].likelihood(one) for field in unexplained for one in chosen[field]}
        if ranks and (not lost or max(ranks.values()).is_clean_cut):
            meant |= self._less_likely(ranks)
            doubted |= set(lost)
        self._add_related(chosen, [field for field in lost if field not in doubted], meant)
        for field in lost:
            self._deleted(field, _MEANT if field in doubted else None)
        for field, loss in self.losses.items():
            for stretch in (one for one in loss.stretches if one in chosen[field]):
                doubt = _MEANT if stretch in meant and not stretch.is_related else None
                self.pieces += self._pieces(loss, stretch, doubt)
            self._regrow_if_stuck(field, loss)
        for field in self._demands.names.keys() & self.parent.keys() & self.onto.keys():
            self._survey_links(field)

    def _less_likely(self, ranks: dict[Stretch, Likelihood]) -> set[Stretch]:
        """Where nothing shows which removal was the accident, only the likeliest is taken unasked."""
        best = max(ranks.values())
        if not any(loss.did_work for loss in self.losses.values()):
            # An edit that only removed may have had several accidents of one kind.
            best = best._replace(strands=False, words=0)
        return {one for one in ranks if ranks[one] < best}

    def _regrow_if_stuck(self, field: str, loss: FieldLoss) -> None:
        """A loss may be of lines that are no whole statement, such as the branches of an `if`."""
        own = [one for one in self.pieces if one.origin == one.field == field]
        stuck = sum(len(one.text) for one in own if one.obstacle == RESHAPED)
        if (
            loss.is_destroyed
            and not loss.twins.scars
            and all(one.chunks for one in own)
            and stuck > MOSTLY * sum(len(one.text) for one in own)
        ):
            twins = self.twins(field, field, text_of(self.onto, field))
            if (mend := stumps.regrown(twins.old, twins.new)) and not mend.displaced:
                self.pieces = [one for one in self.pieces if one not in own]
                self._whole(field, "the lost lines", value=mend.text)

    def _survey_links(self, field: str) -> None:
        """The imports and exports that the edit dropped from code which is still there."""
        old, now = self._tracer.parent.facts(field), self.since.onto.facts(field)
        own = [one for one in self.pieces if one.field == field and one.can_be_taken]
        if any(not one.chunks for one in own):
            return
        for imported in imports_of(old):
            for name in {one.local for one in imported.bindings} & self._demands.names[field]:
                if self.since.misses(field, {name}):
                    line, text = old.line_at(imported.span.start), old.text_in(imported.span)
                    self.pieces.append(Piece(field, f"import of {name}", field, line, text, imports=name))
        had, has = exports_of(old) or {}, exports_of(now) or {}
        coming = {
            label for one in own for chunk in one.chunks if chunk.holder == "whole" for label in chunk.labels
        }
        for name in sorted(unmet_exports(self.since.onto, field).intersection(had) - coming):
            local = had[name] or name
            if (
                family_of(field) == "script"
                and bindings_of(now).get(local, "import") != "import"
                and name not in has
            ):
                text = export_of(local, name)
                self.pieces.append(Piece(field, f"export of {local}", field, 1, text, appends=text))

    def _is_lost_file(self, field: str) -> bool:
        old = self.parent[field]
        if isinstance(old, str):
            return field in self._destroyed or self._tracer.loss(field).kept < KEPT
        was_moved = any(self.since.output.fields.get(other) == old for other in self._tracer.changes)
        return bool(old) and not was_moved and omitted_because(old) in (None, "binary", "not UTF-8")

    def _deleted(self, field: str, doubt: str | None) -> None:
        old = self.parent[field]
        runs = plain_runs(text_of(self.parent, field))
        copies = self.since.copies(field, runs) if runs else {}
        copy = max(copies, key=copies.__getitem__, default="")
        if field in self.onto:
            self._whole(field, present="a file of that name is there again")
        elif copies.get(copy, 0) >= DOUBTFUL:
            self._whole(field, present=f"it lives on in {copy}")
        elif omitted_because(old):
            self._whole(field, obstacle="its content is not in the snapshot; take it from the repository")
        else:
            self._whole(field, value=old, doubt=doubt)

    def _add_related(self, chosen: dict[str, list[Stretch]], files: list[str], meant: set[Stretch]) -> None:
        """Small removals that went with a loss: what called the code, and the styles and markup that it names."""
        sure = [
            (self.losses[field].old, one) for field in chosen for one in chosen[field] if one not in meant
        ]
        chunks = [(old, chunk) for old, stretch in sure for chunk in stretch.chunks]
        texts = [
            *(old.text_of(chunk) for old, chunk in chunks),
            *(text_of(self.parent, field) for field in files),
        ]
        tokens = set(_TOKEN.findall("\n".join(texts)))
        shared = {
            *map(imported_as, files),
            *(name for _, one in chunks if one.holder == "whole" for name in one.binds),
        }
        for field, loss in self.losses.items():
            own = {name for old, chunk in chunks if old is loss.old and chunk.groups for name in chunk.binds}
            imported = (one for one in loss.old.whole.children if one.is_import)
            own |= shared & set[str]().union(*(loss.old.names(one.start, one.end) for one in imported))
            is_open = family_of(field) in ("style", "page", "other") or not is_module(loss.old.facts)
            for stretch in (one for one in loss.stretches if not one.is_replaced):
                code = [chunk for chunk in stretch.chunks if not chunk.is_import]
                others = own.difference(*(chunk.binds for chunk in code))
                kept = (one for chunk in code for one in loss.twins.survivors(chunk))
                others = others.difference(*(loss.old.names(one.start, one.end) for one in kept))
                calls = any(others & loss.old.names(chunk.start, chunk.end) for chunk in code)
                if calls or (is_open and any(_is_named(chunk, tokens) for chunk in code)):
                    stretch.is_related = True
                    chosen[field].append(stretch)

    def _pieces(self, loss: FieldLoss, stretch: Stretch, doubt: str | None) -> Iterator[Piece]:
        old, field = loss.old, loss.field
        home = self.since.home_of(field, stretch)
        twins = self._twins_at(field, home) if home else None
        first = stretch.chunks[0]
        # Where its neighbours are gone, the element that it was cut out of may still be there.
        is_stranded = not (twins and twins.window(first)) and first in loss.twins.cuts and field in self.onto
        if is_stranded and (own := self._twins_at(field, field)).has_holder_of(first):
            home, twins = field, own
        parts: list[tuple[list[Chunk], tuple[str | None, ...]]] = []
        comments: list[Chunk] = []
        for chunk in stretch.chunks:
            if chunk.is_comment:
                comments += [] if twins and chunk in twins.of else [chunk]
                continue
            if chunk.is_import and not stretch.stand_ins:
                comments = []
                continue
            state = state_of(self.since, loss, chunk, twins)
            is_slight = not chunk.binds and chunk.end - chunk.start < 3
            last = parts[-1][0][-1] if parts else None
            if is_slight and last and not last.binds and last.end - last.start < 3 and parts[-1][1] == state:
                parts[-1][0].extend([*comments, chunk])
            else:
                parts.append(([*comments, chunk], state))
            comments = []
        if parts and comments and old.blanks(comments[-1].end, 1) >= old.blanks(comments[0].start - 1, -1):
            parts[-1][0].extend(comments)  # Unless they head what follows.
        for chunks, (obstacle, unsure, present) in parts:
            titles = [old.title(chunk) for chunk in chunks if not chunk.is_comment]
            text = "".join(old.lines[chunks[0].start : chunks[-1].end])
            name, line = listed(titles, 1 + (len(titles[0]) < 25)), chunks[0].start + 1
            yield Piece(
                home or field, name, field, line, text, chunks, None, obstacle, doubt or unsure, present
            )

    def _twins_at(self, field: str, home: str) -> Twins:
        mended = (one.value for one in self.pieces if one.field == home and isinstance(one.value, str))
        return self.twins(field, home, next(mended, text_of(self.onto, home)))


def _is_named(chunk: Chunk, tokens: set[str]) -> bool:
    """A style rule or an element by the classes and ids of its label, and other code by its name."""
    selected = {name for label in chunk.labels for name in re.findall(r"[.#]([A-Za-z_][\w-]*)", label)}
    is_declared = bool(chunk.groups) or chunk.holder == "whole"
    return (bool(selected) and selected <= tokens) or (is_declared and not tokens.isdisjoint(chunk.binds))
