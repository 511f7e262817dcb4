"""The exported tables, read back by a Markdown parser and by TeX."""

import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from secim.report.exports import as_latex, as_markdown
from secim.report.tables import TextTable
from secim.text import printable
from tests.report.samples import AWKWARD

NAMES = [*AWKWARD, "*a* `b` ~~c~~", "[a](b) ![c](d)", "50% #1 \\", "a\nb", "*", "a,,b !` ''"]


def table_of(names):
    return TextTable("Scores (roc_auc)", ["Selector", "95% gain"], [[n, "-0.5"] for n in names])


def test_markdown_reads_back_as_the_same_text():
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(as_markdown(table_of(NAMES)))
    cells = [token.children for token in tokens if token.type == "inline"][3:]
    assert {part.type for cell in cells for part in cell} == {"text"}
    texts = ["".join(part.content for part in cell) for cell in cells]
    assert texts == [text for name in NAMES for text in (printable(name), "-0.5")]


def test_latex_spells_out_its_special_characters():
    assert r"{[}a\_b] \textbackslash{}input\{\$\} & $-$0.5 \\" in as_latex(
        table_of([r"[a_b] \input{$}"])
    )


def has_tex():
    if not all(map(shutil.which, ["pdflatex", "kpsewhich", "pdftotext"])):
        return False
    packages = ["kpsewhich", "booktabs.sty", "longtable.sty", "lmodern.sty"]
    return subprocess.run(packages, capture_output=True, check=False).returncode == 0


@pytest.mark.skipif(not has_tex(), reason="needs pdflatex with booktabs and lmodern, and pdftotext")
@pytest.mark.parametrize("copies", [1, 6])
def test_latex_typesets_as_the_same_text(tmp_path, copies):
    names = [name for name in NAMES if printable(name).isascii()] * copies
    (tmp_path / "scores.tex").write_text(as_latex(table_of(names)), encoding="utf-8")
    (tmp_path / "thesis.tex").write_text(
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs,longtable}"
        r"\begin{document}\input{scores}\end{document}"
    )
    for command in (
        ["pdflatex", "-halt-on-error", "thesis"],
        ["pdftotext", "-layout", "thesis.pdf"],
    ):
        subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, check=True)
    typeset = (tmp_path / "thesis.txt").read_text(encoding="utf-8").replace(" ", "")
    for name in names:
        assert typeset.count(printable(name).replace(" ", "") + "−0.5") == copies
