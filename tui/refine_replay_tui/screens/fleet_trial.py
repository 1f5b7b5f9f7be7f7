"""The Fleet's page on the latest trial of a user's own guard."""

from textual.containers import Vertical

from refine_replay.model.verdicts import RuleName
from refine_replay.store.trials import Trial
from refine_replay_tui.screens.fleet_counts import Counts
from refine_replay_tui.signs import Part
from refine_replay_tui.text.fleet.trial import trial_answer, trial_table
from refine_replay_tui.widgets.reader import Reader

_HOW_TO = (
    "If you have written a guard, your own check that blocks damaging edits, a trial runs it on every published"
    " edit and shows where it differs from our rule. Start one in another terminal, and its result appears here:"
)
_COMMAND = "refine-replay trial DB --guard myapp.guard:verdict"
_ROW_OF_EXTRAS, _ROW_OF_MISSES = 3, 4


class TrialPage(Vertical):
    def __init__(self) -> None:
        self.counts = Counts("trial-counts", row=_ROW_OF_MISSES, column=1)
        self._notes = Reader(id="trial-notes", classes="panel")
        super().__init__(self.counts, self._notes, id="trial")
        self.answer: list[Part] = []

    @property
    def pane(self) -> Counts | Reader:
        return self.counts if self.counts.display else self._notes

    def show(self, trial: Trial | None, rule: RuleName) -> None:
        self.counts.display = trial is not None
        self.answer = trial_answer(trial, rule) if trial else ["No guard of yours has been tried yet."]
        notes: list[list[Part]] = [[_HOW_TO], [], [(_COMMAND, "accent")]]
        if trial:
            if self.counts.table is None and not trial.counts["missed", "all"]:
                self.counts.row = _ROW_OF_EXTRAS
            self.counts.show(trial_table(trial, rule))
            notes = [["Enter lists the edits behind a count, and Enter again replays one."], [], *notes]
        self._notes.show(notes)
