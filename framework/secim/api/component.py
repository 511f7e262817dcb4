"""What a plugin subclasses. A component's fields are its options, its docstring is its help."""

from __future__ import annotations

import inspect
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, cast

from pydantic import (
    Field,
    NonNegativeFloat,
    SerializationInfo,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from secim.api.grid import Grid
from secim.data.kinds import Task
from secim.errors import InputError
from secim.notes import collecting_notes
from secim.options import Options, error_at, moved, validation_errors

if TYPE_CHECKING:
    import polars as pl

    from secim.api.model import Predictor, SubsetPredictor
    from secim.api.registry import Registry
    from secim.api.selection import Selection
    from secim.api.training import Fold, TrainingData

AUTO = "auto"
"""The name of the default selector, and of the model that goes with it."""
_OBJECT = "<Python object "


def described_object(given: object) -> str:
    """What stands in a saved spec for an object that no spec can hold."""
    return f"{_OBJECT}{' '.join(repr(given).split())[:1000]}>"


class Component(Options):
    """A named, configurable part that a plugin offers.

    A field whose type is a kind of component, such as ``model: secim.Model``, takes an installed
    component's name, or a table with ``use`` and its options.
    """

    kind: ClassVar[str]
    name: ClassVar[str]

    @classmethod
    def named(cls, given: str | Mapping[str, Any] | Self, registry: Registry | None = None) -> Self:
        """Build a component of this kind from its name, or from ``use`` and options.

        >>> Model.named({"use": "tree", "max_depth": 3}).max_depth
        3
        """
        with validation_errors():
            return cls.model_validate(given, context=registry)

    @classmethod
    def among(cls, namespace: Mapping[str, object]) -> list[type[Self]]:
        """The named components of this kind in a module's ``globals()``, for a hook to return."""
        classes = filter(inspect.isclass, namespace.values())
        return [each for each in classes if issubclass(each, cls) and hasattr(each, "name")]

    @classmethod
    def _adapted(cls, given: Any) -> Any:
        """The component, or its table, that stands for one of scikit-learn's objects."""
        return given

    @property
    def title(self) -> str:
        """What messages call it. By default, its name."""
        return self.name

    @property
    def python_objects(self) -> tuple[str, ...]:
        """The keys of the options that no spec can hold. Work that used one is never reused."""
        return ()

    def with_inner(self) -> Iterator[Component]:
        """This component, and every one that its options hold at any depth."""
        yield self
        for _, option in self:
            for each in option if isinstance(option, tuple | list) else [option]:
                if isinstance(each, Component):
                    yield from each.with_inner()

    def code_modules(self) -> list[str]:
        """The modules whose packages decide what it does. Saved work is stale once they change."""
        return [cls.__module__ for cls in type(self).__mro__ if issubclass(cls, Component)]

    @model_validator(mode="wrap")
    @classmethod
    def _look_up(
        cls, given: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        if not (hasattr(cls, "name") or isinstance(given, str | Mapping | Component)):
            given = cls._adapted(given)
        if hasattr(cls, "name") or not isinstance(given, str | Mapping):
            return validate(given)
        from secim.api.registry import installed

        registry = info.context or installed()
        options = {"use": given} if isinstance(given, str) else dict(given)
        if any(isinstance(each, str) and each.startswith(_OBJECT) for each in options.values()):
            raise ValueError("this was a Python object, which a spec cannot hold. Pass it again")
        try:
            component = registry.find(cls.kind, options.pop("use", None))
        except InputError as error:
            raise error_at([] if isinstance(given, str) else ["use"], str(error)) from None
        return component.model_validate(options, context=registry)

    @model_serializer
    def _as_table(self, info: SerializationInfo) -> dict[str, Any]:
        objects = {key: described_object(getattr(self, key)) for key in self.python_objects}
        options = {key: each for key, each in self if each is not None or not info.exclude_none}
        return {"use": self.name, **options, **objects}


class Learner(Component):
    """A component that learns from training rows."""

    tasks: ClassVar[frozenset[Task]] = frozenset(Task)
    """The kinds of target that it handles."""
    takes_weights: ClassVar[bool | Literal["counts"]] = False
    """Whether it uses ``data.weights``. A selector that takes "counts" gets each row repeated
    instead, and so needs whole numbers."""

    @classmethod
    def _adapted(cls, given: Any) -> Any:
        return {"use": "sklearn", "estimator": given} if hasattr(given, "get_params") else given

    def check(self, task: Task, columns: tuple[str, ...]) -> None:
        """Raise `InputError`, before anything is fitted, if this cannot work on such a table."""
        if task not in self.tasks:
            handled = " or ".join(each.described for each in Task if each in self.tasks)
            raise InputError(f"{self.kind} {self.name!r} needs {handled}, not {task.described}")

    def check_classes(self, classes: tuple[str, ...]) -> None:
        """Raise `InputError`, before anything is fitted, if an option names another class."""


class Selector(Learner):
    """Chooses columns, from training rows alone."""

    kind = "selector"

    max_cost: NonNegativeFloat | None = Field(
        None, description="Keep the total of `costs` within this. A column with none costs 1."
    )

    @property
    def size_limit(self) -> int | None:
        """The most columns that it may choose: by default its option `k` or `max_columns`."""
        limit = getattr(self, "k", None) or getattr(self, "max_columns", None)
        return limit if isinstance(limit, int) else None

    def check_width(self, n_columns: int, n_kept: int) -> None:
        """Raise `InputError` if this is too many columns to choose from, with so many kept.

        It is apart from `check`, which sees the whole table even if a filter comes first.
        """

    def required_columns(self) -> tuple[str, ...]:
        """Names or patterns of the columns that it must be given. A chain hands them on."""
        return ()

    def column_p_values(self, data: TrainingData) -> dict[str, float]:
        """The p-value of each column that it tests, chosen or not. By default there is none."""
        return {}

    @abstractmethod
    def select(self, data: TrainingData) -> Selection:
        """Choose among ``data.columns``. Draw any randomness from ``data.rng()``."""


class Model(Learner):
    """Learns to predict the target. Selections are scored with one."""

    kind = "model"

    needs_numbers: ClassVar[bool] = True
    """Whether categorical columns must arrive as 0/1 indicators rather than as codes."""
    handles_missing: ClassVar[bool] = False
    """Whether a missing number is to arrive as NaN, not filled and with an indicator."""
    gives_shap_values: ClassVar[bool] = False
    """Whether its predictors have `shap_values`."""

    tune: dict[str, Any] | None = Field(
        None,
        description="Lists of values for the other options, as in `tune.C = [0.1, 1]`. Each fit "
        "takes the combination that scores best on inner folds of its own rows.",
    )

    @property
    def gives_probabilities(self) -> bool:
        """Whether its class scores are probabilities, as metrics such as log loss need."""
        return True

    def chosen(self, data: TrainingData) -> Model:
        """For a model that chooses among others, its choice on these rows. By default, itself."""
        return self

    def tuned(self, data: TrainingData) -> Model:
        """The model to fit, after `tune` and `chosen` on these rows. A tie goes to the first."""
        if not self.tune:
            return self.chosen(data)
        import numpy as np

        from secim.arrays import ranking

        cv, models = data.cross_validation(), list(self.candidates().values())
        scores = cv.scores(np.stack(list(map(fold.predict, models))) for fold in cv.folds)
        return models[int(ranking(data.metric.sign * scores, 1)[0])].chosen(data)

    def candidates(self) -> dict[str, Model]:
        """The model with each combination in `tune`, under a name such as ``ridge[alpha=10]``."""
        if not self.tune:
            return {}
        points = Grid.of(self.tune, ("tune",)).points({**dict(self), "tune": None}, overrides=True)
        try:
            return {f"{self.name}[{label}]": self.model_validate(each) for label, each in points}
        except ValidationError as error:
            raise moved(error, lambda at: ("tune", *at)) from None

    def name_of(self, tuned: Model) -> str:
        """The name of what `tuned` gave, with the options that `tune` chose."""
        return next(
            (name for name, each in self.candidates().items() if each == tuned), tuned.title
        )

    def with_inner(self) -> Iterator[Component]:
        yield from super().with_inner()
        for candidate in self.candidates().values():
            yield from candidate.with_inner()

    @model_validator(mode="after")
    def _check_candidates(self) -> Self:
        self.candidates()
        return self

    @abstractmethod
    def fit(self, data: TrainingData) -> Predictor:
        """Learn from every column of `data`. There is at least one; a class may have no rows."""

    def subset_predictor(self, fold: Fold) -> SubsetPredictor | None:
        """Offer a faster way to what `fit` on column subsets of one fold would predict."""
        return None


class Reader(Component):
    """Turns a file into a typed Polars frame."""

    kind = "reader"

    endings: ClassVar[tuple[str, ...]] = ()
    """The file name endings, in lower case, for which it is chosen when ``use`` is left out."""

    transpose: bool = Field(
        False, description="The file has a column for each sample, and names its rows in the first."
    )

    @abstractmethod
    def read(self, path: Path) -> pl.DataFrame:
        """Read the table, with null for a missing cell. Raise `InputError` for a bad file."""

    def read_verbatim(self, path: Path) -> pl.DataFrame:
        """Read the same rows and columns with each cell as the file spells it, for copying."""
        return self.read(path)

    def read_declared(self, path: Path, categorical: Collection[str]) -> pl.DataFrame:
        """Read the table for a study: as `read`, but with the `categorical` columns as spelled.

        So the codes 250.1 and 250.10 stay apart. A name that is no column is ignored. Text
        that a study would take for numbers, dates or missing cells comes as a Categorical.
        """
        import polars as pl

        from secim.io.cells import columns_of, with_replaced

        frame = self.read(path)
        if not isinstance(cast("object", frame), pl.DataFrame):
            return frame  # The caller names the fault.
        if categorical and type(self).read_verbatim is not Reader.read_verbatim:
            with collecting_notes():  # The first reading has made them.
                texts = columns_of(self.read_verbatim(path), pl.String)
            verbatim = {
                text.name: text.clone().scatter(frame[text.name].is_null().arg_true(), None)
                for text in texts
                if text.name in categorical
            }
            frame = with_replaced(frame, verbatim)
        return self.declared(frame, categorical)

    @staticmethod
    def declared(frame: pl.DataFrame, categorical: Collection[str]) -> pl.DataFrame:
        """The frame with its text marked as text, so that a study does not retype it."""
        import polars as pl

        from secim.io.cells import Grid, columns_of, with_replaced
        from secim.io.cells.type_inference import infer_types

        grid = Grid.of(pl.DataFrame(columns_of(frame, pl.String)))
        grid = replace(grid, declared_text=frozenset(grid.frame.columns))
        return with_replaced(frame, infer_types(grid, categorical=categorical).named().to_dict())

    def read_transposed(
        self, path: Path, categorical: Collection[str], *, verbatim: bool
    ) -> pl.DataFrame:
        """Read the table under `transpose`: as `read_declared` would, or as `read_verbatim`."""
        from secim.io.cells import Grid
        from secim.io.cells.transposing import transposed
        from secim.io.cells.type_inference import infer_types

        cells = transposed(Grid.of(self.read_verbatim(path)))
        return (cells if verbatim else infer_types(cells, categorical=categorical)).named()

    def with_numbers(self, columns: Collection[str]) -> Reader:
        """A reader that gives these columns as numbers, even if the file has labels for them."""
        return self

    def completed(self, frame: pl.DataFrame, columns: Collection[str]) -> pl.DataFrame:
        """The frame with any of these `columns` that the format leaves unwritten."""
        return frame
