"""`hook`: answer a coding agent's hook."""

import click

from refine_replay_tui.agent_hook import answer_hook


@click.command("hook")
@click.argument("agent", type=click.Choice(["claude-code"]))
def command(agent: str) -> None:
    """Stop a coding agent before it loses code: answer one hook call, read from standard input.

    At PreToolUse it denies a write with a placeholder over lost code, a cut-off or debris. At Stop it judges the
    whole turn against the files as they were at UserPromptSubmit. It exits 0 whatever the call holds.

    \b
    Example, as the command of those three hooks in .claude/settings.json:
      refine-replay hook claude-code
    """
    answer_hook()
