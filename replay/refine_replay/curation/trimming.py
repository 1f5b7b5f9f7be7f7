"""Leave out of a many-file case the fields that its verdicts do not need."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from refine_replay.checks import rules
from refine_replay.checks.verdicts import Judgement
from refine_replay.curation.pins import observe, run_script
from refine_replay.curation.records import Case
from refine_replay.history.fields import CORE_FIELDS, SENTINEL, Fields, changed_fields, text_of
from refine_replay.refine.policies import POLICIES

MANY_FIELDS = 10
_MOST_TRIALS = 48


def trim(case: Case) -> Case:
    """The result has the same verdicts as the whole, on the same evidence."""
    changed = _changed(case)
    names = {*case.parent, *changed}
    if len(names) <= MANY_FIELDS:
        return case
    judgements = _judgements(case)
    wanted = _evidence(case, judgements)
    needed = (changed | {*CORE_FIELDS}) & names
    if case.output is not None and any(judgement.blocks for judgement in judgements):
        # Of a blocked edit, what only grew is there to be tried like any other field.
        needed -= {
            name for name in changed if len(text_of(case.output, name)) > len(text_of(case.parent, name))
        }
    trials = 0

    def holds(fields: Collection[str]) -> bool:
        nonlocal trials
        trials += 1
        smaller = _only(case, fields)
        return bool(smaller.parent) and _evidence(smaller, _judgements(smaller)) == wanted

    cited = {finding.field for judgement in judgements for finding in judgement.findings} & names
    near = needed | changed | cited
    kept = next(filter(holds, (needed, near, near | _neighbours(case, near))), names)
    chunks = [sorted(kept - needed)]
    while chunks and trials < _MOST_TRIALS:
        chunk = chunks.pop(0)
        if chunk and holds(kept - {*chunk}):
            kept = kept - {*chunk}
        elif len(chunk) > 1:
            chunks += [chunk[: len(chunk) // 2], chunk[len(chunk) // 2 :]]
    left_out = case.origin.left_out + len(names - kept)
    return replace(_only(case, kept), origin=replace(case.origin, left_out=left_out))


def _changed(case: Case) -> set[str]:
    if case.output is not None:
        return set(changed_fields(case.parent, case.output))
    outputs = [attempt.output for attempt in case.attempts if isinstance(attempt.output, Mapping)]
    written = {
        name
        for output in outputs
        for name, value in output.items()
        if value != SENTINEL and value != case.parent.get(name)
    }
    return written | ({*case.scope} & case.parent.keys())


def _judgements(case: Case) -> list[Judgement]:
    if case.output is not None:
        return [rules.judge(case.parent, case.output, rule) for rule in rules.RULES]
    attempts = [tried for policy in POLICIES for tried in run_script(case, policy).attempts]
    return [tried.judgement for tried in attempts if tried.judgement]


def _evidence(case: Case, judgements: list[Judgement]) -> object:
    """With a file left out, an import of it is a new blocker: the same verdict, for a false reason."""
    grounds = [
        (
            judgement.verdict,
            {check.field for check in judgement.checked if check.destroyed},
            {(finding.check, finding.field, finding.line) for finding in judgement.new_blockers},
        )
        for judgement in judgements
    ]
    return grounds, observe(case) if case.output is None else None


def _neighbours(case: Case, fields: Collection[str]) -> set[str]:
    """A cheap guess at what the checks would look up: files that these name, and the project's settings."""
    sides = [case.parent, case.output, *(attempt.output for attempt in case.attempts)]
    texts = [text_of(side, name) for side in sides if isinstance(side, Mapping) for name in fields]
    words = {word for text in texts for word in re.findall(r"[\w-]+", text)}

    def is_named(path: str) -> bool:
        *folders, file = path.split("/")
        stem = file.partition(".")[0]
        return not folders or (folders[-1] if stem in ("index", "__init__") else stem) in words

    return set(filter(is_named, case.parent))


def _only(case: Case, names: Collection[str]) -> Case:
    def cut(fields: Fields) -> Fields:
        return {name: fields[name] for name in fields if name in names}

    attempts = tuple(
        replace(attempt, output=cut(attempt.output)) if isinstance(attempt.output, Mapping) else attempt
        for attempt in case.attempts
    )
    output = None if case.output is None else cut(case.output)
    return replace(case, parent=cut(case.parent), output=output, attempts=attempts)
