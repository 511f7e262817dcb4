"""``secim check``."""

from pathlib import Path
from typing import Annotated

import typer

from secim.cli.console import results_only
from secim.cli.options import Plugins
from secim.errors import listed
from secim.notes import collecting_notes
from secim.report.text import counted, printable


def check(
    spec: Annotated[Path, typer.Argument(help="A TOML spec.")], plugins: Plugins = None
) -> None:
    """Validate a spec and its table, and show the plan, without fitting anything."""
    from secim.registry import Registry
    from secim.running.plan import make_plan
    from secim.running.tasks import workload

    with results_only(), collecting_notes():
        plan = make_plan(spec, None, Registry(plugins or ()))
    selections, fits = workload(plan)
    checks = plan.spec.checks
    extra = ["leak"] * checks.leak + [counted(checks.permutations, "permutation")] * bool(
        checks.permutations
    )
    lines = [
        ("Target", f"{plan.spec.data.target} ({plan.study.table.target_described})"),
        ("Metric", plan.study.metric.name),
        ("Model", plan.study.model.name),
        ("Split", plan.design),
        ("Selectors", listed(plan.spec.selectors)),
        ("Checks", listed(extra) or "none"),
        (
            "Work",
            f"{counted(selections, 'selection')} and {counted(fits, 'model fit')} to score them",
        ),
        *(("Note", message) for message in plan.notes),
    ]
    for label, text in lines:
        print(f"{label:<10} {printable(text)}")
