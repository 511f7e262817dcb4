"""Finding columns by name, in tables of any width."""

from collections.abc import Sequence


def positions_of(names: Sequence[str], columns: Sequence[str]) -> tuple[int, ...]:
    """The position of each name among the columns. Raises `KeyError` for one that is not there."""
    # A selection is usually tiny beside the table, so only the wanted names are indexed.
    wanted = set(names)
    found = {name: position for position, name in enumerate(columns) if name in wanted}
    return tuple(found[name] for name in names)
