"""From a decision table, or a file, to the clauses of its discernibility function."""
