"""The contract of a split."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from secim.api.splitter import Splitter
from secim.errors import InputError
from secim.testing.contract import Given, case, checked, require
from secim.testing.tables import training_data

_N_ROWS = 60


def check_split(splitter: Given[Splitter], labels: tuple[str, ...] = ("train", "test")) -> None:
    """Raise `ContractError` unless a split sets test rows aside, and the same ones each time.

    Under groups and under time it must respect them, or raise `InputError`. If it reads a column,
    that holds each of the `labels` in turn, for equally many rows.

    >>> check_split("holdout")
    """
    splitter, steps = checked(Splitter.named, splitter), np.arange(_N_ROWS)
    roles = {"plain rows": {}, "groups": {"groups": steps // 3}, "time": {"times": steps * 1.0}}
    for y in (steps % 2, np.sin(steps)):
        data = training_data(steps[:, np.newaxis], y)
        column = np.array(labels)[steps * len(labels) // _N_ROWS] if splitter.label_column else None
        for situation, role in roles.items():
            rows = replace(data.row_info, split_labels=column, **role)  # type: ignore[arg-type]
            with case(
                splitter, f"on {situation}, with {data.task.described}", may_refuse=bool(role)
            ):
                first, again = (list(splitter.split(rows, data.metric, 0)) for _ in range(2))
                require(
                    np.array_equal([each.parts for each in first], [each.parts for each in again]),
                    "two calls gave different splits. Draw random numbers from `seed` alone",
                )
                try:
                    splitter.checked_splits(rows, data.metric, 0)
                except InputError as error:
                    require(False, f"{error}. Respect groups and times, or raise InputError")
