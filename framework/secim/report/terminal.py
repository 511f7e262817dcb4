"""A result, for a terminal."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import partial

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from secim.errors import join_names
from secim.report.comparison import LEGEND, failures, seconds_table, sections_of
from secim.report.tables import TextTable, tables_of
from secim.study.comparison import Comparison
from secim.study.result import Result
from secim.text import counted, printable

_COLUMNS_SHOWN, _MAX_RECOMMENDED = 15, 100
_PLAIN_WIDTH = 100


def show(result: Result | Comparison, console: Console) -> None:
    """Print a result. No figure is ever cut: a table that is too wide goes on below."""
    width = console.width
    for part in _parts(result, width) if isinstance(result, Result) else _summary(result, width):
        console.print(part)


def as_text(result: Result | Comparison) -> str:
    """What `show` prints, without styles."""
    text = io.StringIO()
    show(result, Console(file=text, width=_PLAIN_WIDTH, force_jupyter=False, color_system=None))
    return text.getvalue().rstrip()


def _parts(result: Result, width: int) -> Iterator[RenderableType]:
    if result.title:
        yield _text(result.title, "bold")
    positive = f"; positive class {result.classes[1]!r}" if len(result.classes) == 2 else ""
    yield _text(f"Model {result.model}; {result.design}{positive}")
    for table in tables_of(result).values():
        yield from _titled(table, width)
    yield from map(partial(_text, style="dim"), _legend(result))
    yield ""
    chosen = Table.grid(padding=(0, 2))
    chosen.add_column(overflow="fold", max_width=width // 3)
    chosen.add_column(overflow="fold")
    for row in result.results[1:]:
        most = _MAX_RECOMMENDED if row.name == result.verdict.recommended else _COLUMNS_SHOWN
        columns = join_names(row.columns or (), most) or "(no column)"
        chosen.add_row(_text(row.name), _text("(failed)" if row.error else columns))
    yield _text("Selections", "bold")
    yield chosen
    yield ""
    yield _text(result.verdict.text)


def _summary(comparison: Comparison, width: int) -> Iterator[RenderableType]:
    """The tables of the first metric, and a line for each of the others."""
    yield _text(comparison.title or "Selectors compared", "bold")
    for section in sections_of(comparison):
        if section.is_guiding:
            yield from _titled(section.scores, width)
            yield _text(section.conclusion)
        elif section.ranking:
            yield _text(
                f"By {section.ranking.metric}, {section.ranking.lead}. {section.conclusion}"
            )
    yield from _titled(seconds_table(comparison), width)
    yield _text(LEGEND, "dim")
    yield from (_text(f"Failed: {each}", "yellow") for each in failures(comparison))


def _titled(table: TextTable, width: int) -> Iterator[RenderableType]:
    yield ""
    yield _text(table.title, "yellow" if table.leaky else "bold")
    yield from (_grid(table, places) for places in _pages(table, width))


def _legend(result: Result) -> Iterator[str]:
    if any(row.stability is not None for row in result.results):
        yield "Stability is 1 if every split chose the same columns, and 0 if they chose at random."
    if n_shuffles := max(len(row.shuffled) for row in result.results):
        least = 1 / (n_shuffles + 1)
        yield f"With {counted(n_shuffles, 'shuffle')}, no p-value can be below {least:.4f}."


def _pages(table: TextTable, width: int) -> Iterator[list[int]]:
    """The columns that fit side by side, each time after the names."""
    columns = zip(table.header, *table.rows, strict=True)
    widths = [max(cell_len(printable(cell)) for cell in column) + 2 for column in columns]
    page = [0, 1]
    for place in range(2, len(widths)):
        # An interval stays beside its figure.
        needed = widths[place : place + 1 + (place + 1 in table.intervals)]
        if sum(widths[each] for each in page) + sum(needed) - 2 > width:
            yield page
            page = [0]
        page.append(place)
    yield page


def _grid(table: TextTable, places: list[int]) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    grid.add_column(table.header[0], overflow="fold")
    for place in places[1:]:
        grid.add_column(_text(table.header[place]), justify="right", no_wrap=True)
    for row in table.rows:
        grid.add_row(*(_text(row[place]) for place in places))
    return grid


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
