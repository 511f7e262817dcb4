"""The sparse text format of LIBSVM and SVMlight, by scikit-learn."""

from __future__ import annotations

import io
import re
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import secim

if TYPE_CHECKING:
    import polars as pl


class Libsvm(secim.Reader):
    """Lines such as `1 3:0.5 7:2`, gzipped or not.

    The first number is the column `label`. Index 3 is the column `x3`, and a pair that is left out
    is a 0. A `qid` becomes a column too.
    """

    name = "libsvm"
    endings = tuple(each + gz for each in (".libsvm", ".svm", ".svmlight") for gz in ("", ".gz"))

    def read(self, path: Path) -> pl.DataFrame:
        import polars as pl
        from sklearn.datasets import load_svmlight_file

        with secim.reading_errors(path, "LIBSVM's format"):
            text = io.BytesIO(secim.read_utf8(path).replace(b"\r", b"\n"))
            X, labels, queries = load_svmlight_file(text, zero_based=True, query_id=True)
            secim.require_size(*X.shape)
            first = 0 if (X.indices == 0).any() else 1
            names = [f"x{index}" for index in range(first, X.shape[1])]
            frame = pl.DataFrame(X[:, first:].toarray(order="F"), names, orient="row")
            if len(queries):
                frame = frame.hstack([pl.Series("qid", queries)])
            label = pl.Series("label", labels)
            frame = frame.hstack([label if (labels % 1).any() else label.cast(pl.Int64)])
            return secim.cells.with_finite_floats(
                frame, frame.columns, lambda row: f"row {row + 1}"
            )

    def completed(self, frame: pl.DataFrame, columns: Collection[str]) -> pl.DataFrame:
        import polars as pl

        absent = set(columns).difference(frame.columns)
        zeros = pl.zeros(frame.height, eager=True)
        return frame.hstack(
            [zeros.alias(name) for name in sorted(absent) if re.fullmatch(r"x\d+", name)]
        )
