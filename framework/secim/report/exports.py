"""The honest scores as Markdown and LaTeX. Claimed and leaky figures are never exported."""

from __future__ import annotations

import re

from secim.report.tables import TextTable
from secim.text import printable

_ROWS_ON_A_PAGE = 40
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|$&~^@:{}]")
_LATEX_TEXT = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\textquotedbl{}",
        # At the start of a row, these would be read as options of the line break before it.
        "[": "{[}",
        "*": "{*}",
        # Two of these would merge into one character.
        "-": "-{}",
        ",": ",{}",
    }
)


def as_markdown(table: TextTable) -> str:
    """A pipe table, as GitHub and Pandoc read it, under its title."""
    rule = ["---", *["--:"] * len(table.header[1:])]
    header = list(map(_markdown, table.header))
    rows = [header, rule, *([_markdown(name), *cells] for name, *cells in table.rows)]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([f"**{_markdown(table.title)}**", "", *lines, ""])


def as_latex(table: TextTable) -> str:
    r"""A booktabs table to ``\input``: a ``tabular``, or a ``longtable`` if it needs pages."""
    is_long = len(table.rows) > _ROWS_ON_A_PAGE
    environment = "longtable" if is_long else "tabular"
    lines = [
        rf"% Needs \usepackage[T1]{{fontenc}} and \usepackage{{booktabs{',longtable' * is_long}}}.",
        rf"\begin{{{environment}}}{{l{'r' * len(table.header[1:])}}}",
        rf"\multicolumn{{{len(table.header)}}}{{l}}{{{_latex(table.title)}}} \\",
        r"\toprule",
        _latex_row([_latex(heading) for heading in table.header]),
        r"\midrule" + r"\endhead" * is_long,
        *(_latex_row([_latex(name), *map(_latex_figure, cells)]) for name, *cells in table.rows),
        r"\bottomrule",
        rf"\end{{{environment}}}",
    ]
    return "\n".join([*lines, ""])


def _markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX_TEXT)


def _latex_figure(text: str) -> str:
    return text.replace("-", "$-$").replace("±", r"$\pm$")


def _latex_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
