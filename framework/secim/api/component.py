"""What a plugin subclasses. A component's fields are its options, its docstring is its help."""

from __future__ import annotations

import inspect
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from pydantic import ValidationInfo, ValidatorFunctionWrapHandler, model_serializer, model_validator

from secim.data.kinds import Task
from secim.errors import InputError
from secim.notes import collecting_notes
from secim.options import Options, error_at, validation_errors

if TYPE_CHECKING:
    import polars as pl

    from secim.api.model import Predictor, SubsetPredictor
    from secim.api.registry import Registry
    from secim.api.selection import Selection
    from secim.api.training import Fold, TrainingData

AUTO = "auto"
"""The name of the default selector, and of the model that goes with it."""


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
        if hasattr(cls, "name") or not isinstance(given, str | Mapping):
            return validate(given)
        from secim.api.registry import installed

        registry = info.context or installed()
        options = {"use": given} if isinstance(given, str) else dict(given)
        try:
            component = registry.find(cls.kind, options.pop("use", None))
        except InputError as error:
            raise error_at([] if isinstance(given, str) else ["use"], str(error)) from None
        return component.model_validate(options, context=registry)

    @model_serializer
    def _as_table(self) -> dict[str, Any]:
        return {"use": self.name, **dict(self)}


class Learner(Component):
    """A component that learns from training rows."""

    tasks: ClassVar[frozenset[Task]] = frozenset(Task)
    """The kinds of target that it handles."""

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

    def check_width(self, n_columns: int) -> None:
        """Raise `InputError` if this is too many columns to choose from.

        It is apart from `check`, which sees the whole table even if a filter comes first.
        """

    def required_columns(self) -> tuple[str, ...]:
        """The columns that it must be given. A chain hands them on, whatever comes before it."""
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

    @property
    def gives_probabilities(self) -> bool:
        """Whether its class scores are probabilities, as metrics such as log loss need."""
        return True

    def tuned(self, data: TrainingData) -> Model:
        """The model to fit, once any choices have been made on these rows. By default, itself."""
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

        from secim.io.cells import Grid, columns_of, with_replaced
        from secim.io.cells.type_inference import infer_types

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
        grid = Grid.of(pl.DataFrame(columns_of(frame, pl.String)))
        grid = replace(grid, declared_text=frozenset(grid.frame.columns))
        return with_replaced(frame, infer_types(grid, categorical=categorical).named().to_dict())
