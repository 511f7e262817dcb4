"""The ``secim`` command. Each subcommand parses, calls and prints, and imports late."""

import atexit
import gc
import io
import logging
import os
import sys

import typer

from secim.cli import apply, check, init, new_plugin, plugins, reducts, report, run, schema
from secim.cli.console import NoteHandler, say
from secim.errors import SecimError
from secim.notes import log

app = typer.Typer(
    help="Feature selection with scores you can trust, and all the reducts of a table.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    init.init,
    check.check,
    run.run,
    report.report,
    apply.apply,
    reducts.reducts,
    plugins.plugins,
    schema.schema,
    new_plugin.new_plugin,
):
    app.command()(command)


def main() -> None:
    """Run the command line, and turn a failure into its message and exit status."""
    log.addHandler(NoteHandler())
    log.setLevel(logging.INFO)
    # Numba's import makes a million objects that all stay. Searching them for garbage, as they
    # appear and again at exit, would take a third of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Parallelism comes from tasks and search parts, and idle BLAS threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="secim")
    except SecimError as error:
        say(f"error: {error}")
        sys.exit(error.exit_status)
    except MemoryError:
        say("error: this machine has too little memory for that table")
        sys.exit(1)
