"""The ``secim`` command. Each subcommand parses, calls and prints, and imports late."""

import logging
import sys

import typer

from secim.cli import check, plugins, reducts, run
from secim.cli.console import NoteHandler, say
from secim.errors import SecimError
from secim.notes import log

app = typer.Typer(
    help="Feature selection with scores you can trust, and all the reducts of a table.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run.run)
app.command()(check.check)
app.command()(reducts.reducts)
app.command()(plugins.plugins)


def main() -> None:
    """Run the command line, and turn a failure into its message and exit status."""
    log.addHandler(NoteHandler())
    log.setLevel(logging.INFO)
    try:
        app(prog_name="secim")
    except SecimError as error:
        say(f"error: {error}")
        sys.exit(error.exit_status)
