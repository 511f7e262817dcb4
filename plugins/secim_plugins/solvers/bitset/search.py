"""Depth-first search for minimal column sets that meet every clause."""

from collections.abc import Iterator

import numpy as np

import secim
from secim.bits import lowest_bit, popcount

ONE = np.uint64(1)


@secim.kernel
def _advance(pool, ends, candidates, branches, chosen, spent, costs, limits, depth, found):
    words = pool.shape[1]
    n_found = work = 0
    shared = np.empty(words, np.uint64)
    while depth >= 0 and n_found < len(found) and work < 20_000_000:
        start, stop = ends[depth, 0], ends[depth, depth + 1]
        if 2 * stop - start > len(pool):
            break
        word = 0
        while word < words and not branches[depth, word]:
            word += 1
        if word == words:
            depth -= 1
            continue
        place = lowest_bit(branches[depth, word])
        bit = ONE << np.uint64(place)
        branches[depth, word] ^= bit
        candidates[depth, word] &= ~bit
        child = depth + 1
        spent[child] = spent[depth] + costs[64 * word + place]
        if child > limits[0] or spent[child] > limits[1]:
            continue
        chosen[child] = chosen[depth]
        chosen[child, word] |= bit
        candidates[child] = candidates[depth]
        work += (stop - start + 20) * words
        top = ends[child, 0] = stop
        for segment in range(depth + 2):
            source = min(segment, depth)
            shared[:] = ~np.uint64(0)
            for row in range(ends[depth, source], ends[depth, source + 1]):
                if bool(pool[row, word] & bit) == (segment == depth):
                    for each in range(words):
                        pool[top, each] = pool[row, each]
                        shared[each] &= pool[row, each]
                    top += 1
            ends[child, segment + 1] = top
            if segment <= depth:
                for each in range(words):
                    candidates[child, each] &= ~shared[each]
        if top == ends[child, child]:
            found[n_found] = chosen[child]
            n_found += 1
            continue
        fewest = 1 << 30
        for row in range(ends[child, child], top):
            size = 0
            for each in range(words):
                size += popcount(pool[row, each] & candidates[child, each])
            if size < fewest:
                fewest = size
                for each in range(words):
                    branches[child, each] = pool[row, each] & candidates[child, each]
        depth = child
    return depth, n_found


def search(clauses: secim.Clauses, query: secim.Query, limits) -> Iterator[secim.Masks]:
    if not len(clauses):
        yield query.admitted(clauses.pack([()]))
        return
    levels, words = min(len(clauses), clauses.n_columns) + 2, clauses.masks.shape[1]
    pool = np.concatenate([clauses.masks] * 4)
    ends = np.zeros((levels, levels + 1), np.int64)
    ends[0, 1] = len(clauses)
    candidates, branches, chosen = np.zeros((3, levels, words), np.uint64)
    candidates[0] = clauses.pack([set(range(clauses.n_columns)) - query.avoid])[0]
    usable = clauses.masks & candidates[0]
    branches[0] = usable[np.bitwise_count(usable).sum(axis=1).argmin()]
    costs = np.array(query.costs or [1.0] * clauses.n_columns, dtype=np.float64)
    spent, depth = np.zeros(levels), 0
    while depth >= 0:
        if 2 * ends[depth, depth + 1] > len(pool):
            pool = np.concatenate([pool, pool])
        found = np.empty((65536, words), np.uint64)
        state = pool, ends, candidates, branches, chosen, spent
        depth, n_found = _advance(*state, costs, limits, depth, found)
        yield query.admitted(found[:n_found])
