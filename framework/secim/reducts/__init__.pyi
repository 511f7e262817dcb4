from .api import Discernibility as Discernibility
from .decision_table.table import DecisionTable as DecisionTable
from .results import Answer as Answer
from .results import ColumnSets as ColumnSets
from .results import ReductCheck as ReductCheck
from .results import Reducts as Reducts
from .solving.reference import reference_reducts as reference_reducts
