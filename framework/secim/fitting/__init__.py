"""From a table to training data, and to a final model that takes raw rows and can be saved."""
