"""The reference page: ``python -m tools.make_reference > docs/reference.md``."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import distribution
from typing import Any

import typer.main

from secim.api.description import Option, options_of, paragraphs_of, shared_keys, tasks_in_words
from secim.api.metric import Metric
from secim.api.registry import HOOKS, installed
from secim.cli import app
from secim.options import Options
from secim.study.spec.schema import Checks, Data, Spec

_BUILT_IN = distribution("secim").entry_points.names

_INTRODUCTION = """\
# Reference

<!-- Generated: python -m tools.make_reference > docs/reference.md -->

[The spec](#the-spec) · [Metrics](#metrics) · [Selectors](#selectors) · [Models](#models) ·
[Splits](#splits) · [Solvers](#solvers) · [Readers](#readers) · [Commands](#commands)

`secim plugins NAME` shows the same help in a terminal, for installed plugins too. For completion in
an editor with TOML support, run `secim schema > secim.schema.json` and begin the spec with the line
`#:schema ./secim.schema.json`."""

_SELECTORS = """\
### `[selectors.NAME]`

Each is a row of the result. A selector, model or solver is a table with `use` and its options, or
just its name, wherever one is due. `grid` gives a row for each combination of its lists.

```toml
[selectors.wrapper]
use = "forward"
model = { use = "tree", max_depth = 4 }
grid.k = [5, 10]              # the rows wrapper[k=5] and wrapper[k=10]
```"""


def reference() -> str:
    """The keys of a spec, the metrics, the built-in components and the commands, as Markdown."""
    blocks = [_INTRODUCTION, *_spec(), *_metrics(), *_components(), *_commands()]
    return "\n\n".join(blocks) + "\n"


def _spec() -> Iterator[str]:
    yield "## The spec"
    yield "A TOML file, in which only `[data]` is required."
    tables = {"data", "split", "selectors", "checks"}
    yield _options(option for option in options_of(Spec) if option.key not in tables)
    yield from _section("`[data]`", Data)
    yield "### `[split]`"
    yield "One of the [splits](#splits), named by `use`; by default `kfold`."
    yield _SELECTORS
    yield from _section("`[checks]`", Checks)


def _metrics() -> Iterator[str]:
    yield "## Metrics"
    rows = [
        (
            f"`{metric.name}`",
            tasks_in_words(metric.tasks),
            "higher" if metric.greater_is_better else "lower",
            metric.needs,
            paragraphs_of(metric)[0],
        )
        for offer in installed().offers("metric")
        if issubclass(metric := offer.component, Metric) and offer.plugin in _BUILT_IN
    ]
    yield _table(["Metric", "For", "Better", "Needs from the model", "Meaning"], rows)


def _components() -> Iterator[str]:
    for kind in (kind for kind in HOOKS if kind != "metric"):
        yield f"## {kind.capitalize()}s"
        first = installed().offers(kind)[0].component
        if shared := [each for each in options_of(first) if each.key in shared_keys(first)]:
            yield f"Every {kind} has this option, besides its own."
            yield _options(shared)
        for offer in installed().offers(kind):
            if offer.plugin in _BUILT_IN:
                yield from _section(f"`{offer.component.name}`", offer.component)


def _section(heading: str, table: type[Options]) -> Iterator[str]:
    yield f"### {heading}"
    for paragraph in paragraphs_of(table):
        yield f"```text\n{paragraph}\n```" if "\n" in paragraph else paragraph
    own = (each for each in options_of(table) if each.key not in shared_keys(table))
    if options := [each for each in own if each.key != "use" or each.description]:
        yield _options(options)


def _options(options: Iterable[Option]) -> str:
    rows = [
        (
            f"`{option.key}`",
            option.values_in_words,
            "required" if option.required else _code(option.default_in_words),
            option.description,
        )
        for option in options
    ]
    return _table(["Key", "Values", "Default", "Meaning"], rows)


def _commands() -> Iterator[str]:
    yield "## Commands"
    yield (
        "Results go to standard output, and notes to standard error. The exit status is 0 when "
        "done, 2 for bad input, 130 when interrupted and 1 for any other failure. "
        "`secim --install-completion` sets up completion in your shell."
    )
    for name, command in typer.main.get_group(app).commands.items():
        yield f"### `secim {name}`"
        yield from (" ".join(each.split()) for each in (command.help or "").split("\n\n"))
        rows = [_parameter(each) for each in command.params if not getattr(each, "hidden", False)]
        yield _table(["Argument", "Default", "Meaning"], rows)


def _parameter(parameter: Any) -> tuple[str, str, str]:
    if parameter.param_type_name == "argument":
        spelling = parameter.metavar or parameter.name.upper()
    elif parameter.is_flag:
        spelling = " / ".join([*parameter.opts, *parameter.secondary_opts])
    else:
        spelling = f"{parameter.opts[0]} {parameter.metavar or 'VALUE'}"
    default = "" if parameter.default is None or parameter.default is False else parameter.default
    shown = _code(parameter.opts[0] if default is True else str(default))
    return f"`{spelling}`", "required" if parameter.required else shown, parameter.help or ""


def _code(text: str) -> str:
    return f"`{text}`" if text else ""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in [header, ["---"] * len(header), *rows]
    )


if __name__ == "__main__":
    sys.stdout.buffer.write(reference().encode())
