"""The `refine-replay` command. A command's module is imported only when it runs."""

import os
import sys
from importlib import import_module

import click

from refine_replay.errors import InputError
from refine_replay_tui.cli.output import warn
from refine_replay_tui.exits import Exit

COMMANDS = (
    "open",
    "demo",
    "import",
    "scan",
    "check",
    "replay",
    "history",
    "diff",
    "triage",
    "mark",
    "calibrate",
    "canary",
    "graft",
    "recover",
    "report",
    "fixture",
    "verify",
    "gate",
    "hook",
    "trial",
    "rerun",
    "watch",
    "export",
    "forget",
    "completion",
)


class _PipeClosed(BaseException):
    """Click would turn a BrokenPipeError into exit status 1, which here means that something was found."""


class LazyCommands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except BrokenPipeError:
            raise _PipeClosed from None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise _PipeClosed from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"refine_replay_tui.cli.commands.{module}").command
        command.short_help = (command.help or "").partition("\n\n")[0]  # Wrapped, where Click would cut it.
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            if not os.path.exists(args[0]):
                raise InputError(f"{args[0]} is neither a command nor a file; see refine-replay --help")
            args = ["open", *args]
        return super().resolve_command(ctx, args)


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="refine-replay", prog_name="refine-replay")
def cli() -> None:
    """Find the AI edits that lost an app's code, and replay why they were published.

    Wherever a command reads DB, a git repository or a history file works too.

    \b
    Examples:
      refine-replay demo
      refine-replay path/to/repository

    \b
    Exit status: 0 fine, 1 something was found, 2 bad input or usage,
    3 could not tell, 70 a fault of the program.
    """


def run(args: list[str] | None = None) -> int:
    """Run one command and give its exit status, which is what the command returns."""
    try:
        return _run(args)
    except (BrokenPipeError, _PipeClosed):
        for stream in (sys.stdout, sys.stderr):  # Python flushes them once more as it ends.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return Exit.PIPE_CLOSED


def _run(args: list[str] | None) -> int:
    try:
        status = cli.main(args, prog_name="refine-replay", standalone_mode=False)
        sys.stdout.flush()
        return int(status or Exit.FINE)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return Exit.BAD_INPUT
    except click.ClickException as error:
        _complain(error.format_message(), args)
        return Exit.BAD_INPUT
    except click.Abort:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        raise
    except (InputError, OSError) as error:
        _complain(str(error), args)
        return Exit.BAD_INPUT
    except Exception:
        import traceback

        warn(traceback.format_exc() + "This is a fault of refine-replay, not of your input.", multiline=True)
        return Exit.FAULT


def _complain(message: str, args: list[str] | None) -> None:
    """An error may quote an argument, and a database URL in the wrong place holds a password."""
    for argument in sys.argv[1:] if args is None else args:
        if "://" in argument:
            from refine_replay.sources.urls import hide_passwords

            for quoted in (argument, os.path.normpath(argument), repr(argument)[1:-1]):
                message = message.replace(quoted, hide_passwords(argument))
    warn(f"error: {message}")
