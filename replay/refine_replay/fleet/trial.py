"""Run a user's own guard on every published refine, to hold it against our rule."""

from functools import partial
from itertools import chain

from refine_replay.errors import InputError
from refine_replay.incidents.judging import judging
from refine_replay.model.verdicts import RuleName
from refine_replay.programs import ProgramError, program_named
from refine_replay.progress import Progress, no_progress
from refine_replay.store import Snapshot, code_of
from refine_replay.store.trials import GuardVerdict, published_refines, store_trial
from refine_replay.store.upkeep.workers import spread

# A guard that fails on each of the first few is at fault, and would take its whole time-out on every refine.
_FIRST_FEW = 5
_REFINES_A_JOB = 64
_NO_CODE = "the history lacks its code, or an anchor to compare it with"


def run_trial(
    snapshot: Snapshot, guard: str, rule: RuleName, timeout: float, progress: Progress = no_progress
) -> None:
    """The answers replace those of the last trial, all at once. A guard may have changed, so none is reused."""
    program_named(guard, timeout=timeout)
    judging(rule).run(snapshot, progress=progress)
    refines = published_refines(snapshot)
    ask = partial(_ask, guard=guard, rule=rule, timeout=timeout)
    verdicts = ask(snapshot, refines[:_FIRST_FEW])
    if verdicts and all(each.problem not in (None, _NO_CODE) for each in verdicts):
        raise InputError(f"the guard does not work: {verdicts[0].problem}")
    jobs = [refines[at : at + _REFINES_A_JOB] for at in range(_FIRST_FEW, len(refines), _REFINES_A_JOB)]
    for verdict in chain.from_iterable(answers for _, answers in spread(snapshot, ask, jobs)):
        verdicts.append(verdict)
        progress("Asking the guard", len(verdicts), len(refines))
    store_trial(snapshot, guard, verdicts)


def _ask(
    snapshot: Snapshot, refines: list[tuple[int, int | None]], guard: str, rule: RuleName, timeout: float
) -> list[GuardVerdict]:
    program = program_named(guard, timeout=timeout)  # By name, since this may be another process.

    def answer(event: int, anchor: int | None) -> GuardVerdict:
        parent, output = code_of(snapshot, anchor) if anchor else None, code_of(snapshot, event)
        if parent is None or output is None:
            return GuardVerdict(event, None, _NO_CODE)
        try:
            return GuardVerdict(event, program.verdict(parent, output, rule))
        except ProgramError as error:
            return GuardVerdict(event, None, str(error))

    return [answer(*refine) for refine in refines]
