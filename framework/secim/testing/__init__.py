"""Help for testing components: training data from arrays, and the contract checks."""

from secim.testing.contract import ContractError
from secim.testing.metrics import check_metric
from secim.testing.models import check_model
from secim.testing.readers import check_reader
from secim.testing.selectors import check_selector
from secim.testing.solvers import check_solver, check_solver_on
from secim.testing.splits import check_split
from secim.testing.tables import training_data

__all__ = [
    "ContractError",
    "check_metric",
    "check_model",
    "check_reader",
    "check_selector",
    "check_solver",
    "check_solver_on",
    "check_split",
    "training_data",
]
