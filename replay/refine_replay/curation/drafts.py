"""From a recorded refine to the files of a fixture."""

import os
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from refine_replay.checks import rules
from refine_replay.checks.verdicts import DAMAGE, RuleName
from refine_replay.curation.layout import is_fixture
from refine_replay.curation.pins import observe, rule_for
from refine_replay.curation.reading import read_fixture
from refine_replay.curation.records import CLASSES, Case, Fixture, FixtureClass, Origin, Pins
from refine_replay.curation.redaction import redact
from refine_replay.curation.trimming import trim
from refine_replay.curation.writing import render, rewrite_pins, write_files
from refine_replay.errors import InputError
from refine_replay.history.fields import Fields, StoredFields, changed_fields, resolve_sentinels
from refine_replay.history.records import Anchor, Event
from refine_replay.refine.replay import replay
from refine_replay.wording import plural, short_id

DEFAULT_CORPUS = "fixtures"
# A stand-in can, by chance, look like something that a check knows; another draw then does not.
_REDACTIONS_TRIED = 3
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


@dataclass(frozen=True, slots=True)
class Draft:
    """`files` are exactly what `write` writes; `source` says which part of the refine they hold."""

    fixture: Fixture
    files: Mapping[str, bytes]
    source: str

    @property
    def notes(self) -> list[str]:
        fixture, origin = self.fixture, self.fixture.case.origin
        notes = [f"It holds {self.source}."]
        if origin.left_out:
            notes.append(f"Left out: {plural(origin.left_out, 'field')} that no verdict needs.")
        for rule, pin in fixture.pins.rules.items():
            if rule != fixture.rule and (pin.verdict in DAMAGE) != (fixture.kind == "destroyed"):
                notes.append(f"{rule} says {pin.verdict}, and is pinned as it stands.")
        return notes

    def folder_in(self, corpus: Path, name: str = "") -> Path:
        """Without a name, one is made of the reason's first words, and numbered if it is taken."""
        if is_fixture(corpus):
            raise InputError(f"{corpus} is a fixture itself; name the folder that holds your fixtures")
        if os.path.lexists(corpus) and not corpus.is_dir():
            raise InputError(f"{corpus} is not a folder")
        if name:
            if not _NAME.fullmatch(name):
                raise InputError(f"a fixture's name is letters, digits, dots, - and _, which {name!r} is not")
            return corpus / name
        is_stock = self.fixture.reason == _stock_reason(self.fixture.kind)
        words = [] if is_stock else re.findall(r"[a-z0-9]+", self.fixture.reason.lower())[:5]
        stem = "-".join([self.fixture.kind, *words])[:60]
        folders = (corpus / (f"{stem}-{copy}" if copy > 1 else stem) for copy in count(1))
        return next(folder for folder in folders if not os.path.lexists(folder))

    def write(self, folder: Path) -> None:
        write_files(self.files, folder)


class Curator:
    """Drafts fixtures of one refine. Drafts of the same edit share one redaction."""

    def __init__(self, event: Event, anchor: Anchor | None) -> None:
        self._event, self._anchor = event, anchor
        self._observed: dict[str, Pins] = {}
        self._prepared: dict[tuple[str, bool], tuple[Case, Pins]] = {}
        self._lock = threading.Lock()

    def likely_class(self) -> FixtureClass:
        """Only a person can tell a known miss from a control, so this never says `known-miss`."""
        edits = self._edits().values()
        if any(rules.judge(edit.parent, edit.output or {}).blocks for edit in edits):
            return "destroyed"
        return "sequence" if len(self._event.attempts) > 1 or not edits else "control"

    def draft(
        self,
        kind: FixtureClass,
        reason: str = "",
        *,
        redacted: bool = True,
        rule: RuleName | None = None,
        attempt: int | None = None,
    ) -> Draft:
        with self._lock:
            source, whole = self._choose(kind, rule, attempt)
            if (source, redacted) not in self._prepared:
                case = trim(whole)
                pins = observe(case)
                self._prepared[source, redacted] = redacted_alike(case, pins) if redacted else case, pins
            case, pins = self._prepared[source, redacted]
        fixture = Fixture(kind, rule_for(kind, pins, rule), reason.strip() or _stock_reason(kind), case, pins)
        return Draft(fixture, render(fixture), source)

    def _choose(self, kind: FixtureClass, rule: RuleName | None, attempt: int | None) -> tuple[str, Case]:
        """Of the refine's outputs, the first that bears the class out, starting with what was published."""
        if kind == "sequence":
            if rule or attempt:
                raise InputError(
                    "a sequence holds every attempt, under every policy; name no rule or attempt"
                )
            return self._sequence()
        edits = self._edits()
        if attempt is not None:
            edits = {source: edit for source, edit in edits.items() if source == f"attempt {attempt}"}
        if not edits:
            what = (
                "attempt that is usable and changes anything"
                if attempt is None
                else f"usable attempt {attempt}"
            )
            raise InputError(f"{self._name} has no {what}")
        refusals = []
        for source, edit in edits.items():
            if source not in self._observed:
                self._observed[source] = observe(edit)
            try:
                rule_for(kind, self._observed[source], rule)
            except InputError as refusal:
                refusals.append(refusal)
            else:
                return source, edit
        raise refusals[0]

    def _sequence(self) -> tuple[str, Case]:
        attempts = self._event.attempts or [edit.script[0] for edit in self._edits().values()]
        if not attempts:
            raise InputError(f"{self._name} has no recorded attempt")
        return plural(len(attempts), "recorded attempt"), replace(self._case(), attempts=tuple(attempts))

    def _edits(self) -> dict[str, Case]:
        event, case = self._event, self._case()
        outputs: dict[str, Fields | None] = {"the published version": event.fields}
        if event.fields is not None and not isinstance(event.fields, StoredFields):
            outputs = {"the published version": resolve_sentinels(event.fields, case.parent)}
        if event.attempts:
            attempts = replay(event, self._anchor, event.policy).attempts
            outputs |= {f"attempt {tried.number}": tried.fields for tried in attempts}
        return {
            source: replace(case, output=output)
            for source, output in outputs.items()
            if output is not None and changed_fields(case.parent, output)
        }

    def _case(self) -> Case:
        event, anchor = self._event, self._anchor
        if anchor is None or not anchor.fields:
            raise InputError(f"{self._name} has no anchor, so there is nothing to compare it with")
        origin = Origin(event.app, event.id, anchor.id, event.policy)
        return Case(anchor.fields, request=event.request or "", scope=event.scope or (), origin=origin)

    @property
    def _name(self) -> str:
        return f"{self._event.app}/{short_id(self._event.id)}"


def redacted_alike(case: Case, pins: Pins) -> Case:
    """Redact a case, and refuse the result unless every rule and policy still says what `pins` has."""
    for _ in range(_REDACTIONS_TRIED):
        redacted = redact(case)
        if (now := observe(redacted)) == pins:
            return redacted
    changes = [
        f"{rule} says {now.rules[rule].verdict}, not {pin.verdict}"
        for rule, pin in pins.rules.items()
        if now.rules[rule] != pin
    ] or [
        f"{policy} takes other steps" for policy, pin in pins.policies.items() if now.policies[policy] != pin
    ]
    raise InputError(
        f"redaction would change a verdict ({'; '.join(changes)}), so nothing is written; "
        "if the customer's words may be committed, keep the original (--keep-original)"
    )


def reclassify(folder: Path, kind: FixtureClass, reason: str = "", rule: RuleName | None = None) -> Fixture:
    """Give a fixture another class, or the same one, and pin what the rules and policies say today."""
    old = read_fixture(folder)
    if (kind == "sequence") != (old.kind == "sequence"):
        raise InputError(
            "a sequence holds attempts and the other classes one edit, so neither becomes the other"
        )
    pins = observe(old.case)
    for policy, pin in old.pins.policies.items():
        steps = pins.policies[policy].steps
        if [replace(step, mentions=()) for step in pin.steps] == [*steps]:
            pins = replace(
                pins, policies={**pins.policies, policy: replace(pins.policies[policy], steps=pin.steps)}
            )
    # Pinning again must not move a class to another rule unasked: that would hide a regression.
    rule = rule_for(kind, pins, rule or (old.rule if kind == old.kind else None))
    given = "" if old.reason == _stock_reason(old.kind) else old.reason
    fixture = Fixture(kind, rule, reason.strip() or given or _stock_reason(kind), old.case, pins)
    rewrite_pins(fixture, folder)
    return fixture


def _stock_reason(kind: FixtureClass) -> str:
    return f"Pins {CLASSES[kind]}."
