"""MATLAB's files, by SciPy."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

import secim

if TYPE_CHECKING:
    import polars as pl


class Matlab(secim.Reader):
    """A MAT-file of up to version 7, such as those of scikit-feature.

    Its one matrix, dense or sparse, gives the columns x0, x1 and so on. Each vector with an element
    for each row, such as `Y`, is a column of that name. A list of texts with one for each column
    of the matrix names them.
    """

    name = "matlab"
    endings = (".mat",)

    variables: tuple[str, ...] | None = Field(
        None, description="The variables to read, if there are several matrices. By default, all."
    )

    def read(self, path: Path) -> pl.DataFrame:
        import polars as pl

        with secim.reading_errors(path, "a MAT-file"):
            arrays = dict(self._arrays(path))
            matrices = [name for name, each in arrays.items() if each.ndim == 2]
            if len(matrices) != 1:
                raise secim.InputError(
                    f"it should hold one matrix of numbers, but has {len(matrices)} among "
                    f"{secim.join_names(arrays) or 'nothing'}. Choose with the `variables` key"
                )
            X = arrays.pop(matrices[0])
            X = X.T if self.transpose else X
            vectors = {name: each for name, each in arrays.items() if len(each) == len(X)}
            others = {name: each for name, each in arrays.items() if name not in vectors}
            texts = [
                name
                for name, each in others.items()
                if each.dtype.kind == "U" and len(each) == X.shape[1]
            ]
            names = (
                others.pop(texts[0]).tolist()
                if texts
                else [f"x{place}" for place in range(X.shape[1])]
            )
            if others:
                advice = " If its samples are in columns, set `transpose`." * (not vectors)
                secim.note(
                    f"{secim.join_names(others)}: not as long as the matrix, so left out.{advice}"
                )
            secim.cells.require_distinct([*names, *vectors], "the names")
            frame = pl.DataFrame(X, names, orient="row").hstack(pl.DataFrame(vectors).get_columns())
            floats = [each.name for each in secim.cells.columns_of(frame, pl.Float64, pl.Float32)]
            return secim.cells.with_finite_floats(frame, floats, lambda row: f"row {row + 1}")

    def read_transposed(
        self, path: Path, categorical: Collection[str], *, verbatim: bool
    ) -> pl.DataFrame:
        return self.read_verbatim(path) if verbatim else self.read_declared(path, categorical)

    def _arrays(self, path: Path) -> Iterator[tuple[str, Any]]:
        """The vectors of numbers or texts, and the matrices of numbers."""
        from scipy.io import loadmat, whosmat

        try:
            shapes = {name: shape for name, shape, _ in whosmat(path)}
        except NotImplementedError:
            raise secim.InputError(
                "version 7.3 is not read. In MATLAB, save it with '-v7'"
            ) from None
        for name in self.variables or shapes:
            if name not in shapes:
                raise secim.InputError(
                    f"variables: {secim.unknown_name_message('variable', name, shapes)}"
                )
            secim.require_size(*sorted((*shapes[name], 1), reverse=True)[:2])
        for name, array in loadmat(
            path, variable_names=self.variables, simplify_cells=True, spmatrix=False
        ).items():
            array = array.toarray() if hasattr(array, "toarray") else np.asarray(array)
            array = array.ravel() if array.ndim == 2 and 1 in array.shape else array
            if array.ndim == 1 and len(array) and all(isinstance(each, str) for each in array):
                yield name, np.char.strip(array.astype(str))
            elif array.ndim in (1, 2) and array.dtype.kind in "biuf" and name in shapes:
                yield name, array.astype(array.dtype.newbyteorder("="))
