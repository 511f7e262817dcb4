"""Finding columns that name a row, or the person or thing that several rows describe."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from secim.arrays import FloatArray, IntArray, sample_rows, take
from secim.data.kinds import Kind
from secim.data.table import Features

_MIN_ROWS = 20
_MIN_GROUPS, _MANY_GROUPS = 5, 20
_FEW_ROWS_A_GROUP, _MAX_ROWS_A_GROUP = 20, 50
_MAX_EXAMINED, _COLUMNS_COMPARED = 20, 50

_SUBJECT = "patient|subject|subj|participant|donor|speaker|writer|mouse|rat|hasta|denek"
_INDIVIDUAL = (
    f"{_SUBJECT}|respondent|person|individual|user|customer|client|student|employee|driver|animal"
    "|m[uü][sş]teri|[oö][gğ]renci"
)
_ENTITY = (
    "household|family|member|account|case|record|row|sample|order|invoice|serial|ticket|policy"
    "|loan|device|session|unit|engine|transaction|visit|trip|child|school|firm|store|product"
)
_NUMBERED = "id|no|nr|num|number|code|key|index|name|#"
_INDIVIDUAL_NAME = re.compile(rf"({_INDIVIDUAL})( ?({_NUMBERED}|nbr))?|(p|sub|pat|usubj)id|mrn")
_ID_NAME = re.compile(
    rf"(.* )?(id|uid|uuid|no|nr|nbr|#)|id .*|({_ENTITY}) ?({_NUMBERED})|household|family"
    r"|row|rownames|unnamed 0"
)
_AMBIGUOUS_NAMES = ("no", "key", "index")
"""These name an id only if it rises from row to row."""
_ORDINARY_WORD = re.compile(r"(ac|[ao]|[ao]l|[lq]u|[ai]p|[bg]r|hum|cov|\b[bkm])id$")
"""Such as acid, paid, valid, fluid, lipid and bid."""
_QUANTITY_NAME = re.compile(
    r"\b(year|month|week|day|hour|minute|second|time|age|dose|score|rank|count|size|length|depth"
    r"|distance|weight|height|temp|temperature|price|income|salary|amount|y[iı]l|ya[sş])s?\b"
)


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column whose values repeat, and may tie several rows to one person or thing."""

    column: str
    values: FloatArray
    is_certain: bool
    """Whether its name or its rows leave little doubt."""


def id_like(features: Features) -> list[str]:
    """Columns that are different in nearly every row, and are text, a counter or named as an id."""
    ids = []
    for position in _whole_columns(features, _MIN_ROWS - 1, share=0.5):
        name, values = features.columns[position], _present(features.values[:, position])
        is_named = _is_named_as_id(name)
        if _words(name) in _AMBIGUOUS_NAMES:
            is_named = bool((np.diff(values) > 0).all())
        if features.kinds[position] is Kind.CATEGORICAL or is_named:
            least = 0.95
        elif _may_count_rows(values, position) and not _QUANTITY_NAME.search(_words(name)):
            least = 0.99
        else:
            continue
        if len(values) >= _MIN_ROWS and _count_levels(values) >= least * len(values):
            ids.append(name)
    return ids


def groupings(columns: Features, features: Features) -> list[Grouping]:
    """Those of `columns` that may name groups of the rows of `features`, the likeliest first."""
    positions = list(_whole_columns(columns, _MIN_GROUPS))
    positions.sort(key=lambda position: _priority(columns, position))
    found: list[Grouping] = []
    examined = 0
    for position in positions:
        name, values = columns.columns[position], columns.values[:, position]
        is_named, is_text = _is_named_as_id(name), columns.kinds[position] is Kind.CATEGORICAL
        present = _present(values)
        n_groups = _count_levels(present)
        if not (is_named or n_groups >= _MANY_GROUPS):
            continue
        if (examined := examined + 1) > _MAX_EXAMINED:
            break
        size = len(present) / n_groups
        if size == 1 or (size < 1.5 and not is_named):
            continue
        is_certain = _is_certain_by_name(name, is_text, n_groups, size) or (
            n_groups >= _MANY_GROUPS and _rows_are_alike(name, values, is_text, features)
        )
        if is_certain or is_named or (is_text and size <= _MAX_ROWS_A_GROUP):
            found.append(Grouping(name, values, is_certain))
    found.sort(key=lambda grouping: not grouping.is_certain)
    # Keeping drivers together keeps their trips together too.
    for place, other in enumerate(found):
        if other.is_certain and _is_nested(found[0], other) and not _is_nested(other, found[0]):
            found.insert(0, found.pop(place))
    return found


@lru_cache(maxsize=1 << 16)
def _words(name: str) -> str:
    """A name as lower-case words.

    >>> _words("patientID"), _words("subject#"), _words("Unnamed: 0")
    ('patient id', 'subject #', 'unnamed 0')
    """
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


@lru_cache(maxsize=1 << 16)
def _is_named_as_id(name: str) -> bool:
    return bool(_INDIVIDUAL_NAME.fullmatch(_words(name)) or _ID_NAME.fullmatch(_words(name)))


def _may_count_rows(values: FloatArray, position: int) -> bool:
    """Whether it starts as a counter does, in a range so narrow that measurements would repeat."""
    first = values.min()
    starts = position == 0 or re.fullmatch("[01]|10+[01]", f"{first:.0f}")
    return bool(starts and values.max() < first + min(2 * len(values), len(values) ** 2 / 18))


def _priority(columns: Features, position: int) -> tuple[bool, bool, bool]:
    name, is_text = columns.columns[position], columns.kinds[position] is Kind.CATEGORICAL
    return not _INDIVIDUAL_NAME.fullmatch(_words(name)), not _is_named_as_id(name), not is_text


def _is_certain_by_name(name: str, is_text: bool, n_groups: int, size: float) -> bool:
    words = _words(name)
    if n_groups < _MANY_GROUPS and re.fullmatch(_INDIVIDUAL, words):
        # A few values may be kinds of customer, or the subjects of a school.
        may_be_topics = words == "subject" and is_text and size > _MAX_ROWS_A_GROUP
        return bool(re.fullmatch(_SUBJECT, words)) and not may_be_topics
    if words == "id" or _INDIVIDUAL_NAME.fullmatch(words):
        return True
    is_named = words.endswith("id") and not _ORDINARY_WORD.search(words)
    return is_named and n_groups >= _MANY_GROUPS and size <= _FEW_ROWS_A_GROUP


def _is_nested(inner: Grouping, outer: Grouping) -> bool:
    """Whether the rows of each inner group all belong to one outer group."""
    order = np.argsort(inner.values)
    return not np.nan_to_num(np.diff(outer.values[order]))[np.diff(inner.values[order]) == 0].any()


def _rows_are_alike(name: str, values: FloatArray, is_text: bool, features: Features) -> bool:
    """Whether, in most other columns, rows of one value differ far less than any two rows do.

    Rows of neighbouring numbers must not be alike too, as they are for a measurement or a year. A
    count that is often zero or missing is no group either.
    """
    rng, rows = np.random.default_rng(0), np.flatnonzero(~np.isnan(values))
    largest = np.unique(values[rows], return_counts=True)[1].max()
    if largest + len(values) - len(rows) > 0.1 * len(values):
        return False
    rows = rows[np.lexsort((rng.random(len(rows)), values[rows]))]
    others = [place for place, other in enumerate(features.columns) if other != name]
    others = others[:: len(others) // _COLUMNS_COMPARED + 1]
    is_level = np.array([features.kinds[place] is Kind.CATEGORICAL for place in others], np.bool_)

    def distances(first: IntArray, second: IntArray) -> FloatArray:
        some = sample_rows(len(first))
        halves = [take(features.values, each[some], others) / 2 for each in (first, second)]
        differences = np.nan_to_num(np.abs(halves[0] - halves[1]))
        return np.where(is_level, differences > 0, differences) / len(some)

    at_random = distances(rows, rng.permutation(rows))
    if (varied := (at_random > 0).mean(axis=0) > 0.2).sum() < 3:
        return False
    same, usual = np.diff(values[rows]) == 0, at_random.sum(axis=0)[varied]
    within, between = (
        np.median(distances(rows[:-1][pairs], rows[1:][pairs]).sum(axis=0)[varied] / usual)
        for pairs in (same, ~same)
    )
    return bool(within < 0.3 and (is_text or between > 0.8))


def _whole_columns(features: Features, fewest: int, share: float = 0) -> Iterator[int]:
    """The columns of levels or whole numbers that vary enough in a sample of the rows.

    They have at least `fewest` values, and at least this `share` of their cells differ.
    """
    sample = take(features.values, sample_rows(len(features.values)))
    whole = np.flatnonzero(~(np.floor(sample) < sample).any(axis=0))
    ordered = np.sort(sample[:, whole], axis=0)
    n_values = (ordered[1:] > ordered[:-1]).sum(axis=0) + 1
    needed = np.maximum(fewest, share * (~np.isnan(ordered)).sum(axis=0))
    for position in whole[n_values >= needed].tolist():
        if features.kinds[position] in (Kind.NUMERIC, Kind.CATEGORICAL):
            yield position


def _present(values: FloatArray) -> FloatArray:
    return values[~np.isnan(values)]


def _count_levels(values: FloatArray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values)))) + 1
