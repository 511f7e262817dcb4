from .clauses import masks_of as masks_of
from .clauses import members_of as members_of
from .clauses import sets_of as sets_of
from .clauses import word_count as word_count
from .reference import reference_reducts as reference_reducts
from .solver import COST_TOLERANCE as COST_TOLERANCE
