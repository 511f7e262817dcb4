"""The failures that secim reports in words, without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

MAX_NAMES_LISTED = 40


class SecimError(Exception):
    """A failure whose message says all that the user needs."""

    exit_status = 1


class InputError(SecimError, ValueError):
    """The spec, the table or an option is at fault."""

    exit_status = 2


@contextmanager
def prefixing_errors(prefix: str) -> Iterator[None]:
    """Put some words, such as a key of the spec, before an `InputError` of the block."""
    try:
        yield
    except InputError as error:
        raise InputError(prefix + str(error)) from None


def join_names(names: Iterable[str], most: int = MAX_NAMES_LISTED) -> str:
    """Join names with commas, counting those past the first `most`."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def unknown_name_message(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is no known `what`, with the nearest name and the allowed ones.

    >>> unknown_name_message("model", "tre", ["tree", "knn"])
    "unknown model 'tre'. Did you mean 'tree'? Allowed: tree, knn"
    """
    known = list(known)
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    hint = f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    return f"unknown {what} {name!r}.{hint} Allowed: {join_names(known) or 'none'}"


def require_columns(key: str, names: Iterable[str], columns: Iterable[str]) -> None:
    """Raise `InputError` unless each of the `names`, given under `key`, is a column."""
    known = dict.fromkeys(columns)
    for name in names:
        if name not in known:
            raise InputError(f"{key}: {unknown_name_message('column', name, known)}")
