"""Finding columns by name or by pattern, in tables of any width."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import translate
from itertools import compress, count
from typing import TypeVar

from secim.errors import InputError, require_columns

Value = TypeVar("Value")


def positions_of(names: Sequence[str], columns: Sequence[str]) -> tuple[int, ...]:
    """The position of each name among the columns. Raises `KeyError` for one that is not there."""
    # A selection is usually tiny beside the table, so only the wanted names are indexed.
    wanted = compress(count(), map(set(names).__contains__, columns))
    found = {columns[position]: position for position in wanted}
    return tuple(found[name] for name in names)


def is_pattern(name: str) -> bool:
    """Whether a name has a ``*`` for any text, or a ``?`` for any one character."""
    return "*" in name or "?" in name


def matching_columns(
    names: Iterable[str], columns: Sequence[str], key: str | None = None
) -> tuple[str, ...]:
    """The columns that some names and patterns stand for. A column's own name is no pattern.

    If they were given under a `key`, one that matches nothing raises `InputError`.

    >>> matching_columns(["b", "a_*"], ["a_1", "a_2", "b"])
    ('b', 'a_1', 'a_2')
    """
    names, found = list(names), []
    known = set(columns) if names else set()
    for name in names:
        matches = [name] * (name in known)
        if not matches and is_pattern(name):
            # Brackets are common in names, and so stand for themselves.
            matches = list(filter(re.compile(translate(name.replace("[", "[[]"))).match, columns))
            if key and not matches:
                raise InputError(f"{key}: the pattern {name!r} matches no column")
        elif key and not matches:
            require_columns(key, [name], columns)
        found += matches
    return tuple(dict.fromkeys(found))


def by_column(
    values: Iterable[tuple[str, Value]], columns: Sequence[str], key: str
) -> Mapping[str, Value]:
    """Give each column the value of its name, or else of its pattern. Two that differ clash."""
    known = set(columns)
    exact: dict[str, Value] = {}
    matched: dict[str, Value] = {}
    for name, value in sorted(values, key=lambda pair: pair[0] not in known):
        is_exact = name in known
        for column in [name] if is_exact else matching_columns([name], columns, key):
            if is_exact or column not in exact:
                earlier = (exact if is_exact else matched).setdefault(column, value)
                if earlier != value:
                    raise InputError(f"{key}: column {column!r} has both {earlier!r} and {value!r}")
    return matched | exact
