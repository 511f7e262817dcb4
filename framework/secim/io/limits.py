"""The limits on a table's size."""

from secim.errors import InputError

LIMITS = {"rows": 100_000_000, "columns": 1_000_000, "cells": 1_000_000_000, "bytes": 8 * 10**9}


def require_size(n_rows: int = 0, n_columns: int = 0, *, n_bytes: int = 0) -> None:
    """Refuse a table past the limits. A reader calls this as soon as it knows a size.

    >>> require_size(1_000_000, 100)
    """
    sizes = {"rows": n_rows, "columns": n_columns, "cells": n_rows * n_columns, "bytes": n_bytes}
    for unit, size in sizes.items():
        if size > LIMITS[unit]:
            raise InputError(
                f"the table has at least {size:,} {unit}, and the limit is {LIMITS[unit]:,}. "
                "Save a sample of its rows, or fewer columns"
            )
