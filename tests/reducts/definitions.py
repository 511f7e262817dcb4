"""Reducts from their definitions, by trying every column set, and small tables to try them on."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

from hypothesis import strategies as st

import secim.reducts


@dataclass(frozen=True)
class Table:
    rows: list
    classes: list | None
    preserve: str = "pairs"
    missing: str = "value"

    @property
    def names(self):
        return [f"c{column}" for column in range(len(self.rows[0]))]

    @property
    def labels(self):
        return self.classes or list(range(len(self.rows)))

    def asked(self, **options):
        X = dict(zip(self.names, map(list, zip(*self.rows, strict=True)), strict=True))
        rules = {"preserve": self.preserve, "missing": self.missing}
        return secim.reducts.Discernibility(X, self.classes, **rules, **options)

    def differing(self, first, second):
        cells = zip(self.names, self.rows[first], self.rows[second], strict=True)
        return {
            n for n, a, b in cells if a != b and (self.missing == "value" or None not in (a, b))
        }

    @cached_property
    def rivals(self):
        """The columns that tell apart each ordered pair of rows with different classes."""
        pairs = product(range(len(self.rows)), repeat=2)
        return {(a, b): self.differing(a, b) for a, b in pairs if self.labels[a] != self.labels[b]}

    def confused(self, columns):
        return {pair for pair, clause in self.rivals.items() if clause.isdisjoint(columns)}

    def preserved(self, columns):
        """What must be the same for a reduct as for all the columns."""
        confused = self.confused(columns)
        if self.preserve == "decision":
            return {(row, self.labels[other]) for row, other in confused}
        return {row for row, _ in confused} if self.preserve == "positive" else confused

    @cached_property
    def subsets(self):
        sizes = range(len(self.names) + 1)
        return [subset for size in sizes for subset in combinations(self.names, size)]

    @cached_property
    def discerning(self):
        whole = self.preserved(self.names)
        return {subset for subset in self.subsets if self.preserved(subset) == whole}

    @cached_property
    def reducts(self):
        return minimal(self.discerning)

    @cached_property
    def clauses(self):
        return minimal([s for s in self.subsets if all(set(s) & set(r) for r in self.reducts)])


def minimal(sets):
    return sorted(each for each in sets if not any(set(other) < set(each) for other in sets))


@st.composite
def tables(draw, missing=("value", "any"), preserve=("pairs", "decision", "positive")):
    """Few values, so that rows repeat and conflict and columns are often constant."""
    rng = draw(st.randoms(use_true_random=True))
    width, height = rng.choice([1, 2, 3, 4, 5, 6, 6, 6]), rng.choice([1, 2, 4, 8, 12, 20, 60])
    pools = [rng.choice([[0], [0, 1], [0, 1], [0, 1, 2], [0, 1, 2, None]]) for _ in range(width)]
    rows = [tuple(map(rng.choice, pools)) for _ in range(height)]
    n_classes = rng.choice([None, 1, 2, 2, 2, 3, 3])
    if n_classes is None:
        return Table(rows, None, "pairs", rng.choice(missing))
    classes = [rng.randrange(n_classes) for _ in rows]
    return Table(rows, classes, rng.choice(preserve), rng.choice(missing))
