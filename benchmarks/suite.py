"""Real tables in folds, and an outside judge of the columns that a method chooses from them."""

import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache

import lightgbm
import numpy as np
import pandas as pd
from sklearn import linear_model, metrics, model_selection

from benchmarks.harness import public_data

MAX_ROWS, FEW_ROWS = 3000, 1000


def table_names(folder=None):
    return sorted(file.stem for file in (folder or public_data() / "suite").glob("*.parquet"))


@lru_cache(maxsize=1)
def load(name, seed, folder=None):
    """At most 3,000 random rows. The target is the last column."""
    frame = pd.read_parquet((folder or public_data() / "suite") / f"{name}.parquet")
    frame = frame.sample(min(len(frame), MAX_ROWS), random_state=seed, ignore_index=True)
    text = frame.columns[[not pd.api.types.is_numeric_dtype(each) for each in frame.dtypes]]
    frame = frame.astype(dict.fromkeys(text, "category"))
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def trials(name, seed, folder=None):
    """All four folds of a small table, and two of a large one."""
    X, y = load(name, seed, folder)
    kind = model_selection.StratifiedKFold if y.dtype == "category" else model_selection.KFold
    folds = list(kind(4, shuffle=True, random_state=seed).split(y, y))
    return [Trial(X, y, *fold) for fold in folds[: 4 if len(y) < FEW_ROWS else 2]]


@dataclass(frozen=True, eq=False)
class Trial:
    """One fold of a table. A method sees its training rows."""

    X: pd.DataFrame
    y: pd.Series
    train: np.ndarray
    test: np.ndarray

    @property
    def has_classes(self):
        return self.y.dtype == "category"

    @cached_property
    def target(self):
        return (self.y.cat.codes if self.has_classes else self.y).to_numpy()

    @cached_property
    def codes(self):
        """A matrix with a code for each level and NaN for each gap, and which columns are codes."""
        is_text = (self.X.dtypes == "category").to_numpy()
        matrix = np.empty(self.X.shape)
        matrix[:, ~is_text] = self.X.loc[:, ~is_text].to_numpy(float)
        for place in np.flatnonzero(is_text):
            codes = self.X.iloc[:, place].cat.codes
            matrix[:, place] = np.where(codes < 0, np.nan, codes)
        return matrix, is_text

    def numbers(self, columns):
        """Median-filled, one-hot, standardised and clipped; and the source of each result."""
        matrix, is_text = self.codes
        numeric = [each for each in columns if not is_text[each]]
        parts, sources = [matrix[:, numeric]], numeric.copy()
        if np.isnan(parts[0]).any():
            medians = np.nan_to_num(np.nanmedian(parts[0][self.train], axis=0))
            parts = [np.where(np.isnan(parts[0]), medians, parts[0])]
        for each in (each for each in columns if is_text[each]):
            codes = np.nan_to_num(matrix[:, [each]], nan=-1)
            parts.append(codes == np.unique(codes[self.train]))
            sources += [each] * parts[-1].shape[1]
        Z = np.hstack(parts)
        deviations = Z[self.train].std(axis=0)
        Z = (Z - Z[self.train].mean(axis=0)) / np.where(deviations > 0, deviations, 1)
        return Z.clip(-10, 10), np.array(sources)

    def boosting(self, **options):
        kind = lightgbm.LGBMClassifier if self.has_classes else lightgbm.LGBMRegressor
        min_leaf = int(np.clip(len(self.train) // 20, 3, 20))
        shape = {"n_estimators": 100, "num_leaves": 15, "learning_rate": 0.07, "max_bin": 63}
        return kind(**shape, min_child_samples=min_leaf, n_jobs=1, verbose=-1, **options)

    def judged(self, columns):
        """The test scores of boosting and of a linear model, on the columns at these positions."""
        if not len(columns := sorted(columns)):
            return (0.5, 0.5) if self.has_classes else (0.0, 0.0)
        matrix, is_text = self.codes
        categorical = np.flatnonzero(is_text[columns]).tolist()
        linear = linear_model.LogisticRegression(C=0.3, max_iter=300)
        linear = linear if self.has_classes else linear_model.RidgeCV()
        with warnings.catch_warnings(action="ignore"):
            return (
                self._score(self.boosting(), matrix[:, columns], categorical_feature=categorical),
                self._score(linear, self.numbers(columns)[0]),
            )

    def _score(self, model, X, **options):
        model.fit(X[self.train], self.target[self.train], **options)
        y_true = self.target[self.test]
        if not self.has_classes:
            return metrics.r2_score(y_true, model.predict(X[self.test]))
        shares = model.predict_proba(X[self.test])
        present = [place for place, each in enumerate(model.classes_) if each in y_true]
        areas = [
            metrics.roc_auc_score(y_true == model.classes_[at], shares[:, at]) for at in present
        ]
        return float(np.mean(areas))
