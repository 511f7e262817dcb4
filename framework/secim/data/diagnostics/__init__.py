"""Signs that a table leaks: copied rows, ids and groups, and columns that give the target away."""
