"""The hooks through which a plugin offers its components. Each returns classes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from secim.api.component import Model, Reader, Selector
    from secim.api.metric import Metric
    from secim.api.solver import ReductSolver
    from secim.api.splitter import Splitter

hookspec = pluggy.HookspecMarker("secim")
hookimpl = pluggy.HookimplMarker("secim")


@hookspec
def secim_selectors() -> Iterable[type[Selector]]:  # type: ignore[empty-body]
    """Offer selectors, for ``use`` under ``[selectors.NAME]``."""


@hookspec
def secim_models() -> Iterable[type[Model]]:  # type: ignore[empty-body]
    """Offer models, for ``use`` under ``[model]``."""


@hookspec
def secim_metrics() -> Iterable[type[Metric]]:  # type: ignore[empty-body]
    """Offer metrics, for ``metric``."""


@hookspec
def secim_splits() -> Iterable[type[Splitter]]:  # type: ignore[empty-body]
    """Offer ways to set test rows aside, for ``use`` under ``[split]``."""


@hookspec
def secim_reduct_solvers() -> Iterable[type[ReductSolver]]:  # type: ignore[empty-body]
    """Offer reduct solvers, for ``--solver``."""


@hookspec
def secim_readers() -> Iterable[type[Reader]]:  # type: ignore[empty-body]
    """Offer table readers, chosen by a file's ending or by ``use`` under ``[data]``."""
