"""The one scorer of column subsets, which every wrapper searches over, and its saved scores."""

from __future__ import annotations

import struct
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from secim.api.model import Subset, SubsetPredictor
from secim.api.selection import Selection, Step
from secim.arrays import FloatArray, lowest_tie
from secim.errors import SecimError
from secim.io.files import explaining_write_errors
from secim.notes import note
from secim.parallel.budget import raise_if_cancelled

if TYPE_CHECKING:
    from secim.api.component import Model
    from secim.api.training import CrossValidation, Fold, TrainingData
    from secim.data.one_hot import Indicators

_PREDICTIONS_PER_BATCH = 1 << 21
_ENTRY = struct.Struct("<qd")
_SECONDS_BETWEEN_SAVES = 1.0


class BudgetSpentError(Exception):
    """A search asked for more subsets than its budget allows. Those that fitted were scored."""


class SubsetScorer:
    """Scores subsets by cross-validation on the training rows, and remembers each score.

    A higher score is always better here: a loss is negated. Scores that agree to nine digits
    tie. A subset is scored together with the kept columns and the rest of its families. One that
    costs more than `max_cost` is charged so much that it loses to the baseline. Get a scorer from
    `TrainingData.scorer`.
    """

    def __init__(
        self, data: TrainingData, model: Model, budget: int | None, max_cost: float | None
    ) -> None:
        self.data = data
        self.model = model
        self.budget = budget
        self.max_cost = max_cost
        self.archive: dict[Subset, float] = {}
        """Every subset scored so far, in order."""

    def score(self, subsets: Iterable[Sequence[int]]) -> FloatArray:
        """Score a batch. A subset's order is the model's column order, so sort true sets.

        The empty subset scores as the baseline. Repeats are free; past the budget, this raises
        `BudgetSpentError`.
        """
        wanted = [tuple(subset) for subset in subsets]
        new = [subset for subset in dict.fromkeys(wanted) if subset not in self.archive]
        allowed = new if self.budget is None else new[: self.budget - len(self.archive)]
        checkpoint = self.data.checkpoint
        recalled = checkpoint.recall(allowed) if checkpoint else []
        self.archive.update(zip(allowed, recalled, strict=False))
        for batch in self._batches(allowed[len(recalled) :]):
            raise_if_cancelled()
            scores = self._evaluate(batch).tolist()
            if self.max_cost is not None:
                scores = [
                    score - self._charge(each) for each, score in zip(batch, scores, strict=True)
                ]
            self.archive.update(zip(batch, scores, strict=True))
            if checkpoint:
                checkpoint.record(batch, scores)
        if len(allowed) < len(new):
            note(f"the search stopped at its budget of {self.budget:,} subsets")
            self.data.usage.out_of_budget = True
            raise BudgetSpentError
        return np.array([self.archive[subset] for subset in wanted])

    def best(self, among: Iterable[Subset] | None = None) -> Subset:
        """The best of some scored subsets, or of all: on a tie the smaller, then the earlier."""
        subsets = list(self.archive if among is None else among)
        least = float(lowest_tie(max(map(self.archive.__getitem__, subsets))))
        tied = (subset for subset in subsets if self.archive[subset] >= least)
        return min(tied, key=lambda subset: (len(subset), subset))

    def selection(self, subset: Sequence[int], path: Iterable[Subset] = ()) -> Selection:
        """The result of a search that ended on `subset`, after moving through `path`."""
        self.budget = None
        self.score([subset])
        by_size: dict[int, list[Subset]] = {}
        for each in self.archive:
            by_size.setdefault(len(each), []).append(each)
        final = self._step(tuple(subset))
        return Selection(
            final.columns,
            claimed=final.score,
            path=tuple(map(self._step, path)),
            best_by_size=tuple(self._step(self.best(by_size[size])) for size in sorted(by_size)),
            model=self.model,
        )

    def _step(self, subset: Subset) -> Step:
        score = self.archive[subset] + self._charge(subset)
        return Step(self.data.names(self._completed(subset)), self.data.metric.sign * score)

    def _completed(self, subset: Subset) -> Subset:
        constraints = self.data.column_info.constraints
        return constraints.first(subset) if constraints and subset else subset

    def _charge(self, subset: Subset) -> float:
        """It grows with the cost, so that a search is led back within `max_cost`."""
        constraints = self.data.constraints
        if self.max_cost is None or constraints.affords(subset, self.max_cost):
            return 0.0
        return self._baseline_loss * constraints.cost_of(subset) / (self.max_cost or 1)

    @cached_property
    def _baseline_loss(self) -> float:
        metric = self.data.metric
        return abs(float(self._evaluate([()])[0]) - metric.sign * metric.perfect)

    @cached_property
    def _cv(self) -> CrossValidation:
        return self.data.expanded(self._indicators).cross_validation()

    @cached_property
    def _indicators(self) -> Indicators:
        return self.data.indicators_for(self._tuned)

    @cached_property
    def _tuned(self) -> Model:
        return self.model.tuned(self.data)

    @cached_property
    def _folds(self) -> list[_FoldPredictor]:
        return [_FoldPredictor(fold, self._tuned) for fold in self._cv.folds]

    def _batches(self, subsets: list[Subset]) -> Iterator[list[Subset]]:
        """Batches that fit in memory; single subsets if each is a fit, so that each is saved."""
        if subsets:
            outputs = self._cv.rows_at_once * max(self.data.n_classes, 1)
            size = max(1, _PREDICTIONS_PER_BATCH // outputs) if self._folds[0].fast else 1
            yield from (subsets[start : start + size] for start in range(0, len(subsets), size))

    def _evaluate(self, subsets: list[Subset]) -> FloatArray:
        if self.data.column_info.constraints:
            subsets = list(map(self._completed, subsets))
        if not self._indicators.changes_nothing:
            subsets = list(map(self._indicators.expanded_positions, subsets))
        scores = self._cv.scores(fold.predict(subsets) for fold in self._folds)
        if not np.isfinite(scores).all():
            raise SecimError(f"model {self.model.name!r} made predictions that cannot be scored")
        return self.data.metric.signed_score(scores)


@dataclass(frozen=True, eq=False)
class _FoldPredictor:
    fold: Fold
    model: Model

    @cached_property
    def fast(self) -> SubsetPredictor | None:
        y = self.fold.data.y[self.fold.train_rows]
        return None if (y == y[0]).all() else self.model.subset_predictor(self.fold)

    def predict(self, subsets: list[Subset]) -> FloatArray:
        if () in subsets and len(subsets) > 1:
            place = subsets.index(())
            others = self.predict(subsets[:place] + subsets[place + 1 :])
            return np.insert(others, place, self._refit(()), axis=0)
        if subsets == [()] or self.fast is None:
            return np.stack([self._refit(subset) for subset in subsets])
        return self.fast.predict(subsets)

    def _refit(self, subset: Subset) -> FloatArray:
        return self.fold.keep(subset).predict(self.model)


class Checkpoint:
    """Each subset that one job scored, in order, as its hash and its score.

    A job is a pure function, so when it runs again it asks for the same subsets in the same order
    and gets them from here. At the first difference, the rest of the old entries are dropped.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        saved = path.read_bytes() if path.exists() else b""
        self._entries = bytearray(saved[: len(saved) - len(saved) % _ENTRY.size])
        self._replayed = 0
        self._saved = len(self._entries)
        self._saved_at = time.monotonic()

    def recall(self, subsets: Sequence[Subset]) -> list[float]:
        """The known scores of the first of these subsets."""
        scores = []
        for subset in subsets[: (len(self._entries) - self._replayed) // _ENTRY.size]:
            digest, score = _ENTRY.unpack_from(self._entries, self._replayed)
            if digest != hash(subset):
                del self._entries[self._replayed :]
                self._saved = self._replayed
                break
            scores.append(score)
            self._replayed += _ENTRY.size
        return scores

    def record(self, subsets: Sequence[Subset], scores: Sequence[float]) -> None:
        """Add new scores, and save if a while has passed."""
        self._entries += b"".join(map(_ENTRY.pack, map(hash, subsets), scores))
        self._replayed = len(self._entries)
        if time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_SAVES:
            with explaining_write_errors(self._path), self._path.open("ab") as file:
                file.truncate(self._saved)
                file.write(self._entries[self._saved :])
            self._saved, self._saved_at = len(self._entries), time.monotonic()
