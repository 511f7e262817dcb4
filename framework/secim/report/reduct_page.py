"""The reducts or the rules of a table, as one HTML page that needs nothing else."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path

from secim.io.files import write_text
from secim.reducts.api import Discernibility
from secim.reducts.options import EncodingOptions
from secim.reducts.results import Answer, Reducts, Rules
from secim.report.figures import reducts
from secim.report.reducts import cut_points, proof
from secim.report.rendering import render
from secim.report.tables import TextTable
from secim.text import counted, label_of

_MAX_COLUMNS = 30
_MAX_LISTED = 20
_EXACT_BELOW = 10**24


_MISSING = {"value": "each is a value of its own", "any": "each matches any value"}
_PRESERVED = {
    "pairs": "every pair of rows that the table tells apart",
    "decision": "each row's set of possible classes",
    "positive": "the rows that are in no conflict",
}


@dataclass(frozen=True)
class Method:
    """What produced an answer."""

    command: str
    facts: dict[str, str]
    cuts: TextTable | None


def method_of(table: Discernibility, answer: Answer, command: str) -> Method:
    """Describe the rows, and how they were compared."""
    if (coded := table.table) is None:
        return Method(command, {"Input": "a file of clauses"}, None)
    options, n_missing = coded.cells.options, coded.cells.n_missing
    facts = {"Rows": f"{len(coded):,}", "Missing cells": "none"}
    if n_missing:
        facts["Missing cells"] = f"{n_missing:,}; {_MISSING[options.missing]}"
    if answer.conflicts is not None:
        facts["Rows in conflict"] = f"{answer.conflicts:,}" if answer.conflicts else "none"
    if answer.conflicts and isinstance(answer, Reducts):
        facts["Preserved"] = _PRESERVED[options.preserve]
    facts["Numbers"] = _comparison(options)
    rows = [[name, points] for name, points in cut_points(table.cuts).items()]
    return Method(
        command, facts, TextTable("Cut points", ["Column", "Cuts"], rows) if rows else None
    )


def _comparison(options: EncodingOptions) -> str:
    if options.dominance:
        return "compared by dominance"
    if options.neighbourhood is not None:
        return f"they match within {options.neighbourhood:g} of their column's range"
    return "compared exactly" if options.discretise == "exact" else f"cut by {options.discretise}"


def write_rule_page(path: Path, answer: Rules, source: str, noun: str, method: Method) -> None:
    """Write the best supported rules of each class. `noun` says what kind they are."""
    by_class = defaultdict(list)
    for rule in answer:
        by_class[label_of(rule.label)].append(rule)
    tables = [
        TextTable(
            f"{answer.target} = {label}: {counted(len(rules), 'rule')}",
            ["Conditions", "Support", "Confidence", "Coverage"],
            [
                [
                    each.premise,
                    f"{each.support:,}",
                    f"{each.confidence:.1%}",
                    f"{each.coverage:.1%}",
                ]
                for each in rules[:_MAX_LISTED]
            ],
        )
        for label, rules in islice(by_class.items(), _MAX_COLUMNS)
    ]
    page = render(
        "rules.html", source=source, answer=answer, noun=noun, tables=tables, method=method
    )
    write_text(path, page)


def write_reduct_page(
    path: Path, answer: Reducts, source: str, scope: str | None = None, method: Method | None = None
) -> None:
    """Write the core, the first reducts, the counts by size and each column's share.

    `source` names the table. `scope` says which reducts were counted, if not all.
    """
    sizes, total, columns, core = answer.by_size, answer.count, answer.columns, answer.core
    by_column = sorted(answer.by_column.items(), key=lambda entry: -entry[1])
    holding = {name: count for name, count in by_column if count}
    drawn = {name: holding[name] / total for name in list(holding)[:_MAX_COLUMNS]}
    page = render(
        "reducts.html",
        source=source,
        target=answer.target,
        columns=columns,
        core=core,
        complete=answer.complete,
        scope=scope,
        method=method,
        optimum=proof(answer),
        first=answer[:_MAX_LISTED] if answer.stability else answer.smallest(_MAX_LISTED),
        total=_count(total),
        sizes=list(sizes),
        sizes_chart=sizes and reducts.sizes({size: n / total for size, n in sizes.items()}),
        sizes_table=_table("Size", {f"{size:,}": n for size, n in sizes.items()}, total),
        drawn=drawn,
        columns_chart=drawn and reducts.columns(drawn, set(core or ())),
        columns_table=_table("Column", holding, total),
        unused=[name for name in columns if name not in holding],
    )
    write_text(path, page)


def _table(heading: str, counts: Mapping[str, int], total: int) -> TextTable:
    rows = [[name, _count(count), _share(count, total)] for name, count in counts.items()]
    return TextTable("Counts", [heading, "Reducts", "Share"], rows)


def _count(count: int) -> str:
    return f"{count:,}" if count < _EXACT_BELOW else f"{Decimal(count):.4e}"


def _share(count: int, total: int) -> str:
    """A percentage that is never rounded to none or to all."""
    text = f"{count / total:.1%}"
    return text if count == total else {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text)
