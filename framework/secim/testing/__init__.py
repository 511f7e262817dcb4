"""Help for testing components: training data from arrays, and the contract checks."""

from secim.testing.tables import training_data

__all__ = ["training_data"]
