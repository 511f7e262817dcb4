"""A reader plugin: the lesson's table, with noise in place of its candidate columns."""

from pathlib import Path

import numpy as np
import polars as pl
from pydantic import Field, PositiveInt

import secim


class Noise(secim.Reader):
    """Keep each row's id, part and target, and add columns of noise that follow from its id."""

    name = "gurultu"
    columns: PositiveInt = Field(1200, description="How many columns of noise to make.")

    def read(self, path: Path) -> pl.DataFrame:
        table = pl.read_csv(path, columns=["no", "kume", "supheli"], glob=False)
        state = table["no"].to_numpy().astype(np.uint32) + 20301218
        state = (state ^ state >> 16) * 2246822507
        state = (state ^ state >> 13) * 3266489909
        state ^= state >> 16
        noise = {}
        for column in range(self.columns):
            state = state * 1664525 + 1013904223
            noise[f"g{column}"] = np.round(state / 2**32, 4)
        return table.hstack(pl.DataFrame(noise))


@secim.hookimpl
def secim_readers() -> list[type[secim.Reader]]:
    return [Noise]
