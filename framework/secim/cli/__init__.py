"""The ``secim`` command. Each subcommand parses, calls and prints, and imports late."""

import atexit
import errno
import gc
import logging
import os
import sys

import typer

from secim.cli import apply, check, fit, init, plugins, predict, reducts, report, rules, run
from secim.cli.console import NoteHandler, say, standard_output_reserved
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
    fit.fit,
    predict.predict,
    reducts.reducts,
    rules.rules,
    plugins.plugins,
    plugins.schema,
    plugins.new_plugin,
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
    # A count of reducts can have more digits than Python prints by default.
    sys.set_int_max_str_digits(0)
    # Parallelism comes from jobs and search parts, and idle BLAS threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with standard_output_reserved():
            app(prog_name="secim")
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        sys.exit(1)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        say(f"error: cannot write {error.filename or 'the output'}: {error.strerror}")
        sys.exit(1)
    except SecimError as error:
        say(f"error: {error}")
        sys.exit(error.exit_status)
    except MemoryError:
        say("error: this machine has too little memory for that table")
        sys.exit(1)
