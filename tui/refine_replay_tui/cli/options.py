"""The arguments and options that several commands share."""

import click

from refine_replay.checks.rules import DEFAULT_RULE, RULES

db_argument = click.argument("db", type=click.Path())
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
rule_option = click.option(
    "--rule", type=click.Choice(RULES), default=DEFAULT_RULE, show_default=True, help="The rule that judges."
)
