"""The reducts of a table, as one HTML page that needs nothing else."""

from __future__ import annotations

from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

from secim.io.files import write_text
from secim.reducts.results import Reducts
from secim.report.figures import reducts
from secim.report.rendering import render
from secim.report.tables import TextTable

_MAX_COLUMNS = 30
_EXACT_BELOW = 10**24


def write_reduct_page(path: Path, answer: Reducts, source: str, scope: str | None = None) -> None:
    """Write the core, the counts by size and each column's share of the reducts.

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
