"""How much a selection depends on the rows that it happened to get."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain


def stability(selections: Sequence[Sequence[str]], n_columns: int) -> float | None:
    """The index of Nogueira, Sechidis and Brown (2018): 1 if all agree, about 0 if they are random.

    It is undefined for a single selection, and if every one is empty or holds every column.

    >>> stability([["a", "b"], ["b", "a"]], 5)
    1.0
    """
    kept = sum(map(len, selections)) / (len(selections) * n_columns)
    if len(selections) < 2 or kept in (0, 1):
        return None
    unbiased = len(selections) / (len(selections) - 1)
    shares = [count / len(selections) for count in Counter(chain(*selections)).values()]
    variances = [unbiased * share * (1 - share) for share in shares]
    return 1 - sum(variances) / n_columns / (kept * (1 - kept))
