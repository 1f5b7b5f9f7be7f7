"""What only shows when the command runs as a process."""

import os
import subprocess

import pytest

from tests.sources.faults import COMMAND


def test_a_terminal_that_lacks_a_sign_gets_its_escape(incident_file):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ran = subprocess.run([*COMMAND, "scan", incident_file], env=environment, capture_output=True)
    assert (ran.returncode, ran.stdout[:16]) == (1, rb"\u2717 destroyed")


@pytest.mark.parametrize(
    ("arguments", "stream"),
    [("scan DB", "stdout"), ("export DB", "stdout"), ("--help", "stdout"), ("scan nowhere.db", "stderr")],
)
def test_a_reader_that_leaves_early_is_neither_a_finding_nor_an_error(incident_file, arguments, stream):
    reading, writing = os.pipe()
    os.close(reading)
    words = [incident_file if word == "DB" else word for word in arguments.split()]
    ran = subprocess.run([*COMMAND, *words], **{"stderr": subprocess.PIPE, stream: writing}, text=True)
    os.close(writing)
    assert ran.returncode == 141
    assert all(line.startswith("Snapshot") for line in (ran.stderr or "").splitlines())


@pytest.mark.parametrize(
    ("typed", "offered"), [("ca", "calibrate canary"), ("scan x.db --rule s", "substance")]
)
def test_the_shell_completes_commands_and_choices(typed, offered):
    words = f"refine-replay {typed}"
    asked = {
        "_REFINE_REPLAY_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    ran = subprocess.run(COMMAND, env=os.environ | asked, capture_output=True, text=True)
    assert ran.stdout.replace("plain,", "").split() == offered.split()
