"""Turning a table with a column for each sample into one with a row for each."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import polars as pl

from secim.errors import InputError, join_names
from secim.io.cells.grid import Grid
from secim.io.cells.patterns import PADDING
from secim.io.limits import require_size
from secim.notes import note

SAMPLE = "sample"
_ROWS_SAMPLED = 200


def transposed(grid: Grid) -> Grid:
    """The first column gives the names. The header becomes the first column, ``sample``.

    A name that is empty or taken gets a suffix. Columns of words before the numbers, such as the
    descriptions of genes, are left out.
    """
    require_size(grid.frame.width, grid.frame.height)
    frame = grid.frame.cast(pl.String)
    labels, *samples = frame.get_columns()
    if not samples:
        raise InputError("transpose needs a column of names, and a column for each sample")
    n_words = next((place for place, each in enumerate(samples) if _is_mostly_numbers(each)), 0)
    if left_out := [grid.name(each.name) for each in samples[:n_words]]:
        note(f"{join_names(map(repr, left_out))}: words and no sample, so it is left out")
    headings = [grid.name(each.name) for each in samples[n_words:]]
    cells = pl.DataFrame(samples[n_words:]).transpose(
        column_names=list(map(str, range(1, len(labels) + 1)))
    )
    cells.insert_column(0, pl.Series("0", headings))
    return replace(
        grid,
        frame=cells,
        names=_distinct([SAMPLE, *labels.str.strip_chars(PADDING).fill_null("")]),
        place=lambda row: f"the file's column {headings[row]!r}",
        declared_text=frozenset("0"),
        date_formats={},
    )


def _is_mostly_numbers(cells: pl.Series) -> bool:
    some = cells.drop_nulls().head(_ROWS_SAMPLED)
    return 2 * some.str.contains(r"^\s*[-+]?[.,]?\d[\d.,eE+-]*\s*$").sum() > len(some)


def _distinct(names: list[str]) -> list[str]:
    taken, seen, renamed = set(names), Counter[str](), []
    for place, name in enumerate(names):
        if seen[name] or not name:
            while (new := f"{name}_{seen[name]}") in taken:
                seen[name] += 1
            taken.add(new)
            names[place] = new
            renamed.append(new)
        seen[name] += 1
    if renamed:
        note(f"names that were empty or taken have a suffix: {join_names(map(repr, renamed), 5)}")
    return names
