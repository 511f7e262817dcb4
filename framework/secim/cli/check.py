"""``secim check``."""

from pathlib import Path
from typing import Annotated

import typer

from secim.cli.console import results_only
from secim.cli.options import Plugins
from secim.errors import join_names
from secim.notes import collecting_notes
from secim.text import counted, printable


def check(
    spec: Annotated[Path, typer.Argument(help="A TOML spec.")], plugins: Plugins = None
) -> None:
    """Validate a spec and its table, and show the plan, without fitting anything."""
    from secim.api.registry import Registry
    from secim.study.jobs import workload
    from secim.study.plan import make_plan

    with results_only(), collecting_notes():
        plan = make_plan(spec, None, Registry(plugins or ()))
    selections, fits = workload(plan)
    checks = plan.spec.checks
    extra = ["leak"] * checks.leak + [counted(checks.permutations, "permutation")] * bool(
        checks.permutations
    )
    lines = [
        ("Target", f"{plan.spec.data.target} ({plan.study.table.rows.target.described})"),
        ("Metric", plan.study.metric.name),
        ("Model", plan.study.model.name),
        ("Split", plan.design),
        *([("Cohort", counted(len(plan.cohort), "row"))] if plan.cohort else []),
        ("Selectors", join_names(plan.spec.selectors)),
        ("Checks", join_names(extra) or "none"),
        (
            "Work",
            f"{counted(selections, 'selection')} and at least {counted(fits, 'model fit')}",
        ),
        *(("Note", message) for message in plan.notes),
    ]
    for label, text in lines:
        print(f"{label:<10} {printable(text)}")
