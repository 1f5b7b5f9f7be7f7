"""The process around the `refine-replay` command."""

import gc
import os
import sys


def main() -> None:
    # By default, a sixth of a short command's time goes to collecting among objects that all stay.
    gc.set_threshold(200_000, 2, 2)
    if sys.argv[1:] == ["hook", "claude-code"]:  # An agent waits for this before each write, so skip Click.
        from refine_replay_tui.agent_hook import answer_hook

        answer_hook()
        gc.freeze()
        return
    from refine_replay_tui.cli import run

    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = run()
    if sys.argv[1:2] == ["gate"]:  # A commit waits for this, and it leaves nothing to clean up.
        os._exit(status)
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
