"""The demo's recorded probes and scenarios. `python -m tests.demo.test_backend` records them again."""

import json
from dataclasses import asdict
from pathlib import Path

import msgspec

from refine_replay.demo import backend
from refine_replay.verify.repair.record import rounds_of, trials_in
from refine_replay.verify.toolchain import Toolchain
from refine_replay.verify.toolchain.backend.scenario_files import Scenario
from tests.verify.tools import needs

RECORDED = Path(backend.__file__).parent / "parts/clinic_trials.json"


def from_the_sandbox():
    trials = {}
    for name, fields in backend.versions().items():
        scenario = msgspec.json.decode(fields["scenarios/register.json"], type=Scenario)
        runs = Toolchain(probe=True, scenarios=[scenario]).run(fields)
        trials[name] = [asdict(trial) for run in runs for trial in run.trials]
    return json.dumps(trials, indent=2, ensure_ascii=False) + "\n"


@needs()
def test_the_recorded_trials_are_what_the_sandbox_gives():
    assert RECORDED.read_text(encoding="utf-8") == from_the_sandbox()


def test_the_first_run_only_hides_the_error_and_the_second_mends_it():
    _, hidden, mended = backend.backend_events()
    assert (hidden.status, rounds_of(hidden).stop, rounds_of(mended).stop) == ("failed", "no-edit", "clean")
    assert "without saving" in trials_in(hidden.attempts[1])[0].note
    assert [len(trials_in(attempt)) for attempt in mended.attempts] == [3, 0, 3]


if __name__ == "__main__":
    RECORDED.write_text(from_the_sandbox(), encoding="utf-8")
