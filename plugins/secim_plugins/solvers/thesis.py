"""The two solvers of M. Hacıbeyoğlu's thesis on discernibility functions (Selçuk University)."""

from __future__ import annotations

from collections.abc import Generator, Iterator

import numpy as np
from pydantic import Field

import secim

MAX_PART_COLUMNS = 20
"""Over this many columns no list can pass 184,756 terms, the largest antichain."""
WORDS_PER_BATCH = 1 << 17
WORDS_PER_CHECK = 1 << 25
WORK_PER_YIELD = 30_000_000
"""In words compared."""
ONE = np.uint64(1)
CLAUSE, N_COVERING, NEXT_TERM, N_OLD, N_TERMS, PEAK = range(6)
"""The places of the cursor. Old terms that meet the clause are first, and new terms last."""


class Expand(secim.ReductSolver):
    """Multiply the clauses out one at a time, as Hacıbeyoğlu's thesis does.

    It holds every term at once, finds no reduct before the last clause, and takes time that grows
    with the square of their number: it suits tables with up to some 100,000 reducts.
    """

    name = "expand"

    megabytes: int = Field(64, ge=1, le=1 << 16, description="Memory for the list of terms.")

    def solve(self, clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Masks]:
        return self.solve_in(Terms(clauses.masks.shape[1], self.megabytes), clauses)

    def solve_in(self, terms: Terms, clauses: secim.Clauses) -> Iterator[secim.Masks]:
        """Yield all reducts, working in a list whose peak length can be read afterwards."""
        reducts = yield from terms.expand(clauses.masks)
        yield from _slices(reducts, WORDS_PER_BATCH // reducts.shape[1])


class Partition(Expand):
    """Split the clauses into parts over half the columns, and expand each, to save memory.

    This is our reading of the thesis's partition, of which only the abstract was available. Take a
    column. The reducts that hold it come from the clauses that lack it, less the sets that are not
    minimal. Then remove it from every clause, and go on with the rest.
    """

    name = "partition"

    def solve_in(self, terms: Terms, clauses: secim.Clauses) -> Iterator[secim.Masks]:
        masks = np.array(clauses.masks, order="C")
        small_enough = min(_n_columns_in(masks) // 2, MAX_PART_COLUMNS)
        nothing = clauses.pack([()])[0]
        waiting = [(nothing, nothing)]
        while waiting:
            held, removed = waiting.pop()
            n_held = np.bitwise_count(masks & held).sum(axis=1)
            part, critical = masks[n_held == 0] & ~removed, masks[n_held == 1]
            yield masks[:0]
            if not (part.any(axis=1).all() and _are_critical(held[None], held, critical)[0]):
                continue
            if _n_columns_in(part) <= small_enough:
                sets = (yield from terms.expand(part)) | held
                for batch in _slices(sets, WORDS_PER_CHECK // max(critical.size, 1)):
                    yield batch[_are_critical(batch, held, critical)]
            else:
                shortest = part[[np.bitwise_count(part).sum(axis=1).argmin()]]
                column = clauses.pack([clauses.unpack(shortest)[0][:1]])[0]
                waiting += [(held, removed | column), (held | column, removed)]


def _n_columns_in(masks: secim.Masks) -> int:
    return int(np.bitwise_count(np.bitwise_or.reduce(masks)).sum())


def _slices(masks: secim.Masks, n_rows: int) -> Iterator[secim.Masks]:
    n_rows = max(n_rows, 1)
    return (masks[start : start + n_rows] for start in range(0, len(masks), n_rows))


class Terms:
    """A list of terms that may take up a given amount of memory."""

    def __init__(self, width: int, megabytes: int) -> None:
        self.megabytes = megabytes
        self.buffer = np.empty(((megabytes << 20) // (8 * width), width), np.uint64)
        self.peak = 1
        """The longest that the list has been after a clause."""

    def expand(self, clauses: secim.Masks) -> Generator[secim.Masks, None, secim.Masks]:
        """Yield empty batches while working, and return the clauses' minimal covering sets.

        Short clauses go first, which keeps the list short.
        """
        clauses = clauses[np.argsort(np.bitwise_count(clauses).sum(axis=1), kind="stable")]
        self.buffer[0], at = 0, np.array([0, 0, 0, 0, 1, self.peak], np.int64)
        while _advance(clauses, self.buffer, at):
            self.peak = int(at[PEAK])
            if at[CLAUSE] == len(clauses):
                return self.buffer[: at[N_TERMS]].copy()
            yield clauses[:0]
        raise secim.InputError(
            f"the expansion needs more than {len(self.buffer):,} terms, its limit at megabytes = "
            f"{self.megabytes}. Use the solver 'bitset', which keeps no such list"
        )


@secim.kernel
def _put_covering_first(terms: secim.Masks, n_terms: int, clause: secim.Masks) -> int:
    """Move the terms that meet the clause to the front, and return how many they are."""
    n_covering = 0
    for term in range(n_terms):
        n_met = 0
        for word in range(len(clause)):
            n_met += secim.popcount(terms[term, word] & clause[word])
        if n_met:
            for word in range(len(clause)):
                displaced = terms[n_covering, word]
                terms[n_covering, word], terms[term, word] = terms[term, word], displaced
            n_covering += 1
    return n_covering


@secim.kernel
def _remove_absorbed(terms: secim.Masks, n_covering: int, term: int, columns: secim.Masks) -> None:
    """Remove each column with which `term` would contain a term that meets the clause."""
    for covering in range(n_covering):
        n_missing = 0
        for word in range(len(columns)):
            n_missing += secim.popcount(terms[covering, word] & ~terms[term, word])
        if n_missing == 1:
            for word in range(len(columns)):
                columns[word] &= terms[term, word] | ~terms[covering, word]


@secim.kernel
def _advance(clauses: secim.Masks, terms: secim.Masks, at: secim.IntArray) -> bool:
    """Expand for a while. Return False if the terms do not fit."""
    width, work = clauses.shape[1], 0
    while at[CLAUSE] < len(clauses) and work < WORK_PER_YIELD:
        if not at[N_OLD]:
            at[N_OLD] = at[N_TERMS]
            at[N_COVERING] = at[NEXT_TERM] = _put_covering_first(
                terms, at[N_OLD], clauses[at[CLAUSE]]
            )
            work += 4 * width * at[N_OLD]
        elif at[NEXT_TERM] < at[N_OLD]:
            columns = clauses[at[CLAUSE]].copy()
            _remove_absorbed(terms, at[N_COVERING], at[NEXT_TERM], columns)
            for column_word in range(width):
                rest = columns[column_word]
                while rest:
                    if at[N_TERMS] == len(terms):
                        return False
                    for word in range(width):
                        terms[at[N_TERMS], word] = terms[at[NEXT_TERM], word]
                    terms[at[N_TERMS], column_word] |= rest & ~(rest - ONE)
                    rest &= rest - ONE
                    at[N_TERMS] += 1
            at[NEXT_TERM] += 1
            work += width * (at[N_COVERING] + 100)
        else:
            n_replaced = at[N_OLD] - at[N_COVERING]
            for term in range(at[N_OLD], at[N_TERMS]):
                for word in range(width):
                    terms[term - n_replaced, word] = terms[term, word]
            at[CLAUSE], at[N_OLD], at[N_TERMS] = at[CLAUSE] + 1, 0, at[N_TERMS] - n_replaced
            at[PEAK] = max(at[PEAK], at[N_TERMS])
    return True


@secim.kernel
def _are_critical(
    terms: secim.Masks, columns: secim.Masks, clauses: secim.Masks
) -> secim.BoolArray:
    """For each term, whether each of its `columns` is its only column in some clause."""
    needed = np.zeros(len(terms), np.bool_)
    for term in range(len(terms)):
        unproved, n_unproved = columns.copy(), 0
        for word in range(len(columns)):
            n_unproved += secim.popcount(columns[word])
        for clause in range(len(clauses)):
            if not n_unproved:
                break
            n_met = 0
            for word in range(len(columns)):
                n_met += secim.popcount(clauses[clause, word] & terms[term, word])
            if n_met == 1:
                for word in range(len(columns)):
                    n_unproved -= secim.popcount(unproved[word] & clauses[clause, word])
                    unproved[word] &= ~clauses[clause, word]
        needed[term] = not n_unproved
    return needed
