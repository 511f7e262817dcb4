"""The default solver: a compiled depth-first search."""
