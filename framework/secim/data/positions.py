"""Finding columns by name, in tables of any width."""

from collections.abc import Sequence
from itertools import compress, count


def positions_of(names: Sequence[str], columns: Sequence[str]) -> tuple[int, ...]:
    """The position of each name among the columns. Raises `KeyError` for one that is not there."""
    # A selection is usually tiny beside the table, so only the wanted names are indexed.
    wanted = compress(count(), map(set(names).__contains__, columns))
    found = {columns[position]: position for position in wanted}
    return tuple(found[name] for name in names)
