"""``secim check``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from secim.cli.console import results_only
from secim.cli.options import Plugins
from secim.errors import InputError, join_names, prefixing_errors
from secim.notes import collecting_notes
from secim.text import counted, printable

if TYPE_CHECKING:
    from secim.study.plan import Plan


def check(
    spec: Annotated[Path, typer.Argument(help="A TOML spec.")], plugins: Plugins = None
) -> None:
    """Validate a spec and its table, and show the plan, without fitting anything."""
    from secim.api.registry import Registry
    from secim.study.plan import make_plan
    from secim.study.spec.loading import read_toml
    from secim.study.spec.several import parts_of

    with results_only():
        registry, tables = Registry(plugins or ()), read_toml(spec)
    with prefixing_errors(f"{spec}: "):
        parts = parts_of(tables)
    studies = (
        {f"{spec}: {part.place}": part.tables for part in parts} if parts else {str(spec): tables}
    )
    faults = []
    for name, own in studies.items():
        try:
            with results_only(), collecting_notes():
                plan = make_plan(own, None, registry, name)
        except InputError as error:
            faults.append(str(error))
            continue
        if parts:
            print(f"\n{printable(name)}")
        _show(plan)
    if faults:
        raise InputError("\n".join(faults))


def _show(plan: "Plan") -> None:
    from secim.study.jobs import workload

    selections, fits = workload(plan)
    checks = plan.spec.checks
    extra = ["leak"] * checks.leak + [counted(checks.permutations, "permutation")] * bool(
        checks.permutations
    )
    lines = [
        ("Target", f"{plan.spec.data.target} ({plan.study.table.rows.target.described})"),
        ("Metric", join_names(each.name for each in (plan.study.metric, *plan.spec.other_metrics))),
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
