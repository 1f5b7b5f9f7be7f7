import click
from click.shell_completion import get_completion_class

from refine_replay_tui.exits import Exit


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> Exit:
    """Print the script that completes commands and options.

    \b
    Example:
      refine-replay completion bash >> ~/.bashrc
    """
    completion = get_completion_class(shell)
    assert completion is not None
    click.echo(
        completion(context.find_root().command, {}, "refine-replay", "_REFINE_REPLAY_COMPLETE").source()
    )
    return Exit.FINE
